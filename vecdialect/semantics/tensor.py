"""The tensor dialect, but for the ops that have regions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from vecdialect.dialects import tensor as ops
from vecdialect.ir.constants import ints
from vecdialect.ir.types import Shape, element_of, rank_of, shape_of
from vecdialect.semantics.core.access import element_at, read, write
from vecdialect.semantics.core.operands import Subscript, Subscripts, defined
from vecdialect.semantics.core.scalars import Array, from_bits, to_bits
from vecdialect.semantics.core.shaped import (
    Slice,
    collapsed_sizes,
    dimension,
    extents,
    listed_sizes,
    require_same_sizes,
    require_sizes,
)
from vecdialect.semantics.core.symbolic import ub_if
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import (
    Lanes,
    element_shape,
    fill_in,
    index_value,
    iotas,
    joined,
    poison_of,
    splat,
)


def _reshaped(tensor: Lanes, sizes: Sequence[int], type: Attribute) -> Lanes:
    return tensor.reshaped((*sizes, *element_shape(element_of(type))))


@semantics
def empty(op: ops.EmptyOp, dynamic_sizes: Subscripts) -> Lanes:
    return poison_of(op.tensor.type, require_sizes(fill_in(shape_of(op.tensor.type), dynamic_sizes)))


@semantics
def splat_tensor(op: ops.SplatOp, input: Lanes, dynamicSizes: Subscripts) -> Lanes:
    return splat(input, require_sizes(fill_in(shape_of(op.result.type), dynamicSizes)))


@semantics
def from_elements(op: ops.FromElementsOp, elements: Sequence[Lanes]) -> Lanes:
    type = op.result.type
    return _reshaped(joined(np.stack, elements), shape_of(type), type) if elements else poison_of(type)


@semantics
def concat(op: ops.ConcatOp, inputs: Sequence[Lanes]) -> Lanes:
    axis, first = op.dim.value.data, inputs[0].data.shape
    for shape in (tensor.data.shape for tensor in inputs):
        require_same_sizes(shape[:axis] + shape[axis + 1 :], first[:axis] + first[axis + 1 :])
    result = joined(lambda arrays: np.concatenate(arrays, axis), inputs)
    require_sizes(extents(result, op.result.type), op.result.type)
    return result


@semantics
def extract(op: ops.ExtractOp, tensor: Lanes, indices: Subscripts) -> Lanes:
    return read(tensor, element_at(tensor, indices))


@semantics
def insert(op: ops.InsertOp, scalar: Lanes, dest: Lanes, indices: Subscripts) -> Lanes | None:
    return write(dest, element_at(dest, indices), scalar)


@semantics
def dim(op: ops.DimOp, source: Lanes, index: Subscript) -> Lanes:
    return dimension(extents(source, op.source.type), index)


@semantics
def rank(op: ops.RankOp, source: Lanes) -> Lanes:
    return index_value(len(extents(source, op.source.type)))


@semantics
def cast(op: ops.CastOp, source: Lanes) -> Lanes:
    require_sizes(extents(source, op.source.type), op.dest.type)
    return source


@semantics
def bitcast(op: ops.BitcastOp, source: Lanes) -> Lanes:
    require_sizes(source.data.shape, op.dest.type)
    bits = to_bits(source.data, element_of(op.source.type))
    return Lanes(from_bits(bits, element_of(op.dest.type)), source.poison)


@semantics
def reshape(op: ops.ReshapeOp, source: Lanes, shape: Lanes) -> Lanes:
    type = op.result.type
    return _reshaped(source, listed_sizes(shape, extents(source, type), type), type)


@semantics
def collapse_shape(op: ops.CollapseShapeOp, src: Lanes) -> Lanes:
    return _reshaped(src, collapsed_sizes(src.shape, op.groups), op.result.type)


@semantics
def expand_shape(op: ops.ExpandShapeOp, src: Lanes, dynamic_output_shape: Subscripts) -> Lanes:
    sizes = require_sizes(fill_in(op.static_shape, dynamic_output_shape), op.result.type)
    require_same_sizes(collapsed_sizes(sizes, op.groups), extents(src, op.src.type))
    return _reshaped(src, sizes, op.result.type)


def _numpy_index(box: Slice) -> tuple[Any, ...]:
    if all(type(stride) is int and stride > 0 for stride in box.strides):
        return tuple(slice(first, first + size * step, step) for first, size, step in zip(*box))
    return tuple(first + iota * step for first, iota, step in zip(box.offsets, iotas(box.sizes), box.strides))


@semantics
def extract_slice(
    op: ops.ExtractSliceOp, source: Lanes, offsets: Subscripts, sizes: Subscripts, strides: Subscripts
) -> Lanes:
    box = Slice.of(op, offsets, sizes, strides).inside(source.shape)
    return _reshaped(read(source, _numpy_index(box)), [box.sizes[axis] for axis in op.kept], op.result.type)


@semantics
def insert_slice(
    op: ops.InsertSliceOp | ops.ParallelInsertSliceOp,
    source: Lanes,
    dest: Lanes,
    offsets: Subscripts,
    sizes: Subscripts,
    strides: Subscripts,
) -> Lanes | None:
    box = Slice.of(op, offsets, sizes, strides).inside(dest.shape)
    require_same_sizes(extents(source, op.source.type), [box.sizes[axis] for axis in op.kept])
    return write(dest, _numpy_index(box), _reshaped(source, box.sizes, op.dest.type))


def _picked(indices: Lanes, dims: Shape, sizes: Shape) -> tuple[Array, ...]:
    """The NumPy index of the slices of size 1 in `dims` that start at each row of `indices`."""
    starts = defined(indices, "an index").astype(np.int64)
    outside = (starts < 0) | (starts >= np.array([sizes[axis] for axis in dims]))
    ub_if(outside, "an index is out of bounds of sizes {}", sizes)
    where = list(np.indices(sizes, sparse=True))
    for column, axis in enumerate(dims):
        where[axis] = starts[..., column].reshape(starts.shape[:-1] + (1,) * len(sizes))
    return tuple(where)


@semantics
def gather(op: ops.GatherOp, source: Lanes, indices: Lanes) -> Lanes:
    dims, batch = ints(op.gather_dims), indices.data.ndim - 1
    slices = read(source, _picked(indices, dims, extents(source, op.source.type)))
    if rank_of(op.result.type) == batch + rank_of(op.source.type):
        return slices
    return slices.moved(lambda array: array.squeeze(tuple(batch + axis for axis in dims)))


@semantics
def scatter(op: ops.ScatterOp, source: Lanes, dest: Lanes, indices: Lanes) -> Lanes | None:
    where = _picked(indices, ints(op.scatter_dims), extents(dest, op.dest.type))
    sizes = np.broadcast_shapes(*[index.shape for index in where])
    require_same_sizes(*([n for n in shape if n != 1] for shape in (sizes, extents(source, op.source.type))))
    return write(dest, where, _reshaped(source, sizes, op.dest.type))
