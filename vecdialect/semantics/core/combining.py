"""The combining kinds, which reductions, scans, contractions and arith's minima and maxima share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.vector import CombiningKindFlag as Kind
from xdsl.ir import Attribute

from vecdialect.ir.types import is_float
from vecdialect.ops.attributes import kind_applies
from vecdialect.ops.reduction import lacks_neutral_element, neutral_element
from vecdialect.semantics.core.constants import stored_lanes
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import Array, require_arithmetic, signed, unsigned, wrap
from vecdialect.semantics.core.symbolic import Symbolic
from vecdialect.semantics.core.values import Lanes, choose, joined, poison_where
from vecdialect.text.attribute_printer import printed

Method: TypeAlias = Callable[..., Any]
"""How to use a ufunc on arrays: lane by lane, to reduce, or to accumulate."""

_UFUNCS: dict[Kind, np.ufunc] = {
    Kind.ADD: np.add,
    Kind.MUL: np.multiply,
    Kind.AND: np.bitwise_and,
    Kind.OR: np.bitwise_or,
    Kind.XOR: np.bitwise_xor,
    Kind.MINSI: np.minimum,
    Kind.MINUI: np.minimum,
    Kind.MAXSI: np.maximum,
    Kind.MAXUI: np.maximum,
    Kind.MINIMUMF: np.minimum,
    Kind.MAXIMUMF: np.maximum,
    Kind.MINNUMF: np.fmin,
    Kind.MAXNUMF: np.fmax,
}


def pairwise(ufunc: np.ufunc, a: Array, b: Array) -> Array:
    return ufunc(a, b)


def running(ufunc: np.ufunc, rows: Array) -> Array:
    return ufunc.accumulate(rows, axis=0, dtype=rows.dtype)


def in_order(ufunc: np.ufunc, rows: Array) -> Array:
    """Reduce the rows from first to last. NumPy's own sum of floats goes pairwise."""
    if rows.dtype.kind not in "biuO" and ufunc in (np.add, np.multiply):
        return running(ufunc, rows)[-1, ...]
    return in_any_order(ufunc, rows)


def in_any_order(ufunc: np.ufunc, rows: Array) -> Array:
    start: dict[str, Any] = {"initial": -0.0} if ufunc is np.add and rows.dtype.kind not in "biuO" else {}
    return ufunc.reduce(rows, axis=0, dtype=rows.dtype, keepdims=True, **start)[0, ...]


def combine(kind: Kind, element: Attribute, method: Method, *arrays: Array) -> Array:
    if not kind_applies(kind, element):
        raise Unsupported(f"the kind '{kind}' does not apply to '{printed(element)}'")
    ufunc = _UFUNCS[kind]
    if not is_float(element):
        view = unsigned if kind in (Kind.MINUI, Kind.MAXUI) else signed
        return wrap(method(ufunc, *[view(array, element) for array in arrays]), element)
    require_arithmetic(element)
    if kind in (Kind.ADD, Kind.MUL):
        return method(ufunc, *arrays)
    return float_extreme(ufunc, method, *arrays)


def float_extreme(ufunc: Any, method: Method, *arrays: Array) -> Array:
    """A minimum or maximum as IEEE 754 has it, which is how the prover reads these ufuncs on floats."""
    result: Array = method(ufunc, *arrays)
    if isinstance(result, Symbolic):
        return result
    if ufunc in (np.fmin, np.fmax) and np.count_nonzero(np.isnan(result)):
        # C's fmin lets a signalling NaN win.
        result = method(ufunc, *[np.where(np.isnan(x), x * x, x) for x in arrays])
    if not np.count_nonzero(zero := result == 0):
        return result
    # NumPy takes the zeros to be equal, but here -0 is less than +0.
    lowest = ufunc in (np.minimum, np.fmin)
    winner_seen = method(np.logical_or, *[(x == 0) & (np.signbit(x) == lowest) for x in arrays])
    wrong_sign: Array = zero & winner_seen & (np.signbit(result) != lowest)
    return np.where(wrong_sign, np.negative(result), result)


def combine_lanes(kind: Kind, element: Attribute, method: Method, *operands: Lanes) -> Lanes:
    data = combine(kind, element, method, *[operand.data for operand in operands])
    if operands[0].poison is None and operands[-1].poison is None:
        return Lanes(data)
    return poison_where(data, method(np.logical_or, *[operand.poisoned() for operand in operands]))


def reduce_lanes(
    kind: Kind,
    element: Attribute,
    source: Lanes,
    axes: tuple[int, ...],
    acc: Lanes | None,
    active: Lanes | None,
    method: Method = in_order,
) -> Lanes:
    """Combine `acc` with the active lanes along `axes`."""
    if active is not None:
        if lacks_neutral_element(kind, element):
            raise Unsupported(f"'{printed(element)}' has no zero to stand for the lanes that are off")
        source = choose(active.data, source, Lanes(stored_lanes(neutral_element(kind, element))))
        source = poison_where(source.data, source.poison, active.poison)
    rows = source
    if axes != (0,):
        kept = [axis for axis in range(source.data.ndim) if axis not in axes]
        shape = (-1, *[source.data.shape[axis] for axis in kept])
        rows = source.moved(lambda array: array.transpose((*axes, *kept)).reshape(shape))
    if acc is not None and method is in_order and is_float(element) and kind in (Kind.ADD, Kind.MUL):
        rows, acc = with_first_row(acc, rows), None
    total = combine_lanes(kind, element, method, rows)
    return total if acc is None else combine_lanes(kind, element, pairwise, acc, total)


def with_first_row(first: Lanes, rows: Lanes) -> Lanes:
    head = first.moved(lambda array: array.reshape((1, *rows.data.shape[1:])))
    return joined(np.concatenate, [head, rows])
