"""The math ops that neither LLVM nor the C library has."""

from xdsl.dialects.builtin import f32, f64

from vecdialect.definition.elementwise import FloatBinary, FloatUnary
from vecdialect.definition.traits import Approximate
from vecdialect.dialects import arith, math
from vecdialect.dialects.arith.floating import BasicFloatBinary
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import element_of
from vecdialect.lowering.emulation import computed_in, fused_in_f64, has_splats, involves_emulated
from vecdialect.rewriting.numbers import converted, number
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def emulated_function(op: FloatUnary | FloatBinary) -> Rewritten:
    """f(x) = truncf(f(extf(x)))"""
    is_function = not isinstance(op, BasicFloatBinary | arith.NegfOp)
    if not is_function or not involves_emulated(op):
        return None
    return computed_in(f32 if op.has_trait(Approximate) else f64, op)


@rule
def emulated_fma(op: math.FmaOp) -> Rewritten:
    """fma(x, y, z) = truncf(extf(x) * extf(y) + extf(z)), with the sum rounded to odd"""
    return fused_in_f64(op)


@rule
def emulated_integer_power(op: math.FPowIOp) -> Rewritten:
    """fpowi(x, n) = truncf(fpowi(extf(x), n))"""
    return computed_in(f64, op) if involves_emulated(op) else None


@rule
def sincos_to_sin_and_cos(op: math.SincosOp) -> Rewritten:
    """sincos(x) = sin(x), cos(x)"""
    return [math.SinOp(op.operand, op.fastmath), math.CosOp(op.operand, op.fastmath)]


@rule
def clampf_to_extremes(op: math.ClampFOp) -> Rewritten:
    """clampf(x, low, high) = maximumf(minimumf(x, high), low)"""
    return arith.MaximumfOp(arith.MinimumfOp(op.value, op.max), op.min)


@rule
def emulated_classification(op: math.IsNaNOp | math.IsInfOp | math.IsFiniteOp | math.IsNormalOp) -> Rewritten:
    """isnan(x) = isnan(extf(x)), and isnormal(x) = isfinite(x) and |x| ≥ the least normal number"""
    if not involves_emulated(op) or not has_splats(op):
        return None
    if not isinstance(op, math.IsNormalOp):
        return computed_in(f64, op)
    format, wide = format_of(element_of(op.operand.type)), converted(op.operand, f64)
    least = number(2.0 ** (bool(format.fraction_bits) - format.bias), wide.type)
    return arith.AndIOp(math.IsFiniteOp(wide), arith.CmpfOp(math.AbsFOp(wide), least, "oge"))
