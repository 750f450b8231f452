"""Conversions between float formats. A format that LLVM lacks is held as its bits, and converted here."""

import math

from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Attribute

from vecdialect.codegen.llvm.emitter import Emitter
from vecdialect.codegen.llvm.types import FLOATS, float_constant, is_emulated, refuse, scalar_type
from vecdialect.codegen.llvm.values import Value, byte_string, constant, poison, retyped
from vecdialect.ir.floats import F32, F64, Specials, format_of
from vecdialect.ir.storage import pack

_WIDTHS = {"half": 16, "float": 32, "double": 64}


def as_native(e: Emitter, value: Value, element: str) -> Value:
    mnemonic = "fpext" if _WIDTHS[element] > _WIDTHS[value.element] else "fptrunc"
    return e.cast(mnemonic, value, retyped(value.type, element))


def _bits(e: Emitter, value: Value) -> Value:
    return e.cast("bitcast", value, retyped(value.type, f"i{_WIDTHS[value.element]}"))


def widen(e: Emitter, value: Value, scalar: Attribute) -> Value:
    """The same numbers in a format of LLVM's."""
    if scalar.name in FLOATS:
        return value
    if not is_emulated(scalar):
        raise refuse(scalar, "has no native arithmetic")
    bits, singles = e.resize(value, "i32"), retyped(value.type, "float")
    if scalar.name == "bf16":
        return e.cast("bitcast", e.binary("shl", bits, 16), singles)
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
    nearest = (
        as_native(e, value, FLOATS[scalar.name]) if scalar.name in FLOATS else _nearest(e, value, scalar)
    )
    if mode == "to_nearest_even":
        return nearest
    # The result is the nearest float or its neighbour, whose bits differ by one.
    bits = _bits(e, nearest) if scalar.name in FLOATS else nearest

    def magnitude(pattern: Value) -> Value:
        number = widen(e, e.cast("bitcast", pattern, nearest.type), scalar)
        return e.intrinsic("fabs", as_native(e, number, "double"))

    exact = as_native(e, value, "double")
    size, rounded, above = e.intrinsic("fabs", exact), magnitude(bits), e.binary("add", bits, 1)
    short, long = (e.compare(relation, rounded, size, "fcmp") for relation in ("olt", "ogt"))
    if mode == "to_nearest_away":
        tie = e.compare(
            "oeq", e.binary("fsub", magnitude(above), size), e.binary("fsub", size, rounded), "fcmp"
        )
        return e.cast("bitcast", e.select(e.binary("and", short, tie), above, bits), nearest.type)
    relation = {"upward": "ogt", "downward": "olt"}.get(mode, "false")
    outward = e.compare(relation, exact, float_constant(exact.type, f64, 0), "fcmp")
    has_larger = e.compare("ugt", magnitude(above), rounded, "fcmp")
    away = e.select(e.binary("and", short, has_larger), above, bits)
    return e.cast(
        "bitcast", e.select(outward, away, e.select(long, e.binary("sub", bits, 1), bits)), nearest.type
    )


def _nearest(e: Emitter, value: Value, scalar: Attribute) -> Value:
    target = format_of(scalar)
    if not is_emulated(scalar) or not target.signed:
        raise refuse(scalar, "cannot be rounded to in native code")
    # bf16 is the upper half of f32, subnormals too. Any other format lies within the normal range of f64.
    upper_half = scalar.name == "bf16" and value.element != "double"
    source, wide = (F32, f32) if upper_half else (F64, f64)
    value = as_native(e, value, FLOATS[wide.name])
    size, dropped = e.intrinsic("fabs", value), source.fraction_bits - target.fraction_bits
    bits = _bits(e, size)
    odd = e.binary("and", e.binary("lshr", bits, dropped), 1)
    bias = ((source.bias - target.bias) << source.fraction_bits) - (1 << dropped - 1) + 1
    result = e.binary("lshr", e.binary("sub", e.binary("add", bits, odd), bias), dropped)
    if not upper_half:
        # Adding this number leaves the multiples of the least subnormal in the low bits, rounded.
        magic = float_constant(size.type, f64, 2.0 ** (1 - target.bias + dropped))
        subnormal = e.binary("sub", _bits(e, e.binary("fadd", size, magic)), _bits(e, magic))
        tiny = e.compare("olt", size, float_constant(size.type, f64, 2.0 ** (1 - target.bias)), "fcmp")
        result = e.select(tiny, subnormal, result)
    result = e.intrinsic("umin", result, constant(result.type, target.from_float(math.inf)))
    result = e.select(e.compare("ord", value, value, "fcmp"), result, target.from_float(math.nan))
    sign = e.binary("and", e.binary("lshr", _bits(e, value), source.width - target.width), target.sign_bit)
    if target.specials is Specials.NAN_NEGATIVE_ZERO:
        sign = e.select(e.compare("ne", result, 0), sign, 0)
    return e.resize(e.binary("or", result, sign), scalar_type(scalar))
