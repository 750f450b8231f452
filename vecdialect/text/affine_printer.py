"""Affine expressions, maps and integer sets, with MLIR's parentheses and minus signs."""

from collections.abc import Sequence

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineConstraintExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)

from vecdialect.ir.affine import Kind, constant_of, operands_of, with_constant

_OPERATORS = {Kind.Mul: "*", Kind.Mod: "mod", Kind.FloorDiv: "floordiv", Kind.CeilDiv: "ceildiv"}

# This number cannot be subtracted: its negation does not fit in 64 bits.
_LOWEST = -(1 << 63)


def printed_affine_expr(
    expr: AffineExpr, dim_names: Sequence[str] | None = None, symbol_names: Sequence[str] | None = None
) -> str:
    def operand(expr: AffineExpr) -> str:
        return f"({bare(expr)})" if isinstance(expr, AffineBinaryOpExpr) else bare(expr)

    def term(expr: AffineExpr) -> str:
        """A term after the first, with its sign."""
        negated, factor = with_constant(expr, Kind.Mul) or (expr, 0)
        if factor == -1:
            return f"- {operand(negated) if operands_of(negated, Kind.Add) else bare(negated)}"
        if _LOWEST < factor < 0:
            return f"- {operand(negated)} * {-factor}"
        constant = constant_of(expr) or 0
        return f"- {-constant}" if _LOWEST < constant < 0 else f"+ {bare(expr)}"

    def bare(expr: AffineExpr) -> str:
        if isinstance(expr, AffineDimExpr):
            return f"d{expr.position}" if dim_names is None else dim_names[expr.position]
        if isinstance(expr, AffineSymExpr):
            return f"s{expr.position}" if symbol_names is None else symbol_names[expr.position]
        if not isinstance(expr, AffineBinaryOpExpr):
            return str(constant_of(expr))
        if expr.kind is Kind.Add:
            return f"{bare(expr.lhs)} {term(expr.rhs)}"
        if expr.kind is Kind.Mul and constant_of(expr.rhs) == -1:
            return f"-{operand(expr.lhs)}"
        return f"{operand(expr.lhs)} {_OPERATORS[expr.kind]} {operand(expr.rhs)}"

    return bare(expr)


def _variables(dims: int, symbols: int) -> str:
    text = f"({', '.join(f'd{i}' for i in range(dims))})"
    return f"{text}[{', '.join(f's{i}' for i in range(symbols))}]" if symbols else text


def printed_affine_map(map: AffineMap) -> str:
    """`(d0)[s0] -> (d0 + s0)`"""
    results = ", ".join(printed_affine_expr(result) for result in map.results)
    return f"{_variables(map.num_dims, map.num_symbols)} -> ({results})"


def _constraint(constraint: AffineConstraintExpr) -> str:
    return (
        f"{printed_affine_expr(constraint.lhs)} {constraint.kind.value} {printed_affine_expr(constraint.rhs)}"
    )


def printed_integer_set(set: AffineSet) -> str:
    """`(d0)[s0] : (d0 - s0 >= 0)`"""
    return f"{_variables(set.num_dims, set.num_symbols)} : ({', '.join(map(_constraint, set.constraints))})"
