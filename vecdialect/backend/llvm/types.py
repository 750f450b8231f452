"""How a value of each MLIR type is held in LLVM values.

| Type | Parts |
|---|---|
| Scalar | Itself, in whole bytes. A float that LLVM lacks is its bit pattern |
| Complex number | A vector of two |
| Vector | One LLVM vector for each innermost row. A 0-D vector has one lane |
| Memref, tensor | The buffer's address, then the offset, sizes and strides that the type leaves open |
| Unranked memref, tensor | Address, offset and rank, then vectors of sizes and of strides |
| Pointer | The address, or a vector of addresses in one allocation |
| LLVM struct, array | The parts of each member |

A memref or pointer has two more parts at its end, which name its allocation: see `allocations`.
"""

import math
import platform

from xdsl.dialects.builtin import (
    FunctionType,
    UnrankedMemRefType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute

from vecdialect.backend.llvm.values import Value, constant, retyped, vector
from vecdialect.definition.shaped import is_any_memref
from vecdialect.ir.floats import F64, format_of
from vecdialect.ir.layouts import row_major_strides, strides_and_offset
from vecdialect.ir.storage import keeps_sign, part_of, storage_bytes, wrap
from vecdialect.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    is_index,
    is_memref,
    is_scalable,
    is_tensor,
    is_vector,
    lane_count,
    per_attribute,
    row_length,
    shape_of,
)
from vecdialect.lowering.legality import (
    FLOATS,
    MAX_INTEGER_BITS,
    MAX_LANES,
    is_number,
    is_padded,
    vector_fault,
)
from vecdialect.text.attribute_printer import printed

MAX_UNRANKED_RANK = 8

LONG_FLOATS = {"f80": "x86_fp80", "f128": "fp128"}
"""Held as their bits, and given these types only for the basic operations."""
if platform.machine() not in ("x86_64", "AMD64"):
    del LONG_FLOATS["f80"]


class CannotCompile(Exception):
    """Says why. The emitter adds the op and its place."""


def refuse(type: Attribute, reason: str = "") -> CannotCompile:
    return CannotCompile(f"'{printed(type)}' {reason or 'has no native form'}")


def is_unranked(type: Attribute) -> bool:
    return isinstance(type, UnrankedMemRefType | UnrankedTensorType)


@per_attribute
def scalar_type(type: Attribute) -> str:
    if part_of(type) is not type and part_of(type).name in FLOATS:
        return vector(2, scalar_type(part_of(type)))
    if isinstance(type, FunctionType) or type.name == "llvm.ptr":
        return "ptr"
    if not is_number(type) or not 0 < bit_width(type) <= MAX_INTEGER_BITS:
        raise refuse(type)
    return FLOATS.get(type.name, f"i{bit_width(type)}")


def held_type(scalar: Attribute) -> str:
    exact = scalar_type(scalar)
    return stored_type(exact, scalar) if is_padded(scalar) else exact


@per_attribute
def layout_of(type: Attribute) -> tuple[int, ...]:
    """The offset, sizes and strides of a memref or tensor, each `DYNAMIC` unless the type fixes it."""
    shape = shape_of(type)
    layout = (row_major_strides(shape), 0) if is_tensor(type) else strides_and_offset(type)
    if layout is None:
        raise refuse(type, "has no strided layout")
    return (layout[1], *shape, *layout[0])


@per_attribute
def members_of(type: Attribute) -> list[Attribute] | None:
    """The members of an LLVM struct or array. They are told by name, to keep that dialect unloaded."""
    fields = vars(type)
    if type.name == "llvm.struct":
        return list(fields["types"].data)
    if type.name == "llvm.array" and fields["size"].data <= MAX_LANES:
        return [fields["type"]] * fields["size"].data
    return None


@per_attribute
def allocation_types(type: Attribute) -> list[str]:
    return ["ptr", "i64"] if is_any_memref(type) or type.name == "llvm.ptr" else []


@per_attribute
def part_types(type: Attribute) -> list[str]:
    if is_vector(type) and element_of(type).name == "llvm.ptr" and not is_scalable(type):
        return [vector(row_length(type), "ptr"), *allocation_types(element_of(type))]
    if is_vector(type):
        if (fault := vector_fault(type)) is not None:
            raise refuse(type, fault)
        return [vector(row_length(type), held_type(element_of(type)))] * math.prod(shape_of(type)[:-1])
    if is_memref(type) or is_tensor(type):
        size_in_memory(element_of(type))
        return ["ptr"] + ["i64"] * layout_of(type).count(DYNAMIC) + allocation_types(type)
    if is_unranked(type):
        return ["ptr", "i64", "i64"] + [vector(MAX_UNRANKED_RANK, "i64")] * 2 + allocation_types(type)
    if (members := members_of(type)) is not None:
        return [part for member in members for part in part_types(member)]
    return [held_type(type), *allocation_types(type)]


@per_attribute
def size_in_memory(type: Attribute) -> int:
    """The bytes of a scalar or vector. As in NumPy, each lane has whole bytes, and no row is padded."""
    scalar = element_of(type) if is_vector(type) else type
    if not is_number(part_of(scalar)) or is_scalable(type):
        raise refuse(type, "cannot be kept in memory")
    scalar_type(scalar)
    return storage_bytes(scalar) * lane_count(type)


def stored_type(held: str, scalar: Attribute) -> str:
    """The type in memory of a scalar or row that is `held` as this type in registers."""
    native = part_of(scalar).name in FLOATS
    return held if native else retyped(held, f"i{8 * storage_bytes(scalar)}")


def literal(bits: int, scalar: Attribute) -> str:
    """An unsigned bit pattern as LLVM writes a constant."""
    if scalar.name == "f16":
        return f"0xH{bits:04X}"
    if scalar.name in FLOATS:
        format = format_of(scalar)
        # LLVM writes a float as the double of equal value, and takes a NaN's payload from the top bits.
        if scalar.name == "f32" and not format.is_finite(bits):
            bits = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        elif scalar.name == "f32":
            bits = F64.from_float(format.to_float(bits))
        return f"0x{bits:016X}"
    return str(wrap(bits, scalar) if keeps_sign(scalar) or is_index(scalar) else bits)


def float_constant(type: str, scalar: Attribute, value: float) -> Value:
    return constant(type, literal(format_of(scalar).from_float(value), scalar))
