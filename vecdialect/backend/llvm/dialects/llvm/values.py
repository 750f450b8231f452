"""Aggregates, pointers, loads and stores, and calls."""

from collections.abc import Sequence

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import TensorType, i8
from xdsl.ir import Attribute, SSAValue

from vecdialect.backend.llvm import addresses, allocations, heap
from vecdialect.backend.llvm.buffers import allocation_of, load, padded, store, unpadded
from vecdialect.backend.llvm.calls import compiled_function
from vecdialect.backend.llvm.constants import define_buffer, dense_of
from vecdialect.backend.llvm.dialects import cf, func  # noqa: F401 (cf writes the branches) # pyright: ignore
from vecdialect.backend.llvm.emitter import SCRATCH, Emitter, emits, types_of_parts
from vecdialect.backend.llvm.types import (
    CannotCompile,
    members_of,
    part_types,
    refuse,
    scalar_type,
    size_in_memory,
)
from vecdialect.backend.llvm.values import Parts, Value, element_in, vector, zero
from vecdialect.dialects import llvm
from vecdialect.dialects.llvm.memory import leaves
from vecdialect.dialects.llvm.symbols import string_bytes
from vecdialect.dialects.llvm.types import has_size, size_of
from vecdialect.ir.constants import DenseConstant, ints, splat_element
from vecdialect.ir.storage import is_packed, packed_bytes
from vecdialect.ir.types import bit_width, element_of, lane_count


@emits
def undefined(e: Emitter, op: llvm.PoisonOp | llvm.UndefOp | llvm.ZeroOp) -> Parts:
    return list(map(zero, part_types(op.results[0].type)))


def _first_part(type: Attribute, position: Sequence[int]) -> int:
    start = 0
    for i in position:
        members = members_of(type) or []
        is_array = isinstance(type, stock.LLVMArrayType)
        start += i * len(part_types(members[0])) if is_array else len(types_of_parts(members[:i]))
        type = members[i]
    return start


@emits
def insert_value(e: Emitter, op: llvm.InsertValueOp) -> Parts:
    member, parts = e.parts(op.value), e.take(op.container)
    start = _first_part(op.container.type, ints(op.position))
    parts[start : start + len(member)] = member
    return parts


@emits
def extract_value(e: Emitter, op: llvm.ExtractValueOp) -> Parts:
    start = _first_part(op.container.type, ints(op.position))
    return e.parts(op.container)[start : start + len(part_types(op.res.type))]


def _sized(type: Attribute) -> Attribute:
    if not has_size(type):
        raise refuse(type, "has no known size")
    return type


@emits
def element_pointer(e: Emitter, op: llvm.GEPOp) -> Parts:
    pointer, *allocation = e.parts(op.ptr)
    _sized(op.elem_type)
    for count, size in op.steps():
        steps = e[count]
        if isinstance(count, SSAValue) and steps.element not in ("i32", "i64"):
            steps = e.resize(unpadded(e, steps, element_of(count.type)), "i64", signed=True)
        pointer = e.advance(pointer, steps, f"[{size} x i8]")
    return [pointer, *allocation]


@emits
def allocate_bytes(e: Emitter, op: llvm.AllocaOp) -> Parts:
    sizes = [e.resize(e[op.size], "i64", signed=True), size_of(_sized(op.elem_type))]
    view = heap.allocate(e, i8, sizes, chain=SCRATCH, recorded=True)
    return [view.base, *view.allocation]


@emits
def address_of(e: Emitter, op: llvm.AddressOfOp) -> Parts:
    found = e.unit.symbols.lookup(op, op.global_name)
    value = found.properties.get("value") if isinstance(found, llvm.GlobalOp) else None
    if (data := string_bytes(value)) is not None:
        value = DenseConstant.from_raw(TensorType(i8, [len(data)]), data)
    elif (scalar := splat_element(value)) is value and scalar is not None:
        value = DenseConstant.splat(TensorType(scalar.type, []), scalar)
    if found is None or value is None:
        raise CannotCompile("the global has no string or numbers as its value")
    type = dense_of(value).type
    base = define_buffer(e.unit, e.unit.symbol_of(found), type, value)
    size = size_in_memory(element_of(type)) * lane_count(type)
    return [base, *allocations.of_global(e, base, size, writable="constant" not in found.properties)]


@emits
def to_integer(e: Emitter, op: llvm.PtrToIntOp) -> Parts:
    addresses.expose(e, allocation_of(e, op.arg))
    type = op.result.type
    return [padded(e, e.cast("ptrtoint", e.parts(op.arg)[0], scalar_type(type)), type)]


@emits
def to_pointer(e: Emitter, op: llvm.IntToPtrOp) -> Parts:
    pointer = e.cast("inttoptr", unpadded(e, e[op.arg], op.arg.type), scalar_type(op.result.type))
    return [pointer, *addresses.allocation_at(e, pointer)]


@emits
def call(e: Emitter, op: llvm.CallOp) -> Parts:
    if op.callee is None or op.op_bundle_operands:
        raise CannotCompile("the call is indirect, or has operand bundles")
    if op.var_callee_type is not None and compiled_function(e, op, op.callee):
        raise CannotCompile("the callee is variadic")
    return func.call(e, op)


def _unpacked(e: Emitter, raw: Value, type: Attribute) -> Value:
    """Each lane's bits move to the low end of the integer that holds it."""
    scalar, (held,), bits = (
        element_of(type),
        part_types(type),
        e.cast("bitcast", raw, vector(8 * raw.lanes, "i1")),
    )
    width, room = bit_width(scalar), int(element_in(held)[1:])
    picks = [lane * width + min(bit, width - 1) for lane in range(lane_count(type)) for bit in range(room)]
    return padded(e, unpadded(e, e.cast("bitcast", e.shuffle(bits, picks), held), scalar), scalar)


def _packed(e: Emitter, row: Value, type: Attribute) -> Value:
    width, room, size = bit_width(element_of(type)), int(row.element[1:]), packed_bytes(type)
    bits = e.cast("bitcast", e.frozen(row), vector(row.lanes * room, "i1"))
    picks = [min(bit // width * room + bit % width, bits.lanes) for bit in range(8 * size)]
    return e.cast("bitcast", e.shuffle(bits, picks, zero(bits.type)), vector(size, "i8"))


@emits
def load_from(e: Emitter, op: llvm.LoadOp) -> Parts:
    start, parts = e.parts(op.ptr)[0], Parts()
    for _, type, offset in leaves(_sized(op.result.type)):
        pointer = e.advance(start, offset)
        if is_packed(type):
            parts.append(
                _unpacked(e, e.load(vector(packed_bytes(type), "i8"), pointer, volatile=op.volatile), type)
            )
        else:
            parts += load(e, type, pointer, volatile=op.volatile)
    return parts


@emits
def store_to(e: Emitter, op: llvm.StoreOp) -> None:
    start, parts = e.parts(op.ptr)[0], iter(e.parts(op.value))
    for _, type, offset in leaves(_sized(op.value.type)):
        pointer, own = e.advance(start, offset), [next(parts) for _ in part_types(type)]
        if is_packed(type):
            e.store(_packed(e, own[0], type), pointer, volatile=op.volatile)
        else:
            store(e, type, pointer, own, volatile=op.volatile)
