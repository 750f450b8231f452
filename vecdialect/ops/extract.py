from collections.abc import Iterable

from xdsl.dialects import vector as stock

from vecdialect.definition.constraints import AN_INDEX, VECTOR
from vecdialect.definition.fields import operand, prop, result, variadic_operand
from vecdialect.definition.mixed import split_mixed
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import I64_ARRAY
from vecdialect.definition.state import State
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import is_zero_d, rank_of
from vecdialect.ops.common import PURE, require_inferred, require_same_element
from vecdialect.ops.positions import PositionedOp, part_type
from vecdialect.text.reader import Reader


class ExtractOp(PositionedOp, stock.ExtractOp):
    """The element or sub-vector at a position in the leading dimensions."""

    name = "vector.extract"
    format = "$vector" + "custom<position> attr-dict : type($result)(? from type($vector)?)"
    traits = PURE

    vector = operand(VECTOR)
    source = vector
    dynamic_position = variadic_operand(AN_INDEX)
    static_position = prop(I64_ARRAY)
    result = result()

    def __init__(self, vector: ValueLike, position: Iterable[int | ValueLike]) -> None:
        static, dynamic = split_mixed(position)
        type = part_type(value_of(vector).type, len(static))
        super().__init__(
            vector=vector, dynamic_position=dynamic, static_position=i64_array(static), result=type
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        if "vector" not in state.types:  # until 2023, the one type was the source's
            (whole,) = state.types["vector"] = state.types["result"]
            state.types["result"] = [part_type(whole, len(ints(state.properties["static_position"])))]

    def check(self) -> None:
        depth = len(ints(self.static_position))
        require_same_element(self, self.vector, self.result, "operand and result")
        if is_zero_d(self.result.type):
            raise self.error("expected a scalar instead of a 0-d vector as the result type")
        if depth > rank_of(self.vector.type):
            raise self.error("expected position attribute of rank no greater than vector rank")
        self.check_copied_property()
        require_inferred(self, part_type(self.vector.type, depth))

    def check_copied_property(self) -> None:
        self.check_position(self.vector.type, "vector dimension or poison (-1)")
