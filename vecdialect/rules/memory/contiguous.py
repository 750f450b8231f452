"""Gathers and scatters of adjacent elements."""

from xdsl.ir import Attribute

from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_integer,
    is_memref,
    is_scalable,
    lane_count,
    rank_of,
)
from vecdialect.ops.memory import (
    GatherOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
    has_adjacent_elements,
)
from vecdialect.ops.step import StepOp
from vecdialect.rewriting.guard import constant_of, producer
from vecdialect.rewriting.rule import Rewritten, rule


def is_laid_out_as_vector(base: Attribute) -> bool:
    """Whether a row of `base` has a vector's layout. One of `i1` or `i24` is padded, and a vector is not."""
    element = element_of(base)
    width = bit_width(element) if is_integer(element) or is_float(element) else 8
    return has_adjacent_elements(base) and width >= 8 and width.bit_count() == 1


def _is_contiguous(op: GatherOp | ScatterOp) -> bool:
    """Whether the lanes are at offsets 0, 1, 2, … and those are adjacent in memory."""
    base, offsets = op.base.type, op.index_vec.type
    if not is_memref(base) or not rank_of(base) or rank_of(offsets) != 1:
        return False
    if not is_laid_out_as_vector(base):
        return False
    # Offsets are signed, so a narrow one turns negative halfway through its range.
    count, width = lane_count(offsets), bit_width(element_of(offsets))
    if count > 1 << (width - 1) or (is_scalable(offsets) and width < 32):
        return False
    if producer(op.index_vec, StepOp):
        return True
    listed = constant_of(op.index_vec)
    if not isinstance(listed, DenseConstant) or is_scalable(offsets) or (listed.is_splat_value and count > 1):
        return False
    return list(listed.bits()) == list(range(count))


@rule
def contiguous_gather(op: GatherOp) -> Rewritten:
    """gather(m[i], [0, 1, 2, …]) = maskedload(m[i])"""
    return MaskedLoadOp(op.base, op.indices, op.mask, op.pass_thru) if _is_contiguous(op) else None


@rule
def contiguous_scatter(op: ScatterOp) -> Rewritten:
    """scatter(m[i], [0, 1, 2, …]) = maskedstore(m[i])"""
    return MaskedStoreOp(op.base, op.indices, op.mask, op.value_to_store) if _is_contiguous(op) else None
