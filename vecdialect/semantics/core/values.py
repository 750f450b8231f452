"""Scalars, vectors and tensors as arrays, with the lanes that are poison."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.types import (
    DYNAMIC,
    Shape,
    dims_of,
    element_of,
    is_scalable,
    is_vector,
    per_attribute,
    shape_of,
)
from vecdialect.semantics.core.errors import TooLarge, Unsupported
from vecdialect.semantics.core.scalars import Array, dtype_of
from vecdialect.semantics.core.symbolic import Symbolic, as_int, symbolic_run, ub_if

MAX_LANES = 1 << 30
"""In one value or allocation."""
MAX_RANK = 32
_MAX_COPIED_LANES = 4096

current_vscale = ContextVar("current_vscale", default=1)

rows_run_on = ContextVar("rows_run_on", default=False)
"""Whether a transfer that breaks `in_bounds`, yet stays inside its memref, goes on into the next row.

That is undefined, so rewrites may assume that it never happens. But MLIR's own tests run such programs.
"""


class Lanes:
    """Both arrays may be shared with other values, so nobody writes into them."""

    __slots__ = ("data", "poison")

    def __init__(self, data: Array, poison: Array | None = None) -> None:
        self.data = data
        self.poison = poison
        """Of the same shape as `data`. None says that no lane is poison."""

    @property
    def shape(self) -> Shape:
        return self.data.shape

    def poisoned(self) -> Array:
        return np.broadcast_to(False, self.data.shape) if self.poison is None else self.poison

    def has_poison(self) -> bool:
        return self.poison is not None and bool(np.count_nonzero(self.poison))

    def number(self) -> int:
        """The value of an index. A subclass may give whatever acts like an `int`."""
        if self.poison is not None:
            ub_if(self.poison, "an index is poison")
        return as_int(data) if isinstance(data := self.data, Symbolic) else int(data)

    def reshaped(self, shape: Sequence[int]) -> "Lanes":
        """Unlike `moved`, it works on a tensor whose sizes are symbolic."""
        checked = checked_shape(shape)
        return self.moved(lambda array: array.reshape(checked))

    def moved(self, move: Callable[[Array], Array]) -> "Lanes":
        """Rearrange the lanes; their poison goes with them."""
        return Lanes(move(self.data), None if self.poison is None else move(self.poison))

    def __repr__(self) -> str:
        return f"Lanes({self.data!r})" if self.poison is None else f"Lanes({self.data!r}, {self.poison!r})"


def poison_where(data: Array, *reasons: Array | None) -> Lanes:
    """`data`, with poison wherever one of `reasons` holds."""
    poison = None
    for reason in reasons:
        if reason is not None and (isinstance(reason, Symbolic) or np.count_nonzero(reason)):
            poison = reason if poison is None else poison | reason
    if poison is not None and np.shape(poison) != np.shape(data):
        poison = np.broadcast_to(poison, np.shape(data))
    return Lanes(data, poison)


def choose(condition: Array, chosen: Lanes, other: Lanes) -> Lanes:
    data = np.where(condition, chosen.data, other.data)
    if chosen.poison is None and other.poison is None:
        return Lanes(data)
    return poison_where(data, np.where(condition, chosen.poisoned(), other.poisoned()))


@contextmanager
def using_vscale(vscale: int, *, as_compiled: bool = False) -> Generator[None]:
    """Evaluate at this vscale. Overflow and NaNs are ordinary results, so NumPy is told not to warn."""
    scale, rows = current_vscale.set(vscale), rows_run_on.set(as_compiled)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        current_vscale.reset(scale)
        rows_run_on.reset(rows)


def checked_shape(shape: Sequence[int]) -> Shape:
    if len(shape) > MAX_RANK or math.prod([max(size, 1) for size in shape]) > MAX_LANES:
        raise TooLarge(f"a value may have at most {MAX_RANK} dimensions and {MAX_LANES} elements")
    return tuple(shape)


def fill_in(static: Iterable[int], dynamic: Iterable[int]) -> Shape:
    """`static`, with the next of `dynamic` in place of each `DYNAMIC`."""
    given = iter(dynamic)
    return tuple([next(given) if entry == DYNAMIC else entry for entry in static])


@per_attribute
def _fixed_shape(type: Attribute) -> Shape | None:
    return None if is_scalable(type) else checked_shape(shape_of(type))


def lane_shape(type: Attribute) -> Shape:
    """The shape of a statically shaped type at the current vscale; `()` for a scalar."""
    if (shape := _fixed_shape(type)) is not None:
        return shape
    vscale = current_vscale.get()
    return checked_shape([size * vscale if scalable else size for size, scalable in dims_of(type)])


@per_attribute
def scalar_of(type: Attribute) -> Attribute:
    """The type of a lane, even of a tensor or memref of vectors."""
    element = element_of(type)
    return element_of(element) if is_vector(element) else element


def element_shape(element: Attribute) -> Shape:
    """The dimensions that a vector element adds to the array of a tensor or memref."""
    return lane_shape(element) if is_vector(element) else ()


def all_poison(shape: Sequence[int], like: Array) -> Lanes:
    shape = checked_shape(shape)
    return Lanes(np.broadcast_to(np.zeros((), like.dtype), shape), np.broadcast_to(True, shape))


def poison_of(type: Attribute, sizes: Sequence[int] | None = None) -> Lanes:
    """A value of which every lane is poison. A dynamic shape needs its `sizes`."""
    shape = lane_shape(type) if sizes is None else ()
    if sizes is None and DYNAMIC in shape:
        raise Unsupported("poison of a dynamic shape has no size")
    inner, like = element_shape(element_of(type)), np.zeros((), dtype_of(scalar_of(type)))
    return all_poison(shape + inner, like) if sizes is None else splat(all_poison(inner, like), sizes)


def splat(element: Lanes, sizes: Sequence[int]) -> Lanes:
    """A tensor with `element` at each index."""
    if (run := symbolic_run.get()) is not None:
        return run.splat(element, sizes)
    shape = checked_shape((*sizes, *element.shape))
    return element.moved(lambda array: np.broadcast_to(array, shape))


def index_value(number: int) -> Lanes:
    """An `index`, wrapped to 64 bits."""
    if isinstance(number, Symbolic):
        return Lanes(number.astype(np.int64))
    return Lanes(np.int64((number + (1 << 63)) % (1 << 64) - (1 << 63)))  # pyright: ignore[reportArgumentType]


def updated(array: Array, where: Any, part: Array) -> Array:
    """A copy of `array` with `part` at the NumPy index `where`."""
    copy = np.array(array, order="C")
    copy[where] = part[()] if part.dtype.hasobject else part
    return copy


def box(start: Iterable[int], sizes: Iterable[int]) -> tuple[slice, ...]:
    return tuple([slice(first, first + size) for first, size in zip(start, sizes)])


@lru_cache(maxsize=256)
def iotas(shape: Shape) -> tuple[Array, ...]:
    """For each axis, the number of each lane along it. They broadcast to `shape`."""
    return np.indices(shape, np.int64, sparse=True)


def repeated(array: Array, shape: Shape) -> Array:
    """`array` broadcast to `shape`. A small result is copied, which is quicker than making a view."""
    if math.prod(shape) > _MAX_COPIED_LANES or isinstance(array, Symbolic):
        return np.broadcast_to(array, shape)
    result = np.empty(shape, array.dtype)
    result[...] = array
    return result


def joined(join: Callable[[list[Array]], Array], parts: Sequence[Lanes]) -> Lanes:
    data = join([part.data for part in parts])
    if all(part.poison is None for part in parts):
        return Lanes(data)
    return Lanes(data, join([part.poisoned() for part in parts]))
