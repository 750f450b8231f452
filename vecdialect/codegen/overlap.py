"""Tests at run time whether two memrefs share memory, and copies the one that is read if they do."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import compress
from typing import NamedTuple

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, SSAValue

from vecdialect.analysis.aliasing import are_distinct
from vecdialect.dialects import memref
from vecdialect.dialects.memref.types import memref_like
from vecdialect.ir.internals import defining_op
from vecdialect.ir.layouts import has_identity_layout, strided_layout, strides_and_offset
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, element_of, is_vector, shape_of
from vecdialect.rewriting.builder import Builder, Condition, Index, Values


class Placement(NamedTuple):
    """Where the elements of a strided memref lie, counted in elements from its aligned pointer."""

    offset: Index
    sizes: list[Index]
    strides: list[Index]

    @staticmethod
    def of(b: Builder, buffer: SSAValue) -> "Placement":
        strided = strides_and_offset(buffer.type)
        assert strided is not None
        numbers: list[Index] = [strided[1], *strided[0]]
        if DYNAMIC in numbers:
            found = defining_op(b.pure(memref.ExtractStridedMetaDataOp, buffer))
            assert isinstance(found, memref.ExtractStridedMetaDataOp)
            values = (found.offset, *found.strides)
            numbers = [value if number == DYNAMIC else number for number, value in zip(numbers, values)]
        return Placement(numbers[0], b.sizes(buffer), numbers[1:])

    def reach(self, b: Builder) -> tuple[Index, Index]:
        """From the first element, the distance to the lowest one and to just past the highest."""
        low, high = 0, 1
        for size, stride in zip(self.sizes, self.strides):
            distance = b.mul(b.max(b.sub(size, 1), 0), stride)
            if not isinstance(stride, int) or stride < 0:
                low = b.add(low, b.min(distance, 0))
            high = b.add(high, distance if isinstance(stride, int) and stride >= 0 else b.max(distance, 0))
        return low, high


def element_address(b: Builder, buffer: SSAValue, offset: Index) -> Index:
    """In bytes, of the element that lies `offset` elements past the aligned pointer."""
    pointer = b.pure(memref.ExtractAlignedPointerAsIndexOp, buffer)
    return b.add(pointer, b.mul(offset, storage_bytes(element_of(buffer.type))))


def may_overlap(b: Builder, first: SSAValue, second: SSAValue) -> Condition:
    """Whether the address ranges of two memrefs meet. Those of two blocks that lie side by side do."""
    if are_distinct(first, second):
        return False
    if first is second or not all(map(_has_address_range, (first.type, second.type))):
        return True
    (start, stop), (other_start, other_stop) = _address_range(b, first), _address_range(b, second)
    return b.both(b.less(start, other_stop), b.less(other_start, stop))


def _has_address_range(type: Attribute) -> bool:
    """The bytes that a vector takes in memory are the target's to choose."""
    return strides_and_offset(type) is not None and not is_vector(element_of(type))


def _address_range(b: Builder, buffer: SSAValue) -> list[Index]:
    if has_identity_layout(buffer.type):
        return [element_address(b, buffer, end) for end in (0, reduce(b.mul, b.sizes(buffer), 1))]
    placement = Placement.of(b, buffer)
    return [element_address(b, buffer, b.add(placement.offset, end)) for end in placement.reach(b)]


def _copy_elements(b: Builder, source: SSAValue, target: SSAValue) -> None:
    if has_identity_layout(source.type):
        b.emit(memref.CopyOp(source, target))
        return
    # MLIR would call its runtime library for a strided copy.
    for at in b.nest(b.sizes(source)):
        b.store_scalar(b.load_scalar(source, at), target, at)


@contextmanager
def copied_if(
    b: Builder,
    overlaps: Condition,
    buffers: Values,
    *,
    copy: Callable[[Builder, SSAValue, SSAValue], None] = _copy_elements,
    before_copies: Callable[[], None] | None = None,
    use_stack: bool = True,
) -> Generator[dict[SSAValue, SSAValue]]:
    """Gives for each buffer the one to read: itself, or if `overlaps` a copy that is freed afterwards.

    Both have one type, so the code that reads them is built once.
    """
    originals = buffers if overlaps is True else [_with_any_offset(b, buffer) for buffer in buffers]
    on_heap: list[bool] = []

    def allocate(type: MemRefType, sizes: Sequence[Index]) -> SSAValue:
        slot = b.stack.slot(type) if use_stack else None
        on_heap.append(slot is None)
        dynamic = [size for size, known in zip(sizes, shape_of(type)) if known == DYNAMIC]
        return slot or b.placed(memref.AllocOp(type, b.indices(dynamic), alignment=CACHE_LINE))

    def copies() -> Iterator[SSAValue]:
        if before_copies is not None:
            before_copies()
        for buffer in originals:
            if overlaps is True or has_identity_layout(buffer.type):
                target = allocate(memref_like(buffer.type, shape_of(buffer.type)), b.sizes(buffer))
            else:
                target = _laid_out_like(b, buffer, allocate)
            copy(b, buffer, target)
            yield target

    chosen = b.branch(overlaps, copies, lambda: originals)
    yield dict(zip(buffers, chosen))
    for _ in b.when(any(on_heap) and overlaps):
        for buffer in compress(chosen, on_heap):
            is_view = not has_identity_layout(buffer.type)
            b.emit(memref.DeallocOp(b.pure(memref.ExtractStridedMetaDataOp, buffer) if is_view else buffer))


def _with_any_offset(b: Builder, buffer: SSAValue) -> SSAValue:
    """`buffer` in a type that a copy can have too."""
    strided = strides_and_offset(buffer.type)
    if has_identity_layout(buffer.type) or strided is None or strided[1] == DYNAMIC:
        return buffer
    type = memref_like(buffer.type, shape_of(buffer.type), strided_layout(strided[0], DYNAMIC))
    return b.emit(memref.CastOp(buffer, type)).results[0]


def _laid_out_like(
    b: Builder, buffer: SSAValue, allocate: Callable[[MemRefType, Sequence[Index]], SSAValue]
) -> SSAValue:
    """New memory with the strides and the type of `buffer`."""
    placement = Placement.of(b, buffer)
    low, high = placement.reach(b)
    length = b.sub(high, low)
    space = allocate(memref_like(buffer.type, [length if isinstance(length, int) else DYNAMIC]), [length])
    view = b.placed(
        memref.ReinterpretCastOp(space, b.index(b.sub(0, low)), placement.sizes, placement.strides)
    )
    return view if view.type == buffer.type else b.placed(memref.CastOp(view, buffer.type))
