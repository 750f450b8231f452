import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.constants import ints
from vecdialect.ir.types import per_attribute
from vecdialect.ops.shuffle import DeinterleaveOp, InterleaveOp, ShuffleOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import Lanes, poison_where


@per_attribute
def _rows(mask: Attribute) -> tuple[Array, Array]:
    """The row that each entry picks, and whether it is poison instead."""
    picks = np.array(ints(mask))
    return np.maximum(picks, 0), picks < 0


@movement
def shuffle(op: ShuffleOp, v1: Array, v2: Array) -> Lanes:
    rows, poison = _rows(op.mask)
    picked = np.concatenate(np.atleast_1d(v1, v2)).take(rows, axis=0)
    return poison_where(picked, poison.reshape((-1,) + (1,) * (picked.ndim - 1)))


@movement
def interleave(op: InterleaveOp, lhs: Array, rhs: Array) -> Array:
    return np.stack((lhs, rhs), axis=-1).reshape((*lhs.shape[:-1], -1))


@movement
def deinterleave(op: DeinterleaveOp, source: Array) -> tuple[Array, Array]:
    return source[..., 0::2], source[..., 1::2]
