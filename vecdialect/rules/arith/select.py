"""Choices that are already made, or are really conversions."""

from vecdialect.dialects.arith import (
    CmpiOp,
    ConstantOp,
    ExtUIOp,
    MaxSIOp,
    MaxUIOp,
    MinSIOp,
    MinUIOp,
    SelectOp,
    XOrIOp,
)
from vecdialect.ir.types import element_of, is_signless, mask_of
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.numbers import number
from vecdialect.rules.arith.splats import complemented, splat_integer


@rule
def select_between_equals(op: SelectOp) -> Rewritten:
    """select(c, x, x) = x"""
    return op.lhs if op.lhs is op.rhs else None


@rule
def select_on_constant(op: SelectOp, cond: ConstantOp) -> Rewritten:
    """select(true, x, y) = x and select(false, x, y) = y"""
    holds = splat_integer(op.cond)
    return None if holds is None else op.lhs if holds else op.rhs


@rule
def select_on_equality(op: SelectOp, cond: CmpiOp) -> Rewritten:
    """select(x == y, x, y) = y and select(x != y, x, y) = x"""
    if cond.relation not in ("eq", "ne") or {cond.lhs, cond.rhs} != {op.lhs, op.rhs}:
        return None
    return op.rhs if cond.relation == "eq" else op.lhs


@rule
def select_on_order(op: SelectOp, cond: CmpiOp) -> Rewritten:
    """select(x < y, x, y) = min(x, y) and select(x < y, y, x) = max(x, y); likewise <=, > and >="""
    if cond.relation in ("eq", "ne") or {cond.lhs, cond.rhs} != {op.lhs, op.rhs}:
        return None
    least, greatest = (MinSIOp, MaxSIOp) if cond.relation.startswith("s") else (MinUIOp, MaxUIOp)
    takes_less = cond.relation.endswith(("lt", "le")) == (op.lhs is cond.lhs)
    return (least if takes_less else greatest)(cond.lhs, cond.rhs)


@rule(needs_producer=True)
def select_twice(op: SelectOp, lhs: SelectOp | None, rhs: SelectOp | None) -> Rewritten:
    """select(c, select(c, x, _), y) = select(c, x, select(c, _, y)) = select(c, x, y)"""
    chosen = lhs.lhs if lhs is not None and lhs.cond is op.cond else op.lhs
    otherwise = rhs.rhs if rhs is not None and rhs.cond is op.cond else op.rhs
    return None if chosen is op.lhs and otherwise is op.rhs else SelectOp(op.cond, chosen, otherwise)


@rule
def select_on_negation(op: SelectOp, cond: XOrIOp) -> Rewritten:
    """select(not(c), x, y) = select(c, y, x)"""
    condition = complemented(op.cond)
    return None if condition is None else SelectOp(condition, op.rhs, op.lhs)


@rule
def select_one_or_zero(op: SelectOp, lhs: ConstantOp, rhs: ConstantOp) -> Rewritten:
    """select(c, 1, 0) = extui(c) and select(c, 0, 1) = extui(not(c)); `i1` needs no extension"""
    type, arms = op.result.type, (splat_integer(op.lhs, signed=False), splat_integer(op.rhs, signed=False))
    if arms not in ((1, 0), (0, 1)) or not is_signless(element_of(type)) or op.cond.type != mask_of(type):
        return None
    bit = op.cond if arms[0] else XOrIOp(op.cond, number(1, op.cond.type))
    return bit if type == op.cond.type else ExtUIOp(bit, type)
