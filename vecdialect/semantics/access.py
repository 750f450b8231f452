"""Reading and writing tensors and memrefs alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vecdialect.ir.types import Shape
from vecdialect.semantics.buffers import MemRef, Shaped, row_major, span
from vecdialect.semantics.errors import UndefinedBehaviour
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.values import Lanes, poison_where, updated


def sizes_of(source: Shaped, rank: int) -> Shape:
    return source.sizes if type(source) is MemRef else source.data.shape[:rank]


def out_of_bounds(indices: Sequence[int], sizes: Sequence[int]) -> UndefinedBehaviour:
    return UndefinedBehaviour(f"the access at {list(indices)} is out of bounds of sizes {list(sizes)}")


def element_at(source: Shaped, indices: Shape) -> Shape:
    """`indices`, once it is known that they are in bounds."""
    sizes = sizes_of(source, len(indices))
    for index, size in zip(indices, sizes):
        if not 0 <= index < size:
            raise out_of_bounds(indices, sizes)
    return indices


def read(source: Shaped, where: tuple[Any, ...]) -> Lanes:
    if isinstance(source, MemRef):
        return source.read(where)
    where = (*where, ...)
    return poison_where(source.data[where], None if source.poison is None else source.poison[where])


def write(dest: Shaped, where: tuple[Any, ...], lanes: Lanes) -> Lanes | None:
    """Change a memref, or give the changed copy of a tensor."""
    if isinstance(dest, MemRef):
        return dest.write(where, lanes)
    data = updated(dest.data, where, lanes.data)
    if dest.poison is None and lanes.poison is None:
        return Lanes(data)
    return poison_where(data, updated(dest.poisoned(), where, lanes.poisoned()))


def strides_of(source: Shaped, rank: int) -> Shape:
    return source.strides if isinstance(source, MemRef) else row_major(source.data.shape[:rank])


def by_address(source: Shaped, indices: Shape, distances: Array) -> tuple[Shaped, Array]:
    """`source` with one dimension, and where in it the elements are at `distances` past `indices`.

    As in compiled code, an access may run from one row into the next, but it must not leave the memref.
    """
    sizes, strides = sizes_of(source, len(indices)), strides_of(source, len(indices))
    extent = span(0, sizes, strides)
    start = sum(index * stride for index, stride in zip(indices, strides)) - extent.start
    if distances.size:
        if start + int(distances.min()) < 0 or start + int(distances.max()) >= len(extent):
            raise out_of_bounds(indices, sizes)
        distances = distances + np.int64(start) if start else distances
    if isinstance(source, MemRef):
        flat = MemRef(source.buffer, source.element, source.offset + extent.start, (len(extent),), (1,))
        return flat, distances
    return source.moved(np.ravel), distances


def expanded(mask: Array, chosen: Lanes, other: Lanes) -> Lanes:
    """`other`, with the next lane of `chosen` wherever `mask` is true."""
    result = write(other, (mask,), chosen)
    assert result is not None
    return result
