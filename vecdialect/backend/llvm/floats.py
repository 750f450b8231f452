"""Conversions between float formats. A format that LLVM lacks is held as its bits, and converted here."""

import math

from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Attribute

from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.types import LONG_FLOATS, CannotCompile, float_constant, refuse, scalar_type
from vecdialect.backend.llvm.values import Value, byte_string, constant, poison, retyped
from vecdialect.ir.floats import F32, F64, Specials, format_of
from vecdialect.ir.storage import pack
from vecdialect.lowering.legality import FLOATS, is_emulated

_WIDTHS = {"half": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
_TOP_OF_F32 = ("bf16", "tf32")


def as_native(e: Emitter, value: Value, element: str) -> Value:
    mnemonic = "fpext" if _WIDTHS[element] > _WIDTHS[value.element] else "fptrunc"
    return e.cast(mnemonic, value, retyped(value.type, element))


def _native_name(scalar: Attribute) -> str:
    if scalar.name not in FLOATS | LONG_FLOATS:
        raise refuse(scalar, "has no arithmetic on this processor")
    return (FLOATS | LONG_FLOATS)[scalar.name]


def _bits(e: Emitter, value: Value) -> Value:
    return e.cast("bitcast", value, retyped(value.type, f"i{_WIDTHS[value.element]}"))


def widen(e: Emitter, value: Value, scalar: Attribute) -> Value:
    """The same numbers in a format of LLVM's."""
    if not is_emulated(scalar):
        return e.cast("bitcast", value, retyped(value.type, _native_name(scalar)))
    bits, singles = e.resize(value, "i32"), retyped(value.type, "float")
    if scalar.name in _TOP_OF_F32:
        return e.cast("bitcast", e.binary("shl", bits, 32 - format_of(scalar).width), singles)
    format, table = format_of(scalar), f"@{scalar.name}.values"
    if table not in e.unit.definitions:
        values = pack([F32.from_float(format.to_float(bits)) for bits in range(1 << format.width)], 4)
        e.unit.definitions[table] = f"{table} = internal constant {byte_string(values)}, align 4"
    places = e.advance(Value("ptr", table), e.resize(e.make(value.type, f"freeze {value}"), "i32"), "float")
    if not value.lanes:
        return e.load("float", places)
    return e.call(
        singles, "@llvm.masked.gather", places, constant(retyped(singles, "i1"), 1), poison(singles)
    )


def narrow(e: Emitter, value: Value, scalar: Attribute, mode: str) -> Value:
    """Floats of LLVM's, rounded to any format by one of the modes of `arith.truncf`."""
    native = scalar.name in FLOATS
    if mode == "to_nearest_even" and not is_emulated(scalar):
        return as_native(e, value, _native_name(scalar))
    if _WIDTHS[value.element] > 64:
        raise CannotCompile("f80 and f128 can be rounded only to the nearest f16, f32, f64 or f80")
    size = e.intrinsic("fabs", value)
    bits = _bits(e, as_native(e, size, FLOATS[scalar.name])) if native else _nearest(e, value, size, scalar)
    if mode != "to_nearest_even":
        bits = _directed(e, as_native(e, value, "double"), bits, scalar, mode)
    negative = e.compare("slt", _bits(e, value), 0)
    if format_of(scalar).specials is Specials.NAN_NEGATIVE_ZERO:
        negative = e.binary("and", negative, e.compare("ne", bits, 0))
    signed = e.select(negative, e.binary("or", bits, -format_of(scalar).sign_bit), bits)
    return e.cast("bitcast", signed, retyped(value.type, scalar_type(scalar)))


def _directed(e: Emitter, exact: Value, nearest: Value, scalar: Attribute, mode: str) -> Value:
    """The bits of the nearest magnitude, or of the next one up or down."""

    def magnitude(bits: Value) -> Value:
        number = e.cast("bitcast", bits, retyped(bits.type, scalar_type(scalar)))
        return as_native(e, widen(e, number, scalar), "double")

    size, rounded, above = e.intrinsic("fabs", exact), magnitude(nearest), e.binary("add", nearest, 1)
    # Past the largest number of a format without NaNs comes -0.
    short = e.binary(
        "and", e.compare("olt", rounded, size, "fcmp"), e.compare("ugt", magnitude(above), rounded, "fcmp")
    )
    if mode == "to_nearest_away":
        tie = e.compare(
            "oeq", e.binary("fsub", magnitude(above), size), e.binary("fsub", size, rounded), "fcmp"
        )
        return e.select(e.binary("and", short, tie), above, nearest)
    relation = {"upward": "ogt", "downward": "olt"}.get(mode, "false")
    outward = e.compare(relation, exact, float_constant(exact.type, f64, 0), "fcmp")
    finite = e.compare("olt", size, float_constant(size.type, f64, math.inf), "fcmp")
    long = e.binary("and", finite, e.compare("ugt", rounded, size, "fcmp"))  # an overflow may be NaN
    below = e.select(long, e.binary("sub", nearest, 1), nearest)
    return e.select(outward, e.select(short, above, nearest), below)


def _nearest(e: Emitter, value: Value, size: Value, scalar: Attribute) -> Value:
    """The bits of the emulated float that is nearest to the `size` of a value, ties to even."""
    target = format_of(scalar)
    if not target.signed:
        raise refuse(scalar, "cannot be rounded to in native code")
    # The subnormals of these formats line up with those of f32. Any format is within the normal range of f64.
    top_bits = scalar.name in _TOP_OF_F32 and size.element != "double"
    source, wide = (F32, f32) if top_bits else (F64, f64)
    size, dropped = as_native(e, size, FLOATS[wide.name]), source.fraction_bits - target.fraction_bits
    bits = _bits(e, size)
    odd = e.binary("and", e.binary("lshr", bits, dropped), 1)
    bias = ((source.bias - target.bias) << source.fraction_bits) - (1 << dropped - 1) + 1
    result = e.binary("lshr", e.binary("sub", e.binary("add", bits, odd), bias), dropped)
    if not top_bits:
        # Adding this number leaves the multiples of the least subnormal in the low bits, rounded.
        magic = float_constant(size.type, f64, 2.0 ** (1 - target.bias + dropped))
        subnormal = e.binary("sub", _bits(e, e.binary("fadd", size, magic)), _bits(e, magic))
        tiny = e.compare("olt", size, float_constant(size.type, f64, 2.0 ** (1 - target.bias)), "fcmp")
        result = e.select(tiny, subnormal, result)
    result = e.intrinsic("umin", result, constant(result.type, target.from_float(math.inf)))
    nan = 0 if target.specials is Specials.NONE else target.from_float(math.nan)
    # In a row of odd length, LLVM may take the size of a constant 0 / 0 for zero.
    result = e.select(e.compare("ord", value, value, "fcmp"), result, nan)
    return e.resize(result, scalar_type(scalar))
