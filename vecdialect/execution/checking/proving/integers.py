"""Exact arithmetic on terms. Sums and products are polynomials, and `wrap` cuts one to a width."""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeAlias

from vecdialect.execution.checking.proving.terms import (
    Term,
    Value,
    args_of,
    at_least,
    bounds,
    by_age,
    ite,
    node,
    not_,
    spend,
)

_MAX_EXPANSION = 64
"""A product of sums stays a product if it would have more terms."""
_MAX_DEGREE = 8
_MAX_BITS = 1 << 13
"""A wider product keeps the wraps of its factors. Else each squaring would double the size of its bounds."""

Coefficients: TypeAlias = dict[Term, int]


def range_of(width: int, signed: bool) -> tuple[int, int]:
    low = -(1 << width - 1) if signed else 0
    return low, low + (1 << width) - 1


def width_of(low: int, high: int) -> int:
    """The bits that hold the range: in two's complement if `low` is negative, and else unsigned."""
    return max((~low).bit_length(), max(high, 0).bit_length()) + 1 if low < 0 else max(high.bit_length(), 1)


# Polynomials


def linear(value: Value) -> tuple[int, Coefficients]:
    """The constant, and the coefficient of each monomial."""
    if not isinstance(value, Term):
        return value, {}
    if value.op is polynomial:
        return value.args[0], dict(zip(value.args[2::2], value.args[1::2]))
    return 0, {value: 1}


def _collected(constant: int, coefficients: Coefficients) -> Value:
    args: list[Value] = [constant]
    low = high = constant
    for term in sorted(coefficients, key=by_age):
        if factor := coefficients[term]:
            args += (factor, term)
            low += factor * (term.low if factor > 0 else term.high)
            high += factor * (term.high if factor > 0 else term.low)
    if len(args) == 3 and constant == 0 and args[1] == 1:
        return args[2]
    return node(polynomial, tuple(args), low, high)


def _weighted_sum(constant: int, parts: Iterable[tuple[int, Value]]) -> tuple[int, Coefficients]:
    total: Coefficients = {}
    for weight, part in parts:
        own, coefficients = linear(part)
        constant += weight * own
        for term, factor in coefficients.items():
            total[term] = total.get(term, 0) + weight * factor
    return constant, total


def polynomial(constant: int, *parts: Any) -> Value:
    """`constant + parts[0] * parts[1] + parts[2] * parts[3] + ...`, where each first factor is an `int`."""
    return _collected(*_weighted_sum(constant, zip(parts[::2], parts[1::2])))


def add(*values: Value) -> Value:
    return _collected(*_weighted_sum(0, [(1, value) for value in values]))


def subtract(lhs: Value, rhs: Value) -> Value:
    return polynomial(0, 1, lhs, -1, rhs)


def negate(value: Value) -> Value:
    return polynomial(0, -1, value)


def corners(compute: Callable[[int, int], int], lhs: Value, rhs: Value) -> tuple[int, int]:
    """The bounds of a function that is monotonic in each operand."""
    results = [compute(a, b) for a in bounds(lhs) for b in bounds(rhs)]
    return min(results), max(results)


def _monomial(lhs: Term, rhs: Term) -> Value:
    factors = (*(args_of(lhs, multiply) or (lhs,)), *(args_of(rhs, multiply) or (rhs,)))
    factors = factors if len(factors) <= _MAX_DEGREE else (lhs, rhs)
    return node(multiply, tuple(sorted(factors, key=by_age)), *corners(int.__mul__, lhs, rhs))


def multiply(lhs: Value, rhs: Value, *more: Value) -> Value:
    if more:
        return reduce(multiply, more, multiply(lhs, rhs))
    if not isinstance(lhs, Term):
        return polynomial(0, lhs, rhs) if isinstance(rhs, Term) else lhs * rhs
    if not isinstance(rhs, Term):
        return polynomial(0, rhs, lhs)
    (a, left), (b, right) = linear(lhs), linear(rhs)
    if len(left) * len(right) > _MAX_EXPANSION:
        return _monomial(lhs, rhs)
    products = [(left[x] * right[y], _monomial(x, y)) for x in left for y in right]
    return _collected(*_weighted_sum(-a * b, [(a, rhs), (b, lhs), *products]))


def _unwrapped(term: Term, width: int) -> Value:
    """Something equal to a monomial in its low `width` bits, without the wraps that keep those bits."""
    if term.op is multiply:
        spend(1)  # a factor may stand here many times over
        factors = [_unwrapped(factor, width) for factor in term.args]
        if tuple(factors) == term.args or sum(width_of(*bounds(factor)) for factor in factors) > _MAX_BITS:
            return term
        return multiply(*factors)
    return term.args[0] if term.op is wrap and term.args[1] >= width else term


def modular(value: Value, width: int) -> tuple[int, Coefficients]:
    """`linear`, in the normal form modulo 2^width."""
    constant, coefficients = linear(value)
    if any(term.op is wrap or term.op is multiply for term in coefficients):
        parts = [(factor, _unwrapped(term, width)) for term, factor in coefficients.items()]
        constant, coefficients = _weighted_sum(constant, parts)
    mask, bias = (1 << width) - 1, (1 << width - 1) - 1
    reduced = {term: rest for term, factor in coefficients.items() if (rest := (factor + bias & mask) - bias)}
    return (constant + bias & mask) - bias, reduced


def wrap(value: Value, width: int, signed: bool) -> Value:
    """The number that the low `width` bits stand for."""
    low, high = range_of(width, signed)
    if not isinstance(value, Term):
        return (value - low) % (1 << width) + low
    if low <= value.low and value.high <= high:
        return value
    constant, coefficients = modular(value, width)
    value = _collected(constant, coefficients)
    first, last = ((bound - low) >> width for bound in bounds(value))
    if first == last:
        return add(value, -first << width)
    common = math.gcd(constant, *coefficients.values())
    if zeros := (common & -common).bit_length() - 1:
        return multiply(wrap(floor_divide(value, 1 << zeros), width - zeros, signed), 1 << zeros)
    if width == 1 and signed:
        return negate(wrap(value, 1, False))
    return node(wrap, (value, width, signed), low, high)


def split_address(value: Value) -> tuple[Value, int]:
    """A 64-bit address as a part that depends on the inputs, and a constant to add to it."""
    constant, coefficients = modular(value, 64)
    return _collected(0, coefficients), constant


# Division. As in NumPy, a divisor of zero gives zero.


def floor_divide(lhs: Value, rhs: Value) -> Value:
    if isinstance(rhs, Term):
        reach = max(map(abs, bounds(lhs)))
        return node(floor_divide, (lhs, rhs), 0 if min(bounds(lhs)[0], rhs.low) >= 0 else -reach, reach)
    if rhs <= 0:
        return floor_divide(negate(lhs), -rhs) if rhs else 0
    constant, coefficients = linear(lhs)
    whole = {term: factor // rhs for term, factor in coefficients.items() if factor % rhs == 0}
    rest = _collected(constant % rhs, {term: n for term, n in coefficients.items() if term not in whole})
    return add(_collected(constant // rhs, whole), _quotient(rest, rhs))


def _quotient(value: Value, divisor: int) -> Value:
    if (inner := args_of(value, floor_divide)) and isinstance(inner[1], int):
        return floor_divide(inner[0], inner[1] * divisor)
    if len(scaled := args_of(value, polynomial)) == 3 and scaled[0] == 0 and scaled[1] > 0:
        # x * m / n is x / d, if m / n is above 1 / d by too little to carry any x past a whole number.
        _, factor, term = scaled
        plain = -(-divisor // factor)
        if term.low >= 0 and (factor * plain - divisor) * term.high < divisor:
            return floor_divide(term, plain)
    return node(floor_divide, (value, divisor), *corners(int.__floordiv__, value, divisor))


def modulo(lhs: Value, rhs: Value) -> Value:
    """Has the sign of the divisor."""
    low, high = bounds(rhs)
    if not isinstance(rhs, Term):
        if rhs > 1 and rhs.bit_count() == 1:
            return wrap(lhs, rhs.bit_length() - 1, False)
        if not isinstance(quotient := floor_divide(lhs, rhs), Term):
            return add(lhs, -quotient * rhs) if rhs else 0
    return node(modulo, (lhs, rhs), min(low + 1, 0), max(high - 1, 0))


def remainder(lhs: Value, rhs: Value) -> Value:
    """Has the sign of the dividend."""
    (low, high), reach = bounds(lhs), max(*map(abs, bounds(rhs)), 1) - 1
    if low >= 0:
        return modulo(lhs, absolute(rhs))
    if high <= 0:
        return negate(modulo(negate(lhs), absolute(rhs)))
    return node(remainder, (lhs, rhs), -reach, reach)


# Comparisons


def _positive(coefficients: Coefficients) -> tuple[Value, int]:
    """The sum without its common factor, which has the sign that makes the first coefficient positive."""
    common = math.gcd(*coefficients.values())
    common = common if coefficients[min(coefficients, key=by_age)] > 0 else -common
    return _collected(0, {term: factor // common for term, factor in coefficients.items()}), common


def less_equal(lhs: Value, rhs: Value) -> Value:
    constant, coefficients = linear(subtract(rhs, lhs))
    if not coefficients:
        return int(constant >= 0)
    value, factor = _positive(coefficients)
    bound = -(constant // factor) if factor > 0 else constant // -factor + 1
    holds = value if bounds(value) == (0, 1) and bound == 1 else at_least(value, bound)
    return holds if factor > 0 else not_(holds)


def less(lhs: Value, rhs: Value) -> Value:
    return not_(less_equal(rhs, lhs))


def equal(lhs: Value, rhs: Value) -> Value:
    if lhs == rhs:
        return 1
    constant, coefficients = linear(subtract(lhs, rhs))
    if not coefficients:
        return int(constant == 0)
    value, factor = _positive(coefficients)
    (low, high), (wanted, rest) = bounds(value), divmod(-constant, factor)
    if rest or not low <= wanted <= high:
        return 0
    if wanted in (low, high):
        return less_equal(value, low) if wanted == low else less_equal(high, value)
    return node(equal, (value, wanted), 0, 1)


def absolute(value: Value) -> Value:
    return ite(less(value, 0), negate(value), value)
