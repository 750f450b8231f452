"""One conversion after another."""

from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute

from vecdialect.dialects.arith import (
    BitcastOp,
    ExtFOp,
    ExtSIOp,
    ExtUIOp,
    IndexCastOp,
    IndexCastUIOp,
    ShRSIOp,
    ShRUIOp,
    SIToFPOp,
    TruncFOp,
    TruncIOp,
    UIToFPOp,
)
from vecdialect.dialects.arith.casts import Cast
from vecdialect.dialects.arith.flags import common_overflow, fastmath_of
from vecdialect.ir.floats import FloatFormat, Specials, format_of
from vecdialect.ir.types import element_of
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rules.arith.integer import NUW
from vecdialect.rules.arith.splats import integers, splat_integer, width_of


def _skipping(inner: Cast, kind: type[Cast], type: Attribute, **properties: Attribute | None) -> Cast:
    """A cast straight from the operand of `inner`, which alone can say that this is not negative."""
    properties["nonNeg"] = inner.properties.get("nonNeg")
    given = {key: value for key, value in properties.items() if value is not None}
    return kind.from_parts([inner.input], [type], given, {})


def converts_exactly(op: SIToFPOp | UIToFPOp) -> bool:
    format, numbers = format_of(element_of(op.result.type)), converted_integers(op)
    largest = max(-numbers[0], numbers[-1])
    fits = format.specials is Specials.IEEE and format.is_finite(format.from_ratio(False, largest))
    return fits and largest <= 1 << format.precision


def converted_integers(op: SIToFPOp | UIToFPOp) -> range:
    return integers(width_of(op.input), signed=isinstance(op, SIToFPOp))


def _exponents(format: FloatFormat) -> tuple[int, int]:
    """Those of the least and of the greatest power of two in a format."""
    highest = (1 << format.exponent_bits) - 1 - (format.specials is Specials.IEEE)
    return bool(format.fraction_bits) - format.bias - format.fraction_bits, highest - format.bias


def _extends_exactly(op: ExtFOp) -> bool:
    """A wider format may still lack the range or the precision: f8E8M0FNU does not fit in f16."""
    narrow, wide = (format_of(element_of(value.type)) for value in (op.input, op.result))
    (least, greatest), (lowest, highest) = _exponents(narrow), _exponents(wide)
    in_range = lowest <= least and greatest <= highest
    return wide.specials is Specials.IEEE and narrow.precision <= wide.precision and in_range


@rule
def extend_twice(op: ExtSIOp | ExtUIOp, input: ExtSIOp | ExtUIOp) -> Rewritten:
    """extsi(extsi(x)) = extsi(x) and extui(extui(x)) = extsi(extui(x)) = extui(x)"""
    if isinstance(op, ExtUIOp) and isinstance(input, ExtSIOp):
        return None
    return _skipping(input, type(input), op.result.type)


@rule
def truncate_extension(op: TruncIOp, input: ExtSIOp | ExtUIOp) -> Rewritten:
    """trunci(ext(x)) is x, ext(x) or trunci(x), as the widths have it"""
    before, after = width_of(input.input), width_of(op.result)
    if before > after:
        return op.applied_to([input.input])
    if before < after:
        return _skipping(input, type(input), op.result.type)
    return input.input if input.input.type == op.result.type else None


@rule
def truncate_twice(op: TruncIOp, input: TruncIOp) -> Rewritten:
    """trunci(trunci(x)) = trunci(x), with the flags that both carry"""
    return _skipping(input, TruncIOp, op.result.type, overflowFlags=common_overflow(op, input))


@rule
def truncate_shifted_sign(op: TruncIOp, input: ShRSIOp) -> Rewritten:
    """trunci(shrsi(x, c)) = trunci(shrui(x, c)), if just the c copies of the sign are cut off"""
    if splat_integer(input.rhs, signed=False) != width_of(op.input) - width_of(op.result):
        return None
    shifted = ShRUIOp(input.lhs, input.rhs, input.is_exact is not None)
    # What is cut off is now zeros, so `nsw` would no longer hold for a negative x.
    flags = type(op.overflow_flags)({NUW}.intersection(op.overflow_flags.data))
    return TruncIOp.from_parts([shifted.result], [op.result.type], {"overflowFlags": flags}, {})


@rule
def index_cast_and_back(op: IndexCastOp | IndexCastUIOp, input: IndexCastOp | IndexCastUIOp) -> Rewritten:
    """index_cast(index_cast(x)) = x, unless the type in between is narrower"""
    lossless = type(op) is type(input) and width_of(op.input) >= width_of(op.result)
    return input.input if lossless and input.input.type == op.result.type else None


@rule
def index_cast_of_extension(op: IndexCastOp | IndexCastUIOp, input: ExtSIOp | ExtUIOp) -> Rewritten:
    """index_cast(extsi(x)) = index_cast(x) and index_castui(extui(x)) = index_castui(x)"""
    if isinstance(op, IndexCastOp) != isinstance(input, ExtSIOp):
        return None
    return _skipping(input, type(op), op.result.type, isExact=op.is_exact)


@rule
def float_of_extension(op: SIToFPOp | UIToFPOp, input: ExtSIOp | ExtUIOp) -> Rewritten:
    """sitofp(extsi(x)) = sitofp(x) and uitofp(extui(x)) = sitofp(extui(x)) = uitofp(x)"""
    if isinstance(input, ExtUIOp):
        return _skipping(input, UIToFPOp, op.result.type)
    return SIToFPOp(input.input, op.result.type) if isinstance(op, SIToFPOp) else None


@rule
def round_converted_integer(op: TruncFOp, input: SIToFPOp | UIToFPOp) -> Rewritten:
    """truncf(itofp(x)) = itofp(x), unless that would round once what was rounded twice"""
    wide, narrow = (format_of(element_of(value.type)) for value in (op.input, op.result))
    # An integer that f32 has to round is infinite in f16 anyway.
    overflows = wide.specials is narrow.specials is Specials.IEEE and _exponents(narrow)[1] < wide.precision
    # Into a format with no sign, `truncf` drops digits where `itofp` rounds.
    if op.roundingmode is not None or not narrow.signed or not (overflows or converts_exactly(input)):
        return None
    return _skipping(input, type(input), op.result.type)


@rule
def round_extended_float(op: TruncFOp, input: ExtFOp) -> Rewritten:
    """truncf(extf(x)) is x or truncf(x), if the extension is exact"""
    if not _extends_exactly(input):
        return None
    if input.input.type == op.result.type:
        return input.input
    return op.applied_to([input.input]) if width_of(input.input) > width_of(op.result) else None


@rule
def extend_rounded_float(op: ExtFOp, input: TruncFOp) -> Rewritten:
    """extf(truncf(x)) = x, if both carry `contract`, which allows skipping a rounding"""
    allowed = FastMathFlag.ALLOW_CONTRACT in fastmath_of(op, input)
    return input.input if allowed and input.input.type == op.result.type else None


@rule
def arith_bitcast_to_same_type(op: BitcastOp) -> Rewritten:
    """bitcast(x) = x, if the type stays"""
    return op.input if op.input.type == op.result.type else None


@rule
def arith_bitcast_twice(op: BitcastOp, input: BitcastOp) -> Rewritten:
    """bitcast(bitcast(x)) = bitcast(x)"""
    return BitcastOp(input.input, op.result.type)
