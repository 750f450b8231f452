"""Any op that only moves lanes is some shuffles of rows. The op's semantics say which."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import ub
from vecdialect.ir.types import lane_count, rank_of, row_length, shape_of
from vecdialect.lowering.legality import is_compilable
from vecdialect.rewriting.rows import from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at
from vecdialect.semantics.core.table import POISON_LANE, trace_lanes

Piece = Callable[[], SSAValue]
"""A 1-D vector, which is built when it is first needed."""


class _Place(NamedTuple):
    piece: Piece
    lane: int


Row = Sequence[_Place | None]
"""Where each lane of a row comes from. None is poison."""


def _pieces(row: Row) -> list[Piece]:
    return list(dict.fromkeys(place.piece for place in row if place))


def _gathered(row: Row) -> SSAValue:
    pieces = _pieces(row)
    if len(pieces) > 2:
        halves = (set(pieces[: len(pieces) // 2]), set(pieces[len(pieces) // 2 :]))
        moved = {
            old: new for half in halves for old, new in _repacked([p for p in row if p and p.piece in half])
        }
        return _gathered([place and moved[place] for place in row])
    first, second = pieces[0](), pieces[-1]()
    starts = {pieces[-1]: lane_count(first.type), pieces[0]: 0}
    picks = [starts[place.piece] + place.lane if place else -1 for place in row]
    return (
        first if picks == list(range(lane_count(first.type))) else ops.ShuffleOp(first, second, picks).result
    )


def _repacked(places: Sequence[_Place]) -> list[tuple[_Place, _Place]]:
    """The old and the new place of each lane, when all go into one piece."""
    piece = cache(partial(_gathered, places))
    return [(place, _Place(piece, lane)) for lane, place in enumerate(places)]


def _merged(rows: list[list[_Place]]) -> list[list[_Place]]:
    """Bring lanes together as merge sort does, until each row draws on two pieces.

    Rows share the work of each round, so an n x n transpose takes n log n shuffles rather than n².
    """
    groups = {piece: group for group, piece in enumerate(_pieces([place for row in rows for place in row]))}
    length = len(rows[0])
    while any(len(_pieces(row)) > 2 for row in rows):
        wanted: dict[int, list[_Place]] = {}
        for row in rows:
            for place in row:
                wanted.setdefault(groups[place.piece] // 2, []).append(place)
        moved: dict[_Place, _Place] = {}
        for group, places in wanted.items():
            for start in range(0, len(places), length):
                moved.update(pairs := _repacked(places[start : start + length]))
                groups[pairs[0][1].piece] = group
        rows = [[moved[place] for place in row] for row in rows]
    return rows


def _places_in(vector: SSAValue) -> list[_Place]:
    def row_at(position: tuple[int, ...]) -> SSAValue:
        return (
            part_at(vector, position)
            if rank_of(vector.type)
            else ops.BroadcastOp(vector, row_type(vector.type)).result
        )

    pieces = [cache(partial(row_at, position)) for position in row_positions(vector.type)]
    return [_Place(piece, lane) for piece in pieces for lane in range(row_length(vector.type))]


def _rebuilt(type: Attribute, rows: Sequence[Row]) -> SSAValue:
    @cache
    def build(row: Row) -> SSAValue:
        return _gathered(row) if any(row) else ub.PoisonOp(row_type(type)).result

    if not rank_of(type):
        return ops.BroadcastOp(ops.ExtractOp(build(tuple(rows[0])), [0]), type).result
    return from_rows(type, (build(tuple(row)) for row in rows))


def _as_shuffles(op: Operation) -> Rewritten:
    if not is_compilable(op):
        return None
    places = [place for operand in op.operands for place in _places_in(operand)]
    starts = accumulate(map(lane_count, op.operand_types), initial=0)
    numbered = [
        np.arange(lane_count(t)).reshape(shape_of(t)) + start for t, start in zip(op.operand_types, starts)
    ]
    results: list[SSAValue] = []
    for type, lanes in zip(op.result_types, trace_lanes(op, numbered)):
        numbers: list[list[int]] = np.reshape(lanes, (-1, row_length(type))).tolist()
        if isinstance(op, ops.TransposeOp):
            results.append(_rebuilt(type, _merged([[places[n] for n in row] for row in numbers])))
        else:
            results.append(
                _rebuilt(type, [[None if n == POISON_LANE else places[n] for n in row] for row in numbers])
            )
    return results


@rule
def rearrangement_to_shuffles(
    op: ops.TransposeOp
    | ops.ShapeCastOp
    | ops.ExtractStridedSliceOp
    | ops.InsertStridedSliceOp
    | ops.InterleaveOp
    | ops.DeinterleaveOp,
) -> Rewritten:
    """each row of the result = shuffles of the rows that its lanes come from"""
    return _as_shuffles(op)


@rule
def shuffle_to_rows(op: ops.ShuffleOp) -> Rewritten:
    """shuffle(x, y, picks)[i] = (x ++ y)[picks[i]], for vectors of several dimensions"""
    return _as_shuffles(op) if rank_of(op.result.type) > 1 else None


@rule
def broadcast_to_rows(op: ops.BroadcastOp) -> Rewritten:
    """each row of broadcast(x) = a row of x, stretched if it has one lane"""
    return _as_shuffles(op) if rank_of(op.source.type) > 1 else None
