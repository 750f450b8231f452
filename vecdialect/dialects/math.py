"""Mathematical functions."""

from xdsl.dialects import math as stock
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.elementwise import (
    BOOL_LIKE,
    FASTMATH_SYNTAX,
    FLOAT_LIKE,
    INTEGER_LIKE,
    LIKE_RESULT,
    SAME_SHAPE_MASK,
    Elementwise,
    FloatArithmetic,
    FloatBinary,
    FloatUnary,
    IntegerBinary,
)
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.traits import (
    Approximable,
    Approximate,
    ExposesBits,
    ExposesZeroSign,
    HasDomain,
    Sum,
)
from vecdialect.ir.types import mask_of


class IntegerUnary(Elementwise):
    format = "$operand attr-dict : type($result)"

    operand = fields.operand(INTEGER_LIKE, like=LIKE_RESULT)
    result = fields.result(INTEGER_LIKE)

    def __init__(self, operand: ValueLike) -> None:
        super().__init__(operand=operand, result=value_of(operand).type)


class Transcendental(FloatUnary):
    traits = traits_def(Pure(), Approximate())


class Logarithm(Transcendental):
    traits = traits_def(Pure(), Approximate(), HasDomain())


class Classification(FloatArithmetic):
    format = "$operand attr-dict : type($operand)"
    traits = traits_def(Pure())

    operand = fields.operand(FLOAT_LIKE)
    result = fields.result(BOOL_LIKE, like=fields.Like("operand", mask_of, SAME_SHAPE_MASK))

    def __init__(self, operand: ValueLike, fastmath: FastMathFlagsAttr | None = None) -> None:
        super().__init__(operand=operand, fastmath=fastmath)


class FmaOp(FloatArithmetic, stock.FmaOp):
    name = "math.fma"
    format = f"$a, $b, $c{FASTMATH_SYNTAX} attr-dict : type($result)"
    traits = traits_def(Pure(), Sum())

    a = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    b = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    c = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    result = fields.result(FLOAT_LIKE)

    def __init__(
        self, a: ValueLike, b: ValueLike, c: ValueLike, fastmath: FastMathFlagsAttr | None = None
    ) -> None:
        super().__init__(a=a, b=b, c=c, fastmath=fastmath, result=value_of(a).type)


class ClampFOp(FloatArithmetic):
    name = "math.clampf"
    format = f"$value to [$min, $max]{FASTMATH_SYNTAX} attr-dict : type($result)"

    value = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    min = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    max = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    result = fields.result(FLOAT_LIKE)

    def __init__(
        self, value: ValueLike, min: ValueLike, max: ValueLike, fastmath: FastMathFlagsAttr | None = None
    ) -> None:
        super().__init__(value=value, min=min, max=max, fastmath=fastmath, result=value_of(value).type)


class FPowIOp(FloatArithmetic, stock.FPowIOp):
    name = "math.fpowi"
    format = f"$lhs, $rhs{FASTMATH_SYNTAX} attr-dict : type($lhs), type($rhs)"
    traits = traits_def(Pure(), Approximate(), ExposesZeroSign())

    lhs = fields.operand(FLOAT_LIKE)
    rhs = fields.operand(INTEGER_LIKE)
    result = fields.result(FLOAT_LIKE, like="lhs")

    def __init__(self, lhs: ValueLike, rhs: ValueLike, fastmath: FastMathFlagsAttr | None = None) -> None:
        super().__init__(lhs=lhs, rhs=rhs, fastmath=fastmath)

    def check(self) -> None:
        self.check_same_shape()


class SincosOp(FloatArithmetic):
    name = "math.sincos"
    format = f"$operand{FASTMATH_SYNTAX} attr-dict : type($operand)"
    traits = traits_def(Pure(), Approximate())

    operand = fields.operand(FLOAT_LIKE)
    sin = fields.result(FLOAT_LIKE, like="operand")
    cos = fields.result(FLOAT_LIKE, like="operand")

    def __init__(self, operand: ValueLike, fastmath: FastMathFlagsAttr | None = None) -> None:
        super().__init__(operand=operand, fastmath=fastmath)

    def result_names(self) -> dict[int, str]:
        return {0: "sin", 1: "cos"}


class AbsIOp(IntegerUnary, stock.AbsIOp):
    name = "math.absi"


class CountLeadingZerosOp(IntegerUnary, stock.CountLeadingZerosOp):
    name = "math.ctlz"


class CountTrailingZerosOp(IntegerUnary, stock.CountTrailingZerosOp):
    name = "math.cttz"


class CtPopOp(IntegerUnary, stock.CtPopOp):
    name = "math.ctpop"


class IPowIOp(IntegerBinary, stock.IPowIOp):
    name = "math.ipowi"


class IsFiniteOp(Classification):
    name = "math.isfinite"


class IsInfOp(Classification):
    name = "math.isinf"


class IsNaNOp(Classification):
    name = "math.isnan"


class IsNormalOp(Classification):
    name = "math.isnormal"


class Atan2Op(FloatBinary, stock.Atan2Op):
    name = "math.atan2"
    traits = traits_def(Pure(), Approximate(), ExposesZeroSign())


class CopySignOp(FloatBinary, stock.CopySignOp):
    name = "math.copysign"
    traits = traits_def(Pure(), ExposesBits())


class PowFOp(FloatBinary, stock.PowFOp):
    name = "math.powf"
    traits = traits_def(Pure(), Approximate(), ExposesZeroSign())


class AbsFOp(FloatUnary, stock.AbsFOp):
    name = "math.absf"
    traits = traits_def(Pure())


class AcosOp(Transcendental, stock.AcosOp):
    name = "math.acos"


class AcoshOp(Transcendental, stock.AcoshOp):
    name = "math.acosh"


class AsinOp(Transcendental, stock.AsinOp):
    name = "math.asin"


class AsinhOp(Transcendental, stock.AsinhOp):
    name = "math.asinh"


class AtanOp(Transcendental, stock.AtanOp):
    name = "math.atan"


class AtanhOp(Transcendental, stock.AtanhOp):
    name = "math.atanh"


class CbrtOp(Transcendental, stock.CbrtOp):
    name = "math.cbrt"


class CeilOp(FloatUnary, stock.CeilOp):
    name = "math.ceil"


class CosOp(Transcendental, stock.CosOp):
    name = "math.cos"


class CoshOp(Transcendental, stock.CoshOp):
    name = "math.cosh"


class ErfOp(Transcendental, stock.ErfOp):
    name = "math.erf"


class ErfcOp(Transcendental):
    name = "math.erfc"


class ExpOp(Transcendental, stock.ExpOp):
    name = "math.exp"


class Exp2Op(Transcendental, stock.Exp2Op):
    name = "math.exp2"


class ExpM1Op(Transcendental, stock.ExpM1Op):
    name = "math.expm1"


class FloorOp(FloatUnary, stock.FloorOp):
    name = "math.floor"


class LogOp(Logarithm, stock.LogOp):
    name = "math.log"


class Log10Op(Logarithm, stock.Log10Op):
    name = "math.log10"


class Log1pOp(Logarithm, stock.Log1pOp):
    name = "math.log1p"


class Log2Op(Logarithm, stock.Log2Op):
    name = "math.log2"


class RoundOp(FloatUnary, stock.RoundOp):
    name = "math.round"


class RoundEvenOp(FloatUnary, stock.RoundEvenOp):
    name = "math.roundeven"


class RsqrtOp(FloatUnary, stock.RsqrtOp):
    name = "math.rsqrt"
    traits = traits_def(Pure(), Approximate(), ExposesZeroSign())


class SinOp(Transcendental, stock.SinOp):
    name = "math.sin"


class SinhOp(Transcendental, stock.SinhOp):
    name = "math.sinh"


class SqrtOp(FloatUnary, stock.SqrtOp):
    name = "math.sqrt"
    traits = traits_def(Pure(), Approximable(), HasDomain())


class TanOp(Transcendental, stock.TanOp):
    name = "math.tan"


class TanhOp(Transcendental, stock.TanhOp):
    name = "math.tanh"


class TruncOp(FloatUnary, stock.TruncOp):
    name = "math.trunc"
