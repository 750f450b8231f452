"""Reading and writing tensors and memrefs alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vecdialect.ir.types import Shape
from vecdialect.semantics.core.buffers import MemRef, Shaped, row_major, span
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, poison_where, updated
from vecdialect.semantics.core.versions import Version


def sizes_of(source: Shaped, rank: int) -> Shape:
    return source.sizes if isinstance(source, MemRef) else source.shape[:rank]


def out_of_bounds(indices: Sequence[int], sizes: Sequence[int]) -> UndefinedBehaviour:
    return UndefinedBehaviour(f"the access at {list(indices)} is out of bounds of sizes {list(sizes)}")


def element_at(source: Shaped, indices: Shape) -> Shape:
    """`indices`, once it is known that they are in bounds."""
    for index, size in zip(indices, source.sizes if isinstance(source, MemRef) else source.shape):
        if not 0 <= index < size:
            raise out_of_bounds(indices, sizes_of(source, len(indices)))
    return indices


def read(source: Shaped, where: tuple[Any, ...]) -> Lanes:
    return source.read(where) if isinstance(source, MemRef) else Version.part(source, where)


def write(dest: Shaped, where: tuple[Any, ...], lanes: Lanes) -> Lanes | None:
    """Change a memref, or give the changed copy of a tensor."""
    return dest.write(where, lanes) if isinstance(dest, MemRef) else Version.updated(dest, where, lanes)


def strides_of(source: Shaped, rank: int) -> Shape:
    return source.strides if isinstance(source, MemRef) else row_major(source.shape[:rank])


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


def patched(vector: Lanes, where: tuple[Any, ...], part: Lanes) -> Lanes:
    """A copy of `vector` with `part` at the NumPy index `where`."""
    data = updated(vector.data, where, part.data)
    if vector.poison is None and part.poison is None:
        return Lanes(data)
    return poison_where(data, updated(vector.poisoned(), where, part.poisoned()))
