"""Floats in Bitwuzla's theory, which has f16, f32 and f64. Narrower formats are computed with in f32."""

import inspect
from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from vecdialect.execution.checking.proving.encoding import IntegerEncoder, solver
from vecdialect.execution.checking.proving.floats import (
    BF16,
    BOOL,
    EXTREMES,
    F32,
    IEEE,
    Dtype,
    Function,
    bits_of,
    call,
    called,
    conversion,
    convert,
    fma,
    format_of,
    is_integer,
    range_in,
)
from vecdialect.execution.checking.proving.integers import width_of
from vecdialect.execution.checking.proving.terms import Term, Value, ite
from vecdialect.semantics.core.rounding import integer_to_float

_NATIVE = IEEE[:3]
_ROUNDED: dict[Any, str] = {
    np.add: "FP_ADD",
    np.subtract: "FP_SUB",
    np.multiply: "FP_MUL",
    np.divide: "FP_DIV",
    np.sqrt: "FP_SQRT",
}
_TO_WHOLE: dict[Any, str] = {np.floor: "RTN", np.ceil: "RTP", np.trunc: "RTZ", np.rint: "RNE"}
_TESTS = {
    np.equal: "FP_EQUAL",
    np.less: "FP_LT",
    np.less_equal: "FP_LEQ",
    np.greater: "FP_GT",
    np.greater_equal: "FP_GEQ",
    np.isnan: "FP_IS_NAN",
    np.isinf: "FP_IS_INF",
}
_NEUTRAL: dict[Any, str] = {np.add: "-0", np.multiply: "1"}
_SIGNS = (np.negative, np.abs, np.copysign)
_FROM_INTEGERS = (convert, inspect.unwrap(integer_to_float))


class Encoder(IntegerEncoder):
    """Unless it is `exact`, all it knows of float arithmetic is that equal operands give equal results."""

    def __init__(self, terms: Sequence[Term], *, exact: bool) -> None:
        super().__init__(terms)
        self._exact = exact
        self._numbers: dict[tuple[Value, Dtype], Any] = {}

    def prepare(self, term: Term) -> None:
        if term.op is call and called(term).target in _NATIVE:
            self.number(term, called(term).target)
        elif term.op is not ite:  # it is not known yet whether its bits are needed
            super().prepare(term)

    def _mode(self, name: str = "RNE") -> Any:
        return self.manager.mk_rm_value(solver.RoundingMode[name])

    def _to_format(self, kind: str, dtype: Dtype, *operands: Any) -> Any:
        format = format_of(dtype)
        return self.make(f"FP_TO_FP_FROM_{kind}", *operands, indices=[format.nexp, format.nmant + 1])

    def number(self, value: Value, dtype: Dtype) -> Any:
        """The float that the bits stand for."""
        if (value, dtype) not in self._numbers:
            self._numbers[value, dtype] = self._number(value, dtype)
        return self._numbers[value, dtype]

    def _number(self, value: Value, dtype: Dtype) -> Any:
        if isinstance(value, Term) and dtype in _NATIVE and self._exact:
            if value.op is ite:
                return self.make(
                    "ITE", self.truth(value.args[0]), *[self.number(x, dtype) for x in value.args[1:]]
                )
            is_computed = value.op is call and called(value).target == dtype
            if is_computed and (result := self._computed(called(value), value.args[1:])) is not None:
                return result
        return self._from_bits(self.bits(value, width_of(*range_in(dtype))), dtype)

    def _from_bits(self, bits: Any, dtype: Dtype) -> Any:
        if dtype not in _NATIVE:
            bits = (
                self.make("BV_CONCAT", bits, self.bits(0, 16))
                if dtype == BF16
                else self._table(conversion(dtype, F32), bits)
            )
        return self._to_format("BV", dtype if dtype in _NATIVE else F32, bits)

    def _table(self, callee: Function, bits: Any) -> Any:
        """A function of at most 8 bits, by its values."""
        width, count = width_of(*range_in(callee.target)), bits.sort().bv_size()
        low = range_in(callee.sources[0])[0]
        inputs = [(number - low) % (1 << count) + low for number in range(1 << count)]
        rows = [self.bits(result, width) for result in callee.evaluate(inputs)]
        for bit in range(count):
            is_set = self.make("EQUAL", self.make("BV_EXTRACT", bits, indices=[bit, bit]), self.bits(1, 1))
            rows = [self.make("ITE", is_set, odd, even) for even, odd in zip(rows[::2], rows[1::2])]
        return rows[0]

    def _computed(self, callee: Function, operands: tuple[Value, ...]) -> Any:
        """The result as a float, before any rounding to a narrow format; None if the theory lacks it."""
        compute, source, target = callee.compute, callee.sources[0], callee.target
        if is_integer(source):
            if compute not in _FROM_INTEGERS or target not in _NATIVE or source == BOOL:
                return None
            bits = self.bits(operands[0], 8 * source.itemsize)
            return self._to_format("SBV" if source.kind == "i" else "UBV", target, self._mode(), bits)
        if source.type is np.void:
            return None
        numbers = [self.number(operand, source) for operand in operands]
        if compute is convert and (target in _NATIVE or source.itemsize <= 4):
            return self._to_format("FP", target if target in _NATIVE else F32, self._mode(), *numbers)
        if compute in _ROUNDED or (compute is fma and source in _NATIVE):
            return self.make(_ROUNDED.get(compute, "FP_FMA"), self._mode(), *numbers)
        if compute in _TO_WHOLE:
            return self.make("FP_RTI", self._mode(_TO_WHOLE[compute]), *numbers)
        if compute in EXTREMES:
            return reduce(partial(self._extreme, compute), numbers)
        if compute in _SIGNS[:2]:
            return self.make("FP_NEG" if compute is np.negative else "FP_ABS", *numbers)
        return None

    def _extreme(self, compute: Any, a: Any, b: Any) -> Any:
        is_negative = self.make("FP_IS_NEG", a if compute in (np.minimum, np.fmin) else b)
        beats = self.make("FP_LT" if compute in (np.minimum, np.fmin) else "FP_GT", a, b)
        by_nan = self.make("FP_IS_NAN", b if compute in (np.fmin, np.fmax) else a)
        by_sign = self.make("AND", self.make("FP_EQUAL", a, b), is_negative)
        return self.make("ITE", self.make("OR", beats, by_nan, by_sign), a, b)

    def _tested(self, compute: Any, numbers: list[Any]) -> Any:
        if compute is np.not_equal:
            return self.make("NOT", self._tested(np.equal, numbers))
        if compute is np.isfinite:
            return self.make(
                "NOT", self.make("OR", *[self._tested(test, numbers) for test in (np.isnan, np.isinf)])
            )
        return self.make(_TESTS[compute], *numbers)

    def encode(self, term: Term, width: int) -> Any:
        if term.op is not call:
            return super().encode(term, width)
        callee, operands = called(term), term.args[1:]
        compute, source, target = callee.compute, callee.sources[0], callee.target
        if not is_integer(source) and compute in (*_TESTS, np.not_equal, np.isfinite):
            return self.as_bit(self._tested(compute, [self.number(x, source) for x in operands]))
        if source.itemsize == 1 and len(operands) == 1 and compute in (*_SIGNS, *_FROM_INTEGERS, np.signbit):
            return self._table(callee, self.bits(operands[0], width_of(*range_in(source))))
        if compute in _SIGNS and source in IEEE:
            return self._signed(compute, [self.bits(x, width) for x in operands], width)
        if compute is convert and target.kind in "iu":
            kind = "FP_TO_SBV" if target.kind == "i" else "FP_TO_UBV"
            return self.make(kind, self._mode("RTZ"), self.number(operands[0], source), indices=[width])
        if (
            self._exact
            and not is_integer(target)
            and (result := self._computed(callee, operands)) is not None
        ):
            return self._rounded(term, result, target)
        bits = [
            self.bits(x, width_of(*range_in(of))) for x, of in zip(operands, callee.sources * len(operands))
        ]
        if compute in (
            np.add,
            np.multiply,
            fma,
        ):  # their operands are sorted by age, which means nothing here
            swap = self.make("BV_ULT", bits[0], bits[1])
            bits[:2] = self.make("ITE", swap, bits[1], bits[0]), self.make("ITE", swap, bits[0], bits[1])
        result = self.unknown((callee, len(bits)), bits, width)
        if compute in _NEUTRAL and source in IEEE:
            self._know_neutral(result, operands, source, bits_of(_NEUTRAL[compute], source))
        return result

    def _know_neutral(self, result: Any, operands: tuple[Value, ...], dtype: Dtype, neutral: int) -> None:
        """Masks rest on this much: a NaN spreads, and else the neutral element changes nothing."""
        width = 8 * dtype.itemsize
        gives_nan = self.make("FP_IS_NAN", self._from_bits(result, dtype))
        for one, other in (operands, operands[::-1]):
            is_neutral = self.make("EQUAL", self.bits(other, width), self.bits(neutral, width))
            stays = self.make("IMPLIES", is_neutral, self.make("EQUAL", result, self.bits(one, width)))
            self.facts.append(
                self.make("ITE", self.make("FP_IS_NAN", self.number(one, dtype)), gives_nan, stays)
            )

    def _signed(self, compute: Any, operands: list[Any], width: int) -> Any:
        sign, rest = self.bits(1 << width - 1, width), self.bits((1 << width - 1) - 1, width)
        if compute is np.negative:
            return self.make("BV_XOR", operands[0], sign)
        size = self.make("BV_AND", operands[0], rest)
        return size if compute is np.abs else self.make("BV_OR", size, self.make("BV_AND", operands[1], sign))

    def _rounded(self, term: Term, result: Any, target: Dtype) -> Any:
        """The bits of a result. The theory has one NaN, so those of a NaN are left free."""
        carrier = target if target in _NATIVE else F32
        bits = self.unknown(term, (), 8 * carrier.itemsize)
        self.facts.append(self.make("EQUAL", self._to_format("BV", carrier, bits), result))
        if target in _NATIVE:
            return bits
        if target != BF16:
            return self._stepped(bits, _steps(target), width_of(*range_in(target)))
        odd = self.resized(self.make("BV_EXTRACT", bits, indices=[16, 16]), 32, False)
        nearest = self.make("BV_ADD", bits, self.bits(0x7FFF, 32), odd)
        quiet = self.make("BV_OR", bits, self.bits(0x400000, 32))
        chosen = self.make("ITE", self.make("FP_IS_NAN", result), quiet, nearest)
        return self.make("BV_EXTRACT", chosen, indices=[31, 16])

    def _stepped(self, bits: Any, steps: Sequence[tuple[int, int]], width: int) -> Any:
        if len(steps) == 1:
            return self.bits(steps[0][1], width)
        lower, upper = steps[: len(steps) // 2], steps[len(steps) // 2 :]
        halves = (self._stepped(bits, half, width) for half in (lower, upper))
        return self.make("ITE", self.make("BV_ULT", bits, self.bits(upper[0][0], 32)), *halves)


@cache
def _steps(target: Dtype) -> list[tuple[int, int]]:
    """Each f32 pattern from which on rounding gives another result, and that result.

    With at most 8 bits, all that counts of the low half of an f32 is whether it is zero.
    """
    patterns = (np.arange(1 << 16, dtype=np.uint32)[:, None] << 16 | np.arange(2, dtype=np.uint32)).ravel()
    with np.errstate(all="ignore"):
        results = patterns.view(F32).astype(target).view(np.uint8)
    starts = [0, *(np.flatnonzero(results[1:] != results[:-1]) + 1)]
    return [(int(patterns[start]), int(results[start])) for start in starts]
