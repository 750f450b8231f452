"""Between a vector and the list of its elements."""

from collections.abc import Sequence

from xdsl.ir import Attribute

from vecdialect.definition.constraints import FIXED_VECTOR, VECTOR
from vecdialect.definition.fields import Like, operand, result, variadic_operand, variadic_result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.state import State
from vecdialect.ir.types import element_of, lane_count
from vecdialect.ops.common import PURE
from vecdialect.text.reader import Reader

MAX_ELEMENTS = 1 << 20
"""The most results that a `vector.to_elements` may have."""


def _mismatch(vector: str) -> str:
    return f"failed to verify that elements types match the element count and type of {vector}"


class FromElementsOp(Op):
    """A vector of the operands, in row-major order."""

    name = "vector.from_elements"
    format = "$elements attr-dict : type($result)"
    traits = PURE

    elements = variadic_operand(like=Like("result", element_of, _mismatch("dest")))
    result = result(FIXED_VECTOR)

    def __init__(self, elements: Sequence[ValueLike], result_type: Attribute) -> None:
        super().__init__(elements=elements, result=result_type)

    def check(self) -> None:
        given, wanted = len(self.elements), lane_count(self.result.type)
        if given != wanted:
            raise self.error(
                f"number of operands and types do not match: got {given} operands and {wanted} types"
            )


class ToElementsOp(Op):
    """Each element of a vector, in row-major order."""

    name = "vector.to_elements"
    format = "$source attr-dict : type($source)"
    traits = PURE

    source = operand(VECTOR)
    elements = variadic_result()

    def __init__(self, source: ValueLike) -> None:
        type = value_of(source).type
        super().__init__(source=source, elements=[element_of(type)] * lane_count(type))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        (type,) = state.types["source"]
        if not VECTOR.holds(type) or lane_count(type) > MAX_ELEMENTS:
            reader.error(f"expected a vector of at most {MAX_ELEMENTS} elements", state.start)
        state.types["elements"] = [element_of(type)] * lane_count(type)

    def check(self) -> None:
        type, types = self.source.type, self.elements.types
        if len(types) != lane_count(type) or types.count(element_of(type)) != len(types):
            raise self.error(_mismatch("source"))
