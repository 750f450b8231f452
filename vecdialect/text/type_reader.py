"""MLIR's builtin types. A type that has been read once is found again by its text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    AffineMapAttr,
    ComplexType,
    FunctionType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    MemRefLayoutAttr,
    MemRefType,
    NoneAttr,
    NoneType,
    Signedness,
    StridedLayoutAttr,
    TensorType,
    TupleType,
    UnrankedMemRefType,
    UnrankedTensorType,
    UnregisteredAttr,
)
from xdsl.ir import Attribute, BuiltinAttribute
from xdsl.ir.affine import AffineMap

from vecdialect.ir.constants import array_attr, unchecked
from vecdialect.ir.floats import FORMATS
from vecdialect.ir.types import DYNAMIC, INDEX, Dim, is_float, is_index, is_integer, is_vector, vector_of
from vecdialect.text.affine_reader import AffineReader
from vecdialect.text.scanner import IDENTIFIER, token

MAX_INTEGER_WIDTH = (1 << 24) - 1
MAX_RANK = 256

ABSENT = NoneAttr()

# Text whose meaning depends on no alias or dialect, to the second level of brackets.
_PLAIN = r'[^<>#!"/]*+'
_TYPE_TEXT = token(rf"((?:vector|memref|tensor|complex)<{_PLAIN}(?:<{_PLAIN}>{_PLAIN})?>|{IDENTIFIER})")
_INTEGER_TYPE = re.compile(r"([su]?)i(\d+)")
_SIZE = token(r"(\d++|\?)")
_SIGNEDNESS = {"": Signedness.SIGNLESS, "s": Signedness.SIGNED, "u": Signedness.UNSIGNED}

_NAMED_IN_XDSL = (*FORMATS, "i1", "i8", "i16", "i32", "i64", "i128")
_SCALARS: dict[str, Attribute] = {name: getattr(builtin, name) for name in _NAMED_IN_XDSL}
_SCALARS.update(index=INDEX, none=NoneType())

_MAX_KNOWN = 1 << 15
_known_types = dict(_SCALARS)


@cache
def _integer_type(prefix: str, width: int) -> Attribute:
    return _SCALARS.get(f"{prefix}i{width}") or IntegerType(width, _SIGNEDNESS[prefix])


def function_type_of(inputs: Sequence[Attribute], outputs: Sequence[Attribute]) -> FunctionType:
    return unchecked(FunctionType, inputs=array_attr(inputs), outputs=array_attr(outputs))


def is_dialect_symbol(attribute: Attribute) -> bool:
    return isinstance(attribute, UnregisteredAttr) or not isinstance(attribute, BuiltinAttribute)


def is_number_type(type: Attribute) -> bool:
    return is_float(type) or is_integer(type) or is_index(type)


def _fits_vector(element: Attribute) -> bool:
    return is_number_type(element) or is_dialect_symbol(element)


def _fits_tensor(element: Attribute) -> bool:
    return _fits_vector(element) or is_vector(element) or isinstance(element, ComplexType)


def _fits_memref(element: Attribute) -> bool:
    return _fits_tensor(element) or isinstance(element, MemRefType | UnrankedMemRefType)


def _shape_attr(shape: list[int]) -> Attribute:
    return array_attr(unchecked(IntAttr, data=size) for size in shape)


class TypeReader(AffineReader, ABC):
    @abstractmethod
    def attribute(self, type: Attribute | None = None) -> Attribute: ...

    @abstractmethod
    def alias_or_dialect_symbol(self) -> Attribute:
        """What starts with `!` or `#`."""

    def type(self) -> Attribute:
        type = self.optional_type()
        return self.expected("non-function type") if type is None else type

    def optional_type(self) -> Attribute | None:
        found = _TYPE_TEXT.match(self.text, self.pos)
        if found is None:
            if self.at("("):
                return self.function_type()
            return self.alias_or_dialect_symbol() if self.at("!") else None
        type = _known_types.get(found[1])
        if type is not None:
            self.pos = found.end()
            return type
        type = self._keyword_type()
        if type is not None:
            self.remember(_known_types, found, type)
        return type

    def remember(self, known: dict[str, Attribute], found: re.Match[str], value: Attribute) -> None:
        """Note that the text `found[1]` means `value`, if that text is just what was read."""
        if self.pos == found.end():
            if len(known) >= _MAX_KNOWN:
                known.clear()
            known[found[1]] = value

    def function_type(self) -> FunctionType:
        inputs = self._parenthesised_types()
        if not self.accept("->"):
            self.expected("'->' in function type")
        return function_type_of(inputs, self.result_types())

    def result_types(self) -> list[Attribute]:
        """What follows `->`: one type, or a list in parentheses."""
        return self._parenthesised_types() if self.at("(") else [self.type()]

    def _parenthesised_types(self) -> list[Attribute]:
        return self.nested(lambda: self.bracketed("()", self.type))

    def _keyword_type(self) -> Attribute | None:
        start, keyword = self.pos, self.optional_identifier() or ""
        if keyword in _SCALARS:
            return _SCALARS[keyword]
        if integer := _INTEGER_TYPE.fullmatch(keyword):
            if len(integer[2]) > 20 or int(integer[2]) > MAX_INTEGER_WIDTH:
                self.error(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits", start)
            return _integer_type(integer[1], int(integer[2]))
        body = _BODIES.get(keyword)
        if body is None:
            self.pos = start
            return None
        if not self.accept("<"):
            self.expected(f"'<' in {keyword} type")
        type = self.nested(lambda: body(self, start))
        if not self.accept(">"):
            self.expected(f"'>' in {keyword} type")
        return type

    def _dimension_list(self, allow_scalable: bool) -> list[Dim]:
        """`4x?x` or `4x[8]x`"""
        dims: list[Dim] = []
        while True:
            scalable = allow_scalable and self.accept("[")
            start, size = self.pos, self.match(_SIZE)
            if size is None:
                return self.error("invalid dimension") if scalable else dims
            digits = size[1]
            if digits == "?" and allow_scalable:
                self.error("expected non-function type", start)
            if digits != "?" and (len(digits) > 40 or int(digits) >= 1 << 63):
                self.error("invalid dimension", start)
            if scalable and not self.accept("]"):
                self.error("missing ']' closing scalable dimension")
            self._dimension_cross()
            dims.append((DYNAMIC if digits == "?" else int(digits), scalable))
            if len(dims) > MAX_RANK:
                self.error(f"a shape may have at most {MAX_RANK} dimensions", start)

    def _dimension_cross(self) -> None:
        if not self.accept("x"):
            self.expected("'x' in dimension list")

    def _optional_ranked_shape(self) -> list[int] | None:
        if not self.accept("*"):
            return [size for size, _ in self._dimension_list(allow_scalable=False)]
        self._dimension_cross()
        return None

    def _element_type(self, fits: Callable[[Attribute], bool], complaint: str) -> Attribute:
        start, element = self.pos, self.type()
        return element if fits(element) else self.error(complaint, start)

    def vector_body(self, start: int) -> Attribute:
        dims = self._dimension_list(allow_scalable=True)
        element = self._element_type(_fits_vector, "vector elements must be int/index/float type")
        if any(size == 0 for size, _ in dims):
            sizes = ", ".join(str(size) for size, _ in dims)
            self.error(f"vector types must have positive constant sizes but got {sizes}", start)
        return vector_of(element, dims)

    def tensor_body(self, start: int) -> Attribute:
        shape = self._optional_ranked_shape()
        element = self._element_type(_fits_tensor, "invalid tensor element type")
        encoding = self.attribute() if self.accept(",") else ABSENT
        if shape is not None:
            return unchecked(TensorType, shape=_shape_attr(shape), element_type=element, encoding=encoding)
        if encoding is not ABSENT:
            self.error("cannot apply encoding to unranked tensor", start)
        return UnrankedTensorType(element)

    def memref_body(self, start: int) -> Attribute:
        shape = self._optional_ranked_shape()
        element = self._element_type(_fits_memref, "invalid memref element type")
        layout = space = ABSENT
        while self.accept(","):
            at, attribute = self.pos, self.attribute()
            if not isinstance(attribute, MemRefLayoutAttr):
                if space is not ABSENT:
                    self.error("multiple memory spaces specified in memref type", at)
                space = attribute
            elif shape is None:
                self.error("cannot have affine map for unranked memref type", at)
            elif space is not ABSENT:
                self.error("expected memory space to be last in memref type", at)
            else:
                layout = self._checked_layout(attribute, len(shape), start)
        space = self._checked_memory_space(space, start)
        if shape is None:
            return UnrankedMemRefType(element, space)
        sizes = _shape_attr(shape)
        return unchecked(MemRefType, shape=sizes, element_type=element, layout=layout, memory_space=space)

    def _checked_layout(self, layout: Attribute, rank: int, at: int) -> Attribute:
        """The identity map is the same as no layout."""
        if isinstance(layout, StridedLayoutAttr) and len(layout.strides) != rank:
            self.error("expected the number of strides to match the rank", at)
        if not isinstance(layout, AffineMapAttr):
            return layout
        if (dims := layout.data.num_dims) != rank:
            self.error(f"memref layout mismatch between rank and affine map: {rank} != {dims}", at)
        return ABSENT if layout.data.results == AffineMap.identity(rank).results else layout

    def _checked_memory_space(self, space: Attribute, at: int) -> Attribute:
        """Space 0 is the same as none."""
        if type(space) is IntegerAttr:
            return space if space.value.data else ABSENT
        named = NoneAttr | builtin.StringAttr | builtin.DictionaryAttr | builtin.OpaqueAttr
        if not isinstance(space, named) and not is_dialect_symbol(space):
            self.error("unsupported memory space Attribute", at)
        return space

    def complex_body(self, start: int) -> Attribute:
        part = self._element_type(lambda t: is_float(t) or is_integer(t), "invalid element type for complex")
        return unchecked(ComplexType, element_type=part)

    def tuple_body(self, start: int) -> Attribute:
        return unchecked(TupleType, types=array_attr([] if self.at(">") else self.separated(self.type)))


_BODIES: dict[str, Callable[[TypeReader, int], Attribute]] = {
    "vector": TypeReader.vector_body,
    "tensor": TypeReader.tensor_body,
    "memref": TypeReader.memref_body,
    "complex": TypeReader.complex_body,
    "tuple": TypeReader.tuple_body,
}
