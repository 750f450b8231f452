"""Reading and making constants whose lanes are all the same."""

from xdsl.dialects.builtin import FloatAttr, FloatData, IntegerAttr, UnrankedTensorType
from xdsl.ir import Attribute, SSAValue

from vecdialect.dialects.arith import XOrIOp
from vecdialect.ir.constants import DenseConstant, int_attr, splat_element
from vecdialect.ir.types import DYNAMIC, bit_width, element_of, shape_of
from vecdialect.rewriting import constant_of, producer


def width_of(value: SSAValue) -> int:
    return bit_width(element_of(value.type))


def integers(width: int, *, signed: bool) -> range:
    """The numbers that a width holds."""
    low = -(1 << width >> 1) if signed else 0
    return range(low, low + (1 << width))


def splat_integer(value: SSAValue, *, signed: bool = True) -> int | None:
    """The integer in every lane of a constant. Read as signed, `true` is -1."""
    element = splat_element(constant_of(value))
    if type(element) is not IntegerAttr:
        return None
    number = element.value.data
    return number if signed else number % (1 << width_of(value))


def splat_float(value: SSAValue) -> float | None:
    """The number in every lane of a constant, if a Python float holds it exactly."""
    element = splat_element(constant_of(value))
    if type(element) is not FloatAttr:
        return None
    number = element.value
    return number.data if type(number) is FloatData else None


def splat(number: int, type: Attribute) -> Attribute | None:
    """`number`, wrapped, in every lane. A tensor of unknown size has no constants."""
    if isinstance(type, UnrankedTensorType) or DYNAMIC in shape_of(type):
        return None
    scalar = int_attr(number, element_of(type))
    return scalar if element_of(type) is type else DenseConstant.splat(type, scalar)


def complemented(value: SSAValue) -> SSAValue | None:
    """`x`, if `value` is `x` with every bit flipped."""
    flip = producer(value, XOrIOp)
    return flip.lhs if flip is not None and splat_integer(flip.rhs) == -1 else None
