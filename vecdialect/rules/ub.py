"""Poison may be taken for any value."""

from vecdialect.dialects.arith import SelectOp
from vecdialect.dialects.ub import PoisonOp
from vecdialect.rewriting import Rewritten, rule


@rule(needs_producer=True)
def select_against_poison(op: SelectOp, lhs: PoisonOp | None, rhs: PoisonOp | None) -> Rewritten:
    """select(c, poison, x) = select(c, x, poison) = x"""
    return op.rhs if lhs is not None else op.lhs if rhs is not None else None
