"""Shortens the chain of ops by which each trip of a loop waits for the one before it."""

from xdsl.dialects.builtin import IntegerType, f32, f64
from xdsl.ir import Block, SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import FloatBinary, IntegerBinary
from vecdialect.dialects import arith, scf
from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.ir.internals import operands_of, users_of
from vecdialect.ir.target import Target
from vecdialect.ir.types import bit_width, element_of, is_vector, with_element
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rule import Rewritten, Rule, rule
from vecdialect.rewriting.vectors import splat_of


def _is_carried(value: object) -> bool:
    block = value.owner if isinstance(value, SSAValue) else None
    return (
        isinstance(block, Block) and isinstance(block.parent_op(), scf.ForOp) and value is not block.args[0]
    )


@rule
def carried_lane_to_scalar(op: ops.ExtractOp, vector: IntegerBinary | FloatBinary) -> Rewritten:
    """(x ∘ broadcast(s))[i] = x[i] ∘ s, if a loop carries s. It then need not pass through a vector"""
    if is_vector(op.result.type) or op.constant_position is None:
        return None
    if not any(isinstance(user, scf.YieldOp) for user in users_of(op.result)):
        return None
    scalars = [scalar if _is_carried(scalar := splat_of(x)) else None for x in operands_of(vector)]
    if not any(scalars):
        return None
    pairs = zip(scalars, operands_of(vector))
    return vector.applied_to(
        [s if isinstance(s, SSAValue) else ops.ExtractOp(x, op.position) for s, x in pairs]
    )


@rule
def extreme_to_comparison(op: arith.MaximumfOp | arith.MinimumfOp) -> Rewritten:
    """maximumf(a, x) = x if that is NaN, else select(x > a, x, a), with a minus sign only if x has one

    On x86 that select is one instruction. LLVM's own code puts `a` through three blends besides.
    """
    type, element = op.result.type, element_of(op.result.type)
    if not is_vector(type) or element not in (f32, f64) or fastmath_of(op):
        return None
    if any(constant_of(operand) is not None for operand in operands_of(op)):
        return None
    total, new = (op.rhs, op.lhs) if _is_carried(op.rhs) else (op.lhs, op.rhs)
    is_maximum, sign = isinstance(op, arith.MaximumfOp), 1 << (bit_width(element) - 1)
    integers = with_element(type, IntegerType(bit_width(element)))
    chosen = arith.SelectOp(arith.CmpfOp(new, total, "ogt" if is_maximum else "olt"), new, total)
    bits, new_bits = arith.BitcastOp(chosen, integers), arith.BitcastOp(new, integers)
    if is_maximum:
        signed = arith.AndIOp(bits, arith.OrIOp(new_bits, number(sign - 1, integers)))
    else:
        signed = arith.OrIOp(bits, arith.AndIOp(new_bits, number(sign, integers)))
    return arith.SelectOp(arith.CmpfOp(new, new, "uno"), new, arith.BitcastOp(signed, type))


def recurrence_rules(target: Target) -> list[Rule]:
    return [carried_lane_to_scalar, *[extreme_to_comparison] * (not target.has_float_extremes)]
