"""The position that `vector.extract` and `vector.insert` share."""

from collections.abc import Sequence
from types import EllipsisType

from vecdialect.ir.constants import ints
from vecdialect.ir.types import Shape
from vecdialect.ops.positions import PositionedOp
from vecdialect.semantics.core.values import fill_in


def place(op: PositionedOp, dynamic: Sequence[int], shape: Shape) -> tuple[int | EllipsisType, ...] | None:
    """The NumPy index of the position, or None if it is poison or out of bounds."""
    position = fill_in(ints(op.static_position), dynamic) if dynamic else ints(op.static_position)
    for entry, size in zip(position, shape):
        if not 0 <= entry < size:
            return None
    return (*position, ...)
