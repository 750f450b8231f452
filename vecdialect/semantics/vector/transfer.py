"""Transfers work on the vector as the source lays it out: unpermuted, without broadcast dimensions."""

from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import AffineMapAttr

from vecdialect.ir.types import Shape, element_of, per_attribute
from vecdialect.ops.contract import picked_dims
from vecdialect.ops.transfer import TransferOp, TransferReadOp, TransferWriteOp
from vecdialect.semantics.core.access import out_of_bounds, patched, read, sizes_of, write
from vecdialect.semantics.core.buffers import MemRef, Shaped, span
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Mask, Subscripts, defined
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, choose, element_shape, lane_shape, repeated, rows_run_on


class _Window(NamedTuple):
    order: list[int]
    """The dimensions of the vector that are not broadcast, in the order of the source's."""
    shape: Shape
    """Their sizes."""
    mask: Array | None
    in_source: tuple[Any, ...] | None
    """The NumPy index of the part that is in bounds; None if no lane is transferred."""
    in_vector: tuple[slice, ...] | None
    """Where that part lies in `shape`; None if it is all of it."""


class _Layout(NamedTuple):
    dim_along: dict[int, int]
    """For each dimension of the source that the vector runs along, the dimension of the vector."""
    order: list[int]
    is_plain: bool
    """Whether nothing is permuted or broadcast."""


@per_attribute
def _layout(map: AffineMapAttr) -> _Layout:
    axes = picked_dims(map)
    along = {axis: dim for dim, axis in enumerate(axes) if axis is not None}
    order = [along[axis] for axis in sorted(along)]
    return _Layout(along, order, order == list(range(len(axes))))


def _require_same_elements(op: TransferOp, lanes: Shape) -> None:
    stored, element = element_of(op.source.type), element_of(op.vector.type)
    if stored is not element and (
        element_of(stored) != element or lanes[len(op.axes) :] != element_shape(stored)
    ):
        raise Unsupported("a transfer between different element types is not supported")


def _window(
    op: TransferOp, source: Shaped, indices: Shape, mask: Array | None, active: Lanes | None
) -> _Window:
    lanes, sizes = lane_shape(op.vector.type), sizes_of(source, len(indices))
    _require_same_elements(op, lanes)
    along, order, _ = _layout(op.permutation_map)
    shape = tuple([lanes[dim] for dim in order])
    if active is not None:
        mask = defined(active, "a lane of the mask") & (True if mask is None else mask)
    if mask is not None:
        mask = mask.reshape(shape)
        if not np.count_nonzero(mask):
            return _Window(order, shape, mask, None, None)
    in_source: list[Any] = []
    in_vector: list[slice] = []
    whole = True
    for axis, (index, size) in enumerate(zip(indices, sizes)):
        dim = along.get(axis)
        if dim is None:
            if not 0 <= index < size:
                raise out_of_bounds(indices, sizes)
            in_source.append(index)
            continue
        if index >= 0 and index + lanes[dim] <= size:
            in_source.append(slice(index, index + lanes[dim]))
            in_vector.append(slice(None))
            continue
        first = min(max(-index, 0), lanes[dim])
        last = max(min(size - index, lanes[dim]), first)
        whole = False
        if op.inside[dim] and (mask is None or _has_lanes_outside(mask, len(in_vector), first, last)):
            raise out_of_bounds(indices, sizes)
        in_source.append(slice(index + first, index + last) if last > first else slice(0, 0))
        in_vector.append(slice(first, last))
    return _Window(order, shape, mask, tuple(in_source), None if whole else tuple(in_vector))


def _located(
    op: TransferOp, source: Shaped, indices: Shape, mask: Array | None, active: Lanes | None
) -> tuple[Shaped, _Window]:
    try:
        return source, _window(op, source, indices, mask, active)
    except UndefinedBehaviour:
        if not isinstance(source, MemRef) or not rows_run_on.get():
            raise
        view, start = _promised_part(op, source, indices)
        return view, _window(op, view, start, mask, active)


def _promised_part(op: TransferOp, source: MemRef, indices: Shape) -> tuple[MemRef, Shape]:
    """A view in which `in_bounds` holds, by address, and the transfer's indices in that view."""
    lanes, along = lane_shape(op.vector.type), _layout(op.permutation_map).dim_along
    offset, sizes, start = source.offset, list[int](), list[int]()
    for axis, (index, size, stride) in enumerate(zip(indices, source.sizes, source.strides)):
        first, last = index, index + (lanes[along[axis]] if axis in along else 1)
        if axis in along and not op.inside[along[axis]]:
            first, last = max(first, 0), min(last, size)
        offset += first * stride
        sizes.append(max(last - first, 0))
        start.append(index - first)
    part, whole = span(offset, sizes, source.strides), span(source.offset, source.sizes, source.strides)
    if not part or part.start < whole.start or part.stop > whole.stop:
        raise out_of_bounds(indices, source.sizes)
    return MemRef(source.buffer, source.element, offset, sizes, source.strides), tuple(start)


def _has_lanes_outside(mask: Array, axis: int, first: int, last: int) -> bool:
    return bool(np.count_nonzero(np.moveaxis(mask, axis, 0)[first:last]) < np.count_nonzero(mask))


def _per_lane(mask: Array, lanes: Lanes) -> Array:
    """A mask of elements, which may be vectors, as one that broadcasts against their lanes."""
    return mask.reshape(mask.shape + (1,) * (lanes.data.ndim - mask.ndim))


@semantics
def transfer_read(
    op: TransferReadOp,
    source: Shaped,
    indices: Subscripts,
    padding: Lanes,
    mask: Mask | None,
    *,
    active: Lanes | None = None,
    passthru: Lanes | None = None,
) -> Lanes:
    source, (order, shape, mask, in_source, in_vector) = _located(op, source, indices, mask, active)
    result_shape, rank = lane_shape(op.result.type), len(op.axes)
    if in_source is None or in_vector is not None:
        part = padding.moved(lambda array: repeated(array, shape + result_shape[rank:]))
        if in_source is not None and in_vector is not None:
            part = patched(part, in_vector, read(source, in_source))
    else:
        part = read(source, in_source)
    if mask is not None:
        part = choose(_per_lane(mask, part), part, padding)

    def as_vector(array: Array) -> Array:
        array = array.transpose((*np.argsort(order), *range(len(order), array.ndim)))
        unit = [size if dim in order or dim >= rank else 1 for dim, size in enumerate(result_shape)]
        return repeated(array.reshape(unit), result_shape)

    result = part if _layout(op.permutation_map).is_plain else part.moved(as_vector)
    if active is not None and passthru is not None:
        return choose(as_vector(active.data.reshape(shape)), result, passthru)
    return result


@semantics
def transfer_write(
    op: TransferWriteOp,
    vector: Lanes,
    source: Shaped,
    indices: Subscripts,
    mask: Mask | None,
    *,
    active: Lanes | None = None,
) -> Lanes | None:
    source, (order, shape, mask, in_source, in_vector) = _located(op, source, indices, mask, active)
    if in_source is None:
        return source if isinstance(source, Lanes) else None
    if not _layout(op.permutation_map).is_plain:
        permutation = (*order, *[dim for dim in range(vector.data.ndim) if dim not in order])
        full = shape + vector.data.shape[len(op.axes) :]
        vector = vector.moved(lambda array: array.transpose(permutation).reshape(full))
    if in_vector is not None:
        vector, mask = read(vector, in_vector), None if mask is None else mask[in_vector]
    if mask is not None:
        vector = choose(_per_lane(mask, vector), vector, read(source, in_source))
    return write(source, in_source, vector)
