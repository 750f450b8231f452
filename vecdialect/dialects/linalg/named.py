"""Structured ops whose name implies their maps and body. Each is a row of `table`, of a family here."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar, cast

from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    DenseIntElementsAttr,
    DenseIntOrFPElementsAttr,
    i64,
)
from xdsl.dialects.linalg import ops as stock
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.irdl import traits_def
from xdsl.utils.str_enum import StrEnum

from vecdialect.definition import fields
from vecdialect.definition.bodies import read_arrow_types, types_of, write_arrow_types
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import PropertyKind, instance_of
from vecdialect.definition.shaped import is_ranked, plain_error, quoted
from vecdialect.definition.state import State
from vecdialect.definition.traits import UnorderedSum
from vecdialect.dialects.linalg.attributes import ARITY, CAST_UNSIGNED, MAPS, TYPE_FN, ElementwiseKindAttr
from vecdialect.dialects.linalg.scalars import Compute, ScalarBody, applying, expression_of
from vecdialect.dialects.linalg.structured import (
    EFFECTS,
    Variadic,
    loop_shape,
    maps_of,
    scalar_of,
    tensor_types,
)
from vecdialect.ir import affine
from vecdialect.ir.constants import array_attr
from vecdialect.ir.internals import children_of, discard
from vecdialect.ir.types import element_of, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Properties = Mapping[str, Attribute | None]
Steps = tuple[int, ...]

_MEMOIZED = "linalg.memoized_indexing_maps"
_SPATIAL = "dhw"


@lru_cache(maxsize=256)
def _maps_of(einsum: str, loops: str, strides: Steps, dilations: Steps) -> ArrayAttr[AffineMapAttr]:
    dims = {letter: AffineDimExpr(loop) for loop, letter in enumerate(loops)}
    spatial = [letter for letter in _SPATIAL if letter in dims]
    windows: dict[str, AffineExpr] = {
        letter: affine.add(affine.mul(dims[letter], stride), affine.mul(dims[letter.upper()], dilation))
        for letter, stride, dilation in zip(spatial, strides, dilations)
    }
    image, *others = einsum.replace("->", ",").split(",")
    results = [[windows.get(letter, dims[letter]) for letter in image]]
    results += [[dims[letter] for letter in letters] for letters in others]
    return array_attr(AffineMapAttr(AffineMap(len(loops), 0, tuple(exprs))) for exprs in results)


class Named(Variadic):
    """It has one output, and is built from its operands in order: `MatmulOp(lhs, rhs, output)`."""

    einsum: ClassVar[str]
    loops: ClassVar[str]
    compute: ClassVar[Compute]
    shown_first: ClassVar[tuple[str, ...]] = ()
    """The properties that are written `key = value` after the op's name."""

    def __init__(self, *operands: ValueLike, **properties: Attribute | None) -> None:
        *inputs, output = operands
        body = self.implied_body(types_of(map(value_of, operands)), properties)
        super().__init__(inputs=inputs, outputs=[output], res=tensor_types([output]), body=body, **properties)
        self.normalize()

    @property
    def output(self) -> SSAValue:
        return self.outputs[0]

    # Maps.

    def steps(self, key: str) -> Steps:
        """The strides or the dilations of a window."""
        given = cast(DenseIntElementsAttr | None, self.properties.get(key))
        return (1,) * len(_SPATIAL) if given is None else tuple(given.get_values())

    def default_maps(self) -> ArrayAttr[AffineMapAttr] | None:
        if self.loops != "*":
            return _maps_of(self.einsum, self.loops, self.steps("strides"), self.steps("dilations"))
        loops = range(len(loop_shape(self.operand_types[-1])))
        return maps_of([loops if loop_shape(type) else () for type in self.operand_types], len(loops))

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        return cast(ArrayAttr[AffineMapAttr], self.properties.get("indexing_maps", self.default_maps()))

    # The body.

    @classmethod
    def input_count(cls, properties: Properties) -> int:
        return cls.einsum.count(",") + 1

    @classmethod
    def casts_unsigned(cls, properties: Properties) -> bool:
        """Whether integer inputs are taken as unsigned when they are cast to the output's type."""
        return "cast" in cls.layout.properties and properties.get("cast") == CAST_UNSIGNED

    @classmethod
    def computation(cls, properties: Properties) -> Compute:
        return cls.compute

    @classmethod
    def implied_body(cls, operand_types: Sequence[Attribute], properties: Properties) -> Region:
        """Raises `ValueError` if the op cannot have such operands."""
        if len(operand_types) != (count := cls.input_count(properties)) + 1:
            raise ValueError(f"takes {count} in 'ins' and 1 in 'outs'")
        body = ScalarBody(operand_types, unsigned=cls.casts_unsigned(properties))
        return body.yielding(cls.computation(properties)(body))

    @property
    def has_implied_body(self) -> bool:
        """The generic form may give any body, and that is the one that runs."""
        return self.implies(self.body, self.operand_types, self.properties)

    @classmethod
    def implies(cls, body: Region, operand_types: Sequence[Attribute], properties: Properties) -> bool:
        """Whether an op of this class, with these operands and properties, stands for `body`."""
        elements = tuple(map(scalar_of, operand_types))
        deciding = tuple((key, properties.get(key)) for key in ("cast", "kind"))
        return expression_of(body) == _implied_expression(cls, elements, deciding)

    def normalize(self) -> None:
        self.attributes.pop(_MEMOIZED, None)
        self.properties.pop(_MEMOIZED, None)
        if "indexing_maps" in self.shown_first and self.operands and (maps := self.default_maps()):
            self.properties.setdefault("indexing_maps", maps)
        if (steps := children_of(self)) and type(steps[-1]) is stock.YieldOp:  # xDSL's is often wrong
            try:
                body = self.implied_body(self.operand_types, self.properties)
            except ValueError as error:
                raise self.error(str(error)) from None
            for op in reversed(steps):
                discard(op)
            self.detach_region(0)
            self.add_region(body)

    # Syntax.

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        for key in cls.shown_first:
            if reader.accept_keyword(key):
                reader.expect("=")
                state.attributes[key] = reader.attribute()
        cls.read_operands(reader, state)
        state.attributes |= reader.optional_dictionary()
        state.types["res"] = read_arrow_types(reader)
        types = [*state.types["inputs"], *state.types["outputs"]]
        try:
            state.regions.append(cls.implied_body(types, state.attributes))
        except ValueError as error:
            reader.error(f"'{cls.name}' op {error}", state.start)

    def write(self, printer: Printer) -> str | None:
        if not self.has_implied_body:
            return None
        shown = self.shown_first
        head = f" kind={printer.attribute(self.properties['kind'])}" if "kind" in shown else ""
        if "indexing_maps" in shown and (maps := self.get_indexing_maps()) != self.default_maps():
            head += f" indexing_maps = {printer.attribute(maps)}"
        head += printer.dictionary(self.unshown_attributes(shown))
        return head + self.write_operands(printer) + write_arrow_types(printer, self.res)

    def check(self) -> None:
        if (len(self.inputs), len(self.outputs)) != (count := self.input_count(self.properties), 1):
            raise self.error(f"takes {count} in 'ins' and 1 in 'outs'")
        super().check()


@lru_cache(maxsize=256)
def _implied_expression(
    kind: type[Named], elements: Sequence[Attribute], properties: Sequence[tuple[str, Attribute | None]]
) -> Hashable:
    try:
        return expression_of(kind.implied_body(elements, dict(properties)))
    except ValueError:
        return None


class Fill(Named):
    @property
    def value(self) -> SSAValue:
        return self.inputs[0]

    def check(self) -> None:
        super().check()
        if is_ranked(self.value.type):
            raise plain_error(self, "expected op with scalar input")
        if self.value.type != (element := element_of(self.output.type)):
            raise self.error(
                f"expected fill value type ({quoted(self.value.type)}) "
                f"to match output element type ({quoted(element)})"
            )


class Casting(Named):
    cast = fields.optional_prop(TYPE_FN)


class Copy(Casting):
    pass


class Summing(Named):
    traits = traits_def(*EFFECTS, UnorderedSum())


_STEPS = PropertyKind[DenseIntElementsAttr](
    "64-bit signless int elements attribute",
    lambda a: (
        isinstance(a, DenseIntOrFPElementsAttr) and element_of(cast(DenseIntElementsAttr, a).type) == i64
    ),
)


class Strided(Named):
    """Its window moves by `strides`, and the window's elements lie `dilations` apart. Both default to 1."""

    strides = fields.optional_prop(_STEPS)
    dilations = fields.optional_prop(_STEPS)

    def check(self) -> None:
        rank = sum(letter in _SPATIAL for letter in self.loops)
        for key, given in (("strides", self.strides), ("dilations", self.dilations)):
            if given is not None and shape_of(given.type) != (rank,):
                raise self.error(
                    f"attribute '{key}' failed to satisfy constraint: {_STEPS.summary} of shape [{rank}]"
                )
            if 0 in self.steps(key):
                raise self.error(f"expected {key} other than 0")
        super().check()


class StridedSum(Summing, Strided):
    pass


class Elementwise(Named):
    """Its `kind` names the function, and its maps may transpose or broadcast the operands."""

    shown_first = ("kind", "indexing_maps")

    kind = fields.prop(instance_of(ElementwiseKindAttr, "elementwise kind"))
    indexing_maps = fields.prop(MAPS)

    @staticmethod
    def _function(properties: Properties) -> str:
        if not isinstance(kind := properties.get("kind"), ElementwiseKindAttr):
            raise ValueError("expected operation 'kind' attribute")
        return cast(EnumAttribute[StrEnum], kind).data.value

    @classmethod
    def input_count(cls, properties: Properties) -> int:
        return ARITY[cls._function(properties)]

    @classmethod
    def computation(cls, properties: Properties) -> Compute:
        return applying(cls._function(properties))

    def default_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank = len(loop_shape(self.operand_types[-1]))
        return maps_of([range(rank)] * len(self.operands), rank)

    def reduces(self) -> list[bool]:
        return [False] * len(loop_shape(self.output.type))
