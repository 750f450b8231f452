import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.types import Shape, element_of, is_float
from vecdialect.ops.attributes import Kind
from vecdialect.ops.contract import ContractOp, FMAOp, OuterProductOp, Promotion
from vecdialect.semantics.core.combining import combine_lanes, pairwise, reduce_lanes
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.rounding import fused_multiply_add, integer_to_float, round_to
from vecdialect.semantics.core.scalars import (
    Array,
    is_integral,
    require_arithmetic,
    signed,
    wrap,
)
from vecdialect.semantics.core.symbolic import Symbolic
from vecdialect.semantics.core.table import lanewise, semantics
from vecdialect.semantics.core.values import Lanes, checked_shape, choose, poison_where

_MAX_ORDERED_PRODUCTS = 1 << 16


@lanewise
def fma(op: FMAOp, lhs: Array, rhs: Array, acc: Array) -> Array:
    return fused_multiply_add(lhs, rhs, acc, element_of(op.result.type))


@semantics
def outerproduct(
    op: OuterProductOp, lhs: Lanes, rhs: Lanes, acc: Lanes | None, *, active: Lanes | None = None
) -> Lanes:
    """A float sum is fused. A lane that is masked off keeps `acc`, and is poison if there is none."""
    element, kind = element_of(op.result.type), op.kind.data
    require_arithmetic(element)
    if rhs.data.ndim:
        lhs = lhs.moved(lambda array: array[:, None])
    if acc is not None and kind is Kind.ADD and is_float(element):
        fused = fused_multiply_add(lhs.data, rhs.data, acc.data, element)
        result = poison_where(fused, lhs.poison, rhs.poison, acc.poison)
    else:
        result = combine_lanes(Kind.MUL, element, pairwise, lhs, rhs)
        result = result if acc is None else combine_lanes(kind, element, pairwise, result, acc)
    if active is None:
        return result
    result = choose(active.data, result, acc or poison_where(result.data, np.array(True)))
    return poison_where(result.data, result.poison, active.poison)


def promoted(lanes: Lanes, source: Attribute, target: Attribute) -> Lanes:
    require_arithmetic(source)
    if source == target:
        return lanes
    if (promotion := Promotion.between(source, target)) is None:
        raise Unsupported("floats cannot be accumulated as integers")
    if promotion is Promotion.FLOAT:
        return Lanes(round_to(lanes.data, target), lanes.poison)
    numbers = lanes.data if promotion is Promotion.UNSIGNED else signed(lanes.data, source)
    return Lanes((integer_to_float if is_float(target) else wrap)(numbers, target), lanes.poison)


def contraction(
    kind: Kind, element: Attribute, lhs: Lanes, rhs: Lanes, axes: Sequence[Shape], active: Lanes | None = None
) -> Lanes:
    """Reduce the products. `axes` gives the loop of each dimension of `lhs`, of `rhs` and of the result."""
    lhs_axes, rhs_axes, kept = axes
    extents = dict(zip(lhs_axes + rhs_axes, lhs.data.shape + rhs.data.shape))
    reduced = tuple(axis for axis in sorted(extents) if axis not in kept)
    is_large = math.prod(extents.values()) > _MAX_ORDERED_PRODUCTS
    is_symbolic = isinstance(lhs.data, Symbolic) or isinstance(rhs.data, Symbolic)
    if is_large and kind is Kind.ADD and active is None and not is_symbolic:
        return _large_sums(element, lhs, rhs, axes)
    checked_shape(list(extents.values()))

    def spread(lanes: Lanes, axes: Shape) -> Lanes:
        present = [axes.index(axis) for axis in reduced + kept if axis in axes]
        shape = [extents[axis] if axis in axes else 1 for axis in reduced + kept]
        return lanes.moved(lambda array: array.transpose(present).reshape(shape))

    products = combine_lanes(Kind.MUL, element, pairwise, spread(lhs, lhs_axes), spread(rhs, rhs_axes))
    active = active and spread(active, tuple(sorted(extents)))
    return reduce_lanes(kind, element, products, tuple(range(len(reduced))), None, active)


def _large_sums(element: Attribute, lhs: Lanes, rhs: Lanes, axes: Sequence[Shape]) -> Lanes:
    """In BLAS's order, without holding every product."""

    def summed(a: Array, b: Array) -> Array:
        return np.asarray(np.einsum(a, axes[0], b, axes[1], axes[2], optimize=True))

    require_arithmetic(element)
    if is_integral(element):
        data = wrap(summed(signed(lhs.data, element), signed(rhs.data, element)), element)
    else:
        wide = lhs.data.dtype if lhs.data.itemsize >= 4 else np.dtype(np.float32)
        data = round_to(summed(lhs.data.astype(wide, copy=False), rhs.data.astype(wide, copy=False)), element)
    if not lhs.has_poison() and not rhs.has_poison():
        return Lanes(data)
    tainted = summed(*(np.where(x.poisoned(), np.nan, 0).astype(np.float32) for x in (lhs, rhs)))
    return poison_where(data, np.isnan(tainted))


@semantics
def contract(op: ContractOp, lhs: Lanes, rhs: Lanes, acc: Lanes, *, active: Lanes | None = None) -> Lanes:
    """The operands are first extended to the type of `acc`. The order of a float sum is not defined."""
    element, kind = element_of(op.result.type), op.kind.data
    lhs = promoted(lhs, element_of(op.lhs.type), element)
    rhs = promoted(rhs, element_of(op.rhs.type), element)
    return combine_lanes(kind, element, pairwise, contraction(kind, element, lhs, rhs, op.axes, active), acc)
