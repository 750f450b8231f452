"""Outer products and multiply-adds, row by row."""

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import (
    element_of,
    is_float,
)
from vecdialect.lowering.emulation import fused_in_f64
from vecdialect.lowering.legality import is_compilable
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.numbers import combined
from vecdialect.rewriting.rows import from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread


def _outer_rows(op: ops.OuterProductOp) -> SSAValue:
    type, kind = op.result.type, op.kind.data
    rows: list[SSAValue] = []
    for position in row_positions(type):
        lhs, rhs = spread(part_at(op.lhs, position), row_type(type)), spread(op.rhs, row_type(type))
        if op.acc is None:
            rows.append(combined(Kind.MUL, lhs, rhs))
        elif kind is Kind.ADD and is_float(element_of(type)):
            rows.append(ops.FMAOp(lhs, rhs, part_at(op.acc, position)).result)
        else:
            rows.append(combined(kind, combined(Kind.MUL, lhs, rhs), part_at(op.acc, position)))
    return from_rows(type, rows)


@rule
def outerproduct_to_rows(op: ops.OuterProductOp) -> Rewritten:
    """outerproduct(x, y, acc)[i] = broadcast(x[i]) * y ∘ acc[i]"""
    return _outer_rows(op) if is_compilable(op) else None


@rule
def masked_outerproduct_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { outerproduct(x, y, acc) } = select(m, outerproduct(x, y, acc), acc)"""
    if not isinstance(inner := op.masked, ops.OuterProductOp) or not is_compilable(inner):
        return None
    return _outer_rows(inner) if inner.acc is None else arith.SelectOp(op.mask, _outer_rows(inner), inner.acc)


@rule
def emulated_vector_fma(op: ops.FMAOp) -> Rewritten:
    """fma(x, y, z) = truncf(extf(x) * extf(y) + extf(z)), with the sum rounded to odd"""
    return fused_in_f64(op)
