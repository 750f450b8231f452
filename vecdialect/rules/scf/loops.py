"""Loops that run never or once, and values that they carry for nothing."""

from xdsl.ir import SSAValue

from vecdialect.definition.bodies import terminator_of, yielded
from vecdialect.dialects.scf import ConditionOp, ForOp, ParallelOp, WhileOp
from vecdialect.ir.internals import erase_arguments, operands_of
from vecdialect.ir.types import bit_width
from vecdialect.rewriting import Rewriter, Rewritten, integer_of, rule
from vecdialect.rules.bodies import inlined, is_empty, keep_results, only_yielded


def _trips(lower: SSAValue, upper: SSAValue, step: SSAValue, *, unsigned: bool = False) -> int | None:
    """How often a loop runs, if that is known: 0, 1, or 2 for anything more."""
    if lower is upper:
        return 0
    if (start := integer_of(lower)) is None or (end := integer_of(upper)) is None:
        return None
    if unsigned:
        start, end = (bound % (1 << bit_width(lower.type)) for bound in (start, end))
    if end <= start:
        return 0
    stride = integer_of(step)
    return None if stride is None or stride <= 0 else len(range(start, end, stride)[:2])


def _trips_of(op: ForOp) -> int | None:
    return _trips(*operands_of(op)[:3], unsigned=op.unsigned is not None)


@rule
def short_for(op: ForOp) -> Rewritten:
    """A loop that never runs gives its initial values, and one that runs once is its body"""
    trips = _trips_of(op)
    if trips == 1:
        return inlined(op, op.body, [op.lb, *op.iter_args])
    return list(op.iter_args) if trips == 0 else None


@rule(local=False)
def empty_for(op: ForOp) -> Rewritten:
    """for {yield x} = x, for x from outside, if the loop is known to run"""
    return only_yielded(op.body, op.iter_args, runs=bool(_trips_of(op))) if is_empty(op.body) else None


@rule(local=False)
def needless_iter_args(op: ForOp) -> Rewritten:
    """A loop does not carry a value that never changes, that nothing uses, or that it carries already"""
    if not op.results:
        return None
    kept: dict[tuple[int, int], int] = {}
    stand_ins: dict[int, tuple[SSAValue, SSAValue]] = {}
    initial, carried = operands_of(op)[3:], op.carried
    for index, (first, argument, following, result) in enumerate(
        zip(initial, carried, yielded(op.body), op.results)
    ):
        if following is argument or following is first or not (argument.first_use or result.first_use):
            stand_ins[index] = first, first
        elif (twin := kept.setdefault((id(first), id(following)), index)) != index:
            stand_ins[index] = carried[twin], op.results[twin]

    def edit(rewriter: Rewriter) -> None:
        for index, (inside, outside) in reversed(stand_ins.items()):
            rewriter.replace_uses(carried[index], inside)
            rewriter.replace_uses(op.results[index], outside)
        erase_arguments(op.body.block, {carried[index] for index in stand_ins})
        indices = list(kept.values())
        keep_results(op, indices, [op.lb, op.ub, op.step, *(initial[index] for index in indices)], rewriter)

    return edit if stand_ins else None


@rule
def parallel_without_trips(op: ParallelOp) -> Rewritten:
    """A parallel loop that is empty along some dimension gives its initial values"""
    return list(op.initVals) if 0 in map(_trips, op.lowerBound, op.upperBound, op.step) else None


@rule
def while_false(op: WhileOp) -> Rewritten:
    """while {a; condition(false) xs} do {b} = a, giving xs"""
    condition = terminator_of(op.before_region)
    if not isinstance(condition, ConditionOp) or integer_of(condition.condition) != 0:
        return None
    before = op.before_region.block
    return lambda rewriter: rewriter.replace(op, list(rewriter.inline(before, op, op.arguments))[1:])
