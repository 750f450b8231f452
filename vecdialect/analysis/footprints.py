"""Which elements of which memref a transfer touches, seen through subviews and casts."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from xdsl.dialects.builtin import MemRefType, UnrankedMemRefType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import MemoryEffect, RecursiveMemoryEffect

from vecdialect.analysis.aliasing import are_distinct
from vecdialect.analysis.linear import Linear
from vecdialect.analysis.ranges import Ranges
from vecdialect.dialects import memref
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of, defining_op, operands_of
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, is_scalable, per_attribute, rank_of, shape_of
from vecdialect.ops import TransferOp

# Indices that differ by less cannot meet by wrapping around.
_MAX_DISTANCE = 1 << 62
_MAX_VIEWS = 32


class Footprint(NamedTuple):
    """A box in `base` that holds all the elements touched."""

    base: SSAValue
    start: tuple[Linear, ...]
    extent: tuple[int, ...]
    axes: tuple[int | None, ...]
    """For each dimension of the vector, that of `base`."""
    is_exact: bool
    """Whether each lane goes to or comes from memory: none is masked off or padded."""

    def _distances(self, other: "Footprint") -> Iterator[tuple[int | None, int, int]]:
        """In each dimension, how far past this box the other starts, if that is known, and both extents."""
        for ours, theirs, size, other_size in zip(self.start, other.start, self.extent, other.extent):
            gap = theirs - ours
            yield None if gap.terms or abs(gap.constant) > _MAX_DISTANCE else gap.constant, size, other_size

    def is_apart_from(self, other: "Footprint") -> bool:
        gaps = self._distances(other) if self.base is other.base else ()
        return any(gap is not None and (gap >= size or -gap >= length) for gap, size, length in gaps)

    def covers(self, other: "Footprint") -> bool:
        gaps = self._distances(other)
        inside = all(gap is not None and 0 <= gap <= size - length for gap, size, length in gaps)
        return self.is_exact and self.base is other.base and inside

    def offset_of(self, other: "Footprint") -> list[int]:
        """Where a box that this one covers starts in it, along each dimension of the vector."""
        gaps = [gap or 0 for gap, _, _ in self._distances(other)]
        return [0 if axis is None else gaps[axis] for axis in self.axes]


@per_attribute
def _has_separate_elements(type: Attribute) -> bool:
    """Whether no two indices name one address, as they do with a stride of 0 or rows that overlap."""
    if has_identity_layout(type):
        return True
    layout = strides_and_offset(type)
    if layout is None or DYNAMIC in layout[0]:
        return False
    dims = sorted((abs(stride), size) for stride, size in zip(layout[0], shape_of(type)) if size != 1)
    nested = all(size != DYNAMIC and stride * size <= outer for (stride, size), (outer, _) in pairwise(dims))
    return nested and all(stride for stride, _ in dims)


def footprint_of(op: Operation, ranges: Ranges) -> Footprint | None:
    """None unless `op` is a transfer of a fixed number of elements of a memref."""
    if not isinstance(op, TransferOp) or not is_memref(op.source.type) or is_scalable(op.vector.type):
        return None
    if element_of(op.source.type) != element_of(op.vector.type):
        return None
    base: SSAValue = op.source
    start, axes = list(map(ranges.index, op.indices)), op.axes
    for _ in range(_MAX_VIEWS):
        view = defining_op(base)
        if isinstance(view, memref.SubviewOp) and all(step == 1 for step in view.box.strides):
            moves, kept = dict(zip(view.kept, start)), view.kept
            start = [ranges.index(offset) + moves.get(dim, 0) for dim, offset in enumerate(view.box.offsets)]
            axes = tuple(None if axis is None else kept[axis] for axis in axes)
        elif not (isinstance(view, memref.CastOp) and is_memref(view.source.type)):
            break
        base = view.source
    if not _has_separate_elements(base.type):
        return None
    lengths = dict(zip(axes, shape_of(op.vector.type)))
    extent = tuple(lengths.get(axis, 1) for axis in range(rank_of(base.type)))
    return Footprint(
        base, tuple(start), extent, axes, op.mask is None and all(op.inside) and not is_masked(op)
    )


def may_touch(op: Operation, box: Footprint, ways: Effect, ranges: Ranges) -> bool:
    """Whether `op`, or any op inside it, may do one of these `ways` to an element in `box`."""
    traits = op.get_traits_of_type(MemoryEffect) if op.regions else ()
    if traits and all(isinstance(trait, RecursiveMemoryEffect) for trait in traits):
        return any(may_touch(inner, box, ways, ranges) for inner in children_of(op))
    effects = effects_of(op)
    if not effects & ways:
        return False
    if (own := footprint_of(op, ranges)) is not None and own.is_apart_from(box):
        return False
    # An op that declares its effects has them on its operands. One that may do anything, on any memory.
    buffers = [x for x in operands_of(op) if isinstance(x.type, MemRefType | UnrankedMemRefType)]
    is_confined = bool(buffers) and not op.regions and Effect.UNKNOWN not in effects
    return not is_confined or not all(are_distinct(buffer, box.base) for buffer in buffers)
