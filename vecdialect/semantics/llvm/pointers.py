"""Addresses, loads and stores. A vector of pointers is an aggregate: a pointer, and each lane's distance."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.builtin import i1, i8
from xdsl.ir import Attribute

from vecdialect.dialects import llvm as ops
from vecdialect.dialects.llvm.memory import leaves
from vecdialect.dialects.llvm.types import has_size, is_aggregate, is_pointer, size_of
from vecdialect.ir.storage import is_packed, packed_bytes
from vecdialect.ir.types import INDEX, bit_width, element_of, is_vector, lane_count
from vecdialect.semantics.core.buffers import Aggregate, Buffer, MemRef, Pointer, RuntimeValue, row_major
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Subscript
from vecdialect.semantics.core.scalars import dtype_of, signed, wrap
from vecdialect.semantics.core.scopes import next_moment
from vecdialect.semantics.core.symbolic import as_int
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, checked_shape, joined, lane_shape
from vecdialect.semantics.llvm.values import member_of, with_member
from vecdialect.semantics.vector.bitcast import recut_lanes


def _require_size(type: Attribute) -> None:
    if not has_size(type):
        raise Unsupported("the size of its type is not known")


def _bytes_in(scalar: Attribute, size: int) -> int:
    """An integer of more than 64 bits is an object here, which takes a word whatever its width."""
    is_wide = not is_aggregate(scalar) and not is_pointer(scalar) and dtype_of(scalar).hasobject
    return size // size_of(scalar) * dtype_of(scalar).itemsize if is_wide else size


@semantics
def getelementptr(op: ops.GEPOp, ptr: Pointer, ssa_indices: Sequence[Lanes]) -> Pointer | Aggregate:
    _require_size(op.elem_type)
    if is_vector(op.ptr.type) or sum(is_vector(index.type) for index in op.ssa_indices) > 1:
        raise Unsupported("only one index may be a vector")
    given, offset, distances = iter(ssa_indices), ptr.offset, None
    for count, size in op.steps():
        unit = _bytes_in(element_of(op.elem_type), size)
        if isinstance(count, int):
            offset += count * unit
            continue
        lanes = next(given)
        lanes = Lanes(signed(lanes.data, element_of(count.type)), lanes.poison)
        if is_vector(count.type):
            distances = Lanes(lanes.data.astype(np.int64) * unit, lanes.poison)
        else:
            offset += lanes.number() * unit
    if not op.noWrapFlags.value.data:  # with a flag, an address that wraps is of no use
        offset = as_int(wrap(offset, INDEX))
    moved = Pointer(ptr.buffer, offset)
    return moved if distances is None else Aggregate({0: moved, 1: distances})


@semantics
def alloca(op: ops.AllocaOp, size: Subscript) -> Pointer:
    _require_size(op.elem_type)
    if size < 0:
        raise UndefinedBehaviour("the size is negative")
    buffer = Buffer(np.zeros(checked_shape([size * size_of(op.elem_type)]), np.uint8))
    buffer.can_be_freed, buffer.on_stack_since = False, next_moment()
    return Pointer(buffer)


def _pointees(ptr: Pointer, whole: Attribute) -> list[tuple[Sequence[int], Attribute, MemRef]]:
    """The position, the type and the memory of each scalar or vector in a value."""
    if is_aggregate(whole):
        _require_size(whole)
    found: list[tuple[Sequence[int], Attribute, MemRef]] = []
    for position, type, offset in leaves(whole):
        if is_pointer(element_of(type)):
            raise Unsupported("a pointer cannot be kept in memory")
        start = Pointer(ptr.buffer, ptr.offset + offset)
        element, shape = (
            (i8, (packed_bytes(type),)) if is_packed(type) else (element_of(type), lane_shape(type))
        )
        found.append((position, type, start.as_memref(element, shape, row_major(shape))))
    return found


def _unpacked(raw: Lanes, type: Attribute) -> Lanes:
    count = lane_count(type) * bit_width(element_of(type))
    return recut_lanes(recut_lanes(raw, i8, i1).moved(lambda bits: bits[:count]), i1, element_of(type))


def _packed(row: Lanes, type: Attribute) -> Lanes:
    bits = recut_lanes(row, element_of(type), i1)
    return recut_lanes(joined(np.concatenate, [bits, Lanes(np.zeros(-bits.data.size % 8, bool))]), i1, i8)


@semantics
def load(op: ops.LoadOp, ptr: Pointer) -> RuntimeValue:
    whole: RuntimeValue = Aggregate({})
    for position, type, memory in _pointees(ptr, op.result.type):
        member = memory.read()
        whole = with_member(whole, position, _unpacked(member, type) if is_packed(type) else member)
    return whole


@semantics
def store(op: ops.StoreOp, value: RuntimeValue, ptr: Pointer) -> None:
    for position, type, memory in _pointees(ptr, op.value.type):
        member = member_of(value, position, type)
        assert isinstance(member, Lanes)
        memory.write((...,), _packed(member, type) if is_packed(type) else member)
