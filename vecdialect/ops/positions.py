"""The position that `vector.extract` and `vector.insert` share."""

from xdsl.dialects.builtin import DenseArrayBase, IndexType
from xdsl.ir import Attribute, SSAValue, SSAValues

from vecdialect.definition.mixed import Mixed, join_mixed, read_mixed, write_mixed
from vecdialect.definition.op import Op
from vecdialect.definition.properties import I64_LIST
from vecdialect.definition.state import State
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import DYNAMIC, dims_of, element_of, per_attribute, shape_of, vector_or_scalar
from vecdialect.ops.common import POISON_INDEX
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def part_type(whole: Attribute, depth: int) -> Attribute:
    """The type of what a position with `depth` entries picks out of `whole`."""
    return vector_or_scalar(element_of(whole), dims_of(whole)[depth:])


@per_attribute
def _printed_if_static(position: Attribute) -> str | None:
    return None if DYNAMIC in ints(position) else str(list(ints(position)))


@per_attribute
def _unless_negative(position: Attribute) -> tuple[int, ...] | None:
    return ints(position) if min(ints(position), default=0) >= 0 else None


class PositionedOp(Op):
    shown_by_hand = ("static_position",)
    copied_property = "static_position"

    static_position: DenseArrayBase
    dynamic_position: SSAValues[SSAValue[IndexType]]

    @property
    def position(self) -> list[Mixed]:
        """An integer or a value for each leading dimension. `POISON_INDEX` selects poison."""
        return join_mixed(ints(self.static_position), self.dynamic_position)

    @property
    def constant_position(self) -> tuple[int, ...] | None:
        """The position, if no entry is dynamic or poison."""
        return _unless_negative(self.properties["static_position"])

    @staticmethod
    def read_position(reader: Reader, state: State) -> None:
        state.operands["dynamic_position"], static = read_mixed(reader)
        state.properties["static_position"] = i64_array(static)

    def write_position(self, printer: Printer) -> str:
        static = self.properties["static_position"]
        return _printed_if_static(static) or write_mixed(printer, ints(static), self.dynamic_position)

    def normalize(self) -> None:
        if "static_position" not in self.properties:  # it was `position` until 2023
            old = self.properties.pop("position", None) or self.attributes.pop("position", None)
            if old is not None:
                self.properties["static_position"] = i64_array(ints(old)) if I64_LIST.holds(old) else old

    def check_position(self, whole: Attribute, dimension: str) -> None:
        static = ints(self.static_position)
        if static.count(DYNAMIC) != len(self.dynamic_position):
            raise self.error("mismatch between dynamic and static positions")
        for index, (entry, size) in enumerate(zip(static, shape_of(whole)), 1):
            if not 0 <= entry < size and entry not in (DYNAMIC, POISON_INDEX):
                raise self.error(
                    f"expected position attribute #{index} to be a non-negative integer "
                    f"smaller than the corresponding {dimension}"
                )
