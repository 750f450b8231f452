"""Constants, and the members of structs and arrays."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import ATTRIBUTE, I64_ARRAY
from vecdialect.definition.state import State
from vecdialect.dialects import arith
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm.derived import Derived
from vecdialect.dialects.llvm.types import AGGREGATE, COMPATIBLE, is_pointer, member_type
from vecdialect.ir.constants import DenseConstant, bits_of, float_attr, i64_array, ints, scalar_from_bits
from vecdialect.ir.structure import Pooled
from vecdialect.ir.types import (
    Dim,
    bit_width,
    dims_of,
    element_of,
    is_float,
    is_signless,
    is_vector,
    lane_count,
    vector_of,
)
from vecdialect.ir.verbatim import resolved
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def _as_vector(type: Attribute) -> Attribute:
    """The n-D vector that an array of rows stands for. Any other type stands for itself."""
    inner, leading = type, list[Dim]()
    while isinstance(inner, stock.LLVMArrayType):
        inner, leading = inner.type, [*leading, (inner.size.data, False)]
    return vector_of(element_of(inner), [*leading, *dims_of(inner)]) if is_vector(inner) else type


def _retyped(number: Any, element: Attribute) -> Attribute:
    if is_float(element) and is_float(number.type):
        return number if number.type == element else float_attr(number.value.data, element)
    extends_sign = isinstance(number, IntegerAttr) and bit_width(number.type) > 1  # pyright: ignore
    bits: int = number.value.data if extends_sign else bits_of(number)  # pyright: ignore
    return scalar_from_bits(bits % (1 << bit_width(element)), element)


class ConstantOp(Derived, stock.ConstantOp):
    name = "llvm.mlir.constant"
    format = "($value) attr-dict : type($result)"
    traits = traits_def(Pure(), Pooled())

    value = prop(ATTRIBUTE)
    result = result(COMPATIBLE)

    def __init__(self, value: Attribute, type: Attribute) -> None:
        super().__init__(value=value, result=type)

    @property
    def number(self) -> Attribute | None:
        """The value as arith would hold it. Its own type may be another, such as `index` for `i64`."""
        value: Any = resolved(self.value)
        type = _as_vector(self.result.type)
        if not (is_signless(element := element_of(type)) or is_float(element)):
            return None
        if isinstance(value, IntegerAttr | FloatAttr):
            number = _retyped(value, element)
            return DenseConstant.splat(type, number) if is_vector(type) else number
        if not isinstance(value, DenseConstant) or not is_vector(type):
            return None
        count = 1 if value.is_splat_value else lane_count(type)
        if count not in (1, lane_count(value.type)) or (count == 1 and not value.is_splat_value):
            return None
        if element_of(value.type) == element:
            return DenseConstant.from_raw(type, value.raw)
        numbers = [_retyped(value.element(lane), element) for lane in range(count)]
        return DenseConstant.from_bits(type, list(map(bits_of, numbers)))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        if (number := self.number) is None:
            return None
        constant = arith.ConstantOp(number)
        if constant.result.type == self.result.type:
            return constant
        return UnrealizedConversionCastOp(inputs=[constant], outputs=[self.result.type])

    def check(self) -> None:
        if is_pointer(element_of(self.result.type)):
            raise self.error("cannot be a pointer: use 'llvm.mlir.zero' or 'llvm.mlir.addressof'")


class Uniform(Op):
    """A value of any type, all of whose members and lanes are alike."""

    format = "attr-dict : type($res)"
    traits = traits_def(Pure(), Pooled())

    res = result(COMPATIBLE)

    def __init__(self, type: Attribute) -> None:
        super().__init__(res=type)


class PoisonOp(Uniform):
    name = "llvm.mlir.poison"


class UndefOp(Uniform, stock.UndefOp):
    name = "llvm.mlir.undef"


class ZeroOp(Uniform, stock.ZeroOp):
    name = "llvm.mlir.zero"


class MemberAccess(Op):
    traits = traits_def(Pure())

    container = operand(AGGREGATE)
    position = prop(I64_ARRAY)

    @staticmethod
    def member_read(reader: Reader, state: State) -> list[Attribute]:
        member = member_type(state.types["container"][0], ints(state.properties["position"]))
        return [member or reader.error("the position is out of bounds of the type", state.start)]

    def write_member(self, printer: Printer) -> str:
        return " "  # as in MLIR

    def check_member(self, given: Attribute) -> None:
        position = ints(self.position)
        if not position or (member := member_type(self.container.type, position)) is None:
            raise self.error("position out of bounds")
        if member != given:
            raise self.error(f"type mismatch: the member is '{printed(member)}', not '{printed(given)}'")


class ExtractValueOp(MemberAccess, stock.ExtractValueOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.extractvalue"
    format = "$container$position attr-dict : type($container)custom<member>"

    res = result()

    def __init__(self, container: ValueLike, position: Sequence[int]) -> None:
        member = member_type(value_of(container).type, position)
        super().__init__(container=container, position=i64_array(position), res=member)

    @classmethod
    def read_member(cls, reader: Reader, state: State) -> None:
        state.types["res"] = cls.member_read(reader, state)

    def check(self) -> None:
        self.check_member(self.res.type)


class InsertValueOp(MemberAccess, stock.InsertValueOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.insertvalue"
    format = "$value, $container$position attr-dict : type($container)custom<member>"

    value = operand()
    res = result(like="container")

    def __init__(self, value: ValueLike, container: ValueLike, position: Sequence[int]) -> None:
        super().__init__(value=value, container=container, position=i64_array(position))

    @classmethod
    def read_member(cls, reader: Reader, state: State) -> None:
        state.types["value"] = cls.member_read(reader, state)

    def check(self) -> None:
        self.check_member(self.value.type)


def packed(type: Attribute, members: Sequence[ValueLike]) -> Op:
    """The struct or array of `members`."""
    whole: Op = PoisonOp(type)
    for index, member in enumerate(members):
        whole = InsertValueOp(member, whole, [index])
    return whole
