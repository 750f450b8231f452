"""Cuts the iterations of a loop into blocks, one for each task.

The blocks follow from the loop alone, not from the number of threads, and so does the order of a reduction:
each task reduces its block in order, the first from the initial value, and their totals are reduced in order.
"""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, Region, SSAValue

from vecdialect.analysis.counters import bounds_of
from vecdialect.analysis.ranges import is_defined_in
from vecdialect.backend.llvm.frames import is_plain
from vecdialect.backend.parallel.independence import may_run_at_once
from vecdialect.backend.parallel.work import Estimator, total_work, trips_of
from vecdialect.codegen.tasks import Cut, cuts_for, in_order, is_small, product_of, tasks
from vecdialect.definition.bodies import terminator_of
from vecdialect.dialects import scf, tensor
from vecdialect.ir.diagnostics import inherit_location, inherit_locations
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of, link, operands_of, ops_in, unlink, walk
from vecdialect.ir.structure import Symbols, captured_by
from vecdialect.lowering.legality import is_large
from vecdialect.lowering.tensor_buffers import WritableOp
from vecdialect.rewriting.builder import Bounds, Builder, Index, Values
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules.canonical import new_rewriter

_MAX_TASKS = 256

ParallelLoop = scf.ParallelOp | scf.ForallOp


def split_parallel_loops(module: Operation, threads: int) -> None:
    """Of loops that are nested, the outermost that can be."""
    names, rewriter, symbols = {op.name for op in walk(module)}, new_rewriter(fold_0d=True), Symbols()
    if "llvm.inttoptr" in names:  # one thread does not know which addresses another has taken
        return
    if any(name.startswith("affine.") for name in names):  # the estimate knows only the ops that these become
        from vecdialect.lowering import affine

        rewrite_in_order(module, RuleSet(rules_in(affine)), new_rewriter(fold_0d=True), keep_dead=True)

    @rule
    def parallel_to_tasks(op: ParallelLoop) -> Rewritten:
        """a parallel loop = a parallel loop over blocks of its iterations, which each run in order"""
        return _in_tasks(op, symbols)

    def visit(holder: Operation) -> None:
        for op in children_of(holder):
            if not (isinstance(op, ParallelLoop) and _is_worth_splitting(op, symbols, rewriter)):
                visit(op)
            elif threads > 1 or (isinstance(op, scf.ParallelOp) and op.results):
                rewriter.apply(parallel_to_tasks, op, (), parallel_to_tasks(op))

    visit(module)


def _is_worth_splitting(loop: ParallelLoop, symbols: Symbols, rewriter: Rewriter) -> bool:
    if not may_run_at_once(loop, symbols) or not _can_join(loop):
        return False
    b = Builder(loop)
    trips, work = _measured(b, loop, symbols)
    b.finish(rewriter)
    return not is_small(work) and any(count != 1 for count in trips)


def _can_join(loop: ParallelLoop) -> bool:
    """Whether its results can be put together from those of its tasks."""
    last = terminator_of(loop.body)
    if isinstance(loop, scf.ForallOp):
        updates = children_of(last)
        return all(
            isinstance(x, tensor.ParallelInsertSliceOp) and x.dest in loop.shared_outputs for x in updates
        )
    if not all(is_plain(type) and not is_large(type) for type in loop.result_types):
        return False
    return effects_of(last) == Effect.NONE and not any(is_defined_in(x, loop) for x in captured_by(last))


def _measured(b: Builder, loop: ParallelLoop, symbols: Symbols) -> tuple[list[Index], Index]:
    trips = [trips_of(b, *bounds) for bounds in bounds_of(loop)]
    return trips, total_work(b, Estimator(b, loop, symbols).body(loop), *trips)


def _in_tasks(loop: ParallelLoop, symbols: Symbols) -> Rewritten:
    b = Builder(loop)
    trips, work = _measured(b, loop, symbols)
    cuts = cuts_for(b, work, _MAX_TASKS, trips, partial(in_order, b, trips))
    if isinstance(loop, scf.ParallelOp) and loop.results:
        return b.replacement(*_reduced(b, loop, cuts))
    # Tasks insert their slices in place, into buffers that nothing else has.
    shared = [
        b.placed(WritableOp(source=x)) for x in (loop.outputs if isinstance(loop, scf.ForallOp) else ())
    ]
    _take_out_insertions(loop)

    def body(indices: Sequence[Index], _: Values) -> Values:
        return b.inline(loop.body.block, [*indices, *shared])

    for _, places in tasks(b, cuts):
        b.fold_nest(_block(b, loop, cuts, places), [], body)
    return b.replacement(*(WritableOp(source=x) for x in shared))


def _take_out_insertions(loop: ParallelLoop) -> None:
    """They become the last ops of the body. One may insert a shared tensor that an earlier one changes."""
    block, last = loop.body.block, terminator_of(loop.body)
    insertions = children_of(last)
    for insertion in insertions[1:]:
        link(own := WritableOp(source=insertion.operands[0]), block, last)
        inherit_location(own, insertion)
        insertion.operands[0] = own.result
    for insertion in insertions:
        unlink(insertion)
        link(insertion, block, last)


def _block(b: Builder, loop: ParallelLoop, cuts: Sequence[Cut], places: Sequence[Index]) -> list[Bounds]:
    """The loops of one task. `min` and `max` change nothing, but show that they stay within the whole."""
    loops: list[Bounds] = []
    for (start, stop, step), cut, place in zip(bounds_of(loop), cuts, places):
        if cut.count != 1:
            span = b.mul(cut.block, b.max(step, 1))
            first = b.add(start, b.mul(place, span))
            end = b.select(b.equal(b.add(place, 1), cut.count), stop, b.add(first, span))
            start, stop = b.max(first, start), b.min(end, stop)
        loops.append((start, stop, b.index(step)))
    return loops


def _reduced(b: Builder, loop: scf.ParallelOp, cuts: Sequence[Cut]) -> Values:
    count, regions = product_of(b, *(cut.count for cut in cuts)), terminator_of(loop.body).regions
    buffers = [
        b.scratch(type, [count if isinstance(count, int) else _MAX_TASKS]) for type in loop.result_types
    ]

    def combined(totals: Values, values: Values) -> Values:
        return [_applied(b, region, pair) for region, *pair in zip(regions, totals, values)]

    def body(indices: Sequence[Index], carried: Values) -> Values:
        (has_total, *totals), values = carried, b.inline(loop.body.block, indices)
        return [b.constant(1, i1), *b.branch(has_total, lambda: combined(totals, values), lambda: values)]

    def totals_of(task: Index) -> Values:
        return [b.load_scalar(buffer, [task]) for buffer in buffers]

    for task, places in tasks(b, cuts):
        is_first = b.equal(task, 0)
        assert not isinstance(is_first, bool)
        _, *totals = b.fold_nest(_block(b, loop, cuts, places), [is_first, *loop.initVals], body)
        for total, buffer in zip(totals, buffers):
            b.store_scalar(total, buffer, [task])
    return b.fold(1, count, 1, totals_of(0), lambda task, totals: combined(totals, totals_of(task)))


def _applied(b: Builder, region: Region, arguments: Values) -> SSAValue:
    """The result of a copy of the region."""
    values = dict[SSAValue, SSAValue](zip(region.block.args, arguments))
    *body, last = ops_in(region.block)
    for op in body:
        inherit_locations(b.emit(op.clone(values)), op)
    return values.get(operands_of(last)[0], operands_of(last)[0])
