"""What is known about a mask and its bounds before the program runs."""

from xdsl.ir import Attribute, SSAValue

from vecdialect.dialects.arith import MuliOp
from vecdialect.ir.constants import FALSE, TRUE, DenseConstant, splat_element
from vecdialect.ir.types import UNIT, Dim, dims_of, is_vector
from vecdialect.ops.step import VscaleOp
from vecdialect.rewriting.guard import constant_of, integer_of, producer

# Below this, a multiple of vscale cannot wrap.
_MAX_MULTIPLE = 1 << 31


def uniform(mask: SSAValue | None) -> bool | None:
    """What every lane of a constant mask is, if they all agree."""
    lane = None if mask is None else splat_element(constant_of(mask))
    return None if lane is None else bool(lane.value.data)


def all_lanes(on: bool, type: Attribute) -> Attribute:
    """The constant of a mask type, or of `i1`, with every lane on or every lane off."""
    lane = TRUE if on else FALSE
    return DenseConstant.splat(type, lane) if is_vector(type) else lane


def bounded_dims(type: Attribute) -> tuple[Dim, ...]:
    """The dimensions that a mask has a bound for. A 0-D mask has one bound."""
    return dims_of(type) or (UNIT,)


def vscale_multiple(bound: SSAValue) -> int | None:
    """`k`, if `bound` is `k * vscale`."""
    if producer(bound, VscaleOp):
        return 1
    if product := producer(bound, MuliOp):
        for factor, other in ((product.lhs, product.rhs), (product.rhs, product.lhs)):
            if producer(other, VscaleOp) and (multiple := integer_of(factor)) is not None:
                return multiple if abs(multiple) < _MAX_MULTIPLE else None
    return None


def static_bound(bound: int | SSAValue, dim: Dim) -> int | None:
    """The size that `vector.constant_mask` would have for `bound`: on a scalable dimension, none or all."""
    if isinstance(bound, int):
        return bound
    size, scalable = dim
    if (count := integer_of(bound)) is not None:
        return 0 if count <= 0 else None if scalable else min(count, size)
    if (multiple := vscale_multiple(bound)) is not None:
        return 0 if multiple <= 0 else size if multiple >= size else None
    return None
