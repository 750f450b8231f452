"""What one transfer can promise or leave out. These hold under a `vector.mask` too."""

from vecdialect.ir.types import UNIT, dims_of, rank_of, shape_of
from vecdialect.ops.transfer import TransferOp, TransferReadOp, TransferWriteOp
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.masks.known import uniform
from vecdialect.rules.transfer.footprints import moves_whole_elements


def _fits(op: TransferOp, dim: int, axis: int) -> bool:
    (size, scalable), start = dims_of(op.vector.type)[dim], integer_of(op.indices[axis])
    # A dynamic size is negative, so nothing fits in it.
    return not scalable and start is not None and 0 <= start <= shape_of(op.source.type)[axis] - size


@rule(under_mask=True)
def transfer_in_bounds(op: TransferReadOp | TransferWriteOp) -> Rewritten:
    """A dimension is in bounds if 0 ≤ index and index + lanes ≤ size; a broadcast one, if all others are"""
    promised = op.inside
    if all(promised) or not moves_whole_elements(op):
        return None
    inside = [
        promised[dim] or (axis is not None and _fits(op, dim, axis)) for dim, axis in enumerate(op.axes)
    ]
    if all(known or axis is None for known, axis in zip(inside, op.axes)):
        inside = [True] * len(inside)
    return None if tuple(inside) == promised else op.revised(inside=inside)


@rule(under_mask=True)
def transfer_of_all_lanes(op: TransferReadOp | TransferWriteOp) -> Rewritten:
    """transfer(mask = true) = transfer"""
    return op.revised(unmasked=True) if uniform(op.mask) else None


@rule(under_mask=True)
def transfer_of_one_lane(op: TransferReadOp | TransferWriteOp) -> Rewritten:
    """One lane that is in bounds is at the indices, whatever the permutation map

    Without `in_bounds`, the map says which index is checked.
    """
    if dims_of(op.vector.type) != (UNIT,) or op.inside != (True,) or op.is_minor_identity:
        return None
    rank = rank_of(op.source.type)
    return op.revised(axes=[rank - 1]) if rank and moves_whole_elements(op) else None
