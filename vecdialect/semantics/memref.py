"""The memref dialect, but for the ops that need a whole program: globals, addresses and regions."""

import math
from collections.abc import Sequence

from xdsl.dialects.vector import CombiningKindFlag as Kind
from xdsl.ir import Attribute

from vecdialect.dialects import memref as ops
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, shape_of
from vecdialect.semantics.core.access import element_at
from vecdialect.semantics.core.buffers import MemRef, RuntimeValue, is_empty, row_major
from vecdialect.semantics.core.combining import combine_lanes, pairwise
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import Subscript, Subscripts
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.scopes import next_moment
from vecdialect.semantics.core.shaped import (
    Slice,
    collapsed_sizes,
    dimension,
    listed_sizes,
    require_same_sizes,
    require_sizes,
)
from vecdialect.semantics.core.symbolic import certainly, pick, ub_unless
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, fill_in, index_value, scalar_of
from vecdialect.text.attribute_printer import printed

# Allocation


@semantics
def alloc(op: ops.AllocOp | ops.AllocaOp, dynamic_sizes: Subscripts, symbol_operands: Subscripts) -> MemRef:
    type = op.memref.type
    memref = MemRef.allocate(type, require_sizes(fill_in(shape_of(type), dynamic_sizes)), symbol_operands)
    memref.buffer.can_be_freed = isinstance(op, ops.AllocOp)
    if isinstance(op, ops.AllocaOp):
        memref.buffer.on_stack_since = next_moment()
    return memref


def free(memref: MemRef) -> None:
    whole = memref.buffer.base or memref.buffer
    if not whole.live:
        raise UndefinedBehaviour("the memory has already been freed")
    if not whole.can_be_freed:
        raise UndefinedBehaviour("the memory is not from 'memref.alloc'")
    whole.live = False


@semantics
def dealloc(op: ops.DeallocOp, memref: MemRef) -> None:
    free(memref)


@semantics
def realloc(op: ops.ReallocOp, source: MemRef, dynamic_size: Subscript | None) -> MemRef:
    sizes = shape_of(op.result.type) if dynamic_size is None else (dynamic_size,)
    result = MemRef.allocate(op.result.type, require_sizes(sizes))
    kept = (slice(min(*sizes, *source.sizes)),)
    result.write(kept, source.read(kept))
    free(source)
    return result


# Access


@semantics
def load(op: ops.LoadOp, memref: MemRef, indices: Subscripts) -> Lanes:
    return memref.read(element_at(memref, indices))


@semantics
def store(op: ops.StoreOp, value: Lanes, memref: MemRef, indices: Subscripts) -> None:
    memref.write(element_at(memref, indices), value)


@semantics
def copy(op: ops.CopyOp, source: MemRef, destination: MemRef) -> None:
    require_same_sizes(source.sizes, destination.sizes)
    destination.write((...,), source.read())


@semantics
def prefetch(op: ops.PrefetchOp) -> None:
    """A hint, which may point anywhere."""


_KINDS_RENAMED = {
    "addf": Kind.ADD,
    "addi": Kind.ADD,
    "mulf": Kind.MUL,
    "muli": Kind.MUL,
    "andi": Kind.AND,
    "ori": Kind.OR,
    "xori": Kind.XOR,
    "maxs": Kind.MAXSI,
    "maxu": Kind.MAXUI,
    "mins": Kind.MINSI,
    "minu": Kind.MINUI,
}


def atomic_kind(name: str) -> Kind | None:
    """The combining kind of an atomic update; None for `assign`."""
    return None if name == "assign" else _KINDS_RENAMED.get(name) or Kind(name)


@semantics
def atomic_rmw(op: ops.AtomicRMWOp, value: Lanes, memref: MemRef, indices: Subscripts) -> Lanes:
    old, kind = memref.read(element_at(memref, indices)), atomic_kind(op.kind_name)
    memref.write(
        indices, value if kind is None else combine_lanes(kind, memref.element, pairwise, old, value)
    )
    return old


# Queries


@semantics
def dim(op: ops.DimOp, source: MemRef, index: Subscript) -> Lanes:
    return dimension(source.sizes, index)


@semantics
def rank(op: ops.RankOp, source: MemRef) -> Lanes:
    return index_value(len(source.sizes))


@semantics
def extract_strided_metadata(op: ops.ExtractStridedMetaDataOp, source: MemRef) -> list[RuntimeValue]:
    base = MemRef(source.buffer, source.element, 0, (), ())
    return [base, *map(index_value, (source.offset, *source.sizes, *source.strides))]


@semantics
def assume_alignment(op: ops.AssumeAlignmentOp, memref: MemRef) -> MemRef:
    return memref


@semantics
def distinct_objects(op: ops.DistinctObjectsOp, memrefs: Sequence[MemRef]) -> Sequence[MemRef]:
    return memrefs


# Views


def require_type(memref: MemRef, type: Attribute) -> MemRef:
    require_sizes(memref.sizes, type)
    if is_memref(type) and (layout := strides_and_offset(type)) is not None:
        fits = layout[1] == DYNAMIC or memref.offset == layout[1]
        for size, stride, wanted in zip(memref.sizes, memref.strides, layout[0]):
            # The stride of a dimension of size 1 is never used.
            fits = fits & (wanted == DYNAMIC or (stride == wanted) | (size == 1))
        if fits is not True:
            details = memref.offset, memref.strides, printed(type)
            ub_unless(fits | is_empty(memref.sizes), "offset {} and strides {} do not fit '{}'", *details)
    return memref


@semantics
def cast(op: ops.CastOp | ops.MemorySpaceCastOp, source: MemRef) -> MemRef:
    return require_type(source, op.dest.type)


@semantics
def subview(
    op: ops.SubviewOp, source: MemRef, offsets: Subscripts, sizes: Subscripts, strides: Subscripts
) -> MemRef:
    box, kept = Slice.of(op, offsets, sizes, strides).inside(source.sizes), op.kept
    offset = source.offset + sum(first * stride for first, stride in zip(box.offsets, source.strides))
    steps = [box.strides[axis] * source.strides[axis] for axis in kept]
    return source.part(offset, [box.sizes[axis] for axis in kept], steps)


@semantics
def reinterpret_cast(
    op: ops.ReinterpretCastOp, source: MemRef, offsets: Subscripts, sizes: Subscripts, strides: Subscripts
) -> MemRef:
    box = Slice.of(op, offsets, sizes, strides)
    return MemRef(source.buffer, source.element, box.offsets[0], box.sizes, box.strides)


@semantics
def transpose(op: ops.TransposeOp, source: MemRef) -> MemRef:
    sizes, strides = ([entries[axis] for axis in op.order] for entries in (source.sizes, source.strides))
    return source.part(source.offset, sizes, strides)


@semantics
def reshape(op: ops.ReshapeOp, source: MemRef, shape: MemRef) -> MemRef:
    sizes = listed_sizes(shape, source.sizes, op.result.type)
    return MemRef(source.buffer, source.element, source.offset, sizes, row_major(sizes))


@semantics
def view(op: ops.ViewOp, source: MemRef, byte_shift: Subscript, sizes: Subscripts) -> MemRef:
    type = op.result.type
    buffer = source.buffer.retyped(dtype_of(scalar_of(type)), source.offset + byte_shift)
    shape = fill_in(shape_of(type), sizes)
    return MemRef(buffer, element_of(type), 0, shape, row_major(shape))


@semantics
def collapse_shape(op: ops.CollapseShapeOp, src: MemRef) -> MemRef:
    strides: list[int] = []
    for group in op.groups:
        # Dimensions of size 1 do not count. `stride` is that of the last one that does, so far.
        stride, count = src.strides[group[-1]], 1
        for axis in reversed(group):
            size, own = src.sizes[axis], src.strides[axis]
            if not certainly(own == stride * count):
                stride = pick((size != 1) & (count == 1), own, stride)
                contiguous = (size == 1) | (own == stride * count) | is_empty(src.sizes)
                ub_unless(contiguous, "dimensions {} are not contiguous", tuple(group))
            count = count * size
        strides.append(stride)
    return src.part(src.offset, collapsed_sizes(src.sizes, op.groups), strides)


@semantics
def expand_shape(op: ops.ExpandShapeOp, src: MemRef, output_shape: Subscripts) -> MemRef:
    sizes = require_sizes(fill_in(op.static_shape, output_shape), op.result.type)
    require_same_sizes(collapsed_sizes(sizes, op.groups), src.sizes)
    strides = [
        stride * math.prod(sizes[axis + 1 : group[-1] + 1])
        for group, stride in zip(op.groups, src.strides)
        for axis in group
    ]
    return src.part(src.offset, sizes, strides or [1] * len(sizes))
