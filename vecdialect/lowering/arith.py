"""The arith ops that LLVM has no instruction for."""

from xdsl.dialects.builtin import f32, f64, i32, i64
from xdsl.ir import SSAValue

from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith
from vecdialect.dialects.arith.casts import FloatToInteger
from vecdialect.dialects.arith.floating import BasicFloatBinary
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, element_of, with_element
from vecdialect.lowering.emulation import computed_in, has_splats, involves_emulated, sticky
from vecdialect.rewriting.numbers import converted, number
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def rounded_division_to_division(op: arith.FloorDivSIOp | arith.CeilDivSIOp) -> Rewritten:
    """floordiv(x, y) = x / y - 1 if x % y is not 0 and has the other sign than y, and ceildiv likewise"""
    if not has_splats(op):
        return None
    type, up = op.result.type, isinstance(op, arith.CeilDivSIOp)
    quotient, rest, zero = arith.DivSIOp(op.lhs, op.rhs), arith.RemSIOp(op.lhs, op.rhs), number(0, type)
    signs = arith.CmpiOp(arith.XOrIOp(rest, op.rhs), zero, "sge" if up else "slt")
    moved = arith.AddiOp(quotient, number(1 if up else -1, type))
    return arith.SelectOp(arith.AndIOp(arith.CmpiOp(rest, zero, "ne"), signs), moved, quotient)


@rule
def ceildivui_to_division(op: arith.CeilDivUIOp) -> Rewritten:
    """ceildivui(x, y) = x / y + min(x % y, 1)"""
    if not has_splats(op):
        return None
    carry = arith.MinUIOp(arith.RemUIOp(op.lhs, op.rhs), number(1, op.result.type))
    return arith.AddiOp(arith.DivUIOp(op.lhs, op.rhs), carry)


@rule
def emulated_arithmetic(op: BasicFloatBinary | arith.NegfOp | arith.CmpfOp | FloatToInteger) -> Rewritten:
    """f(x, y) = truncf(f(extf(x), extf(y))), since f32 has over twice the digits"""
    return computed_in(f32, op) if involves_emulated(op) else None


@rule
def emulated_integer_to_float(op: arith.SIToFPOp | arith.UIToFPOp) -> Rewritten:
    """sitofp(x) = truncf(sitofp(x) in f64), once the bits of x that f64 would lose are folded into one"""
    width, signed = bit_width(element_of(op.input.type)), isinstance(op, arith.SIToFPOp)
    if not involves_emulated(op) or width > 64 or not has_splats(op):
        return None
    integers = op.input
    if 53 < width < 64:
        integers = (arith.ExtSIOp if signed else arith.ExtUIOp)(
            integers, with_element(integers.type, i64)
        ).result
    exact = type(op)(
        sticky(integers, signed=signed) if width > 53 else integers, with_element(integers.type, f64)
    )
    return converted(exact, element_of(op.result.type))


def _power_of_two(scale: SSAValue) -> SSAValue:
    """The scale as an f32 without its sign and fraction, and NaN if that is not finite."""
    if not format_of(element_of(scale.type)).signed:
        return converted(scale, f64)
    wide = converted(scale, f32)
    integers = with_element(wide.type, i32)
    exponent = arith.AndIOp(arith.BitcastOp(wide, integers), number(0xFF << 23, integers))
    return arith.AddfOp(arith.BitcastOp(exponent, wide.type), arith.SubfOp(wide, wide)).result


@rule
def scaling_cast_to_cast(op: arith.ScalingExtFOp | arith.ScalingTruncFOp) -> Rewritten:
    """scaling_extf(x, s) = extf(x) * 2^exponent(s), and scaling_truncf(x, s) = truncf(x / 2^exponent(s))"""
    if not has_splats(op):
        return None

    def rounded(value: ValueLike) -> SSAValue:
        return converted(converted(value, op.working_type), f64)

    wide, factor = converted(op.input, f64), rounded(_power_of_two(op.scale))
    if isinstance(op, arith.ScalingExtFOp):
        return converted(arith.MulfOp(wide, factor), element_of(op.result.type))
    return arith.TruncFOp(rounded(arith.DivfOp(wide, factor)), op.result.type, op.rounding)
