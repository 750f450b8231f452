"""Any op that only moves lanes is some shuffles of pieces. The op's semantics say which."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import ub
from vecdialect.ir.internals import defining_op, users_of
from vecdialect.ir.types import dims_of, is_scalable, is_vector, lane_count, row_length, shape_of
from vecdialect.lowering.vector.options import Options, vector_types
from vecdialect.lowering.vector.pieces import Pieces, Place, Row, block_lanes, cuts, pieces_in
from vecdialect.rewriting.rows import from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread
from vecdialect.semantics.core.table import POISON_LANE, trace_lanes

_Rearranging = (
    ops.TransposeOp
    | ops.ShapeCastOp
    | ops.ExtractStridedSliceOp
    | ops.InsertStridedSliceOp
    | ops.InterleaveOp
    | ops.DeinterleaveOp
)
_Reordering = ops.TransposeOp | ops.ShapeCastOp | ops.BroadcastOp

_MAX_TRACED_OPS = 4
_MAX_TRACED_LANES = 1 << 16


def can_trace(op: Operation) -> bool:
    """Whether `lane_sources` would take little time and memory."""
    return all(lane_count(type) <= _MAX_TRACED_LANES for type in vector_types(op))


def lane_sources(op: Operation) -> list[list[int]]:
    """For each lane of each result, its number among the lanes of all operands, or `POISON_LANE`."""
    starts = accumulate(map(lane_count, op.operand_types), initial=0)
    numbered = [np.arange(lane_count(t)).reshape(shape_of(t)) + i for t, i in zip(op.operand_types, starts)]
    return [lanes.ravel().tolist() for lanes in trace_lanes(op, numbered)]


def _is_fixed(op: Operation) -> bool:
    return not any(map(is_scalable, vector_types(op)))


def _traced_producer(value: SSAValue) -> Operation | None:
    op = defining_op(value)
    is_traced = isinstance(op, _Reordering) and is_vector(op.operands[0].type) and _is_fixed(op)
    return op if is_traced and value.has_one_use() else None


def _waits_for_user(op: Operation, options: Options) -> bool:
    """A run of reorderings is lowered as one, at its end, so that no lane moves twice."""
    if _traced_producer(op.results[0]) is None:
        return False
    (user,), earlier = users_of(op.results[0]), op
    for _ in range(_MAX_TRACED_OPS):
        if (earlier := _traced_producer(earlier.operands[0])) is None:
            is_lowered = isinstance(user, ops.TransposeOp | ops.ShapeCastOp) and options.admits(user)
            return is_lowered and user.parent is op.parent
    return False


def _places_in(pieces: Pieces, vector: SSAValue, depth: int) -> Row:
    if depth <= _MAX_TRACED_OPS and (op := _traced_producer(vector)) is not None:
        return _places_of_results(pieces, op, depth + 1)[0]
    length = row_length(vector.type)
    return [place for at in row_positions(vector.type) for place in pieces.places(vector, at, 0, length)]


def _places_of_results(pieces: Pieces, op: Operation, depth: int = 0) -> list[Row]:
    places = [place for operand in op.operands for place in _places_in(pieces, operand, depth)]
    return [[None if n == POISON_LANE else places[n] for n in numbers] for numbers in lane_sources(op)]


class _Slot(NamedTuple):
    """A lane of a wanted row, and where its number is for the time being."""

    row: int
    lane: int
    place: Place


def _chunks(slots: Sequence[_Slot], length: int) -> list[Sequence[_Slot]]:
    """The new pieces. Numbers stay in their block of 128 bits, which is cheapest, unless that parts a row."""
    block = block_lanes(slots[0].place[0].vector.type)
    if length > block and length % block == len(slots) % length == 0:
        blocks = [[slot for slot in slots if slot.place[1] // block == i] for i in range(length // block)]
        if all(len(each) * length == len(slots) * block for each in blocks):
            starts = range(0, len(blocks[0]), block)
            chunks = [[slot for each in blocks for slot in each[start : start + block]] for start in starts]
            keeps_rows = sum(len({slot.row for slot in chunk}) for chunk in chunks) == len(
                {s.row for s in slots}
            )
            if keeps_rows and all(len({slot.place[0] for slot in chunk}) <= 2 for chunk in chunks):
                return [*chunks]
    return [slots[start : start + length] for start in range(0, len(slots), length)]


def _merged(pieces: Pieces, wanted: Sequence[Row]) -> Sequence[Row]:
    """Bring lanes together as merge sort does, until each row draws on two pieces.

    Rows share the work of each round, so an n x n transpose takes n log n shuffles rather than n².
    """
    rows, length = [list(row) for row in wanted], max(map(len, wanted))
    groups = {piece: group for group, piece in enumerate(pieces_in([place for row in rows for place in row]))}
    while unfinished := [number for number, row in enumerate(rows) if len(pieces_in(row)) > 2]:
        slots: dict[int, list[_Slot]] = {}
        for number in unfinished:
            for lane, place in enumerate(rows[number]):
                if place is not None:
                    slots.setdefault(groups[place[0]] // 2, []).append(_Slot(number, lane, place))
        groups = {}
        for group, members in slots.items():
            for chunk in _chunks(members, length):
                for (number, lane, _), new in zip(chunk, pieces.repacked([slot.place for slot in chunk])):
                    rows[number][lane], groups[new[0]] = new, group
    return rows


def _rebuilt(pieces: Pieces, type: Attribute, places: Row, lanes: int) -> SSAValue:
    parts = list(cuts(type, lanes))
    starts = accumulate((count for _, count in parts), initial=0)
    rows = [tuple(places[start : start + count]) for start, (_, count) in zip(starts, parts)]
    distinct = list(dict.fromkeys(rows))
    built = {
        row: pieces.gathered(merged) if any(row) else ub.PoisonOp(pieces.type_for(type, [len(row)])).result
        for row, merged in zip(distinct, _merged(pieces, distinct))
    }
    return pieces.joined(type, {at: built[row] for (at, _), row in zip(parts, rows)})


def _as_shuffles(op: Operation, options: Options) -> Rewritten:
    if not _is_fixed(op) or _waits_for_user(op, options):
        return None
    pieces = Pieces(options)
    return [
        _rebuilt(pieces, type, places, options.lanes(type))
        for type, places in zip(op.result_types, _places_of_results(pieces, op))
    ]


def moves_a_piece(op: Operation, options: Options) -> bool:
    """Whether `op` takes a piece from a long row that no op has split, or puts one into a long row."""
    if isinstance(op, ops.InsertStridedSliceOp):
        return len(op.start) == 1 and options.fits(op.source.type) and not options.fits(op.dest.type)
    if not isinstance(op, ops.ExtractStridedSliceOp) or options.fits(op.source.type):
        return False
    maker = defining_op(op.source)
    return options.fits(op.result.type) and not isinstance(maker, ops.InsertStridedSliceOp)


@rule
def rearrangement_to_shuffles(op: _Rearranging, *, options: Options) -> Rewritten:
    """each piece of the result = shuffles of the pieces that its lanes come from"""
    return None if moves_a_piece(op, options) else _as_shuffles(op, options)


@rule
def shuffle_to_pieces(op: ops.ShuffleOp, *, options: Options) -> Rewritten:
    """each piece of shuffle(x, y) = shuffles of the pieces that its lanes come from"""
    return None if all(map(options.fits, vector_types(op))) else _as_shuffles(op, options)


@rule
def broadcast_to_pieces(op: ops.BroadcastOp, *, options: Options) -> Rewritten:
    """each piece of broadcast(x) = a piece of x, or one lane of it repeated"""
    source, type = op.source, op.result.type
    if options.fits(type):
        return None
    if dims_of(source.type) and _is_fixed(op):
        return _as_shuffles(op, options)
    shape, is_stretched = shape_of(source.type), dims_of(source.type)[-1:] != dims_of(type)[-1:]

    @cache
    def piece(at: tuple[int, ...], lanes: int) -> SSAValue:
        return spread(part_at(source, at if is_stretched else at[:-1]), Pieces.type_for(type, [lanes]))

    def origin(at: Sequence[int]) -> tuple[int, ...]:
        return tuple(min(i, size - 1) for i, size in zip(at[len(at) - len(shape) :], shape))

    return Pieces.joined(type, {at: piece(origin(at), n) for at, n in cuts(type, options.lanes(type))})


@rule
def scalable_rearrangement_to_rows(
    op: ops.TransposeOp | ops.ExtractStridedSliceOp | ops.InsertStridedSliceOp | ops.ShapeCastOp,
) -> Rewritten:
    """each row of the result = a row of an operand, or scalable parts of such rows"""
    type, old = op.results[0].type, row_type(op.operands[0].type)
    if not all(map(is_scalable, vector_types(op))) or len({*map(row_type, op.operand_types)}) > 1:
        return None
    new, length = row_type(type), row_length(old)
    unit = min(length, row_length(new))
    if length % unit or row_length(new) % unit:
        return None
    rows = [(operand, at) for operand in op.operands for at in row_positions(operand.type)]
    firsts = iter(lane_sources(op)[0][::unit])

    def next_part() -> SSAValue:
        number, start = divmod(next(firsts), length)
        row = part_at(*rows[number])
        return row if unit == length else ops.ScalableExtractOp(row, start, new).result

    def next_row() -> SSAValue:
        if unit == row_length(new):
            return next_part()
        row = ub.PoisonOp(new).result
        for start in range(0, row_length(new), unit):
            row = ops.ScalableInsertOp(next_part(), row, start).result
        return row

    return from_rows(type, [next_row() for _ in row_positions(type)])


@rule
def scalable_interleaving_to_rows(op: ops.InterleaveOp | ops.DeinterleaveOp) -> Rewritten:
    """interleave(x, y)[i] = interleave(x[i], y[i]), and likewise for deinterleave"""
    type = op.results[0].type
    if _is_fixed(op) or len(dims_of(type)) < 2:
        return None
    rows = [
        op.from_parts([part_at(x, at) for x in op.operands], [row_type(type)] * len(op.results), {}, {})
        for at in row_positions(type)
    ]
    return [from_rows(type, results) for results in zip(*(row.results for row in rows))]
