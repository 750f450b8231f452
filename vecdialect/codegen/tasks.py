"""Cuts work into tasks, each of which is worth handing to another thread.

Work is counted in operations on one lane. A load or a store of one counts as several.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from vecdialect.rewriting.builder import Bounds, Builder, Condition, Index

TASK_WORK = 1 << 18
"""Some 5 µs of vector code. Handing over a task takes 1 µs or less, unless the worker has to be woken."""
ACCESS_WORK = 4
TASKS_PER_THREAD = 4
"""With more tasks than threads, one that starts late or is slow takes fewer."""


def product_of(b: Builder, *factors: Index) -> Index:
    return reduce(b.mul, factors, 1)


def is_small(work: Index) -> bool:
    """Whether it is known to be one task."""
    return isinstance(work, int) and work < 2 * TASK_WORK


@dataclass(frozen=True)
class Cut:
    """A range in `count` blocks. Each is `block` long, but for the last, which has what is left."""

    block: Index
    count: Index

    @staticmethod
    def of(b: Builder, length: Index, wanted: Index, unit: int = 1) -> "Cut":
        """At most `wanted` blocks, which start at multiples of `unit`. If there are two, none is shorter."""
        units = b.max(b.div(length, unit), 1)
        block = b.ceil_div(units, wanted)
        return Cut(b.mul(block, unit), b.ceil_div(units, block))


def cuts_for(
    b: Builder, work: Index, most: int, lengths: Sequence[Index], cut: Callable[[Index], Sequence[Cut]]
) -> list[Cut]:
    """`cut(the number of tasks that the work is worth)`. Small work stays whole, and skips the divisions."""

    def whole() -> list[Index]:
        return [number for length in lengths for number in (length, 1)]

    def split() -> list[Index]:
        return [
            number for each in cut(b.min(b.div(work, TASK_WORK), most)) for number in (each.block, each.count)
        ]

    numbers = _chosen(b, b.less(work, 2 * TASK_WORK), whole, split)
    return list(map(Cut, numbers[::2], numbers[1::2]))


def _chosen(b: Builder, condition: Condition, *cases: Callable[[], list[Index]]) -> Sequence[Index]:
    if isinstance(condition, bool):
        return cases[not condition]()
    then, otherwise = cases
    return b.branch(condition, lambda: b.indices(then()), lambda: b.indices(otherwise()))


def in_order(b: Builder, lengths: Sequence[Index], wanted: Index) -> list[Cut]:
    """A box in blocks that follow each other in row-major order."""
    cuts: list[Cut] = []
    for length in lengths:
        cuts.append(Cut.of(b, length, wanted))
        wanted = b.max(b.div(wanted, b.max(length, 1)), 1)
    return cuts


def tasks(b: Builder, cuts: Sequence[Cut]) -> Iterator[tuple[Index, list[Index]]]:
    """A parallel loop over all blocks, in row-major order. Gives its counter, and the place in each cut."""
    for task in b.tasks(product_of(b, *(cut.count for cut in cuts))):
        rest, places = task, list[Index]()
        for cut in reversed(cuts[1:]):
            # LLVM moves no address arithmetic out of a loop if it depends on what may be a division by zero.
            count = b.max(cut.count, 1)
            places.append(0 if count == 1 else b.sub(rest, b.round_down(rest, count)))
            rest = b.div(rest, count)
        yield task, [rest, *reversed(places)]


def shared_range(b: Builder, bounds: Bounds, work: Index, threads: int) -> Iterator[Index]:
    """Like `b.range`, for iterations that may run at once. `work` is that of one."""
    start, stop, step = bounds
    trips = b.ceil_div(b.sub(stop, start), step)
    if threads == 1 or is_small(product_of(b, work, trips)):
        yield from b.range(start, stop, step)
        return
    for (trip,) in shared_nest(b, [trips], work, threads):
        yield b.add(start, b.mul(trip, step))


def shared_nest(b: Builder, sizes: Sequence[Index], work: Index, threads: int) -> Iterator[Sequence[Index]]:
    """The same for `b.nest`."""
    if threads == 1 or all(size == 1 for size in sizes) or is_small(work := product_of(b, work, *sizes)):
        yield from b.nest(sizes)
        return
    cuts = cuts_for(b, work, TASKS_PER_THREAD * threads, sizes, partial(in_order, b, sizes))
    for _, places in tasks(b, cuts):
        starts = [b.mul(place, cut.block) for place, cut in zip(places, cuts)]
        lengths = [
            size if cut.count == 1 else b.min(cut.block, b.sub(size, start))
            for size, cut, start in zip(sizes, cuts, starts)
        ]
        for steps in b.nest(lengths):
            yield list(map(b.add, starts, steps))
