"""Affine expressions as index arithmetic."""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.ir.affine import Kind, constant_of
from vecdialect.lowering.numbers import as_index


def modulo(lhs: ValueLike, rhs: ValueLike) -> Operation:
    return arith.SubiOp(lhs, arith.MuliOp(arith.FloorDivSIOp(lhs, rhs), rhs))


_OPS: dict[Kind, Callable[[ValueLike, ValueLike], Operation]] = {
    Kind.Add: arith.AddiOp,
    Kind.Mul: arith.MuliOp,
    Kind.Mod: modulo,
    Kind.FloorDiv: arith.FloorDivSIOp,
    Kind.CeilDiv: arith.CeilDivSIOp,
}


def evaluated(expr: AffineExpr, inputs: Sequence[SSAValue], dims: int) -> SSAValue:
    """The first `dims` inputs are the dimensions, and the others the symbols."""
    if isinstance(expr, AffineBinaryOpExpr):
        return value_of(_OPS[expr.kind](evaluated(expr.lhs, inputs, dims), evaluated(expr.rhs, inputs, dims)))
    if isinstance(expr, AffineDimExpr | AffineSymExpr):
        return inputs[expr.position + dims * isinstance(expr, AffineSymExpr)]
    return as_index(constant_of(expr) or 0)


def applied(map: AffineMap, inputs: Sequence[SSAValue]) -> list[SSAValue]:
    return [evaluated(expr, inputs, map.num_dims) for expr in map.results]
