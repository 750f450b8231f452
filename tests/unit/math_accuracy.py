"""Kernels for the math functions, hard inputs for them, and their errors in units of the last place."""

import math
from functools import cache

import numpy as np

from vecdialect import jit
from vecdialect.lowering.elementary import FORMULAS

NAMES = [kind.name.removeprefix("math.") for kind in FORMULAS]
BINARY = ("atan2", "powf")
ULPS = 3


@cache
def kernel(name, dtype, cpu):
    """A function from arrays, whose length is a multiple of 8, to an array."""
    element = f"f{np.finfo(dtype).bits}"
    buffer, lanes = f"memref<?x{element}>", f"vector<8x{element}>"
    compiled = jit(
        f"""func.func @f(%xs: {buffer}, %ys: {buffer}, %out: {buffer}) {{
          %c0 = arith.constant 0 : index
          %c8 = arith.constant 8 : index
          %size = memref.dim %xs, %c0 : {buffer}
          scf.for %i = %c0 to %size step %c8 {{
            %x = vector.load %xs[%i] : {buffer}, {lanes}
            %y = vector.load %ys[%i] : {buffer}, {lanes}
            %result = math.{name} {"%x, %y" if name in BINARY else "%x"} : {lanes}
            vector.store %result, %out[%i] : {buffer}, {lanes}
          }}
          return
        }}""",
        cpu=cpu,
        bounds_checks=False,
    ).f

    def run(*inputs):
        compiled(inputs[0], inputs[-1], out := np.empty_like(inputs[0]))
        return out

    return run


def _erf_and_erfc(x):
    """By the Taylor series up to 1, and by Laplace's continued fraction beyond."""
    size = np.minimum(abs(x), 30)
    near, far, root_pi = np.minimum(size, 1), np.maximum(size, 1), np.sqrt(4 * np.arctan(x.dtype.type(1)))
    series = sum((-near * near) ** k / (math.factorial(k) * (2 * k + 1)) for k in range(20))
    series, fraction = 2 / root_pi * near * series, far
    for k in range(300, 0, -1):
        fraction = far + k / 2 / fraction
    short = far.astype(np.float32).astype(x.dtype)  # whose square is exact
    tail = np.exp(-short * short) * np.exp((short - far) * (short + far)) / (root_pi * fraction)
    erf, erfc = np.where(size < 1, series, 1 - tail), np.where(size < 1, 1 - series, tail)
    return np.copysign(erf, x), np.where(x < 0, 2 - erfc, erfc)


_EXACT = {
    "erf": lambda x: _erf_and_erfc(x)[0],
    "erfc": lambda x: _erf_and_erfc(x)[1],
    "powf": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def exact(name, *inputs):
    """In a type of at least eleven more bits."""
    wide = np.longdouble if inputs[0].dtype == np.float64 else np.float64
    with np.errstate(all="ignore"):
        return (_EXACT.get(name) or getattr(np, name))(*(x.astype(wide) for x in inputs))


def errors(actual, wanted):
    """A wrong NaN, infinity or sign, even that of a zero, is an infinite error."""
    with np.errstate(all="ignore"):
        rounded = wanted.astype(actual.dtype)
        largest = np.nextafter(np.finfo(actual.dtype).max, 0)
        ulps = abs(actual - wanted) / np.spacing(np.minimum(abs(rounded), largest))
    ulps[np.isinf(rounded)] = np.where(actual == rounded, 0, np.inf)[np.isinf(rounded)]
    ulps[np.isnan(ulps) | (np.signbit(actual) != np.signbit(rounded))] = np.inf
    ulps[np.isnan(actual) & np.isnan(wanted)] = 0
    return ulps


def special_values(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.5, 1, 2, 3, 2.0**limits.nmant + 1, limits.max]
    return np.array([sign * size for size in (*sizes, np.inf, np.nan, 1.5) for sign in (1, -1)], dtype)


def samples(name, dtype, count, rng):
    """The operands: `count` of each of several kinds, and all special values."""
    limits = np.finfo(dtype)

    def spread(low, high):
        return rng.choice([-1, 1], count) * 2 ** rng.uniform(low, high, count)

    def mixture():
        kinds = [
            np.frombuffer(rng.bytes(count * limits.bits // 8), dtype),
            spread(-30, 45),
            spread(-4, 5),
            rng.uniform(-2, 2, count),
            rng.uniform(-0.85, 0.85, count) * limits.maxexp,  # exp overflows, and has denormal results
            rng.choice([-1, 1], count) + spread(-limits.nmant, 0),
            np.round(spread(0, limits.nmant)) * (2 * np.arctan(np.longdouble(1))),
            spread(0, limits.nmant + 2) * limits.smallest_subnormal,
        ]
        return np.concatenate([kind.astype(dtype) for kind in kinds])

    special, x = special_values(dtype), mixture()
    if name not in BINARY:
        return [np.concatenate([x, special])]
    with np.errstate(all="ignore"):
        fitting = rng.uniform(-1.2, 1.2, len(x)) * limits.maxexp / np.log2(abs(x))
        related = np.where(x < 0, np.round(fitting), fitting) if name == "powf" else x * mixture()
        xs, ys = np.meshgrid(special, special)
        second = np.concatenate([rng.permutation(mixture()), related.astype(dtype), ys.ravel()])
    return [np.concatenate([x, x, xs.ravel()]), second]
