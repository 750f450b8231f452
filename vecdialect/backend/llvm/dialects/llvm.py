"""The few ops of MLIR's llvm dialect that matrix code and calls of the runtime use."""

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import BytesAttr, StringAttr, TensorType, i8
from xdsl.ir import Attribute

from vecdialect.backend.llvm import addresses, allocations, heap
from vecdialect.backend.llvm.buffers import allocation_of, load, padded, store, unpadded
from vecdialect.backend.llvm.calls import call_runtime
from vecdialect.backend.llvm.constants import constant_parts, define_buffer, dense_of
from vecdialect.backend.llvm.emitter import SCRATCH, Emitter, emits, types_of_parts
from vecdialect.backend.llvm.lanewise import fastmath_of, lanewise
from vecdialect.backend.llvm.types import CannotCompile, members_of, part_types, scalar_type, size_in_memory
from vecdialect.backend.llvm.values import Parts, Value, zero
from vecdialect.dialects import llvm
from vecdialect.ir.constants import DenseConstant, float_attr, int_attr, ints, splat_element
from vecdialect.ir.types import element_of, is_float, is_vector, lane_count
from vecdialect.lowering.legality import is_number


@lanewise
def multiply_add(e: Emitter, op: llvm.FMAOp | llvm.FMulAddOp, a: Value, b: Value, c: Value) -> Value:
    return e.intrinsic("fma", a, b, c, flags=fastmath_of(op))


@emits
def undefined(e: Emitter, op: stock.UndefOp | stock.ZeroOp) -> Parts:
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
def extract_value(e: Emitter, op: stock.ExtractValueOp) -> Parts:
    start = _first_part(op.container.type, ints(op.position), op.res.type)
    return e.parts(op.container)[start : start + len(part_types(op.res.type))]


def _size(type: Attribute) -> int:
    """LLVM pads a vector to a power of two."""
    if isinstance(type, stock.LLVMArrayType):
        return type.size.data * _size(type.type)
    return (
        size_in_memory(element_of(type) if is_vector(type) else type) << (lane_count(type) - 1).bit_length()
    )


@emits
def element_pointer(e: Emitter, op: stock.GEPOp) -> Parts:
    pointer, type, dynamic = e.parts(op.ptr)[0], op.elem_type, iter(op.ssa_indices)
    for depth, entry in enumerate(ints(op.rawConstantIndices)):
        if depth:
            if not isinstance(type, stock.LLVMArrayType):
                raise CannotCompile("it can step into arrays only")
            type = type.type
        steps = e.resize(e[next(dynamic)], "i64", signed=True) if entry == stock.GEP_USE_SSA_VAL else entry
        pointer = e.advance(pointer, steps, f"[{_size(type)} x i8]")
    return [pointer, *allocation_of(e, op.ptr)]


@emits
def allocate_bytes(e: Emitter, op: stock.AllocaOp) -> Parts:
    view = heap.allocate(
        e, i8, [e.resize(e[op.size], "i64", signed=True), _size(op.elem_type)], chain=SCRATCH, recorded=True
    )
    return [view.base, *view.allocation]


@emits
def address_of(e: Emitter, op: stock.AddressOfOp) -> Parts:
    found = e.unit.symbols.lookup(op, op.global_name)
    value = found.properties.get("value") if isinstance(found, stock.GlobalOp) else None
    if isinstance(value, StringAttr | BytesAttr):
        data = value.data.encode(errors="surrogateescape") if isinstance(value, StringAttr) else value.data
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
def to_integer(e: Emitter, op: stock.PtrToIntOp) -> Parts:
    addresses.expose(e, allocation_of(e, op.input))
    type = op.output.type
    return [padded(e, e.cast("ptrtoint", e.parts(op.input)[0], scalar_type(type)), type)]


@emits
def to_pointer(e: Emitter, op: stock.IntToPtrOp) -> Parts:
    pointer = e.cast("inttoptr", unpadded(e, e[op.input], op.input.type), scalar_type(op.output.type))
    return [pointer, *addresses.allocation_at(e, pointer)]


@emits
def constant(e: Emitter, op: stock.ConstantOp) -> Parts:
    """The attribute may be of another type than the result, such as `index` for `i64`."""
    value, type = op.value, op.result.type
    scalar = splat_element(value)
    if (
        scalar is not None
        and is_number(element_of(type))
        and is_float(scalar.type) == is_float(element_of(type))
    ):
        number, element = scalar.value.data, element_of(type)
        if scalar.type != element:
            scalar = float_attr(number, element) if isinstance(number, float) else int_attr(number, element)
        return constant_parts(scalar, type)
    if dense_of(value).type != type:
        raise CannotCompile("its value has another type")
    return constant_parts(value, type)


@emits
def call(e: Emitter, op: stock.CallOp) -> Parts:
    if op.callee is None:
        raise CannotCompile("the call is indirect")
    return call_runtime(e, op, op.callee)


@emits
def load_from(e: Emitter, op: stock.LoadOp) -> Parts:
    return load(e, op.results[0].type, e.parts(op.ptr)[0], volatile="volatile_" in op.properties)


@emits
def store_to(e: Emitter, op: stock.StoreOp) -> None:
    store(e, op.value.type, e.parts(op.ptr)[0], e.parts(op.value), volatile="volatile_" in op.properties)
