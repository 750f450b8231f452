"""`map` and `reduce`, whose body may be written as the name of its one op: the payload."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.ir import Attribute, Operation, Region, SSAValue, SSAValues
from xdsl.irdl import IRDLOperation, traits_def

from vecdialect.definition import fields
from vecdialect.definition.op import Op
from vecdialect.definition.properties import I64_ARRAY, NO_FASTMATH
from vecdialect.definition.state import State
from vecdialect.dialects.linalg.attributes import RANKED
from vecdialect.dialects.linalg.scalars import ScalarBody
from vecdialect.dialects.linalg.structured import EFFECTS, Structured, SumIfAccumulating, maps_of
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import operands_of, ops_in
from vecdialect.ir.types import is_tensor, rank_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def _new_op(
    kind: type[Operation], operands: Sequence[SSAValue], type: Attribute, attributes: dict[str, Attribute]
) -> Operation:
    if issubclass(kind, Op):
        return kind.from_parts(operands, [type], {}, attributes)
    keys = kind.get_irdl_definition().properties if issubclass(kind, IRDLOperation) else ()
    properties = {key: attributes.pop(key) for key in keys if key in attributes}
    return kind.create(operands=operands, result_types=[type], properties=properties, attributes=attributes)


class _WithPayload(Structured):
    result_name: ClassVar[str]

    values = fields.variadic_operand(RANKED)

    inputs = property(lambda self: SSAValues(self.values[: self.input_count]))  # pyright: ignore
    outputs = property(lambda self: SSAValues(self.values[self.input_count :]))  # pyright: ignore

    @property
    def input_count(self) -> int:
        raise NotImplementedError

    @staticmethod
    def payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        """What the payload takes, of the body's arguments."""
        raise NotImplementedError

    def result_names(self) -> dict[int, str]:
        return {0: self.result_name}

    def argument_names(self, region: Region) -> list[str]:
        return ["in"] * len(self.inputs) + ["init"] * len(self.outputs)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        payload, attributes = None, {}
        if reader.accept("{"):
            start, name = reader.pos, reader.identifier("an op name")
            payload = reader.context.get_optional_op(name) or reader.error(f"op '{name}' is unknown", start)
            attributes = reader.optional_dictionary()
            reader.expect("}")
        cls.read_operands(reader, state)
        if not state.types["outputs"]:
            reader.expected("'outs'")
        state.operands["values"] = [*state.operands.get("inputs", ()), *state.operands["outputs"]]
        state.types["values"] = types = [*state.types["inputs"], *state.types["outputs"]]
        state.types["res"] = list(filter(is_tensor, state.types["outputs"]))
        if "dimensions" in cls.layout.properties:
            reader.expect_keyword("dimensions")
            reader.expect("=")
            state.properties["dimensions"] = I64_ARRAY.read(reader)
        state.attributes |= reader.optional_dictionary()
        if payload is None:
            arguments = reader.bracketed("()", lambda: reader.argument(with_attributes=True))
            state.regions.append(reader.region(arguments))
        else:
            body = ScalarBody(types)
            op = _new_op(payload, cls.payload_operands(body.arguments), body.arguments[-1].type, attributes)
            state.regions.append(body.yielding(body.add(op)))

    def _payload(self) -> Operation | None:
        """The body's one op, if the short form would give it back."""
        first, *others = ops_in(self.body.block)
        operands = tuple(self.payload_operands(self.body.block.args))
        fits = len(others) == 1 == len(first.results) and operands_of(others[0]) == first.results
        return first if fits and operands and operands_of(first) == operands and not first.regions else None

    def write(self, printer: Printer) -> str:
        head = ""
        if (payload := self._payload()) is not None:
            entries = (payload.properties | payload.attributes).items()
            shown = {key: value for key, value in entries if (key, value) != ("fastmath", NO_FASTMATH)}
            head = f" {{ {payload.name}{printer.dictionary(shown)} }}"
        head += self.write_operands(printer)
        if (dimensions := self.properties.get("dimensions")) is not None:
            head += f" dimensions = {list(ints(dimensions))} "
        head += printer.dictionary(self.attributes)
        if payload is not None:
            return head
        outer = printer.newline
        printer.newline += "  "
        arguments = ", ".join(map(printer.argument, self.body.block.args))
        body = f"{printer.newline}({arguments}) {printer.region(self.body, entry_arguments=False)}"
        printer.newline = outer
        return head + body

    def check(self) -> None:
        if not self.outputs:
            raise self.error("expected an output")
        super().check()
        self.check_equal_sizes()


class MapOp(_WithPayload):
    """Each element of the output is the body's result on the inputs' elements at the same place."""

    name = "linalg.map"
    result_name = "mapped"

    @property
    def input_count(self) -> int:
        return len(self.values) - 1

    @staticmethod
    def payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return arguments[:-1]

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank = rank_of(self.values[-1].type)
        return maps_of([range(rank)] * len(self.values), rank)


class ReduceOp(_WithPayload, stock.ReduceOp):
    """The body combines each input along `dimensions` into an output of its own."""

    name = "linalg.reduce"
    result_name = "reduced"
    traits = traits_def(*EFFECTS, SumIfAccumulating())

    dimensions = fields.prop(I64_ARRAY)

    @property
    def input_count(self) -> int:
        return len(self.values) // 2

    @staticmethod
    def payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return [arguments[-1], *arguments[:-1]]

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        loops = range(rank_of(self.values[0].type))
        kept = [loop for loop in loops if loop not in ints(self.dimensions)]
        return maps_of([loops] * len(self.inputs) + [kept] * len(self.outputs), len(loops))

    def check(self) -> None:
        if not self.values or len(self.values) % 2:
            raise self.error("expected as many inputs as outputs")
        dimensions, rank = list(ints(self.dimensions)), rank_of(self.values[0].type)
        if dimensions != sorted(set(dimensions)):
            raise self.error("attribute 'dimensions' should be in increasing order")
        if not all(0 <= dim < rank for dim in dimensions):
            raise self.error(f"dimensions for reduction should be in the range [0, {rank - 1}].")
        super().check()
