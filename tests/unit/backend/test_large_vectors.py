"""Vectors too large for registers are worked on in loops, and give what the interpreter gives."""

import math

import numpy as np
import pytest
from both_engines import assert_agrees, held

from vecdialect import LocatedError, interpret, jit, parse
from vecdialect.backend.jit import emit
from vecdialect.dialects.func import FuncOp
from vecdialect.ir.types import shape_of

# Each length leaves a part of a tile over.
ALIASES = """
!f = vector<35x37xf32>
!t = vector<37x35xf32>
!i = vector<35x37xi32>
!m = vector<35x37xi1>
!row = vector<37xf32>
!col = vector<35xf32>
!flat = vector<1295xf32>
!bits = vector<1295xi1>
!mem = memref<40x40xf32>
"""
ARGUMENTS = (
    "%f: !f, %g: !f, %i: !i, %m: !m, %row: !row, %col: !col, %flat: !flat, %bits: !bits, %mem: !mem, "
    "%line: memref<1400xf32>, %x: f32, %k: index"
)
PICKS = [lane * 7 % 1332 for lane in range(1100)]
SWAPPED = "permutation_map = affine_map<(i, j) -> (j, i)>"
# The type of %r, and what makes it.
CASES = {
    "division": ("!i", "%c = arith.constant dense<-7> : !i %r = arith.floordivsi %i, %c : !i"),
    "compare_and_select": ("!f", "%c = arith.cmpf olt, %f, %g : !f %r = arith.select %c, %f, %g : !m, !f"),
    "narrow": ("vector<35x37xbf16>", "%r = arith.truncf %f : !f to vector<35x37xbf16>"),
    "wide_lanes": ("!i", """%a = arith.extsi %i : !i to vector<35x37xi128>
        %b = vector.extract %a[%k] : vector<37xi128> from vector<35x37xi128>
        %c = arith.muli %b, %b : vector<37xi128> %d = arith.trunci %c : vector<37xi128> to vector<37xi32>
        %r = vector.broadcast %d : vector<37xi32> to !i"""),
    "narrow_lanes": ("vector<35x148xi8>", """%a = vector.bitcast %i : !i to vector<35x74xi16>
        %b = arith.muli %a, %a : vector<35x74xi16>
        %c = vector.bitcast %b : vector<35x74xi16> to vector<35x148xi8>
        %r = arith.addi %c, %c : vector<35x148xi8>"""),
    "two_results": ("!m", "%s, %r = arith.addui_extended %i, %i : !i, !m"),
    "constant": ("i32", f"""%c = arith.constant dense<{PICKS}> : vector<1100xi32>
        %r = vector.extract %c[%k] : i32 from vector<1100xi32>"""),
    "step": ("vector<1100xindex>", "%r = vector.step : vector<1100xindex>"),
    "mask": ("!m", """%c = arith.constant 20 : index %a = vector.create_mask %k, %c : !m
        %b = vector.constant_mask [30, 3] : !m %r = arith.xori %a, %b : !m"""),
    "bitcast": ("vector<35x148xi8>", "%r = vector.bitcast %i : !i to vector<35x148xi8>"),
    "outer": ("!f", "%r = vector.outerproduct %col, %row, %f : !col, !row"),
    "contract": ("!col", """%r = vector.contract {iterator_types = ["parallel", "reduction"],
          indexing_maps = [
          affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>
        ], kind = #vector.kind<maximumf>} %f, %row, %col : !f, !row into !col"""),
    "axpy": ("!flat", "%r = vector.outerproduct %flat, %x, %flat : !flat, f32"),
    "sum": ("f32", "%r = vector.reduction <add>, %flat : !flat into f32"),
    "masked_sum": ("f32", """%r = vector.mask %bits { vector.reduction <add>, %flat, %x : !flat into f32 }
        : !bits -> f32"""),
    "column_sums": ("!row", "%r = vector.multi_reduction <add>, %f, %row [0] : !f to !row"),
    "whole_sum": ("f32", "%r = vector.multi_reduction <add>, %f, %x [0, 1] : !f to f32"),
    "scan": ("!f", "%r, %s = vector.scan <add>, %f, %col {inclusive = true, reduction_dim = 1} : !f, !col"),
    "exclusive": ("!row", """%s, %r = vector.scan <add>, %f, %row {inclusive = false, reduction_dim = 0}
        : !f, !row"""),
    "insert_leaves_the_old": ("!f", """%a = arith.negf %f : !f %b = vector.insert %row, %a[%k] : !row into !f
        %c = vector.insert %x, %b[3, %k] : f32 into !f %r = arith.addf %a, %c : !f"""),
    "slices": ("!f", """%a = vector.extract_strided_slice %f {offsets = [2], sizes = [30], strides = [1]}
        : !f to vector<30x37xf32>
        %r = vector.insert_strided_slice %a, %g {offsets = [5, 0], strides = [1, 1]}
        : vector<30x37xf32> into !f"""),
    "transpose": ("!t", "%r = vector.transpose %f, [1, 0] : !f to !t"),
    "broadcast": ("!f", """%a = vector.broadcast %row : !row to !f
        %c = vector.shape_cast %col : !col to vector<35x1xf32>
        %b = vector.broadcast %c : vector<35x1xf32> to !f %r = arith.addf %a, %b : !f"""),
    "reshape": ("!t", "%r = vector.shape_cast %f : !f to !t"),
    "shuffle": ("vector<1100xf32>", f"%r = vector.shuffle %flat, %row {PICKS} : !flat, !row"),
    "interleave": ("vector<35x74xf32>", "%r = vector.interleave %f, %g : !f -> vector<35x74xf32>"),
    "load_and_store": ("!f", """%c = arith.constant 1 : index %r = vector.load %mem[%k, %c] : !mem, !f
        vector.maskedstore %mem[%c, %k], %m, %f : !mem, !m, !f"""),
    "transfers_past_the_end": ("!t", f"""%c = arith.constant 9 : index
        %r = vector.transfer_read %mem[%c, %c], %x {{{SWAPPED}}} : !mem, !t
        vector.transfer_write %f, %mem[%k, %c], %m : !f, !mem"""),
    "gather": ("!f", """%c = arith.constant dense<1023> : !i %at = arith.andi %i, %c : !i
        %r = vector.gather %line[%k][%at], %m, %f : memref<1400xf32>, !i, !m, !f into !f"""),
    "packed": ("!flat", """%r = vector.expandload %line[%k], %bits, %flat
        : memref<1400xf32>, !bits, !flat into !flat
        vector.compressstore %line[%k], %bits, %flat : memref<1400xf32>, !bits, !flat"""),
    "loop_and_call": ("!f", """%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
        %callee = func.constant @difference : (!f, !f) -> !f
        %r, %s = scf.for %j = %c0 to %k step %c1 iter_args(%a = %f, %b = %g) -> (!f, !f) {
          %d = func.call_indirect %callee(%a, %b) : (!f, !f) -> !f
          scf.yield %d, %a : !f, !f
        }"""),
    "branches": ("!f", """%c = vector.extract %m[0, 0] : i1 from !m
        cf.cond_br %c, ^end(%f : !f), ^end(%g : !f) ^end(%r: !f):"""),
    "op_without_a_loop": ("!f", "%r = arith.negf %f : !f vector.print %r : !f"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_op_agrees_with_the_interpreter(name):
    type, body = CASES[name]
    module = parse(f"""{ALIASES}
    func.func @f({ARGUMENTS}) -> {type} {{
      {body}
      return %r : {type}
    }}
    func.func @difference(%a: !f, %b: !f) -> !f {{
      %r = arith.subf %a, %b : !f
      return %r : !f
    }}""")
    rng, function = np.random.default_rng(0), next(op for op in module.ops if isinstance(op, FuncOp))
    *types, _ = function.function_type.inputs
    arguments = [
        held(rng.normal(0, 50, math.prod(shape_of(type))).tolist(), type)
        if "f32" in str(type)
        else held(rng.integers(-999, 999, math.prod(shape_of(type))).tolist(), type)
        for type in types
    ]
    assert_agrees(module, jit(module), "f", [*arguments, np.array(3)])


@pytest.mark.parametrize(
    "op", ["vector.transpose %a, [1, 0] : !v to !v", "arith.divsi %a, %a : !v", "math.ctlz %a : !v"]
)
def test_the_code_does_not_grow_with_the_vector(op):
    def lines(side):
        text = f"!v = vector<{side}x{side}xi32>\nfunc.func @f(%a: !v) -> !v {{ %r = {op} return %r : !v }}"
        return emit(parse(text), "llvm").count("\n")

    assert lines(128) <= lines(48) + 5


@pytest.mark.parametrize(
    "access",
    [
        "vector.maskedload %line[%k], %bits, %flat : memref<?xf32>, !bits, !flat into !flat",
        "vector.expandload %line[%k], %bits, %flat : memref<?xf32>, !bits, !flat into !flat",
        "vector.gather %line[%k][%at], %bits, %flat : memref<?xf32>, !at, !bits, !flat into !flat",
        "vector.transfer_read %line[%k], %x, %bits {in_bounds = [true]} : memref<?xf32>, !flat",
    ],
)
def test_only_lanes_that_are_on_must_be_in_bounds(access):
    text = f"""{ALIASES} !at = vector<1295xindex>
    func.func @f(%line: memref<?xf32>, %bits: !bits, %k: index) -> !flat {{
      %x = arith.constant 0.0 : f32 %flat = vector.broadcast %x : f32 to !flat %at = vector.step : !at
      %r = {access}
      return %r : !flat
    }}"""
    f, line, bits = jit(text).f, np.arange(1000, dtype=np.float32), np.arange(1295) < 990
    assert f(line, bits, 10).tolist() == interpret(text, "f", line, bits, 10).tolist()
    for start in (11, -1):
        with pytest.raises(LocatedError, match=r"<string>:14:.*out of bounds"):
            f(line, bits, start)


def test_a_large_vector_is_passed_as_a_small_one_is():
    f = jit("""func.func @f(%a: vector<40xi128>, %b: vector<600xi4>) -> (vector<40xi128>, vector<600xi4>) {
      return %a, %b : vector<40xi128>, vector<600xi4>
    }""").f
    wide = [-(2**100) + lane for lane in range(40)]
    assert [result.tolist() for result in f(wide, np.full(600, 15, np.int8))] == [wide, [-1] * 600]
    with pytest.raises(ValueError, match="shape"):
        f(wide, np.zeros(599, np.int8))
