"""The whole of a buffer, seen as another type."""

from collections.abc import Sequence

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import AffineMapAttr, MemRefType, i8
from xdsl.ir import Attribute
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, MEMREF, TypeConstraint
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import AFFINE_MAP, PropertyKind
from vecdialect.definition.shaped import (
    Cast,
    Named,
    Reshape,
    check_dynamic_sizes,
    holds_integers,
    may_be_equal,
    plain_error,
    quoted,
    shapes_may_be_equal,
)
from vecdialect.definition.traits import View, moves
from vecdialect.dialects.memref.types import (
    ANY_MEMREF,
    STRIDED_MEMREF,
    check_same_space,
    memref_like,
    space_of,
    strided,
)
from vecdialect.ir.layouts import has_identity_layout, strided_layout, strides_and_offset
from vecdialect.ir.types import element_of, is_memref, rank_of, shape_of
from vecdialect.text.affine_printer import printed_affine_map

_BYTES = TypeConstraint[MemRefType](
    "1D memref of 8-bit signless integer values",
    lambda type: is_memref(type) and rank_of(type) == 1 and element_of(type) == i8,
)
_SIZES = TypeConstraint[MemRefType](
    "1D memref of signless integer or index values",
    lambda type: is_memref(type) and rank_of(type) == 1 and holds_integers(type),
)
_BARE_MAP = PropertyKind[AffineMapAttr](
    AFFINE_MAP.summary,
    AFFINE_MAP.holds,
    lambda reader: AffineMapAttr(reader.affine_map()),
    lambda _, attribute: printed_affine_map(attribute.data),
)


def _layouts_may_be_equal(lhs: MemRefType, rhs: MemRefType) -> bool:
    if lhs.layout == rhs.layout:
        return True
    left, right = strides_and_offset(lhs), strides_and_offset(rhs)
    return bool(left and right and may_be_equal((*left[0], left[1]), (*right[0], right[1])))


class CastOp(Cast, stock.CastOp):
    name = "memref.cast"
    traits = traits_def(Pure(), moves("source"), View())
    result_name = "cast"

    source = fields.operand(ANY_MEMREF)
    dest = fields.result(ANY_MEMREF)

    @staticmethod
    def converts(source: Attribute, dest: Attribute) -> bool:
        if element_of(source) != element_of(dest) or space_of(source) != space_of(dest):
            return False
        if is_memref(source) and is_memref(dest):
            return shapes_may_be_equal(source, dest) and _layouts_may_be_equal(source, dest)
        return is_memref(source) or is_memref(dest)


class MemorySpaceCastOp(Cast, stock.MemorySpaceCastOp):
    name = "memref.memory_space_cast"
    result_name = "memspacecast"

    source = fields.operand(ANY_MEMREF)
    dest = fields.result(ANY_MEMREF)

    @staticmethod
    def converts(source: Attribute, dest: Attribute) -> bool:
        if is_memref(source) and is_memref(dest):
            alike = shape_of(source) == shape_of(dest) and source.layout == dest.layout
        else:
            alike = is_memref(source) == is_memref(dest)
        return alike and element_of(source) == element_of(dest)


class ReshapeOp(Reshape):
    name = "memref.reshape"
    traits = traits_def(MemoryReadEffect())

    source = fields.operand(ANY_MEMREF)
    shape = fields.operand(_SIZES)
    result = fields.result(ANY_MEMREF)

    def check(self) -> None:
        super().check()
        for role, value in (("source", self.source), ("result", self.result)):
            if not has_identity_layout(value.type):
                raise self.error(f"{role} memref type should have identity affine map")


def _transposed(source: Attribute, order: Sequence[int]) -> MemRefType:
    (strides, offset), shape = strided(source), shape_of(source)
    layout = strided_layout([strides[dim] for dim in order], offset)
    return memref_like(source, [shape[dim] for dim in order], layout)


class TransposeOp(Named):
    name = "memref.transpose"
    format = "$source $permutation attr-dict : type($source) to type($result)"
    result_name = "transpose"
    traits = traits_def(Pure(), View())

    source = fields.operand(STRIDED_MEMREF)
    permutation = fields.prop(_BARE_MAP)
    result = fields.result(STRIDED_MEMREF)

    def __init__(self, source: ValueLike, order: Sequence[int], type: MemRefType | None = None) -> None:
        """Dimension `i` of the result is dimension `order[i]` of `source`."""
        permutation = AffineMapAttr(AffineMap(len(order), 0, tuple(map(AffineDimExpr, order))))
        result = _transposed(value_of(source).type, order) if type is None else type
        super().__init__(source=source, permutation=permutation, result=result)

    @property
    def order(self) -> list[int]:
        return [dim.position for dim in self.permutation.data.results if isinstance(dim, AffineDimExpr)]

    def check(self) -> None:
        map, result = self.permutation.data, self.result.type
        if map.num_symbols or len(map.results) != map.num_dims or len(set(self.order)) != map.num_dims:
            raise self.error("expected a permutation map")
        if map.num_dims != rank_of(self.source.type):
            raise self.error("expected a permutation map of same rank as the input")
        wanted = _transposed(self.source.type, self.order)
        if memref_like(result, shape_of(result), strided_layout(*strided(result))) != wanted:
            raise self.error(
                f"result type {quoted(result)} is not equivalent to the canonical transposed input type "
                f"{quoted(wanted)}"
            )


class ViewOp(Named, stock.ViewOp):
    name = "memref.view"
    format = "$source[$byte_shift][$sizes] attr-dict : type($source) to type($result)"
    result_name = "view"
    traits = traits_def(Pure(), View())

    source = fields.operand(_BYTES)
    byte_shift = fields.operand(AN_INDEX)
    sizes = fields.variadic_operand(AN_INDEX)
    result = fields.result(MEMREF)

    def __init__(
        self, source: ValueLike, byte_shift: ValueLike, sizes: Sequence[ValueLike], type: MemRefType
    ) -> None:
        super().__init__(source=source, byte_shift=byte_shift, sizes=sizes, result=type)

    def check(self) -> None:
        source, result = self.source.type, self.result.type
        for role, type in (("base", source), ("result", result)):
            if not has_identity_layout(type):
                raise plain_error(self, f"unsupported map for {role} memref type {quoted(type)}")
        check_same_space(self, source, result, ("base memref", "view"))
        check_dynamic_sizes(self, self.sizes, result)
