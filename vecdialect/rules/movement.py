"""What the rules of several data-movement ops share. No rule is defined here."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile
from operator import mul

from xdsl.ir import Attribute

from vecdialect.definition.mixed import Mixed
from vecdialect.ir.layouts import row_major_strides
from vecdialect.ir.types import (
    UNIT,
    Dim,
    dims_of,
    lane_count,
    per_attribute,
    scalable_of,
    shape_of,
)
from vecdialect.ops import TransposeOp
from vecdialect.ops.common import POISON_INDEX
from vecdialect.ops.positions import PositionedOp
from vecdialect.rewriting import integer_of


@per_attribute
def size_of(type: Attribute) -> tuple[int, int]:
    """The number of lanes, as a factor and a power of vscale."""
    return lane_count(type), sum(scalable_of(type))


def without_leading_units(type: Attribute) -> tuple[Dim, ...]:
    return tuple(dropwhile(UNIT.__eq__, dims_of(type)))


def ends_with(whole: Attribute, part: Attribute) -> bool:
    """Whether a `vector.extract` from `whole` can have the type `part`."""
    dims, trailing = dims_of(whole), dims_of(part)
    return len(trailing) <= len(dims) and dims[len(dims) - len(trailing) :] == trailing


def linearize(position: Sequence[int], shape: Sequence[int]) -> int:
    """The row-major number of the first lane at `position`, which may be shorter than `shape`."""
    return sum(map(mul, position, _strides(tuple(shape))))


_strides = lru_cache(maxsize=256)(row_major_strides)


def delinearize(number: int, shape: Sequence[int]) -> list[int]:
    position: list[int] = []
    for size in reversed(shape):
        number, index = divmod(number, size)
        position.append(index)
    return position[::-1]


def keeps_lane_order(op: TransposeOp) -> bool:
    """Whether only unit dimensions move."""
    dims = dims_of(op.vector.type)
    axes = [axis for axis in op.perm if dims[axis] != UNIT]
    return axes == sorted(axes)


def known_position(op: PositionedOp, whole: Attribute) -> list[Mixed] | None:
    """The position with its constants written out, if it has any. One that is out of bounds stays a value."""
    position, found = op.position, False
    for axis, (entry, size) in enumerate(zip(position, shape_of(whole))):
        known = None if isinstance(entry, int) else integer_of(entry)
        if known is not None and POISON_INDEX <= known < size:
            position[axis], found = known, True
    return position if found else None
