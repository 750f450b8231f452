"""What the memref and tensor dialects have in common."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Attribute

from vecdialect.definition.shaped import is_ranked
from vecdialect.definition.slicing import Slicing
from vecdialect.ir.constants import ints
from vecdialect.ir.types import DYNAMIC, Shape, element_of, shape_of
from vecdialect.semantics.core.access import read
from vecdialect.semantics.core.buffers import MemRef, Shaped, require_natural
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.symbolic import Condition, case_of, ub_if, ub_unless
from vecdialect.semantics.core.values import Lanes, element_shape, fill_in, index_value
from vecdialect.text.attribute_printer import printed

_OUTSIDE = "the slice with offsets {}, sizes {}, strides {} is out of bounds of sizes {}"


def extents(source: Shaped, type: Attribute) -> Shape:
    """The sizes of a memref or tensor of `type`, which may be unranked."""
    if isinstance(source, MemRef):
        return source.sizes
    return source.shape[: len(source.shape) - len(element_shape(element_of(type)))]


def dimension(sizes: Shape, index: int) -> Lanes:
    ub_unless((index >= 0) & (index < len(sizes)), "there is no dimension {} in sizes {}", index, sizes)
    return index_value(case_of(index, dict(enumerate(sizes)), 0))


def fit(actual: Sequence[int], static: Sequence[int]) -> Condition:
    """Whether sizes or strides are those of a type."""
    fits = len(actual) == len(static)
    for have, want in zip(actual, static):
        fits = fits if want == DYNAMIC else fits & (have == want)
    return fits


def require_sizes(sizes: Sequence[int], type: Attribute | None = None) -> Shape:
    """`sizes`, once it is known that a value of `type` can have them."""
    require_natural(sizes := tuple(sizes))
    if type is not None and is_ranked(type) and (fits := fit(sizes, shape_of(type))) is not True:
        ub_unless(fits, "sizes {} do not fit '{}'", sizes, printed(type))
    return sizes


def require_same_sizes(first: Sequence[int], second: Sequence[int]) -> None:
    same = len(first) == len(second)
    for one, other in zip(first, second):
        same = same & (one == other)
    ub_unless(same, "sizes {} and {} differ", tuple(first), tuple(second))


def listed_sizes(shape: Shaped, old: Shape, type: Attribute) -> Shape:
    """The sizes that the operand of a reshape lists."""
    sizes = require_sizes(defined(read(shape, ()), "a size").tolist(), type)
    ub_if(math.prod(sizes) != math.prod(old), "sizes {} cannot be reshaped to {}", old, sizes)
    return sizes


def collapsed_sizes(sizes: Shape, groups: Sequence[Sequence[int]]) -> Shape:
    return tuple(math.prod(sizes[axis] for axis in group) for group in groups)


class Slice(NamedTuple):
    offsets: Shape
    sizes: Shape
    strides: Shape

    @staticmethod
    def of(op: Slicing, offsets: Shape, sizes: Shape, strides: Shape) -> "Slice":
        static = op.static_offsets, op.static_sizes, op.static_strides
        return Slice(*map(fill_in, map(ints, static), (offsets, sizes, strides)))

    def inside(self, whole: Shape) -> "Slice":
        for offset, size, stride, limit in zip(*self, whole):
            last = offset + (size - 1) * stride
            ends = (offset >= 0) & (offset < limit) & (last >= 0) & (last < limit)
            ub_unless((size == 0) | (size > 0) & ends, _OUTSIDE, *self, whole)
        return self
