"""Structured ops as loops over vectors give what the interpreter gives."""

import random
import re

import numpy as np
import pytest
from both_engines import assert_agrees, held

from vecdialect import jit, parse
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.target import TARGETS
from vecdialect.lowering.vectorization import vectorize

# The subscripts of each input, then of the output. A loop that the output lacks is a reduction.
FORMS = {
    "elementwise": "i,j; i,j; i,j",
    "broadcasts": "i; j; i,j",
    "a scalar": "; i; i",
    "transposed": "j,i; i,j; i,j",
    "permuted": "k,i,j; i,k; i,j,k",
    "along rows": "i,j; j; i",
    "along columns": "i,j; i; j",
    "everything": "i,j; i,j; ",
    "a kept dimension": "i,j; i,0; i,0",
    "a window": "i,j+k; k; i,j",
    "a strided window": "i,2*j+k+1; i,k; i,j",
    "a filter across its rows": "i+k,l; j,k,l; i,j",
    "a channel multiplier": "i+l,j; l,j,k; i,j,k",
    "a bias": "i,j,k; k; i,j,k",
}
BODIES = {
    "f": [
        "%p = arith.mulf %x, %y : E  %r = arith.addf %z, %p : E",
        "%p = arith.subf %x, %y : E  %r = arith.maximumf %p, %z : E",
        "%p = arith.addf %x, %y : E  %r = arith.subf %p, %z : E",
    ],
    "i": [
        "%p = arith.muli %x, %y : E  %r = arith.addi %p, %z : E",
        "%p = arith.cmpi slt, %x, %y : E  %r = arith.select %p, %x, %outer : E",
        """%i = linalg.index 0 : index  %n = arith.index_cast %i : index to E  %three = arith.constant 3 : E
           %p = arith.divsi %x, %three : E  %q = arith.addi %p, %n : E  %r = arith.xori %q, %z : E""",
    ],
}


def program(form, sizes, element, body, kind="memref", dynamic=False):
    """The module, and the shape of each operand."""
    operands = [[s for s in subscripts.strip().split(",") if s] for subscripts in FORMS[form].split(";")]
    loops = [loop for loop in "ijkl" if loop in FORMS[form]]
    last = {loop: max(sizes[loop] - 1, 0) for loop in loops}
    shapes = [[sizes.get(s) if s in loops else eval(s, last) + 1 for s in each] for each in operands]
    a, b, c = (
        f"{kind}<{''.join(f'{chr(63) if dynamic else n}x' for n in shape)}{element}>" for shape in shapes
    )
    maps = ", ".join(f"affine_map<({','.join(loops)}) -> ({','.join(each)})>" for each in operands)
    kinds = ", ".join('"parallel"' if loop in operands[-1] else '"reduction"' for loop in loops)
    named, arrow, returned = ("%0 =", f"-> {c}", f"%0 : {c}") if kind == "tensor" else ("", "", "")
    text = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}, %outer: E) {arrow} {{
      {named} linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
          ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
        ^bb0(%x: E, %y: E, %z: E): {body} linalg.yield %r : E
      }} {arrow}
      return {returned}
    }}"""
    return parse(text.replace("E", element)), [*shapes, []]


def has_structured_op(module):
    return any(op.name.startswith("linalg.") for op in module.walk())


def check(module, shapes, seed=0):
    """The numbers are small integers, so a sum is the same in any order."""
    rng, types = np.random.default_rng(seed), module.ops.first.function_type.inputs
    numbers = [rng.integers(-3, 4, shape) for shape in shapes]
    elements = [getattr(type, "element_type", type) for type in types]
    arguments = [x.astype(held([0], element).dtype) for x, element in zip(numbers, elements)]
    assert_agrees(module, jit(module), "f", arguments)


@pytest.mark.parametrize("seed", range(len(FORMS) + 4))
def test_random_sizes_types_and_bodies(seed):
    draw, form = random.Random(seed), list(FORMS)[seed % len(FORMS)]
    sizes = {
        "i": draw.choice([1, 5, 9]),
        "j": draw.choice([0, 3, 8, 21, 70]),
        "k": draw.choice([1, 3, 6]),
        "l": 2,
    }
    element, kind = draw.choice(["f32", "f64", "i8", "i32"]), draw.choice(["memref", "tensor"])
    check(*program(form, sizes, element, draw.choice(BODIES[element[0]]), kind, draw.random() < 0.4), seed)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_vectorized_and_passes_the_checker(form):
    module, _ = program(form, {"i": 4, "j": 5, "k": 4, "l": 2}, "i32", BODIES["i"][0], "tensor")
    vectorize(module, TARGETS["avx512"], [checker := RewriteChecker()])
    assert not has_structured_op(module)
    assert not checker.unchecked


@pytest.mark.parametrize("body", [BODIES["f"][2], "%r = arith.mulf %x, %z : E", "%r = arith.addf %z, %z : E"])
def test_a_reduction_whose_order_matters_gives_no_lanes(body):
    module, _ = program("everything", {"i": 8, "j": 8}, "f32", body)
    vectorize(module, TARGETS["avx2"])
    assert has_structured_op(module)


@pytest.mark.parametrize(
    ("element", "body"),
    [
        ("f32", "%r = arith.maxnumf %x, %z fastmath<fast> : E"),
        ("i8", "%r = arith.addi %x, %z overflow<nsw> : E"),
    ],
)
def test_partial_results_do_not_take_the_flags_of_the_reduction(element, body):
    module, shapes = program("everything", {"i": 2, "j": 9}, element, body)
    check(module, shapes)
    vectorize(module, TARGETS["avx2"])
    assert not has_structured_op(module)
    assert "<fast>" not in str(module) and "nsw" not in str(module)


def chain(type, returned="%r"):
    """Of `type`, whose lanes are f32. %x has two users, and the last op takes its input transposed."""
    mask, maps = type.replace("f32", "i1"), "affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>"
    return parse(f"""func.func @f(%a: {type}, %b: {type}) -> ({type}, {type}, {type}) {{
      %x = arith.subf %a, %b : {type}
      %y = linalg.abs ins(%x : {type}) outs(%a : {type}) -> {type}
      %less = arith.cmpf olt, %y, %b : {type}
      %r = arith.select %less, %x, %a : {mask}, {type}
      %t = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
          ins(%b : {type}) outs(%a : {type}) {{ ^bb0(%in: f32, %out: f32): linalg.yield %in : f32 }} -> {type}
      %u = arith.mulf %t, %a : {type}
      return %r, %u, {returned} : {type}, {type}, {type}
    }}""")


@pytest.mark.parametrize("type", ["tensor<5x5xf32>", "tensor<?x?xf32>"])
@pytest.mark.parametrize(("returned", "tensors"), [("%r", 2), ("%x", 3)])
def test_a_chain_is_fused_but_for_the_tensors_that_others_use(type, returned, tensors):
    module = chain(type, returned)
    check(module, [(5, 5), (5, 5)])
    vectorize(module, TARGETS["avx2"])
    assert not has_structured_op(module)
    assert sum(op.name == "tensor.empty" for op in module.walk()) == tensors


def test_fusion_keeps_the_checks_of_shapes():
    with pytest.raises(ValueError, match="differ in shape"):
        jit(chain("tensor<?x?xf32>")).f(np.ones((3, 3), np.float32), np.ones((2, 2), np.float32))


def test_a_last_loop_of_one_trip_gives_way_to_the_one_before():
    module, shapes = program("elementwise", {"i": 8, "j": 1}, "i32", BODIES["i"][0])
    check(module, shapes)
    vectorize(module, TARGETS["avx2"])
    assert "vector<8xi32>" in str(module)


@pytest.mark.parametrize("kind", ["memref", "tensor"])
@pytest.mark.parametrize(
    ("form", "merges"),
    [("a channel multiplier", True), ("a bias", True), ("permuted", False), ("broadcasts", False)],
)
def test_short_rows_are_merged_unless_an_input_lies_across_them_or_is_read_once(form, merges, kind):
    module, shapes = program(form, {"i": 5, "j": 3, "k": 3, "l": 2}, "i32", BODIES["i"][0], kind)
    check(module, shapes)
    vectorize(module, TARGETS["avx2"], [RewriteChecker()])
    assert ("collapse_shape" in str(module)) == merges


def test_a_register_tile_leaves_no_long_row_of_odd_length():
    module, shapes = program("a window", {"i": 2, "j": 27, "k": 3}, "i32", BODIES["i"][0])
    check(module, shapes)
    vectorize(module, TARGETS["avx2"])
    assert set(re.findall(r"vector<(\d+)x", str(module))) == {"16", "8", "3"}


def test_a_splat_needs_no_buffer():
    type = "tensor<9xi32>"
    module = parse(f"""func.func @f(%a: {type}) -> {type} {{
      %two = arith.constant dense<2> : {type}
      %0 = arith.subi %two, %a : {type}
      return %0 : {type}
    }}""")
    check(module, [(9,)])
    vectorize(module, TARGETS["avx2"])
    assert not any(op.name == "arith.constant" and "tensor" in str(op) for op in module.walk())
