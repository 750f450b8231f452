"""Ops that make masks. `vector.mask` gives its mask to the op inside it, as the keyword `active`."""

from collections.abc import Sequence

from xdsl.ir import Attribute

from vecdialect.ir.types import scalable_of
from vecdialect.ops.masks import ConstantMaskOp, CreateMaskOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import as_int
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, current_vscale, iotas, lane_shape, poison_where


def _corner(type: Attribute, sizes: Sequence[int]) -> Array:
    shape = lane_shape(type)
    first, *others = iotas(shape or (1,))
    mask = first < sizes[0]
    for iota, size in zip(others, sizes[1:]):
        mask = mask & (iota < size)
    return mask if shape else mask.reshape(())


@semantics
def constant_mask(op: ConstantMaskOp) -> Lanes:
    type, vscale = op.result.type, current_vscale.get()
    scalable = scalable_of(type) or (False,)
    return Lanes(_corner(type, [size * vscale if grows else size for size, grows in zip(op.sizes, scalable)]))


@semantics
def create_mask(op: CreateMaskOp, mask_dim_sizes: Sequence[Lanes]) -> Lanes:
    mask = _corner(op.result.type, [as_int(size.data) for size in mask_dim_sizes])
    return poison_where(mask, *[size.poison for size in mask_dim_sizes])
