"""Numbers, written digit for digit as MLIR writes them."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from xdsl.ir import Attribute

from vecdialect.ir.floats import F64, FORMATS, FloatFormat
from vecdialect.ir.storage import pack, part_of, wrap
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_signless,
    lane_count,
    per_attribute,
    shape_of,
)

MAX_DECIMAL_BITS = 13_000
"""Python refuses to write much longer integers in decimal, so they are written in hexadecimal."""

_MAX_LISTED_ELEMENTS = 100
_SHORT_DIGITS = 6
_MAX_PADDING_ZEROS = 3


def _decimal_digits(significand: int, exponent: int, precision: int) -> tuple[str, int]:
    """At most `precision` digits of `significand * 2**exponent`, and the power of ten of the first.

    LLVM cuts the number to about that length before it rounds, so 0.7 as an f32 gives 699999, not 700000.
    It takes 196/59 for the number of bits in a digit.
    """
    zeros = (significand & -significand).bit_length() - 1
    significand, exponent = significand >> zeros, exponent + zeros
    number, power = (significand << exponent, 0) if exponent >= 0 else (significand * 5**-exponent, exponent)
    cut = max(number.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    digits = str(number // 10**cut)
    power += cut + len(digits) - 1
    if len(digits) > precision:
        digits = str(int(digits[:precision]) + (digits[precision] >= "5"))
        power += len(digits) - precision
    return digits.rstrip("0"), power


def _short_decimal(format: FloatFormat, bits: int) -> str | None:
    """The form `1.500000e+00`, if it stands for exactly these bits."""
    negative, significand, exponent = format.parts(bits)
    digits, power = _decimal_digits(significand, exponent, _SHORT_DIGITS) if significand else ("0", 0)
    scale = power - len(digits) + 1
    if format.from_ratio(negative, int(digits) * 10 ** max(scale, 0), 10 ** max(-scale, 0)) != bits:
        return None
    return f"{'-' * negative}{digits[0]}.{digits[1:]:0<{_SHORT_DIGITS}}e{power:+03}"


def _full_decimal(format: FloatFormat, bits: int) -> str | None:
    """Enough digits to tell any two numbers of the format apart, unless they would read as an integer."""
    negative, significand, exponent = format.parts(bits)
    precision = 2 + format.precision * 59 // 196
    digits, power = _decimal_digits(significand, exponent, precision)
    sign, padding = "-" * negative, power + 1 - len(digits)
    if max(padding, -power) > _MAX_PADDING_ZEROS or power >= precision:
        return f"{sign}{digits[0]}.{digits[1:] or '0'}E{power:+}"
    if power < 0:
        return f"{sign}0.{'0' * (-power - 1)}{digits}"
    return f"{sign}{digits[: power + 1]}.{digits[power + 1 :]}" if padding < 0 else None


@lru_cache(maxsize=1 << 12)
def _float_literal(format_name: str, bits: int) -> str:
    format = FORMATS[format_name]
    # Decimals are read as f64 first. MLIR prints wider numbers in decimal too, and loses their last bits.
    fits = format.precision <= F64.precision or format.from_float(format.to_float(bits)) == bits
    if fits and format.is_finite(bits):
        text = _short_decimal(format, bits) or _full_decimal(format, bits)
        if text and format.from_float(float(text)) == bits:
            return text
    return f"0x{bits:X}"


def integer_literal(value: int) -> str:
    return str(value) if value.bit_length() <= MAX_DECIMAL_BITS else hex(value)


@per_attribute
def literal_writer(type: Attribute) -> Callable[[int], str]:
    """The function that writes a bit pattern of an integer or float type."""
    if is_float(type):
        return partial(_float_literal, type.name)
    if bit_width(type) == 1 and is_signless(type):
        return ("false", "true").__getitem__
    return partial(_integer_bits_literal, type)


def _integer_bits_literal(type: Attribute, bits: int) -> str:
    return integer_literal(wrap(bits, type))


def hex_bytes(part: Attribute) -> int:
    """The bytes that an integer or float takes in `dense<"0x...">`, unless it is packed by the bit."""
    return (bit_width(part) + 7) // 8


def is_bit_packed(element: Attribute) -> bool:
    return part_of(element) is element and bit_width(element) == 1


def _hex_literal(element: Attribute, parts: Sequence[int]) -> str:
    if is_bit_packed(element):
        packed = int("".join(map(str, reversed(parts))), 2).to_bytes((len(parts) + 7) // 8, "little")
    else:
        packed = pack(parts, hex_bytes(part_of(element)))
    return f'"0x{packed.hex().upper()}"'


def element_literals(element: Attribute, parts: Sequence[int]) -> list[str]:
    part = part_of(element)
    # Among elements, MLIR writes `si1` and `ui1` as truth values too.
    write = ("false", "true").__getitem__ if bit_width(part) == 1 else literal_writer(part)
    items = list(map(write, parts))
    return items if part is element else [f"({real},{imag})" for real, imag in zip(items[::2], items[1::2])]


def nested_list(items: list[str], shape: Sequence[int]) -> str:
    """`[[a, b], [c, d]]`, for a shape that is not empty."""
    for size in reversed(shape):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]


def dense_literal(type: Attribute, parts: Sequence[int], is_splat: bool) -> str:
    """`dense<...>` for these bit patterns, of which a complex element has two."""
    element = element_of(type)
    if not parts:
        return "dense<>"
    if not is_splat and lane_count(type) > _MAX_LISTED_ELEMENTS:
        return f"dense<{_hex_literal(element, parts)}>"
    return f"dense<{nested_list(element_literals(element, parts), () if is_splat else shape_of(type))}>"
