"""MLIR's own tools, for the tests that compare against them."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")


def run_oracle(*command, text=None, timeout=30):
    """MLIR 22 now and then loops for ever on valid input. That counts as a failure of the tool."""
    try:
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=False, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"{command[0]} did not end")


def mlir_opt(text, *flags):
    return run_oracle("mlir-opt-22", *flags, text=text)


needs_runner = pytest.mark.skipif(
    not shutil.which("mlir-runner-22"), reason="mlir-runner-22 is not installed"
)

TO_LLVM = (
    "--convert-linalg-to-loops",
    "--convert-bufferization-to-memref",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


def mlir_run(text, *passes):
    """What `@main` prints under MLIR's runner, after `passes` and the lowering to LLVM."""
    lowered = mlir_opt(text, *passes, *TO_LLVM)
    assert lowered.returncode == 0, lowered.stderr[:2000]
    libraries = Path(shutil.which("mlir-runner-22")).resolve().parents[1] / "lib"
    shared = ",".join(str(next(libraries.glob(f"libmlir_{c}runner_utils.so*"))) for c in ("", "c_"))
    words = ["mlir-runner-22", "--entry-point-result=void", f"--shared-libs={shared}"]
    if platform.machine() == "x86_64":  # their instructions flush denormals as they round to bf16
        words.append("--mattr=-avx512bf16,-avxneconvert")
    done = subprocess.run(
        words, input=lowered.stdout, capture_output=True, text=True, check=False, timeout=200
    )
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout
