"""Loads and stores of vectors. Only the lanes that a mask leaves on must be in bounds."""

from typing import Any

import numpy as np

from vecdialect.ir.types import Shape, element_of, is_vector
from vecdialect.ops import memory as ops
from vecdialect.semantics.core.access import by_address, element_at, patched, read, strides_of, write
from vecdialect.semantics.core.buffers import MemRef, Shaped
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import Mask, Subscripts, defined
from vecdialect.semantics.core.scalars import Array, is_unsigned, signed
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, choose, lane_shape


def _box(base: MemRef, indices: Shape, shape: Shape) -> tuple[Any, ...] | None:
    """The NumPy index of a vector of `shape` at `indices`, if it is in bounds in every dimension."""
    leading = len(indices) - len(shape)
    if leading < 0:
        return None
    where: list[Any] = []
    for axis, (index, size) in enumerate(zip(indices, base.sizes)):
        stop = index + (1 if axis < leading else shape[axis - leading])
        if index < 0 or stop > size:
            return None
        where.append(index if axis < leading else slice(index, stop))
    return tuple(where)


def _distances(base: MemRef, shape: Shape) -> Array:
    """How far each lane of a vector is from its first."""
    strides = ((1,) * len(shape) + base.strides)[len(base.strides) :]
    total = np.zeros(shape, np.int64)
    for steps, stride in zip(np.indices(shape, sparse=True), strides):
        total += steps * stride
    return total


def locate(base: MemRef, indices: Shape, shape: Shape) -> tuple[Shaped, tuple[Any, ...]]:
    if is_vector(base.element):
        return base, element_at(base, indices)
    if (where := _box(base, indices, shape)) is not None:
        return base, where
    flat, addresses = by_address(base, indices, _distances(base, shape))
    return flat, (addresses,)


@semantics
def load(op: ops.LoadOp, base: MemRef, indices: Subscripts) -> Lanes:
    return read(*locate(base, indices, lane_shape(op.result.type)))


@semantics
def store(op: ops.StoreOp, vector: Lanes, base: MemRef, indices: Subscripts) -> None:
    write(*locate(base, indices, lane_shape(op.vector.type)), vector)


def _load_lanes(base: Shaped, indices: Shape, distances: Array, mask: Array, pass_thru: Lanes) -> Lanes:
    flat, addresses = by_address(base, indices, distances)
    return patched(pass_thru, (mask,), read(flat, (addresses,)))


def _store_lanes(base: Shaped, indices: Shape, distances: Array, mask: Array, value: Lanes) -> Lanes | None:
    flat, addresses = by_address(base, indices, distances)
    tensor = write(flat, (addresses,), value.moved(lambda array: array[mask]))
    return tensor and tensor.moved(lambda array: array.reshape(base.data.shape))


@semantics
def maskedload(
    op: ops.MaskedLoadOp, base: MemRef, indices: Subscripts, mask: Mask, pass_thru: Lanes
) -> Lanes:
    if (where := _box(base, indices, mask.shape)) is not None:
        return choose(mask, base.read(where), pass_thru)
    return _load_lanes(base, indices, _distances(base, mask.shape)[mask], mask, pass_thru)


@semantics
def maskedstore(
    op: ops.MaskedStoreOp, base: MemRef, indices: Subscripts, mask: Mask, value_to_store: Lanes
) -> None:
    if (where := _box(base, indices, mask.shape)) is not None and all(base.strides) and mask.any():
        base.write(where, choose(mask, value_to_store, base.read(where)))
    else:
        _store_lanes(base, indices, _distances(base, mask.shape)[mask], mask, value_to_store)


def _packed(base: MemRef, mask: Array) -> Array:
    """The distance of each active lane, when those of each row are moved to its start."""
    if mask.ndim == 1:
        return np.arange(np.count_nonzero(mask))
    return (_distances(base, mask.shape)[..., :1] + mask.cumsum(axis=-1) - 1)[mask]


@semantics
def expandload(
    op: ops.ExpandLoadOp, base: MemRef, indices: Subscripts, mask: Mask, pass_thru: Lanes
) -> Lanes:
    return _load_lanes(base, indices, _packed(base, mask), mask, pass_thru)


@semantics
def compressstore(
    op: ops.CompressStoreOp, base: MemRef, indices: Subscripts, mask: Mask, value_to_store: Lanes
) -> None:
    _store_lanes(base, indices, _packed(base, mask), mask, value_to_store)


def _offsets(op: ops.GatherOp | ops.ScatterOp, base: Shaped, index_vec: Lanes, mask: Array) -> Array:
    """The distance of each active lane. An offset counts steps along the last dimension."""
    element = element_of(op.index_vec.type)
    steps = defined(index_vec.moved(lambda array: array[mask]), "an offset")
    steps = steps if is_unsigned(element) else signed(steps, element)
    if steps.size and max(-int(steps.min()), int(steps.max())) >= 1 << 32:
        raise UndefinedBehaviour("an offset is out of bounds")
    stride = (strides_of(base, len(op.indices)) or (1,))[-1]
    return steps.astype(np.int64, copy=False) * stride


@semantics
def gather(
    op: ops.GatherOp,
    base: Shaped,
    indices: Subscripts,
    index_vec: Lanes,
    mask: Mask,
    pass_thru: Lanes,
    *,
    active: Lanes | None = None,
) -> Lanes:
    if active is not None:
        mask = mask & defined(active, "a lane of the mask")
    return _load_lanes(base, indices, _offsets(op, base, index_vec, mask), mask, pass_thru)


@semantics
def scatter(
    op: ops.ScatterOp, base: Shaped, indices: Subscripts, index_vec: Lanes, mask: Mask, value_to_store: Lanes
) -> Lanes | None:
    """Of two lanes with one address, the later one stays."""
    return _store_lanes(base, indices, _offsets(op, base, index_vec, mask), mask, value_to_store)
