"""Integers and floats as bit patterns, and bit patterns as bytes."""

import struct
from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import ComplexType, IntegerType, Signedness
from xdsl.ir import Attribute

from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_integer,
    is_vector,
    lane_count,
    per_attribute,
)

_STRUCT_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


def signedness_of(type: Attribute) -> Signedness:
    """Of an integer type. An index is signed."""
    return cast(IntegerType, type).signedness.data if is_integer(type) else Signedness.SIGNED


def keeps_sign(scalar: Attribute) -> bool:
    """Whether padding repeats its top bit. As in NumPy, true is 1."""
    return is_integer(scalar) and bit_width(scalar) > 1 and signedness_of(scalar) is not Signedness.UNSIGNED


@per_attribute
def _wrapping(type: Attribute) -> tuple[int, int]:
    """The mask of an integer type's bits, and the weight of its sign bit (0 if it has none)."""
    unsigned = signedness_of(type) is Signedness.UNSIGNED
    modulus = 1 << bit_width(type)
    return modulus - 1, 0 if unsigned else modulus >> 1


def wrap(value: int, type: Attribute) -> int:
    """`value` cut to the width of an integer type. Only `ui` types read the result as unsigned."""
    mask, sign = _wrapping(type)
    return ((value + sign) & mask) - sign


@per_attribute
def part_of(element: Attribute) -> Attribute:
    """The type of each half of a complex number; any other type is its own part."""
    return cast(ComplexType, element).element_type if isinstance(element, ComplexType) else element


@per_attribute
def storage_bytes(element: Attribute) -> int:
    """The bytes that an element takes in `DenseConstant.raw`: 1, 2, 4, 8 or a multiple of 8."""
    if part_of(element) is not element:
        return 2 * storage_bytes(part_of(element))
    needed = (bit_width(element) + 7) // 8
    return next((size for size in _STRUCT_CODES if size >= needed), (needed + 7) // 8 * 8)


@per_attribute
def is_packed(type: Attribute) -> bool:
    """Whether it is a vector whose lanes LLVM lays closer in memory than those of an array: bit after bit."""
    lane = element_of(type)
    return (
        is_vector(type)
        and (is_integer(lane) or is_float(lane))
        and bit_width(lane) != 8 * storage_bytes(lane)
    )


def packed_bytes(vector: Attribute) -> int:
    return (lane_count(vector) * bit_width(element_of(vector)) + 7) // 8


def pack(patterns: Sequence[int], size: int) -> bytes:
    """Unsigned numbers as `size` little-endian bytes each."""
    if size in _STRUCT_CODES:
        return struct.pack(f"<{len(patterns)}{_STRUCT_CODES[size]}", *patterns)
    return b"".join(bits.to_bytes(size, "little") for bits in patterns)


def unpack(raw: bytes, size: int) -> tuple[int, ...]:
    if size in _STRUCT_CODES:
        return struct.unpack(f"<{len(raw) // size}{_STRUCT_CODES[size]}", raw)
    return tuple(int.from_bytes(raw[at : at + size], "little") for at in range(0, len(raw), size))


def xdsl_bytes(part: Attribute) -> int:
    """The bytes that xDSL gives an integer or float in its own buffers."""
    width = bit_width(part)
    return (width + 7) // 8 if is_float(part) or width > 64 else storage_bytes(part)


def to_xdsl_buffer(patterns: Sequence[int], part: Attribute) -> bytes:
    """Bit patterns as xDSL stores them: it extends the sign of an integer through its bytes."""
    size = xdsl_bytes(part)
    if not is_float(part) and bit_width(part) != 8 * size:
        patterns = [wrap(bits, part) % (1 << 8 * size) for bits in patterns]
    return pack(patterns, size)


def read_patterns(buffer: bytes, size: int, part: Attribute) -> Sequence[int]:
    """The bit patterns in a buffer of `size` bytes each, whatever their unused high bits hold."""
    mask = (1 << bit_width(part)) - 1
    patterns = unpack(buffer, size)
    return patterns if bit_width(part) == 8 * size else [bits & mask for bits in patterns]
