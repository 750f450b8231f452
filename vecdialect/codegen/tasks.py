"""Cuts work into tasks, each of which is worth handing to another thread.

Work is counted in operations on one lane. A load or a store of one counts as several.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from vecdialect.rewriting.builder import Builder, Condition, Index

TASK_WORK = 1 << 18
"""Some 5 µs of vector code. Handing over a task takes 1 µs or less, unless the worker has to be woken."""
ACCESS_WORK = 4
TASKS_PER_THREAD = 4
"""With more tasks than threads, one that starts late or is slow takes fewer."""

_MOST_WORK = 1 << 30


def total_work(b: Builder, *factors: Index) -> Index:
    """The product of numbers that are not negative, or less if that is vast: it does not overflow."""
    limited = [b.min(factor, _MOST_WORK) for factor in factors]
    return reduce(lambda product, factor: b.min(b.mul(product, factor), _MOST_WORK), limited)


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
    for task in b.tasks(reduce(b.mul, (cut.count for cut in cuts))):
        rest, places = task, list[Index]()
        for cut in reversed(cuts[1:]):
            places.append(b.sub(rest, b.round_down(rest, cut.count)))
            rest = b.div(rest, cut.count)
        yield task, [rest, *reversed(places)]


def shared_nest(b: Builder, sizes: Sequence[Index], work: Index, threads: int) -> Iterator[Sequence[Index]]:
    """Like `b.nest`, for iterations that may run at once. `work` is that of one."""
    if threads == 1 or not sizes or is_small(work := total_work(b, work, *sizes)):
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
