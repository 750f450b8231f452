"""Terms for functions that are not integer arithmetic: above all, those on floats, which are held as bits."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache
from typing import Any, TypeAlias, cast

import ml_dtypes
import numpy as np

from vecdialect.execution.checking.proving.bitwise import bit_and, bit_or
from vecdialect.execution.checking.proving.integers import less_equal, range_of, wrap
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    args_of,
    ite,
    node,
    or_,
)
from vecdialect.semantics.core.combining import float_extreme, in_any_order
from vecdialect.semantics.core.rounding import fused_multiply_add
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import symbolic_run

Dtype: TypeAlias = np.dtype[Any]

BOOL, OBJECT = np.dtype(bool), np.dtype(object)
BF16, F32 = np.dtype(ml_dtypes.bfloat16), np.dtype(np.float32)
IEEE = (np.dtype(np.float16), F32, np.dtype(np.float64), BF16)
"""The formats whose laws are used. Nothing is assumed of the others."""
EXTREMES: dict[Any, float] = {np.minimum: np.inf, np.maximum: -np.inf, np.fmin: np.nan, np.fmax: np.nan}
"""Each with its neutral element."""

fma: Callable[..., Any] = inspect.unwrap(fused_multiply_add)


def is_integer(dtype: Dtype) -> bool:
    return dtype.kind in "biuO"


@cache
def format_of(dtype: Dtype) -> Any:
    if dtype.type is np.void:
        raise CannotProve("it looks into a float of type tf32, f80 or f128")
    return cast(Any, ml_dtypes).finfo(dtype)


@cache
def range_in(dtype: Dtype) -> tuple[int, int]:
    """That of the terms in an array of this dtype."""
    if is_integer(dtype):
        return range_of(1 if dtype == BOOL else 8 * dtype.itemsize, dtype.kind == "i")
    return range_of(format_of(dtype).bits if dtype.itemsize == 1 else 8 * dtype.itemsize, False)


def numbers_in(array: Array) -> list[int]:
    """The constant term of each lane."""
    flat = np.ascontiguousarray(array).reshape(-1)
    if is_integer(flat.dtype):
        return list(map(int, flat.tolist()))
    return [int.from_bytes(lane, "little") for lane in flat.view(f"V{flat.itemsize}").tolist()]


def array_of(numbers: list[Any], dtype: Dtype) -> Array:
    """Undoes `numbers_in`."""
    if is_integer(dtype):
        return np.array(numbers, dtype)
    return np.frombuffer(b"".join([n.to_bytes(dtype.itemsize, "little") for n in numbers]), dtype)


@cache
def bits_of(number: str, dtype: Dtype) -> int:
    """The number is text, since 0.0 and -0.0 would be one key."""
    return numbers_in(np.array(float(number)).astype(dtype))[0]


class Freedom(Flag):
    """What the first function leaves to the compiler about a sum or a product."""

    NONE = 0
    FUSING = auto()
    ORDER = auto()
    FACTORS = auto()
    """`ORDER` holds for its products too."""


@dataclass(frozen=True, eq=False)
class Function:
    """`compute(*operands, *extra)`, on one lane. Get one from `function`, so that equal ones are the same."""

    compute: Callable[..., Any]
    sources: tuple[Dtype, ...]
    target: Dtype
    extra: tuple[Any, ...]
    freedom: Freedom

    def having(self, freedom: Freedom) -> "Function":
        return _function(self.compute, self.sources, self.target, self.extra, freedom)

    def evaluate(self, *operands: list[Any]) -> list[int]:
        arrays = [array_of(numbers, dtype) for numbers, dtype in zip(operands, self.sources * len(operands))]
        token = symbolic_run.set(None)
        try:
            with np.errstate(all="ignore"):
                if self.compute in EXTREMES:
                    return numbers_in(float_extreme(self.compute, in_any_order, np.stack(arrays)))
                return numbers_in(np.asarray(self.compute(*arrays, *self.extra)).astype(self.target))
        finally:
            symbolic_run.reset(token)


_function = cache(Function)


def function(compute: Callable[..., Any], sources: tuple[Dtype, ...], target: Dtype, *extra: Any) -> Function:
    return _function(compute, sources, target, extra, Freedom.NONE)


def convert(values: Array) -> Array:
    """NumPy's `astype`, which `Function.evaluate` does."""
    return values


def conversion(source: Dtype, target: Dtype) -> Function:
    return function(convert, (source,), target)


def operands_of(value: Value, *computes: Callable[..., Any]) -> tuple[Value, ...]:
    """Nothing, unless the value is a call of one of these."""
    args = args_of(value, call)
    return args[1:] if args and args[0].compute in computes else ()


def called(term: Value) -> Function:
    return args_of(term, call)[0]


def is_arithmetic(term: Term) -> bool:
    return bool(operands_of(term, np.add, np.subtract, np.multiply, np.divide, np.sqrt, fma))


def _order(value: Value) -> tuple[bool, int]:
    return (False, value.number) if isinstance(value, Term) else (True, value)


def call(callee: Function, *operands: Value) -> Value:
    if not any(isinstance(operand, Term) for operand in operands):
        return callee.evaluate(*[[operand] for operand in operands])[0]
    if callee.target in IEEE and (simpler := _normal_form(callee, operands)) is not None:
        return simpler
    if callee.compute in (np.add, np.multiply, fma):
        operands = (*sorted(operands[:2], key=_order), *operands[2:])
    return node(call, (callee, *operands), *range_in(callee.target))


def negative(value: Value, dtype: Dtype) -> Value:
    return call(function(np.negative, (dtype,), dtype), value)


def _normal_form(callee: Function, operands: tuple[Value, ...]) -> Value | None:
    """These laws are exact but for the bits of a NaN, which arithmetic leaves open."""
    compute, dtype, first = callee.compute, callee.target, operands[0]
    if compute is np.negative and (inner := operands_of(first, np.negative)):
        return inner[0]
    if compute is np.subtract:
        plus = function(np.add, callee.sources, dtype).having(callee.freedom)
        return call(plus, first, negative(operands[1], dtype))
    if compute in (np.multiply, convert) and (masked := _masked(callee, operands)) is not None:
        return masked
    if compute is np.multiply:
        for factor, other in (operands, operands[::-1]):
            if inner := operands_of(factor, np.negative):
                return negative(call(callee, inner[0], other), dtype)
    if compute in EXTREMES:
        flat = {part for operand in operands for part in operands_of(operand, compute) or (operand,)}
        flat.discard(bits_of(str(EXTREMES[compute]), dtype))
        return node(call, (callee, *sorted(flat, key=_order)), *range_in(dtype))
    if compute is convert and callee.sources[0] in IEEE:
        return _converted(first, callee.sources[0], dtype)
    return None


def _masked(callee: Function, operands: tuple[Value, ...]) -> Value | None:
    """f(c ? x : k, c ? y : l) = c ? f(x, y) : f(k, l), for constants `k` and `l`."""
    choices = [args_of(operand, ite) for operand in operands]
    if not all(choices) or len({choice[0] for choice in choices}) > 1:
        return None
    conditions, *sides = zip(*choices)
    if all(Term in map(type, side) for side in sides):
        return None
    return ite(conditions[0], *[call(callee, *side) for side in sides])


def _widened_from(value: Value) -> tuple[Value, Dtype] | None:
    """The narrower float that a value is, exactly."""
    if (inner := operands_of(value, convert)) and (source := called(value).sources[0]) in IEEE:
        return (inner[0], source) if source.itemsize < called(value).target.itemsize else None
    return None


def _converted(value: Value, source: Dtype, target: Dtype) -> Value | None:
    if (narrow := _widened_from(value)) is not None and narrow[1].itemsize >= 2 and target != BF16:
        return call(conversion(narrow[1], target), narrow[0])
    # Rounding twice does no harm if the first format has twice the digits and two more (Figueroa, 1995).
    operands = operands_of(value, np.add, np.multiply, np.divide, np.sqrt)
    narrows = [found[0] for found in map(_widened_from, operands) if found and found[1] == target]
    if operands and len(narrows) == len(operands) and target != BF16 and not called(value).freedom:
        return call(function(called(value).compute, (target,) * len(narrows), target), *narrows)
    return None


def is_nan(value: Value, dtype: Dtype) -> Value:
    return call(function(np.isnan, (dtype,), BOOL), value)


def is_computed(value: Value, known: dict[Value, Value]) -> Value:
    """The condition that arithmetic gave this float, so that if it is a NaN, it may be any NaN."""
    pending = [value]
    while pending:
        if not isinstance(term := pending[-1], Term) or term in known:
            pending.pop()
            continue
        moved = term.args[1:] if term.op is ite else operands_of(term, np.negative, np.abs, np.copysign)
        if missing := [part for part in moved if isinstance(part, Term) and part not in known]:
            pending += missing
            continue
        parts = [known.get(part, 0) for part in moved]
        known[term] = (
            ite(term.args[0], *parts) if term.op is ite else or_(*parts, term.op is call and not moved)
        )
    return known[value] if isinstance(value, Term) else 0


def any_nan(values: Array, number: int) -> Array:
    """Stands for the bits that a NaN turns out to have, about which the solver is told nothing."""
    return values


def exposed(value: Value, dtype: Dtype, number: int, known: dict[Value, Value]) -> Value:
    """The bits of a float. Those of a computed NaN are unknown, and unrelated for each `number`."""
    if (computed := is_computed(value, known)) == 0:
        return value
    unknown = call(function(any_nan, (dtype,), dtype, number), value)
    quiet = bit_or(unknown, bits_of("nan", dtype)) if dtype in IEEE else unknown
    return ite(bit_and(computed, is_nan(value, dtype)), quiet, value)


def sign_bit(bits: Value, dtype: Dtype) -> Value:
    return less_equal(wrap(bits, 8 * dtype.itemsize, True), -1)
