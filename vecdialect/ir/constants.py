"""Constants as xDSL attributes: exact to the bit, and cheap to build."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    BoolAttr,
    BytesAttr,
    ComplexType,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    FloatData,
    IntAttr,
    IntegerAttr,
    IntegerType,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute
from xdsl.printer import Printer

from vecdialect.ir.floats import format_of
from vecdialect.ir.literals import dense_literal
from vecdialect.ir.storage import pack, part_of, read_patterns, to_xdsl_buffer, unpack, wrap, xdsl_bytes
from vecdialect.ir.storage import storage_bytes as storage_bytes
from vecdialect.ir.types import bit_width, element_of, is_float, lane_count, per_attribute

A = TypeVar("A", bound=Attribute)

Scalar = IntegerAttr | FloatAttr

_MAX_HASHED_LANES = 1024
_MAX_RECENT_SCALARS = 4096


def unchecked(cls: type[A], **fields: object) -> A:
    """An attribute whose fields are known to be valid. xDSL's constructors spend their time checking."""
    attribute = object.__new__(cls)
    for name in fields:  # filling in `__dict__` would take three times the room
        object.__setattr__(attribute, name, fields[name])
    return attribute


def array_attr(items: Iterable[A]) -> ArrayAttr[A]:
    return cast("ArrayAttr[A]", unchecked(ArrayAttr, data=tuple(items)))


class Refinement:
    """As a first base, lets a class extend an attribute class that xDSL has sealed."""

    def __init_subclass__(cls) -> None:
        pass


# Scalars


class WideFloatData(Refinement, FloatData):
    """An f80 or f128 value that no Python float holds. `data` is the nearest one."""

    bits: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WideFloatData) and self.bits == other.bits

    def __hash__(self) -> int:
        return hash(self.bits)


def float_attr(value: float, type: Attribute) -> FloatAttr:
    """`value`, rounded to a float type."""
    return cast("FloatAttr", scalar_from_bits(format_of(type).from_float(value), type))


def int_attr(value: int, type: Attribute) -> IntegerAttr:
    """`value`, wrapped to the width of an integer or index type."""
    return cast("IntegerAttr", scalar_from_bits(int(value), type))


@per_attribute
def _recent_scalars(type: Attribute) -> dict[int, Scalar]:
    """Sharing the attributes of equal numbers saves memory, and all that is remembered on them."""
    return {}


def scalar_from_bits(bits: int, type: Attribute) -> Scalar:
    recent = _recent_scalars(type)
    scalar = recent.get(bits)
    if scalar is None:
        if len(recent) >= _MAX_RECENT_SCALARS:
            recent.clear()
        scalar = recent[bits] = _new_scalar(bits, type)
    return scalar


def _new_scalar(bits: int, type: Attribute) -> Scalar:
    if not is_float(type):
        return unchecked(IntegerAttr, value=unchecked(IntAttr, data=wrap(bits, type)), type=type)
    format = format_of(type)
    value = format.to_float(bits)
    if format.width > 64 and format.from_float(value) != bits:
        return unchecked(FloatAttr, value=unchecked(WideFloatData, data=value, bits=bits), type=type)
    return unchecked(FloatAttr, value=unchecked(FloatData, data=value), type=type)


FALSE = cast("BoolAttr", int_attr(0, i1))
TRUE = cast("BoolAttr", int_attr(1, i1))


@per_attribute
def bits_of(scalar: Attribute) -> int:
    """The unsigned bit pattern of an integer or float attribute."""
    scalar = cast("Scalar", scalar)
    value = scalar.value
    if isinstance(value, IntAttr):
        return value.data % (1 << bit_width(scalar.type))
    return value.bits if isinstance(value, WideFloatData) else format_of(scalar.type).from_float(value.data)


# Dense elements


class DenseConstant(Refinement, DenseIntOrFPElementsAttr):
    """`dense<...>`, exact for every element type. A splat holds one element, whatever its shape."""

    raw: bytes
    """The elements in row-major order, `storage_bytes` each, little-endian, with unused bits zero."""

    is_splat_value: bool
    """Whether all elements have the same bits. `raw` then holds just one."""

    @staticmethod
    def from_raw(type: Attribute, raw: bytes) -> "DenseConstant":
        """From the bytes of all the elements, or of the one that they all equal."""
        size, count = storage_bytes(element_of(type)), lane_count(type)
        if len(raw) not in (size, size * count):
            raise ValueError(f"{len(raw)} bytes are neither one element of {type} nor all of them")
        splat = count > 0 and raw[size:] == raw[:-size]
        stored = raw[:size] if splat else raw[: size * count]
        return unchecked(DenseConstant, type=type, raw=stored, is_splat_value=splat)

    @staticmethod
    def from_bits(type: Attribute, patterns: Sequence[int]) -> "DenseConstant":
        """From unsigned bit patterns. A complex number's imaginary part is the high half of its storage."""
        return DenseConstant.from_raw(type, pack(patterns, storage_bytes(element_of(type))))

    @staticmethod
    def splat(type: Attribute, scalar: Attribute) -> "DenseConstant":
        return DenseConstant.from_bits(type, (bits_of(scalar),))

    def bits(self) -> Sequence[int]:
        """The bit pattern of every element. This expands a splat: ask `is_splat_value` first."""
        stored = unpack(self.raw, storage_bytes(element_of(self.type)))
        return stored * lane_count(self.type) if self.is_splat_value else stored

    def stored_parts(self) -> Sequence[int]:
        """The bit patterns in `raw`. A complex number gives two."""
        return unpack(self.raw, storage_bytes(part_of(element_of(self.type))))

    def element(self, index: int) -> Scalar:
        """The integer or float at a row-major position."""
        element = element_of(self.type)
        size = storage_bytes(element)
        start = 0 if self.is_splat_value else index * size
        return scalar_from_bits(int.from_bytes(self.raw[start : start + size], "little"), element)

    # What xDSL's own code asks of a dense attribute.

    @property
    def __class__(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """xDSL's union constraints look an attribute up by this, so no subclass would pass them."""
        return DenseIntOrFPElementsAttr

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> "DenseConstant":
        return _from_stock(DenseIntOrFPElementsAttr.new(params))

    def __reduce__(self) -> tuple[Any, ...]:
        return DenseConstant.from_raw, (self.type, self.raw)

    @cached_property
    def data(self) -> BytesAttr:  # pyright: ignore[reportIncompatibleVariableOverride]
        stored = to_xdsl_buffer(self.stored_parts(), part_of(element_of(self.type)))
        return BytesAttr(stored * len(self) if self.is_splat_value else stored)

    def get_type(self) -> Attribute:
        """xDSL's own would build `data` on the way."""
        return self.type

    def is_splat(self) -> bool:
        return self.is_splat_value

    def get_values(self) -> tuple[Any, ...]:
        element = element_of(self.type)
        part = part_of(element)
        values: list[Any] = [scalar_from_bits(bits, part).value.data for bits in self.stored_parts()]
        stored = tuple(values if part is element else zip(values[::2], values[1::2]))
        return stored * len(self) if self.is_splat_value else stored

    def iter_values(self) -> Iterator[Any]:
        return iter(self.get_values())

    def get_attrs(self) -> Sequence[Any]:
        return tuple(self.iter_attrs())

    def iter_attrs(self) -> Iterator[Any]:
        return map(self.element, range(len(self)))

    def print_without_type(self, printer: Printer) -> None:
        printer.print_string(dense_literal(self.type, self.stored_parts(), self.is_splat_value))

    def __len__(self) -> int:
        return lane_count(self.type)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        other = exact(other) if isinstance(other, Attribute) else other
        return isinstance(other, DenseConstant) and self.raw == other.raw and self.type == other.type

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """That of xDSL's equal attribute, unless a large splat would have to be expanded for it."""
        if self.is_splat_value and lane_count(self.type) > _MAX_HASHED_LANES:
            return hash((self.type, self.raw))
        return super().__hash__()

    def __repr__(self) -> str:
        return f"DenseConstant({self})"


@per_attribute
def _from_stock(dense: DenseIntOrFPElementsAttr) -> DenseConstant:
    part = part_of(element_of(dense.type))
    patterns = read_patterns(dense.data.data, xdsl_bytes(part), part)
    return DenseConstant.from_raw(dense.type, pack(patterns, storage_bytes(part)))


def exact(attribute: Attribute) -> Attribute:
    """A dense attribute of xDSL's as a `DenseConstant`; any other attribute as it is."""
    if type(attribute) is DenseIntOrFPElementsAttr:
        return _from_stock(attribute)
    return attribute


def splat_element(attribute: Attribute | None) -> Scalar | None:
    """An integer or float itself, or the one that all elements of a dense attribute equal."""
    if attribute is None or type(attribute) in (IntegerAttr, FloatAttr):
        return cast("Scalar | None", attribute)
    return _dense_splat_element(attribute)


@per_attribute
def _dense_splat_element(attribute: Attribute) -> Scalar | None:
    dense = exact(attribute)
    if not isinstance(dense, DenseConstant) or not dense.is_splat_value:
        return None
    return None if isinstance(element_of(dense.type), ComplexType) else dense.element(0)


# Lists of integers


def dense_array(element: Attribute, patterns: Sequence[int]) -> DenseArrayBase:
    """`array<element: ...>` from unsigned bit patterns."""
    data = unchecked(BytesAttr, data=to_xdsl_buffer(patterns, element))
    return unchecked(DenseArrayBase, elt_type=element, data=data)


def array_patterns(array: DenseArrayBase) -> Sequence[int]:
    return read_patterns(array.data.data, xdsl_bytes(array.elt_type), array.elt_type)


@per_attribute
def ints(attribute: Attribute) -> tuple[int, ...]:
    """The numbers in `array<i64: 1, 2>` or `[1, 2]`. As everywhere in xDSL, `true` is -1."""
    if type(attribute) is not DenseArrayBase:
        return tuple([item.value.data for item in cast("ArrayAttr[IntegerAttr]", attribute).data])
    if attribute.elt_type is i64:
        return struct.unpack(f"<{len(attribute.data.data) // 8}q", attribute.data.data)
    return tuple([wrap(bits, attribute.elt_type) for bits in array_patterns(attribute)])


@lru_cache(maxsize=1 << 12)
def _int_array(width: int, values: tuple[int, ...]) -> DenseArrayBase[IntegerType]:
    try:
        raw = struct.pack(f"<{len(values)}{'q' if width == 64 else 'i'}", *values)
    except struct.error:
        raw = pack([int(value) % (1 << width) for value in values], width // 8)
    array = unchecked(
        DenseArrayBase, elt_type=i64 if width == 64 else i32, data=unchecked(BytesAttr, data=raw)
    )
    return cast("DenseArrayBase[IntegerType]", array)


@lru_cache(maxsize=1 << 12)
def _i64_list(values: tuple[int, ...]) -> ArrayAttr[IntegerAttr]:
    return array_attr([int_attr(value, i64) for value in values])


@lru_cache(maxsize=1 << 8)
def _bool_list(values: tuple[bool, ...]) -> ArrayAttr[BoolAttr]:
    return array_attr(TRUE if value else FALSE for value in values)


def i64_array(values: Iterable[int]) -> DenseArrayBase[IntegerType]:
    return _int_array(64, tuple(values))


def i32_array(values: Iterable[int]) -> DenseArrayBase[IntegerType]:
    return _int_array(32, tuple(values))


def i64_list(values: Iterable[int]) -> ArrayAttr[IntegerAttr]:
    return _i64_list(tuple(values))


def bool_list(values: Iterable[bool]) -> ArrayAttr[BoolAttr]:
    return _bool_list(tuple(values))
