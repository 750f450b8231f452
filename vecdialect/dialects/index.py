"""Arithmetic on `index` scalars. With 64-bit indices, each op means what one of arith's does."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import NoMemoryEffect, Pure

from vecdialect.definition import fields
from vecdialect.definition.constant import Constant
from vecdialect.definition.constraints import A_BOOL, AN_INDEX, TypeConstraint
from vecdialect.definition.elementwise import IntegerBinary
from vecdialect.definition.op import Op
from vecdialect.definition.properties import BOOL, PropertyKind, is_integer_of, keyword_enum
from vecdialect.dialects import arith
from vecdialect.dialects.arith.comparison import INTEGER_PREDICATES
from vecdialect.ir.constants import int_attr
from vecdialect.ir.types import INDEX, bit_width, is_index
from vecdialect.text.attribute_printer import printed
from vecdialect.text.dialect_symbols import unregistered
from vecdialect.text.reader import Reader

_MAY_TRAP = traits_def(NoMemoryEffect())
_CASTABLE = TypeConstraint[Attribute]("integer or index", lambda t: is_index(t) or isinstance(t, IntegerType))
_PREDICATES = {f"#index<cmp_predicate {relation}>": relation for relation in INTEGER_PREDICATES}


def _read_predicate(reader: Reader) -> Attribute:
    number = keyword_enum("", INTEGER_PREDICATES).read(reader)
    assert isinstance(number, IntegerAttr)
    return unregistered("index", f"<cmp_predicate {INTEGER_PREDICATES[number.value.data]}>", is_type=False)


class IndexOp(Op):
    traits = traits_def(Pure())

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        """A new op on `operands` that computes the same."""
        raise NotImplementedError


class ConstantOp(Constant, IndexOp):
    name = "index.constant"
    format = "attr-dict $value"

    value = fields.prop(
        PropertyKind[IntegerAttr](
            "index attribute",
            lambda attribute: is_integer_of(attribute, INDEX),
            lambda reader: int_attr(reader.integer(), INDEX),
            lambda _, attribute: str(attribute.value.data),
        )
    )
    result = fields.result(AN_INDEX)

    def result_names(self) -> dict[int, str]:
        return {0: f"idx{self.value.value.data}"}

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.ConstantOp(self.value)


class BoolConstantOp(Constant, IndexOp):
    name = "index.bool.constant"
    format = "attr-dict $value"

    value = fields.prop(BOOL)
    result = fields.result(A_BOOL)

    def result_names(self) -> dict[int, str]:
        return {0: printed(self.value)}

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.ConstantOp(self.value)


class SizeOfOp(IndexOp):
    name = "index.sizeof"
    format = "attr-dict"

    result = fields.result(AN_INDEX)

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.ConstantOp(int_attr(bit_width(INDEX), INDEX))


class CmpOp(IndexOp):
    name = "index.cmp"
    format = "$pred($lhs, $rhs) attr-dict"

    pred = fields.prop(
        PropertyKind[Attribute](
            "index comparison predicate kind",
            lambda attribute: printed(attribute) in _PREDICATES,
            _read_predicate,
            lambda _, attribute: _PREDICATES[printed(attribute)],
        )
    )
    lhs = fields.operand(AN_INDEX)
    rhs = fields.operand(AN_INDEX)
    result = fields.result(A_BOOL)

    @property
    def relation(self) -> str:
        return _PREDICATES[printed(self.pred)]

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.CmpiOp(operands[0], operands[1], self.relation)


class Cast(IndexOp):
    format = "$input attr-dict : type($input) to type($result)"

    input = fields.operand(_CASTABLE)
    result = fields.result(_CASTABLE)

    def check(self) -> None:
        if is_index(self.input.type) == is_index(self.result.type):
            source, target = printed(self.input.type), printed(self.result.type)
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


class CastSOp(Cast):
    name = "index.casts"

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.IndexCastOp(operands[0], self.result.type)


class CastUOp(Cast):
    name = "index.castu"

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return arith.IndexCastUIOp(operands[0], self.result.type)


class Binary(IndexOp):
    format = "$lhs, $rhs attr-dict"
    twin: ClassVar[type[IntegerBinary]]

    lhs = fields.operand(AN_INDEX)
    rhs = fields.operand(AN_INDEX)
    result = fields.result(AN_INDEX)

    def as_arith(self, operands: Sequence[SSAValue]) -> Op:
        return self.twin(operands[0], operands[1])


class Division(Binary):
    traits = _MAY_TRAP


class AddOp(Binary):
    name = "index.add"
    twin = arith.AddiOp


class SubOp(Binary):
    name = "index.sub"
    twin = arith.SubiOp


class MulOp(Binary):
    name = "index.mul"
    twin = arith.MuliOp


class DivSOp(Division):
    name = "index.divs"
    twin = arith.DivSIOp


class DivUOp(Division):
    name = "index.divu"
    twin = arith.DivUIOp


class CeilDivSOp(Division):
    name = "index.ceildivs"
    twin = arith.CeilDivSIOp


class CeilDivUOp(Division):
    name = "index.ceildivu"
    twin = arith.CeilDivUIOp


class FloorDivSOp(Division):
    name = "index.floordivs"
    twin = arith.FloorDivSIOp


class RemSOp(Division):
    name = "index.rems"
    twin = arith.RemSIOp


class RemUOp(Division):
    name = "index.remu"
    twin = arith.RemUIOp


class MaxSOp(Binary):
    name = "index.maxs"
    twin = arith.MaxSIOp


class MaxUOp(Binary):
    name = "index.maxu"
    twin = arith.MaxUIOp


class MinSOp(Binary):
    name = "index.mins"
    twin = arith.MinSIOp


class MinUOp(Binary):
    name = "index.minu"
    twin = arith.MinUIOp


class ShlOp(Binary):
    name = "index.shl"
    twin = arith.ShLIOp


class ShrSOp(Binary):
    name = "index.shrs"
    twin = arith.ShRSIOp


class ShrUOp(Binary):
    name = "index.shru"
    twin = arith.ShRUIOp


class AndOp(Binary):
    name = "index.and"
    twin = arith.AndIOp


class OrOp(Binary):
    name = "index.or"
    twin = arith.OrIOp


class XOrOp(Binary):
    name = "index.xor"
    twin = arith.XOrIOp
