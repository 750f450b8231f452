"""log and the functions that are made of it. Each starts from x = 2^e (1 + f), with √½ ≤ 1 + f < √2."""

from collections.abc import Callable
from fractions import Fraction
from math import inf, nan

from vecdialect.dialects import math
from vecdialect.lowering.elementary.coefficients import CBRT, LN2, LN10, LOG, LONG_ATANH
from vecdialect.lowering.elementary.double_words import (
    DoubleWord,
    constant,
    exact_sum,
    product,
    quotient,
    residual,
)
from vecdialect.lowering.elementary.exponential import ln2_parts, long_exp, scaled, unless_tiny
from vecdialect.lowering.elementary.expressions import Expr, nearest, polynomial, split


def _decomposed(x: Expr, *, is_normal: bool = False) -> tuple[Expr, Expr]:
    """e and 1 + f, for a positive x that is finite."""
    format, width = x.format, x.format.fraction_bits
    least, offset = format.from_float(0.5**0.5), x.like(2**width + format.bias)
    if not is_normal:
        is_denormal = x < 2.0 ** (1 - format.bias)
        x, offset = x.unless(is_denormal, x * 2**width), offset.unless(is_denormal, offset + width)
    bits = x.bits + (format.from_float(1.0) - least)
    # The exponent field becomes the fraction of 2^width, since AVX2 cannot convert an i64.
    field = x.from_bits(bits >> width | format.from_float(2.0**width))
    return field - offset, x.from_bits((bits & (1 << width) - 1) + least)


def _is_positive_and_normal(x: Expr) -> Expr:
    least_normal = 1 << x.format.fraction_bits
    # The sum carries into the sign of an infinity or a NaN.
    return x.bits + least_normal > 2 * least_normal


def _logarithm(x: Expr, combine: Callable[[Expr, Expr, Expr], Expr]) -> Expr:
    """`combine(e, f, log(1 + f) - f)`, but for the special cases.

    log(1 + f) = 2 atanh(s), where s = f / (2 + f), and 2s = f - s f.
    """

    def positive(*, is_normal: bool = True) -> Expr:
        e, significand = _decomposed(x, is_normal=is_normal)
        f = significand - 1
        s = f / (significand + 1)
        return combine(e, f, s * (s * s).fma(polynomial(s * s, LOG), -f))

    def general() -> Expr:
        special = x.unless(x < 0, nan).unless(x.equals(0), -inf)
        return special.unless((x > 0) & (x < inf), positive(is_normal=False))

    return _is_positive_and_normal(x).allows(positive, general)


def log(x: Expr) -> Expr:
    """log(x) = e ln 2 + log(1 + f)"""
    return _logarithm(x, lambda e, f, rest: e.fma(LN2, f + rest))


def _log_to_base(x: Expr, log_of_base: Fraction) -> Expr:
    """It rounds little but the last sum, so that a power of the base gives an integer."""
    high, low = split(LN2 / log_of_base, x.format.precision - x.format.exponent_bits, x.format.precision)

    def combine(e: Expr, f: Expr, rest: Expr) -> Expr:
        first = product(constant(x, 1 / log_of_base), f)
        others = rest.fma(1 / log_of_base, e.fma(low, first.low))
        return exact_sum(e * high, first.high).plus_small(others).rounded()

    return _logarithm(x, combine)


def log2(x: Expr) -> Expr:
    return _log_to_base(x, LN2)


def log10(x: Expr) -> Expr:
    return _log_to_base(x, LN10)


def _log1p(x: Expr, doublings: Expr | None = None) -> Expr:
    """log(1 + x) = log(u) + d / u, where u is the rounded sum and d its error"""
    u, error = exact_sum(x.like(1), x)
    return _logarithm(
        u, lambda e, f, rest: (e + doublings if doublings else e).fma(LN2, f + (rest + error / u))
    )


def log1p(x: Expr) -> Expr:
    return unless_tiny(_log1p(x), x)


def _log1p_unless_large(argument: Expr, x: Expr) -> Expr:
    """Where x² swamps 1, and may overflow, asinh and acosh are both log(2x)."""
    is_large = x > 2.0 ** (x.format.precision + 2)
    return _log1p(argument.unless(is_large, x), doublings=x.like(0).unless(is_large, 1))


def asinh(x: Expr) -> Expr:
    """asinh(x) = log1p(x + x² / (1 + √(x² + 1)))"""
    size = abs(x)
    argument = size.fma(size / (1 + size.fma(size, 1).sqrt()), size)
    return _log1p_unless_large(argument, size).negated_if(x.bits)


def acosh(x: Expr) -> Expr:
    """acosh(1 + t) = log1p(t + √(t² + 2t))"""
    t = x - 1
    return _log1p_unless_large(t + t.fma(t, 2 * t).sqrt(), x).unless(x < 1, nan)


def atanh(x: Expr) -> Expr:
    """atanh(x) = log1p(2x + 2x² / (1 - x)) / 2"""
    size = abs(x)
    argument = (2 * size).fma(size / (1 - size), 2 * size)
    return (0.5 * _log1p(argument)).unless(size > 1, nan).negated_if(x.bits)


def _long_log(x: Expr, *, is_normal: bool) -> DoubleWord:
    e, significand = _decomposed(x, is_normal=is_normal)
    s = quotient(significand - 1, exact_sum(x.like(1), significand))
    square, third = product(s, s), constant(x, Fraction(1, 3))
    series = exact_sum(third.high, square.high.fma(polynomial(square.high, LONG_ATANH), third.low))
    rest = product(product(square, s), series)
    half = exact_sum(s.high, rest.high).plus_small(s.low + rest.low)
    high, low = ln2_parts(x)
    return exact_sum(e * high, 2 * half.high).plus_small(half.low.fma(2, e * low))


def powf(x: Expr, y: Expr) -> Expr:
    """|x|^y = exp(y log |x|), in double words since exp magnifies an error. The special cases are C's."""
    limit = 4.0**x.format.precision  # past this y, any |x| but 1 gives zero or infinity

    def power(x: Expr, y: Expr, *, is_normal: bool = True) -> Expr:
        significand, exponent = long_exp(product(_long_log(x, is_normal=is_normal), y))
        return scaled(significand.rounded(), exponent)

    def general() -> Expr:
        size = abs(x)
        is_integer, is_even = (half.apply(math.FloorOp).equals(half) for half in (y, 0.5 * y))
        result = power(size, y.within(limit), is_normal=False)
        result = result.unless(x < 0, x.like(nan).unless(is_integer, result))
        result = result.unless(size.equals(0) | size.equals(inf), size.unless(y < 0, 1 / size))
        result = result.unless(is_integer & (is_even ^ 1), result.negated_if(x.bits))
        return result.unless(x.is_unordered_with(y), nan).unless(x.equals(1) | y.equals(0), 1)

    return (_is_positive_and_normal(x) & (abs(y) < limit)).allows(lambda: power(x, y), general)


def cbrt(x: Expr) -> Expr:
    """cbrt(8^n t) = 2^n cbrt(t). Each of Halley's steps triples the bits of the first guess."""
    size, format = abs(x), x.format
    e, significand = _decomposed(size)
    n, exponent = nearest(e, Fraction(1, 3), format.bias)
    t = significand * x.from_bits(nearest(n.fma(-3, e), 1, format.bias)[1] << format.fraction_bits)
    root = polynomial(t, CBRT)
    for _ in range({24: 1, 53: 2}[format.precision]):
        excess = residual(root * root, root, t)
        root = root - root * excess / t.fma(3, 2 * excess)
    root = root * x.from_bits(exponent << format.fraction_bits)
    return x.unless((size > 0) & (size < inf), root.negated_if(x.bits))


def rsqrt(x: Expr) -> Expr:
    return 1 / x.sqrt()
