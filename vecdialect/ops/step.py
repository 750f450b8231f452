"""Values that depend on the vector length alone."""

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from vecdialect.definition.constraints import AN_INDEX, TypeConstraint
from vecdialect.definition.fields import result
from vecdialect.definition.op import Op
from vecdialect.ir.types import bit_width, element_of, is_index, is_signless, is_vector, rank_of
from vecdialect.ops.common import PURE


def _counts(type: Attribute) -> bool:
    element = element_of(type)
    wide_enough = is_index(element) or (is_signless(element) and bit_width(element) >= 8)
    return is_vector(type) and rank_of(type) == 1 and wide_enough


class StepOp(Op):
    """The lane numbers 0, 1, 2, ..."""

    name = "vector.step"
    format = "attr-dict : type($result)"
    traits = PURE

    result = result(TypeConstraint[VectorType]("vector of index values of ranks 1", _counts))

    def __init__(self, result_type: Attribute) -> None:
        super().__init__(result=result_type)


class VscaleOp(Op):
    """The factor by which the machine multiplies each scalable dimension."""

    name = "vector.vscale"
    format = "attr-dict"
    traits = PURE

    result = result(AN_INDEX)

    def __init__(self) -> None:
        super().__init__()

    def result_names(self) -> dict[int, str]:
        return {0: "vscale"}
