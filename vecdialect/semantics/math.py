"""The math dialect. A function that is not exact is computed in f64 and rounded to its type."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.dialects.vector import CombiningKindFlag as Kind

from vecdialect.dialects import math as ops
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, element_of
from vecdialect.semantics.core.combining import combine, pairwise
from vecdialect.semantics.core.operands import Double, Signed, Unsigned
from vecdialect.semantics.core.rounding import fused_multiply_add, in_pieces, round_to
from vecdialect.semantics.core.scalars import Array, unsigned, wrap
from vecdialect.semantics.core.symbolic import as_array, primitive, ub_if
from vecdialect.semantics.core.table import lanewise
from vecdialect.semantics.core.values import Lanes

# fmt: off
_NamedAsInNumPy = (
    ops.AcosOp | ops.AcoshOp | ops.AsinOp | ops.AsinhOp | ops.AtanOp | ops.AtanhOp | ops.CbrtOp | ops.CosOp
    | ops.CoshOp | ops.ExpOp | ops.Exp2Op | ops.ExpM1Op | ops.LogOp | ops.Log10Op | ops.Log1pOp | ops.Log2Op
    | ops.SinOp | ops.SinhOp | ops.TanOp | ops.TanhOp
)
# fmt: on
_ExactInNumPy = (
    ops.CeilOp | ops.FloorOp | ops.TruncOp | ops.SqrtOp | ops.IsFiniteOp | ops.IsInfOp | ops.IsNaNOp
)


def _namesake(module: Any, name: str) -> Callable[..., Any]:
    return getattr(module, name.removeprefix("math."))


@lanewise
def transcendental(op: _NamedAsInNumPy, operand: Array) -> Array:
    function, element = _namesake(np, op.name), element_of(op.result.type)

    def in_f64(piece: Array) -> Array:
        return round_to(function(piece.astype(np.float64)), element)

    return in_pieces(in_f64, operand)


@lanewise
def exact(op: _ExactInNumPy, operand: Array) -> Array:
    return _namesake(np, op.name)(operand)


@primitive
def _from_c(operand: Array, name: str) -> Array:
    return np.asarray(np.frompyfunc(_namesake(math, name), 1, 1)(operand), np.float64)


@lanewise
def error_function(op: ops.ErfOp | ops.ErfcOp, operand: Double) -> Array:
    return _from_c(operand, op.name)


@lanewise
def sincos(op: ops.SincosOp, operand: Double) -> tuple[Array, Array]:
    return np.sin(operand), np.cos(operand)


@lanewise
def atan2(op: ops.Atan2Op, lhs: Double, rhs: Double) -> Array:
    return np.arctan2(lhs, rhs)


@lanewise
def powf(op: ops.PowFOp, lhs: Double, rhs: Double) -> Array:
    return np.float_power(lhs, rhs)


@lanewise
def fpowi(op: ops.FPowIOp, lhs: Double, rhs: Signed) -> Array:
    # No float holds the widest integers, and past 2^64 every power is already 0, 1 or infinite.
    exponent = np.clip(rhs, -(2.0**64), 2.0**64) if rhs.dtype.hasobject else rhs
    size = np.float_power(np.abs(lhs), as_array(exponent, np.float64))
    return np.where(rhs & 1 != 0, np.copysign(size, lhs), size)


@lanewise
def rsqrt(op: ops.RsqrtOp, operand: Double) -> Array:
    return 1 / np.sqrt(operand)


@lanewise
def absf(op: ops.AbsFOp, operand: Array) -> Array:
    return np.abs(operand)


@lanewise
def copysign(op: ops.CopySignOp, lhs: Array, rhs: Array) -> Array:
    return np.copysign(lhs, rhs)


@lanewise
def roundeven(op: ops.RoundEvenOp, operand: Array) -> Array:
    return np.rint(operand)


@lanewise
def round_half_away(op: ops.RoundOp, operand: Double) -> Array:
    whole = np.trunc(operand)
    return whole + np.copysign(np.abs(operand - whole) >= 0.5, operand)


@lanewise
def isnormal(op: ops.IsNormalOp, operand: Double) -> Array:
    format = format_of(element_of(op.operand.type))
    return np.isfinite(operand) & (np.abs(operand) >= 2.0 ** (bool(format.fraction_bits) - format.bias))


@lanewise
def fma(op: ops.FmaOp, a: Array, b: Array, c: Array) -> Array:
    return fused_multiply_add(a, b, c, element_of(op.result.type))


@lanewise
def clampf(op: ops.ClampFOp, value: Array, low: Array, high: Array) -> Lanes:
    element = element_of(op.result.type)
    capped = combine(Kind.MINIMUMF, element, pairwise, value, high)
    return Lanes(combine(Kind.MAXIMUMF, element, pairwise, capped, low), low > high)


# Integers


@lanewise
def absi(op: ops.AbsIOp, operand: Signed) -> Array:
    return abs(operand)


def _ones(bits: Array) -> Array:
    if bits.dtype.hasobject:
        return np.asarray(np.frompyfunc(int.bit_count, 1, 1)(bits), object)
    return np.bitwise_count(bits)


@lanewise
def ctpop(op: ops.CtPopOp, operand: Unsigned) -> Array:
    return _ones(operand)


@lanewise
def cttz(op: ops.CountTrailingZerosOp, operand: Unsigned) -> Array:
    element = element_of(op.result.type)
    return _ones(unsigned(wrap(~operand & (operand - 1), element), element))


@lanewise
def ctlz(op: ops.CountLeadingZerosOp, operand: Unsigned) -> Array:
    element = element_of(op.result.type)
    for step in range((bit_width(element) - 1).bit_length()):
        operand = operand | operand >> (1 << step)
    return _ones(unsigned(wrap(~operand, element), element))


@lanewise
def ipowi(op: ops.IPowIOp, lhs: Signed, rhs: Signed) -> Array:
    """A negative power is `1 / lhs ** -rhs`, rounded toward zero."""
    negative = rhs < 0
    ub_if(negative & (lhs == 0), "division by zero")
    exponent = np.where(negative, as_array(rhs & 1, rhs.dtype), rhs)
    if lhs.dtype.hasobject:
        power = np.frompyfunc(pow, 3, 1)(lhs, exponent, 1 << bit_width(element_of(op.result.type)))
    else:
        power = np.power(lhs, exponent)
    return np.where(negative & (abs(lhs) != 1), np.zeros_like(lhs), as_array(power, lhs.dtype))
