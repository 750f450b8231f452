"""An affine expression as a sum of terms: MLIR's simplifier, in which like terms meet and cancel."""

import math
from functools import lru_cache, reduce

from xdsl.ir.affine import AffineBinaryOpExpr, AffineConstantExpr, AffineDimExpr, AffineExpr, AffineSymExpr

from vecdialect.ir import affine
from vecdialect.ir.affine import Kind

Terms = dict[AffineExpr, int]
"""The factor of each dimension, symbol, quotient and non-linear product. That of `ONE` is the constant."""

ONE = AffineConstantExpr(1)


def _plus(lhs: Terms, rhs: Terms, factor: int = 1) -> Terms:
    return lhs | {term: lhs.get(term, 0) + factor * value for term, value in rhs.items()}


def _quotient(kind: Kind, terms: Terms, divisor: int) -> Terms:
    common = math.gcd(divisor, *terms.values())
    reduced = {term: factor // common for term, factor in terms.items()}
    return reduced if common == divisor else {affine.BUILDERS[kind](_sum(reduced), divisor // common): 1}


def _without_slack(terms: Terms, divisor: int) -> Terms:
    """(4x + 2) floordiv 8 = 4x floordiv 8, since 2 cannot reach the next multiple of 4."""
    varying = {term: factor for term, factor in terms.items() if term != ONE}
    return varying if 0 <= terms.get(ONE, 0) < math.gcd(divisor, *varying.values()) else terms


def terms_of(expr: AffineExpr) -> Terms:
    if not isinstance(expr, AffineBinaryOpExpr):
        return {ONE: expr.value} if isinstance(expr, AffineConstantExpr) else {expr: 1}
    lhs, rhs = terms_of(expr.lhs), terms_of(expr.rhs)
    if expr.kind is Kind.Add:
        return _plus(lhs, rhs)
    constant = affine.constant_of(_sum(rhs))
    if constant is not None and expr.kind is Kind.Mul:
        return _plus({}, lhs, constant)
    if constant is None or constant <= 0:
        return {affine.BUILDERS[expr.kind](_sum(lhs), _sum(rhs)): 1}
    if expr.kind is Kind.Mod:
        return _plus(lhs, _quotient(Kind.FloorDiv, lhs, constant), -constant)
    return _quotient(
        expr.kind, _without_slack(lhs, constant) if expr.kind is Kind.FloorDiv else lhs, constant
    )


def _place(term: AffineExpr) -> tuple[int, ...]:
    """Dimensions come first, then symbols, then the other terms as they were met, then the constant.

    A product of two inputs follows the first of them.
    """
    if isinstance(term, AffineDimExpr | AffineSymExpr):
        return int(isinstance(term, AffineSymExpr)), term.position
    factors = affine.operands_of(term, Kind.Mul)
    if factors and all(isinstance(factor, AffineDimExpr | AffineSymExpr) for factor in factors):
        return *_place(factors[0]), *_place(factors[1])
    return 2, term == ONE


def _sum(terms: Terms) -> AffineExpr:
    if any(abs(factor) >> 63 for factor in terms.values()):
        raise OverflowError
    scaled = (affine.mul(term, terms[term]) for term in sorted(terms, key=_place) if terms[term])
    return reduce(affine.add, scaled, AffineConstantExpr(0))


@lru_cache(maxsize=1 << 12)
def simplified(expr: AffineExpr) -> AffineExpr:
    """An equal expression that simplifies to itself, or else `expr`."""
    current = expr
    try:
        # Building a sum may split a quotient into terms that can meet others.
        for _ in range(4):
            previous, current = current, _sum(terms_of(current))
            if current == previous:
                return current
    except OverflowError:
        pass
    return expr
