"""Outer products, row by row."""

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.ir.types import element_of, is_float
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.numbers import combined
from vecdialect.rewriting.rows import from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread


@rule
def outerproduct_to_rows(op: ops.OuterProductOp) -> Rewritten:
    """outerproduct(x, y, acc)[i] = broadcast(x[i]) * y ∘ acc[i]"""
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
