"""The programs whose CHECK lines record what MLIR's runner prints still agree with it."""

import re
import subprocess
from pathlib import Path

import pytest
from oracles import mlir_opt, needs_mlir

from vecdialect import interpret

PROGRAMS = [
    path
    for path in sorted((Path(__file__).parents[3] / "mlir/execution").glob("*.mlir"))
    if "// What MLIR's runner prints:" in path.read_text()
]
LOWERING = """--one-shot-bufferize=bufferize-function-boundaries --scf-forall-to-for --convert-linalg-to-loops
    --expand-realloc --test-vector-scan-lowering --lower-vector-mask --lower-vector-multi-reduction
    --convert-vector-to-scf=full-unroll --expand-strided-metadata --affine-expand-index-ops --lower-affine
    --convert-scf-to-cf --convert-func-to-llvm --convert-vector-to-llvm --convert-to-llvm
    --reconcile-unrealized-casts"""


def output_of(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@needs_mlir
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_prints_what_the_runner_prints(path, capsys):
    folder = Path(output_of("llvm-config-22", "--libdir").strip())
    libraries = [f"--shared-libs={min(folder.glob(f'libmlir_{c}runner_utils.so*'))}" for c in ("c_", "")]
    lowered = mlir_opt(path.read_text(), *LOWERING.split()).stdout
    wanted = output_of("mlir-runner-22", "--entry-point-result=void", *libraries, text=lowered)
    interpret(path.read_text(), "main")
    assert re.sub(r"0x\w+", "", capsys.readouterr().out) == re.sub(r"0x\w+", "", wanted)
