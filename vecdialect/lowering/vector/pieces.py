"""A vector as pieces: its rows, or with a register size, parts of them.

A lowered op puts its pieces together with inserts, and the ops that use it look through those. So the inserts
die, but for where a whole vector is needed, as at the end of a function.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import ub
from vecdialect.ir.types import (
    dims_of,
    element_of,
    is_scalable,
    rank_of,
    row_length,
    vector_of,
)
from vecdialect.lowering.vector.options import Options
from vecdialect.rewriting.boxes import Box
from vecdialect.rewriting.chains import last_write
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.rows import Position, from_rows, row_positions, row_type
from vecdialect.rewriting.vectors import part_at, reshaped, spread
from vecdialect.rules.updates import box_at

_BLOCKS = Options(register_bits=128)


class Piece(NamedTuple):
    """Some lanes of a row. No op extracts them until they are needed."""

    vector: SSAValue
    position: Position
    start: int
    lanes: int

    @staticmethod
    def of(row: SSAValue) -> "Piece":
        return Piece(row, (), 0, row_length(row.type))


Place = tuple[Piece, int]
Row = Sequence[Place | None]
"""Where each lane comes from. None is poison."""


def cuts(type: Attribute, lanes: int) -> Iterator[tuple[Position, int]]:
    """The first lane and the length of each piece, in row-major order."""
    length = row_length(type)
    for position in row_positions(type):
        for start in range(0, length, lanes):
            yield (*position, start), min(lanes, length - start)


def block_lanes(type: Attribute) -> int:
    """How many lanes of a row are in 128 bits. On x86, shuffles within such blocks are the cheapest."""
    return _BLOCKS.lanes(type)


def pieces_in(row: Row) -> list[Piece]:
    return list(dict.fromkeys(place[0] for place in row if place))


class Pieces:
    """Cuts and joins vectors for one rewrite."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._values: dict[Piece, SSAValue] = {}

    @staticmethod
    def type_for(whole: Attribute, shape: Sequence[int]) -> Attribute:
        return vector_of(element_of(whole), [(shape[-1], is_scalable(whole))])

    def cut(self, vector: SSAValue, start: Position, shape: Sequence[int]) -> SSAValue:
        """The `shape[-1]` lanes from `start` on, as a 1-D vector."""
        return self.gathered(self.places(vector, start[:-1], start[-1], start[-1] + shape[-1]))

    @staticmethod
    def joined(type: Attribute, parts: Mapping[Position, SSAValue]) -> SSAValue:
        """The vector that has each part at its start. They come in row-major order."""
        if not dims_of(type):
            return spread(part_at(parts[0,], [0]), type)
        rows: dict[Position, SSAValue] = {}
        for (*position, start), part in parts.items():
            if row_length(part.type) < row_length(type):
                row = rows.get(tuple(position)) or ub.PoisonOp(row_type(type))
                part = ops.InsertStridedSliceOp(part, row, [start]).result
            rows[tuple(position)] = part
        return from_rows(type, rows.values())

    def places(self, vector: SSAValue, position: Position, start: int, stop: int) -> list[Place]:
        """Where the lanes from `start` to `stop` of a row were made."""
        while start < stop and not self._options.fits(vector.type):
            row = box_at(position, vector.type)
            vector, _ = last_write(vector, Box((*position, start), (*row.extent[:-1], stop - start)))
            op, rank = producer(vector, Operation), rank_of(vector.type)
            if isinstance(op, ops.ExtractOp) and (at := op.constant_position) is not None:
                vector, position = op.vector, at + position
            elif isinstance(op, ops.InsertOp) and (at := op.constant_position) is not None and len(at) < rank:
                vector, position = op.source, position[len(at) :]
            elif isinstance(op, ops.InsertStridedSliceOp) and rank == 1:
                (offset,), (length,) = op.start, op.extent
                first, last = max(start, offset), min(stop, offset + length)
                inside = self.places(op.source, (), first - offset, last - offset)
                return self.places(op.dest, (), start, first) + inside + self.places(op.dest, (), last, stop)
            else:
                break
        lanes, length = self._options.lanes(vector.type), row_length(vector.type)
        places: list[Place] = []
        for first in range(start - start % lanes, stop, lanes):
            piece = Piece(vector, position, first, min(lanes, length - first))
            places += [(piece, lane) for lane in range(max(start - first, 0), min(stop - first, lanes))]
        return places

    def value(self, piece: Piece) -> SSAValue:
        if piece not in self._values:
            vector, position, start, lanes = piece
            if lanes < (length := row_length(vector.type)):
                row = self.value(Piece(vector, position, 0, length))
                self._values[piece] = ops.ExtractStridedSliceOp(row, [start], [lanes]).result
            elif dims_of(vector.type):
                self._values[piece] = part_at(vector, position)
            else:
                self._values[piece] = reshaped(part_at(vector, ()), row_type(vector.type))
        return self._values[piece]

    def gathered(self, row: Row) -> SSAValue:
        """A 1-D vector with these lanes, of which at least one is not poison."""
        pieces = pieces_in(row)
        if len(pieces) > 2:
            moved: dict[Place | None, Place | None] = {None: None}
            for half in (set(pieces[: len(pieces) // 2]), set(pieces[len(pieces) // 2 :])):
                places = [place for place in row if place and place[0] in half]
                moved.update(zip(places, self.repacked(places)))
            return self.gathered([moved[place] for place in row])
        first, second = self.value(pieces[0]), self.value(pieces[-1])
        starts = {pieces[-1]: pieces[0].lanes, pieces[0]: 0}
        picks = [starts[place[0]] + place[1] if place else -1 for place in row]
        if picks == list(range(pieces[0].lanes)):
            return first
        if picks[1:] and picks.count(picks[0]) == len(picks):
            return spread(part_at(first, picks[:1]), self.type_for(first.type, [len(picks)]))
        return ops.ShuffleOp(first, second, picks).result

    def repacked(self, places: Sequence[Place]) -> list[Place]:
        """The new place of each lane, when all go into one piece."""
        piece = Piece.of(self.gathered(places))
        return [(piece, lane) for lane in range(len(places))]
