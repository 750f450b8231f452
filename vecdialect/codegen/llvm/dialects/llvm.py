"""The few ops of MLIR's llvm dialect that matrix code uses: pointers, structs and multiply-adds."""

from xdsl.dialects import llvm as stock
from xdsl.ir import Attribute

from vecdialect.codegen.llvm.buffers import load, store
from vecdialect.codegen.llvm.emitter import Emitter, emits, types_of_parts
from vecdialect.codegen.llvm.lanewise import fastmath_of, lanewise
from vecdialect.codegen.llvm.types import (
    CannotCompile,
    is_number,
    members_of,
    part_types,
    scalar_type,
    size_in_memory,
)
from vecdialect.codegen.llvm.values import Parts, Value, zero
from vecdialect.companions import llvm
from vecdialect.ir.constants import ints


@lanewise
def multiply_add(e: Emitter, op: llvm.FMAOp | llvm.FMulAddOp, a: Value, b: Value, c: Value) -> Value:
    return e.intrinsic("fma", a, b, c, flags=fastmath_of(op))


@emits
def undefined(e: Emitter, op: stock.UndefOp) -> Parts:
    return list(map(zero, part_types(op.results[0].type)))


def _first_part(type: Attribute, position: tuple[int, ...], member: Attribute) -> int:
    start = 0
    for i in position:
        members = members_of(type) or []
        if not 0 <= i < len(members):
            raise CannotCompile("its position is out of range")
        start, type = start + len(types_of_parts(members[:i])), members[i]
    if type != member:
        raise CannotCompile("the member has another type")
    return start


@emits
def insert_value(e: Emitter, op: stock.InsertValueOp) -> Parts:
    parts, member = e.parts(op.container), e.parts(op.value)
    start = _first_part(op.container.type, ints(op.position), op.value.type)
    parts[start : start + len(member)] = member
    return parts


@emits
def element_pointer(e: Emitter, op: stock.GEPOp) -> Parts:
    indices = ints(op.rawConstantIndices)
    if len(indices) != 1 or not is_number(op.elem_type):
        raise CannotCompile("it must take one index, over integers or floats")
    distance = e.resize(e[op.ssa_indices[0]], "i64", signed=True) if op.ssa_indices else indices[0]
    return [e.advance(e[op.ptr], distance, f"[{size_in_memory(op.elem_type)} x i8]")]


@emits
def address(e: Emitter, op: stock.PtrToIntOp) -> Parts:
    return [e.cast("ptrtoint", e[op.operands[0]], scalar_type(op.results[0].type))]


@emits
def load_from(e: Emitter, op: stock.LoadOp) -> Parts:
    return load(e, op.results[0].type, e[op.ptr], volatile="volatile_" in op.properties)


@emits
def store_to(e: Emitter, op: stock.StoreOp) -> None:
    store(e, op.value.type, e[op.ptr], e.parts(op.value), volatile="volatile_" in op.properties)
