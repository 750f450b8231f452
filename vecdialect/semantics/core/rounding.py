"""Float results that are rounded exactly once.

Rounding twice goes wrong only when the first result lands on a tie of the second. Rounding to odd first,
which sets the last bit of every inexact result, never does.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.floats import F64, format_of
from vecdialect.semantics.core.scalars import Array, dtype_of, from_bits, require_arithmetic, to_bits
from vecdialect.semantics.core.symbolic import Symbolic, primitive

_TIE_BITS_IN_LOW_WORD = 4  # a double that is a tie of f32, or of less, has only zeros in its lowest 28 bits
_SPLITTER = 2.0**27 + 1
_SAFE_MAGNITUDE = 2.0**450
_LANES_IN_CACHE = 1 << 14


def _to_odd(rounded: Array, error: Array) -> Array:
    """`rounded + error` rounded to odd, given that `rounded` is the float nearest to it."""
    rounded = np.asarray(rounded)
    bits = rounded.view(f"i{rounded.itemsize}")
    inexact = (error != 0) & np.isfinite(rounded)
    overshot = inexact & (np.signbit(error) != np.signbit(rounded))
    return ((bits - overshot) | inexact).view(rounded.dtype)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def round_to(values: Array, element: Attribute) -> Array:
    """Floats of any format as the nearest of `element`, ties to even."""
    dtype = dtype_of(element)
    if values.dtype == dtype:
        return values
    require_arithmetic(element)
    if dtype.isbuiltin != 1:  # ml_dtypes converts by way of f32
        return _narrowed(values, element) if values.itemsize > 4 else values.astype(np.float32).astype(dtype)
    return values.astype(dtype)


@primitive
def _narrowed(doubles: Array, element: Attribute) -> Array:
    single = doubles.astype(np.float32)
    return _to_odd(single, doubles - single).astype(dtype_of(element))


@primitive
def round_directed(values: Array, element: Attribute, mode: str) -> Array:
    """Doubles in a narrower format, by one of the rounding modes of `arith.truncf`."""
    nearest = round_to(values, element)
    if mode == "to_nearest_even":
        return nearest
    format, size = format_of(element), np.abs(values)
    magnitude = round_to(size, element)
    bits, rounded = to_bits(magnitude, element).astype(np.int64), magnitude.astype(np.float64)
    # The pattern after the largest number stands for overflow, whether it is infinity or NaN.
    too_small, too_large = rounded < size, np.isfinite(size) & ~(rounded <= size)
    if mode == "to_nearest_away":
        above = from_bits(bits + 1, element).astype(np.float64)
        up, down = too_small & (above - size == size - rounded), np.False_
    else:
        outward = {"upward": values > 0, "downward": values < 0}.get(mode, np.False_)
        up, down = outward & too_small & (bits != format.from_float(np.inf)), ~outward & too_large
    magnitude = from_bits(bits + up - down, element)
    return np.where(up | down, np.where(values < 0, -magnitude, magnitude), nearest)


@primitive
def integer_to_float(values: Array, element: Attribute) -> Array:
    if values.dtype.hasobject:
        format = format_of(element)

        def pattern(value: int) -> int:
            return format.from_ratio(value < 0, abs(value))

        return from_bits(np.asarray(np.frompyfunc(pattern, 1, 1)(values), object), element)
    if element.name in ("f32", "f64"):
        return values.astype(dtype_of(element))
    if values.dtype.itemsize < 8:
        return round_to(values.astype(np.float64), element)
    low = values & 0xFFFFFFFF
    return round_to(_to_odd(*_two_sum((values - low).astype(np.float64), low.astype(np.float64))), element)


def in_pieces(kernel: Callable[..., Array], *arrays: Array) -> Array:
    """Apply a lanewise kernel of several passes, which are far quicker while their data fits the cache."""
    first = arrays[0]
    if (first.ndim == 1 and first.size <= _LANES_IN_CACHE) or isinstance(first, Symbolic):
        return kernel(*arrays)
    flat = [array.reshape(-1) for array in arrays]
    result = np.empty(first.size, first.dtype)
    for start in range(0, first.size, _LANES_IN_CACHE):
        result[start : start + _LANES_IN_CACHE] = kernel(*[x[start : start + _LANES_IN_CACHE] for x in flat])
    return result.reshape(first.shape)


@primitive
def fused_multiply_add(a: Array, b: Array, c: Array, element: Attribute) -> Array:
    """`a * b + c`, rounded once."""
    if not a.shape == b.shape == c.shape:
        a, b, c = np.broadcast_arrays(a, b, c)
    return in_pieces(_fuse_doubles if element.name == "f64" else partial(_fuse_narrow, element), a, b, c)


def _fuse_narrow(element: Attribute, a: Array, b: Array, c: Array) -> Array:
    total = a.astype(np.float64)
    total *= b.astype(np.float64)  # exact
    total += c.astype(np.float64)
    result = round_to(total, element)
    low_bits = total.view(np.int64).astype(np.int32) << _TIE_BITS_IN_LOW_WORD
    if np.count_nonzero(low_bits) < low_bits.size:
        ties = (low_bits == 0) & (total != result.astype(np.float64))
        if np.count_nonzero(ties):
            x, y, z = (operand[ties].astype(np.float64) for operand in (a, b, c))
            result[ties] = round_to(_to_odd(*_two_sum(x * y, z)), element)
    return result


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = x * _SPLITTER
    high = scaled - (scaled - x)
    return high, x - high


def _fuse_doubles(a: Array, b: Array, c: Array) -> Array:
    """Boldo and Melquiond's emulation, which is exact unless a step overflows or underflows."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    residue = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    total, error = _two_sum(c, product)
    correction = _to_odd(*_two_sum(error, residue))
    result = np.where(correction == 0, total, total + correction)
    extreme = ~np.isfinite(result) | (np.abs(product) < _SAFE_MAGNITUDE**-2)
    if np.count_nonzero(extreme):
        ordinary = np.isfinite(a) & np.isfinite(b) & (a != 0) & (b != 0)
        result = np.where(extreme, np.where(ordinary, c, product + c), result)
        rest = extreme & ordinary & np.isfinite(c)
        result[rest] = np.frompyfunc(_fuse_exactly, 3, 1)(a[rest], b[rest], c[rest])
    return result


def _fuse_exactly(a: Any, b: Any, c: Any) -> float:
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    return F64.to_float(F64.from_ratio(exact < 0, abs(exact.numerator), exact.denominator))


def with_default_nans(result: Array, *operands: Array) -> Array:
    """Make each NaN that no operand brought positive, as LLVM's are. The processor picks its own sign."""
    if isinstance(result, Symbolic):  # to the prover, it may be any NaN
        return result
    fresh: Any = result != result
    if not np.count_nonzero(fresh):
        return result
    for operand in operands:
        fresh = fresh & ~np.isnan(operand)
    return np.where(fresh, np.abs(result), result)
