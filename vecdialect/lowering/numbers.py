"""Builds the scalar and lane-wise ops that rules return. Each function gives a value of a detached op."""

import math

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import f64
from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith, memref, tensor
from vecdialect.dialects.arith.combining import combine
from vecdialect.ir.constants import DenseConstant, float_attr, int_attr
from vecdialect.ir.types import (
    DYNAMIC,
    INDEX,
    bit_width,
    element_of,
    is_float,
    is_memref,
    shape_of,
    with_element,
)
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.guard import integer_of


def type_of(value: ValueLike) -> Attribute:
    return value_of(value).type


def number(value: float, type: Attribute) -> SSAValue:
    """A scalar constant, or a splat."""
    element = element_of(type)
    scalar = float_attr(value, element) if is_float(element) else int_attr(int(value), element)
    return arith.ConstantOp(scalar if element is type else DenseConstant.splat(type, scalar)).result


def as_index(value: int | ValueLike) -> SSAValue:
    return number(value, INDEX) if isinstance(value, int) else value_of(value)


def size_of(shaped: SSAValue, dim: int) -> SSAValue:
    """Of a memref or tensor."""
    size, query = shape_of(shaped.type)[dim], memref.DimOp if is_memref(shaped.type) else tensor.DimOp
    return query(shaped, as_index(dim)).result if size == DYNAMIC else as_index(size)


def offset_by(index: SSAValue, distance: int) -> SSAValue:
    if not distance:
        return index
    known = integer_of(index)
    return arith.AddiOp(index, as_index(distance)).result if known is None else as_index(known + distance)


def combined(
    kind: Kind, lhs: ValueLike, rhs: ValueLike, fastmath: FastMathFlagsAttr | None = None
) -> SSAValue:
    return combine(kind, lhs, rhs, fastmath).result


def neutral(kind: Kind, type: Attribute) -> SSAValue:
    """The `e` for which `combined(kind, x, e)` is `x`."""
    element = element_of(type)
    if is_float(element):
        floats = {Kind.ADD: -0.0, Kind.MUL: 1.0, Kind.MINIMUMF: math.inf, Kind.MAXIMUMF: -math.inf}
        return number(floats.get(kind, math.nan), type)
    lowest = -1 << (bit_width(element) - 1)
    integers = {Kind.MUL: 1, Kind.AND: -1, Kind.MINUI: -1, Kind.MINSI: ~lowest, Kind.MAXSI: lowest}
    return number(integers.get(kind, 0), type)


def as_float(value: ValueLike, element: Attribute) -> SSAValue:
    """Floats, rounded to another format."""
    source = element_of(type_of(value))
    if source == element:
        return value_of(value)
    if bit_width(source) == bit_width(element):
        return as_float(as_float(value, f64), element)
    cast = arith.ExtFOp if bit_width(source) < bit_width(element) else arith.TruncFOp
    return cast(value, with_element(type_of(value), element)).result
