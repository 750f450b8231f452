"""Splits a loop into a body, whose transfers are in bounds and whose masks are full, and a tail.

A nest is split from the outside in, and only its body is split further, so its code grows with its depth.
"""

from collections.abc import Iterable
from itertools import islice
from typing import cast

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.analysis.counters import folded
from vecdialect.analysis.ranges import is_tail
from vecdialect.dialects import scf
from vecdialect.ir.constants import bool_list
from vecdialect.ir.diagnostics import located_copy
from vecdialect.ir.internals import operands_of, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import INDEX, is_index, shape_of
from vecdialect.lowering.ahead import Ahead
from vecdialect.lowering.vector.full_trips import Edge, FullTrips, edges_of
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.masks.known import all_lanes
from vecdialect.rules.masks.masking import mask_all_true
from vecdialect.rules.transfer.attributes import transfer_of_all_lanes

# A second copy of a larger loop takes longer to compile than its masks are likely to cost.
_MAX_OPS = 2000


def _cut(trips: FullTrips, rewriter: Rewriter) -> None:
    """The loop itself becomes the body."""
    loop, b = trips.loop, Ahead(trips.loop, rewriter)
    start = folded(loop.lb) if (late := trips.start()) is None else late
    bounds = b.indices([start, trips.stop(b, start), b.min(start, folded(loop.ub))])
    b.finish(rewriter, bounds)
    (first, stop, head_end), (lb, ub, step, *initial) = bounds, operands_of(loop)
    tail = rewriter.insert(located_copy(loop), cast(Operation, loop.next_op))
    for old, new in zip(loop.results, tail.results):
        rewriter.replace_uses(old, new)
    rewriter.set_operands(tail, [stop, ub, step, *loop.results])
    if late is not None:
        head = rewriter.insert(located_copy(loop), loop)
        rewriter.set_operands(head, [lb, head_end, step, *initial])
        initial = head.results
    rewriter.set_operands(loop, [first, stop, step, *initial])


def _remove(edges: Iterable[Edge], rewriter: Rewriter) -> None:
    """Says in the IR that all lanes are on."""
    full: dict[tuple[Operation, ops.CreateMaskOp | None], set[int]] = {}
    for user, mask, dim in edges:
        full.setdefault((user, mask), set()).add(dim)
    for (user, mask), dims in full.items():
        if mask is None:
            assert isinstance(user, ops.TransferOp)
            inside = [dim in dims or axis is None or user.inside[dim] for dim, axis in enumerate(user.axes)]
            user.properties = user.properties | {"in_bounds": bool_list(inside)}
            rewriter.changed(user)
            continue
        type = mask.result.type
        shape, given = shape_of(type), mask.mask_dim_sizes
        bounds = [number(size, INDEX) if dim in dims else given[dim] for dim, size in enumerate(shape)]
        is_full = all((integer_of(bound) or 0) >= size for bound, size in zip(bounds, shape))
        new = rewriter.materialize(all_lanes(True, type), type) if is_full else ops.CreateMaskOp(bounds, type)
        (value,) = rewriter.insert(new, (is_masked(user) and user.parent_op()) or user).results
        rewriter.set_operands(user, [value if x is mask.result else x for x in operands_of(user)])


@rule
def loop_to_body_and_tail(op: scf.ForOp) -> Rewritten:
    """for a to c = for a to b, in which transfers are in bounds and masks are full; then for b to c"""
    if op.unsigned is not None or not is_index(op.lb.type) or is_tail(op) or op.next_op is None:
        return None
    if len(inner := list(islice(walk(op), 1, _MAX_OPS + 2))) > _MAX_OPS:
        return None
    edges = [edge for each in inner for edge in edges_of(each)]
    if not edges or not (trips := FullTrips(op, edges)).edges:
        return None

    def edit(rewriter: Rewriter) -> None:
        if trips.condition is not True:
            _cut(trips, rewriter)
        _remove(trips.edges, rewriter)
        for check in trips.checks:
            rewriter.erase(check)

    return edit


def split_loops(root: Operation, listeners: Iterable[Listener] = ()) -> None:
    """Only the ops that were there are visited, and no copy."""
    rules = RuleSet([loop_to_body_and_tail, mask_all_true, transfer_of_all_lanes])
    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    with bulk_work(), rewriter.active():
        for op in list(walk(root)):
            if op.parent is not None and op is not root:
                try_rules(op, rules, rewriter)
