"""Pointers, and the structs through which they become memrefs."""

from typing import Any

import numpy as np
from xdsl.dialects import llvm as ops
from xdsl.ir import Attribute

from vecdialect.ir.constants import ints
from vecdialect.ir.types import element_of, is_float, lane_count
from vecdialect.semantics.core.buffers import Aggregate, Buffer, MemRef, Pointer, RuntimeValue, row_major
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Subscript, Subscripts
from vecdialect.semantics.core.rounding import round_to
from vecdialect.semantics.core.scalars import dtype_of, from_bits, is_integral, to_bits, wrap
from vecdialect.semantics.core.scopes import next_moment
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, checked_shape, lane_shape, poison_of


@semantics
def constant(op: ops.ConstantOp) -> Lanes:
    """The attribute may be of another type than the result, such as `index` for `i64`."""
    given: Any = getattr(op.value, "type", op.result.type)
    source, target = element_of(given), element_of(op.result.type)
    data = lanes_of(op.value, given).data.reshape(lane_shape(op.result.type))
    if is_integral(source) != is_integral(target):
        return Lanes(from_bits(to_bits(data, source), target))
    if is_float(source):
        return Lanes(round_to(data, target))
    return Lanes(wrap(data, target))  # an `i1` is 0 or 1


def _is_aggregate(type: Attribute) -> bool:
    return isinstance(type, ops.LLVMStructType | ops.LLVMArrayType)


@semantics
def undef(op: ops.UndefOp) -> RuntimeValue:
    return Aggregate({}) if _is_aggregate(op.res.type) else poison_of(op.res.type)


@semantics
def insertvalue(op: ops.InsertValueOp, container: Aggregate, value: RuntimeValue) -> Aggregate:
    def updated(whole: RuntimeValue | None, position: tuple[int, ...]) -> Aggregate:
        fields = whole.fields if isinstance(whole, Aggregate) else {}
        first, rest = position[0], position[1:]
        return Aggregate(fields | {first: updated(fields.get(first), rest) if rest else value})

    return updated(container, ints(op.position))


@semantics
def extractvalue(op: ops.ExtractValueOp, container: Aggregate) -> RuntimeValue:
    unset = Aggregate({}) if _is_aggregate(op.res.type) else None
    return container.at(ints(op.position)) or unset or poison_of(op.res.type)


def _size_in_bytes(type: Attribute) -> int:
    if isinstance(type, ops.LLVMArrayType):
        return type.size.data * _size_in_bytes(type.type)
    return dtype_of(element_of(type)).itemsize << (lane_count(type) - 1).bit_length()


@semantics
def getelementptr(op: ops.GEPOp, ptr: Pointer, ssa_indices: Subscripts) -> Pointer:
    given = iter(ssa_indices)
    offset, type = ptr.offset, op.elem_type
    for depth, entry in enumerate(ints(op.rawConstantIndices)):
        if depth:
            if not isinstance(type, ops.LLVMArrayType):
                raise Unsupported("only arrays can be indexed into")
            type = type.type
        offset += (next(given) if entry == ops.GEP_USE_SSA_VAL else entry) * _size_in_bytes(type)
    return Pointer(ptr.buffer, offset)


@semantics
def alloca(op: ops.AllocaOp, size: Subscript) -> Pointer:
    if size < 0:
        raise UndefinedBehaviour("the size is negative")
    buffer = Buffer(np.zeros(checked_shape([size * _size_in_bytes(op.elem_type)]), np.uint8))
    buffer.can_be_freed, buffer.on_stack_since = False, next_moment()
    return Pointer(buffer)


def _pointee(ptr: Pointer, type: Attribute) -> MemRef:
    return ptr.as_memref(element_of(type), lane_shape(type), row_major(lane_shape(type)))


@semantics
def load(op: ops.LoadOp, ptr: Pointer) -> Lanes:
    return _pointee(ptr, op.results[0].type).read()


@semantics
def store(op: ops.StoreOp, value: Lanes, ptr: Pointer) -> None:
    _pointee(ptr, op.value.type).write((...,), value)
