"""The parallel loops that have not been cut into tasks run their iterations in order."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from vecdialect.definition.bodies import terminator_of
from vecdialect.dialects import scf, tensor
from vecdialect.ir.internals import children_of
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def parallel_to_loops(op: scf.ParallelOp) -> Rewritten:
    """scf.parallel = a nest of scf.for that carries each reduction"""
    if isinstance(op, scf.TasksOp):
        return None
    b, reduce = Builder(op), terminator_of(op.body)

    def body(indices: Sequence[Index], totals: Values) -> Values:
        steps = zip(reduce.regions, totals, b.inline(op.body.block, indices))
        return [b.inline(region.block, pair)[0] for region, *pair in steps]

    return b.replacement(*b.fold_nest(list(zip(op.lowerBound, op.upperBound, op.step)), op.initVals, body))


@rule
def forall_to_loops(op: scf.ForallOp) -> Rewritten:
    """scf.forall = a nest of scf.for that carries each output through its insertions"""
    updates = children_of(terminator_of(op.body))
    insertions = [each for each in updates if isinstance(each, tensor.ParallelInsertSliceOp)]
    if insertions != updates or any(each.dest not in op.shared_outputs for each in insertions):
        return None
    b = Builder(op)

    def body(indices: Sequence[Index], outputs: Values) -> Values:
        b.inline(op.body.block, [*indices, *outputs])
        latest = dict[SSAValue, SSAValue](zip(op.shared_outputs, outputs))
        for each in insertions:
            latest[each.dest] = tensor.InsertSliceOp(each.source, latest[each.dest], *each.box).result
        return list(latest.values())

    loops = list(zip(op.lower_bounds, op.upper_bounds, b.indices(op.steps)))
    return b.replacement(*b.fold_nest(loops, op.outputs, body))
