"""Each rule removes a strided slice, or moves it up towards the origin of its lanes."""

from operator import add

from vecdialect.ir.constants import ints
from vecdialect.ir.types import UNIT, dims_of, is_scalable, rank_of, shape_of
from vecdialect.ops import BroadcastOp, ExtractOp, ExtractStridedSliceOp, InsertStridedSliceOp, ShapeCastOp
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.boxes import Box
from vecdialect.rewriting.chains import last_write
from vecdialect.rewriting.vectors import reshaped, splat_of
from vecdialect.rules.movement import size_of
from vecdialect.rules.updates import Update, fold_constant_run, source_of


@rule
def slice_of_every_lane(op: ExtractStridedSliceOp) -> Rewritten:
    """slice(x) = x, if the type stays"""
    return op.source if shape_of(op.source.type) == shape_of(op.result.type) else None


@rule
def slice_of_slice(op: ExtractStridedSliceOp, source: ExtractStridedSliceOp) -> Rewritten:
    """slice(slice(x, a), b) = slice(x, a + b)"""
    count = max(len(op.offsets), len(source.offsets))
    offsets = list(map(add, op.start, source.start))
    return ExtractStridedSliceOp(source.source, offsets[:count], shape_of(op.result.type)[:count])


@rule
def slice_of_update(op: ExtractStridedSliceOp, source: Update) -> Rewritten:
    """slice(insert(s, x, a), b) = slice(s, b - a) if it lies within s, and slice(x, b) if it lies outside

    That holds along a whole chain of inserts and inserted slices.
    """
    box = Box(op.start, shape_of(op.result.type))
    value, link = last_write(op.source, box)
    if link is not None and (link.box == box or link.box.contains(box)):
        written = source_of(link)
        if size_of(written.type) == size_of(op.result.type):
            return reshaped(written, op.result.type)
        if rank_of(written.type) == len(box.start):
            sizes = ints(op.sizes)
            return ExtractStridedSliceOp(written, box.offset_in(link.box)[: len(sizes)], sizes)
    return None if value is op.source else ExtractStridedSliceOp(value, ints(op.offsets), ints(op.sizes))


@rule
def slice_of_broadcast(op: ExtractStridedSliceOp, source: BroadcastOp) -> Rewritten:
    """slice(broadcast(x)) = broadcast(slice(x)), which cuts only the dimensions that were not stretched"""
    given, type = source.source, op.result.type
    added = rank_of(type) - rank_of(given.type)
    cuts = list(zip(dims_of(given.type), ints(op.offsets)[added:], ints(op.sizes)[added:]))
    offsets = [0 if dim == UNIT else offset for dim, offset, _ in cuts]
    sizes = [1 if dim == UNIT else size for dim, _, size in cuts]
    if tuple(sizes) == shape_of(given.type)[: len(sizes)]:
        return BroadcastOp(given, type)
    return BroadcastOp(ExtractStridedSliceOp(given, offsets, sizes), type)


@rule(priority=-1)
def slice_of_one_row(op: ExtractStridedSliceOp) -> Rewritten:
    """slice(x, p, [1, …, 1]) = shape_cast(x[p]), if the other dimensions are whole"""
    whole, part = shape_of(op.source.type), shape_of(op.result.type)
    depth = max((axis + 1 for axis in range(len(whole)) if whole[axis] != part[axis]), default=0)
    if not 0 < depth < len(whole) or part[:depth] != (1,) * depth or is_scalable(op.source.type):
        return None
    while depth < len(op.sizes) - 1 and part[depth] == 1:
        depth += 1
    return ShapeCastOp(ExtractOp(op.source, op.start[:depth]), op.result.type)


@rule
def insert_slice_of_every_lane(op: InsertStridedSliceOp) -> Rewritten:
    """insert_slice(s, x) = s, or a cast of it, if s has as many lanes as x"""
    return reshaped(op.source, op.dest.type) if size_of(op.source.type) == size_of(op.dest.type) else None


@rule
def insert_slice_of_own_part(op: InsertStridedSliceOp, source: ExtractStridedSliceOp) -> Rewritten:
    """insert_slice(slice(x, a), x, a) = x"""
    return op.dest if source.source is op.dest and source.start == op.start else None


@rule
def insert_slice_into_splat(op: InsertStridedSliceOp, source: BroadcastOp, dest: BroadcastOp) -> Rewritten:
    """insert_slice(broadcast(s), broadcast(s)) = broadcast(s), for a scalar s"""
    return op.dest if splat_of(op.source) is dest.source else None


@rule(local=False)
def insert_slice_run_of_constants(op: InsertStridedSliceOp, dest: Update) -> Rewritten:
    """A run of inserts of constants into a constant is a constant."""
    return fold_constant_run(op, dest)
