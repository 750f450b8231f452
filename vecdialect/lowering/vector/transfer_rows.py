"""A transfer of one row of a memref becomes a load or a store."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.analysis.linear import GREATEST, Linear
from vecdialect.analysis.ranges import Ranges
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith, memref, ub
from vecdialect.ir.internals import users_of
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.types import (
    DYNAMIC,
    INDEX,
    dims_of,
    element_of,
    is_memref,
    is_scalable,
    is_vector,
    lane_count,
    mask_of,
    rank_of,
    row_length,
    shape_of,
    vector_type,
    with_element,
)
from vecdialect.lowering.legality import is_number
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.reduction import register_lanes
from vecdialect.lowering.vector.transfer import both, moves_scalars, start_of
from vecdialect.ops.memory import has_adjacent_elements, runs_backwards
from vecdialect.ops.transfer import TransferOp
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, reshaped, spread
from vecdialect.rules.memory.contiguous import is_laid_out_as_vector

_MAX_UNROLLED_LANES = 64
_MAX_GATHER_OFFSET = 1 << 31


def _new_ranges(_: Rewriter) -> Ranges:
    return Ranges()


def _is_row(op: TransferOp) -> bool:
    return is_memref(op.source.type) and moves_scalars(op) and len(op.axes) <= 1 and None not in op.axes


def _is_consecutive(op: TransferOp) -> bool:
    type = op.source.type
    return op.axes == (rank_of(type) - 1,) and has_adjacent_elements(type) and not runs_backwards(type)


def active_lanes(b: Builder, op: TransferOp) -> SSAValue | None:
    """Those that the mask lets through and that lie inside the source. None is all."""
    if op.inside[0]:
        return op.mask
    axis, type, mask = op.axes[0] or 0, mask_of(op.vector.type), op.mask
    ranges, start = Rewriter.current().service(_new_ranges), op.indices[axis]
    first = ranges.index(start)
    known: Index = start if (number := integer_of(start)) is None else number
    is_natural = ranges.is_never_negative(first) and ranges.is_never_negative(Linear(GREATEST) - first)
    room = ranges.size(op.source, axis) - first - row_length(type)
    if not is_natural or is_scalable(type) or not ranges.is_never_negative(room):
        mask = both(mask, ops.CreateMaskOp([b.index(b.sub(b.size(op.source, axis), known))], type))
    if not is_natural:
        before = ops.CreateMaskOp([b.index(b.sub(0, known))], type)
        mask = both(mask, arith.XOrIOp(before, b.constant(1, type)))
    return mask


@rule
def consecutive_transfer_to_access(op: TransferOp) -> Rewritten:
    """transfer_read(m[i], padding) = maskedload(m[i], the lanes in bounds, padding), or a load if all are"""
    if not _is_row(op) or not _is_consecutive(op):
        return None
    b, type = Builder(op), op.vector.type
    mask = active_lanes(b, op)
    if not isinstance(op, ops.TransferReadOp):
        b.store(op.vector, op.source, op.indices, mask)
        return b.replacement()
    if mask is None:
        return b.replacement(ops.LoadOp(op.source, op.indices, type))
    return b.replacement(ops.MaskedLoadOp(op.source, op.indices, mask, spread(op.padding, type)))


@rule
def masked_column_to_indexed_access(op: TransferOp) -> Rewritten:
    """transfer_read(a column of m, mask) = gather(m, [0, stride, 2 * stride, …], mask), and so for writes"""
    source, type = op.source, op.vector.type
    if not _is_row(op) or not op.axes or _is_consecutive(op) or runs_backwards(source.type):
        return None
    layout = strides_and_offset(source.type)
    if layout is None or layout[0][-1] != 1 or (op.mask is None and op.inside[0] and not is_scalable(type)):
        return None
    stride = layout[0][op.axes[0] or 0]
    if stride == DYNAMIC or stride * lane_count(type) * 16 >= _MAX_GATHER_OFFSET:  # at any vscale
        return None
    b, indices = Builder(op), with_element(type, INDEX)
    offsets = arith.MuliOp(ops.StepOp(indices), b.constant(stride, indices))
    mask = active_lanes(b, op) or b.constant(1, mask_of(type))
    if isinstance(op, ops.TransferReadOp):
        return b.replacement(ops.GatherOp(source, op.indices, offsets, mask, spread(op.padding, type)))
    b.emit(ops.ScatterOp(source, op.indices, offsets, mask, op.vector))
    return b.replacement()


@rule(priority=-1)
def strided_transfer_to_scalars(op: TransferOp) -> Rewritten:
    """transfer_read(m[i], padding)[k] = m[i + k] if that lane is on and in bounds, else padding"""
    if not _is_row(op) or _is_consecutive(op):
        return None
    b, type = Builder(op), op.vector.type
    is_certain = op.mask is None and all(op.inside)
    unrolled = is_certain and lane_count(type) <= _MAX_UNROLLED_LANES
    count = b.mul(b.placed(ops.VscaleOp()), row_length(type)) if is_scalable(type) else row_length(type)

    def on_lane(lane: Index, vectors: Values) -> Sequence[ValueLike]:
        at = [lane] * rank_of(type)
        indices, inside = start_of(b, op, at)
        active = both(inside, op.mask and part_at(op.mask, [lane]))

        def access() -> Sequence[ValueLike]:
            if not vectors:
                return b.store_scalar(part_at(op.vector, at), op.source, indices)
            element = b.load_scalar(op.source, indices)
            return [ops.InsertOp(element, vectors[0], at) if at else spread(element, type)]

        return b.branch(active or True, access, lambda: vectors)

    start: list[ValueLike] = []
    if isinstance(op, ops.TransferReadOp):
        start = [b.pure(ub.PoisonOp, type) if is_certain else b.pure(spread, op.padding, type)]
    return b.replacement(*b.fold(0, count, 1, start, on_lane, unrolled=unrolled))


def _contiguous_dims(op: TransferOp) -> int:
    """How many trailing dimensions of the vector are one run of elements in the source."""
    sizes, shape, layout = (
        shape_of(op.source.type),
        shape_of(op.vector.type),
        strides_and_offset(op.source.type),
    )
    if layout is None or layout[0][-1] != 1:
        return 0
    strides, count = layout[0], 1
    while count < len(shape) and sizes[-count] == shape[-count] and sizes[-count - 1] != DYNAMIC:
        if strides[-count - 1] != strides[-count] * sizes[-count]:
            break
        count += 1
    return count


@rule(priority=1)
def short_rows_to_flat_transfer(op: TransferOp, *, options: Options) -> Rewritten:
    """transfer(whole rows of m, which are adjacent) = a transfer of one longer row of collapse_shape(m)"""
    type, rank = op.vector.type, rank_of(op.source.type)
    is_simple = op.is_minor_identity and op.mask is None and all(op.inside) and moves_scalars(op)
    if not is_simple or rank_of(type) < 2 or is_scalable(type) or not is_memref(op.source.type):
        return None
    count, shape, element = _contiguous_dims(op), shape_of(type), element_of(type)
    if count < 2 or not is_number(element) or options.register_bits is None:
        return None
    # Longer rows fill half a register or more as they are, and their users may want them apart.
    if 4 * shape[-1] > register_lanes(type, options):
        return None
    b, first = Builder(op), rank - count
    view = memref.CollapseShapeOp(op.source, [*([axis] for axis in range(first)), list(range(first, rank))])
    inner = lane_count(vector_type(element, shape[len(shape) - count + 1 :]))
    indices = [*op.indices[:first], b.index(b.mul(op.indices[first], inner))]
    flat = vector_type(element, [*shape[:-count], shape[-count] * inner])
    inside = [True] * rank_of(flat)
    if isinstance(op, ops.TransferReadOp):
        read = ops.TransferReadOp(view, indices, op.padding, flat, inside=inside)
        return b.replacement(reshaped(read, type))
    b.emit(ops.TransferWriteOp(reshaped(op.vector, flat), view, indices, inside=inside))
    return b.replacement()


@rule
def load_of_broadcast_lanes(op: ops.LoadOp) -> Rewritten:
    """broadcast(load(m[i])[k]) = broadcast(load(m[i + k])), which most processors do in one instruction"""
    type, users = op.result.type, users_of(op.result)
    if len(dims_of(type)) != 1 or is_scalable(type) or row_length(type) == 1:
        return None
    if is_vector(element_of(op.base.type)) or op.properties or not is_laid_out_as_vector(op.base.type):
        return None
    extracts = [user for user in users if isinstance(user, ops.ExtractOp) and user.constant_position]
    takers = [taker for extract in extracts for taker in users_of(extract.result)]
    if len(extracts) < len(users) or not all(isinstance(taker, ops.BroadcastOp) for taker in takers):
        return None
    b, wanted = Builder(op), {extract.position[0] for extract in extracts}

    def lane(k: int) -> SSAValue:
        if k not in wanted:
            return b.pure(ub.PoisonOp, element_of(type))
        return b.extract(b.load(op.base, [*op.indices[:-1], b.offset(op.indices[-1], k)], 1), 0)

    return b.replacement(b.from_elements(list(map(lane, range(row_length(type))))))
