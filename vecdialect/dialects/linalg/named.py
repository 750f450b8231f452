"""Structured ops whose name implies their maps and body."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer as StockPrinter
from xdsl.utils.str_enum import StrEnum

from vecdialect.definition import fields
from vecdialect.definition.bodies import read_arrow_types, types_of, write_arrow_types
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import instance_of
from vecdialect.definition.state import State
from vecdialect.dialects.linalg.scalars import ScalarBody
from vecdialect.dialects.linalg.structured import Variadic, loop_shape, maps_of, tensor_types
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


class TypeFn(StrEnum):
    CAST_SIGNED = "cast_signed"
    CAST_UNSIGNED = "cast_unsigned"


@irdl_attr_definition
class TypeFnAttr(EnumAttribute[TypeFn]):
    name = "linalg.type_fn"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> TypeFn:
        with parser.in_angle_brackets():
            return parser.parse_str_enum(TypeFn)

    def print_parameter(self, printer: StockPrinter) -> None:
        printer.print_string(f"<{self.data}>")


TYPE_FN = instance_of(TypeFnAttr, "allowed 32-bit signless integer cases: 0, 1")
_UNSIGNED = TypeFnAttr(TypeFn.CAST_UNSIGNED)


class NamedStructured(Variadic):
    """It has one output. Inputs are cast to the output's element type before the body uses them."""

    input_count: ClassVar[int] = 1

    def __init__(
        self, inputs: Sequence[ValueLike], output: ValueLike, **properties: Attribute | None
    ) -> None:
        types = types_of(map(value_of, (*inputs, output)))
        body = self._body(types, properties.get("cast"))
        super().__init__(inputs=inputs, outputs=[output], res=tensor_types([output]), body=body, **properties)

    @property
    def output(self) -> SSAValue:
        return self.outputs[0]

    @property
    def is_unsigned(self) -> bool:
        """Whether integer inputs are taken as unsigned when they are cast."""
        return self.properties.get("cast") == _UNSIGNED

    @staticmethod
    def compute(body: ScalarBody) -> SSAValue:
        """The new element of the output."""
        return body.cast(body.arguments[0])

    @classmethod
    def _body(cls, operand_types: Sequence[Attribute], cast: Attribute | None) -> Region:
        body = ScalarBody(operand_types, unsigned=cast == _UNSIGNED)
        return body.yielding(cls.compute(body))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if reader.accept("<"):
            state.attributes |= reader.dictionary()
            reader.expect(">")
        state.attributes |= reader.optional_dictionary()
        cls.read_operands(reader, state)
        state.attributes |= reader.optional_dictionary()
        state.types["res"] = read_arrow_types(reader)
        inputs, outputs = state.types["inputs"], state.types["outputs"]
        if (len(inputs), len(outputs)) != (cls.input_count, 1):
            reader.error(f"'{cls.name}' takes {cls.input_count} in 'ins' and 1 in 'outs'", state.start)
        try:
            state.regions.append(cls._body([*inputs, *outputs], state.attributes.get("cast")))
        except ValueError as error:
            reader.error(str(error), state.start)

    def normalize(self) -> None:
        self.attributes.pop("linalg.memoized_indexing_maps", None)

    def write(self, printer: Printer, shown: Collection[str] = ()) -> str:
        attributes = printer.dictionary(self.unshown_attributes(shown))
        return attributes + self.write_operands(printer) + write_arrow_types(printer, self.res)

    def check(self) -> None:
        if (len(self.inputs), len(self.outputs)) != (self.input_count, 1):
            raise self.error(f"expected {self.input_count} inputs and 1 output")
        super().check()


class FillOp(NamedStructured, stock.FillOp):
    name = "linalg.fill"

    def __init__(self, value: ValueLike, output: ValueLike) -> None:
        super().__init__([value], output)

    @property
    def value(self) -> SSAValue:
        return self.inputs[0]

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank = len(loop_shape(self.output.type))
        return maps_of([(), range(rank)], rank)


class CopyOp(NamedStructured, stock.CopyOp):
    name = "linalg.copy"

    cast = fields.optional_prop(TYPE_FN)

    def __init__(self, source: ValueLike, output: ValueLike) -> None:
        super().__init__([source], output)

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank = len(loop_shape(self.output.type))
        return maps_of([range(rank) if loop_shape(self.inputs[0].type) else (), range(rank)], rank)
