"""MLIR's builtin attributes.

The reader is built in layers, each a class in its own file: tokens, affine expressions, types, numbers,
aliases and dialect symbols, locations, and here the rest.
"""

from collections.abc import Callable
from functools import cached_property

from xdsl.dialects.builtin import (
    AffineMapAttr,
    AffineSetAttr,
    DenseResourceAttr,
    DictionaryAttr,
    StridedLayoutAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from xdsl.ir import Attribute

from vecdialect.ir.constants import FALSE, TRUE, array_attr, i64_list, unchecked
from vecdialect.ir.verbatim import VerbatimAttr, set_blob
from vecdialect.text.aliases import BLOBS, Resources
from vecdialect.text.attribute_printer import printed, printed_key, quote
from vecdialect.text.location_reader import LocationReader
from vecdialect.text.scanner import IDENTIFIER, token
from vecdialect.text.type_reader import ABSENT

UNIT = UnitAttr()

_SHORT_INTEGERS = token(r"\[((?:-?\d{1,18}+(?:, ?-?\d{1,18}+)*+)?)\]")
_ASSIGNED_KEY = token(f"({IDENTIFIER}) =")
_PLAIN_MAP = token(r"(<[^<>/]*+>[^<>/]*+>)")
_WORDS: dict[str, Attribute] = {"true": TRUE, "false": FALSE, "unit": UNIT}

_known_maps: dict[str, Attribute] = {}


class AttributeReader(LocationReader):
    def attribute(self, type: Attribute | None = None) -> Attribute:
        """An attribute. If `type` is given, a literal has that type and no `: type` is read after it."""
        attribute = self.optional_attribute(type)
        return self.expected("attribute value") if attribute is None else attribute

    def optional_attribute(self, type: Attribute | None = None) -> Attribute | None:
        first = self.text[self.pos : self.pos + 1]
        if first.isdigit() or first == "-":
            return self.optional_number(type)
        if first == "#":
            return self.alias_or_dialect_symbol()
        if first == "[":
            if (integers := self._short_integers()) is not None:
                return i64_list(integers)
            return array_attr(self.nested(lambda: self.bracketed("[]", self.attribute)))
        if first == "{":
            return DictionaryAttr(self.nested(self.dictionary))
        if first == '"':
            return self._string_attribute(type)
        if first == "@":
            return self.symbol_reference()
        keyword = self.peek_identifier()
        if keyword in _WORDS:
            return _WORDS[self.identifier()]
        if keyword in _BODIES:
            return _BODIES[self.identifier()](self, type)
        return self.location() if keyword == "loc" else self.optional_type()

    def dictionary(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start, assigned = self.pos, self.match(_ASSIGNED_KEY)
            key = assigned[1] if assigned else self._keyword_or_string("attribute name")
            if not key:
                self.error("expected valid attribute name", start)
            if key in entries:
                self.error(f"duplicate key '{quote(key)[1:-1]}' in dictionary attribute", start)
            entries[key] = self.attribute() if assigned or self.accept("=") else UNIT

        self.bracketed("{}", entry)
        return entries

    def optional_dictionary(self) -> dict[str, Attribute]:
        return self.dictionary() if self.at("{") else {}

    def integer_list(self) -> list[int]:
        """`[1, 2]`"""
        integers = self._short_integers()
        return self.bracketed("[]", self.integer) if integers is None else integers

    def _short_integers(self) -> list[int] | None:
        """A whole list in one step, if it is plainly written."""
        found = self.match(_SHORT_INTEGERS)
        if found is None:
            return None
        return list(map(int, found[1].split(","))) if found[1] else []

    def optional_symbol_name(self) -> str | None:
        if not self.at("@"):
            return None
        self.pos += 1
        return self._keyword_or_string("a name after '@'")

    def symbol_name(self) -> str:
        name = self.optional_symbol_name()
        return self.expected("valid '@'-identifier for symbol name") if name is None else name

    def symbol_reference(self) -> SymbolRefAttr:
        """`@a` or `@a::@b`"""
        names = [unchecked(StringAttr, data=self.symbol_name())]
        while self.accept("::"):
            names.append(unchecked(StringAttr, data=self.symbol_name()))
        return unchecked(SymbolRefAttr, root_reference=names[0], nested_references=array_attr(names[1:]))

    def file_metadata(self) -> None:
        """`{-# ... #-}`. The blobs of `dense_resource` attributes are kept with them, the rest as text."""
        self.expect("{-#")
        if not self.at("#-}"):
            self.separated(self._metadata_section)
        self.expect("#-}")

    def _metadata_section(self) -> None:
        start, section = self.pos, self.identifier("identifier key in file metadata dictionary")
        if section not in ("dialect_resources", "external_resources"):
            self.error(f"unknown key '{section}' in file metadata dictionary", start)

        def group() -> None:
            owner = self._keyword_or_string("identifier key for 'resource' entry")
            self.expect(":")
            self.bracketed("{}", lambda: self._resource(section, owner))

        self.expect(":")
        self.bracketed("{}", group)

    def _resource(self, section: str, owner: str) -> None:
        key = self._keyword_or_string("identifier key for 'resource' entry")
        self.expect(":")
        start, value = self.pos, self._keyword_or_string("resource value")
        if (section, owner) != BLOBS:
            text = quote(value) if self.text[start] == '"' else value
            self.resources[section, printed_key(owner), printed_key(key)] = text
        else:
            digits = value.removeprefix("0x")
            # The first four bytes give the alignment.
            if (
                digits == value
                or len(digits) % 2
                or len(digits) < 8
                or digits.strip("0123456789abcdefABCDEF")
            ):
                self.error(f"expected hex string blob for key '{quote(key)[1:-1]}'", start)
            set_blob(self._resource_handle(key), "0x" + digits.upper())

    @cached_property
    def resources(self) -> Resources:
        return {}

    @cached_property
    def _resource_handles(self) -> dict[str, StringAttr]:
        return {}

    def _resource_handle(self, key: str) -> StringAttr:
        return self._resource_handles.setdefault(key, StringAttr(key))

    def _keyword_or_string(self, what: str) -> str:
        return self.string() if self.at('"') else self.identifier(what)

    def _string_attribute(self, type: Attribute | None) -> Attribute:
        value = self.string()
        if type is None and self.accept(":"):
            return VerbatimAttr(StringAttr(quote(value)), self.type())
        return unchecked(StringAttr, data=value)

    def _in_angles(self, read: Callable[[], Attribute]) -> Attribute:
        self.expect("<")
        attribute = self.nested(read)
        self.expect(">")
        return attribute

    def affine_map_body(self, type: Attribute | None) -> Attribute:
        found = _PLAIN_MAP.match(self.text, self.pos)
        if found is not None and found[1] in _known_maps:
            self.pos = found.end()
            return _known_maps[found[1]]
        map = self._in_angles(lambda: unchecked(AffineMapAttr, data=self.affine_map()))
        if found is not None:
            self.remember(_known_maps, found, map)
        return map

    def affine_set_body(self, type: Attribute | None) -> Attribute:
        return self._in_angles(lambda: unchecked(AffineSetAttr, data=self.integer_set()))

    def strided_body(self, type: Attribute | None) -> Attribute:
        """`<[?, 1], offset: 4>`"""

        def number() -> int | None:
            return None if self.accept("?") else self.integer()

        def layout() -> Attribute:
            strides = self.bracketed("[]", number)
            if not self.accept(","):
                return StridedLayoutAttr(strides)
            self.expect_keyword("offset")
            self.expect(":")
            return StridedLayoutAttr(strides, number())

        return self._in_angles(layout)

    def dense_resource_body(self, type: Attribute | None) -> Attribute:
        handle = self._in_angles(lambda: self._resource_handle(self._keyword_or_string("resource handle")))
        return unchecked(DenseResourceAttr, resource_handle=handle, type=self.elements_type(type))

    def distinct_body(self, type: Attribute | None) -> Attribute:
        """`[0]<attribute>`"""
        self.expect("[")
        number = self.integer()
        self.expect("]")
        inner = self._in_angles(lambda: UNIT if self.at(">") else self.attribute(type))
        return VerbatimAttr(
            StringAttr(f"distinct[{number}]<{'' if inner is UNIT else printed(inner)}>"), ABSENT
        )


_BODIES: dict[str, Callable[[AttributeReader, Attribute | None], Attribute]] = {
    "affine_map": AttributeReader.affine_map_body,
    "affine_set": AttributeReader.affine_set_body,
    "array": lambda reader, _: reader.dense_array_body(),
    "dense": AttributeReader.dense_body,
    "dense_resource": AttributeReader.dense_resource_body,
    "distinct": AttributeReader.distinct_body,
    "sparse": AttributeReader.sparse_body,
    "strided": AttributeReader.strided_body,
}
