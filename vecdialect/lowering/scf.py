"""Parallel loops run their iterations in order."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from vecdialect.definition.bodies import terminator_of
from vecdialect.dialects import scf, tensor
from vecdialect.ir.internals import children_of, ops_in
from vecdialect.lowering.loops import replace_by_loops
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule


def _move_body(rewriter: Rewriter, op: Operation, arguments: Sequence[SSAValue], before: Operation) -> None:
    """The terminator stays, since its regions are still needed."""
    block = op.regions[0].block
    for old, new in zip(block.args, arguments):
        rewriter.replace_uses(old, new)
    for inner in ops_in(block)[:-1]:
        rewriter.move(inner, before)


@rule
def parallel_to_loops(op: scf.ParallelOp) -> Rewritten:
    """scf.parallel = a nest of scf.for that carries each reduction"""

    def lower(rewriter: Rewriter) -> None:
        def body(
            before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
        ) -> list[SSAValue]:
            _move_body(rewriter, op, indices, before)
            reduce = terminator_of(op.body)
            steps = zip(reduce.regions, carried, reduce.operands)
            return [rewriter.inline(region.block, before, pair)[0] for region, *pair in steps]

        replace_by_loops(rewriter, op, list(zip(op.lowerBound, op.upperBound, op.step)), op.initVals, body)

    return lower


@rule
def forall_to_loops(op: scf.ForallOp) -> Rewritten:
    """scf.forall = a nest of scf.for that carries each output through its insertions"""
    updates = children_of(terminator_of(op.body))
    insertions = [each for each in updates if isinstance(each, tensor.ParallelInsertSliceOp)]
    if insertions != updates or any(each.dest not in op.shared_outputs for each in insertions):
        return None

    def lower(rewriter: Rewriter) -> None:
        def body(
            before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
        ) -> list[SSAValue]:
            _move_body(rewriter, op, [*indices, *carried], before)
            latest = dict(zip(carried, carried))
            for each in insertions:
                latest[each.dest] = tensor.InsertSliceOp(each.source, latest[each.dest], *each.box).result
            return list(latest.values())

        replace_by_loops(
            rewriter, op, list(zip(op.lower_bounds, op.upper_bounds, op.steps)), op.outputs, body
        )

    return lower
