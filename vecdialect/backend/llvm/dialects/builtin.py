"""The casts between MLIR's types and those of the llvm dialect that they are lowered to."""

from xdsl.ir import Attribute, SSAValue

from vecdialect.backend.llvm.allocations import HIGH, LOW, Allocation
from vecdialect.backend.llvm.buffers import View, allocation_of, check_sizes, padded, unpadded, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.shapes import as_type
from vecdialect.backend.llvm.types import CannotCompile, members_of, size_in_memory
from vecdialect.backend.llvm.values import Parts, index
from vecdialect.dialects import llvm
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm.types import converted_type, descriptor_of, is_pointer, size_of
from vecdialect.ir.types import element_of, is_memref, is_vector, rank_of


@emits
def conversion_cast(e: Emitter, op: UnrealizedConversionCastOp) -> Parts:
    if op.operand_types == op.result_types:
        return e.parts(*op.inputs)
    if len(op.inputs) == 1:
        (value,), (target, *more) = op.inputs, op.result_types
        source = value.type
        if more:
            if is_pointer(element_of(source)) and is_memref(target) and rank_of(target) == 1:
                return _place(e, value, target)
        elif is_memref(source) and target == descriptor_of(source):
            view = view_of(e, value)
            return [*[view.base, *view.allocation] * 2, view.offset, *view.sizes, *view.strides]
        elif is_memref(target) and source == descriptor_of(target):
            rank = rank_of(target)
            base, record, key, offset, *lists = e.parts(value)[3:]
            view = View(element_of(target), base, offset, lists[:rank], lists[rank:], Allocation(record, key))
            check_sizes(e, view.sizes)
            return as_type(e, view, target)
        elif (converted_type(source) or source) == (converted_type(target) or target):
            old, new, rows = _lane_type(source), _lane_type(target), e.take(value)
            return rows if old == new else [padded(e, unpadded(e, row, old), new) for row in rows]
    raise CannotCompile("only the casts that lowering to the llvm dialect leaves are known")


def _lane_type(type: Attribute) -> Attribute:
    return _lane_type(members[0]) if (members := members_of(type)) else element_of(type)


def _place(e: Emitter, pointer: SSAValue, memref: Attribute) -> Parts:
    """A pointer's whole allocation, its index there, and for a vector of pointers the offset of each."""
    element, offsets = element_of(memref), Parts()
    if (unit := size_in_memory(element)).bit_count() > 1:
        raise CannotCompile("the size of an element is not a power of two")
    if is_vector(pointer.type):
        pointer, steps = _base_and_steps(pointer, element)
        offsets = [e.resize(e[steps], "i64", signed=True)]
    start, allocation, shift = e.parts(pointer)[0], allocation_of(e, pointer), unit.bit_length() - 1
    address = e.cast("ptrtoint", start, "i64")
    before = e.binary("ashr", e.binary("sub", address, allocation.field(e, LOW)), shift)
    after = e.binary("ashr", e.binary("sub", allocation.field(e, HIGH), address), shift)
    base, size = e.advance(start, e.mul(before, -unit)), e.intrinsic("smax", e.add(before, after), index(0))
    return [*View.dense(e, element, base, [size], allocation).parts(e, memref), before, *offsets]


def _base_and_steps(pointers: SSAValue, element: Attribute) -> tuple[SSAValue, SSAValue]:
    if isinstance(source := pointers.owner, llvm.GEPOp) and not is_vector(source.ptr.type):
        (steps, size), *others = source.steps()
        if not others and size == size_of(element) and not isinstance(steps, int):
            return source.ptr, steps
    raise CannotCompile("a vector of pointers must be one pointer plus a vector of indices")
