"""exp and the functions that are made of it. Each starts from x = n ln 2 + r, with |r| ≤ ln 2 / 2."""

from collections.abc import Callable

from vecdialect.lowering.elementary.coefficients import ERF, ERF_TAIL, ERFC, EXP, LN2, QUICK_EXP, SINH, TANH
from vecdialect.lowering.elementary.double_words import DoubleWord, exact_sum, product, quotient
from vecdialect.lowering.elementary.expressions import Expr, Number, nearest, odd_terms, polynomial, split


def ln2_parts(x: Expr) -> list[float]:
    """The first is short enough that its product with any exponent is exact."""
    return split(LN2, x.format.precision - x.format.exponent_bits, x.format.precision)


def _exponent_limit(x: Expr) -> int:
    """2 to this power overflows, and its inverse rounds to zero."""
    return x.format.bias + x.format.precision + 2


def scaled(x: Expr, exponent: Expr) -> Expr:
    """x 2^n, where `exponent` is n plus twice the bias. Two factors reach the denormals and infinity."""
    first = exponent >> 1 << x.format.fraction_bits
    return x * x.from_bits(first) * x.from_bits((exponent << x.format.fraction_bits) - first)


def _remainder(x: Expr, n: Expr) -> Expr:
    high, low = ln2_parts(x)
    return n.fma(-low, n.fma(-high, x))


def _power(x: Expr, log2_of_base: Number, remainder: Callable[[Expr, Expr], Expr]) -> Expr:
    """base^x = 2^n exp(r), where `remainder` gives r from x and n"""

    def normal() -> Expr:
        n, exponent = nearest(x, log2_of_base)
        power = polynomial(remainder(x, n), QUICK_EXP, after=[1])
        return x.from_bits(power.bits + (exponent << x.format.fraction_bits))

    def general() -> Expr:
        bounded = x.within(_exponent_limit(x) / log2_of_base)
        n, exponent = nearest(bounded, log2_of_base, 2 * x.format.bias)
        return scaled(polynomial(remainder(bounded, n), QUICK_EXP, after=[1]), exponent)

    return (abs(x) < (x.format.bias - 2) / log2_of_base).allows(normal, general)


def exp(x: Expr) -> Expr:
    return _power(x, 1 / LN2, _remainder)


def exp2(x: Expr) -> Expr:
    return _power(x, 1, lambda x, n: (x - n) * LN2)


def _expm1_of_remainder(x: Expr, n: Expr, extra: Expr | None = None) -> tuple[Expr, Expr]:
    """Two terms whose sum is expm1(x + extra - n ln 2). The first has no rounding error."""
    high, low = ln2_parts(x)
    exact, rest = n.fma(-high, x), n * -low if extra is None else n.fma(-low, extra)
    r = exact + rest
    return exact, (r * r).fma(polynomial(r, EXP), rest)


def long_exp(x: DoubleWord) -> tuple[DoubleWord, Expr]:
    """exp(x), as the two arguments of `scaled`."""
    high = x.high.within(_exponent_limit(x.high) * LN2)
    n, exponent = nearest(high, 1 / LN2, 2 * high.format.bias)
    first, second = _expm1_of_remainder(high, n, x.low.within(1 / 64))
    return exact_sum(high.like(1), first).plus_small(second), exponent


def unless_tiny(result: Expr, x: Expr) -> Expr:
    """For a function that is x to first order. This keeps denormals, and the sign of zero."""
    return result.unless(abs(x) < 2.0 ** -(x.format.precision + 1), x)


def _half_expm1(x: Expr) -> Expr:
    """expm1(x) / 2 = s expm1(r) + (s - 1/2), where s = 2^(n - 1), since 2^n may overflow"""
    n, exponent = nearest(x, 1 / LN2, x.format.bias - 1)
    first, second = _expm1_of_remainder(x, n)
    s = x.from_bits(exponent << x.format.fraction_bits)
    return s.fma(second, s.fma(first, s - 0.5))


def expm1(x: Expr) -> Expr:
    bounded = x.at_least(-(x.format.precision + 2) * LN2).at_most((x.format.bias + 1.25) * LN2)
    return unless_tiny(2 * _half_expm1(bounded), x)


def _half_exp(x: Expr) -> Expr:
    """exp(x) / 2 for x ≥ 0, which is finite for a little longer than exp(x)."""
    x = x.at_most(_exponent_limit(x) * LN2)
    n, exponent = nearest(x, 1 / LN2, 2 * x.format.bias - 1)
    return scaled(polynomial(_remainder(x, n), EXP, after=[1, 1]), exponent)


def cosh(x: Expr) -> Expr:
    """cosh(x) = h + 1 / 4h, where h = exp(|x|) / 2"""
    half = _half_exp(abs(x))
    return half + 0.25 / half


def sinh(x: Expr) -> Expr:
    """sinh(x) = h - 1 / 4h, but a polynomial where that would cancel"""
    size = abs(x)
    half = _half_exp(size)
    return (half - 0.25 / half).unless(size < 1, odd_terms(size, SINH, size)).negated_if(x.bits)


def tanh(x: Expr) -> Expr:
    size = abs(x).at_most((x.format.precision + 4) * LN2 / 2)
    return (_quick_tanh(size) if x.format.precision in TANH else _careful_tanh(size)).negated_if(x.bits)


def _careful_tanh(x: Expr) -> Expr:
    """tanh(x) = h / (h + 1), where h = expm1(2x) / 2"""
    h = _half_expm1(2 * x)
    return quotient(h, exact_sum(x.like(1), h)).rounded()


def _quick_tanh(x: Expr) -> Expr:
    """tanh(n ln 2 / 2 + r) = (a + b tanh r) / (b + a tanh r), where a = 2^n - 1 and b = 2^n + 1

    Its error comes so near the bound that it is used only where every input can be tried.
    """
    n, exponent = nearest(x, 2 / LN2, x.format.bias)
    r = n.fma(-LN2 / 2, x)
    t, power = odd_terms(r, TANH, r), x.from_bits(exponent << x.format.fraction_bits)
    a, b = power - 1, power + 1
    return b.fma(t, a) / a.fma(t, b)


def erf(x: Expr) -> Expr:
    """One polynomial up to 1. Beyond it erfc falls too fast for another, but its fourth root does not."""
    size = abs(x).at_most({24: 4, 53: 6}[x.format.precision])
    root, near_zero = polynomial(size - 1, ERF_TAIL), size.fma(polynomial(size * size, ERF), size)
    return (-(root * root)).fma(root * root, 1).unless(size < 1, near_zero).negated_if(x.bits)


def erfc(x: Expr) -> Expr:
    """erfc(x) = exp(-x²) g / (1 + 2x) for a g that stays near 1, and erfc(-x) = 2 - erfc(x)"""
    size, one = abs(x).at_most({24: 10.5, 53: 27.5}[x.format.precision]), x.like(1)
    u = size / (size + 3)
    g = exact_sum(one, u * polynomial(u - 0.5, ERFC))
    power, exponent = long_exp(product(size, -size))
    ratio = quotient(product(exact_sum(*power), g), exact_sum(one, 2 * size))
    result = scaled(ratio.rounded(), exponent)
    return result.unless(x < 0, 2 - result)
