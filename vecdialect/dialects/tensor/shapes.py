"""A tensor's shape, and the same elements in another."""

from collections.abc import Sequence

from xdsl.dialects import tensor as stock
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, TENSOR, TypeConstraint
from vecdialect.definition.mixed import split_mixed
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.reassociation import Collapse, Expand, Groups, collapsed_shape, groups_attr
from vecdialect.definition.shaped import (
    Cast,
    Dim,
    Named,
    Reshape,
    holds_integers,
    is_any_tensor,
    is_static,
    quoted,
    shapes_may_be_equal,
    with_dimensions,
)
from vecdialect.definition.slicing import Index
from vecdialect.definition.traits import ExposesBits
from vecdialect.dialects.tensor.types import ANY_TENSOR, tensor_like
from vecdialect.ir.constants import i64_array
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_integer,
    is_tensor,
    lane_count,
    rank_of,
    shape_of,
)

_NUMBERS = TypeConstraint[Attribute](
    "tensor of signless integer or unsigned integer or signed integer or floating-point values",
    lambda type: is_any_tensor(type) and (is_integer(element_of(type)) or is_float(element_of(type))),
)
_SIZES = TypeConstraint[TensorType](
    "1D tensor of signless integer or index values",
    lambda type: is_tensor(type) and rank_of(type) == 1 and holds_integers(type),
)


class DimOp(Dim, stock.DimOp):
    name = "tensor.dim"

    source = fields.operand(with_dimensions("non-0-ranked or unranked tensor", is_any_tensor))


class RankOp(Named):
    name = "tensor.rank"
    format = "$source attr-dict : type($source)"
    result_name = "rank"
    traits = traits_def(Pure())

    source = fields.operand(ANY_TENSOR)
    rank = fields.result(AN_INDEX)

    def __init__(self, source: ValueLike) -> None:
        super().__init__(source=source)


class CastOp(Cast, stock.CastOp):
    name = "tensor.cast"
    result_name = "cast"

    source = fields.operand(ANY_TENSOR)
    dest = fields.result(ANY_TENSOR)

    @staticmethod
    def converts(source: Attribute, dest: Attribute) -> bool:
        return element_of(source) == element_of(dest) and shapes_may_be_equal(source, dest)


class BitcastOp(Cast):
    name = "tensor.bitcast"
    traits = traits_def(Pure(), ExposesBits())

    source = fields.operand(_NUMBERS)
    dest = fields.result(_NUMBERS)

    @staticmethod
    def converts(source: Attribute, dest: Attribute) -> bool:
        return bit_width(element_of(source)) == bit_width(element_of(dest)) and shapes_may_be_equal(
            source, dest
        )


class ReshapeOp(Reshape, stock.ReshapeOp):
    name = "tensor.reshape"
    traits = traits_def(Pure())

    source = fields.operand(ANY_TENSOR)
    shape = fields.operand(_SIZES)
    result = fields.result(ANY_TENSOR)

    def check(self) -> None:
        super().check()
        source, result = self.source.type, self.result.type
        if is_static(source) and is_static(result) and lane_count(source) != lane_count(result):
            raise self.error("source and destination tensor should have the same number of elements")


def _check_element(op: Op, collapsed: Attribute, expanded: Attribute) -> None:
    if element_of(collapsed) != element_of(expanded):
        wanted = tensor_like(expanded, shape_of(collapsed))
        raise op.error(f"expected collapsed type to be {quoted(wanted)}, but got {quoted(collapsed)}")


class CollapseShapeOp(Collapse, stock.CollapseShapeOp):
    name = "tensor.collapse_shape"
    result_name = "collapsed"

    src = fields.operand(TENSOR)
    result = fields.result(TENSOR)

    def __init__(self, source: ValueLike, groups: Groups) -> None:
        expanded = value_of(source).type
        type = tensor_like(expanded, collapsed_shape(shape_of(expanded), groups))
        super().__init__(src=source, reassociation=groups_attr(groups), result=type)

    def check(self) -> None:
        super().check()
        _check_element(self, self.result.type, self.src.type)


class ExpandShapeOp(Expand, stock.ExpandShapeOp):
    name = "tensor.expand_shape"
    result_name = "expanded"

    src = fields.operand(TENSOR)
    dynamic_output_shape = fields.variadic_operand(AN_INDEX)
    result = fields.result(TENSOR)

    def __init__(self, source: ValueLike, groups: Groups, sizes: Sequence[Index]) -> None:
        static, dynamic = split_mixed(sizes)
        super().__init__(
            src=source,
            reassociation=groups_attr(groups),
            dynamic_output_shape=dynamic,
            static_output_shape=i64_array(static),
            result=tensor_like(value_of(source).type, static),
        )

    def check(self) -> None:
        super().check()
        _check_element(self, self.src.type, self.result.type)
