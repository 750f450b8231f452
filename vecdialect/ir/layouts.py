"""Where a memref's elements lie: element (i, j) is at offset + i * strides[0] + j * strides[1]."""

from collections.abc import Sequence

from xdsl.dialects.builtin import AffineMapAttr, IntAttr, NoneAttr, StridedLayoutAttr
from xdsl.ir import Attribute
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from vecdialect.ir import affine
from vecdialect.ir.types import DYNAMIC, is_memref, per_attribute, shape_of

Strided = tuple[tuple[int, ...], int]
"""Strides and an offset, each `DYNAMIC` if only known at run time."""


def saturated(value: int) -> int:
    """`value`, or `DYNAMIC` if it does not fit 64 bits."""
    return value if -(1 << 63) <= value < 1 << 63 else DYNAMIC


def plus(lhs: int, rhs: int) -> int:
    """The sum of two sizes, strides or offsets, of which either may be `DYNAMIC`."""
    return DYNAMIC if DYNAMIC in (lhs, rhs) else saturated(lhs + rhs)


def times(lhs: int, rhs: int) -> int:
    """The product of two sizes, strides or offsets, of which either may be `DYNAMIC`."""
    if 0 in (lhs, rhs):
        return 0
    return DYNAMIC if DYNAMIC in (lhs, rhs) else saturated(lhs * rhs)


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """The strides of the identity layout. As in MLIR, those outside an empty dimension are unknown."""
    strides: list[int] = []
    stride = 1
    for size in reversed(shape):
        strides.append(stride)
        stride = times(stride, size or DYNAMIC)
    return tuple(reversed(strides))


@per_attribute
def has_identity_layout(memref: Attribute) -> bool:
    """Whether no layout is given. `strided<[1]>` describes the same places, but is another type."""
    layout = memref.layout if is_memref(memref) else NoneAttr()
    if isinstance(layout, AffineMapAttr):
        return layout.data.results == AffineMap.identity(layout.data.num_dims).results
    return isinstance(layout, NoneAttr)


@per_attribute
def strides_and_offset(memref: Attribute) -> Strided | None:
    """The strides and offset of a ranked memref, or None if its layout has no such form."""
    if not is_memref(memref):
        return None
    if has_identity_layout(memref):
        return row_major_strides(shape_of(memref)), 0
    layout = memref.layout
    if isinstance(layout, StridedLayoutAttr):
        return tuple(map(_number, layout.strides.data)), _number(layout.offset)
    return _strides_of_map(layout.data) if isinstance(layout, AffineMapAttr) else None


def strided_layout(strides: Sequence[int], offset: int) -> StridedLayoutAttr:
    known = [None if value == DYNAMIC else value for value in (*strides, offset)]
    return StridedLayoutAttr(known[:-1], known[-1])


def _number(entry: IntAttr | NoneAttr) -> int:
    return DYNAMIC if isinstance(entry, NoneAttr) else entry.data


def _strides_of_map(layout: AffineMap) -> Strided | None:
    if len(layout.results) != 1:
        return None
    # One factor for each dimension, then the offset.
    factors = [0] * (layout.num_dims + 1)
    pending: list[tuple[AffineExpr, int]] = [(layout.results[0], 1)]
    while pending:
        expr, factor = pending.pop()
        if terms := affine.operands_of(expr, affine.Kind.Add):
            pending += [(term, factor) for term in terms]
        elif terms := affine.operands_of(expr, affine.Kind.Mul):
            scaled, scale = terms if affine.is_symbolic(terms[1]) else terms[::-1]
            pending.append((scaled, times(factor, _constant(scale))))
        elif isinstance(expr, AffineDimExpr):
            factors[expr.position] = plus(factors[expr.position], factor)
        elif affine.is_symbolic(expr):
            factors[-1] = plus(factors[-1], times(factor, _constant(expr)))
        else:
            return None
    return tuple(factors[:-1]), factors[-1]


def _constant(expr: AffineExpr) -> int:
    value = affine.constant_of(expr)
    return DYNAMIC if value is None else value
