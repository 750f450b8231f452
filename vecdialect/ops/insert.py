from collections.abc import Iterable

from xdsl.dialects import vector as stock

from vecdialect.definition.constraints import AN_INDEX, VECTOR
from vecdialect.definition.fields import operand, prop, result, variadic_operand
from vecdialect.definition.mixed import split_mixed
from vecdialect.definition.op import ValueLike
from vecdialect.definition.properties import I64_ARRAY
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import is_vector, is_zero_d, rank_of
from vecdialect.ops.common import PURE, require_same_element
from vecdialect.ops.positions import PositionedOp, part_type
from vecdialect.text.attribute_printer import printed


class InsertOp(PositionedOp, stock.InsertOp):
    """`dest`, with `source` in place of the element or sub-vector at a position."""

    name = "vector.insert"
    format = "$source, $dest custom<position> attr-dict : type($source) into type($dest)"
    traits = PURE

    source = operand()
    dest = operand(VECTOR)
    dynamic_position = variadic_operand(AN_INDEX)
    static_position = prop(I64_ARRAY)
    result = result(VECTOR, like="dest")

    def __init__(self, source: ValueLike, dest: ValueLike, position: Iterable[int | ValueLike]) -> None:
        static, dynamic = split_mixed(position)
        super().__init__(
            source=source, dest=dest, dynamic_position=dynamic, static_position=i64_array(static)
        )

    def check(self) -> None:
        depth, source, dest = len(ints(self.static_position)), self.source.type, self.dest.type
        require_same_element(self, self.source, self.result, "source operand and result")
        if is_zero_d(source):
            raise self.error("expected a scalar instead of a 0-d vector as the source operand")
        if depth > rank_of(dest):
            raise self.error("expected position attribute of rank no greater than dest vector rank")
        if depth + rank_of(source) != rank_of(dest):
            added = " + source rank" if is_vector(source) else ""
            article = "" if is_vector(source) else "the "
            raise self.error(f"expected position attribute rank{added} to match {article}dest vector rank")
        self.check_copied_property()
        if source is not (wanted := part_type(dest, depth)) and source != wanted:
            raise self.error(f"expected the source to have type '{printed(wanted)}'")

    def check_copied_property(self) -> None:
        self.check_position(self.dest.type, "dest vector dimension")
