"""Rules for `vector.step`."""

import operator

from vecdialect.dialects.arith import CmpiOp, ConstantOp
from vecdialect.ir.types import is_scalable, lane_count
from vecdialect.ops.step import StepOp
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rules.arith.splats import integers, splat, splat_integer, width_of


@rule
def compare_step(op: CmpiOp, lhs: StepOp, rhs: ConstantOp) -> Rewritten:
    """step < c is a constant, if all lanes agree whatever vscale is"""
    signed = op.relation.startswith("s")
    bound = splat_integer(op.rhs, signed=signed)
    if bound is None:
        return None
    possible, last = integers(width_of(op.lhs), signed=signed), lane_count(op.lhs.type) - 1
    # Lane numbers that outgrow their type wrap, and a scalable vector has no known last lane.
    low, high = (possible[0], possible[-1]) if is_scalable(op.lhs.type) or last not in possible else (0, last)
    holds = getattr(operator, op.relation[-2:])
    answers = {holds(lane, bound) for lane in (low, high, min(max(bound, low), high))}
    return splat(answers.pop(), op.result.type) if len(answers) == 1 else None
