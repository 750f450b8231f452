"""A check of a large vector's lanes is a loop of checks of its tiles. See `lowering.large_vectors`."""

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.backend.checks.ops import (
    AllocationCheck,
    Check,
    GatherCheck,
    LanesCheck,
    PackedCheck,
    TransferCheck,
)
from vecdialect.dialects import arith
from vecdialect.ir.types import INDEX, rank_of, shape_of, vector_type
from vecdialect.lowering.large_vectors.tiles import At, Tiles
from vecdialect.lowering.vector.packed import lanes_on
from vecdialect.ops.memory import has_adjacent_elements
from vecdialect.rewriting.builder import Values
from vecdialect.rules.canonical import new_rewriter


def tile_check(op: Check) -> None:
    b = Tiles(op, set[Operation]())
    match op:
        case AllocationCheck(mask=SSAValue() as mask):
            _allocation(b, op, mask)
        case TransferCheck(mask=SSAValue() as mask):
            _transfer(b, op, mask)
        case GatherCheck():
            _gather(b, op)
        case LanesCheck(mask=SSAValue() as mask) if _moves_by_index(op, rank_of(mask.type)):
            _lanes(b, op, mask)
        case _:
            return
    rewriter = new_rewriter()
    b.finish(rewriter)
    rewriter.erase(op)


def _moves_by_index(op: LanesCheck, rank: int) -> bool:
    if isinstance(op, PackedCheck):
        return rank == 1 and has_adjacent_elements(op.source.type)
    return rank <= len(op.indices)


def _allocation(b: Tiles, op: AllocationCheck, mask: SSAValue) -> None:
    axes = range(rank_of(mask.type))
    for _ in b.when(b.placed(ops.MultiReductionOp(ops.Kind.OR, mask, b.constant(0, i1), axes))):
        b.emit(AllocationCheck.of(op.source, writes=[op.writes]))


def _gather(b: Tiles, op: GatherCheck) -> None:
    wholes = list(map(b.stored, op.others))

    def check(at: At, lanes: int, _: Values) -> Values:
        b.emit(GatherCheck.of(op.source, *op.indices, *(b.tile(whole, at, lanes) for whole in wholes)))
        return []

    b.fold_tiles(shape_of(wholes[0].type), [], check)


def _lanes(b: Tiles, op: LanesCheck, mask: SSAValue) -> None:
    whole, is_packed = b.stored(mask), isinstance(op, PackedCheck)

    def check(at: At, lanes: int, packed: Values) -> Values:
        tile, distances = b.tile(whole, at, lanes), [0] * (len(op.indices) - len(at)) + [*(packed or at)]
        b.emit(type(op).of(op.source, *map(b.offset, op.indices, distances), tile, shape=[lanes]))
        return [lanes_on(tile, count) for count in packed]

    b.fold_tiles(shape_of(mask.type), [b.index(0)] * is_packed, check)


def _transfer(b: Tiles, op: TransferCheck, mask: SSAValue) -> None:
    """If a lane that is on breaks a promise, the mask excuses nothing."""
    whole, lengths = b.stored(mask), op.numbers("lanes")
    along = [dim for dim, length in enumerate(lengths) if length]

    def look(at: At, lanes: int, broken: Values) -> Values:
        tile, type, distances = b.tile(whole, at, lanes), vector_type(INDEX, [lanes]), dict(zip(along, at))
        (found,) = broken
        for dim in (dim for dim, count in enumerate(op.box) if count):
            places = ops.BroadcastOp(b.offset(op.indices[dim], distances.get(dim, 0)), type)
            places = arith.AddiOp(places, ops.StepOp(type)) if dim == along[-1] else places
            outside = arith.CmpiOp(places, ops.BroadcastOp(b.index(b.size(op.source, dim)), type), "uge")
            found = b.placed(ops.ReductionOp(ops.Kind.OR, arith.AndIOp(tile, outside), found))
        return [found]

    for _ in b.when(*b.fold_tiles(shape_of(mask.type), [b.constant(0, i1)], look)):
        b.emit(TransferCheck.create(operands=[op.source, *op.indices], properties=op.properties.copy()))
