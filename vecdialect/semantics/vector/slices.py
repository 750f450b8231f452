from xdsl.ir import Attribute

from vecdialect.ir.types import is_scalable
from vecdialect.ops.slices import (
    ExtractStridedSliceOp,
    InsertStridedSliceOp,
    ScalableExtractOp,
    ScalableInsertOp,
)
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import Lanes, all_poison, box, current_vscale, lane_shape, updated


@movement
def extract_strided_slice(op: ExtractStridedSliceOp, source: Array) -> Array:
    return source[box(op.start, lane_shape(op.result.type))]


@movement
def insert_strided_slice(op: InsertStridedSliceOp, source: Array, dest: Array) -> Array:
    return updated(dest, box(op.start, (1,) * (dest.ndim - source.ndim) + source.shape), source)


def _run(op: ScalableExtractOp | ScalableInsertOp, part: Attribute, whole: Array) -> slice | None:
    """Where the part lies, or None if the whole is too short for it at this vscale."""
    start = op.pos.value.data * (current_vscale.get() if is_scalable(part) else 1)
    stop = start + lane_shape(part)[0]
    return slice(start, stop) if start >= 0 and stop <= len(whole) else None


@movement
def scalable_extract(op: ScalableExtractOp, source: Array) -> Array | Lanes:
    run = _run(op, op.result.type, source)
    return all_poison(lane_shape(op.result.type), source) if run is None else source[run]


@movement
def scalable_insert(op: ScalableInsertOp, source: Array, dest: Array) -> Array | Lanes:
    run = _run(op, op.source.type, dest)
    return all_poison(dest.shape, dest) if run is None else updated(dest, run, source)
