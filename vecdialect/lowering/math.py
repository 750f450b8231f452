"""The math ops that others can stand for. `elementary` then computes those that are not exact."""

from xdsl.dialects.builtin import f32, f64, i1

from vecdialect.definition.elementwise import FloatBinary, FloatUnary
from vecdialect.definition.traits import Approximate
from vecdialect.dialects import arith, math
from vecdialect.dialects.arith.floating import BasicFloatBinary
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, element_of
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
def fpowi_to_powf(op: math.FPowIOp) -> Rewritten:
    """fpowi(x, n) = powf(|x|, n) in f64, with the sign of x if n is odd, which a double may not show"""
    element = element_of(op.result.type)
    if bit_width(element) > 64:
        return None
    base = converted(op.lhs, f64)
    size = math.PowFOp(math.AbsFOp(base), converted(op.rhs, f64))
    return converted(arith.SelectOp(converted(op.rhs, i1), math.CopySignOp(size, base), size), element)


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
