"""Floating-point arithmetic. Without a fast-math flag, signed zeros, infinities and NaNs are kept."""

import math

from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Operation

from vecdialect.dialects.arith import (
    AddfOp,
    ConstantOp,
    DivfOp,
    MaximumfOp,
    MaxnumfOp,
    MinimumfOp,
    MinnumfOp,
    MulfOp,
    NegfOp,
    SubfOp,
)
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import element_of
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rules.arith.splats import splat_float

# As text, since -0.0 == 0.0 and NaN != NaN.
_NEUTRAL: dict[type[Operation], str] = {
    AddfOp: repr(-0.0),
    SubfOp: repr(0.0),
    MulfOp: repr(1.0),
    DivfOp: repr(1.0),
    MinimumfOp: repr(math.inf),
    MaximumfOp: repr(-math.inf),
    MinnumfOp: repr(math.nan),
    MaxnumfOp: repr(math.nan),
}


def is_negation(op: Operation) -> bool:
    """Whether `op` is `negf`, or its older form `-0.0 - x`."""
    return isinstance(op, NegfOp) or (isinstance(op, SubfOp) and repr(splat_float(op.lhs)) == repr(-0.0))


def _has_sign(op: Operation) -> bool:
    """In a format without one, every negation is NaN."""
    return format_of(element_of(op.results[0].type)).signed


@rule
def neutral_float(
    op: AddfOp | SubfOp | MulfOp | DivfOp | MinimumfOp | MaximumfOp | MinnumfOp | MaxnumfOp, rhs: ConstantOp
) -> Rewritten:
    """x + -0.0 = x - 0.0 = x * 1.0 = x / 1.0 = minimum(x, ∞) = minnum(x, NaN) = x; likewise max"""
    return op.lhs if repr(splat_float(op.rhs)) == _NEUTRAL[type(op)] else None


@rule
def add_either_zero(op: AddfOp | SubfOp, rhs: ConstantOp) -> Rewritten:
    """x ± 0.0 = x for a zero of either sign, under `nsz`"""
    return op.lhs if FastMathFlag.NO_SIGNED_ZEROS in op.fastmath.data and splat_float(op.rhs) == 0 else None


@rule
def subtract_from_negative_zero(op: SubfOp, lhs: ConstantOp) -> Rewritten:
    """-0.0 - x = -x"""
    return NegfOp(op.rhs, op.fastmath) if is_negation(op) else None


@rule(needs_producer=True)
def add_negated_float(op: AddfOp, lhs: NegfOp | None, rhs: NegfOp | None) -> Rewritten:
    """x + -y = -y + x = x - y"""
    negated = lhs or rhs
    if negated is None or not _has_sign(op):
        return None
    return SubfOp(op.lhs if lhs is None else op.rhs, negated.operand, op.fastmath)


@rule
def float_times_zero(op: MulfOp, rhs: ConstantOp) -> Rewritten:
    """x * 0.0 = 0.0, under `nnan` and `nsz`"""
    allowed = {FastMathFlag.NO_NANS, FastMathFlag.NO_SIGNED_ZEROS}.issubset(op.fastmath.data)
    return op.rhs if allowed and splat_float(op.rhs) == 0 else None


@rule
def negate_twice(op: NegfOp, operand: NegfOp) -> Rewritten:
    """-(-x) = x"""
    return operand.operand if _has_sign(op) else None


@rule
def negations_cancel(op: MulfOp | DivfOp, lhs: NegfOp, rhs: NegfOp) -> Rewritten:
    """-x * -y = x * y and -x / -y = x / y"""
    return op.applied_to([lhs.operand, rhs.operand]) if _has_sign(op) else None
