"""The arith op behind each combining kind of the vector dialect."""

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.vector import CombiningKindFlag as Kind
from xdsl.ir import Attribute

from vecdialect.definition.elementwise import FLOAT_LIKE, INTEGER_LIKE, FloatBinary, IntegerBinary
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects.arith import floating, integer

_ON_INTEGERS: dict[Kind, type[IntegerBinary]] = {
    Kind.ADD: integer.AddiOp,
    Kind.MUL: integer.MuliOp,
    Kind.AND: integer.AndIOp,
    Kind.OR: integer.OrIOp,
    Kind.XOR: integer.XOrIOp,
    Kind.MINSI: integer.MinSIOp,
    Kind.MINUI: integer.MinUIOp,
    Kind.MAXSI: integer.MaxSIOp,
    Kind.MAXUI: integer.MaxUIOp,
}
_ON_FLOATS: dict[Kind, type[FloatBinary]] = {
    Kind.ADD: floating.AddfOp,
    Kind.MUL: floating.MulfOp,
    Kind.MINNUMF: floating.MinnumfOp,
    Kind.MAXNUMF: floating.MaxnumfOp,
    Kind.MINIMUMF: floating.MinimumfOp,
    Kind.MAXIMUMF: floating.MaximumfOp,
}


def can_combine(kind: Kind, type: Attribute) -> bool:
    """The vector ops admit more than arith does, such as `ui8`."""
    return kind in _ON_FLOATS if FLOAT_LIKE.holds(type) else kind in _ON_INTEGERS and INTEGER_LIKE.holds(type)


def combine(
    kind: Kind, lhs: ValueLike, rhs: ValueLike, fastmath: FastMathFlagsAttr | None = None
) -> FloatBinary | IntegerBinary:
    if FLOAT_LIKE.holds(value_of(lhs).type):
        return _ON_FLOATS[kind](lhs, rhs, fastmath)
    return _ON_INTEGERS[kind](lhs, rhs)
