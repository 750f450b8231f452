"""Integer arithmetic. The table wraps each result to its width."""

import operator
from collections.abc import Callable

import numpy as np
from xdsl.dialects.arith import IntegerOverflowFlag
from xdsl.ir import Attribute, Operation

from vecdialect.dialects.arith import integer as ops
from vecdialect.ir.types import bit_width, element_of
from vecdialect.semantics.core.operands import Signed, SignedDivisor, Unsigned, UnsignedDivisor
from vecdialect.semantics.core.scalars import Array, signed, unsigned, widened, wrap
from vecdialect.semantics.core.symbolic import Symbolic, as_array, possibly, ub_if
from vecdialect.semantics.core.table import lanewise
from vecdialect.semantics.core.values import Lanes, poison_where

VIEWS = {IntegerOverflowFlag.NSW: signed, IntegerOverflowFlag.NUW: unsigned}
"""For each flag, the reading of the bits under which the result must be exact."""


def _element(op: Operation) -> Attribute:
    return element_of(op.results[0].type)


def _overflowing(
    op: ops.MayOverflow, compute: Callable[[Array, Array], Array], lhs: Array, rhs: Array
) -> Array | Lanes:
    flags = op.overflow_flags.data
    if not flags:
        return compute(lhs, rhs)
    element = _element(op)
    result, poison = wrap(compute(lhs, rhs), element), np.False_
    for flag in flags:
        view, room = VIEWS[flag], 2 * bit_width(element) + 1
        exact = compute(widened(view(lhs, element), room), widened(view(rhs, element), room))
        poison = poison | (exact != widened(view(result, element), room))
    return Lanes(result, as_array(poison))


@lanewise
def addi(op: ops.AddiOp, lhs: Signed, rhs: Signed) -> Array | Lanes:
    return _overflowing(op, operator.add, lhs, rhs)


@lanewise
def subi(op: ops.SubiOp, lhs: Signed, rhs: Signed) -> Array | Lanes:
    return _overflowing(op, operator.sub, lhs, rhs)


@lanewise
def muli(op: ops.MuliOp, lhs: Signed, rhs: Signed) -> Array | Lanes:
    return _overflowing(op, operator.mul, lhs, rhs)


@lanewise
def addui_extended(op: ops.AddUIExtendedOp, lhs: Unsigned, rhs: Unsigned) -> tuple[Array, Array]:
    total = wrap(lhs + rhs, _element(op))
    return total, unsigned(total, _element(op)) < lhs


def _halves(op: ops.ExtendedProduct, lhs: Array, rhs: Array) -> tuple[Array, Array]:
    width = bit_width(_element(op))
    product = widened(lhs, 2 * width) * widened(rhs, 2 * width)
    return product, product >> width


@lanewise
def mulsi_extended(op: ops.MulSIExtendedOp, lhs: Signed, rhs: Signed) -> tuple[Array, Array]:
    return _halves(op, lhs, rhs)


@lanewise
def mului_extended(op: ops.MulUIExtendedOp, lhs: Unsigned, rhs: Unsigned) -> tuple[Array, Array]:
    return _halves(op, lhs, rhs)


# Division


def _require_quotient_fits(op: Operation, lhs: Array, rhs: Array) -> None:
    if possibly(by_minus_one := rhs == -1):
        ub_if(by_minus_one & (lhs == -(1 << (bit_width(_element(op)) - 1))), "signed division overflows")


def _truncated_remainder(lhs: Array, rhs: Array) -> Array:
    if not lhs.dtype.hasobject:
        return np.fmod(lhs, rhs)
    return as_array(abs(lhs) % abs(rhs) * np.sign(lhs), object)


@lanewise
def divui(op: ops.DivUIOp, lhs: Unsigned, rhs: UnsignedDivisor) -> Array | Lanes:
    return lhs // rhs if op.is_exact is None else Lanes(lhs // rhs, lhs % rhs != 0)


@lanewise
def divsi(op: ops.DivSIOp, lhs: Signed, rhs: SignedDivisor) -> Array | Lanes:
    _require_quotient_fits(op, lhs, rhs)
    rest = _truncated_remainder(lhs, rhs)
    quotient = (lhs - rest) // rhs
    return quotient if op.is_exact is None else Lanes(quotient, rest != 0)


@lanewise
def floordivsi(op: ops.FloorDivSIOp, lhs: Signed, rhs: SignedDivisor) -> Array:
    _require_quotient_fits(op, lhs, rhs)
    return lhs // rhs


@lanewise
def ceildivsi(op: ops.CeilDivSIOp, lhs: Signed, rhs: SignedDivisor) -> Array:
    _require_quotient_fits(op, lhs, rhs)
    return lhs // rhs + (lhs % rhs != 0)


@lanewise
def ceildivui(op: ops.CeilDivUIOp, lhs: Unsigned, rhs: UnsignedDivisor) -> Array:
    return lhs // rhs + (lhs % rhs != 0)


@lanewise
def remui(op: ops.RemUIOp, lhs: Unsigned, rhs: UnsignedDivisor) -> Array:
    return lhs % rhs


@lanewise
def remsi(op: ops.RemSIOp, lhs: Signed, rhs: SignedDivisor) -> Array:
    return _truncated_remainder(lhs, rhs)


# Bits


@lanewise
def andi(op: ops.AndIOp, lhs: Array, rhs: Array) -> Array:
    return lhs & rhs


@lanewise
def ori(op: ops.OrIOp, lhs: Array, rhs: Array) -> Array:
    return lhs | rhs


@lanewise
def xori(op: ops.XOrIOp, lhs: Array, rhs: Array) -> Array:
    return lhs ^ rhs


def _shift_amount(op: Operation, amount: Array, like: Array) -> tuple[Array, Array | None]:
    """The amounts, with the largest in place of those that are too large, and which those are."""
    width, excessive = bit_width(_element(op)), None
    if isinstance(amount, Symbolic) or (amount.max(initial=0) if amount.ndim else amount) >= width:
        excessive, amount = amount >= width, as_array(np.minimum(amount, width - 1), amount.dtype)
    return amount if amount.dtype.hasobject else amount.view(like.dtype), excessive


@lanewise
def shli(op: ops.ShLIOp, lhs: Signed, rhs: Unsigned) -> Lanes:
    amount, excessive = _shift_amount(op, rhs, lhs)
    result = _overflowing(op, lambda value, by: value << by, lhs, amount)
    lanes = result if isinstance(result, Lanes) else Lanes(result)
    return poison_where(lanes.data, lanes.poison, excessive)


def _shifted_right(op: ops.MayBeExact, lhs: Array, rhs: Array) -> Lanes:
    amount, excessive = _shift_amount(op, rhs, lhs)
    result = lhs >> amount
    return poison_where(result, excessive, None if op.is_exact is None else result << amount != lhs)


@lanewise
def shrui(op: ops.ShRUIOp, lhs: Unsigned, rhs: Unsigned) -> Lanes:
    return _shifted_right(op, lhs, rhs)


@lanewise
def shrsi(op: ops.ShRSIOp, lhs: Signed, rhs: Unsigned) -> Lanes:
    return _shifted_right(op, lhs, rhs)


# Order


@lanewise
def minsi(op: ops.MinSIOp, lhs: Signed, rhs: Signed) -> Array:
    return np.minimum(lhs, rhs)


@lanewise
def maxsi(op: ops.MaxSIOp, lhs: Signed, rhs: Signed) -> Array:
    return np.maximum(lhs, rhs)


@lanewise
def minui(op: ops.MinUIOp, lhs: Unsigned, rhs: Unsigned) -> Array:
    return np.minimum(lhs, rhs)


@lanewise
def maxui(op: ops.MaxUIOp, lhs: Unsigned, rhs: Unsigned) -> Array:
    return np.maximum(lhs, rhs)
