"""Arithmetic on tf32, f80 and f128, which NumPy lacks: a lane at a time, on exact fractions.

An op's semantics run twice. On fractions they give the number; on stand-ins that keep only the sign and
class of each operand, they give the infinities, the NaNs and the sign of a zero.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from xdsl.ir import Operation

from vecdialect.definition.traits import Rational
from vecdialect.dialects.arith.comparison import CmpfOp
from vecdialect.ir.floats import FloatFormat, format_of
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import Array, from_bits, to_bits
from vecdialect.semantics.core.symbolic import primitive
from vecdialect.semantics.core.values import Lanes, poison_where


def _exact(bits: int, format: FloatFormat) -> Fraction | float:
    if not format.is_finite(bits):
        return format.to_float(bits)
    negative, significand, exponent = format.parts(bits)
    return (-1) ** negative * significand * Fraction(2) ** exponent


def _stand_in(bits: int, format: FloatFormat) -> np.float64:
    number = _exact(bits, format)
    size = number if isinstance(number, float) else float(number != 0)
    return np.float64(math.copysign(size, -1 if bits & format.sign_bit else 1))


@dataclass(frozen=True)
class _Kernel:
    """Those of two ops that compute the same are equal, which is all that the prover knows of them."""

    key: object
    run: Callable[..., Array] = field(compare=False)


@primitive
def _apply(*arguments: Any) -> Array:
    *arrays, kernel = arguments
    return kernel.run(*arrays)


def bind_wide(function: Callable[..., Any], op: Operation) -> Callable[..., Lanes]:
    source, target = element_of(op.operands[0].type), element_of(op.results[0].type)
    compares = isinstance(op, CmpfOp)
    if not compares and (not op.has_trait(Rational) or "roundingmode" in op.properties):
        raise Unsupported(
            "on tf32, f80 and f128 there are only the four basic operations, comparisons and casts"
        )
    if not compares and not format_of(target).signed:
        raise Unsupported("tf32, f80 and f128 cannot be truncated to f8E8M0FNU")
    format = format_of(source)

    def compare(*patterns: int) -> int:
        a, b = (_exact(bits, format) for bits in patterns)
        order = math.nan if a != a or b != b else (a > b) - (a < b)
        return int(function(op, np.float64(order), np.float64(0)))

    def compute(*patterns: int) -> int:
        numbers = [_exact(bits, format) for bits in patterns]
        rough = float(function(op, *[_stand_in(bits, format) for bits in patterns]))
        if math.isfinite(rough) and all(isinstance(number, Fraction) for number in numbers):
            exact: Fraction = function(op, *numbers)
            if exact:
                return format_of(target).from_ratio(exact < 0, abs(exact.numerator), exact.denominator)
        return format_of(target).from_float(rough)

    def on_arrays(*arrays: Array) -> Array:
        kernel = np.frompyfunc(compare if compares else compute, len(arrays), 1)
        return from_bits(np.asarray(kernel(*[to_bits(array, source) for array in arrays]), object), target)

    kernel = _Kernel((function, source, target, op.properties.get("predicate")), on_arrays)

    def run(*operands: Lanes) -> Lanes:
        return poison_where(_apply(*[x.data for x in operands], kernel), *[x.poison for x in operands])

    return run
