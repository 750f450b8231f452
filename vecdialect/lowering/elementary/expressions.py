"""Python's operators on values of the IR, so that a formula reads as it would on paper."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from math import frexp

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import arith, math
from vecdialect.ir.floats import FloatFormat, format_of
from vecdialect.ir.types import bit_width, element_of, is_float, is_vector, with_element
from vecdialect.lowering.elementary.coefficients import Polynomial
from vecdialect.lowering.elementary.freeze import FreezeOp
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.numbers import combined
from vecdialect.rewriting.rows import row_positions
from vecdialect.rewriting.vectors import part_at

Number = float | Fraction


def _operator(
    on_floats: Callable[..., Operation] | None, on_integers: Callable[..., Operation] | None = None
) -> Callable[[Expr, Expr | Number], Expr]:
    def apply(lhs: Expr, rhs: Expr | Number) -> Expr:
        kind = on_floats if is_float(lhs.element) else on_integers
        assert kind is not None
        return lhs.apply(kind, rhs)

    return apply


def _comparison(on_floats: str, on_integers: str = "") -> Callable[[Expr, Expr | Number], Expr]:
    def compare(lhs: SSAValue, rhs: SSAValue) -> Operation:
        is_integer = not is_float(element_of(lhs.type))
        return arith.CmpiOp(lhs, rhs, on_integers) if is_integer else arith.CmpfOp(lhs, rhs, on_floats)

    return _operator(compare, compare)


@dataclass(frozen=True)
class Expr:
    """A scalar or vector of floats, of their bits, or of conditions. A Python number stands for a splat."""

    b: Builder
    value: SSAValue
    has_fma: bool

    @property
    def element(self) -> Attribute:
        return element_of(self.value.type)

    @property
    def format(self) -> FloatFormat:
        return format_of(self.element)

    def like(self, other: Expr | SSAValue | Number) -> Expr:
        if isinstance(other, Expr):
            return other
        if not isinstance(other, SSAValue):
            other = self.b.constant(other if isinstance(other, int) else float(other), self.value.type)
        return Expr(self.b, other, self.has_fma)

    def apply(self, kind: Callable[..., Operation], *others: Expr | Number) -> Expr:
        return self.like(self.b.pure(kind, self.value, *(self.like(other).value for other in others)))

    __add__ = __radd__ = _operator(arith.AddfOp, arith.AddiOp)
    __sub__ = _operator(arith.SubfOp, arith.SubiOp)
    __mul__ = __rmul__ = _operator(arith.MulfOp)
    __truediv__ = _operator(arith.DivfOp)
    __and__ = _operator(None, arith.AndIOp)
    __or__ = _operator(None, arith.OrIOp)
    __xor__ = _operator(None, arith.XOrIOp)
    __lshift__ = _operator(None, arith.ShLIOp)
    __rshift__ = _operator(None, arith.ShRUIOp)
    __lt__ = _comparison("olt", "slt")
    __gt__ = _comparison("ogt", "sgt")
    equals = _comparison("oeq")
    is_unordered_with = _comparison("uno")
    with_sign_of = _operator(math.CopySignOp)

    def __rsub__(self, other: Number) -> Expr:
        return self.like(other) - self

    def __rtruediv__(self, other: Number) -> Expr:
        return self.like(other) / self

    def __neg__(self) -> Expr:
        return self.apply(arith.NegfOp)

    def __abs__(self) -> Expr:
        return self.apply(math.AbsFOp)

    def sqrt(self) -> Expr:
        return self.apply(math.SqrtOp)

    def fma(self, factor: Expr | Number, addend: Expr | Number) -> Expr:
        """Without FMA instructions this rounds twice, and each formula must be accurate either way."""
        return self.apply(math.FmaOp, factor, addend) if self.has_fma else self * factor + addend

    def unless(self, condition: Expr, other: Expr | Number) -> Expr:
        return condition.apply(arith.SelectOp, self.like(other), self)

    def at_most(self, limit: Expr | Number) -> Expr:
        """A NaN stays."""
        return self.unless(self > limit, limit)

    def at_least(self, limit: Expr | Number) -> Expr:
        return self.unless(self < limit, limit)

    def within(self, limit: Number) -> Expr:
        return self.at_least(-limit).at_most(limit)

    @property
    def bits(self) -> Expr:
        return self._cast(IntegerType(bit_width(self.element)))

    def from_bits(self, bits: Expr) -> Expr:
        return bits._cast(self.element)

    def _cast(self, element: Attribute) -> Expr:
        return self.like(self.b.pure(arith.BitcastOp, self.value, with_element(self.value.type, element)))

    def negated_if(self, bits: Expr) -> Expr:
        """Where the top bit of `bits` is set."""
        return self.from_bits(self.bits ^ (bits & self.format.sign_bit))

    def unless_rarely(self, condition: Expr, other: Callable[[], Expr]) -> Expr:
        """As `unless`, but `other` is computed only if some lane needs it."""
        return condition._branch(ops.Kind.OR, lambda: self.unless(condition, other()), lambda: self)

    def allows(self, shortcut: Callable[[], Expr], general: Callable[[], Expr]) -> Expr:
        """`general()`, which equals `shortcut()` where this condition holds.

        A scalar takes no shortcut, since LLVM would compute both in a loop that it vectorizes.
        """
        return self._branch(ops.Kind.AND, shortcut, general) if is_vector(self.value.type) else general()

    def _branch(self, kind: ops.Kind, then: Callable[[], Expr], otherwise: Callable[[], Expr]) -> Expr:
        """On any or all of the lanes of this condition."""
        frozen = self.apply(FreezeOp).value
        rows = (part_at(frozen, position) for position in row_positions(self.value.type))
        condition = reduce(partial(combined, kind), rows)
        if is_vector(condition.type):
            condition = ops.ReductionOp(kind, condition).dest
        return self.like(*self.b.branch(condition, lambda: [then().value], lambda: [otherwise().value]))


def polynomial(x: Expr, table: Polynomial, *, after: Sequence[float] = ()) -> Expr:
    """By Horner's rule. `after` holds coefficients that come ahead of the table's."""
    *others, highest = *after, *table[x.format.precision]
    return reduce(lambda total, coefficient: total.fma(x, coefficient), reversed(others), x.like(highest))


def odd_terms(x: Expr, table: Polynomial, addend: Expr) -> Expr:
    """x³ P(x²) + addend"""
    return (x * x * x).fma(polynomial(x * x, table), addend)


def nearest(x: Expr, factor: Number, offset: int = 0) -> tuple[Expr, Expr]:
    """The integer n that is nearest to `x * factor`, and a word whose low bits are `n + offset`.

    Added to a number whose last place is 1, the product is rounded and lands in the fraction field.
    """
    shift = 1.5 * 2.0**x.format.fraction_bits + offset
    shifted = x + shift if factor == 1 else x.fma(factor, shift)
    return shifted - shift, shifted.bits


def split(constant: Fraction, *widths: int) -> list[float]:
    """Floats with so many significant bits, whose sum is nearly `constant`."""
    parts: list[float] = []
    for width in widths:
        last_place = Fraction(2) ** (frexp(constant)[1] - width)
        parts.append(float(round(constant / last_place) * last_place))
        constant -= Fraction(parts[-1])
    return parts
