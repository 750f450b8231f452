"""What the memref and tensor dialects have in common."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Attribute

from vecdialect.definition.shaped import is_ranked, may_be_equal
from vecdialect.definition.slicing import Slicing
from vecdialect.ir.constants import ints
from vecdialect.ir.types import Shape, element_of, shape_of
from vecdialect.semantics.core.access import read
from vecdialect.semantics.core.buffers import MemRef, Shaped, span
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.values import Lanes, element_shape, fill_in, index_value
from vecdialect.text.attribute_printer import printed


def extents(source: Shaped, type: Attribute) -> Shape:
    """The sizes of a memref or tensor of `type`, which may be unranked."""
    if isinstance(source, MemRef):
        return source.sizes
    return source.shape[: len(source.shape) - len(element_shape(element_of(type)))]


def dimension(sizes: Shape, index: int) -> Lanes:
    if not 0 <= index < len(sizes):
        raise UndefinedBehaviour(f"there is no dimension {index} in sizes {list(sizes)}")
    return index_value(sizes[index])


def require_sizes(sizes: Sequence[int], type: Attribute | None = None) -> Shape:
    """`sizes`, once it is known that a value of `type` can have them."""
    if min(sizes, default=0) < 0:
        raise UndefinedBehaviour(f"a size in {list(sizes)} is negative")
    if type is not None and is_ranked(type) and not may_be_equal(sizes, shape_of(type)):
        raise UndefinedBehaviour(f"sizes {list(sizes)} do not fit '{printed(type)}'")
    return tuple(sizes)


def require_same_sizes(first: Sequence[int], second: Sequence[int]) -> None:
    if tuple(first) != tuple(second):
        raise UndefinedBehaviour(f"sizes {list(first)} and {list(second)} differ")


def listed_sizes(shape: Shaped, old: Shape, type: Attribute) -> Shape:
    """The sizes that the operand of a reshape lists."""
    sizes = require_sizes(defined(read(shape, ()), "a size").tolist(), type)
    if math.prod(sizes) != math.prod(old):
        raise UndefinedBehaviour(f"sizes {list(old)} cannot be reshaped to {list(sizes)}")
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
            used = span(offset, [size], [stride])
            if size < 0 or (size and (used.start < 0 or used.stop > limit)):
                box = ", ".join(f"{name} {list(entries)}" for name, entries in zip(self._fields, self))
                raise UndefinedBehaviour(f"the slice with {box} is out of bounds of sizes {list(whole)}")
        return self
