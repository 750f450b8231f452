"""Conversions between element types."""

from xdsl.dialects import arith as stock
from xdsl.dialects.builtin import f32, i32
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.elementwise import FASTMATH_SYNTAX, FLOAT_LIKE, INTEGER_LIKE, Elementwise, lanes_of
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import FASTMATH
from vecdialect.definition.traits import Arithmetic, ExposesBits, Rational
from vecdialect.dialects.arith.flags import (
    KEYWORD,
    NO_OVERFLOW,
    OVERFLOW,
    OVERFLOW_SYNTAX,
    ROUNDING,
    ROUNDING_MODES,
)
from vecdialect.ir.constants import int_attr
from vecdialect.ir.types import bit_width, element_of, is_float, is_index, is_memref, is_signless
from vecdialect.text.attribute_printer import printed

_FIXED_WIDTH = lanes_of("signless-fixed-width-integer-like", is_signless)
_TYPES = " attr-dict : type($input) to type($result)"
_SCALED_TYPES = " attr-dict : type($input), type($scale) to type($result)"
_NON_NEGATIVE = "(? nneg$non_negative?)"
_EXACT = "(? exact$is_exact?)"


def _or_in_memref(lanes: TypeConstraint[Attribute], summary: str) -> TypeConstraint[Attribute]:
    return TypeConstraint(summary, lambda type: lanes.holds(element_of(type) if is_memref(type) else type))


_INDEX_CASTABLE = _or_in_memref(INTEGER_LIKE, "signless-integer-like or memref of signless-integer")
_BITCASTABLE = _or_in_memref(
    lanes_of("", lambda type: is_signless(type) or is_float(type)),
    "signless-integer-or-float-like or memref of signless-integer or float",
)


class Cast(Elementwise):
    format = f"$input{_TYPES}"
    traits = traits_def(Pure(), Arithmetic())

    input = fields.operand()
    result = fields.result()

    def __init__(self, input: ValueLike, type: Attribute) -> None:
        super().__init__(input=input, result=type)

    def converts(self, source: Attribute, target: Attribute) -> bool:
        """Whether the op goes from one of these element types to the other."""
        return True

    def check(self) -> None:
        self.check_same_shape()
        source, target = self.input.type, self.result.type
        if not self.converts(element_of(source), element_of(target)):
            raise self.error(
                f"operand type '{printed(source)}' and result type '{printed(target)}' are cast incompatible"
            )


class Widening(Cast):
    def converts(self, source: Attribute, target: Attribute) -> bool:
        return bit_width(source) < bit_width(target)


class Narrowing(Cast):
    def converts(self, source: Attribute, target: Attribute) -> bool:
        return bit_width(source) > bit_width(target)


class ExtSIOp(Widening, stock.ExtSIOp):
    name = "arith.extsi"

    input = fields.operand(_FIXED_WIDTH)
    result = fields.result(_FIXED_WIDTH)


class ExtUIOp(Widening, stock.ExtUIOp):
    name = "arith.extui"
    format = f"$input{_NON_NEGATIVE}{_TYPES}"

    input = fields.operand(_FIXED_WIDTH)
    non_negative = fields.optional_prop(KEYWORD, key="nonNeg")
    result = fields.result(_FIXED_WIDTH)


class TruncIOp(Narrowing, stock.TruncIOp):
    name = "arith.trunci"
    format = f"$input{OVERFLOW_SYNTAX}{_TYPES}"

    input = fields.operand(_FIXED_WIDTH)
    overflow_flags = fields.prop(OVERFLOW, default=NO_OVERFLOW, key="overflowFlags")
    result = fields.result(_FIXED_WIDTH)


class FloatCast(Cast):
    input = fields.operand(FLOAT_LIKE)
    fastmath = fields.optional_prop(FASTMATH)
    result = fields.result(FLOAT_LIKE)


class Rounding(FloatCast, Narrowing):
    roundingmode = fields.optional_prop(ROUNDING)

    @property
    def rounding(self) -> str:
        """The rounding mode as it is written."""
        return ROUNDING_MODES[0 if self.roundingmode is None else self.roundingmode.value.data]


class ExtFOp(FloatCast, Widening, stock.ExtFOp):
    name = "arith.extf"
    format = f"$input{FASTMATH_SYNTAX}{_TYPES}"
    traits = traits_def(Pure(), Arithmetic(), Rational())


class TruncFOp(Rounding, stock.TruncFOp):
    name = "arith.truncf"
    format = f"$input(? $roundingmode?){FASTMATH_SYNTAX}{_TYPES}"
    traits = traits_def(Pure(), Arithmetic(), Rational())

    def __init__(self, input: ValueLike, type: Attribute, rounding: str | None = None) -> None:
        mode = None if rounding is None else int_attr(ROUNDING_MODES.index(rounding), i32)
        Op.__init__(self, input=input, roundingmode=mode, result=type)


class Scaling(FloatCast):
    """A cast that also multiplies or divides by the power of two in `scale`."""

    scale = fields.operand(FLOAT_LIKE)

    def __init__(self, input: ValueLike, scale: ValueLike, type: Attribute) -> None:
        Op.__init__(self, input=input, scale=scale, result=type)

    @property
    def working_type(self) -> Attribute:
        """The format that the power of two is converted to, and that the product or quotient has."""
        wider = max(element_of(self.input.type), element_of(self.result.type), key=bit_width)
        return wider if bit_width(wider) >= 16 else f32


class ScalingExtFOp(Scaling, Widening):
    name = "arith.scaling_extf"
    format = f"$input, $scale{FASTMATH_SYNTAX}{_SCALED_TYPES}"


class ScalingTruncFOp(Scaling, Rounding):
    name = "arith.scaling_truncf"
    format = f"$input, $scale(? $roundingmode?){FASTMATH_SYNTAX}{_SCALED_TYPES}"


class SIToFPOp(Cast, stock.SIToFPOp):
    name = "arith.sitofp"

    input = fields.operand(_FIXED_WIDTH)
    result = fields.result(FLOAT_LIKE)


class UIToFPOp(Cast, stock.UIToFPOp):
    name = "arith.uitofp"
    format = f"$input{_NON_NEGATIVE}{_TYPES}"

    input = fields.operand(_FIXED_WIDTH)
    non_negative = fields.optional_prop(KEYWORD, key="nonNeg")
    result = fields.result(FLOAT_LIKE)


class FloatToInteger(Cast):
    input = fields.operand(FLOAT_LIKE)
    result = fields.result(_FIXED_WIDTH)


class FPToSIOp(FloatToInteger, stock.FPToSIOp):
    name = "arith.fptosi"


class FPToUIOp(FloatToInteger, stock.FPToUIOp):
    name = "arith.fptoui"


class IndexCast(Cast):
    input = fields.operand(_INDEX_CASTABLE)
    is_exact = fields.optional_prop(KEYWORD, key="isExact")
    result = fields.result(_INDEX_CASTABLE)

    def converts(self, source: Attribute, target: Attribute) -> bool:
        return is_index(source) != is_index(target)


class IndexCastOp(IndexCast, stock.IndexCastOp):
    name = "arith.index_cast"
    format = f"$input{_EXACT}{_TYPES}"


class IndexCastUIOp(IndexCast):
    name = "arith.index_castui"
    format = f"$input{_EXACT}{_NON_NEGATIVE}{_TYPES}"

    non_negative = fields.optional_prop(KEYWORD, key="nonNeg")


class BitcastOp(Cast, stock.BitcastOp):
    name = "arith.bitcast"
    traits = traits_def(Pure(), ExposesBits())

    input = fields.operand(_BITCASTABLE)
    result = fields.result(_BITCASTABLE)

    def converts(self, source: Attribute, target: Attribute) -> bool:
        return bit_width(source) == bit_width(target)


def cast_between(source: Attribute, target: Attribute, *, unsigned: bool = False) -> type[Cast] | None:
    """The op that converts between two different element types, if there is one."""
    if is_signless(source) and is_float(target):
        return UIToFPOp if unsigned else SIToFPOp
    if is_float(source) and is_signless(target):
        return FPToUIOp if unsigned else FPToSIOp
    if (is_index(source) and is_signless(target)) or (is_signless(source) and is_index(target)):
        return IndexCastOp
    if is_signless(source) and is_signless(target):
        widen = ExtUIOp if unsigned else ExtSIOp
        return widen if bit_width(source) < bit_width(target) else TruncIOp
    if is_float(source) and is_float(target) and bit_width(source) != bit_width(target):
        return ExtFOp if bit_width(source) < bit_width(target) else TruncFOp
    return None
