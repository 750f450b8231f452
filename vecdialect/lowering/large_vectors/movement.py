"""The ops that move lanes, as accesses to a tensor. A transfer that is still large gets its loops in turn."""

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import INDEX, is_vector, lane_count, rank_of, shape_of, with_element
from vecdialect.lowering.large_vectors.tiles import At, Tiles
from vecdialect.lowering.vector.movement import can_trace, lane_sources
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
    return [b.read(whole, at, shape_of(type)) if is_vector(type) else b.load_scalar(whole, at)]


def insert(b: Tiles, op: ops.InsertOp) -> Values:
    whole = b.copy_of(op.dest)
    at = _start(b, op, whole)
    if is_vector(op.source.type):
        return [b.loaded(b.write(op.source, whole, at))]
    return [b.loaded(*b.store_scalar(op.source, whole, at))]


def extract_slice(b: Tiles, op: ops.ExtractStridedSliceOp) -> Values:
    at = [*op.start, *[0] * (rank_of(op.source.type) - len(op.start))]
    return [b.read(b.stored(op.source), at, shape_of(op.result.type))]


def insert_slice(b: Tiles, op: ops.InsertStridedSliceOp) -> Values:
    return [b.loaded(b.write(op.source, b.copy_of(op.dest), op.start))]


def transpose(b: Tiles, op: ops.TransposeOp) -> Values:
    return [b.read(b.stored(op.vector), [0] * len(op.perm), shape_of(op.result.type), tuple(op.perm))]


def broadcast(b: Tiles, op: ops.BroadcastOp) -> Values:
    if not is_vector(op.source.type):
        return [b.loaded(b.filled(op.source, op.result.type))]
    old, new = shape_of(op.source.type), shape_of(op.result.type)
    axes = [None] * (len(new) - len(old)) + [None if size == 1 else axis for axis, size in enumerate(old)]
    return [b.read(b.stored(op.source), [0] * len(old), new, tuple(axes))]


def shape_cast(b: Tiles, op: ops.ShapeCastOp) -> Values:
    return [b.loaded(b.reshaped(b.stored(op.source), shape_of(op.result.type)))]


def interleave(b: Tiles, op: ops.InterleaveOp) -> Values:
    lhs, rhs = b.tiles_of(op.lhs), b.tiles_of(op.rhs)

    def tiles(at: At, lanes: int) -> list[Operation]:
        half = [*at[:-1], b.div(at[-1], 2)]
        return [ops.InterleaveOp(lhs(half, [lanes // 2]), rhs(half, [lanes // 2]))]

    return b.from_tiles(op.result_types, tiles)


def deinterleave(b: Tiles, op: ops.DeinterleaveOp) -> Values:
    source = b.tiles_of(op.source)

    def tiles(at: At, lanes: int) -> Values:
        return ops.DeinterleaveOp(source([*at[:-1], b.mul(at[-1], 2)], [2 * lanes])).results

    return b.from_tiles(op.result_types, tiles)


def by_table(b: Tiles, op: Operation) -> Values | None:
    """The op's semantics, run on lane numbers, says where each lane comes from."""
    if not all(map(rank_of, op.operand_types)) or not can_trace(op):
        return None
    lanes = b.concatenated([b.reshaped(b.stored(x), [lane_count(x.type)]) for x in op.operands])
    results: list[SSAValue] = []
    for type, numbers in zip(op.result_types, lane_sources(op)):
        table = b.table([max(n, 0) for n in numbers], with_element(type, i32))

        def lane(at: At, table: SSAValue = table) -> SSAValue:
            return b.load_scalar(lanes, [b.placed(arith.IndexCastOp(b.load_scalar(table, at), INDEX))])

        results.append(b.from_lanes(type, lane))
    return results


def from_elements(b: Tiles, op: ops.FromElementsOp) -> Values:
    return [b.loaded(b.listed(op.elements, op.result.type))]


def to_elements(b: Tiles, op: ops.ToElementsOp) -> Values:
    whole = b.stored(op.source)
    return [b.load_scalar(whole, at) for at in positions(shape_of(whole.type))]
