"""Reading and writing tensors and memrefs alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vecdialect.ir.types import Shape
from vecdialect.semantics.core.buffers import MemRef, Shaped, extremes, is_empty, row_major
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import (
    Condition,
    certainly,
    pick,
    possibly,
    symbolic_run,
    ub_if,
    ub_unless,
)
from vecdialect.semantics.core.values import Lanes, choose, iotas, poison_where, repeated, updated
from vecdialect.semantics.core.versions import Version

OUT_OF_BOUNDS = "the access at {} is out of bounds of sizes {}"


def sizes_of(source: Shaped, rank: int) -> Shape:
    return source.sizes if isinstance(source, MemRef) else source.shape[:rank]


def strides_of(source: Shaped, rank: int) -> Shape:
    return source.strides if isinstance(source, MemRef) else row_major(source.shape[:rank])


def element_at(source: Shaped, indices: Shape) -> Shape:
    """`indices`, once it is known that they are in bounds."""
    for index, size in zip(indices, source.sizes if isinstance(source, MemRef) else source.shape):
        if (inside := (index >= 0) & (index < size)) is not True:
            ub_unless(inside, OUT_OF_BOUNDS, indices, sizes_of(source, len(indices)))
    return indices


def within(index: int, steps: Array, size: int) -> Condition:
    """Whether `index + steps` is in bounds. That sum may not fit 64 bits."""
    return (steps >= -index) & (steps < size - index)


def read(source: Shaped, where: tuple[Any, ...]) -> Lanes:
    if isinstance(source, MemRef):
        return source.read(where)
    return Version.part(source, where) if (run := symbolic_run.get()) is None else run.read(source, where)


def write(dest: Shaped, where: tuple[Any, ...], lanes: Lanes) -> Lanes | None:
    """Change a memref, or give the changed copy of a tensor."""
    if isinstance(dest, MemRef):
        return dest.write(where, lanes)
    run = symbolic_run.get()
    return Version.updated(dest, where, lanes) if run is None else run.write(dest, where, lanes)


# Boxes that are masked, or may stick out of their source: a lane is touched only if it is on and in bounds.
# `where` has an index or a slice for each dimension.


def _clipped(where: tuple[Any, ...], sizes: Shape) -> tuple[tuple[Any, ...], tuple[slice, ...]]:
    """The part of a box that is in bounds, and where that lies in the box."""
    in_source, in_box = list(where), list[slice]()
    for axis, (entry, size) in enumerate(zip(where, sizes)):
        if type(entry) is slice:
            first = max(entry.start, 0)
            last = max(min(entry.stop, size), first)
            in_source[axis] = slice(first, last)
            in_box.append(slice(first - entry.start, last - entry.start))
    return tuple(in_source), tuple(in_box)


def _touched(
    source: Shaped, where: tuple[Any, ...], shape: Shape, mask: Array | None, fits: bool
) -> Condition:
    """What `_clipped` and the mask leave, as a condition."""
    touched: Condition = np.True_ if mask is None else mask
    if fits:
        return touched
    slices = [(entry, size) for entry, size in zip(where, source.shape) if type(entry) is slice]
    for (entry, size), steps in zip(slices, iotas(shape)):
        touched = touched & within(entry.start, steps, size)
    return touched


def read_box(
    source: Shaped, where: tuple[Any, ...], shape: Shape, mask: Array | None, other: Lanes, *, fits: bool
) -> Lanes:
    """A value of `shape`, with `other` in the lanes that are not touched. If it `fits`, none sticks out."""
    if mask is not None and not possibly(mask):
        return other.moved(lambda array: repeated(array, shape))
    if (run := symbolic_run.get()) is not None:
        touched = _touched(source, where, shape, mask, fits)
        return choose(touched, run.read(source, where, touched), other)
    if fits:
        part = read(source, where)
    else:
        in_source, in_box = _clipped(where, sizes_of(source, len(where)))
        part = _patched(other.moved(lambda array: repeated(array, shape)), in_box, read(source, in_source))
    return part if mask is None else choose(mask, part, other)


def write_box(
    dest: Shaped, where: tuple[Any, ...], mask: Array | None, lanes: Lanes, *, fits: bool
) -> Lanes | None:
    if mask is not None and not possibly(mask):
        return dest if isinstance(dest, Lanes) else None
    if (run := symbolic_run.get()) is not None:
        return run.write(dest, where, lanes, _touched(dest, where, lanes.shape, mask, fits))
    if not fits:
        where, in_box = _clipped(where, sizes_of(dest, len(where)))
        lanes, mask = read(lanes, in_box), None if mask is None else mask[in_box]
    return write(dest, where, lanes if mask is None else choose(mask, lanes, read(dest, where)))


def _patched(vector: Lanes, where: tuple[Any, ...], part: Lanes) -> Lanes:
    """A copy of `vector` with `part` at the NumPy index `where`."""
    data = updated(vector.data, where, part.data)
    if vector.poison is None and part.poison is None:
        return Lanes(data)
    return poison_where(data, updated(vector.poisoned(), where, part.poisoned()))


# Access by address


def by_address(
    source: Shaped, indices: Shape, distances: Array, enabled: Array, steps: Sequence[Array] = ()
) -> tuple[Shaped, Array]:
    """`source` with one dimension, and where in it the elements are at `distances` past `indices`.

    As in compiled code, an access may run from one row into the next, but it must not leave the memref.
    `steps` may give the distances again, along each of the last dimensions.
    """
    sizes, strides = sizes_of(source, len(indices)), strides_of(source, len(indices))
    low, high = extremes(0, sizes, strides)
    length = pick(is_empty(sizes), 0, high - low + 1)
    start = sum(index * stride for index, stride in zip(indices, strides)) - low
    inside = within(start, distances, length)
    if steps and len(steps) <= len(indices) and symbolic_run.get() is not None:
        # This adds nothing, but it has no product of a size and an index, on which a solver would founder.
        in_each: Condition = True
        for index, step, size in zip(indices, [np.int64(0)] * (len(indices) - len(steps)) + [*steps], sizes):
            in_each = in_each & within(index, step, size)  # pyright: ignore[reportArgumentType]
        inside = in_each if len(strides) == 1 and certainly(strides[0] == 1) else inside | in_each
    ub_if(enabled & ~inside, OUT_OF_BOUNDS, indices, sizes)
    addresses = distances if certainly(start == 0) or not possibly(enabled) else distances + start
    if isinstance(source, MemRef):
        return source.part(source.offset + low, (length,), (1,)), addresses
    return source.reshaped((length,)), addresses


def _of_enabled(addresses: Array, enabled: Array) -> Array:
    """Those of the other lanes may have been left out already."""
    return addresses[enabled] if addresses.shape == enabled.shape else addresses


def read_lanes(flat: Shaped, addresses: Array, enabled: Array, other: Lanes) -> Lanes:
    if (run := symbolic_run.get()) is not None:
        return choose(enabled, run.read(flat, (addresses,), enabled), other)
    return _patched(other, (enabled,), read(flat, (_of_enabled(addresses, enabled),)))


def write_lanes(flat: Shaped, addresses: Array, enabled: Array, lanes: Lanes) -> Lanes | None:
    """Of two lanes with one address, the later one stays."""
    if (run := symbolic_run.get()) is not None:
        return run.write(flat, (addresses,), lanes, enabled)
    return write(flat, (_of_enabled(addresses, enabled),), lanes.moved(lambda array: array[enabled]))
