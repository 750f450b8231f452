"""Transfers work on the vector as the source lays it out: unpermuted, without broadcast dimensions."""

from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import AffineMapAttr

from vecdialect.ir.types import Shape, element_of, per_attribute
from vecdialect.ops.contract import picked_dims
from vecdialect.ops.transfer import TransferOp, TransferReadOp, TransferWriteOp
from vecdialect.semantics.core.access import (
    OUT_OF_BOUNDS,
    read,
    read_box,
    sizes_of,
    within,
    write,
    write_box,
)
from vecdialect.semantics.core.buffers import MemRef, Shaped, span
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Mask, Subscripts, defined
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import symbolic_run, ub_if
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import (
    Lanes,
    choose,
    element_shape,
    iotas,
    lane_shape,
    repeated,
    rows_run_on,
)


class _Window(NamedTuple):
    order: list[int]
    """The dimensions of the vector that are not broadcast, in the order of the source's."""
    shape: Shape
    """Their sizes, and then those of an element that is a vector."""
    where: tuple[Any, ...]
    """The NumPy index of the box in the source, which may stick out of it."""
    mask: Array | None
    fits: bool
    """Whether it surely does not."""


class _Layout(NamedTuple):
    dim_along: dict[int, int]
    """For each dimension of the source that the vector runs along, the dimension of the vector."""
    order: list[int]
    is_plain: bool
    """Whether nothing is permuted or broadcast."""
    rank: int
    """That of the vector, without the dimensions of an element."""


@per_attribute
def _layout(map: AffineMapAttr) -> _Layout:
    axes = picked_dims(map)
    along = {axis: dim for dim, axis in enumerate(axes) if axis is not None}
    order = [along[axis] for axis in sorted(along)]
    return _Layout(along, order, order == list(range(len(axes))), len(axes))


def _require_same_elements(op: TransferOp, lanes: Shape, rank: int) -> None:
    stored, element = element_of(op.source.type), element_of(op.vector.type)
    if stored is not element and (element_of(stored) != element or lanes[rank:] != element_shape(stored)):
        raise Unsupported("a transfer between different element types is not supported")


def _window(
    op: TransferOp, source: Shaped, indices: Shape, mask: Array | None, active: Lanes | None
) -> _Window:
    lanes, sizes = lane_shape(op.vector.type), sizes_of(source, len(indices))
    along, order, _, rank = _layout(op.permutation_map)
    _require_same_elements(op, lanes, rank)
    shape, element = tuple([lanes[dim] for dim in order]), lanes[rank:]
    if active is not None:
        mask = defined(active, "a lane of the mask") & (True if mask is None else mask)
    if mask is not None:
        mask = mask.reshape(shape + (1,) * len(element))
    shape += element
    where: list[Any] = []
    fits = True
    for axis, (index, size) in enumerate(zip(indices, sizes)):
        dim = along.get(axis)
        stop = index + (1 if dim is None else lanes[dim])
        where.append(index if dim is None else slice(index, stop))
        if (index >= 0) & (stop <= size) is True:
            continue
        if dim is not None and not op.inside[dim]:
            fits = False
            continue
        outside = ~within(index, np.array(0) if dim is None else iotas(shape)[order.index(dim)], size)
        ub_if(outside if mask is None else outside & mask, OUT_OF_BOUNDS, indices, sizes)
        # Lanes that are off may still stick out, but only NumPy minds.
        fits = fits and (mask is None or symbolic_run.get() is not None)
    return _Window(order, shape, tuple(where), mask, fits)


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
        raise UndefinedBehaviour(OUT_OF_BOUNDS.format(list(indices), list(source.sizes)))
    return MemRef(source.buffer, source.element, offset, sizes, source.strides), tuple(start)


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
    source, (order, shape, where, mask, fits) = _located(op, source, indices, mask, active)
    is_plain = fits and mask is None
    part = read(source, where) if is_plain else read_box(source, where, shape, mask, padding, fits=fits)

    def as_vector(array: Array) -> Array:
        result_shape, rank = lane_shape(op.result.type), len(op.axes)
        array = array.transpose((*np.argsort(order), *range(len(order), array.ndim)))
        unit = [size if dim in order or dim >= rank else 1 for dim, size in enumerate(result_shape)]
        return repeated(array.reshape(unit), result_shape)

    result = part if _layout(op.permutation_map).is_plain else part.moved(as_vector)
    if active is not None and passthru is not None:
        return choose(as_vector(active.data.reshape(shape[: len(order)])), result, passthru)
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
    source, (order, shape, where, mask, fits) = _located(op, source, indices, mask, active)
    if not _layout(op.permutation_map).is_plain:
        permutation = (*order, *[dim for dim in range(vector.data.ndim) if dim not in order])
        vector = vector.moved(lambda array: array.transpose(permutation).reshape(shape))
    if fits and mask is None:
        return write(source, where, vector)
    return write_box(source, where, mask, vector, fits=fits)
