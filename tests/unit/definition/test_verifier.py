"""What the verifier remembers, or hears from the reader, must never hide a fault."""

import random
from itertools import product

import pytest
from random_programs import mutants
from xdsl.dialects.builtin import f64
from xdsl.ir import Block

from vecdialect import LocatedError, parse
from vecdialect.definition.verifier import Verifier, verify
from vecdialect.dialects.registry import new_context, read_module
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir.constants import i64_array
from vecdialect.ir.diagnostics import Source
from vecdialect.ir.internals import link, operands_of, set_type, walk
from vecdialect.ir.structure import structure_of
from vecdialect.passes.base import Environment
from vecdialect.passes.canonicalize import CanonicalizePass
from vecdialect.rewriting.invalidation import Invalidation
from vecdialect.rules.canonical import new_rewriter

TEXT = """func.func @f(%v: vector<4xf32>, %i: index) {
  %0 = vector.extract %v[3] : f32 from vector<4xf32>
  %1 = arith.addf %0, %0 : f32
  scf.for %j = %i to %i step %i {
    %2 = arith.addf %1, %1 : f32
  }
  return
}"""

EDITS = {
    "non-negative integer": lambda extract, *_: extract.properties.update(static_position=i64_array([4])),
    "requires attribute": lambda extract, *_: extract.properties.clear(),
    "same element type": lambda extract, *_: set_type(extract.result, f64),
    "does not dominate": lambda extract, add, loop: link(extract, add.parent, loop),
    "operand #1 does not dominate": lambda _, add, loop: add.operands.__setitem__(
        1, loop.body.block.first_op.result
    ),
    "must be floating-point-like": lambda _, add, loop: add.operands.__setitem__(0, loop.lb),
    "region with 1 blocks": lambda _, add, loop: loop.body.add_block(Block()),
}

REWRITES = {
    "does not dominate": lambda rewriter, extract, add, loop: rewriter.move(extract, loop),
    "defined outside the region": lambda rewriter, extract, *_: rewriter.erase(extract),
    "must be floating-point-like": lambda rewriter, _, add, loop: rewriter.set_operands(
        loop.body.block.first_op, [loop.lb, loop.lb]
    ),
    "block with no terminator": lambda rewriter, _, add, loop: rewriter.erase(loop.body.block.last_op),
}


def verified(text):
    module, verifier = parse(text, allow_unregistered=True), Verifier()
    verifier.verify(module)
    return module, verifier


@pytest.mark.parametrize("message", EDITS)
def test_an_edit_is_found_by_a_verifier_that_has_seen_the_module(message):
    module, verifier = verified(TEXT)
    extract, add, loop, _ = module.body.block.first_op.body.block.ops
    EDITS[message](extract, add, loop)
    verifier.known.clear()
    with pytest.raises(LocatedError, match=message):
        verifier.verify(module)


@pytest.mark.parametrize("message", REWRITES)
def test_a_fault_that_a_rewriter_makes_is_found_among_known_ops(message):
    module, verifier = verified(TEXT)
    extract, add, loop, _ = module.body.block.first_op.body.block.ops
    REWRITES[message](new_rewriter(listeners=[Invalidation(verifier)]), extract, add, loop)
    with pytest.raises(LocatedError, match=message):
        verifier.verify(module)


def test_an_op_that_looks_upstream_is_verified_again():
    module, verifier = verified("""func.func @f(%m: memref<?xf32>, %k: index) {
      scf.for %i = %k to %k step %k {
        %sum = arith.addi %k, %k : index
        scf.for %j = %k to %k step %k {
          %x = affine.load %m[%sum] : memref<?xf32>
        }
      }
      return
    }""")
    body = module.body.block.first_op.body.block.first_op.body.block
    new_rewriter(listeners=[Invalidation(verifier)]).set_operands(body.first_op, 2 * body.args)
    with pytest.raises(LocatedError, match="cannot be used as a dimension"):
        verifier.verify(module)


def state_of(op):
    """All that the validity of `op` depends on. A constant may move up, and an op with regions take them."""
    place = None if structure_of(type(op)).pooled else op.parent
    values = [(value, value.type) for value in operands_of(op) + op.results]
    inside = [(block, *block.args, block.last_op) for region in op.regions for block in region.blocks]
    return place, values, op.properties.copy(), op.successors[:], inside


def test_canonicalize_reports_each_op_that_it_changes():
    passed_over = 0
    for text in (*mutants.originals(), *(generate(seed).text for seed in range(40))):
        module, verifier = verified(text)
        states = {op: state_of(op) for op in walk(module)}
        CanonicalizePass(fold_0d=True).run(module, Environment([Invalidation(verifier)]))
        known = [op for op in walk(module) if op in verifier.known]
        assert [op.name for op in known if state_of(op) != states[op]] == [], text
        assert all(inner in verifier.known for op in known for inner in walk(op)), text
        passed_over += len(known)
    assert passed_over > 1000


ADD = "%{} = arith.addi %{}, %a : i32"
EXTRACT = "%{} = vector.extract %v[{}] : f32 from vector<4xf32>"
HEAD = "func.func @{}(%a: i32, %v: vector<4xf32>) {{"


def faults(*lines):
    with pytest.raises(LocatedError) as raised:
        parse("\n".join(lines))
    errors = [each for each in raised.value.diagnostics if each.severity == "error"]
    return [(error.origin.line_and_column()[0], error.message) for error in errors]


def test_a_line_that_repeats_in_all_but_its_numbers_is_checked():
    lines = [EXTRACT.format(number, position) for number, position in enumerate((0, 1, 4, 4, 2))]
    ((line, message),) = faults(HEAD.format("f"), *lines, "return\n}")
    assert line == 4 and "smaller than the corresponding vector dimension" in message


@pytest.mark.parametrize("positions", [(4,), (0, 4)])
def test_a_bad_line_is_reported_in_each_function(positions):
    body = [*(EXTRACT.format(*pair) for pair in enumerate(positions)), "return", "}"]
    found = faults(HEAD.format("f"), *body, HEAD.format("g"), *body)
    assert [line for line, _ in found] == [1 + len(positions), 4 + 2 * len(positions)]


def test_a_repeated_line_must_be_dominated_by_its_operands():
    blocks = "cf.br ^use\n^dead:", ADD.format(1, "a"), "return\n^use:", ADD.format(2, 1), "return\n}"
    assert faults(HEAD.format("f"), ADD.format(0, "a"), *blocks) == [
        (8, "operand #0 does not dominate this use")
    ]


def test_a_repeated_line_may_not_reach_out_of_its_function():
    outside = "%x = arith.constant 1 : i32"
    ((line, message),) = faults(
        outside, HEAD.format("f"), ADD.format(0, "a"), ADD.format(1, "x"), "return\n}"
    )
    assert line == 4 and "defined outside the region" in message


def verdict(text, hears_reader):
    verifier = Verifier()
    try:
        module = read_module(Source(text), new_context(allow_unregistered=True), verifier)
        verifier.verify(module) if hears_reader else verify(module)
    except LocatedError as error:
        return list(map(str, error.diagnostics))
    return []


def test_repeats_change_no_verdict():
    refused = 0
    for seed in range(300):
        rng = random.Random(seed)
        text = rng.choice(mutants.originals())
        text = "".join(
            f"module {{\n{each}}}\n" for each in (text, *[rng.choice(mutants.MUTATIONS)(rng, text)] * 2)
        )
        found = verdict(text, True)
        assert found == verdict(text, False), text
        refused += bool(found)
    assert refused > 30


NUMBERED = [
    "vector.extract %m[{}, {}] : f32 from vector<2x[3]xf32>",
    "vector.insert %s, %m [{}, {}] : f32 into vector<2x[3]xf32>",
    "vector.shuffle %v, %v [{}, {}] : vector<2xf32>, vector<2xf32>",
    "vector.extract_strided_slice %m {{offsets = [{}, {}], sizes = [1, 3], strides = [1, 1]}}"
    " : vector<2x[3]xf32> to vector<1x[3]xf32>",
    "vector.insert_strided_slice %v, %w {{offsets = [{}, {}], strides = [1]}}"
    " : vector<2xf32> into vector<3x4xf32>",
    "arith.constant {}{} : i4",
]


@pytest.mark.parametrize("line", NUMBERED)
def test_other_numbers_get_the_verdict_of_a_full_check(line):
    head = "func.func @f(%s: f32, %v: vector<2xf32>, %m: vector<2x[3]xf32>, %w: vector<3x4xf32>) {"
    tail, is_valid = "%2 = ub.poison : f32\nreturn\n}", set()
    for numbers in product(range(-2, 6), repeat=2):
        text = f"{head}\n%0 = {line.format(0, 0)}\n%1 = {line.format(*numbers)}\n{tail}"
        found = verdict(text, True)
        assert found == verdict(text, False), text
        is_valid.add(not found)
    assert is_valid == {True, False}
