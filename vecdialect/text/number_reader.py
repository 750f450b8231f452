"""Numbers, alone or in `dense<...>`, `sparse<...>` and `array<...>`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, NoReturn

from xdsl.dialects.builtin import DYNAMIC_INDEX, ShapedType, Signedness, StringAttr, f64, i64
from xdsl.ir import Attribute

from vecdialect.ir.constants import DenseConstant, dense_array, scalar_from_bits
from vecdialect.ir.floats import FloatFormat, format_of
from vecdialect.ir.literals import element_literals, hex_bytes, is_bit_packed, nested_list
from vecdialect.ir.patterns import regex
from vecdialect.ir.storage import pack, part_of, read_patterns, signedness_of, storage_bytes
from vecdialect.ir.types import (
    Shape,
    bit_width,
    element_of,
    is_float,
    is_integer,
    is_scalable,
    lane_count,
    per_attribute,
    shape_of,
)
from vecdialect.ir.verbatim import VerbatimAttr
from vecdialect.text.scanner import GAP, STRING, token
from vecdialect.text.type_reader import MAX_RANK, TypeReader, is_number_type

MAX_ELEMENT_WIDTH = 4096
"""The widest element of a dense constant or array, in bits. It bounds what one digit can cost in memory."""

_MAX_DECIMAL_DIGITS = 4000

_OUT_OF_RANGE = "integer constant out of range for"
_SCALABLE_SPLATS_ONLY = (
    "initializing scalable vectors with elements attribute is not supported unless it's a vector splat"
)

_UNSIGNED = r"0x[0-9a-fA-F]++|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?"
_NUMBER = token(rf"(-?){GAP}({_UNSIGNED})")
_ELEMENT = regex(rf"(-?(?:{_UNSIGNED})|true|false|{STRING})", re.ASCII)
_ELEMENTS_TEXT = regex(rf'(?:[^<>"/{{}}:%]++|{STRING}|//[^\n]*+)*+')
_GAP_OR_STRING = regex(rf"({STRING})|(-)(?=[\s/]){GAP}|//[^\n]*+")
_HEX_STRING = regex(r'"0x([0-9a-fA-F]*+)"')
_NO_SPACE = str.maketrans("", "", " \t\r\n")


class BadLiteralError(Exception):
    """A literal that its type cannot hold."""


def _float_bits(format: FloatFormat, text: str) -> int:
    if "." in text and text[0] != '"':
        value = float(text)
        if value < 0 and not format.signed:
            raise BadLiteralError("negative literal for a floating point type that has no sign")
        return format.from_float(value)
    if text.startswith("0x"):
        if int(text, 16) >> format.width:
            raise BadLiteralError("hexadecimal float constant out of range for type")
        return int(text, 16)
    if text.startswith("-0x"):
        raise BadLiteralError("hexadecimal float literal should not have a leading minus")
    if text[-1].isdigit():
        raise BadLiteralError("unexpected decimal integer literal for a floating point value")
    raise BadLiteralError("expected floating point literal")


def _integer_bits(width: int, lowest: int, limit: int, text: str) -> int:
    if text in ("true", "false"):
        if width != 1:
            raise BadLiteralError("expected i1 type for 'true' or 'false' values")
        return int(text == "true")
    if text[0] == '"':
        raise BadLiteralError("expected integer elements, but parsed a string")
    if "." in text:
        raise BadLiteralError("expected integer elements, but parsed floating-point")
    if "x" not in text and len(text) > _MAX_DECIMAL_DIGITS:
        raise BadLiteralError(f"a decimal integer may have at most {_MAX_DECIMAL_DIGITS} digits")
    value = int(text, 16 if "x" in text else 10)
    if value < 0 == lowest and width:
        raise BadLiteralError("negative integer literal not valid for unsigned integer type")
    if not lowest <= value < limit:
        raise BadLiteralError(f"{_OUT_OF_RANGE} type")
    return value + (1 << width) if value < 0 else value


@per_attribute
def bits_reader(type: Attribute) -> Callable[[str], int]:
    """The function from a literal to its bit pattern in an integer or float type."""
    if is_float(type):
        return partial(_float_bits, format_of(type))
    width = bit_width(type)
    signedness = signedness_of(type)
    half = 1 << width >> 1
    lowest = 0 if signedness is Signedness.UNSIGNED else -half
    limit = max(half, 1) if signedness is Signedness.SIGNED else 1 << width
    return partial(_integer_bits, width, lowest, limit)


def _blanked(found: re.Match[str]) -> str:
    """A comment as spaces, and a minus sign moved up to its number, so that every offset holds."""
    return found[1] or (found[2] or "").rjust(len(found[0]))


class Elements(NamedTuple):
    """A bracketed list of literals, taken apart before the type that follows it is known."""

    start: int
    text: str
    literals: list[str]
    outline: str
    """The punctuation, with `#` for each literal: `[[#,#],[#,#]]`."""

    def offset_of(self, index: int) -> int:
        return self.start + next(islice(_ELEMENT.finditer(self.text), index, None)).start()


def _outline_shape(outline: str, unit: str) -> Shape | None:
    """The shape of nested lists of `unit`, if they are regular."""
    rank = len(outline) - len(outline.lstrip("["))
    if rank > MAX_RANK:
        return None
    shape: Shape = ()
    for depth in range(1, rank + 1):
        length = outline.find("]" * depth) + depth - (rank - depth)
        shape = (max(length - 1, 0) // (len(unit) + 1), *shape)
        unit = f"[{','.join([unit] * shape[0])}]"
    return shape if unit == outline else None


class NumberReader(TypeReader):
    def optional_number(self, type: Attribute | None) -> Attribute | None:
        start, found = self.pos, self.match(_NUMBER)
        if found is None:
            return None
        text = found[1] + found[2]
        if type is None:
            type = self.type() if self.accept(":") else f64 if "." in text else i64
        if "." in text and not is_float(type):
            self.error("floating point value not valid for specified type", start)
        if not is_number_type(type):
            self.error("integer literal not valid for specified type", start)
        try:
            return scalar_from_bits(bits_reader(type)(text), type)
        except BadLiteralError as bad:
            self.error(str(bad).replace(f"{_OUT_OF_RANGE} type", f"{_OUT_OF_RANGE} attribute"), start)

    def dense_array_body(self) -> Attribute:
        """`<i64: 1, 2>`"""
        self.expect("<")
        start, element = self.pos, self.type()
        if not is_integer(element) and not is_float(element):
            self.error("expected integer or float type", start)
        if bit_width(element) != 1 and (bit_width(element) % 8 or not bit_width(element)):
            self.error("element type bitwidth must be a multiple of 8", start)
        patterns: Sequence[int] = ()
        if self.accept(":"):
            elements = self._elements()
            if elements.outline != ",".join("#" * max(len(elements.literals), 1)):
                self._bad_outline(elements, "expected a list of integer or float literals")
            patterns = self._patterns(elements, element)
        self.expect(">")
        return dense_array(element, patterns)

    def dense_body(self, type: Attribute | None) -> Attribute:
        """`<[1, 2]> : vector<2xi32>`"""
        self.expect("<")
        elements = self._elements()
        self.expect(">")
        type = self.elements_type(type)
        element = element_of(type)
        if not is_number_type(part_of(element)):
            return VerbatimAttr(StringAttr(f"dense<{self._strings(elements, shape_of(type))}>"), type)
        dense = DenseConstant.from_raw(type, self._raw_elements(elements, type))
        if is_scalable(type) and not dense.is_splat_value:
            self.error(_SCALABLE_SPLATS_ONLY, elements.start)
        return dense

    def sparse_body(self, type: Attribute | None) -> Attribute:
        """`<[[0, 1]], [5]> : tensor<2x2xi32>`"""
        self.expect("<")
        both = self._elements()
        self.expect(">")
        type = self.elements_type(type)
        if not both.outline:
            return VerbatimAttr(StringAttr("sparse<>"), type)
        indices, values = self._sparse_halves(both)
        index_shape = self._literal_shape(indices, i64)
        self._check_sparse_indices(indices, index_shape, shape_of(type))
        element = element_of(type)
        value_shape = self._literal_shape(values, element) if values.outline != "#" else ()
        if value_shape not in ((), index_shape[:1] or (1,)):
            self.error("expected one value for each index of a sparse literal", values.start)
        text = f"sparse<{self._relisted(indices, i64)}, {self._relisted(values, element)}>"
        return VerbatimAttr(StringAttr(text), type)

    def elements_type(self, type: Attribute | None) -> Attribute:
        start = self.pos
        if type is None:
            self.expect(":")
            start, type = self.pos, self.type()
        if not isinstance(type, ShapedType):
            self.error("elements literal must be a shaped type", start)
        if DYNAMIC_INDEX in shape_of(type):
            self.error("elements literal type must have static shape", start)
        return type

    def _elements(self) -> Elements:
        start, found = self.pos, _ELEMENTS_TEXT.match(self.text, self.pos)
        text = found[0] if found else ""
        self.pos += len(text)
        if self.at('"'):
            self.error("expected '\"' in string literal")
        if "-" in text or "/" in text:
            text = _GAP_OR_STRING.sub(_blanked, text)
        return _taken_apart(start, text)

    def _bad_outline(self, elements: Elements, message: str) -> NoReturn:
        """Point at a stray character if there is one; else report `message`."""
        blanked = _ELEMENT.sub(lambda found: " " * len(found[0]), elements.text)
        if stray := re.search(r"[^][(),\s]", blanked):
            self.error("expected element literal of primitive type", elements.start + stray.start())
        self.error(message, elements.start)

    def _literal_shape(self, elements: Elements, element: Attribute) -> Shape:
        is_complex = part_of(element) is not element
        if elements.literals and is_complex != ("(" in elements.outline):
            wanted = "complex elements, such as (1, 2)" if is_complex else "elements that are not complex"
            self._bad_outline(elements, f"expected {wanted}")
        shape = _outline_shape(elements.outline, "(#,#)" if is_complex else "#")
        if shape is None or elements.outline.count("#") != len(elements.literals):
            self._bad_outline(
                elements, "tensor literal is invalid; ranks are not consistent between elements"
            )
        return shape

    def _check_shape(self, elements: Elements, element: Attribute, shape: Shape) -> None:
        if not elements.outline:
            if 0 not in shape:
                self.error("parsed zero elements, but type expected at least 1", elements.start)
        elif (written := self._literal_shape(elements, element)) not in ((), shape):
            message = (
                f"inferred shape of elements literal ({list(written)}) does not match type ({list(shape)})"
            )
            self.error(message, elements.start)

    def _patterns(self, elements: Elements, part: Attribute) -> list[int]:
        self._check_width(part, elements.start)
        bits_of = bits_reader(part)
        patterns: list[int] = []
        try:
            for literal in elements.literals:
                patterns.append(bits_of(literal))
        except BadLiteralError as bad:
            self.error(str(bad), elements.offset_of(len(patterns)))
        return patterns

    def _check_width(self, part: Attribute, at: int) -> None:
        if bit_width(part) > MAX_ELEMENT_WIDTH:
            self.error(f"the elements of a constant may have at most {MAX_ELEMENT_WIDTH} bits", at)

    def _raw_elements(self, elements: Elements, type: Attribute) -> bytes:
        element = element_of(type)
        part = part_of(element)
        if _is_one_string(elements):
            return self._raw_from_hex(elements, element, lane_count(type))
        self._check_shape(elements, element, shape_of(type))
        return pack(self._patterns(elements, part), storage_bytes(part))

    def _raw_from_hex(self, elements: Elements, element: Attribute, count: int) -> bytes:
        found = _HEX_STRING.fullmatch(elements.literals[0])
        if found is None or len(found[1]) % 2:
            self.error("expected string containing hex digits starting with `0x`", elements.start)
        data, part = bytes.fromhex(found[1]), part_of(element)
        self._check_width(part, elements.start)
        if is_bit_packed(element):
            if data in (b"\x00", b"\xff"):
                return bytes([data[0] & 1])
            if len(data) == (count + 7) // 8:
                digits = f"{int.from_bytes(data, 'little'):0{count}b}"
                return bytes(map(int, digits[::-1][:count]))
            # Later releases of MLIR give an i1 a whole byte, like any other narrow type.
        size = hex_bytes(part)
        element_size = size if part is element else 2 * size
        if not size or len(data) not in (element_size, element_size * count):
            self.error("elements hex data size is invalid for provided type", elements.start)
        if bit_width(part) == 8 * storage_bytes(part):
            return data
        return pack(read_patterns(data, size, part), storage_bytes(part))

    def _strings(self, elements: Elements, shape: Shape) -> str:
        self._check_shape(elements, i64, shape)
        for index, literal in enumerate(elements.literals):
            if literal[0] != '"':
                self.error("expected string token", elements.offset_of(index))
        return _listed(elements.literals, shape)

    def _sparse_halves(self, both: Elements) -> tuple[Elements, Elements]:
        depth = 0
        for mark in re.finditer(r"[][,]", both.text):
            depth += (mark[0] == "[") - (mark[0] == "]")
            if mark[0] == "," and not depth:
                indices, values = both.text[: mark.start()], both.text[mark.end() :]
                return _taken_apart(both.start, indices), _taken_apart(both.start + mark.end(), values)
        self.error("expected ','", both.start + len(both.text))

    def _check_sparse_indices(self, indices: Elements, written: Shape, shape: Shape) -> None:
        if written and written[1:] != (len(shape),) and (len(written), len(shape)) != (1, 1):
            self.error(f"expected sparse indices of {len(shape)} coordinates each", indices.start)
        coordinates = self._patterns(indices, i64) * (1 if written else len(shape))
        if any(value >= shape[at % len(shape)] for at, value in enumerate(coordinates)):
            self.error("sparse index is not contained within the value shape", indices.start)

    def _relisted(self, elements: Elements, element: Attribute) -> str:
        if _is_one_string(elements):
            return elements.literals[0]
        shape = self._literal_shape(elements, element)
        if not is_number_type(part_of(element)):
            return self._strings(elements, shape)
        return _listed(element_literals(element, self._patterns(elements, part_of(element))), shape) or "[]"


def _taken_apart(start: int, text: str) -> Elements:
    pieces = _ELEMENT.split(text)
    return Elements(start, text, pieces[1::2], "#".join(pieces[::2]).translate(_NO_SPACE))


def _is_one_string(elements: Elements) -> bool:
    return elements.outline == "#" and len(elements.literals) == 1 and elements.literals[0][0] == '"'


def _listed(literals: list[str], shape: Shape) -> str:
    """Nested lists, or one literal if all are the same."""
    return nested_list(literals, shape) if len(set(literals)) > 1 else "".join(literals[:1])
