"""Types and attributes as text, character for character as MLIR 22 prints them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from io import StringIO
from typing import Any, TypeVar, cast

from xdsl.dialects import builtin
from xdsl.dialects.builtin import FloatAttr, FunctionType, IntegerAttr, NoneAttr, UnitAttr, f64, i1, i64
from xdsl.ir import Attribute
from xdsl.printer import Printer

from vecdialect.ir.constants import DenseConstant, array_patterns, bits_of, exact
from vecdialect.ir.literals import dense_literal, element_literals, literal_writer
from vecdialect.ir.types import DYNAMIC, dims_of, element_of, per_attribute
from vecdialect.ir.verbatim import VerbatimAttr, blob_of, range_end_of, written_form_of
from vecdialect.text.affine_printer import printed_affine_expr as printed_affine_expr
from vecdialect.text.affine_printer import printed_affine_map, printed_integer_set
from vecdialect.text.aliases import Aliases as Aliases
from vecdialect.text.aliases import NoAliases
from vecdialect.text.scanner import IDENTIFIER

Print = Callable[[Any, Aliases], str]
S = TypeVar("S", bound=Print)

_REMEMBERED = "vecdialect.printed"
_INLINE = NoAliases()
_BARE = re.compile(IDENTIFIER, re.ASCII)
_ESCAPES = {byte: f"\\{byte:02X}" for byte in (*range(0x20), ord('"'), *range(0x7F, 0x100))}
_ESCAPES[ord("\\")] = "\\\\"

# xDSL puts a bare comma between all flags; MLIR does so only for arith's fast-math flags.
_SPACED_FLAGS = frozenset({"arith.overflow", "llvm.overflow", "llvm.fastmath"})

_printers: dict[type, Print] = {}


def printed(attribute: Attribute, aliases: Aliases | None = None) -> str:
    """A type or attribute. With no `aliases`, maps, sets and locations are written out in place."""
    text = attribute.__dict__.get(_REMEMBERED)
    if text is not None:
        return text
    aliases = aliases or _INLINE
    uses = aliases.uses
    text = _printers.get(type(attribute), _through_xdsl)(attribute, aliases)
    if aliases.uses == uses:
        remember_printed(attribute, text)
    return text


def remember_printed(attribute: Attribute, text: str) -> None:
    cast("dict[str, str]", attribute.__dict__)[_REMEMBERED] = text


def printed_elided(attribute: Attribute, aliases: Aliases | None = None) -> str:
    """As inside `[...]`, where a number's type is left out if it would be read with that type anyway."""
    if type(attribute) is IntegerAttr and (attribute.type is i64 or attribute.type == i64):
        return printed_untyped(attribute)
    if type(attribute) is FloatAttr and attribute.type == f64 and "." in printed_untyped(attribute):
        return printed_untyped(attribute)
    return printed(attribute, aliases)


def printed_untyped(attribute: Attribute, aliases: Aliases | None = None) -> str:
    """A literal without its `: type`."""
    if type(attribute) is IntegerAttr:
        return literal_writer(attribute.type)(attribute.value.data)
    if type(attribute) is FloatAttr:
        return literal_writer(attribute.type)(bits_of(attribute))
    attribute = exact(attribute)
    if type(attribute) is DenseConstant:
        return dense_literal(attribute.type, attribute.stored_parts(), attribute.is_splat_value)
    if type(attribute) is builtin.DenseResourceAttr:
        key = printed_key(attribute.resource_handle.data)
        (aliases or _INLINE).use_resource(key, blob_of(attribute.resource_handle))
        return f"dense_resource<{key}>"
    return attribute.text.data if type(attribute) is VerbatimAttr else printed(attribute, aliases)


@per_attribute
def printed_stripped(attribute: Attribute) -> str:
    """A dialect's attribute without its name: `<add>` for `#vector.kind<add>`."""
    text = printed(attribute)
    return text[1:].removeprefix(attribute.name) if text.startswith(f"{attribute.name}<", 1) else text


def printed_dictionary(entries: Mapping[str, Attribute], aliases: Aliases | None = None) -> str:
    items: list[str] = []
    for key in sorted(entries):
        name, value = printed_key(key), entries[key]
        items.append(name if type(value) is UnitAttr else f"{name} = {printed(value, aliases)}")
    return f"{{{', '.join(items)}}}"


def printed_list(attributes: Iterable[Attribute], aliases: Aliases | None = None) -> str:
    return ", ".join([printed(attribute, aliases) for attribute in attributes])


def printed_results(types: Sequence[Attribute], aliases: Aliases | None = None) -> str:
    """What follows `->`."""
    if len(types) == 1 and type(types[0]) is not FunctionType:
        return printed(types[0], aliases)
    return f"({printed_list(types, aliases)})"


def printed_function_type(
    inputs: Iterable[Attribute], outputs: Sequence[Attribute], aliases: Aliases | None = None
) -> str:
    return f"({printed_list(inputs, aliases)}) -> {printed_results(outputs, aliases)}"


def quote(text: str) -> str:
    """A string literal. Lone surrogates stand for bytes that are not UTF-8."""
    return _quote_bytes(text.encode("utf-8", "surrogateescape"))


def _quote_bytes(data: bytes) -> str:
    return f'"{data.decode("latin-1").translate(_ESCAPES)}"'


@lru_cache(maxsize=1 << 10)
def printed_key(name: str) -> str:
    """A name, in quotes unless it is an identifier."""
    return name if _BARE.fullmatch(name) else quote(name)


def printed_symbol(name: str) -> str:
    return "@" + printed_key(name)


def _prints(*classes: type) -> Callable[[S], S]:
    def register(show: S) -> S:
        _printers.update(dict.fromkeys(classes, show))
        return show

    return register


class _PartsPrinter(Printer):
    """Lets an attribute print itself, but prints the attributes inside it as we do."""

    aliases: Aliases

    def print_attribute(self, attribute: Attribute) -> None:
        self.print_string(printed(attribute, self.aliases))


def _through_xdsl(attribute: Attribute, aliases: Aliases) -> str:
    if (written := written_form_of(attribute)) is not None and aliases.keep(written[1]):
        return written[0]
    stream = StringIO()
    printer = _PartsPrinter(stream)
    printer.aliases = aliases
    Printer.print_attribute(printer, attribute)
    text = stream.getvalue()
    return re.sub(", ?", ", ", text) if attribute.name in _SPACED_FLAGS else text


# Types


def _shaped(keyword: str, type: Attribute, aliases: Aliases) -> str:
    """Up to the element type, with no closing bracket."""
    sizes = (f"[{n}]x" if scalable else "?x" if n == DYNAMIC else f"{n}x" for n, scalable in dims_of(type))
    return f"{keyword}<{''.join(sizes)}{printed(element_of(type), aliases)}"


def _optional(attribute: Attribute, aliases: Aliases, show: Print = printed) -> str:
    return "" if type(attribute) is NoneAttr else f", {show(attribute, aliases)}"


@_prints(builtin.VectorType)
def _vector(type: builtin.VectorType, aliases: Aliases) -> str:
    return _shaped("vector", type, aliases) + ">"


@_prints(builtin.TensorType)
def _tensor(type: builtin.TensorType, aliases: Aliases) -> str:
    return f"{_shaped('tensor', type, aliases)}{_optional(type.encoding, aliases)}>"


@_prints(builtin.MemRefType)
def _memref(type: builtin.MemRefType, aliases: Aliases) -> str:
    start = _shaped("memref", type, aliases) + _optional(type.layout, aliases)
    return f"{start}{_optional(type.memory_space, aliases, printed_elided)}>"


@_prints(builtin.UnrankedMemRefType)
def _unranked_memref(type: builtin.UnrankedMemRefType, aliases: Aliases) -> str:
    space = _optional(type.memory_space, aliases, printed_elided)
    return f"memref<*x{printed(type.element_type, aliases)}{space}>"


@_prints(FunctionType)
def _function(type: FunctionType, aliases: Aliases) -> str:
    return printed_function_type(type.inputs.data, type.outputs.data, aliases)


# Attributes


@_prints(IntegerAttr, FloatAttr, DenseConstant, builtin.DenseIntOrFPElementsAttr, builtin.DenseResourceAttr)
def _typed_literal(attribute: IntegerAttr, aliases: Aliases) -> str:
    literal = printed_untyped(attribute, aliases)
    return literal if attribute.type == i1 else f"{literal} : {printed(attribute.type, aliases)}"


@_prints(builtin.DenseArrayBase)
def _dense_array(array: builtin.DenseArrayBase, aliases: Aliases) -> str:
    items = ", ".join(element_literals(array.elt_type, array_patterns(array)))
    return f"array<{printed(array.elt_type)}{': ' if items else ''}{items}>"


@_prints(builtin.ArrayAttr)
def _array(array: builtin.ArrayAttr[Attribute], aliases: Aliases) -> str:
    return f"[{', '.join([printed_elided(item, aliases) for item in array.data])}]"


@_prints(builtin.DictionaryAttr)
def _dictionary(dictionary: builtin.DictionaryAttr, aliases: Aliases) -> str:
    return printed_dictionary(dictionary.data, aliases)


@_prints(builtin.StringAttr)
def _string(string: builtin.StringAttr, aliases: Aliases) -> str:
    return quote(string.data)


@_prints(builtin.BytesAttr)
def _bytes(string: builtin.BytesAttr, aliases: Aliases) -> str:
    return _quote_bytes(string.data)


@_prints(builtin.SymbolRefAttr)
def _symbol_reference(reference: builtin.SymbolRefAttr, aliases: Aliases) -> str:
    names = (reference.root_reference, *reference.nested_references.data)
    return "::".join(printed_symbol(name.data) for name in names)


@per_attribute
def _affine_map_text(map: builtin.AffineMapAttr) -> str:
    return f"affine_map<{printed_affine_map(map.data)}>"


@_prints(builtin.AffineMapAttr)
def _affine_map(map: builtin.AffineMapAttr, aliases: Aliases) -> str:
    return aliases.name("map", _affine_map_text(map))


@_prints(builtin.AffineSetAttr)
def _affine_set(set: builtin.AffineSetAttr, aliases: Aliases) -> str:
    return aliases.name("set", f"affine_set<{printed_integer_set(set.data)}>")


# Locations


@_prints(builtin.UnknownLoc, builtin.FileLineColLoc, builtin.NameLoc, builtin.CallSiteLoc, builtin.FusedLoc)
def _location(location: Attribute, aliases: Aliases) -> str:
    return aliases.name("loc", f"loc({_location_body(location, aliases)})")


def _location_body(location: Attribute, aliases: Aliases) -> str:
    def inner(part: Attribute) -> str:
        text = printed(part, aliases)
        return text[4:-1] if text.startswith("loc(") else text

    if isinstance(location, builtin.FileLineColLoc):
        place = f"{location.line.data}:{location.column.data}{range_end_of(location)}"
        return f"{quote(location.filename.data)}:{place}"
    if isinstance(location, builtin.NameLoc):
        has_child = not isinstance(location.location, NoneAttr | builtin.UnknownLoc)
        return quote(location.desc.data) + (f"({inner(location.location)})" if has_child else "")
    if isinstance(location, builtin.CallSiteLoc):
        return f"callsite({inner(location.callee)} at {inner(location.caller)})"
    if isinstance(location, builtin.FusedLoc):
        # Locations are defined before maps, so the metadata cannot use a map's alias.
        metadata = "" if isinstance(location.metadata, NoneAttr) else f"<{printed(location.metadata)}>"
        parts = cast("builtin.ArrayAttr[Attribute]", location.locations)
        return f"fused{metadata}[{', '.join(map(inner, parts.data))}]"
    return "unknown"
