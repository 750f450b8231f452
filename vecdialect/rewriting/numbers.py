"""Constants, arithmetic and casts for any element type, on scalars or lane by lane. See `builder`."""

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import IntegerType, f64, i64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.elementwise import FLOAT_LIKE, INTEGER_LIKE, FloatBinary, IntegerBinary
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.dialects.arith.casts import cast_between
from vecdialect.ir.constants import DenseConstant, Scalar, float_attr, int_attr
from vecdialect.ir.types import bit_width, element_of, is_float, is_integer, with_element
from vecdialect.ops.attributes import Kind
from vecdialect.ops.reduction import neutral_element

_ON_INTEGERS: dict[Kind, type[IntegerBinary]] = {
    Kind.ADD: arith.AddiOp,
    Kind.MUL: arith.MuliOp,
    Kind.AND: arith.AndIOp,
    Kind.OR: arith.OrIOp,
    Kind.XOR: arith.XOrIOp,
    Kind.MINSI: arith.MinSIOp,
    Kind.MINUI: arith.MinUIOp,
    Kind.MAXSI: arith.MaxSIOp,
    Kind.MAXUI: arith.MaxUIOp,
}
_ON_FLOATS: dict[Kind, type[FloatBinary]] = {
    Kind.ADD: arith.AddfOp,
    Kind.MUL: arith.MulfOp,
    Kind.MINNUMF: arith.MinnumfOp,
    Kind.MAXNUMF: arith.MaxnumfOp,
    Kind.MINIMUMF: arith.MinimumfOp,
    Kind.MAXIMUMF: arith.MaximumfOp,
}


def as_scalar(value: float, element: Attribute) -> Scalar:
    """`value`, rounded or wrapped."""
    return float_attr(value, element) if is_float(element) else int_attr(int(value), element)


def filled(lane: Scalar, type: Attribute) -> SSAValue:
    """A constant with `lane` in each lane."""
    return arith.ConstantOp(lane if element_of(type) is type else DenseConstant.splat(type, lane)).result


def number(value: float, type: Attribute) -> SSAValue:
    return filled(as_scalar(value, element_of(type)), type)


def can_combine(kind: Kind, type: Attribute) -> bool:
    """The vector ops admit more than arith does, such as `ui8`."""
    return kind in _ON_FLOATS if FLOAT_LIKE.holds(type) else kind in _ON_INTEGERS and INTEGER_LIKE.holds(type)


def kind_of(op: Operation) -> Kind | None:
    """The kind for which `combined` builds such an op."""
    return next(
        (kind for kind, made in (*_ON_INTEGERS.items(), *_ON_FLOATS.items()) if type(op) is made), None
    )


def combined(
    kind: Kind, lhs: ValueLike, rhs: ValueLike, fastmath: FastMathFlagsAttr | None = None
) -> SSAValue:
    if FLOAT_LIKE.holds(value_of(lhs).type):
        return _ON_FLOATS[kind](lhs, rhs, fastmath).result
    return _ON_INTEGERS[kind](lhs, rhs).result


def neutral(kind: Kind, type: Attribute) -> SSAValue:
    """The `e` for which `combined(kind, x, e)` is `x`."""
    return filled(neutral_element(kind, element_of(type)), type)


def converted(value: ValueLike, element: Attribute, *, unsigned: bool = False) -> SSAValue:
    """The same numbers in another element type, rounded or wrapped."""
    value = value_of(value)
    source = element_of(value.type)
    if source == element:
        return value
    types = [IntegerType(bit_width(type)) if is_integer(type) else type for type in (source, element)]
    cast = arith.BitcastOp if types[0] == types[1] else cast_between(*types, unsigned=unsigned)
    if cast is None:  # between two floats of one width, or a float and an index
        wide = converted(value, f64 if is_float(source) and is_float(element) else i64, unsigned=unsigned)
        return converted(wide, element, unsigned=unsigned)
    return cast(value, with_element(value.type, element)).result
