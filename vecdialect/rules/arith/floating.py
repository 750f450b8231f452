"""Floating-point arithmetic. Without a fast-math flag, signed zeros, infinities and NaNs are kept."""

import math

from xdsl.dialects.arith import FastMathFlag
from xdsl.ir import Operation

from vecdialect.companions.arith import (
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


@rule
def neutral_float(
    op: AddfOp | SubfOp | MulfOp | DivfOp | MinimumfOp | MaximumfOp | MinnumfOp | MaxnumfOp, rhs: ConstantOp
) -> Rewritten:
    """x + -0.0 = x - 0.0 = x * 1.0 = x / 1.0 = minimum(x, ∞) = minnum(x, NaN) = x; likewise max"""
    return op.lhs if repr(splat_float(op.rhs)) == _NEUTRAL[type(op)] else None


@rule
def float_times_zero(op: MulfOp, rhs: ConstantOp) -> Rewritten:
    """x * 0.0 = 0.0, under `nnan` and `nsz`"""
    allowed = {FastMathFlag.NO_NANS, FastMathFlag.NO_SIGNED_ZEROS}.issubset(op.fastmath.data)
    return op.rhs if allowed and splat_float(op.rhs) == 0 else None


@rule
def negate_twice(op: NegfOp, operand: NegfOp) -> Rewritten:
    """-(-x) = x"""
    return operand.operand


@rule
def negations_cancel(op: MulfOp | DivfOp, lhs: NegfOp, rhs: NegfOp) -> Rewritten:
    """-x * -y = x * y and -x / -y = x / y"""
    return op.applied_to([lhs.operand, rhs.operand])
