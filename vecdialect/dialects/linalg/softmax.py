from xdsl.irdl import traits_def

from vecdialect.definition import fields
from vecdialect.definition.constraints import TENSOR
from vecdialect.definition.properties import I64
from vecdialect.definition.shaped import shapes_may_be_equal
from vecdialect.definition.traits import Approximate, Composite
from vecdialect.dialects.linalg.attributes import RANKED
from vecdialect.dialects.linalg.structured import EFFECTS, DestinationStyle
from vecdialect.ir.types import element_of, rank_of


class SoftmaxOp(DestinationStyle):
    """`exp(x - max(x)) / sum(exp(x - max(x)))`, where the maximum and the sum go along `dimension`."""

    name = "linalg.softmax"
    format = (
        "attr-dict dimension($dimension) ins($input : type($input)) outs($output : type($output))"
        "(? -> type($result)?)"
    )
    traits = traits_def(*EFFECTS, Approximate(), Composite())

    input = fields.operand(RANKED)
    output = fields.operand(RANKED)
    dimension = fields.prop(I64)
    result = fields.optional_result(TENSOR)

    outputs = property(lambda self: (self.output,))  # pyright: ignore

    def check(self) -> None:
        if element_of(self.input.type) != element_of(self.output.type):
            raise self.error("failed to verify that input and output have same element type")
        if not shapes_may_be_equal(self.input.type, self.output.type):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension.value.data < rank_of(self.input.type):
            raise self.error("incorrect dimension specified")
        super().check()
