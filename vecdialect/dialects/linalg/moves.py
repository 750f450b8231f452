"""Structured ops that only move elements, as a list of dimensions directs."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.ir import Attribute, Region, SSAValues

from vecdialect.definition import fields
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import I64_ARRAY
from vecdialect.definition.state import State
from vecdialect.dialects.linalg.attributes import RANKED
from vecdialect.dialects.linalg.scalars import ScalarBody
from vecdialect.dialects.linalg.structured import Structured, maps_of, tensor_types
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import is_tensor, rank_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def _passing_on(operand_types: Sequence[Attribute]) -> Region:
    body = ScalarBody(operand_types)
    return body.yielding(body.arguments[0])


class Move(Structured):
    key: ClassVar[str]
    """The property that lists the dimensions."""
    result_name: ClassVar[str]

    input = fields.operand(RANKED)
    init = fields.operand(RANKED)

    def __init__(self, input: ValueLike, init: ValueLike, dims: Sequence[int]) -> None:
        body, listed = _passing_on([value_of(input).type, value_of(init).type]), {self.key: i64_array(dims)}
        super().__init__(input=input, init=init, res=tensor_types([init]), body=body, **listed)

    inputs = property(lambda self: SSAValues((self.input,)))  # pyright: ignore[reportAssignmentType]
    outputs = property(lambda self: SSAValues((self.init,)))  # pyright: ignore[reportAssignmentType]

    def result_names(self) -> dict[int, str]:
        return {0: self.result_name}

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        cls.read_operands(reader, state)
        for group, name in (("inputs", "input"), ("outputs", "init")):
            if len(state.types[group]) != 1:
                reader.error(f"'{cls.name}' takes 1 in 'ins' and 1 in 'outs'", state.start)
            state.operands[name], state.types[name] = state.operands[group], state.types[group]
        reader.expect_keyword(cls.key)
        reader.expect("=")
        state.properties[cls.key] = I64_ARRAY.read(reader)
        state.attributes |= reader.optional_dictionary()
        state.types["res"] = list(filter(is_tensor, state.types["init"]))
        state.regions.append(_passing_on([*state.types["input"], *state.types["init"]]))

    def write(self, printer: Printer) -> str:
        listed = f"{self.key} = {list(ints(self.properties[self.key]))}"
        return f"{self.write_operands(printer)} {listed} {printer.dictionary(self.attributes)}"

    def check(self) -> None:
        super().check()
        self.check_equal_sizes()


class TransposeOp(Move, stock.TransposeOp):
    """Dimension `i` of the output is dimension `permutation[i]` of the input."""

    name = "linalg.transpose"
    key, result_name = "permutation", "transposed"

    permutation = fields.prop(I64_ARRAY)

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        order = ints(self.permutation)
        return maps_of([sorted(range(len(order)), key=order.__getitem__), range(len(order))], len(order))

    def check(self) -> None:
        if sorted(order := ints(self.permutation)) != list(range(len(order))):
            raise self.error("permutation is not valid")
        super().check()


class BroadcastOp(Move, stock.BroadcastOp):
    """`dimensions` are those of the output that the input lacks."""

    name = "linalg.broadcast"
    key, result_name = "dimensions", "broadcasted"

    dimensions = fields.prop(I64_ARRAY)

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        loops = range(rank_of(self.init.type))
        return maps_of([[loop for loop in loops if loop not in ints(self.dimensions)], loops], len(loops))

    def check(self) -> None:
        if rank_of(self.input.type) + len(ints(self.dimensions)) != rank_of(self.init.type):
            raise self.error("input rank plus added dimensions does not match init rank")
        for index, dim in enumerate(ints(self.dimensions)):
            if not 0 <= dim < rank_of(self.init.type):
                raise self.error(f"dimension {index} is out of range")
        super().check()
