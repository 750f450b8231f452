"""Multiply-adds, reductions, lane numbers and masks."""

from xdsl.dialects.builtin import i32, i64
from xdsl.dialects.llvm import FastMathAttr
from xdsl.ir import Attribute

from vecdialect import ops
from vecdialect.dialects import arith, llvm
from vecdialect.dialects.llvm.reductions import REDUCTIONS, FloatAccumulation, Predicated
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import INDEX, element_of, is_float, is_scalable, row_length, with_element
from vecdialect.lowering.vector.elements import lane_numbers
from vecdialect.lowering.vector_to_llvm.values import as_llvm, cast, is_row, llvm_type
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.numbers import combined, converted, neutral, number
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import spread

_REDUCTIONS = {
    (kind.kind, kind.mnemonic.startswith("f")): kind
    for kind in REDUCTIONS
    if not issubclass(kind, Predicated)
}
"""By the combining kind, and whether the lanes are floats."""


def _has_arithmetic(type: Attribute) -> bool:
    """A float that LLVM lacks has become its bits."""
    return is_float(element_of(llvm_type(element_of(type)))) == is_float(element_of(type))


@rule
def fma_to_llvm(op: ops.FMAOp) -> Rewritten:
    """vector.fma(x, y, z) = llvm.fma(x, y, z), which rounds once, as `fmuladd` need not"""
    if not is_row(type := op.results[0].type) or not _has_arithmetic(type):
        return None
    return cast(llvm.FMAOp(as_llvm(op.lhs), as_llvm(op.rhs), as_llvm(op.acc)), type)


@rule
def reduction_to_llvm(op: ops.ReductionOp) -> Rewritten:
    """reduction(x, acc) = acc ∘ llvm.vector.reduce(x); a float sum or product starts at acc"""
    kind, type = op.kind.data, op.result.type
    if not _has_arithmetic(type):
        return None
    reduce, row, acc = _REDUCTIONS[kind, is_float(type)], as_llvm(op.vector), op.acc and as_llvm(op.acc)
    flags = {"fastmathFlags": FastMathAttr(op.fastmath.data)} if is_float(type) else {}
    if issubclass(reduce, FloatAccumulation):
        return reduce(start_value=acc or neutral(kind, type), vector=row, **flags)
    total = reduce(vector=row, **flags)
    return cast(total if acc is None else combined(kind, acc, total, op.fastmath), type)


@rule
def step_to_llvm(op: ops.StepOp) -> Rewritten:
    """step = [0, 1, 2, …], which is a constant unless it is scalable"""
    type = op.result.type
    if is_scalable(type):
        return cast(llvm.StepVectorOp(res=llvm_type(type)), type)
    return lane_numbers(type)


@rule
def vscale_to_llvm(op: ops.VscaleOp) -> Rewritten:
    """vector.vscale = llvm.vscale"""
    return cast(llvm.VscaleOp(res=i64), INDEX)


@rule
def constant_mask_to_constant(op: ops.ConstantMaskOp) -> Rewritten:
    """constant_mask(n)[i] = i < n. A scalable one has all lanes on, or none"""
    if not is_row(type := op.result.type):
        return None
    lanes = 1 if is_scalable(type) else row_length(type)
    return DenseConstant.from_bits(type, [lane < op.sizes[0] for lane in range(lanes)])


@rule
def create_mask_to_comparison(op: ops.CreateMaskOp) -> Rewritten:
    """create_mask(n) = step < n, in 32 bits once n is clamped to the number of lanes"""
    if not is_row(type := op.result.type):
        return None
    (bound,), lanes = op.mask_dim_sizes, row_length(type)
    if is_scalable(type):
        indices = with_element(type, INDEX)
        return arith.CmpiOp(ops.StepOp(indices), spread(bound, indices), "slt")
    if (known := integer_of(bound)) is not None:
        return DenseConstant.from_bits(type, [lane < known for lane in range(lanes)])
    clamped = arith.MinSIOp(arith.MaxSIOp(bound, number(0, INDEX)), number(lanes, INDEX))
    numbers = with_element(type, i32)
    step = arith.ConstantOp(lane_numbers(numbers))
    return arith.CmpiOp(spread(converted(clamped, i32), numbers), step, "sgt")
