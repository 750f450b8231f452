"""Finds a cheap plan for an array of lane numbers, by asking which op could have come last."""

from collections.abc import Iterator, Sequence
from math import gcd, prod

import numpy as np
from xdsl.ir import SSAValue

from vecdialect.analysis.provenance import LANE_BITS, MAX_LANES
from vecdialect.ir.types import Shape
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import POISON_LANE
from vecdialect.simplify import plans
from vecdialect.simplify.free_lanes import completions, without_repeats
from vecdialect.simplify.plans import CHEAPEST_LIST, OP, Plan
from vecdialect.simplify.reshaping import from_one_source

MAX_SOURCES = 8
"""A value with lanes of more sources than this is not planned as a whole."""


def cheaper_plan(lanes: Array, sources: Sequence[SSAValue], budget: int) -> Plan | None:
    """The cheapest plan found that gives `lanes` and costs less than `budget`."""
    search = _Search(lanes, sources, budget)
    if not search.present:
        return plans.poison(lanes.shape) if budget > 0 else None
    # Each source but the first takes an op to join.
    if len(search.present) <= MAX_SOURCES and (len(search.present) - 1) * OP < budget:
        search.run()
    return search.best


class _Search:
    def __init__(self, lanes: Array, sources: Sequence[SSAValue], budget: int) -> None:
        self.lanes, self.sources, self.budget = lanes, sources, budget
        self.owners = lanes >> LANE_BITS
        """For each lane the index of its source, or -1."""
        self.present = sorted(set(self.owners.ravel().tolist()) - {POISON_LANE})
        self.best: Plan | None = None

    def run(self) -> None:
        leaves = {index: plans.existing(self.sources[index]) for index in self.present}
        if len(leaves) == 1:
            ((index, leaf),) = leaves.items()
            for filled in completions(self.lanes - index * MAX_LANES, leaf.shape):
                self.offer(from_one_source(leaf, self.lanes.shape, filled, self.budget))
        if (self.budget < CHEAPEST_LIST and len(leaves) == 1) or not self.lanes.ndim:
            return
        if len(leaves) > 1:
            self.try_interleave()
            self.try_inserting_a_source(leaves)
        if len(leaves) <= 2:
            self.try_shuffles(leaves)
            if self.budget > (OP + CHEAPEST_LIST if len(leaves) == 1 else 2 * OP):
                self.try_patching(leaves)
        if self.budget > (3 if len(leaves) == 1 else 2) * OP:
            self.try_broadcast()

    def offer(self, plan: Plan | None) -> None:
        if plan is not None and plan.cost < self.budget:
            self.best, self.budget = plan, plan.cost

    def part(self, lanes: Array, spent: int) -> Plan | None:
        return cheaper_plan(lanes, self.sources, self.budget - spent)

    def try_broadcast(self) -> None:
        core = without_repeats(self.lanes)
        if core.size < self.lanes.size:
            for shape in self.ranks_for(core.shape):
                if (plan := self.part(core.reshape(shape), OP)) is not None:
                    self.offer(plans.broadcast(plan, self.lanes.shape))

    def ranks_for(self, shape: Shape) -> list[Shape]:
        """`shape` less some of its leading unit dimensions: all, or enough to have the rank of a source."""
        least = len(shape) - next((dim for dim, size in enumerate(shape) if size > 1), len(shape))
        ranks = {
            min(max(len(plans.existing(self.sources[i]).shape), least), len(shape)) for i in self.present
        }
        return [shape[len(shape) - rank :] for rank in sorted({least, *ranks})]

    def try_interleave(self) -> None:
        if self.lanes.shape[-1] % 2 == 0:
            even, odd = (self.lanes[..., half::2].ravel().tolist() for half in (0, 1))
            if even == odd:
                if (half := self.part(self.lanes[..., 0::2], OP)) is not None:
                    self.offer(plans.interleave(half, half))
            elif {n >> LANE_BITS for n in even} & {n >> LANE_BITS for n in odd} <= {POISON_LANE}:
                lhs = self.part(self.lanes[..., 0::2], OP)
                if lhs is not None and (rhs := self.part(self.lanes[..., 1::2], OP + lhs.cost)) is not None:
                    self.offer(plans.interleave(lhs, rhs))

    def try_inserting_a_source(self, leaves: dict[int, Plan]) -> None:
        """Some source that has a box to itself may have been inserted last."""
        for index in leaves:
            box = _bounds(self.owners == index)
            if set(self.owners[box].ravel().tolist()) <= {index, POISON_LANE}:
                rest = self.lanes.copy()
                rest[box] = POISON_LANE
                if (dest := self.part(rest, OP)) is not None:
                    self.try_insert(self.lanes, box, dest)
                if len(leaves) > 2:
                    return

    def try_patching(self, leaves: dict[int, Plan]) -> None:
        """The lanes may be those of a source, but for a box."""
        for index, leaf in leaves.items():
            if prod(leaf.shape) == self.lanes.size > 1:
                lanes = self.lanes.reshape(leaf.shape)
                unchanged = np.arange(lanes.size).reshape(leaf.shape) + index * MAX_LANES
                differs = (lanes != unchanged) & (lanes >= 0)
                if differs.any() and lanes[box := _bounds(differs)].size < lanes.size:
                    self.try_insert(lanes, box, leaf)

    def try_insert(self, lanes: Array, box: tuple[slice, ...], dest: Plan) -> None:
        piece = lanes[box]
        for shape in self.ranks_for(piece.shape):
            if (plan := self.part(piece.reshape(shape), OP + dest.cost)) is not None:
                inserted = plans.insert(plan, dest, [span.start for span in box])
                self.offer(plans.cast(inserted, self.lanes.shape))

    def try_shuffles(self, leaves: dict[int, Plan]) -> None:
        """Shuffle rows of any shape that the lanes allow, with a cast wherever that is not the given one."""
        if self.budget <= CHEAPEST_LIST + len(self.lanes):
            return
        first, last = leaves[self.present[0]], leaves[self.present[-1]]
        sizes = prod(first.shape), prod(last.shape)
        places = np.flatnonzero(self.lanes >= 0)
        wanted = self.lanes.ravel()[places]
        wanted = (wanted & (MAX_LANES - 1)) + sizes[0] * (wanted >> LANE_BITS != self.present[0])
        longest = gcd(int(np.gcd.reduce(wanted - places)), self.lanes.size, *sizes)
        rows = [self.lanes.shape[1:], first.shape[1:], last.shape[1:]]
        for row in dict.fromkeys([*rows, *_flat_rows(longest)]):
            length = prod(row)
            if longest % length:
                continue
            picks = np.full(self.lanes.size // length, POISON_LANE)
            picks[places // length] = wanted // length
            if (picks[places // length] == wanted // length).all():
                lhs = plans.cast(first, (sizes[0] // length, *row))
                rhs = lhs if last is first else plans.cast(last, (sizes[1] // length, *row))
                self.offer(plans.cast(plans.shuffle(lhs, rhs, picks.tolist()), self.lanes.shape))
                if row not in rows:
                    break


def _flat_rows(longest: int) -> Iterator[Shape]:
    return ((length,) if length > 1 else () for length in range(longest, 0, -1) if longest % length == 0)


def _bounds(chosen: Array) -> tuple[slice, ...]:
    """The smallest box that holds all the chosen lanes."""
    axes: list[list[int]] = [indices.tolist() for indices in chosen.nonzero()]
    return tuple([slice(min(indices), max(indices) + 1) for indices in axes])
