"""Masks whose bounds are known."""

from vecdialect.ops.masks import ConstantMaskOp, CreateMaskOp
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.masks.known import all_lanes, bounded_dims, static_bound


@rule
def create_mask_of_known_bounds(op: CreateMaskOp) -> Rewritten:
    """create_mask(constants) = constant_mask(constants, clamped); one bound of 0 or less turns all off

    Only a large enough multiple of vscale fills a scalable dimension. No constant does.
    """
    type = op.result.type
    sizes = list(map(static_bound, op.mask_dim_sizes, bounded_dims(type)))
    if 0 in sizes:
        return all_lanes(False, type)
    known = [size for size in sizes if size is not None]
    return ConstantMaskOp(known, type) if len(known) == len(sizes) else None


@rule
def constant_mask_to_splat(op: ConstantMaskOp) -> Rewritten:
    """constant_mask(the whole shape) = true, and constant_mask(0, …) = false"""
    type = op.result.type
    if 0 in op.sizes:
        return all_lanes(False, type)
    return all_lanes(True, type) if op.sizes == tuple(size for size, _ in bounded_dims(type)) else None
