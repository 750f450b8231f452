"""The affine dialect, but for the ops that have regions."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from vecdialect.dialects import affine as ops
from vecdialect.ir.affine import evaluate
from vecdialect.ir.constants import ints
from vecdialect.ir.types import Shape, per_attribute
from vecdialect.semantics.core.access import element_at, read, write
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import Subscripts
from vecdialect.semantics.core.symbolic import as_array, as_int, ub_unless
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, fill_in, index_value, lane_shape, poison_where
from vecdialect.semantics.vector.memory import locate


def values_of(exprs: Sequence[AffineExpr], dim_count: int, inputs: Shape) -> Shape:
    symbols = inputs[dim_count:]
    try:
        return tuple([evaluate(expr, inputs, symbols) for expr in exprs])
    except ZeroDivisionError:
        raise UndefinedBehaviour("division by zero") from None


def results_of(map: AffineMap, inputs: Shape) -> Shape:
    return values_of(map.results, map.num_dims, inputs)


@per_attribute
def _subscripts(attribute: AffineMapAttr) -> Callable[[Shape], Shape]:
    """Most accesses only pick their indices, which needs no walk over expressions."""
    map = attribute.data
    picks = [expr.position for expr in map.results if isinstance(expr, AffineDimExpr)]
    if len(picks) < len(map.results):
        return partial(results_of, map)
    return (
        tuple
        if picks == list(range(map.num_dims + map.num_symbols))
        else lambda inputs: tuple([inputs[pick] for pick in picks])
    )


def _on_numbers(compute: Callable[[Shape], Sequence[int]], inputs: Sequence[Lanes]) -> list[Lanes]:
    """Index arithmetic, in which a result that does not fit 64 bits is poison."""
    numbers = compute(tuple([as_int(lanes.data) for lanes in inputs]))
    poisons = [lanes.poison for lanes in inputs if lanes.poison is not None]
    results: list[Lanes] = []
    for number in numbers:
        result, excess = index_value(number), (number < -(1 << 63)) | (number >= 1 << 63)
        plain = excess is False and not poisons
        results.append(result if plain else poison_where(result.data, as_array(excess), *poisons))
    return results


@semantics
def apply(op: ops.ApplyOp | ops.MinOp | ops.MaxOp, arguments: Sequence[Lanes]) -> Lanes:
    results = _on_numbers(partial(results_of, op.map.data), arguments)
    if len(results) == 1:
        return results[0]
    best = results[0].data
    for other in results[1:]:
        best = (np.maximum if type(op) is ops.MaxOp else np.minimum)(best, other.data)
    return poison_where(best, *[lanes.poison for lanes in results])


def _basis(op: ops.DelinearizeIndexOp | ops.LinearizeIndexOp, dynamic: Shape) -> Shape:
    """Without its outermost size, which only promises a bound."""
    basis = fill_in(ints(op.static_basis), dynamic)[op.has_outer_bound :]
    for size in basis:
        ub_unless(size > 0, "a size in the basis {} is not positive", basis)
    return basis


@semantics
def delinearize_index(
    op: ops.DelinearizeIndexOp, linear_index: Lanes, dynamic_basis: Subscripts
) -> list[Lanes]:
    def digits(inputs: Shape) -> list[int]:
        found = list(inputs)
        for size in reversed(_basis(op, dynamic_basis)):
            found[:1] = divmod(found[0], size)
        return found

    return _on_numbers(digits, [linear_index])


@semantics
def linearize_index(
    op: ops.LinearizeIndexOp, multi_index: Sequence[Lanes], dynamic_basis: Subscripts
) -> Lanes:
    basis = _basis(op, dynamic_basis)

    def number(digits: Shape) -> list[int]:
        return [sum(digit * math.prod(basis[place:]) for place, digit in enumerate(digits))]

    (result,) = _on_numbers(number, multi_index)
    bounded = zip(multi_index[::-1], fill_in(ints(op.static_basis), dynamic_basis)[::-1])
    overlaps = [(digit.data < 0) | (digit.data >= size) for digit, size in bounded if op.disjoint is not None]
    return poison_where(result.data, result.poison, *overlaps)


@semantics
def load(op: ops.LoadOp, memref: MemRef, indices: Subscripts) -> Lanes:
    return memref.read(element_at(memref, _subscripts(op.map)(indices)))


@semantics
def store(op: ops.StoreOp, value: Lanes, memref: MemRef, indices: Subscripts) -> None:
    memref.write(element_at(memref, _subscripts(op.map)(indices)), value)


@semantics
def vector_load(op: ops.VectorLoadOp, memref: MemRef, indices: Subscripts) -> Lanes:
    return read(*locate(memref, _subscripts(op.map)(indices), lane_shape(op.result.type)))


@semantics
def vector_store(op: ops.VectorStoreOp, value: Lanes, memref: MemRef, indices: Subscripts) -> None:
    write(*locate(memref, _subscripts(op.map)(indices), lane_shape(op.value.type)), value)


@semantics
def prefetch(op: ops.PrefetchOp) -> None:
    """A hint, which may point anywhere."""
