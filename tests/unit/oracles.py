"""MLIR's own tools, for the tests that compare against them."""

import shutil
import subprocess

import pytest

needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")


def run_oracle(*command, text=None):
    """MLIR 22 now and then loops for ever on valid input. That counts as a failure of the tool."""
    try:
        return subprocess.run(command, input=text, capture_output=True, text=True, check=False, timeout=30)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"{command[0]} did not end")


def mlir_opt(text, *flags):
    return run_oracle("mlir-opt-22", *flags, text=text)
