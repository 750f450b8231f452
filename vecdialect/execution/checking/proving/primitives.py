"""The term for each of NumPy's scalar functions. Nothing else about an op is known to the prover."""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any, TypeAlias

import numpy as np

from vecdialect.execution.checking.proving import bitwise, integers
from vecdialect.execution.checking.proving.floats import (
    BOOL,
    EXTREMES,
    IEEE,
    OBJECT,
    Dtype,
    Freedom,
    Function,
    call,
    conversion,
    fma,
    function,
    is_integer,
    sign_bit,
)
from vecdialect.execution.checking.proving.integers import equal, less, less_equal
from vecdialect.execution.checking.proving.paths import current_path
from vecdialect.execution.checking.proving.terms import CannotProve, Value, and_, bounds, ite, not_, or_

Build: TypeAlias = Callable[..., Value]


def _swapped(compare: Build, lhs: Value, rhs: Value) -> Value:
    return compare(rhs, lhs)


def _differs(lhs: Value, rhs: Value) -> Value:
    return not_(equal(lhs, rhs))


def _sign(value: Value) -> Value:
    return integers.subtract(less(0, value), less(value, 0))


def _bit_count(value: Value) -> Value:
    size = integers.absolute(value)
    return integers.add(*[bitwise.bit_field(size, bit, 1) for bit in range(bounds(size)[1].bit_length())])


_ON_INTEGERS: dict[np.ufunc, Build] = {
    np.add: integers.add,
    np.subtract: integers.subtract,
    np.multiply: integers.multiply,
    np.negative: integers.negate,
    np.absolute: integers.absolute,
    np.sign: _sign,
    np.floor_divide: integers.floor_divide,
    np.remainder: integers.modulo,
    np.fmod: integers.remainder,
    np.bitwise_and: bitwise.bit_and,
    np.bitwise_or: bitwise.bit_or,
    np.bitwise_xor: bitwise.bit_xor,
    np.invert: partial(integers.subtract, -1),
    np.bitwise_count: _bit_count,
    np.left_shift: bitwise.shift_left,
    np.right_shift: bitwise.shift_right,
    np.minimum: bitwise.minimum,
    np.maximum: bitwise.maximum,
    np.equal: equal,
    np.not_equal: _differs,
    np.less: less,
    np.less_equal: less_equal,
    np.greater: partial(_swapped, less),
    np.greater_equal: partial(_swapped, less_equal),
}
_LOGICAL: dict[np.ufunc, Build] = {np.logical_and: and_, np.logical_or: or_, np.logical_not: not_}
_ON_BOOLS: dict[np.ufunc, Build] = {
    **_ON_INTEGERS,
    **_LOGICAL,
    np.add: or_,
    np.multiply: and_,
    np.invert: not_,
}
_MAY_VARY = (np.add, np.subtract, np.multiply, fma)
_ASSOCIATIVE = (np.add, np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.minimum, np.maximum, *_LOGICAL)


@cache
def signature(ufunc: np.ufunc, operands: tuple[Any, ...]) -> tuple[Dtype, ...]:
    """The dtypes that NumPy converts the operands to, and that of the result."""
    if ufunc in _LOGICAL:
        return (BOOL,) * (len(operands) + 1)
    return ufunc.resolve_dtypes((*operands, None))


def _fitted(dtype: Dtype, value: Value) -> Value:
    if dtype == BOOL:
        return value if bounds(value) == (0, 1) else _differs(value, 0)
    return value if dtype == OBJECT else integers.wrap(value, 8 * dtype.itemsize, dtype.kind == "i")


@cache
def _on_integers(ufunc: np.ufunc, source: Dtype, target: Dtype) -> Build | None:
    table: dict[np.ufunc, Build] = _ON_BOOLS if source == BOOL else _ON_INTEGERS
    exact, width = table.get(ufunc), 8 * source.itemsize
    if exact is None or target in (BOOL, OBJECT):
        return exact

    def shifted(value: Value, amount: Value) -> Value:
        return _fitted(target, exact(value, bitwise.minimum(integers.wrap(amount, width, False), width)))

    def wrapped(*operands: Value) -> Value:
        return _fitted(target, exact(*operands))

    return shifted if ufunc in (np.left_shift, np.right_shift) else wrapped


def of_function(callee: Function) -> Build:
    """With the freedom that the running op has."""
    if any(dtype == OBJECT for dtype in (*callee.sources, callee.target)):
        raise CannotProve("it has a float or a power of an integer of more than 64 bits")
    if any(dtype.kind == "c" for dtype in callee.sources):
        raise CannotProve("it computes with complex numbers")
    freedom = current_path.get().freedom
    if callee.compute is np.multiply and Freedom.FACTORS not in freedom:
        freedom &= Freedom.FUSING
    return partial(call, callee.having(freedom) if callee.compute in _MAY_VARY else callee)


def of_ufunc(ufunc: np.ufunc, sources: tuple[Dtype, ...], target: Dtype) -> Build:
    dtype, path = sources[-1], current_path.get()
    if is_integer(dtype) and (build := _on_integers(ufunc, dtype, target)) is not None:
        return build
    plain = of_function(function(ufunc, sources, target))

    def is_negative(value: Value) -> Value:
        bits = path.exposed(value, dtype)
        return sign_bit(bits, dtype) if dtype in IEEE else plain(bits)

    def with_sign(value: Value, sign: Value) -> Value:
        return plain(value, path.exposed(sign, dtype))

    return is_negative if ufunc is np.signbit else with_sign if ufunc is np.copysign else plain


def of_reduction(ufunc: np.ufunc, dtype: Dtype) -> Build:
    """Takes any number of operands."""
    step = of_ufunc(ufunc, (dtype, dtype), dtype)
    if ufunc in _ASSOCIATIVE if is_integer(dtype) else ufunc in EXTREMES and dtype in IEEE:
        return step
    return lambda *operands: reduce(step, operands)


def cast(source: Dtype, target: Dtype) -> Build:
    if is_integer(source) and is_integer(target):
        return partial(_fitted, target)
    if source == BOOL:
        one, zero = conversion(source, target).evaluate([1, 0])
        return partial(ite, then=one, otherwise=zero)
    return of_function(conversion(source, target))


def view(source: Dtype, target: Dtype) -> Build:
    if source.itemsize != target.itemsize or OBJECT in (source, target) or target == BOOL:
        raise CannotProve("it takes an array for one of another size")
    path = current_path.get()

    def viewed(value: Value) -> Value:
        bits = value if is_integer(source) or source == target else path.exposed(value, source)
        return integers.wrap(bits, 8 * target.itemsize, target.kind == "i")

    return viewed
