"""NumPy's indexing, on sizes and indices that are terms."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from vecdialect.execution.checking.proving.arrays import term_of, terms_of
from vecdialect.execution.checking.proving.integers import (
    add,
    equal,
    floor_divide,
    less,
    less_equal,
    modulo,
    multiply,
    subtract,
)
from vecdialect.execution.checking.proving.terms import CannotProve, Term, Value, and_, bounds, ite, spend
from vecdialect.semantics.core.scalars import Array

Index: TypeAlias = tuple[Value, ...]
Lane: TypeAlias = tuple[Value, Value]
"""Its bits, and whether it is poison."""


def terms_in(numbers: Iterable[Any]) -> Index:
    return tuple(map(term_of, numbers))


def is_constant(index: Iterable[Value]) -> bool:
    return Term not in map(type, index)


def choose(condition: Value, then: Lane, otherwise: Lane) -> Lane:
    return ite(condition, then[0], otherwise[0]), ite(condition, then[1], otherwise[1])


def is_inside(index: Index, shape: Index) -> Value:
    return and_(*[less_equal(0, i) for i in index], *map(less, index, shape))


def points(shape: Index) -> Iterator[tuple[int, ...]]:
    """Every index that may be inside `shape`."""
    sizes = [max(bounds(size)[1], 0) for size in shape]
    if not is_constant(shape) and math.prod(sizes) > 1 << 12:
        raise CannotProve("it works on all elements of a dynamic shape")
    spend(math.prod(sizes))
    return iter(()) if 0 in sizes else itertools.product(*map(range, sizes))  # which lists each range


def lane_of(terms: Array, index: Index) -> Value:
    """`terms[index]`, which is anything if the index is out of bounds."""
    if not terms.size or not index:
        return terms.item() if terms.size else 0
    first, (low, high) = index[0], bounds(index[0])
    rows = range(max(low, 0), min(high + 1, len(terms))) or range(1)
    spend(len(rows) // 4)
    found = lane_of(terms[rows[-1], ...], index[1:])
    for row in reversed(rows[:-1]):
        found = ite(equal(first, row), lane_of(terms[row, ...], index[1:]), found)
    return found


def reshaped_index(index: Index, shape: Index, old: Index) -> Index:
    """Where an element was, before its array was reshaped from `old`."""
    if (sizes := [n for n in old if n != 1]) == [n for n in shape if n != 1]:
        kept = iter([i for i, size in zip(index, shape) if size != 1])
        return tuple([0 if size == 1 else next(kept) for size in old])
    number: Value = 0
    for i, size in zip(index, shape):
        number = add(multiply(number, size), i)
    digits: list[Value] = []
    for size in reversed(old[1:]):
        number, digits = floor_divide(number, size), [modulo(number, size), *digits]
    return (number, *digits) if sizes or old else ()


class Selection:
    """What a NumPy index picks from an array. Unlike NumPy's, a slice is not cut to fit."""

    def __init__(self, where: Any, sizes: Index) -> None:
        entries = list(cast(Any, where) if type(where) is tuple else (where,))
        entries = entries[:-1] if entries and entries[-1] is ... else entries
        entries += [slice(None)] * (len(sizes) - len(entries))
        self.origin: list[Value] = []
        self.slices: list[tuple[int, int]] = []
        """For each of the last dimensions of the result, the axis that it runs along and its step."""
        self.arrays: dict[int, Array] = {}
        """The axes that are picked by arrays, whose shape is the first dimensions of the result."""
        lengths: list[Value] = []
        for axis, (entry, size) in enumerate(zip(entries, sizes)):
            if type(entry) is slice:
                if entry.step is not None and entry.step < 0:
                    raise CannotProve("it takes a slice backwards")
                first = 0 if entry.start is None else term_of(entry.start)
                stop, step = size if entry.stop is None else term_of(entry.stop), int(entry.step or 1)
                lengths.append(floor_divide(add(subtract(stop, first), step - 1), step))
                self.slices.append((axis, step))
            elif type(entry) is int or not entry.ndim:
                first = term_of(entry)
            elif entry.dtype == bool or self.slices:
                raise CannotProve("it indexes by a mask, or by an array after a slice")
            else:
                first, self.arrays[axis] = 0, terms_of(entry)
            self.origin.append(first)
        picked = np.broadcast_shapes(*[array.shape for array in self.arrays.values()])
        self.arrays = {axis: np.broadcast_to(array, picked) for axis, array in self.arrays.items()}
        self.shape: Index = (*picked, *lengths)
        self._rank = len(picked)

    def steps(self, index: Index) -> list[tuple[int, Value]]:
        """How far from the origin an element of the result is, along each axis that it moves on."""
        picked = [(axis, lane_of(array, index[: self._rank])) for axis, array in self.arrays.items()]
        return picked + [
            (axis, multiply(i, step)) for (axis, step), i in zip(self.slices, index[self._rank :])
        ]

    def source(self, index: Index) -> Index:
        place = list(self.origin)
        for axis, step in self.steps(index):
            place[axis] = add(place[axis], step)
        return tuple(place)

    def matches(self, place: Index) -> Iterator[tuple[Value, Index]]:
        """The elements of the result that may come from `place`, in order, each with the condition."""
        steps, sliced = list(map(subtract, place, self.origin)), dict(self.slices)
        rest = tuple(floor_divide(steps[axis], step) for axis, step in self.slices)
        aligned = [equal(modulo(steps[axis], step), 0) for axis, step in self.slices if step > 1]
        fixed = [
            equal(x, 0) for axis, x in enumerate(steps) if axis not in sliced and axis not in self.arrays
        ]
        common = and_(is_inside(rest, self.shape[self._rank :]), *aligned, *fixed)
        for point in points(self.shape[: self._rank]) if common != 0 else ():
            same = [equal(place[axis], array[point]) for axis, array in self.arrays.items()]
            yield and_(common, *same), (*point, *rest)


def broadcast_index(index: Sequence[Value], shape: Sequence[Value]) -> Index:
    """The index into an array of `shape` that is broadcast to a larger one."""
    return tuple([0 if size == 1 else i for i, size in zip(index[len(index) - len(shape) :], shape)])
