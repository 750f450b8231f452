"""Plans without casts, for lanes of one source in which each dimension runs along one of the source's."""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from vecdialect.ir.layouts import row_major_strides
from vecdialect.ir.types import Shape
from vecdialect.rules.movement import delinearize
from vecdialect.simplify import plans
from vecdialect.simplify.plans import Plan

_MAX_ORDERS = 6
"""How many ways are tried to place the dimensions that a transpose may put anywhere."""


class _Axis(NamedTuple):
    """A dimension of the result."""

    size: int
    along: int | None
    """The dimension of the source that it runs along, or None if its index makes no difference."""
    picks: list[int]
    """For each of its indices, the index there."""


def steps_of(shape: Shape, lanes: list[int]) -> list[list[int]] | None:
    """What each index of each dimension adds to the lane number, if that is a sum over the dimensions."""
    steps: list[list[int]] = []
    first, block = lanes[0], 1
    for size in reversed(shape):
        added = [lane - first for lane in lanes[: block * size : block]]
        if block > 1 and size > 1:
            inner = lanes[:block]
            if lanes[: block * size] != [lane + step for step in added for lane in inner]:
                return None
        steps.append(added)
        block *= size
    return steps[::-1]


def along_axes(source: Plan, first: int, steps: list[list[int]], *, thorough: bool = True) -> Plan | None:
    """The cheapest plan for the lanes that start at `first` and go on by `steps`.

    Unless `thorough`, a transpose is tried only where one is needed, and in one way.
    """
    origin, strides = delinearize(first, source.shape), row_major_strides(source.shape)
    axes: list[_Axis] = []
    for added in steps:
        if (axis := _axis(added, source.shape, strides, origin)) is None:
            return None
        axes.append(axis)
    used = [axis.along for axis in axes if axis.along is not None]
    if len(set(used)) < len(used):
        return None
    dropped = len(origin) - len(axes)
    if all(axis.along in (None, dim + dropped) for dim, axis in enumerate(axes)):
        best = _aligned(source, origin, axes)
        if not thorough or (best is not None and best.op_count <= 2):
            return best
        return plans.cheapest(best, *_transposed(source, origin, axes))
    return plans.cheapest(*islice(_transposed(source, origin, axes), None if thorough else 1))


def _axis(added: list[int], shape: Shape, strides: Shape, origin: list[int]) -> _Axis | None:
    low, high = min(added), max(added)
    if low == high:
        return _Axis(len(added), None, [])
    for dim, (size, stride, start) in enumerate(zip(shape, strides, origin)):
        if -start * stride <= low and high < (size - start) * stride:
            picks = [start + step // stride for step in added if not step % stride]
            if len(picks) == len(added):
                return _Axis(len(added), dim, picks)
    return None


def _transposed(source: Plan, origin: list[int], axes: list[_Axis]) -> Iterator[Plan | None]:
    """Line the dimensions up by a transpose, either last or first."""
    dropped = len(origin) - len(axes)
    links = [(dim, axis.along) for dim, axis in enumerate(axes) if axis.along is not None]
    for order in _orders(len(axes), {along - dropped: dim for dim, along in links}):
        plan = _aligned(source, origin, [axes[dim] for dim in order])
        yield plan and plans.transpose(plan, [order.index(dim) for dim in range(len(order))])
    for order in _orders(len(origin), {dim + dropped: along for dim, along in links}):
        yield _aligned(plans.transpose(source, order), [origin[dim] for dim in order], axes)


def _orders(count: int, forced: dict[int, int]) -> Iterator[list[int]]:
    """Permutations that have the given entries at the given places."""
    if min(forced, default=0) >= 0:
        for free in islice(permutations(sorted(set(range(count)) - set(forced.values()))), _MAX_ORDERS):
            rest = iter(free)
            yield [forced[place] if place in forced else next(rest) for place in range(count)]


def _aligned(source: Plan, origin: list[int], axes: Sequence[_Axis]) -> Plan | None:
    """Extract, slice, rearrange and broadcast, where the last dimensions of both sides correspond."""
    dropped, shape = len(origin) - len(axes), tuple([axis.size for axis in axes])
    fixed = next((dim + dropped for dim, axis in enumerate(axes) if axis.along is not None), len(origin))
    best = None
    for depth in {max(dropped, 0), max(fixed - 1, dropped, 0), fixed}:
        rest = axes[depth - dropped :]
        picks = [axis.picks or [start] for axis, start in zip(rest, origin[depth:])]
        choices = [picks]
        if rest and rest[0].along is None and rest[0].size > 1:
            choices.append([picks[0] * rest[0].size, *picks[1:]])
        for choice in choices:
            plan = _picked(plans.extract(source, origin[:depth]), choice)
            if plan is not None:
                plan = plan if plan.shape == shape else plans.broadcast(plan, shape)
                best = plan if best is None or plan.cost < best.cost else best
    return best


def _is_run(picks: list[int]) -> bool:
    return picks == list(range(picks[0], picks[0] + len(picks)))


def _picked(plan: Plan, picks: list[list[int]]) -> Plan | None:
    """The given indices in each dimension. A shuffle can list the first, and interleaving vary the last."""
    if not picks or _is_run(picks[-1]):
        return _boxed(plan, picks)
    listed = _boxed(plan, picks)
    if len(picks) == 1 and len(picks[0]) not in (2 * plan.shape[0], plan.shape[0] // 2):
        return listed
    last, doublings = picks[-1], 0
    while len(last) > 1 and last[::2] == last[1::2]:
        last, doublings = last[::2], doublings + 1
    while len(last) > 1 and plan.shape[-1] % 2 == 0 and all(index % 2 == last[0] % 2 for index in last):
        plan, last = plans.deinterleave(plan, last[0] % 2), [index // 2 for index in last]
    if not _is_run(last):
        start = 2 * last[0] + (last[0] != last[1])
        if last == [index // 2 for index in range(start, start + len(last))]:
            plan, last = plans.interleave(plan, plan), list(range(start, start + len(last)))
    if (woven := _boxed(plan, [*picks[:-1], last])) is not None:
        for _ in range(doublings):
            woven = plans.interleave(woven, woven)
    return plans.cheapest(listed, woven)


def _boxed(plan: Plan, picks: list[list[int]]) -> Plan | None:
    if not all(map(_is_run, picks[1:])):
        return None
    if not picks or _is_run(picks[0]):
        return plans.sliced(plan, [run[0] for run in picks], tuple(map(len, picks)))
    rows = plans.sliced(plan, [0, *(run[0] for run in picks[1:])], (plan.shape[0], *map(len, picks[1:])))
    return plans.shuffle(rows, rows, picks[0])
