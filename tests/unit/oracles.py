"""MLIR's own tools, for the tests that compare against them."""

import shutil
import subprocess

import pytest

needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")


def mlir_opt(text, *flags):
    return subprocess.run(["mlir-opt-22", *flags], input=text, capture_output=True, text=True, check=False)
