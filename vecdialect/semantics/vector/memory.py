"""Loads and stores of vectors. Only the lanes that a mask leaves on must be in bounds."""

import math
from typing import Any

import numpy as np

from vecdialect.ir.types import INDEX, Shape, element_of, is_vector
from vecdialect.ops import memory as ops
from vecdialect.semantics.core.access import (
    by_address,
    element_at,
    read,
    read_lanes,
    strides_of,
    write,
    write_box,
    write_lanes,
)
from vecdialect.semantics.core.buffers import MemRef, Shaped
from vecdialect.semantics.core.operands import Mask, Subscripts, defined
from vecdialect.semantics.core.scalars import Array, is_unsigned, signed, wrap
from vecdialect.semantics.core.symbolic import certainly, symbolic_run, ub_if
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, choose, iotas, lane_shape

_MAX_OFFSET = 1 << 32


def _box(base: MemRef, indices: Shape, shape: Shape) -> tuple[Any, ...] | None:
    """The NumPy index of a vector of `shape` at `indices`, if it is surely in bounds in every dimension."""
    leading = len(indices) - len(shape)
    if leading < 0:
        return None
    where: list[Any] = []
    for axis, (index, size) in enumerate(zip(indices, base.sizes)):
        stop = index + (1 if axis < leading else shape[axis - leading])
        if (index >= 0) & (stop <= size) is not True:
            return None
        where.append(index if axis < leading else slice(index, stop))
    return tuple(where)


def _distances(base: MemRef, shape: Shape) -> Array:
    """How far each lane of a vector is from its first."""
    strides = ((1,) * len(shape) + base.strides)[len(base.strides) :]
    return sum((steps * stride for steps, stride in zip(iotas(shape), strides)), np.zeros(shape, np.int64))


def _addresses(base: MemRef, indices: Shape, shape: Shape, mask: Array) -> tuple[Shaped, Array]:
    return by_address(base, indices, _distances(base, shape), mask, iotas(shape))


def locate(base: MemRef, indices: Shape, shape: Shape) -> tuple[Shaped, tuple[Any, ...]]:
    if is_vector(base.element):
        return base, element_at(base, indices)
    if (where := _box(base, indices, shape)) is not None:
        return base, where
    flat, addresses = _addresses(base, indices, shape, np.array(True))
    return flat, (addresses,)


@semantics
def load(op: ops.LoadOp, base: MemRef, indices: Subscripts) -> Lanes:
    return read(*locate(base, indices, lane_shape(op.result.type)))


@semantics
def store(op: ops.StoreOp, vector: Lanes, base: MemRef, indices: Subscripts) -> None:
    write(*locate(base, indices, lane_shape(op.vector.type)), vector)


@semantics
def maskedload(
    op: ops.MaskedLoadOp, base: MemRef, indices: Subscripts, mask: Mask, pass_thru: Lanes
) -> Lanes:
    if (where := _box(base, indices, mask.shape)) is not None:
        return choose(mask, base.read(where), pass_thru)
    return read_lanes(*_addresses(base, indices, mask.shape, mask), mask, pass_thru)


@semantics
def maskedstore(
    op: ops.MaskedStoreOp, base: MemRef, indices: Subscripts, mask: Mask, value_to_store: Lanes
) -> None:
    where = _box(base, indices, mask.shape)
    if where is not None and certainly(math.prod(base.strides) != 0):
        write_box(base, where, mask, value_to_store, fits=True)
    else:
        write_lanes(*_addresses(base, indices, mask.shape, mask), mask, value_to_store)


def _packed(base: MemRef, indices: Shape, mask: Array) -> tuple[Shaped, Array]:
    """The address of each active lane, when those of each row are moved to its start."""
    if mask.ndim == 1 and symbolic_run.get() is None:  # the same, without those of the other lanes
        return by_address(base, indices, np.arange(count := np.count_nonzero(mask)), np.array(count > 0))
    distances = _distances(base, mask.shape)[..., :1] + mask.cumsum(axis=-1) - 1
    return by_address(base, indices, distances, mask)


@semantics
def expandload(
    op: ops.ExpandLoadOp, base: MemRef, indices: Subscripts, mask: Mask, pass_thru: Lanes
) -> Lanes:
    return read_lanes(*_packed(base, indices, mask), mask, pass_thru)


@semantics
def compressstore(
    op: ops.CompressStoreOp, base: MemRef, indices: Subscripts, mask: Mask, value_to_store: Lanes
) -> None:
    write_lanes(*_packed(base, indices, mask), mask, value_to_store)


def _scattered(
    op: ops.GatherOp | ops.ScatterOp, base: Shaped, indices: Shape, index_vec: Lanes, mask: Array
) -> tuple[Shaped, Array]:
    """The address of each active lane. An offset counts steps along the last dimension."""
    element = element_of(op.index_vec.type)
    if index_vec.poison is not None:
        ub_if(index_vec.poison & mask, "an offset is poison")
    steps = index_vec.data if is_unsigned(element) else signed(index_vec.data, element)
    if steps.itemsize > 4:
        ub_if(mask & ((steps <= -_MAX_OFFSET) | (steps >= _MAX_OFFSET)), "an offset is out of bounds")
    steps, stride = wrap(steps, INDEX), (strides_of(base, len(indices)) or (1,))[-1]
    return by_address(base, indices, steps * stride, mask, [steps])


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
    return read_lanes(*_scattered(op, base, indices, index_vec, mask), mask, pass_thru)


@semantics
def scatter(
    op: ops.ScatterOp, base: Shaped, indices: Subscripts, index_vec: Lanes, mask: Mask, value_to_store: Lanes
) -> Lanes | None:
    tensor = write_lanes(*_scattered(op, base, indices, index_vec, mask), mask, value_to_store)
    return tensor and tensor.reshaped(base.shape)
