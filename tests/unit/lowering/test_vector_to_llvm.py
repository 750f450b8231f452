"""--convert-vector-to-llvm keeps results, and MLIR can finish what it leaves."""

from pathlib import Path

import pytest
from oracles import mlir_opt, mlir_run, needs_mlir, needs_runner

import vecdialect
from vecdialect.definition.verifier import verify
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.lowering.vector_to_llvm import TO_LLVM, convert_vector_to_llvm, ops_left
from vecdialect.rewriting.rewriter import Listener

TEXT = (Path(__file__).parents[2] / "mlir/passes/convert-vector-to-llvm.mlir").read_text()
CONVERTIBLE = TEXT[: TEXT.index("func.func @left")]
THE_REST = "--convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"


def converted(text, *listeners):
    module = vecdialect.parse(text)
    convert_vector_to_llvm(module, listeners=listeners)
    verify(module)
    return module


def test_each_rule_fires_and_is_checked():
    fired, checker = set(), RewriteChecker()

    class Recorder(Listener):
        def after(self, rewrite):
            fired.add(rewrite.rule.name)

    assert not list(ops_left(converted(CONVERTIBLE, checker, Recorder())))
    assert {rule.name for rule in TO_LLVM} <= fired
    assert not checker.unchecked


@needs_mlir
def test_mlir_finishes_it():
    done = mlir_opt(vecdialect.to_text(converted(CONVERTIBLE)), *THE_REST.split())
    assert done.returncode == 0, done.stderr
    left = {op.name for op in vecdialect.parse(done.stdout).walk()}
    assert {name for name in left if not name.startswith("llvm.")} == {"builtin.module"}


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5, 19, 53, 59])
def test_a_random_program_keeps_its_results(seed):
    text = generate(seed).text
    assert vecdialect.check_equivalent(text, converted(text)).status == 0


@needs_runner
def test_masks_in_memory_and_prints_run_in_mlir_as_they_do_here(command):
    text = """func.func @main() {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %m = memref.alloca() : memref<2x4xi1>
      %v = arith.constant dense<[[1, 0, 1, 0], [0, 0, 1, 1]]> : vector<2x4xi1>
      vector.transfer_write %v, %m[%c0, %c0] : vector<2x4xi1>, memref<2x4xi1>
      %one = memref.load %m[%c0, %c2] : memref<2x4xi1>
      vector.print %one : i1
      %t = vector.transfer_read %m[%c0, %c0], %one {permutation_map = affine_map<(i, j) -> (j, i)>}
        : memref<2x4xi1>, vector<4x3xi1>
      vector.print %t : vector<4x3xi1>
      return
    }"""
    assert mlir_run(vecdialect.to_text(converted(text))) == command("vec-run", stdin=text).stdout


def test_the_steps_of_an_address_may_wrap_around():
    """Row 2^59 of 16 starts 2^63 elements on, and the column leads back."""
    text = """func.func @f(%m: memref<?x?xi32>, %i: index, %j: index) -> vector<2xi32> {
      %v = vector.load %m[%i, %j] : memref<?x?xi32>, vector<2xi32>
      return %v : vector<2xi32>
    }"""
    for module in (vecdialect.parse(text), converted(text)):
        assert vecdialect.interpret(module, "f", [list(range(16))], 2**59, 3 - 2**63).tolist() == [3, 4]
