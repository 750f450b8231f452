"""Vector arithmetic on the element types that LLVM lacks. Only native code needs these rules."""

from vecdialect import ops
from vecdialect.lowering.emulation import fused_in_f64
from vecdialect.lowering.legality import is_emulated, is_padded
from vecdialect.rewriting.numbers import combined
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def emulated_vector_fma(op: ops.FMAOp) -> Rewritten:
    """fma(x, y, z) = truncf(extf(x) * extf(y) + extf(z)), with the sum rounded to odd"""
    return fused_in_f64(op)


@rule
def emulated_reduction_to_steps(op: ops.ReductionOp) -> Rewritten:
    """reduce(x, acc) = acc ∘ x[0] ∘ x[1] ∘ …, for the types that LLVM cannot reduce"""
    if not (is_emulated(op.result.type) or is_padded(op.result.type)):
        return None
    total, *lanes = (*op.operands[1:], *ops.ToElementsOp(op.vector).results)
    for lane in lanes:
        total = combined(op.kind.data, total, lane)
    return total
