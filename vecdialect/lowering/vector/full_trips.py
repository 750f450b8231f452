"""Finds the trips of a loop in which transfers are in bounds and masks are full."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.analysis.counters import folded
from vecdialect.analysis.linear import GREATEST, LEAST, Condition, Junction, Linear, Variable, all_of, sums_in
from vecdialect.analysis.ranges import LastTrip, RangeCheck, Ranges, Size
from vecdialect.definition.traits import Loop
from vecdialect.dialects import arith, cf, scf
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of, operands_of, walk
from vecdialect.ir.structure import trait_of
from vecdialect.ir.types import INDEX, dims_of, is_scalable, shape_of
from vecdialect.lowering.ahead import WIDE, Ahead
from vecdialect.rewriting.builder import Index
from vecdialect.rewriting.guard import integer_of, producer
from vecdialect.rules.transfer.footprints import moves_whole_elements


class Edge(NamedTuple):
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


def edges_of(op: Operation) -> Iterator[Edge]:
    if isinstance(op, ops.TransferOp) and moves_whole_elements(op):
        for dim, (axis, inside, (_, scalable)) in enumerate(zip(op.axes, op.inside, dims_of(op.vector.type))):
            if axis is not None and not inside and not scalable:
                yield Edge(op, None, dim)
    for operand in operands_of(op):
        if (mask := producer(operand, ops.CreateMaskOp)) is not None and not is_scalable(operand.type):
            dims = range(len(shape_of(operand.type)))
            yield from (Edge(op, mask, dim) for dim in dims if integer_of(mask.mask_dim_sizes[dim]) is None)


class FullTrips:
    """In each trip that meets `condition`, all lanes are on along `edges`, and `checks` pass."""

    def __init__(self, loop: scf.ForOp, edges: Sequence[Edge]) -> None:
        self.loop, self._ranges = loop, Ranges()
        (self._counter,) = self._ranges.index(loop.induction_variable).terms
        self._first, self._end, self._step = map(self._ranges.exactly, operands_of(loop)[:3])
        nest = [op for op in (loop, *_between(loop, None)) if isinstance(op, scf.ForOp)]
        bounds = (x for op in nest for x in (op.lb, op.ub, op.step, op.induction_variable))
        self._defined = {variable for x in bounds for variable in self._ranges.index(x).terms}

        found = {edge: self._condition_of(edge.user, edge.margins(self._ranges)) for edge in edges}
        usable = self._never_poison(found)
        conditions = {edge: c for edge, c in found.items() if c is not False and _are_among(c, usable)}
        undecided = [edge for edge, condition in conditions.items() if condition is not True]
        if all(_is_in_inner_loop(edge.user, loop) for edge in undecided):  # which is split in its turn
            conditions = {edge: True for edge, condition in conditions.items() if condition is True}
        self.edges, self.condition = list(conditions), all_of(conditions.values())

        # The tail keeps its checks, so a loop that is split anyway needs no second version for them.
        self.checks: list[Operation] = []
        for op in children_of(loop) if self.condition is not True else ():
            if isinstance(op, RangeCheck) and (margins := op.margins(self._ranges)) is not None:
                condition = self._condition_of(op, margins)
                if condition is not False and _are_among(condition, usable):
                    self.checks.append(op)
                    self.condition = all_of([self.condition, condition])

    def _condition_of(self, op: Operation, margins: list[Linear]) -> Condition:
        """False if it would seldom hold, and so leave all trips to the tail."""
        ranges = self._ranges
        condition = all_of(ranges.in_trip_of(self.loop, margin) for margin in margins)
        if isinstance(condition, bool):
            return condition
        has_one_trip = ranges.is_never_negative(self._first + self._step - self._end)
        if has_one_trip or (isinstance(condition, Linear) and ranges.is_never_negative(condition * -1 - 1)):
            return False
        variables = _variables(condition)
        if any(isinstance(x, LastTrip) for x in variables):
            return False
        if self._counter in variables or op.parent_op() is self.loop:
            return condition
        # If only an inner counter moves it, it asks that the inner loop has no tail.
        return not any(ranges.changes_in(x, self.loop) for sum in margins for x in sum.terms) and condition

    def _never_poison(self, conditions: dict[Edge, Condition]) -> set[Variable]:
        """Or else the loop is undefined. Only these may decide how far the body runs."""
        used = set(self._defined)
        if not any(map(_may_stop, walk(self.loop))):
            certain = (edge for edge in conditions if _accesses_in_each_trip(edge.user, self.loop))
            used.update(*(_variables(conditions[edge]) for edge in certain))
        return used

    def start(self) -> int | None:
        """The counter of the first such trip, if earlier ones are known to begin ahead of their source."""
        if self._first.terms or self._step.terms or (step := self._step.constant) <= 0:
            return None
        rising = (sum for sum in sums_in(self.condition) if list(sum.terms) == [self._counter])
        least = (-(sum.constant // factor) for sum in rising if (factor := sum.terms[self._counter]) > 0)
        first = self._first.constant
        start = first - (first - max(least, default=first)) // step * step
        return start if first < start <= GREATEST else None

    def stop(self, b: Ahead, start: Index) -> Index:
        """The counter after a run of such trips. Each of them ends by the loop's end, so nothing wraps."""
        ranges, (end, step) = self._ranges, map(folded, (self.loop.ub, self.loop.step))

        def limits(condition: Condition) -> list[Index]:
            """The trips that end by all of these meet the condition."""
            if isinstance(condition, Junction) and condition.needs_all:
                return [limit for part in _tightest(condition) for limit in limits(part)]
            if isinstance(condition, Junction):
                return [reduce(b.max, map(reach, condition.parts))]
            assert isinstance(condition, Linear)
            if (factor := condition.terms.get(self._counter, 0)) >= 0:  # the first trip is the worst
                first = condition.replaced(self._counter, ranges.exactly(start)) if factor else condition
                return [b.select(self._holds(b, first), end, start)]
            # i ≤ rest / n is i + step ≤ (rest + n * step) / n.
            limit = condition.replaced(self._counter, self._step * -1)
            is_past_end = factor == -1 and ranges.is_never_negative(limit - self._end)
            return [] if is_past_end else [self._quotient(b, limit, -factor)]

        def reach(condition: Condition) -> Index:
            return reduce(b.min, dict.fromkeys([end, *limits(condition)]))

        if _are_among(self.condition, self._defined):
            limit = reach(self.condition)
        else:  # a loop without trips may be given poison
            runs = b.less(start, end)
            (limit,) = b.branch(runs, lambda: [b.index(reach(self.condition))], lambda: [self.loop.ub])
        if not ranges.is_never_negative(ranges.exactly(limit) - ranges.exactly(start)):
            limit = b.max(limit, start)
        return b.sub(limit, b.rem(b.sub(limit, start), b.max(step, 1)))

    def _holds(self, b: Ahead, sum: Linear) -> bool | SSAValue:
        if not sum.terms:
            return sum.constant >= 0
        return b.less(-1, b.wrapped(sum)) if self._ranges.fits(sum) else b.test(sum)

    def _quotient(self, b: Ahead, sum: Linear, divisor: int) -> Index:
        """Rounded down, and clamped to an index."""
        if self._ranges.fits(sum) and (divisor == 1 or self._ranges.is_never_negative(sum)):
            return b.div(b.wrapped(sum), divisor)
        exact = b.wide(sum) if divisor == 1 else arith.FloorDivSIOp(b.wide(sum), b.constant(divisor, WIDE))
        clamped = arith.MinSIOp(arith.MaxSIOp(exact, b.constant(LEAST, WIDE)), b.constant(GREATEST, WIDE))
        return b.placed(arith.IndexCastOp(clamped, INDEX))


def _variables(condition: Condition) -> set[Variable]:
    return {x for sum in sums_in(condition) for x in sum.terms}


def _are_among(condition: Condition, defined: set[Variable]) -> bool:
    """Whether its variables are. A size is never poison, and need not be."""
    return all(x in defined or isinstance(x, Size) for x in _variables(condition))


def _tightest(condition: Junction) -> list[Linear | Junction]:
    """Without the sums that exceed another by a number."""
    sums = [part for part in condition.parts if isinstance(part, Linear)]
    loose = {x for x in sums if any(x.terms == y.terms and x.constant > y.constant for y in sums)}
    return [part for part in condition.parts if part not in loose]


def _between(op: Operation, loop: Operation | None) -> Iterator[Operation]:
    while (around := op.parent_op()) is not loop and around is not None:
        yield (op := around)


def _has_known_trips(op: Operation) -> bool:
    if not isinstance(op, scf.ForOp) or op.unsigned is not None:
        return False
    first, end = integer_of(op.lb), integer_of(op.ub)
    return first is not None and end is not None and first < end


def _is_in_inner_loop(op: Operation, loop: Operation) -> bool:
    return any(trait_of(type(x), Loop) and not _has_known_trips(x) for x in _between(op, loop))


def _accesses_in_each_trip(op: Operation, loop: Operation) -> bool:
    access = op.masked if isinstance(op, ops.MaskOp) else op
    always = all(isinstance(x, ops.MaskOp) or _has_known_trips(x) for x in _between(op, loop))
    return always and isinstance(access, ops.TransferOp | ops.MaskedLoadOp | ops.MaskedStoreOp)


def _may_stop(op: Operation) -> bool:
    """In a way that is defined, unlike a bounds check."""
    return isinstance(op, cf.AssertOp) or (not op.regions and Effect.UNKNOWN in effects_of(op))
