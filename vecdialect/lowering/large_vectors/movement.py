"""The ops that move lanes, as accesses to a tensor. A transfer that is still large gets its loops in turn."""

from xdsl.dialects.builtin import TensorType, i32
from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import arith, tensor
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import INDEX, is_vector, rank_of, shape_of
from vecdialect.lowering.large_vectors.tiles import At, Tiles, tensor_for
from vecdialect.lowering.vector.movement import lane_sources
from vecdialect.rewriting.builder import Values
from vecdialect.rewriting.rows import positions


def _start(b: Tiles, op: ops.ExtractOp | ops.InsertOp, whole: SSAValue) -> At:
    """A position outside the vector gives poison, so any inside will do."""
    shape = shape_of(whole.type)
    inside = [
        max(i, 0) if isinstance(i, int) else b.pure(arith.MinUIOp, i, b.index(size - 1))
        for i, size in zip(op.position, shape)
    ]
    return inside + [0] * (len(shape) - len(inside))


def extract(b: Tiles, op: ops.ExtractOp) -> Values:
    whole, type = b.stored(op.vector), op.result.type
    at = _start(b, op, whole)
    return [b.read(whole, at, shape_of(type)).result if is_vector(type) else b.load_scalar(whole, at)]


def insert(b: Tiles, op: ops.InsertOp) -> Values:
    whole = b.stored(op.dest)
    at = _start(b, op, whole)
    if is_vector(op.source.type):
        return [b.loaded(b.write(op.source, whole, at))]
    return [b.loaded(*b.store_scalar(op.source, whole, at))]


def extract_slice(b: Tiles, op: ops.ExtractStridedSliceOp) -> Values:
    at = [*op.start, *[0] * (rank_of(op.source.type) - len(op.start))]
    return b.read(b.stored(op.source), at, shape_of(op.result.type)).results


def insert_slice(b: Tiles, op: ops.InsertStridedSliceOp) -> Values:
    return [b.loaded(b.write(op.source, b.stored(op.dest), op.start))]


def transpose(b: Tiles, op: ops.TransposeOp) -> Values:
    return b.read(b.stored(op.vector), [0] * len(op.perm), shape_of(op.result.type), tuple(op.perm)).results


def broadcast(b: Tiles, op: ops.BroadcastOp) -> Values:
    if not is_vector(op.source.type):
        return [b.loaded(tensor.SplatOp(op.source, tensor_for(op.result.type)))]
    old, new = shape_of(op.source.type), shape_of(op.result.type)
    axes = [None] * (len(new) - len(old)) + [None if size == 1 else axis for axis, size in enumerate(old)]
    return b.read(b.stored(op.source), [0] * len(old), new, tuple(axes)).results


def _flat(b: Tiles, vector: SSAValue) -> SSAValue:
    whole, rank = b.stored(vector), rank_of(vector.type)
    return whole if rank == 1 else b.placed(tensor.CollapseShapeOp(whole, [list(range(rank))]))


def shape_cast(b: Tiles, op: ops.ShapeCastOp) -> Values:
    flat, shape = _flat(b, op.source), shape_of(op.result.type)
    return [b.loaded(tensor.ExpandShapeOp(flat, [list(range(len(shape)))], shape) if shape[1:] else flat)]


def by_table(b: Tiles, op: Operation) -> Values | None:
    """The op's semantics, run on lane numbers, says where each lane comes from."""
    if not all(map(rank_of, op.operand_types)):
        return None
    lanes = b.placed(tensor.ConcatOp(0, [_flat(b, operand) for operand in op.operands]))
    results: list[SSAValue] = []
    for type, numbers in zip(op.result_types, lane_sources(op)):
        picks = DenseConstant.from_bits(TensorType(i32, shape_of(type)), [max(n, 0) for n in numbers])
        table = b.placed(arith.ConstantOp(picks))

        def lane(at: At, table: SSAValue = table) -> SSAValue:
            return b.load_scalar(lanes, [b.placed(arith.IndexCastOp(b.load_scalar(table, at), INDEX))])

        results.append(b.from_lanes(type, lane))
    return results


def from_elements(b: Tiles, op: ops.FromElementsOp) -> Values:
    return [b.loaded(tensor.FromElementsOp(op.elements, tensor_for(op.result.type)))]


def to_elements(b: Tiles, op: ops.ToElementsOp) -> Values:
    whole = b.stored(op.source)
    return [b.load_scalar(whole, at) for at in positions(shape_of(whole.type))]
