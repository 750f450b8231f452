"""Values whose lanes are made as they are asked for, so that a shape may be large, or dynamic."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias, cast

import numpy as np

from vecdialect.execution.checking.proving.arrays import as_index, from_terms, terms_of
from vecdialect.execution.checking.proving.floats import BOOL, Dtype
from vecdialect.execution.checking.proving.indexing import (
    Index,
    Lane,
    Selection,
    broadcast_index,
    choose,
    is_constant,
    lane_of,
    points,
    reshaped_index,
    terms_in,
)
from vecdialect.execution.checking.proving.terms import CannotProve, Value, and_, spend
from vecdialect.ir.types import Shape
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import Condition
from vecdialect.semantics.core.values import Lanes, poison_where

Source: TypeAlias = Callable[[Index], Lane]

_MAX_EAGER_LANES = 1 << 12


class Lazy(Lanes):
    """The first use of its `data` or `poison` makes all lanes, which needs a static shape."""

    __slots__ = ("at", "dtype", "sizes")

    def __init__(self, sizes: Index, dtype: Dtype, at: Source) -> None:
        self.sizes, self.dtype, self.at = sizes, dtype, cache(at)

    @property
    def shape(self) -> Shape:
        return tuple(map(as_index, self.sizes))

    def __getattr__(self, name: str) -> Any:
        if name not in ("data", "poison"):
            raise AttributeError(name)
        made = eager(self.sizes, self.dtype, self.at)
        self.data, self.poison = made.data, made.poison
        return getattr(self, name)

    def reshaped(self, shape: Sequence[int]) -> Lanes:
        sizes = terms_in(shape)
        return Lazy(sizes, self.dtype, lambda index: self.at(reshaped_index(index, sizes, self.sizes)))


def from_planes(data: Array, poison: Array, dtype: Dtype) -> Lanes:
    return poison_where(from_terms(data, dtype), from_terms(poison, BOOL))


def planes_of(lanes: Lanes) -> tuple[Array, Array]:
    """The terms of the bits, and of the poison."""
    data = terms_of(lanes.data)
    return data, np.zeros(data.shape, object) if lanes.poison is None else terms_of(lanes.poison)


def eager(sizes: Index, dtype: Dtype, at: Source) -> Lanes:
    if not is_constant(sizes):
        raise CannotProve("it works on all elements of a dynamic shape")
    both = np.array([at(point) for point in points(sizes)], object).reshape((*cast(Shape, sizes), 2))
    return from_planes(both[..., 0], both[..., 1], dtype)


def is_small(sizes: Index) -> bool:
    return is_constant(sizes) and math.prod(cast(Shape, sizes)) <= _MAX_EAGER_LANES


def dtype_in(lanes: Lanes) -> Dtype:
    return lanes.dtype if isinstance(lanes, Lazy) else lanes.data.dtype


def source_of(lanes: Lanes) -> Source:
    """Takes an index into any shape that the value broadcasts to."""
    if isinstance(lanes, Lazy):
        return lambda index: lanes.at(broadcast_index(index, lanes.sizes))
    data, poison = planes_of(lanes)

    def at(index: Index) -> Lane:
        index = broadcast_index(index, data.shape)
        if is_constant(index) and all(0 <= i < size for i, size in zip(cast(Shape, index), data.shape)):
            return data[cast(Shape, index)], poison[cast(Shape, index)]
        return lane_of(data, index), lane_of(poison, index)

    return at


def conditions_of(enabled: Condition) -> Callable[[Index], Value]:
    if enabled is True:
        return lambda _: 1
    at = source_of(Lanes(enabled))
    return lambda index: at(index)[0]


def read(tensor: Lanes, where: Any) -> Lanes:
    selection, at = Selection(where, terms_in(tensor.shape)), source_of(tensor)
    return Lazy(selection.shape, dtype_in(tensor), lambda index: at(selection.source(index)))


def write(tensor: Lanes, where: Any, part: Lanes, enabled: Condition) -> Lanes:
    sizes, old, new, is_on = (
        terms_in(tensor.shape),
        source_of(tensor),
        source_of(part),
        conditions_of(enabled),
    )
    selection = Selection(where, sizes)

    def at(place: Index) -> Lane:
        spend(len(place))
        hits = [(and_(condition, is_on(index)), index) for condition, index in selection.matches(place)]
        lane = (0, 0) if any(condition == 1 for condition, _ in hits) else old(place)
        for condition, index in hits:
            lane = lane if condition == 0 else choose(condition, new(index), lane)
        return lane

    is_fixed = is_constant((*selection.origin, *selection.shape)) and not selection.arrays
    if not is_fixed or not is_small(sizes):
        return Lazy(sizes, dtype_in(tensor), at)
    # A loop of small writes would otherwise leave each lane to be looked for in all of them.
    data, poison = (plane.copy() for plane in planes_of(tensor))
    for index in points(selection.shape):
        place = cast(Shape, selection.source(index))
        if all(0 <= i < size for i, size in zip(place, data.shape)):
            data[place], poison[place] = choose(is_on(index), new(index), (data[place], poison[place]))
    return from_planes(data, poison, dtype_in(tensor))
