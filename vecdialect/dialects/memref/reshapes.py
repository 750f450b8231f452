"""Views that split or merge dimensions."""

from collections.abc import Sequence

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX
from vecdialect.definition.mixed import split_mixed
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.reassociation import Collapse, Expand, Groups, collapsed_shape, groups_attr
from vecdialect.definition.shaped import quoted
from vecdialect.definition.slicing import Index
from vecdialect.definition.traits import View, moves
from vecdialect.dialects.memref.types import STRIDED_MEMREF, memref_like, strided
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.layouts import has_identity_layout, strided_layout, times
from vecdialect.ir.types import DYNAMIC, Shape, shape_of


def expanded_type(source: Attribute, groups: Groups, shape: Sequence[int]) -> MemRefType:
    if has_identity_layout(source):
        return memref_like(source, shape)
    inner_strides, offset = strided(source)
    strides = [1] * len(shape)
    for group, stride in zip(groups, inner_strides):
        for dim in reversed(group):
            strides[dim], stride = stride, times(stride, shape[dim])
    return memref_like(source, shape, strided_layout(strides, offset))


def _merged_stride(group: Sequence[int], shape: Shape, strides: Shape) -> int | None:
    """The stride of a group as one dimension, or None if it is known to have gaps."""
    if not group:
        return None
    # The stride of a dimension of size 1 means nothing, and a dynamic size may be 1.
    last = next((dim for dim in reversed(group) if shape[dim] != 1), group[0])
    merged = stride = strides[last] if shape[last] != DYNAMIC or last == group[0] else DYNAMIC
    for dim in reversed(group[:-1]):
        stride = times(stride, shape[dim + 1])
        if shape[dim] != 1 and DYNAMIC not in (stride, strides[dim]) and stride != strides[dim]:
            return None
    return merged


def collapsed_type(source: Attribute, groups: Groups) -> MemRefType | None:
    shape = collapsed_shape(shape_of(source), groups)
    if has_identity_layout(source):
        return memref_like(source, shape)
    strides, offset = strided(source)
    merged = [_merged_stride(group, shape_of(source), strides) for group in groups]
    known = [stride for stride in merged if stride is not None]
    return memref_like(source, shape, strided_layout(known, offset)) if known == merged else None


def _check_ones(op: Op, groups: Groups, expanded: Attribute) -> None:
    if not groups and set(shape_of(expanded)) - {1}:
        raise op.error("rank 0 memrefs can only be extended/collapsed with/from ones")


class CollapseShapeOp(Collapse, stock.CollapseShapeOp):
    name = "memref.collapse_shape"
    traits = traits_def(Pure(), moves("src"), View())
    result_name = "collapse_shape"

    src = fields.operand(STRIDED_MEMREF)
    result = fields.result(STRIDED_MEMREF)

    def __init__(self, source: ValueLike, groups: Groups) -> None:
        type = collapsed_type(value_of(source).type, groups)
        if type is None:
            raise ValueError("the dimensions of a group are not contiguous")
        super().__init__(src=source, reassociation=groups_attr(groups), result=type)

    def check(self) -> None:
        super().check()
        _check_ones(self, self.groups, self.src.type)
        wanted = collapsed_type(self.src.type, self.groups)
        if wanted is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        if wanted != self.result.type:
            raise self.error(
                f"expected collapsed type to be {quoted(wanted)} but found {quoted(self.result.type)}"
            )


class ExpandShapeOp(Expand, stock.ExpandShapeOp):
    name = "memref.expand_shape"
    traits = traits_def(Pure(), moves("src"), View())
    result_name = "expand_shape"

    src = fields.operand(STRIDED_MEMREF)
    output_shape = fields.variadic_operand(AN_INDEX)
    result = fields.result(STRIDED_MEMREF)

    def __init__(self, source: ValueLike, groups: Groups, sizes: Sequence[Index]) -> None:
        static, dynamic = split_mixed(sizes)
        super().__init__(
            src=source,
            reassociation=groups_attr(groups),
            output_shape=dynamic,
            static_output_shape=i64_array(static),
            result=expanded_type(value_of(source).type, groups, static),
        )

    def check(self) -> None:
        super().check()
        result = self.result.type
        _check_ones(self, self.groups, result)
        if (wanted := expanded_type(self.src.type, self.groups, shape_of(result))) != result:
            raise self.error(f"expected expanded type to be {quoted(wanted)} but found {quoted(result)}")
        for dim, (size, listed) in enumerate(zip(shape_of(result), ints(self.static_output_shape))):
            if size not in (listed, DYNAMIC):
                raise self.error(f"invalid output shape provided at pos {dim}")
