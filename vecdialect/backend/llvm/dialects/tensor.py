"""Tensors, each in a dense buffer. `tensors` decides when one is reused or freed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from itertools import product

from vecdialect.backend.llvm import shapes
from vecdialect.backend.llvm.buffers import View, check_same_sizes, copy, sizes_of, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits, register
from vecdialect.backend.llvm.heap import allocate
from vecdialect.backend.llvm.tensors import duplicate, writable
from vecdialect.backend.llvm.values import Parts, Value, constant, index
from vecdialect.dialects import tensor
from vecdialect.ir.constants import ints
from vecdialect.ir.types import element_of, shape_of

register([tensor.CastOp, tensor.BitcastOp], shapes.cast)
register([tensor.DimOp], shapes.dimension)
register([tensor.RankOp], shapes.rank)
register([tensor.ReshapeOp], shapes.reshape)
register([tensor.CollapseShapeOp], shapes.collapse)
register([tensor.ExpandShapeOp], shapes.expand)


@emits
def empty(e: Emitter, op: tensor.EmptyOp) -> Parts:
    type = op.tensor.type
    return allocate(e, element_of(type), sizes_of(e, type, op.dynamic_sizes)).parts(e, type)


@emits
def splat(e: Emitter, op: tensor.SplatOp) -> Parts:
    type = op.result.type
    view = allocate(e, element_of(type), sizes_of(e, type, op.dynamicSizes))
    e.for_each(view.sizes, lambda point: view.write(e, point, e.parts(op.input)))
    return view.parts(e, type)


@emits
def from_elements(e: Emitter, op: tensor.FromElementsOp) -> Parts:
    type = op.result.type
    view = allocate(e, element_of(type), shape_of(type))
    for point, element in zip(product(*map(range, shape_of(type))), op.elements):
        view.write(e, point, e.parts(element))
    return view.parts(e, type)


@emits
def generate(e: Emitter, op: tensor.GenerateOp) -> Parts:
    type = op.result.type
    view = allocate(e, element_of(type), sizes_of(e, type, op.dynamic_sizes))
    e.for_each(view.sizes, lambda point: view.write(e, point, e.block(op.body.block, point)))
    return view.parts(e, type)


@emits
def pad(e: Emitter, op: tensor.PadOp) -> Parts:
    source, (low, high) = view_of(e, op.source), map(e.all, op.padding)
    for amount in (*low, *high):
        e.check(e.compare("sge", amount, 0), "the padding is negative")
    view = allocate(e, source.element, [_total(e, sizes) for sizes in zip(low, source.sizes, high)])

    def fill(point: Parts) -> None:
        beyond = (
            e.compare("uge", e.binary("sub", i, start), size)
            for i, start, size in zip(point, low, source.sizes)
        )
        with e.when(reduce(lambda a, b: e.binary("or", a, b), beyond, constant("i1", 0))):
            view.write(e, point, e.block(op.region.block, point))

    e.for_each(view.sizes, fill)
    copy(e, source, _box_at(e, view, low, source))
    return shapes.as_type(e, view, op.result.type)


def _total(e: Emitter, sizes: Iterable[Value]) -> Value:
    return reduce(partial(e.saturated, "add"), sizes)


def _box_at(e: Emitter, whole: View, offsets: Parts, part: View) -> View:
    return whole.box(e, offsets, list(part.sizes), [1] * len(offsets))


@emits
def concatenate(e: Emitter, op: tensor.ConcatOp) -> Parts:
    sources, axis = [view_of(e, source) for source in op.inputs], op.dim.value.data
    sizes = list(sources[0].sizes)
    sizes[axis] = _total(e, (source.sizes[axis] for source in sources))
    view, offsets = allocate(e, sources[0].element, sizes), [index(0)] * len(sizes)
    for source in sources:
        for dim in set(range(len(sizes))) - {axis}:
            e.check_equal(source.sizes[dim], sizes[dim], "the operands differ in shape")
        copy(e, source, _box_at(e, view, offsets, source))
        offsets[axis] = e.add(offsets[axis], source.sizes[axis])
    return shapes.as_type(e, view, op.result.type)


@emits
def extract(e: Emitter, op: tensor.ExtractOp) -> Parts:
    return view_of(e, op.tensor).read(e, e.all(op.indices))


@emits
def insert(e: Emitter, op: tensor.InsertOp) -> Parts:
    view = writable(e, op, op.dest)
    view.write(e, e.all(op.indices), e.parts(op.scalar))
    return view.parts(e, op.result.type)


@emits
def extract_slice(e: Emitter, op: tensor.ExtractSliceOp) -> Parts:
    part = view_of(e, op.source).box(e, *map(e.all, op.box)).dims(op.kept)
    return duplicate(e, part).parts(e, op.result.type)


@emits
def insert_slice(e: Emitter, op: tensor.InsertSliceOp | tensor.ParallelInsertSliceOp) -> Parts:
    """A parallel insertion changes its destination, which the tasks of a loop share."""
    source, view = view_of(e, op.source), writable(e, op, op.dest) if op.results else view_of(e, op.dest)
    target = view.box(e, *map(e.all, op.box)).dims(op.kept)
    check_same_sizes(e, source.sizes, target.sizes)
    copy(e, source, target)
    return view.parts(e, op.dest.type) if op.results else []


def _for_each_slice(
    e: Emitter,
    op: tensor.GatherOp | tensor.ScatterOp,
    whole: View,
    slices: View,
    move: Callable[[View, View], None],
) -> None:
    """Calls `move` on the part of `whole` at each row of coordinates, and on its place in `slices`."""
    coordinates = view_of(e, op.indices)
    dims = ints(op.gather_dims if isinstance(op, tensor.GatherOp) else op.scatter_dims)
    batch, free = len(coordinates.sizes) - 1, [dim for dim in range(len(whole.sizes)) if dim not in dims]
    keeps_units = len(slices.sizes) == batch + len(whole.sizes)
    inner = [batch + dim for dim in free] if keeps_units else range(batch, len(slices.sizes))

    check_same_sizes(e, slices.sizes[:batch], coordinates.sizes[:batch])
    check_same_sizes(e, slices.dims(inner).sizes, whole.dims(free).sizes)
    check_same_sizes(e, [slices.sizes[batch + dim] for dim in dims if keeps_units], [index(1)] * len(dims))

    def at(point: Parts) -> None:
        start = [index(0)] * len(whole.sizes)
        for i, dim in enumerate(dims):
            start[dim] = e.resize(coordinates.read(e, [*point, i])[0], "i64", signed=True)
            e.check(e.compare("ult", start[dim], whole.sizes[dim]), "an index is out of bounds")
        part = replace(whole, offset=whole.position(e, start)).dims(free)
        move(part, replace(slices, offset=slices.position(e, point)).dims(inner))

    e.for_each(coordinates.sizes[:-1], at)


@emits
def gather(e: Emitter, op: tensor.GatherOp) -> Parts:
    source, type, dims = view_of(e, op.source), op.result.type, ints(op.gather_dims)
    batch = list(view_of(e, op.indices).sizes[:-1])
    keeps_units = len(shape_of(type)) == len(batch) + len(source.sizes)
    sizes = [
        1 if dim in dims else size for dim, size in enumerate(source.sizes) if keeps_units or dim not in dims
    ]
    result = allocate(e, source.element, [*batch, *sizes])
    _for_each_slice(e, op, source, result, partial(copy, e))
    return result.parts(e, type)


@emits
def scatter(e: Emitter, op: tensor.ScatterOp) -> Parts:
    result = duplicate(e, view_of(e, op.dest))
    _for_each_slice(e, op, result, view_of(e, op.source), lambda part, source: copy(e, source, part))
    return result.parts(e, op.result.type)
