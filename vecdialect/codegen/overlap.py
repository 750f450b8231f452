"""Whether two memrefs share memory: decided while compiling where that is possible, else at run time."""

from typing import NamedTuple

from xdsl.ir import Block, SSAValue

from vecdialect.dialects import func, memref
from vecdialect.ir.internals import defining_op
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import DYNAMIC, element_of
from vecdialect.rewriting.builder import Builder, Condition, Index

_VIEWS = (
    memref.AssumeAlignmentOp,
    memref.CastOp,
    memref.CollapseShapeOp,
    memref.ExpandShapeOp,
    memref.ReinterpretCastOp,
    memref.SubviewOp,
    memref.TransposeOp,
    memref.ViewOp,
)


def _source(view: SSAValue) -> SSAValue:
    seen: set[SSAValue] = set()
    while isinstance(op := defining_op(view), _VIEWS) and view not in seen:
        seen.add(view)
        view = op.operands[0]
    return view


def _is_argument(value: SSAValue) -> bool:
    block = value.owner
    return (
        isinstance(block, Block) and block.prev_block is None and isinstance(block.parent_op(), func.FuncOp)
    )


def are_distinct(first: SSAValue, second: SSAValue) -> bool:
    """Whether two memrefs come from different allocations, whatever the function is called with."""
    sources = _source(first), _source(second)
    one, other = makers = defining_op(sources[0]), defining_op(sources[1])
    if sources[0] is sources[1]:
        return False
    if isinstance(one, memref.GetGlobalOp) and isinstance(other, memref.GetGlobalOp):
        return one.properties["name"] != other.properties["name"]
    if isinstance(one, memref.DistinctObjectsOp) and one is other:
        return True
    fresh = [isinstance(op, memref.AllocOp | memref.AllocaOp) for op in makers]
    older = [isinstance(op, memref.GetGlobalOp) or _is_argument(x) for op, x in zip(makers, sources)]
    return any(fresh) and all(new or old for new, old in zip(fresh, older))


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
        return Placement(numbers[0], [b.size(buffer, axis) for axis in range(len(numbers) - 1)], numbers[1:])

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
    if first is second or None in (strides_and_offset(first.type), strides_and_offset(second.type)):
        return True
    (start, stop), (other_start, other_stop) = _address_range(b, first), _address_range(b, second)
    return b.both(b.less(start, other_stop), b.less(other_start, stop))


def _address_range(b: Builder, buffer: SSAValue) -> list[Index]:
    placement = Placement.of(b, buffer)
    return [element_address(b, buffer, b.add(placement.offset, end)) for end in placement.reach(b)]
