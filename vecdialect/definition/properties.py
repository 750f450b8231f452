"""What attribute a property may hold, and how a format writes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    BoolAttr,
    DenseArrayBase,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute

from vecdialect.ir.constants import i64_array, i64_list, int_attr, ints
from vecdialect.ir.types import per_attribute
from vecdialect.text.attribute_printer import printed_stripped, printed_symbol
from vecdialect.text.dialect_symbols import read_enum
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

AttrT = TypeVar("AttrT", bound=Attribute, covariant=True)


@dataclass(eq=False, repr=False)
class PropertyKind(Generic[AttrT]):
    summary: str
    holds: Callable[[Attribute], bool]
    read: Callable[[Reader], Attribute] = Reader.attribute
    write: Callable[[Printer, Any], str] = Printer.attribute
    opening: str | tuple[str, ...] | None = None
    """The first character of its text, for an optional group that starts with it."""


def instance_of(kind: type[AttrT], summary: str) -> PropertyKind[AttrT]:
    return PropertyKind(summary, lambda attribute: isinstance(attribute, kind))


def is_integer_of(attribute: Attribute, type: Attribute) -> bool:
    return isinstance(attribute, IntegerAttr) and (
        (own := cast(IntegerAttr, attribute).type) is type or own == type
    )


def is_array_of(attribute: Attribute, holds: Callable[[Attribute], bool]) -> bool:
    return isinstance(attribute, ArrayAttr) and all(map(holds, cast(ArrayAttr, attribute).data))


def array_of(element: PropertyKind[AttrT], summary: str) -> PropertyKind[ArrayAttr[AttrT]]:
    return PropertyKind(summary, lambda attribute: is_array_of(attribute, element.holds), opening="[")


def _is_dense_array(attribute: Attribute, element: Attribute) -> bool:
    found = cast(DenseArrayBase, attribute).elt_type if isinstance(attribute, DenseArrayBase) else None
    return found is element or found == element


@per_attribute
def _printed_integers(attribute: Attribute) -> str:
    return str(list(ints(cast(DenseArrayBase, attribute))))


def keyword_enum(summary: str, keywords: Sequence[str], type: Attribute = i64) -> PropertyKind[IntegerAttr]:
    """An integer that is written as a keyword, or as that keyword in quotes."""

    def read(reader: Reader) -> Attribute:
        start = reader.pos
        keyword = reader.optional_identifier() or reader.optional_string()
        if keyword not in keywords:
            reader.error(f"expected one of [{', '.join(keywords)}]", start)
        return int_attr(keywords.index(keyword), type)

    return PropertyKind(
        summary,
        lambda a: is_integer_of(a, type) and 0 <= cast(IntegerAttr, a).value.data < len(keywords),
        read,
        lambda _, attribute: keywords[int(attribute.value.data)],
    )


def stripped(kind: type[AttrT], summary: str) -> PropertyKind[AttrT]:
    """A dialect attribute that is written without its name: `<add>` for `#vector.kind<add>`."""
    return PropertyKind(
        summary,
        lambda attribute: isinstance(attribute, kind),
        lambda reader: reader.attribute() if reader.at("#") else read_enum(reader, kind),
        lambda _, attribute: printed_stripped(attribute),
        "<",
    )


ATTRIBUTE = PropertyKind[Attribute]("any attribute", lambda _: True)
UNIT = instance_of(UnitAttr, "unit attribute")
STRING = PropertyKind[StringAttr]("string attribute", lambda a: isinstance(a, StringAttr), opening='"')
AFFINE_MAP = instance_of(AffineMapAttr, "AffineMap attribute")
BOOL = PropertyKind[BoolAttr]("bool attribute", lambda a: is_integer_of(a, i1))
BOOL_LIST = array_of(BOOL, "1-bit boolean array attribute")
I64 = PropertyKind[IntegerAttr](
    "64-bit signless integer attribute",
    lambda attribute: is_integer_of(attribute, i64),
    lambda reader: int_attr(reader.integer(), i64),
    lambda _, attribute: str(attribute.value.data),
)
ALIGNMENT = PropertyKind[IntegerAttr](
    "64-bit signless integer attribute whose value is positive and whose value is a power of two > 0",
    lambda a: I64.holds(a) and (value := cast(IntegerAttr, a).value.data) > 0 and value.bit_count() == 1,
    I64.read,
    I64.write,
)
I64_ARRAY = PropertyKind[DenseArrayBase](
    "i64 dense array attribute",
    lambda attribute: _is_dense_array(attribute, i64),
    lambda reader: i64_array(reader.integer_list()),
    lambda _, attribute: _printed_integers(attribute),
    "[",
)
"""`array<i64: 1, 2>`, which a format writes `[1, 2]`."""
I32_ARRAY = PropertyKind[DenseArrayBase]("i32 dense array attribute", lambda a: _is_dense_array(a, i32))
I64_LIST = PropertyKind[ArrayAttr[IntegerAttr]](
    "64-bit integer array attribute",
    per_attribute(lambda attribute: is_array_of(attribute, I64.holds)),
    lambda reader: i64_list(reader.integer_list()),
    opening="[",
)
"""`[1, 2]` as an array of attributes."""
SYMBOL_NAME = PropertyKind[StringAttr](
    "string attribute",
    STRING.holds,
    lambda reader: StringAttr(reader.symbol_name()),
    lambda _, attribute: printed_symbol(attribute.data),
    "@",
)
FLAT_SYMBOL = PropertyKind[SymbolRefAttr](
    "flat symbol reference attribute",
    lambda attribute: isinstance(attribute, SymbolRefAttr) and not attribute.nested_references.data,
    opening="@",
)
FASTMATH = stripped(FastMathFlagsAttr, "Floating point fast math flags")
NO_FASTMATH = FastMathFlagsAttr("none")
