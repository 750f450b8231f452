from xdsl.dialects import vector as stock
from xdsl.ir import Attribute

from vecdialect.definition.constraints import VECTOR
from vecdialect.definition.fields import operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.ir.types import UNIT, Dim, dims_of, element_of, is_vector
from vecdialect.ops.common import PURE, require_same_element


def _mismatch(source: Attribute, target: Attribute) -> tuple[Dim, Dim] | None:
    given, wanted = dims_of(source), dims_of(target)
    return next(
        ((a, b) for a, b in zip(given, wanted[len(wanted) - len(given) :]) if a not in (b, UNIT)), None
    )


def broadcasts_to(source: Attribute, target: Attribute) -> bool:
    """Whether the trailing dimensions of `target` are those of `source`, or stretch its unit ones."""
    if not is_vector(target) or len(dims_of(source)) > len(dims_of(target)):
        return False
    return element_of(source) == element_of(target) and _mismatch(source, target) is None


def printed_dim(dim: Dim) -> str:
    return f"[{dim[0]}]" if dim[1] else str(dim[0])


class BroadcastOp(Op, stock.BroadcastOp):
    """Repeats a scalar or vector along new leading dimensions, and stretches its unit dimensions."""

    name = "vector.broadcast"
    format = "$source attr-dict : type($source) to type($result)"
    traits = PURE

    source = operand()
    result = result(VECTOR)
    vector = result

    def __init__(self, source: ValueLike, result_type: Attribute) -> None:
        super().__init__(source=source, result=result_type)

    def check(self) -> None:
        source, target = self.source.type, self.result.type
        require_same_element(self, self.source, self.result, "source operand and result")
        if not is_vector(source) and source != element_of(target):
            raise self.error("source type is not a vector")
        if len(dims_of(source)) > len(dims_of(target)):
            raise self.error("source rank higher than destination rank")
        if (pair := _mismatch(source, target)) is not None:
            raise self.error(f"dimension mismatch ({printed_dim(pair[0])} vs. {printed_dim(pair[1])})")
