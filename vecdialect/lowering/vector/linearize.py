"""An op on vectors of several dimensions is an op on their lanes in row-major order."""

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.types import element_of, is_scalable, is_vector, lane_count, rank_of, shape_of, vector_of
from vecdialect.lowering.vector.movement import can_trace, lane_sources
from vecdialect.lowering.vector.options import vector_types
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped
from vecdialect.rules.movement import linearize
from vecdialect.semantics.core.table import POISON_LANE


def _flat_type(type: Attribute) -> Attribute:
    return vector_of(element_of(type), [(lane_count(type), is_scalable(type))]) if is_vector(type) else type


def _flat(value: SSAValue) -> SSAValue:
    return reshaped(value, _flat_type(value.type))


def _has_several_dimensions(op: Operation) -> bool:
    return any(rank_of(type) > 1 for type in vector_types(op))


def _moves_fixed_vectors(op: Operation) -> bool:
    types = (*op.operand_types, *op.result_types)
    return _has_several_dimensions(op) and all(map(rank_of, types)) and not any(map(is_scalable, types))


def is_too_large(op: Operation) -> bool:
    """Whether only its size keeps a data movement from becoming a shuffle."""
    return _moves_fixed_vectors(op) and not can_trace(op)


@rule
def lanewise_op_to_flat(
    op: Elementwise
    | ops.BitcastOp
    | ops.InterleaveOp
    | ops.DeinterleaveOp
    | ops.GatherOp
    | ops.ScatterOp
    | ops.FromElementsOp
    | ops.ToElementsOp,
) -> Rewritten:
    """f(x, y) = shape_cast(f(flat x, flat y))"""
    if not _has_several_dimensions(op):
        return None
    types = list(map(_flat_type, op.result_types))
    flat = op.from_parts(list(map(_flat, op.operands)), types, op.properties.copy(), op.attributes.copy())
    return [reshaped(new, type) for new, type in zip(flat.results, op.result_types)] or flat


@rule
def movement_to_flat_shuffle(
    op: ops.TransposeOp
    | ops.BroadcastOp
    | ops.ShuffleOp
    | ops.ExtractOp
    | ops.InsertOp
    | ops.ExtractStridedSliceOp
    | ops.InsertStridedSliceOp,
) -> Rewritten:
    """move(x, y) = shape_cast(shuffle(flat x, flat y)), where the lanes come from vectors at known places"""
    if not _moves_fixed_vectors(op) or not can_trace(op):
        return None
    flats = list(map(_flat, op.operands))
    picks = [-1 if lane == POISON_LANE else lane for lane in lane_sources(op)[0]]
    return reshaped(ops.ShuffleOp(flats[0], flats[-1], picks), op.results[0].type)


@rule
def lane_access_to_flat(op: ops.ExtractOp | ops.InsertOp) -> Rewritten:
    """x[i, j] = (flat x)[i * n + j], and likewise for the insert of one lane"""
    whole, position = op.vector if isinstance(op, ops.ExtractOp) else op.dest, op.constant_position
    if position is None or not 1 < len(position) == rank_of(whole.type) or is_scalable(whole.type):
        return None
    lane = [linearize(position, shape_of(whole.type))]
    if isinstance(op, ops.InsertOp):
        return reshaped(ops.InsertOp(op.source, _flat(whole), lane), whole.type)
    return None if is_vector(op.result.type) else ops.ExtractOp(_flat(whole), lane)


@rule
def splat_to_flat(op: ops.BroadcastOp) -> Rewritten:
    """broadcast(s) = shape_cast(a flat broadcast(s)), for one lane s"""
    if rank_of(op.source.type) or rank_of(op.result.type) < 2:
        return None
    return reshaped(ops.BroadcastOp(op.source, _flat_type(op.result.type)), op.result.type)
