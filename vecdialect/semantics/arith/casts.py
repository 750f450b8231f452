"""Casts. The table wraps or rounds each result to its type, which is all that several of them do."""

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute

from vecdialect.dialects.arith import casts as ops
from vecdialect.ir.floats import F32, format_of
from vecdialect.ir.types import bit_width, element_of
from vecdialect.semantics.arith.integer import VIEWS
from vecdialect.semantics.core.buffers import MemRef, Shaped
from vecdialect.semantics.core.operands import Double, Signed, Unsigned
from vecdialect.semantics.core.rounding import integer_to_float, round_directed, round_to
from vecdialect.semantics.core.scalars import Array, dtype_of, from_bits, signed, to_bits, unsigned, wrap
from vecdialect.semantics.core.symbolic import Symbolic, as_array
from vecdialect.semantics.core.table import lanewise, semantics
from vecdialect.semantics.core.values import Lanes


@lanewise
def extsi(op: ops.ExtSIOp, input: Signed) -> Array:
    return input


def _broken_sign_promise(op: ops.ExtUIOp | ops.UIToFPOp | ops.IndexCastUIOp, input: Array) -> Array | None:
    return None if op.non_negative is None else signed(input, element_of(op.input.type)) < 0


@lanewise
def extui(op: ops.ExtUIOp, input: Unsigned) -> Lanes:
    return Lanes(input, _broken_sign_promise(op, input))


@lanewise
def trunci(op: ops.TruncIOp, input: Array) -> Lanes:
    source, target = element_of(op.input.type), element_of(op.result.type)
    result, poison = wrap(input, target), np.False_
    for flag in op.overflow_flags.data:
        poison = poison | (VIEWS[flag](result, target) != VIEWS[flag](input, source))
    return Lanes(result, as_array(poison))


@lanewise
def index_cast(op: ops.IndexCastOp, input: Signed) -> Array | Lanes:
    target = element_of(op.result.type)
    return input if op.is_exact is None else Lanes(input, signed(wrap(input, target), target) != input)


@lanewise
def index_castui(op: ops.IndexCastUIOp, input: Unsigned) -> Lanes:
    target, poison = element_of(op.result.type), _broken_sign_promise(op, input)
    if op.is_exact is not None:
        poison = (unsigned(wrap(input, target), target) != input) | (poison is not None and poison)
    return Lanes(input, poison)


@lanewise
def extf(op: ops.ExtFOp, input: Array) -> Array:
    return input


def _exponent_field(values: Array) -> Array:
    return to_bits(round_to(values, f32), f32) >> F32.fraction_bits & 0xFF


@lanewise
def truncf(op: ops.TruncFOp, input: Array) -> Array:
    """Without a rounding mode, f8E8M0FNU takes the exponent field of an f32, as in MLIR's lowering."""
    target = element_of(op.result.type)
    if op.roundingmode is not None:
        return round_directed(input.astype(np.float64), target, op.rounding)
    return input if format_of(target).signed else from_bits(_exponent_field(input), target)


def _factor(op: ops.Scaling, scale: Array) -> Array:
    """A scale counts by the exponent field of an f32 alone, so it is 0 below the normal numbers."""
    if format_of(element_of(op.scale.type)).signed:
        field = _exponent_field(scale)
        scale = np.where(field == 0xFF, np.float32("nan"), from_bits(field << F32.fraction_bits, f32))
    return _rounded(scale, op.working_type)


def _rounded(values: Array, element: Attribute) -> Array:
    return round_to(values, element).astype(np.float64)


@lanewise
def scaling_extf(op: ops.ScalingExtFOp, input: Double, scale: Double) -> Array:
    return input * _factor(op, scale)


@lanewise
def scaling_truncf(op: ops.ScalingTruncFOp, input: Double, scale: Double) -> Array:
    quotient = _rounded(input / _factor(op, scale), op.working_type)
    return round_directed(quotient, element_of(op.result.type), op.rounding)


@lanewise
def sitofp(op: ops.SIToFPOp, input: Signed) -> Array:
    return integer_to_float(input, element_of(op.result.type))


@lanewise
def uitofp(op: ops.UIToFPOp, input: Unsigned) -> Lanes:
    return Lanes(integer_to_float(input, element_of(op.result.type)), _broken_sign_promise(op, input))


@lanewise
def float_to_integer(op: ops.FloatToInteger, input: Array) -> Lanes:
    """Rounds toward zero. A number that does not fit gives poison."""
    width, sign = bit_width(element_of(op.result.type)), isinstance(op, ops.FPToSIOp)
    input = input if input.dtype.itemsize >= 4 and width <= 64 else input.astype(np.float64)
    limit, dtype = 2.0 ** (width - sign) if width < 1024 else np.inf, f"{'ui'[sign]}{4 if width <= 32 else 8}"
    is_plain = width <= 64 and input.size and not isinstance(input, Symbolic)
    if is_plain and -limit * sign <= input.min() and input.max() < limit:
        return Lanes(input.astype(dtype))
    whole = np.trunc(input)
    fits = (whole < limit) & ((whole >= -limit) & (whole > -np.inf) if sign else whole >= 0)
    if width > 64:
        return Lanes(np.asarray(np.frompyfunc(int, 1, 1)(np.where(fits, whole, 0)), object), ~fits)
    return Lanes(np.where(fits, whole, 0).astype(dtype), ~fits)


@semantics
def bitcast(op: ops.BitcastOp, input: Shaped) -> Shaped:
    source, target = element_of(op.input.type), element_of(op.result.type)
    if isinstance(input, MemRef):
        return MemRef(
            input.buffer.retyped(dtype_of(target)), target, input.offset, input.sizes, input.strides
        )
    return Lanes(from_bits(to_bits(input.data, source), target), input.poison)
