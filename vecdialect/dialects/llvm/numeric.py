"""The intrinsics that stand for ops of math, and for arith's minima and maxima."""

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect import ops
from vecdialect.definition.elementwise import LIKE_RESULT, SAME_SHAPE_MASK
from vecdialect.definition.fields import Like, operand, prop, result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import BOOL
from vecdialect.definition.traits import Approximate
from vecdialect.dialects import arith, math, ub
from vecdialect.dialects.llvm.arithmetic import FloatBinary, FloatTwinned, FloatUnary, IntegerBinary
from vecdialect.dialects.llvm.derived import Derived, Twinned, WithFastMath, twins
from vecdialect.dialects.llvm.memory import I32
from vecdialect.dialects.llvm.types import AGGREGATE, BOOLS, FLOATS, INTEGER, INTEGERS, struct_of
from vecdialect.dialects.llvm.values import packed
from vecdialect.ir.constants import DenseConstant, int_attr
from vecdialect.ir.types import bit_width, element_of, is_vector, mask_of, with_element

_UNARY = "($arg) attr-dict : (type($arg)) -> type($result)"
_BINARY = "($lhs, $rhs) attr-dict : (type($lhs), type($rhs)) -> type($result)"


class FloatFunction(FloatUnary):
    format = _UNARY


class FloatPairFunction(FloatBinary):
    format = _BINARY


class IntegerPairFunction(IntegerBinary):
    format = _BINARY


class IntegerFunction(Twinned):
    arg = operand(INTEGERS, like=LIKE_RESULT)
    result = result(INTEGERS)


class Population(IntegerFunction):
    format = _UNARY


def _poison_at(excluded: int, operand: SSAValue, result: Op) -> Op:
    lane = int_attr(excluded, element_of(type := operand.type))
    number = arith.ConstantOp(DenseConstant.splat(type, lane) if is_vector(type) else lane)
    return arith.SelectOp(arith.CmpiOp(operand, number, "eq"), ub.PoisonOp(type), result)


class ZeroCount(IntegerFunction):
    is_zero_poison = prop(BOOL)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        count = self.twin.from_parts(operands, self.result_types, {}, {})
        return _poison_at(0, operands[0], count) if self.is_zero_poison.value.data else count


class Magnitude(IntegerFunction):
    is_int_min_poison = prop(BOOL)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        size = self.twin.from_parts(operands, self.result_types, {}, {})
        lowest = 1 << bit_width(element_of(self.arg.type)) - 1
        return _poison_at(lowest, operands[0], size) if self.is_int_min_poison.value.data else size


_FLOAT_FUNCTIONS: dict[str, type[Op]] = {
    "fabs": math.AbsFOp,
    "ceil": math.CeilOp,
    "floor": math.FloorOp,
    "trunc": math.TruncOp,
    "round": math.RoundOp,
    "roundeven": math.RoundEvenOp,
    "sqrt": math.SqrtOp,
    "exp": math.ExpOp,
    "exp2": math.Exp2Op,
    "log": math.LogOp,
    "log2": math.Log2Op,
    "log10": math.Log10Op,
    "sin": math.SinOp,
    "cos": math.CosOp,
    "tan": math.TanOp,
    "asin": math.AsinOp,
    "acos": math.AcosOp,
    "atan": math.AtanOp,
    "sinh": math.SinhOp,
    "cosh": math.CoshOp,
    "tanh": math.TanhOp,
}
_TWINS: dict[type[Twinned], dict[str, type[Op]]] = {
    FloatFunction: _FLOAT_FUNCTIONS,
    FloatPairFunction: {
        "pow": math.PowFOp,
        "atan2": math.Atan2Op,
        "copysign": math.CopySignOp,
        "minnum": arith.MinnumfOp,
        "maxnum": arith.MaxnumfOp,
        "minimum": arith.MinimumfOp,
        "maximum": arith.MaximumfOp,
    },
    IntegerPairFunction: {
        "smin": arith.MinSIOp,
        "smax": arith.MaxSIOp,
        "umin": arith.MinUIOp,
        "umax": arith.MaxUIOp,
    },
    Population: {"ctpop": math.CtPopOp},
    ZeroCount: {"ctlz": math.CountLeadingZerosOp, "cttz": math.CountTrailingZerosOp},
    Magnitude: {"abs": math.AbsIOp},
}
for _base, _table in _TWINS.items():
    globals().update(twins(_base, {f"intr.{name}": twin for name, twin in _table.items()}))


class PowIOp(FloatTwinned):
    name = "llvm.intr.powi"
    format = _BINARY
    traits = math.FPowIOp.traits
    twin = math.FPowIOp

    lhs = operand(FLOATS, like="result")
    rhs = operand(INTEGER)
    result = result(FLOATS)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        base, power = operands
        if is_vector(base.type):
            power = ops.BroadcastOp(power, with_element(base.type, power.type)).result
        return super().equivalent([base, power])


class SincosOp(WithFastMath, Derived):
    name = "llvm.intr.sincos"
    format = _UNARY
    traits = traits_def(Pure(), Approximate())

    arg = operand(FLOATS)
    result = result(AGGREGATE, like=Like("arg", lambda type: struct_of(type, type)))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return packed(self.result.type, math.SincosOp(operands[0], self.fastmath).results)


class AddWithCarryOp(Derived):
    name = "llvm.intr.uadd.with.overflow"

    lhs = operand(INTEGERS)
    rhs = operand(INTEGERS, like="lhs")
    result = result(AGGREGATE, like=Like("lhs", lambda type: struct_of(type, mask_of(type))))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return packed(self.result.type, arith.AddUIExtendedOp(*operands).results)


_CLASSES = {0x003: math.IsNaNOp, 0x204: math.IsInfOp, 0x1F8: math.IsFiniteOp, 0x108: math.IsNormalOp}


class IsFPClassOp(Derived):
    name = "llvm.intr.is.fpclass"

    arg = operand(FLOATS)
    bit = prop(I32)
    result = result(BOOLS, like=Like("arg", mask_of, SAME_SHAPE_MASK))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        test = _CLASSES.get(self.bit.value.data)
        return None if test is None else test(operands[0])
