"""Numbers of nearly twice the precision, each the sum of a float and a much smaller one."""

from fractions import Fraction
from typing import NamedTuple

from vecdialect.lowering.elementary.expressions import Expr, split


class DoubleWord(NamedTuple):
    high: Expr
    low: Expr

    def plus_small(self, term: Expr) -> "DoubleWord":
        return DoubleWord(self.high, self.low + term)

    def rounded(self) -> Expr:
        return self.high + self.low


def constant(like: Expr, value: Fraction) -> DoubleWord:
    return DoubleWord(*map(like.like, split(value, like.format.precision, like.format.precision)))


def exact_sum(larger: Expr, smaller: Expr) -> DoubleWord:
    """Dekker's Fast2Sum. It is enough that `larger` is a multiple of the last place of `smaller`."""
    total = larger + smaller
    return DoubleWord(total, (larger - total) + smaller)


def _halves(x: Expr) -> tuple[Expr, Expr]:
    high = x.from_bits(x.bits & -(1 << (x.format.precision + 1) // 2))
    return high, x - high


def residual(x: Expr, y: Expr, estimate: Expr) -> Expr:
    """x y - estimate, where that is small. Without FMA, the products of halves are exact."""
    if x.has_fma:
        return x.fma(y, -estimate)
    (a, b), (c, d) = _halves(x), _halves(y)
    return a * c - estimate + a * d + b * c + b * d


def product(x: DoubleWord | Expr, y: DoubleWord | Expr) -> DoubleWord:
    if isinstance(x, DoubleWord):
        high, low = product(x.high, y)
        return DoubleWord(high, x.low.fma(y.high if isinstance(y, DoubleWord) else y, low))
    if isinstance(y, DoubleWord):
        return product(y, x)
    return DoubleWord(x * y, residual(x, y, x * y))


def quotient(x: DoubleWord | Expr, y: DoubleWord) -> DoubleWord:
    inverse, dividend = 1 / y.high, x.high if isinstance(x, DoubleWord) else x
    estimate = dividend * inverse
    excess = estimate.fma(y.low, residual(estimate, y.high, dividend))
    return DoubleWord(estimate, (x.low - excess if isinstance(x, DoubleWord) else -excess) * inverse)
