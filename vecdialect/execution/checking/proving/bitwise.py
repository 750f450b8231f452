"""Terms for minima, maxima, bitwise ops and shifts, on unbounded integers in two's complement."""

from collections.abc import Callable, Iterable
from functools import reduce

from vecdialect.execution.checking.proving.integers import (
    corners,
    floor_divide,
    multiply,
    range_of,
    subtract,
    width_of,
    wrap,
)
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    and_,
    args_of,
    bounds,
    by_age,
    node,
    not_,
    or_,
)

_MAX_SHIFT = 1 << 12


# Ops that take their operands in any order


def _operands(op: Callable[..., Value], values: Iterable[Value]) -> tuple[list[Term], list[int]]:
    flat = [part for value in values for part in args_of(value, op) or (value,)]
    return sorted([x for x in flat if isinstance(x, Term)], key=by_age), [
        x for x in flat if isinstance(x, int)
    ]


def _extreme(op: Callable[..., Value], best: Callable[..., int], values: Iterable[Value]) -> Value:
    terms, constants = _operands(op, values)
    args: list[Value] = [*dict.fromkeys(terms), *([best(constants)] if constants else [])]
    low, high = (best(ends) for ends in zip(*map(bounds, args)))
    sure = next(x for x in args if (bounds(x)[0] == low if best is max else bounds(x)[1] == high))
    args = [x for x in args if x == sure or (bounds(x)[1] > low if best is max else bounds(x)[0] < high)]
    return args[0] if len(args) == 1 else node(op, tuple(args), low, high)


def minimum(*values: Value) -> Value:
    return _extreme(minimum, min, values)


def maximum(*values: Value) -> Value:
    return _extreme(maximum, max, values)


def _bitwise(op: Callable[..., Value], terms: list[Term], constant: int, neutral: int) -> Value:
    args: list[Value] = [*terms, *([] if constant == neutral else [constant])]
    if len(args) < 2 or not terms:
        return args[0] if args else neutral
    lows, highs = zip(*map(bounds, args))
    if op is bit_and and max(lows) >= 0:
        return node(op, tuple(args), 0, min(high for low, high in zip(lows, highs) if low >= 0))
    return node(op, tuple(args), *range_of(width_of(min(lows), max(highs)), min(lows) < 0))


def _are_conditions(values: Iterable[Value]) -> bool:
    return all(low >= 0 and high <= 1 for low, high in map(bounds, values))


def bit_and(*values: Value) -> Value:
    if _are_conditions(values):
        return and_(*values)
    terms, constants = _operands(bit_and, values)
    mask = reduce(int.__and__, constants, -1)
    if mask > 0 and (mask + 1).bit_count() == 1:
        return wrap(_bitwise(bit_and, list(dict.fromkeys(terms)), -1, -1), mask.bit_length(), False)
    return mask and _bitwise(bit_and, list(dict.fromkeys(terms)), mask, -1)


def bit_or(*values: Value) -> Value:
    if _are_conditions(values):
        return or_(*values)
    terms, constants = _operands(bit_or, values)
    mask = reduce(int.__or__, constants, 0)
    return -1 if mask == -1 else _bitwise(bit_or, list(dict.fromkeys(terms)), mask, 0)


def bit_xor(*values: Value) -> Value:
    terms, constants = _operands(bit_xor, values)
    odd, mask = dict[Term, bool](), reduce(int.__xor__, constants, 0)
    for term in terms:
        odd[term] = not odd.get(term)
    terms = [term for term in odd if odd[term]]
    if mask == 1 and _are_conditions(terms):
        return not_(_bitwise(bit_xor, terms, 0, 0))
    return subtract(-1, _bitwise(bit_xor, terms, 0, 0)) if mask == -1 else _bitwise(bit_xor, terms, mask, 0)


# Shifts


def _checked(amount: Value) -> Value:
    if bounds(amount)[0] < 0 or bounds(amount)[1] > _MAX_SHIFT:
        raise CannotProve("it shifts a wide integer too far")
    return amount


def shift_left(value: Value, amount: Value) -> Value:
    if isinstance(amount := _checked(amount), int):
        return multiply(value, 1 << amount)
    return node(shift_left, (value, amount), *corners(int.__lshift__, value, amount))


def shift_right(value: Value, amount: Value) -> Value:
    if isinstance(amount := _checked(amount), int):
        return floor_divide(value, 1 << amount)
    return node(shift_right, (value, amount), *corners(int.__rshift__, value, amount))


def bit_field(value: Value, start: int, width: int) -> Value:
    return wrap(shift_right(value, start), width, False)
