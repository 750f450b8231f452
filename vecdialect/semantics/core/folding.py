"""The constants that an op gives for constant operands."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute, Operation

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.traits import Arithmetic, HasDomain
from vecdialect.dialects.arith import ShLIOp
from vecdialect.dialects.arith.casts import Rounding
from vecdialect.ir.floats import Specials, format_of
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import bit_width, element_of, is_float
from vecdialect.semantics.core.constants import attribute_of, lanes_of, stored_lanes
from vecdialect.semantics.core.errors import EvaluationError
from vecdialect.semantics.core.scalars import Array, from_bits, is_opaque, to_bits
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes, using_vscale

_PROMISES = ("overflowFlags", "fastmath")


def _values(op: Operation, constants: Sequence[Attribute]) -> list[Lanes]:
    return [lanes_of(constant, value.type) for constant, value in zip(constants, operands_of(op))]


def _attributes(op: Operation, arrays: Sequence[Array]) -> list[Attribute]:
    return [attribute_of(data, result.type) for data, result in zip(arrays, op.results)]


def fold_movement(op: Operation, constants: Sequence[Attribute]) -> list[Attribute] | None:
    """A constant cannot be poison in part, so such lanes repeat the first lane of a constant operand."""
    try:
        operands = _values(op, constants)
        results = evaluate(op, operands)
    except EvaluationError:
        return None
    first = next(lanes.data for lanes in operands if lanes.poison is None)
    filler = first[(0,) * first.ndim + (...,)]
    return _attributes(
        op, [x.data if x.poison is None else np.where(x.poison, filler, x.data) for x in results]
    )


def fold_computation(
    op: Operation, constants: Sequence[Attribute], *, one_lane: bool
) -> list[Attribute] | None:
    """With `one_lane`, the op works lane by lane and all its operands are splats or scalars."""
    try:
        with using_vscale(1):
            operands = [Lanes(stored_lanes(c)) for c in constants] if one_lane else _values(op, constants)
            results = evaluate(op, operands)
            arrays = [
                _settled(op, operands, lanes, result.type) for lanes, result in zip(results, op.results)
            ]
    except EvaluationError:
        return None
    return None if any(data is None for data in arrays) else _attributes(op, arrays)  # pyright: ignore[reportArgumentType]


def _settled(op: Operation, operands: Sequence[Lanes], result: Lanes, type: Attribute) -> Array | None:
    """The lanes to fold a result to, if it should be folded."""
    # Where a flag's promise is broken any value will do, and MLIR picks the one without the flag.
    if result.has_poison() and (isinstance(op, ShLIOp) or op.properties.keys().isdisjoint(_PROMISES)):
        return None
    if is_float(element_of(type)) and not format_of(element_of(type)).signed and np.isnan(result.data).any():
        return None  # it may stand for a zero or a negative number, for which MLIR has other bits
    if not is_float(element_of(type)) or not op.has_trait(Arithmetic):
        return result.data
    if any(is_opaque(element_of(value.type)) for value in (*op.operands, *op.results)):
        patterns = to_bits(result.data, element_of(type)).ravel().tolist()
        unsure = isinstance(op, Rounding) or any(map(format_of(element_of(type)).is_nan, patterns))
        return None if unsure else result.data
    # MLIR folds these only where they have a real result, or lose nothing.
    if op.has_trait(HasDomain) and np.isnan(result.data).any():
        return None
    if isinstance(op, Rounding) and not _is_same_number(result.data, operands[0].data):
        return None
    element = element_of(type)
    given = [x.data for x, value in zip(operands, operands_of(op)) if element_of(value.type) == element]
    return (
        _with_llvm_nans(result.data, given, element) if isinstance(op, Elementwise) and given else result.data
    )


def _with_llvm_nans(result: Array, operands: Sequence[Array], element: Attribute) -> Array:
    """Each NaN as the first NaN operand, made quiet, or else the positive one. Processors differ in this."""
    format, nans = format_of(element), np.isnan(result)
    if format.specials is not Specials.IEEE or not nans.any():
        return result
    patterns = to_bits(np.full(result.shape, np.nan).astype(result.dtype), element)
    for operand in reversed(operands):
        patterns = np.where(np.isnan(operand), to_bits(operand, element), patterns)
    return np.where(nans, from_bits(patterns | 1 << (format.fraction_bits - 1), element), result)


def _is_same_number(narrow: Array, wide: Array) -> bool:
    return narrow.astype(wide.dtype).tobytes() == wide.tobytes()


def fold_splat_bitcast(op: Operation, splat: Attribute) -> Attribute | None:
    """The splat that `vector.bitcast` makes of a splat, if it makes one."""
    old, new = (bit_width(element_of(value.type)) for value in (op.operands[0], op.results[0]))
    try:
        (period,) = evaluate(op, [Lanes(np.repeat(stored_lanes(splat), np.lcm(old, new) // old))])
    except EvaluationError:
        return None
    bits = to_bits(period.data, element_of(op.results[0].type))
    return attribute_of(period.data[0, ...], op.results[0].type) if (bits == bits[0]).all() else None
