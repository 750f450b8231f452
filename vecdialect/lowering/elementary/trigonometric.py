"""sin, cos and tan, which start from x = n π/2 + r with |r| ≤ π/4, and their inverses."""

from math import inf

from vecdialect.dialects import math
from vecdialect.lowering.elementary.coefficients import ASIN, ATAN, COS, PI, SIN, TAN
from vecdialect.lowering.elementary.double_words import DoubleWord, constant, exact_sum, quotient
from vecdialect.lowering.elementary.expressions import Expr, nearest, odd_terms, polynomial, split


def _half_pi(x: Expr, *, fused: bool) -> tuple[list[float], float]:
    """Parts of π/2 for Cody and Waite's reduction, and the greatest |x| that they are enough for.

    Unless it is fused, a product with n is exact only if the part is short.
    """
    precision = x.format.precision
    if fused:
        return split(PI / 2, precision, precision, precision), 2.0 ** (precision * 3 // 4 - 1)
    bits_of_n = {24: 13, 53: 22}[precision]
    return split(PI / 2, *[precision - bits_of_n] * 3, precision), 2.0**bits_of_n


def _unless_huge(result: Expr, x: Expr, limit: float, kind: type[math.Transcendental]) -> Expr:
    """The op that this builds is left to the C library, which has all the digits of π that it takes."""
    return result.unless_rarely(abs(x) > limit, lambda: x.apply(kind))


def _sine(x: Expr, quarter_turns: int) -> tuple[Expr, Expr, float]:
    """sin(|x| + quarter_turns π/2) but for its sign, a word whose top bit is that sign, and x's limit."""
    parts, limit = _half_pi(x, fused=x.has_fma)
    r, width = abs(x), x.format.width
    n, quadrant = nearest(r, 2 / PI, quarter_turns)
    for part in parts:
        r = n.fma(-part, r)
    is_odd = (quadrant << width - 1) < 0
    return (
        odd_terms(r, SIN, r).unless(is_odd, polynomial(r * r, COS, after=[1])),
        quadrant << width - 2,
        limit,
    )


def sin(x: Expr) -> Expr:
    value, sign, limit = _sine(x, 0)
    return _unless_huge(value.negated_if(sign ^ x.bits), x, limit, math.SinOp)


def cos(x: Expr) -> Expr:
    value, sign, limit = _sine(x, 1)
    return _unless_huge(value.negated_if(sign), x, limit, math.CosOp)


def tan(x: Expr) -> Expr:
    """tan(x) = tan(r) for an even n, else -1 / tan(r). It is steep, so r is a double word."""
    (first, *others), limit = _half_pi(x, fused=False)
    n, quadrant = nearest(abs(x), 2 / PI)
    r = exact_sum(n.fma(-first, abs(x)), n * -others[0])
    for part in others[1:]:
        r = exact_sum(r.high, n * -part).plus_small(r.low)
    t = exact_sum(r.high, odd_terms(r.high, TAN, (r.high * r.high).fma(r.low, r.low)))
    is_odd = (quadrant << x.format.width - 1) < 0
    result = t.high.unless(is_odd, quotient(x.like(-1), t).rounded())
    return _unless_huge(result.negated_if(x.bits), x, limit, math.TanOp)


def _arcsine(size: Expr) -> tuple[Expr, DoubleWord]:
    """Whether size > 1/2, and asin(s). There s = √((1 - size) / 2), whose asin is acos(size) / 2."""
    is_far = size > 0.5
    square = (size * size).unless(is_far, size.fma(-0.5, 0.5))
    s = size.unless(is_far, square.sqrt())
    return is_far, DoubleWord(s, s * square * polynomial(square, ASIN))


def _minus(angle: DoubleWord, factor: Expr | float, other: DoubleWord) -> Expr:
    """angle - factor * other"""
    return other.high.fma(-factor, angle.high) + other.low.fma(-factor, angle.low)


def asin(x: Expr) -> Expr:
    is_far, angle = _arcsine(abs(x))
    return angle.rounded().unless(is_far, _minus(constant(x, PI / 2), 2, angle)).negated_if(x.bits)


def acos(x: Expr) -> Expr:
    is_far, angle = _arcsine(abs(x))
    far = (2 * angle.rounded()).unless(x < 0, _minus(constant(x, PI), 2, angle))
    return _minus(constant(x, PI / 2), x.like(1).with_sign_of(x), angle).unless(is_far, far)


def _arctangent(ratio: Expr, is_steep: Expr) -> Expr:
    """atan(ratio), or atan(1 / ratio) if it is steep, for a ratio from 0 to 1."""
    angle = DoubleWord(ratio, ratio * ratio * ratio * polynomial(ratio * ratio, ATAN))
    return odd_terms(ratio, ATAN, ratio).unless(is_steep, _minus(constant(ratio, PI / 2), 1, angle))


def atan(x: Expr) -> Expr:
    size = abs(x)
    return _arctangent(size.unless(size > 1, 1 / size), size > 1).negated_if(x.bits)


def atan2(y: Expr, x: Expr) -> Expr:
    rise, run = abs(y), abs(x)
    is_steep = rise > run
    less, more = rise.unless(is_steep, run), run.unless(is_steep, rise)
    ratio = (less / more).unless(less.equals(inf) & more.equals(inf), 1).unless((rise + run).equals(0), 0)
    angle, pi = _arctangent(ratio, is_steep), constant(x, PI)
    return angle.unless(x.bits < 0, pi.high - (angle - pi.low)).negated_if(y.bits)
