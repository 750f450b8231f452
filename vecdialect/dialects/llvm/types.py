"""The types that llvm ops take, and how LLVM lays them out in memory."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import IntAttr, IntegerAttr, IntegerType, VectorType, i64
from xdsl.ir import Attribute

from vecdialect.definition.constraints import TypeConstraint, is_bool
from vecdialect.dialects.memref.types import space_of
from vecdialect.ir.constants import Refinement, bits_of
from vecdialect.ir.storage import is_packed, packed_bytes, storage_bytes
from vecdialect.ir.types import (
    bit_width,
    dims_of,
    element_of,
    is_float,
    is_index,
    is_integer,
    is_signless,
    is_vector,
    lane_count,
    per_attribute,
    rank_of,
    vector_of,
)
from vecdialect.text.attribute_printer import printed, remember_printed

PTR = stock.LLVMPointerType()

_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")


class FunctionType(Refinement, stock.LLVMFunctionType):
    name = "llvm.func"

    def verify(self) -> None:
        """xDSL would refuse scalable vectors. The function checks its signature."""


def is_pointer(type: Attribute) -> bool:
    return isinstance(type, stock.LLVMPointerType)


def is_aggregate(type: Attribute) -> bool:
    return isinstance(type, stock.LLVMStructType | stock.LLVMArrayType)


def _is_llvm_float(type: Attribute) -> bool:
    return is_float(type) and type.name in _FLOATS


def _is_scalar(type: Attribute) -> bool:
    return is_signless(type) or _is_llvm_float(type) or is_pointer(type)


def _is_row_of(holds: Callable[[Attribute], bool], type: Attribute) -> bool:
    return is_vector(type) and rank_of(type) == 1 and holds(element_of(type))


@per_attribute
def is_compatible(type: Attribute) -> bool:
    # A type of the dialect that xDSL lacks is unregistered, and known only by its text.
    return _is_scalar(type) or _is_row_of(_is_scalar, type) or printed(type).startswith("!llvm.")


def _rows(summary: str, holds: Callable[[Attribute], bool]) -> TypeConstraint[VectorType]:
    return TypeConstraint(f"LLVM dialect-compatible vector of {summary}", lambda t: _is_row_of(holds, t))


def _lanes(summary: str, holds: Callable[[Attribute], bool]) -> TypeConstraint[Attribute]:
    summary = f"{summary} or LLVM dialect-compatible vector of {summary}"
    return TypeConstraint(summary, lambda type: holds(type) or _is_row_of(holds, type))


COMPATIBLE = TypeConstraint[Attribute]("LLVM dialect-compatible type", is_compatible)
AGGREGATE = TypeConstraint[Attribute]("LLVM aggregate type", is_aggregate)
POINTER = TypeConstraint[stock.LLVMPointerType]("LLVM pointer type", is_pointer)
INTEGER = TypeConstraint[Attribute]("signless integer", is_signless)

ROW = _rows("any type", _is_scalar)
INTEGER_ROW = _rows("signless integer", is_signless)
FLOAT_ROW = _rows("floating-point", _is_llvm_float)
POINTER_ROW = _rows("LLVM pointer type", is_pointer)
MASK_ROW = _rows("1-bit signless integer", is_bool)

LANES = _lanes("primitive LLVM type", _is_scalar)
INTEGERS = _lanes("signless integer", is_signless)
FLOATS = _lanes("floating point LLVM type", _is_llvm_float)
POINTERS = _lanes("LLVM pointer type", is_pointer)
BOOLS = _lanes("1-bit signless integer", is_bool)


# Aggregates


def printed_inside(type: Attribute) -> str:
    """As inside another type of the dialect."""
    return printed(type).removeprefix("!llvm.")


def struct_of(*members: Attribute) -> Attribute:
    type = stock.LLVMStructType.from_type_list(members)
    remember_printed(type, f"!llvm.struct<({', '.join(map(printed_inside, members))})>")
    return type


@lru_cache(maxsize=1 << 10)
def array_of(member: Attribute, count: int) -> Attribute:
    type = stock.LLVMArrayType(IntAttr(count), member)
    remember_printed(type, f"!llvm.array<{count} x {printed_inside(member)}>")
    return type


def member_count(type: Attribute) -> int:
    if isinstance(type, stock.LLVMArrayType):
        return type.size.data
    return len(type.types) if isinstance(type, stock.LLVMStructType) else 0


def member_type(type: Attribute, position: Sequence[int]) -> Attribute | None:
    """None if there is no such member."""
    for index in position:
        if not 0 <= index < member_count(type):
            return None
        type = type.type if isinstance(type, stock.LLVMArrayType) else vars(type)["types"].data[index]
    return type


# What MLIR's other types become


@cache
def descriptor_type(rank: int, space: int = 0) -> Attribute:
    """Of a memref: its allocation, the aligned pointer, the offset, the sizes and the strides."""
    pointer = stock.LLVMPointerType(IntAttr(space)) if space else PTR
    return struct_of(pointer, pointer, i64, *[array_of(i64, rank)] * (2 if rank else 0))


@per_attribute
def descriptor_of(memref: Attribute) -> Attribute:
    """A memory space that is a number is the address space."""
    space = space_of(memref)
    return descriptor_type(rank_of(memref), bits_of(space) if type(space) is IntegerAttr else 0)


@per_attribute
def converted_type(type: Attribute) -> Attribute | None:
    """Of a number or vector, as in MLIR. Rows go in arrays, and a float that LLVM lacks is its bits."""
    scalar = element_of(type)
    if not _is_scalar(scalar):
        if not (is_integer(scalar) or is_index(scalar) or is_float(scalar)):
            return None
        scalar = IntegerType(bit_width(scalar))
    if not is_vector(type):
        return scalar if element_of(type) is type else None
    *leading, last = dims_of(type) or [(1, False)]
    if any(scalable for _, scalable in leading):
        return None
    row: Attribute = vector_of(scalar, [last])
    return reduce(array_of, [size for size, _ in reversed(leading)], row)


# Layout


def _rounded_up(size: int, alignment: int) -> int:
    return size + -size % alignment


def store_size(type: Attribute) -> int:
    """The bytes that an access to a scalar or vector touches."""
    scalar = element_of(type)
    if is_packed(type):
        return packed_bytes(type)
    return lane_count(type) * (8 if is_pointer(scalar) else storage_bytes(scalar))


@per_attribute
def _alignment(type: Attribute) -> int:
    if isinstance(type, stock.LLVMStructType):
        return max(map(_alignment, type.types), default=1)
    return _alignment(type.type) if isinstance(type, stock.LLVMArrayType) else size_of(type)


@per_attribute
def size_of(type: Attribute) -> int:
    """The bytes from one to the next in an array. A vector is padded to a power of two."""
    if is_aggregate(type):
        return _rounded_up(offset_of(type, member_count(type)), _alignment(type))
    return 1 << (store_size(type) - 1).bit_length() if is_vector(type) else store_size(type)


def offset_of(type: Attribute, index: int) -> int:
    """Where a member starts, or for the one past the last, where the last ends."""
    if not isinstance(type, stock.LLVMStructType):
        return index * size_of(vars(type)["type"])
    offset = 0
    for member in type.types.data[:index]:
        offset = _rounded_up(offset, _alignment(member)) + size_of(member)
    return _rounded_up(offset, _alignment(type.types.data[index])) if index < len(type.types) else offset


@per_attribute
def has_size(type: Attribute) -> bool:
    """Whether `size_of` knows it."""
    if isinstance(type, stock.LLVMStructType):
        return all(map(has_size, type.types))
    if isinstance(type, stock.LLVMArrayType):
        return has_size(type.type)
    return LANES.holds(type) and not any(scalable for _, scalable in dims_of(type))
