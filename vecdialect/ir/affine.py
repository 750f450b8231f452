"""Affine expressions, built in MLIR's normal form, and their values.

xDSL's operators refuse semi-affine expressions and order terms differently, so build with these instead.
"""

import math
import operator
from collections.abc import Callable, Sequence

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineSymExpr,
)

Kind = AffineBinaryOpKind
Operand = AffineExpr | int

_ARITHMETIC: dict[Kind, Callable[[int, int], int]] = {
    Kind.Add: operator.add,
    Kind.Mul: operator.mul,
    Kind.Mod: operator.mod,
    Kind.FloorDiv: lambda lhs, rhs: lhs // rhs,
    Kind.CeilDiv: lambda lhs, rhs: -(-lhs // rhs),
}


def evaluate(expr: AffineExpr, dims: Sequence[int], symbols: Sequence[int] = ()) -> int:
    """The value of `expr` in unbounded integers. Raises `ZeroDivisionError` if it divides by zero."""
    if isinstance(expr, AffineBinaryOpExpr):
        return _ARITHMETIC[expr.kind](evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols))
    if isinstance(expr, AffineDimExpr):
        return dims[expr.position]
    if isinstance(expr, AffineSymExpr):
        return symbols[expr.position]
    assert isinstance(expr, AffineConstantExpr)
    return expr.value


def substitute(expr: AffineExpr, dims: Sequence[Operand], symbols: Sequence[Operand] = ()) -> AffineExpr:
    """`expr` with each dimension and symbol replaced, simplified again."""
    if isinstance(expr, AffineBinaryOpExpr):
        return BUILDERS[expr.kind](substitute(expr.lhs, dims, symbols), substitute(expr.rhs, dims, symbols))
    if isinstance(expr, AffineDimExpr):
        return _expr(dims[expr.position])
    return _expr(symbols[expr.position]) if isinstance(expr, AffineSymExpr) else expr


def constant_of(expr: AffineExpr) -> int | None:
    return expr.value if type(expr) is AffineConstantExpr else None


def operands_of(expr: AffineExpr, kind: Kind) -> tuple[AffineExpr, AffineExpr] | None:
    return (expr.lhs, expr.rhs) if type(expr) is AffineBinaryOpExpr and expr.kind is kind else None


def with_constant(expr: AffineExpr, kind: Kind) -> tuple[AffineExpr, int] | None:
    """`e` and `c`, if `expr` is `e <kind> c` for a constant `c`."""
    operands = operands_of(expr, kind)
    if operands is None or (constant := constant_of(operands[1])) is None:
        return None
    return operands[0], constant


def is_symbolic(expr: AffineExpr) -> bool:
    """Whether `expr` uses no dimension."""
    if type(expr) is AffineBinaryOpExpr:
        return is_symbolic(expr.rhs) and is_symbolic(expr.lhs)
    return type(expr) is not AffineDimExpr


def known_divisor(expr: AffineExpr) -> int:
    """The largest number that is known to divide every value of `expr`."""
    if type(expr) is not AffineBinaryOpExpr:
        constant = constant_of(expr)
        return 1 if constant is None else abs(constant)
    lhs = known_divisor(expr.lhs)
    if expr.kind is Kind.Mul:
        return lhs * known_divisor(expr.rhs)
    if expr.kind in (Kind.Add, Kind.Mod):
        return math.gcd(lhs, known_divisor(expr.rhs))
    divisor = constant_of(expr.rhs)
    return lhs // abs(divisor) if divisor and lhs % divisor == 0 else 1


def _expr(operand: Operand) -> AffineExpr:
    return operand if isinstance(operand, AffineExpr) else AffineConstantExpr(operand)


def _fits(value: int) -> bool:
    return -(1 << 63) <= value < 1 << 63


def _fold(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """The result for two constants, left as an expression if it passes 64 bits."""
    unfolded = AffineBinaryOpExpr(kind, lhs, rhs)
    value = evaluate(unfolded, ())
    return AffineConstantExpr(value) if _fits(value) else unfolded


def _commutative(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """Two dimensions, or two symbols, stand in the order of their positions."""
    if isinstance(lhs, AffineDimExpr | AffineSymExpr) and isinstance(rhs, type(lhs)):
        lhs, rhs = (lhs, rhs) if lhs.position < rhs.position else (rhs, lhs)
    return AffineBinaryOpExpr(kind, lhs, rhs)


def _plus_quotient(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    """e - (e floordiv q) * q = e mod q, also when e is the last term of a sum."""
    if (product := operands_of(rhs, Kind.Mul)) is None:
        return None
    quotient, factor = product
    if constant_of(factor) == -1 and (negated := operands_of(quotient, Kind.Mul)):
        return mod(lhs, negated[1]) if operands_of(negated[0], Kind.FloorDiv) == (lhs, negated[1]) else None
    if (division := operands_of(quotient, Kind.FloorDiv)) is None:
        return None
    if division == (lhs, neg(factor)) and (constant_of(division[1]) or 0) > 0:
        return mod(*division)
    terms = operands_of(lhs, Kind.Add)
    if terms and (last := _simpler_sum(terms[1], rhs)):
        return add(terms[0], last)
    return None


def _simpler_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    left, right = constant_of(lhs), constant_of(rhs)
    if left is not None and right is not None:
        return _fold(Kind.Add, lhs, rhs)
    if left is not None or (is_symbolic(lhs) and not is_symbolic(rhs)):
        return add(rhs, lhs)
    if right == 0:
        return lhs
    offset = with_constant(lhs, Kind.Add)
    if offset and right is not None:
        return add(offset[0], offset[1] + right) if _fits(offset[1] + right) else None
    first, first_factor = with_constant(lhs, Kind.Mul) or (lhs, 1)
    second, second_factor = with_constant(rhs, Kind.Mul) or (rhs, 1)
    if first == second and _fits(first_factor + second_factor):
        return mul(first, first_factor + second_factor)
    return add(add(offset[0], rhs), offset[1]) if offset else _plus_quotient(lhs, rhs)


def add(lhs: Operand, rhs: Operand) -> AffineExpr:
    lhs, rhs = _expr(lhs), _expr(rhs)
    return _simpler_sum(lhs, rhs) or _commutative(Kind.Add, lhs, rhs)


def mul(lhs: Operand, rhs: Operand) -> AffineExpr:
    lhs, rhs = _expr(lhs), _expr(rhs)
    left, right = constant_of(lhs), constant_of(rhs)
    if left is not None and right is not None:
        return _fold(Kind.Mul, lhs, rhs)
    if left is not None or (is_symbolic(lhs) and not is_symbolic(rhs)):
        return mul(rhs, lhs)
    if right in (0, 1):
        return lhs if right else rhs
    if scaled := with_constant(lhs, Kind.Mul):
        if right is None:
            return mul(mul(scaled[0], rhs), scaled[1])
        if _fits(scaled[1] * right):
            return mul(scaled[0], scaled[1] * right)
    return _commutative(Kind.Mul, lhs, rhs)


def neg(operand: Operand) -> AffineExpr:
    return mul(operand, -1)


def sub(lhs: Operand, rhs: Operand) -> AffineExpr:
    return add(lhs, neg(rhs))


def _divide(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    divisor = constant_of(rhs)
    if not divisor:
        return AffineBinaryOpExpr(kind, lhs, rhs)
    if constant_of(lhs) is not None:
        return _fold(kind, lhs, rhs)
    if divisor == 1:
        return lhs
    scaled = with_constant(lhs, Kind.Mul)
    if scaled and scaled[1] % divisor == 0 and _fits(scaled[1] // divisor):
        return mul(scaled[0], scaled[1] // divisor)
    terms = operands_of(lhs, Kind.Add)
    if kind is Kind.FloorDiv and terms and any(known_divisor(term) % divisor == 0 for term in terms):
        return add(_divide(kind, terms[0], rhs), _divide(kind, terms[1], rhs))
    return AffineBinaryOpExpr(kind, lhs, rhs)


def floordiv(lhs: Operand, rhs: Operand) -> AffineExpr:
    return _divide(Kind.FloorDiv, _expr(lhs), _expr(rhs))


def ceildiv(lhs: Operand, rhs: Operand) -> AffineExpr:
    return _divide(Kind.CeilDiv, _expr(lhs), _expr(rhs))


def mod(lhs: Operand, rhs: Operand) -> AffineExpr:
    lhs, rhs = _expr(lhs), _expr(rhs)
    modulus = constant_of(rhs)
    if modulus is None or modulus < 1:
        return AffineBinaryOpExpr(Kind.Mod, lhs, rhs)
    if constant_of(lhs) is not None:
        return _fold(Kind.Mod, lhs, rhs)
    if known_divisor(lhs) % modulus == 0:
        return AffineConstantExpr(0)
    if terms := operands_of(lhs, Kind.Add):
        for multiple, rest in (terms, terms[::-1]):
            if known_divisor(multiple) % modulus == 0:
                return mod(rest, rhs)
    inner = with_constant(lhs, Kind.Mod)
    if inner and inner[1] >= 1 and inner[1] % modulus == 0:
        return mod(inner[0], rhs)
    return AffineBinaryOpExpr(Kind.Mod, lhs, rhs)


BUILDERS: dict[Kind, Callable[[Operand, Operand], AffineExpr]] = {
    Kind.Add: add,
    Kind.Mul: mul,
    Kind.Mod: mod,
    Kind.FloorDiv: floordiv,
    Kind.CeilDiv: ceildiv,
}
