"""The ops that change or ask for a shape, which memrefs and tensors share."""

from dataclasses import replace
from functools import reduce

from xdsl.ir import Operation, SSAValue

from vecdialect.backend.llvm.buffers import View, view_of
from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.types import MAX_UNRANKED_RANK, is_unranked, refuse
from vecdialect.backend.llvm.values import Parts, Value, index
from vecdialect.definition.reassociation import Collapse, Expand
from vecdialect.definition.shaped import Cast, Dim, Reshape
from vecdialect.ir.types import DYNAMIC, rank_of, shape_of


def _rank(e: Emitter, value: SSAValue) -> Value:
    return e.parts(value)[2] if is_unranked(value.type) else index(rank_of(value.type))


def ranked(e: Emitter, value: SSAValue, rank: int, *, exactly: bool = True) -> View:
    """A view of this rank. The dimensions that an unranked memref lacks have size 1."""
    if exactly:
        e.check_equal(_rank(e, value), rank, f"the memref does not have rank {rank}")
    return view_of(e, value, rank)


def cast(e: Emitter, op: Cast) -> Parts:
    type = op.dest.type
    if is_unranked(op.dest.type):
        return e.parts(op.source) if is_unranked(op.source.type) else view_of(e, op.source).parts(e, type)
    view = ranked(e, op.source, rank_of(type))
    for size, wanted in zip(view.sizes, shape_of(type)):
        if wanted != DYNAMIC:
            e.check_equal(size, wanted, "casts to a shape that the value does not have")
    return view.parts(e, type)


def rank(e: Emitter, op: Operation) -> Parts:
    return [_rank(e, op.operands[0])]


def dimension(e: Emitter, op: Dim) -> Parts:
    sizes, which = view_of(e, op.source, MAX_UNRANKED_RANK).sizes, e[op.index]
    if which.number is not None and 0 <= which.number < len(sizes):
        return [sizes[which.number]]
    size = index(0)
    for i, candidate in enumerate(sizes):
        size = e.select(e.compare("eq", which, i), candidate, size)
    return [size]


def _check_count(e: Emitter, before: Parts, after: Parts) -> None:
    old, new = (reduce(e.mul, sizes, index(1)) for sizes in (before, after))
    e.check_equal(old, new, "the new shape has another number of elements")


def reshape(e: Emitter, op: Reshape) -> Parts:
    source, shape = view_of(e, op.source, MAX_UNRANKED_RANK), view_of(e, op.shape)
    if (count := shape.sizes[0].number) is None:
        raise refuse(op.shape.type, "leaves the rank open")
    sizes = [e.resize(shape.read(e, [i])[0], "i64", signed=True) for i in range(count)]
    _check_count(e, list(source.sizes), sizes)
    return View.dense(e, source.element, source.address(e), sizes).parts(e, op.result.type)


def collapse(e: Emitter, op: Collapse) -> Parts:
    """A group moves by the stride of its last dimension whose size is not 1."""
    source = view_of(e, op.src)
    sizes = [reduce(e.mul, (source.sizes[i] for i in group), index(1)) for group in op.groups]
    strides: Parts = []
    for first, *others in op.groups:
        stride = source.strides[first]
        for i in others:
            size = source.sizes[i]
            if size.number is None:
                stride = e.select(e.compare("eq", size, 1), stride, source.strides[i])
            elif size.number != 1:
                stride = source.strides[i]
        strides.append(stride)
    return replace(source, sizes=sizes, strides=strides).parts(e, op.result.type)


def expand(e: Emitter, op: Expand) -> Parts:
    source, sizes = view_of(e, op.src), e.all(op.output_sizes)
    strides = [index(1)] * len(sizes)
    for group, size, stride in zip(op.groups, source.sizes, source.strides):
        _check_count(e, [size], [sizes[i] for i in group])
        for i in reversed(group):
            strides[i], stride = stride, e.mul(stride, sizes[i])
    return replace(source, sizes=sizes, strides=strides).parts(e, op.result.type)
