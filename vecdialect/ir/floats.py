"""MLIR's float formats, and exact conversions between their bit patterns and numbers."""

import math
import struct
from enum import Enum
from typing import NamedTuple

from xdsl.ir import Attribute

_DOUBLE = struct.Struct("<d")
_SINGLE = struct.Struct("<f")
_SINGLE_MAX = 3.4028234663852886e38
_DOUBLE_FRACTION_BITS = 52


class Specials(Enum):
    """Which bit patterns of a format are not finite numbers."""

    IEEE = "the highest exponent holds the infinities and NaNs"
    NAN_ALL_ONES = "no infinity; NaN has every exponent and fraction bit set"
    NAN_NEGATIVE_ZERO = "no infinity; NaN takes the place of -0"
    NONE = "every pattern is finite"


class FloatFormat(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials = Specials.IEEE
    signed: bool = True
    stores_leading_bit: bool = False

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.stores_leading_bit + self.fraction_bits

    @property
    def precision(self) -> int:
        return self.fraction_bits + 1

    @property
    def sign_bit(self) -> int:
        return self.signed << (self.width - 1)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value: the infinities, in a format that has them."""
        greatest = math.inf if self.specials is Specials.IEEE else self.to_float(self._largest())
        return -greatest if self.signed else self.to_float(0), greatest

    def is_nan(self, bits: int) -> bool:
        if self.specials is Specials.IEEE:
            return self._magnitude(bits) > self._largest() + 1
        if self.specials is Specials.NAN_NEGATIVE_ZERO:
            return bits == self.sign_bit
        return self._magnitude(bits) > self._largest()

    def is_finite(self, bits: int) -> bool:
        return self._magnitude(bits) <= self._largest() and not self.is_nan(bits)

    def parts(self, bits: int) -> tuple[bool, int, int]:
        """The sign, `m` and `e` of a finite pattern, whose magnitude is `m * 2**e`."""
        exponent, significand = divmod(self._magnitude(bits), 1 << self.fraction_bits)
        if exponent or not self.fraction_bits:
            significand |= 1 << self.fraction_bits
        else:
            exponent = 1
        return bool(bits & self.sign_bit), significand, exponent - self.bias - self.fraction_bits

    def to_float(self, bits: int) -> float:
        """The nearest Python float, which is exact up to f64. A NaN keeps its sign and leading payload."""
        if self is F64:
            return _DOUBLE.unpack(bits.to_bytes(8, "little"))[0]
        if self is F32 and bits & 0x7F800000 != 0x7F800000:
            return _SINGLE.unpack(bits.to_bytes(4, "little"))[0]
        negative = bool(bits & self.sign_bit)
        if self.is_nan(bits):
            return F64.to_float(F64._nan(negative, self._payload(bits)))
        if not self.is_finite(bits):
            return -math.inf if negative else math.inf
        _, significand, exponent = self.parts(bits)
        ratio = significand << max(exponent, 0), 1 << max(-exponent, 0)
        return F64.to_float(F64.from_ratio(negative, *ratio))

    def from_float(self, value: float) -> int:
        """The pattern nearest to `value`, ties to even. It undoes `to_float` up to f64, NaNs included."""
        if self is F64:
            return int.from_bytes(_DOUBLE.pack(value), "little")
        if self is F32 and abs(value) <= _SINGLE_MAX:
            return int.from_bytes(_SINGLE.pack(value), "little")
        negative = math.copysign(1.0, value) < 0
        if math.isnan(value):
            return self._nan(negative, F64._payload(F64.from_float(value)))
        if math.isinf(value):
            return self._overflow(negative)
        return self.from_ratio(negative, *abs(value).as_integer_ratio())

    def from_ratio(self, negative: bool, numerator: int, denominator: int = 1) -> int:
        """The pattern nearest to `±numerator / denominator`, rounded once, ties to even."""
        if not numerator:
            return self._pattern(negative, 0)
        exponent = numerator.bit_length() - denominator.bit_length()
        exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
        # A format with no fraction has no subnormals: its lowest exponent is a normal one.
        exponent = max(exponent, bool(self.fraction_bits) - self.bias)
        shift = self.fraction_bits - exponent
        divisor = denominator << max(-shift, 0)
        significand, rest = divmod(numerator << max(shift, 0), divisor)
        significand += 2 * rest + (significand & 1) > divisor
        # The leading bit, and any carry out of the fraction, adds to the exponent field.
        magnitude = max(((exponent + self.bias - 1) << self.fraction_bits) + significand, 0)
        return self._overflow(negative) if magnitude > self._largest() else self._pattern(negative, magnitude)

    def _magnitude(self, bits: int) -> int:
        """The exponent and fraction fields side by side. Magnitudes order as the numbers do."""
        fraction = bits & ((1 << self.fraction_bits) - 1)
        exponent = (bits & ~self.sign_bit) >> (self.fraction_bits + self.stores_leading_bit)
        return exponent << self.fraction_bits | fraction

    def _pattern(self, negative: bool, magnitude: int) -> int:
        if not magnitude and self.specials is Specials.NAN_NEGATIVE_ZERO:
            return 0
        if self.stores_leading_bit:
            exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
            magnitude = (exponent << 1 | bool(exponent)) << self.fraction_bits | fraction
        return magnitude | self.sign_bit * negative

    def _largest(self) -> int:
        """The magnitude of the largest finite number."""
        all_ones = (1 << (self.exponent_bits + self.fraction_bits)) - 1
        if self.specials is Specials.IEEE:
            return all_ones - (1 << self.fraction_bits)
        return all_ones - (self.specials is Specials.NAN_ALL_ONES)

    def _overflow(self, negative: bool) -> int:
        """Infinity; failing that NaN; failing that the largest number."""
        if self.specials is Specials.NAN_NEGATIVE_ZERO:
            return self.sign_bit
        return self._pattern(negative, self._largest() + (self.specials is not Specials.NONE))

    def _payload(self, bits: int) -> int:
        """The fraction of a NaN, aligned as an f64 holds it."""
        fraction = bits & ((1 << self.fraction_bits) - 1) if self.specials is Specials.IEEE else 0
        return fraction << _DOUBLE_FRACTION_BITS >> self.fraction_bits

    def _nan(self, negative: bool, payload: int) -> int:
        if self.specials is not Specials.IEEE:
            return self._overflow(negative)
        quiet = 1 << (self.fraction_bits - 1)
        return self._overflow(negative) | (payload << self.fraction_bits >> _DOUBLE_FRACTION_BITS or quiet)


F32 = FloatFormat(8, 23, 127)
F64 = FloatFormat(11, 52, 1023)

FORMATS = {
    "f4E2M1FN": FloatFormat(2, 1, 1, Specials.NONE),
    "f6E2M3FN": FloatFormat(2, 3, 1, Specials.NONE),
    "f6E3M2FN": FloatFormat(3, 2, 3, Specials.NONE),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E4M3FN": FloatFormat(4, 3, 7, Specials.NAN_ALL_ONES),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, Specials.NAN_NEGATIVE_ZERO),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, Specials.NAN_NEGATIVE_ZERO),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, Specials.NAN_NEGATIVE_ZERO),
    "f8E8M0FNU": FloatFormat(8, 0, 127, Specials.NAN_ALL_ONES, signed=False),
    "bf16": FloatFormat(8, 7, 127),
    "f16": FloatFormat(5, 10, 15),
    "tf32": FloatFormat(8, 10, 127),
    "f32": F32,
    "f64": F64,
    "f80": FloatFormat(15, 63, 16383, stores_leading_bit=True),
    "f128": FloatFormat(15, 112, 16383),
}


def format_of(type: Attribute) -> FloatFormat:
    return FORMATS[type.name]
