from xdsl.ir import Attribute

from vecdialect.definition.constraints import VECTOR
from vecdialect.definition.fields import operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.ir.types import element_of, lane_count, scalable_of
from vecdialect.ops.common import PURE


class ShapeCastOp(Op):
    """The same elements in the same row-major order, in another shape."""

    name = "vector.shape_cast"
    format = "$source attr-dict : type($source) to type($result)"
    traits = PURE

    source = operand(VECTOR)
    result = result(VECTOR)

    def __init__(self, source: ValueLike, result_type: Attribute) -> None:
        super().__init__(source=source, result=result_type)

    def check(self) -> None:
        source, target = self.source.type, self.result.type
        if element_of(source) != element_of(target):
            raise self.error("has different source and result element types")
        for what, before, after in (
            ("number of elements", lane_count(source), lane_count(target)),
            ("number of scalable dims", sum(scalable_of(source)), sum(scalable_of(target))),
        ):
            if before != after:
                raise self.error(f"has different {what} at source ({before}) and result ({after})")
