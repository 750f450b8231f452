"""Reductions of a 1-D vector: of all its lanes, or of those that a mask and a length leave on."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect import ops
from vecdialect.definition.constraints import exactly
from vecdialect.definition.fields import Like, operand, result
from vecdialect.definition.op import Op
from vecdialect.definition.traits import Arithmetic, EitherZero, Sum
from vecdialect.dialects import arith
from vecdialect.dialects.llvm.derived import Derived, WithFastMath, row
from vecdialect.dialects.llvm.lanes import as_index
from vecdialect.dialects.llvm.types import FLOAT_ROW, INTEGER_ROW, MASK_ROW
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import element_of, mask_of
from vecdialect.ops.attributes import Kind
from vecdialect.ops.reduction import neutral_element

_LANE = Like("vector", element_of, "failed to verify that the scalars have the element type of the vector")


class Reduction(Derived):
    kind: ClassVar[Kind]
    mnemonic: ClassVar[str]

    res = result(like=_LANE)


class IntegerReduction(Reduction):
    vector = operand(INTEGER_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.ReductionOp(self.kind, operands[0])


class FloatExtreme(WithFastMath, Reduction):
    format = "($vector) attr-dict : (type($vector)) -> type($res)"

    vector = operand(FLOAT_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.ReductionOp(self.kind, operands[0], None, self.fastmath)


class FloatAccumulation(WithFastMath, Reduction):
    start_value = operand(like=_LANE)
    vector = operand(FLOAT_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.ReductionOp(self.kind, operands[1], operands[0], self.fastmath)


class Predicated(Reduction):
    start_value = operand(like=_LANE)
    vector = operand(INTEGER_ROW)
    mask = operand(MASK_ROW, like=Like("vector", mask_of, "expected a mask of the shape of the vector"))
    evl = operand(exactly(i32, "32-bit signless integer"))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        start, vector, mask, length = operands
        neutral = arith.ConstantOp(DenseConstant.splat(vector.type, neutral_element(self.kind, start.type)))
        within = ops.CreateMaskOp([as_index(length)], mask.type)
        active = arith.SelectOp(within, arith.SelectOp(mask, vector, neutral), neutral)
        return ops.ReductionOp(self.kind, active, start)


class FloatPredicated(Predicated):
    vector = operand(FLOAT_ROW)


_INTEGER_KINDS = {
    "add": Kind.ADD,
    "mul": Kind.MUL,
    "and": Kind.AND,
    "or": Kind.OR,
    "xor": Kind.XOR,
    "smin": Kind.MINSI,
    "smax": Kind.MAXSI,
    "umin": Kind.MINUI,
    "umax": Kind.MAXUI,
}
_ACCUMULATIONS = {"fadd": Kind.ADD, "fmul": Kind.MUL}
_NUMBER_EXTREMES = {"fmin": Kind.MINNUMF, "fmax": Kind.MAXNUMF}
_EXTREMES = {"fminimum": Kind.MINIMUMF, "fmaximum": Kind.MAXIMUMF}

REDUCTIONS: list[type[Reduction]] = [
    row(f"intr.{family}.reduce.{name}", base, kind=kind, mnemonic=name, traits=traits_def(Pure(), *traits))
    for family, base, kinds, traits in (
        ("vector", IntegerReduction, _INTEGER_KINDS, ()),
        ("vector", FloatAccumulation, _ACCUMULATIONS, (Sum(),)),
        ("vector", FloatExtreme, _NUMBER_EXTREMES, (EitherZero(),)),
        ("vector", FloatExtreme, _EXTREMES, (Arithmetic(),)),
        ("vp", Predicated, _INTEGER_KINDS, ()),
        ("vp", FloatPredicated, _ACCUMULATIONS, (Sum(),)),
        ("vp", FloatPredicated, _NUMBER_EXTREMES, (EitherZero(),)),
    )
    for name, kind in kinds.items()
]
globals().update({kind.__name__: kind for kind in REDUCTIONS})
