"""Splits a loop into a body, whose transfers are in bounds and whose masks are full, and a tail.

A nest is split from the outside in, and only its body is split further, so its code grows with its depth.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.analysis.linear import GREATEST, LEAST, Condition, Junction, Linear, all_of, sums_in
from vecdialect.analysis.ranges import LastTrip, Ranges, Size
from vecdialect.definition.traits import Loop
from vecdialect.dialects import arith, scf
from vecdialect.ir.diagnostics import located_copy
from vecdialect.ir.internals import operands_of, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import is_masked, trait_of
from vecdialect.ir.types import INDEX, dims_of, is_index, is_scalable, shape_of
from vecdialect.lowering.ahead import WIDE, Ahead
from vecdialect.rewriting.builder import Index
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.guard import integer_of, producer
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.masks.known import all_lanes
from vecdialect.rules.masks.masking import mask_all_true
from vecdialect.rules.transfer.attributes import transfer_of_all_lanes
from vecdialect.rules.transfer.footprints import moves_whole_elements

# A second copy of a larger loop takes longer to compile than its masks are likely to cost.
_MAX_OPS = 2000


class _Edge(NamedTuple):
    """A dimension of a transfer, or of a mask that `user` takes, along which lanes may be off."""

    user: Operation
    mask: ops.CreateMaskOp | None
    dim: int

    def margins(self, ranges: Ranges) -> list[Linear]:
        """All lanes are on if none of these is negative."""
        if self.mask is not None:
            bound = ranges.index(self.mask.mask_dim_sizes[self.dim])
            return [bound - shape_of(self.mask.result.type)[self.dim], Linear(GREATEST) - bound]
        op = cast(ops.TransferOp, self.user)
        axis = cast(int, op.axes[self.dim])
        return ranges.inside(op.source, axis, op.indices[axis], shape_of(op.vector.type)[self.dim])


def _edges(op: Operation) -> Iterator[_Edge]:
    if isinstance(op, ops.TransferOp) and moves_whole_elements(op):
        for dim, (axis, inside, (_, scalable)) in enumerate(zip(op.axes, op.inside, dims_of(op.vector.type))):
            if axis is not None and not inside and not scalable:
                yield _Edge(op, None, dim)
    for operand in operands_of(op):
        if (mask := producer(operand, ops.CreateMaskOp)) is not None and not is_scalable(operand.type):
            dims = range(len(shape_of(operand.type)))
            yield from (_Edge(op, mask, dim) for dim in dims if integer_of(mask.mask_dim_sizes[dim]) is None)


def _has_known_trips(op: Operation) -> bool:
    if not isinstance(op, scf.ForOp) or op.unsigned is not None:
        return False
    first, end = integer_of(op.lb), integer_of(op.ub)
    return first is not None and end is not None and first < end


def _between(op: Operation, loop: Operation | None) -> Iterator[Operation]:
    while (around := op.parent_op()) is not loop and around is not None:
        yield (op := around)


class _Split:
    """Which edges the body of a loop is rid of, and the condition for a trip to belong to it."""

    def __init__(self, loop: scf.ForOp, edges: Iterable[_Edge]) -> None:
        self.loop, self.ranges = loop, Ranges()
        (self._counter,) = self.ranges.index(loop.induction_variable).terms
        self._first, self._end, self._step = map(self.ranges.exactly, operands_of(loop)[:3])
        found = {edge: self._condition(edge) for edge in edges}
        # Anything else may be poison, and must not decide how far the body runs.
        bounds = (x for around in (loop, *_between(loop, None)) for x in _bounds(around))
        self._defined = {x for bound in bounds for x in self.ranges.index(bound).terms}
        used = self._defined.union(
            *(_variables(found[edge]) for edge in found if self._always_accesses(edge))
        )
        self.conditions = {
            edge: condition
            for edge, condition in found.items()
            if condition is not False and used.issuperset(_variables(condition))
        }
        if all(self._is_nested(edge) or condition is True for edge, condition in self.conditions.items()):
            self.conditions = {edge: True for edge, condition in found.items() if condition is True}
        self.condition = all_of(self.conditions.values())

    def _is_nested(self, edge: _Edge) -> bool:
        """Whether it is in an inner loop, which can be split in its turn."""
        return any(
            trait_of(type(x), Loop) and not _has_known_trips(x) for x in _between(edge.user, self.loop)
        )

    def _always_accesses(self, edge: _Edge) -> bool:
        access = edge.user.masked if isinstance(edge.user, ops.MaskOp) else edge.user
        always = all(isinstance(x, ops.MaskOp) or _has_known_trips(x) for x in _between(edge.user, self.loop))
        return always and isinstance(access, ops.TransferOp | ops.MaskedLoadOp | ops.MaskedStoreOp)

    def _condition(self, edge: _Edge) -> Condition:
        """False if it would seldom hold, and so leave all trips to the tail."""
        margins = edge.margins(self.ranges)
        condition = all_of(self.ranges.in_trip_of(self.loop, margin) for margin in margins)
        if isinstance(condition, bool):
            return condition
        variables = {x for sum in sums_in(condition) for x in sum.terms}
        is_own = self._counter in variables or edge.user.parent_op() is self.loop or self._is_fixed(margins)
        is_short = self.ranges.is_never_negative(self._first + self._step - self._end)
        never = isinstance(condition, Linear) and self._never_holds(condition)
        return (
            is_own
            and not (is_short or never or any(isinstance(x, LastTrip) for x in variables))
            and condition
        )

    def _is_fixed(self, margins: list[Linear]) -> bool:
        return not any(self.ranges.changes_in(x, self.loop) for margin in margins for x in margin.terms)

    def _never_holds(self, sum: Linear) -> bool:
        return self.ranges.is_never_negative(Linear(-1) - sum)

    def start(self) -> int | None:
        """The first trip of the body, if those ahead of it are known to begin before their source."""
        if self._first.terms or self._step.terms or (step := self._step.constant) <= 0:
            return None
        rising = (sum for sum in sums_in(self.condition) if list(sum.terms) == [self._counter])
        least = (-(sum.constant // factor) for sum in rising if (factor := sum.terms[self._counter]) > 0)
        first = self._first.constant
        start = first - (first - max(least, default=first)) // step * step
        return start if first < start <= GREATEST else None

    def stop(self, b: Ahead, start: Index) -> Index:
        """The first trip of the tail. Each trip of the body ends by the loop's end, so nothing wraps."""
        end, step = map(_known, (self.loop.ub, self.loop.step))

        def limits(condition: Condition) -> list[Index]:
            """The trips that end by all of these meet the condition."""
            if isinstance(condition, Junction) and condition.needs_all:
                return [limit for part in _tightest(condition) for limit in limits(part)]
            if isinstance(condition, Junction):
                return [reduce(b.max, map(reach, condition.parts))]
            assert isinstance(condition, Linear)
            if (factor := condition.terms.get(self._counter, 0)) >= 0:
                first = condition.replaced(self._counter, self.ranges.exactly(start)) if factor else condition
                return [b.select(self._holds(b, first), end, start)]
            limit = condition.replaced(self._counter, self._step * -1)
            is_past_end = factor == -1 and self.ranges.is_never_negative(limit - self._end)
            return [] if is_past_end else [self._quotient(b, limit, -factor)]

        def reach(condition: Condition) -> Index:
            return reduce(b.min, dict.fromkeys([end, *limits(condition)]))

        if self._defined.issuperset(_variables(self.condition)):
            limit = reach(self.condition)
        else:
            runs = b.less(start, end)
            (limit,) = b.branch(runs, lambda: [b.index(reach(self.condition))], lambda: [self.loop.ub])
        is_ordered = self.ranges.is_never_negative(self.ranges.exactly(limit) - self.ranges.exactly(start))
        limit = limit if is_ordered else b.max(limit, start)
        return b.sub(limit, b.rem(b.sub(limit, start), b.max(step, 1)))

    def _holds(self, b: Ahead, sum: Linear) -> bool | SSAValue:
        if not sum.terms:
            return sum.constant >= 0
        return b.less(-1, b.wrapped(sum)) if self.ranges.fits(sum) else b.test(sum)

    def _quotient(self, b: Ahead, sum: Linear, divisor: int) -> Index:
        """Rounded down, and clamped to an index."""
        if (
            self.ranges.fits(sum)
            and (divisor == 1 or self.ranges.is_never_negative(sum))
            and divisor <= GREATEST
        ):
            return b.div(b.wrapped(sum), divisor)
        exact = b.wide(sum) if divisor == 1 else arith.FloorDivSIOp(b.wide(sum), b.constant(divisor, WIDE))
        clamped = arith.MinSIOp(arith.MaxSIOp(exact, b.constant(LEAST, WIDE)), b.constant(GREATEST, WIDE))
        return b.placed(arith.IndexCastOp(clamped, INDEX))


def _bounds(op: Operation) -> tuple[SSAValue, ...]:
    return (op.lb, op.ub, op.step, op.induction_variable) if isinstance(op, scf.ForOp) else ()


def _variables(condition: Condition) -> set[object]:
    """But for sizes, which are never poison."""
    return {x for sum in sums_in(condition) for x in sum.terms if not isinstance(x, Size)}


def _tightest(condition: Junction) -> list[Linear | Junction]:
    """Without the sums that exceed another by a number."""
    sums = [part for part in condition.parts if isinstance(part, Linear)]
    loose = {x for x in sums if any(x.terms == y.terms and x.constant > y.constant for y in sums)}
    return [part for part in condition.parts if part not in loose]


def _known(index: SSAValue) -> Index:
    return index if (known := integer_of(index)) is None else known


def _is_tail(loop: scf.ForOp) -> bool:
    start = producer(loop.lb, arith.SubiOp)
    return start is not None and producer(start.rhs, arith.RemUIOp) is not None


def _cut(split: _Split, rewriter: Rewriter) -> None:
    """The loop itself becomes the body."""
    loop, b = split.loop, Ahead(split.loop, rewriter)
    start = _known(loop.lb) if (late := split.start()) is None else late
    bounds = b.indices([start, split.stop(b, start), b.min(start, _known(loop.ub))])
    b.finish(rewriter, bounds)
    (first, stop, head_end), (lb, ub, step, *initial) = bounds, operands_of(loop)
    assert loop.next_op is not None
    tail = rewriter.insert(located_copy(loop), loop.next_op)
    for old, new in zip(loop.results, tail.results):
        rewriter.replace_uses(old, new)
    rewriter.set_operands(tail, [stop, ub, step, *loop.results])
    if late is not None:
        head = rewriter.insert(located_copy(loop), loop)
        rewriter.set_operands(head, [lb, head_end, step, *initial])
        initial = head.results
    rewriter.set_operands(loop, [first, stop, step, *initial])


def _remove(edges: Iterable[_Edge], rewriter: Rewriter) -> None:
    full: dict[tuple[Operation, ops.CreateMaskOp | None], set[int]] = {}
    for user, mask, dim in edges:
        full.setdefault((user, mask), set()).add(dim)
    for (user, mask), dims in full.items():
        if mask is None:
            assert isinstance(user, ops.TransferOp)
            inside = [dim in dims or axis is None or user.inside[dim] for dim, axis in enumerate(user.axes)]
            user.properties |= user.layout_properties(user.source.type, user.vector.type, user.axes, inside)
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
    inner = list(islice(walk(op), _MAX_OPS + 1))
    if len(inner) > _MAX_OPS or op.unsigned is not None or not is_index(op.lb.type) or _is_tail(op):
        return None
    edges = [edge for each in inner[1:] for edge in _edges(each)]
    if not edges or not (split := _Split(op, edges)).conditions:
        return None

    def edit(rewriter: Rewriter) -> None:
        if split.condition is not True:
            _cut(split, rewriter)
        _remove(split.conditions, rewriter)

    return edit


def split_loops(root: Operation, listeners: Iterable[Listener] = ()) -> None:
    rules = RuleSet([loop_to_body_and_tail, mask_all_true, transfer_of_all_lanes])
    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    with bulk_work(), rewriter.active():
        for op in list(walk(root)):
            if op.parent is not None and op is not root:
                try_rules(op, rules, rewriter)
