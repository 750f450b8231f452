"""A large value is dropped after its last use, and no sooner."""

import tracemalloc

import pytest

from vecdialect import interpret, parse

T = "vector<50000xindex>"
BYTES = 8 * 50_000
STEPS = {
    "straight": "%NEW = arith.addi %OLD, %v0 : T",
    "branch": """%NEW = scf.if %yes -> T {
      %x = arith.addi %OLD, %v0 : T
      scf.yield %x : T
    } else { scf.yield %v0 : T }""",
    "loop": """%NEW = affine.for %i = 0 to 1 iter_args(%c = %OLD) -> T {
      %x = arith.addi %c, %v0 : T
      affine.yield %x : T
    }""",
    "memory": """%mNEW = memref.alloc() : memref<T>
    %xNEW = arith.addi %OLD, %v0 : T
    memref.store %xNEW, %mNEW[] : memref<T>
    %NEW = memref.load %mNEW[] : memref<T>""",
    "dominated blocks": "%NEW = arith.addi %OLD, %v0 : T\ncf.br ^NEW\n^NEW:",
    "blocks": """%xNEW = arith.addi %OLD, %v0 : T
    cf.br ^NEW(%xNEW : T)
    ^NEW(%NEW: T):""",
}


def function(body):
    head = "func.func @f() -> index {\n%yes = arith.constant true\n%v0 = vector.step : T"
    return parse(f"{head}\n{body}\nreturn %r : index\n}}".replace("T", T))


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_chain_takes_the_memory_of_a_few_values(step):
    steps = "\n".join(step.replace("OLD", f"v{n}").replace("NEW", f"v{n + 1}") for n in range(40))
    module = function(f"{steps}\n%r = vector.extract %v40[1] : index from T")
    assert interpret(module, "f") == 41
    tracemalloc.start()
    try:
        interpret(module, "f")
        assert tracemalloc.get_traced_memory()[1] < 10 * BYTES
    finally:
        tracemalloc.stop()


def test_a_value_outlives_a_backward_branch():
    body = """%c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    cf.br ^head(%c0 : index)
    ^head(%i: index):
    %one = vector.extract %v0[1] : index from T
    cf.br ^latch
    ^latch:
    %r = arith.addi %i, %one : index
    %again = arith.cmpi slt, %r, %c3 : index
    cf.cond_br %again, ^head(%r : index), ^end
    ^end:"""
    assert interpret(function(body), "f") == 3


def test_a_value_outlives_its_block_for_a_reduction():
    body = """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %r = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init(%c0) -> index {
      %twice = arith.addi %v0, %v0 : T
      scf.reduce(%i : index) {
      ^bb0(%a: index, %b: index):
        %x = vector.extract %twice[1] : index from T
        %sum = arith.addi %a, %x : index
        scf.reduce.return %sum : index
      }
    }"""
    assert interpret(function(body), "f") == 6
