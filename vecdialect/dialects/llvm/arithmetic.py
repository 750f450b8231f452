"""Arithmetic, comparisons and casts, on scalars and 1-D vectors."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import llvm as stock
from xdsl.dialects.arith import IntegerOverflowAttr, IntegerOverflowFlag
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect import ops
from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.elementwise import LIKE_RESULT, SAME_SHAPE_MASK
from vecdialect.definition.fields import Like, operand, optional_prop, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import PropertyKind, is_integer_of, keyword_enum
from vecdialect.definition.traits import ExposesBits, moves
from vecdialect.dialects import arith, ub
from vecdialect.dialects.arith.comparison import FLOAT_PREDICATES, INTEGER_PREDICATES
from vecdialect.dialects.arith.flags import KEYWORD, OVERFLOW
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm.derived import Derived, Twinned, WithFastMath, twins
from vecdialect.dialects.llvm.types import BOOLS, COMPATIBLE, FLOATS, INTEGERS, LANES, POINTERS, is_pointer
from vecdialect.ir.constants import bits_of, int_attr
from vecdialect.ir.types import (
    bit_width,
    dims_of,
    element_of,
    is_scalable,
    is_vector,
    lane_count,
    mask_of,
    vector_type,
)
from vecdialect.text.reader import Reader

_OVERFLOW_BITS = {IntegerOverflowFlag.NSW: 1, IntegerOverflowFlag.NUW: 2}


def _overflow_flags(bits: Attribute) -> IntegerOverflowAttr:
    return IntegerOverflowAttr([flag for flag, bit in _OVERFLOW_BITS.items() if bits_of(bits) & bit])


def _read_overflow(reader: Reader) -> Attribute:
    flags: Any = OVERFLOW.read(reader)
    return int_attr(sum(_OVERFLOW_BITS.get(flag, 0) for flag in flags.data), i32)


class _MayOverflow(Twinned):
    overflowFlags = prop(
        PropertyKind[IntegerAttr](
            "LLVM integer overflow flags",
            lambda attribute: is_integer_of(attribute, i32) and bits_of(attribute) < 4,
            _read_overflow,
            lambda printer, bits: OVERFLOW.write(printer, _overflow_flags(bits)),
        ),
        default=int_attr(0, i32),
    )

    def twin_properties(self) -> dict[str, Any]:
        return {"overflowFlags": _overflow_flags(self.overflowFlags)}


class FloatTwinned(WithFastMath, Twinned):
    def twin_properties(self) -> dict[str, Any]:
        return self.properties | {"fastmath": self.fastmath}


# Arithmetic


class IntegerBinary(Twinned):
    format = "$lhs, $rhs attr-dict : type($result)"

    lhs = operand(INTEGERS, like=LIKE_RESULT)
    rhs = operand(INTEGERS, like=LIKE_RESULT)
    result = result(INTEGERS)
    res = result


class Wrapping(_MayOverflow, IntegerBinary):
    format = "$lhs, $rhs(? overflow$overflowFlags?) attr-dict : type($result)"


class MayBeExact(IntegerBinary):
    format = "(? exact$is_exact?) $lhs, $rhs attr-dict : type($result)"

    is_exact = optional_prop(KEYWORD, key="isExact")


class MayBeDisjoint(IntegerBinary):
    format = "(? disjoint$is_disjoint?) $lhs, $rhs attr-dict : type($result)"

    is_disjoint = optional_prop(KEYWORD, key="isDisjoint")

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        either = arith.OrIOp(*operands)
        if self.is_disjoint is None:
            return either
        apart = arith.CmpiOp(either, arith.XOrIOp(*operands), "eq")
        return arith.SelectOp(apart, either, ub.PoisonOp(self.result.type))


class FloatUnary(FloatTwinned):
    format = "$arg attr-dict : type($result)"

    arg = operand(FLOATS, like=LIKE_RESULT)
    result = result(FLOATS)
    res = result
    input = arg


class FloatBinary(FloatTwinned):
    format = "$lhs, $rhs attr-dict : type($result)"

    lhs = operand(FLOATS, like=LIKE_RESULT)
    rhs = operand(FLOATS, like=LIKE_RESULT)
    result = result(FLOATS)
    res = result


globals().update(
    twins(Wrapping, {"add": arith.AddiOp, "sub": arith.SubiOp, "mul": arith.MuliOp, "shl": arith.ShLIOp})
    | twins(MayBeExact, {"sdiv": arith.DivSIOp, "udiv": arith.DivUIOp})
    | twins(MayBeExact, {"ashr": arith.ShRSIOp, "lshr": arith.ShRUIOp})
    | twins(IntegerBinary, {"srem": arith.RemSIOp, "urem": arith.RemUIOp})
    | twins(IntegerBinary, {"and": arith.AndIOp, "xor": arith.XOrIOp})
    | twins(MayBeDisjoint, {"or": arith.OrIOp})
    | twins(FloatUnary, {"fneg": arith.NegfOp})
    | twins(FloatBinary, {"fadd": arith.AddfOp, "fsub": arith.SubfOp, "fmul": arith.MulfOp})
    | twins(FloatBinary, {"fdiv": arith.DivfOp, "frem": arith.RemfOp})
)


# Comparisons. The predicates have the numbers that they have in arith.


def _predicates(names: Sequence[str]) -> PropertyKind[IntegerAttr]:
    kind = keyword_enum("LLVM comparison predicate", names)
    kind.write = lambda _, number: f'"{names[number.value.data]}"'
    return kind


class Comparison(Twinned):
    format = "$predicate $lhs, $rhs attr-dict : type($lhs)"

    lhs = operand()
    rhs = operand(like="lhs")
    res = result(BOOLS, like=Like("lhs", mask_of, SAME_SHAPE_MASK))


class ICmpOp(Comparison, stock.ICmpOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.icmp"
    twin = arith.CmpiOp

    predicate = prop(_predicates(INTEGER_PREDICATES))
    lhs = operand(
        TypeConstraint[Attribute]("integers or pointers", lambda t: INTEGERS.holds(t) or POINTERS.holds(t))
    )

    @property
    def relation(self) -> str:
        return INTEGER_PREDICATES[self.predicate.value.data]

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        return None if POINTERS.holds(self.lhs.type) else super().equivalent(operands)


class FCmpOp(FloatTwinned, Comparison, stock.FCmpOp):
    name = "llvm.fcmp"
    twin = arith.CmpfOp

    predicate = prop(_predicates(("_false", *FLOAT_PREDICATES[1:-1], "_true")))
    lhs = operand(FLOATS)

    @property
    def relation(self) -> str:
        return FLOAT_PREDICATES[self.predicate.value.data]


class SelectOp(FloatTwinned, stock.SelectOp):
    name = "llvm.select"
    format = "$cond, $lhs, $rhs attr-dict : type($cond), type($res)"
    traits = traits_def(Pure(), moves("lhs", "rhs"))
    twin = arith.SelectOp

    cond = operand(BOOLS)
    lhs = operand(COMPATIBLE, like="res")
    rhs = operand(COMPATIBLE, like="res")
    res = result(COMPATIBLE)

    def check(self) -> None:
        if is_vector(self.cond.type) and self.cond.type != mask_of(self.res.type):
            raise self.error("expected the condition to have the shape of the result")


# Casts


class Cast(Op):
    format = "$arg attr-dict : type($arg) to type($result)"

    arg = operand(LANES)
    result = result(LANES)
    res = result

    def __init__(self, arg: ValueLike, type: Attribute) -> None:
        super().__init__(arg=arg, result=type)

    def check(self) -> None:
        if dims_of(self.arg.type) != dims_of(self.result.type):
            raise self.error("input and output vectors are of incompatible shape")


class NumberCast(Cast, Twinned):
    def check(self) -> None:
        """The twin says between which types it goes."""
        super().check()
        twin: Any = self.twin.from_parts((), (), {}, {})
        fields, source, target = twin.layout.fields, self.arg.type, self.result.type
        fits = fields["input"].constraint.holds(source) and fields["result"].constraint.holds(target)
        if not fits or not twin.converts(element_of(source), element_of(target)):
            raise self.error("operand type and result type are cast incompatible")


class Truncation(_MayOverflow, NumberCast):
    format = "$arg(? overflow$overflowFlags?) attr-dict : type($arg) to type($result)"


class UnsignedCast(NumberCast):
    format = "(? nneg$non_neg?) $arg attr-dict : type($arg) to type($result)"

    non_neg = optional_prop(KEYWORD, key="nonNeg")


globals().update(
    twins(Truncation, {"trunc": arith.TruncIOp})
    | twins(UnsignedCast, {"zext": arith.ExtUIOp, "uitofp": arith.UIToFPOp})
    | twins(NumberCast, {"sext": arith.ExtSIOp, "fpext": arith.ExtFOp, "fptrunc": arith.TruncFOp})
    | twins(NumberCast, {"sitofp": arith.SIToFPOp, "fptosi": arith.FPToSIOp, "fptoui": arith.FPToUIOp})
)


class BitcastOp(Cast, Derived, stock.BitcastOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.bitcast"
    traits = traits_def(Pure(), ExposesBits())

    def check(self) -> None:
        types = self.arg.type, self.result.type
        if any(is_pointer(element_of(type)) for type in types):
            if types[0] != types[1]:
                raise self.error("can only cast pointers from and to pointers")
        elif len({(lane_count(t) * bit_width(element_of(t)), is_scalable(t)) for t in types}) > 1:
            raise self.error("expected the operand and the result to have the same number of bits")

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        source: ValueLike = operands[0]
        target = self.result.type
        if source.type == target:
            return UnrealizedConversionCastOp(inputs=operands, outputs=[target])
        if dims_of(source.type) == dims_of(target):
            return arith.BitcastOp(source, target)
        if not is_vector(source.type):
            source = ops.BroadcastOp(source, vector_type(value_of(source).type, [1]))
        if is_vector(target):
            return ops.BitcastOp(source, target)
        return ops.ExtractOp(ops.BitcastOp(source, vector_type(target, [1])), [0])


class PtrToIntOp(Cast, stock.PtrToIntOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.ptrtoint"
    traits = traits_def(Pure())

    arg = operand(POINTERS)
    result = result(INTEGERS)
    input, output = arg, result


class IntToPtrOp(Cast, stock.IntToPtrOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.inttoptr"
    traits = traits_def(Pure())

    arg = operand(INTEGERS)
    result = result(POINTERS)
    input, output = arg, result
