"""A large access to memory is a loop of the same op on tiles."""

from collections.abc import Callable

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import Op
from vecdialect.ir.types import (
    element_of,
    is_tensor,
    is_vector,
    rank_of,
    shape_of,
    vector_type,
)
from vecdialect.lowering.large_vectors.tiles import At, Tiles
from vecdialect.lowering.vector.packed import lanes_on
from vecdialect.ops.memory import has_adjacent_elements
from vecdialect.ops.transfer import TransferOp
from vecdialect.rewriting.builder import Index, Values

Consecutive = ops.LoadOp | ops.StoreOp | ops.MaskedLoadOp | ops.MaskedStoreOp
Packed = ops.ExpandLoadOp | ops.CompressStoreOp
Indexed = ops.GatherOp | ops.ScatterOp


def _moved_type(op: Operation) -> Attribute:
    return next(filter(is_vector, (*op.result_types, *op.operand_types)))


def _in_tiles(
    b: Tiles, op: Op, base: SSAValue, rank: int, distances: Callable[[At], dict[int, Index]]
) -> Values:
    """Tiles have this `rank`. `distances(start)` says how far each index into `base` moves for one."""
    type, first_index = _moved_type(op), list(op.operands).index(base) + 1
    wholes = {x: b.tiles_of(x) for x in dict.fromkeys(op.operands) if is_vector(x.type)}
    reads = any(map(is_vector, op.result_types))
    # Only the first tile is known to be aligned.
    properties = {key: value for key, value in op.properties.items() if key != "alignment"}

    def access(at: At, lanes: int, carried: Values) -> Values:
        shape, (packed, *outputs) = [1] * (rank - 1) + [lanes], carried
        operands = [wholes[x](at, shape) if x in wholes else x for x in op.operands]
        moves = distances(at)
        if isinstance(op, Packed):
            moves[len(op.indices) - 1] = packed
            packed = lanes_on(operands[first_index + len(op.indices)], packed)
        for axis, distance in moves.items():
            operands[first_index + axis] = b.offset(operands[first_index + axis], distance)
        if reads:
            tile = op.from_parts(
                operands, [vector_type(element_of(op.result_types[0]), shape)], properties.copy(), {}
            )
            return [packed, b.write(tile, outputs[0], at)]
        operands[first_index - 1] = outputs[0] if is_tensor(base.type) else base
        return [packed, *b.emit(op.from_parts(operands, op.result_types, properties.copy(), {})).results]

    outputs = [b.empty(type)] if reads else [base] * len(op.results)
    _, *outputs = b.fold_tiles(shape_of(type), [b.index(0), *outputs], access)
    return list(map(b.loaded, outputs)) if reads else outputs


def consecutive(b: Tiles, op: Consecutive | Packed) -> Values | None:
    rank = rank_of(_moved_type(op))
    skipped = len(op.indices) - rank
    if skipped < 0 or is_vector(element_of(op.base.type)):
        return None
    if isinstance(op, Packed) and not (rank == 1 and has_adjacent_elements(op.base.type)):
        return None
    return _in_tiles(b, op, op.base, 1, lambda at: dict(enumerate(at, skipped)))


def indexed(b: Tiles, op: Indexed) -> Values:
    return _in_tiles(b, op, op.base, 1, lambda _: {})


def transfer(b: Tiles, op: TransferOp) -> Values | None:
    """A mask has the order of the source's dimensions, so it must be the vector's too."""
    axes = [axis for axis in op.axes if axis is not None]
    if is_vector(element_of(op.source.type)) or (op.mask is not None and sorted(axes) != list(op.axes)):
        return None

    def distances(at: At) -> dict[int, Index]:
        return {axis: i for axis, i in zip(op.axes, at) if axis is not None}

    return _in_tiles(b, op, op.source, len(op.axes), distances)
