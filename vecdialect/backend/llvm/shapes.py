"""The ops that change or ask for a shape, which memrefs and tensors share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.backend.llvm.buffers import View, check_sizes, view_of
from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.types import MAX_UNRANKED_RANK, is_unranked, layout_of, refuse
from vecdialect.backend.llvm.values import Parts, Value, index
from vecdialect.definition.reassociation import Collapse, Expand
from vecdialect.definition.shaped import Cast, Dim, Reshape
from vecdialect.ir.types import DYNAMIC, is_memref, rank_of, shape_of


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
    return as_type(e, ranked(e, op.source, rank_of(type)), type)


def as_type(e: Emitter, view: View, type: Attribute) -> Parts:
    """Checks what a ranked `type` fixes."""
    _check_shape(e, view.sizes, type)
    if is_memref(type):
        _check_layout(e, view, type)
    return view.parts(e, type)


def _check_shape(e: Emitter, sizes: Sequence[Value], type: Attribute) -> None:
    for size, wanted in zip(sizes, shape_of(type)):
        if wanted != DYNAMIC:
            e.check_equal(size, wanted, "casts to a shape that the value does not have")


def _check_unless_empty(e: Emitter, view: View, faults: Parts, message: str) -> None:
    if faults:
        is_wrong = reduce(partial(e.binary, "or"), faults)
        excuses = (e.compare("eq", size, 0) for size in view.sizes)
        e.check(reduce(partial(e.binary, "or"), excuses, e.binary("xor", is_wrong, 1)), message)


def _check_layout(e: Emitter, view: View, type: Attribute) -> None:
    """The stride of a dimension of size 1 is never used."""
    offset, *fields = layout_of(type)
    places = [(index(2), view.offset, offset), *zip(view.sizes, view.strides, fields[len(view.sizes) :])]
    faults = [
        e.binary("and", e.compare("ne", actual, wanted), e.compare("ne", size, 1))
        for size, actual, wanted in places
        if wanted not in (DYNAMIC, actual.number)
    ]
    _check_unless_empty(e, view, faults, "casts to a layout that the memref does not have")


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


def _count(e: Emitter, sizes: Iterable[Value]) -> Value:
    return reduce(partial(e.saturated, "mul"), sizes, index(1))


def _check_count(e: Emitter, before: Parts, after: Parts) -> None:
    check_sizes(e, after)
    old, new = _count(e, before), _count(e, after)
    e.check_equal(old, new, "the new shape has another number of elements")


def reshape(e: Emitter, op: Reshape) -> Parts:
    source, shape = view_of(e, op.source, MAX_UNRANKED_RANK), view_of(e, op.shape)
    if (count := shape.sizes[0].number) is None:
        raise refuse(op.shape.type, "leaves the rank open")
    sizes = [e.resize(shape.read(e, [i])[0], "i64", signed=True) for i in range(count)]
    _check_count(e, list(source.sizes), sizes)
    view, type = View.dense(e, source.element, source.address(e), sizes, source.allocation), op.result.type
    return view.parts(e, type) if is_unranked(type) else as_type(e, view, type)


def collapse(e: Emitter, op: Collapse) -> Parts:
    """A group moves by the stride of its last dimension whose size is not 1."""
    source = view_of(e, op.src)
    sizes = [_count(e, (source.sizes[i] for i in group)) for group in op.groups]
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
    if is_memref(op.src.type):
        gaps = [gap for group, stride in zip(op.groups, strides) for gap in _gaps(e, source, group, stride)]
        _check_unless_empty(e, source, gaps, "the dimensions are not contiguous")
    return replace(source, sizes=sizes, strides=strides).parts(e, op.result.type)


def _gaps(e: Emitter, source: View, group: Sequence[int], stride: Value) -> Iterator[Value]:
    """For each dimension of a group that is in doubt, whether it fails to follow on from those inside it."""
    for i in reversed(group):
        if source.strides[i] != stride and source.sizes[i].number != 1:
            yield e.binary(
                "and", e.compare("ne", source.strides[i], stride), e.compare("ne", source.sizes[i], 1)
            )
        stride = e.saturated("mul", stride, source.sizes[i])


def expand(e: Emitter, op: Expand) -> Parts:
    source, sizes = view_of(e, op.src), e.all(op.output_sizes)
    _check_shape(e, sizes, op.result.type)
    strides = [index(1)] * len(sizes)
    for group, size, stride in zip(op.groups, source.sizes, source.strides):
        _check_count(e, [size], [sizes[i] for i in group])
        for i in reversed(group):
            strides[i], stride = stride, e.mul(stride, sizes[i])
    return replace(source, sizes=sizes, strides=strides).parts(e, op.result.type)
