"""How a product is cut up: into strips of panels, runs of tiles, and blocks that fit the caches."""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Attribute

from vecdialect.codegen.dot.matrices import Matrix, Span
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import Target
from vecdialect.ir.types import is_float
from vecdialect.rewriting.builder import Builder, Index

SUMS_IN_FLIGHT = 8
"""Independent sums that keep a core busy: it has two multiply-add units, with a latency of four cycles."""

# Rows that lie far apart may each need an address register, and may all fall in one set of the cache.
_MAX_DISTANT_ROWS = 8
_MAX_CLOSE_ROWS = 16
_CLOSE_BYTES = 256


@dataclass(frozen=True)
class Tuning:
    """The target, and the choices that override what follows from it."""

    target: Target
    tile_rows: int | None = None
    tile_vectors: int | None = None
    lanes: int | None = None
    block_depth: int | None = None
    pack: bool | None = None
    unrolled: bool = False
    """Emit no loops. The sizes must be static."""
    fused: bool = True
    """Whether a multiply and its add may round once."""
    reassociates: bool = False
    """Whether a tile may add its products in any order."""
    dot_products: bool = False
    """Whether narrow integers are multiplied by small contracts, which suit the target's instructions."""
    min_contract: int = 4096
    """The multiply-adds from which a `vector.contract` counts as large."""
    threads: int = 1
    """How many a large product is cut up for."""

    def lanes_for(self, element: Attribute) -> int:
        return self.lanes or self.target.lanes(element)

    def fuses(self, element: Attribute) -> bool:
        return self.fused and self.target.has_fma and is_float(element)

    def vectors_for(self, rows: Index) -> int:
        """The width of a tile. One that has few rows needs more vectors to hide the latency."""
        usual = self.target.registers // 8
        few_rows = -(-SUMS_IN_FLIGHT // rows) if isinstance(rows, int) else 0
        return self.tile_vectors or max(usual, few_rows)

    def rows_for(self, vectors: int, lhs: Matrix) -> int:
        """The height of a tile whose sums fit the registers, beside one row of rhs and one value of lhs."""
        unfused_product = 0 if self.fuses(lhs.element) else 1
        free = self.target.registers - vectors - 1 - unfused_product
        is_close = (
            isinstance(lhs.rows, int) and 0 < lhs.row_stride * storage_bytes(lhs.element) <= _CLOSE_BYTES
        )
        limit = _MAX_CLOSE_ROWS if is_close and vectors == 1 else _MAX_DISTANT_ROWS
        return self.tile_rows or max(1, min(free // vectors, limit))


class Strip(NamedTuple):
    """The columns from `start` to `stop`, cut into equal panels."""

    start: Index
    stop: Index
    width: int
    """Of one panel."""
    lanes: int
    masked: bool = False
    """Whether the last vector of a panel may reach past `stop`. It still starts before it."""

    @property
    def vectors(self) -> int:
        return -(-self.width // self.lanes)

    def panels(self, b: Builder) -> Index:
        return b.ceil_div(b.sub(self.stop, self.start), self.width)

    def columns(self, b: Builder, column: Index) -> Index:
        """How many columns the panel at `column` has."""
        return b.min(self.width, b.sub(self.stop, column)) if self.masked else self.width

    def spans(self, b: Builder, column: Index) -> list[Span]:
        """The vectors of the panel at `column`, counted from there.

        Where the width is no multiple of the lanes, the last vector steps back and overlaps the one before.
        Both compute the same values there, which costs nothing, while a masked store is slow on many cores.
        """
        if self.masked:
            last = self.width - self.lanes
            whole = [Span(offset, self.lanes) for offset in range(0, last, self.lanes)]
            return [*whole, Span(last, self.lanes, b.sub(self.columns(b, column), last))]
        offsets = [min(offset, self.width - self.lanes) for offset in range(0, self.width, self.lanes)]
        return [Span(offset, self.lanes) for offset in offsets]


def column_strips(
    b: Builder, columns: Index, lanes: int, vectors: int, *, masks: bool = False
) -> list[Strip]:
    """Full panels, then what is left. With `masks`, a static size may be masked too."""
    width = lanes * vectors
    if not isinstance(columns, int):
        full = b.round_down(columns, width)
        strips = [Strip(0, full, width, lanes)]
        if vectors > 2:
            pairs = b.round_down(b.add(b.sub(columns, full), lanes - 1), 2 * lanes)
            strips.append(Strip(full, b.min(b.add(full, pairs), columns), 2 * lanes, lanes, masked=True))
        return [*strips, Strip(strips[-1].stop, columns, lanes, lanes, masked=True)]
    if columns < lanes:
        narrow = power_of_two_below(columns)
        if masks and narrow != columns:
            return [Strip(0, columns, 2 * narrow, 2 * narrow, masked=True)]
        return [Strip(0, columns, columns, narrow)]
    edge = columns % width
    if 0 < edge <= lanes and columns > width:
        # On its own, one vector would have nothing to overlap, and would load more than it computes.
        edge += width
    full = columns - edge
    strips = [Strip(0, full, width, lanes), Strip(full, columns, edge, lanes)]
    return [strip for strip in strips if strip.start != strip.stop]


class Run(NamedTuple):
    """The rows from `start` to `stop`, cut into tiles of equal height."""

    start: Index
    stop: Index
    height: int

    def rows(self, b: Builder, first: Index) -> list[Index]:
        """The rows of the tile at `first`. One that reaches past a dynamic end repeats the last row."""
        rows = [b.add(first, offset) for offset in range(self.height)]
        if isinstance(self.stop, int):
            return rows
        return [first, *(b.min(row, b.sub(self.stop, 1)) for row in rows[1:])]


def first_and_others(b: Builder, rows: Index, height: int) -> tuple[Run, Run]:
    """One tile, which takes the odd rows if their number is known, and full tiles for the rest."""
    first = (rows % height or height) if isinstance(rows, int) else height
    return Run(0, b.min(first, rows), first), Run(first, rows, height)


def row_runs(rows: Index, height: int) -> list[Run]:
    """As few tiles as will do, with heights that differ by one at most: a low tile waits on its own sums."""
    if not isinstance(rows, int):
        return [Run(0, rows, height)]
    tiles = -(-rows // height)
    low, high_tiles = divmod(rows, tiles)
    split = (tiles - high_tiles) * low
    return [run for run in (Run(0, split, low), Run(split, rows, low + 1)) if run.start != run.stop]


def even_block(b: Builder, size: Index, limit: Index) -> Index:
    """The length of the fewest equal blocks, none longer than `limit`, that cover `size`."""
    if not isinstance(size, int) or not isinstance(limit, int):
        # Dividing at run time would cost small products more than it gains.
        return b.max(b.min(size, limit), 1)
    size = b.max(size, 1)
    return b.ceil_div(size, b.ceil_div(size, limit))


def power_of_two_below(size: int) -> int:
    """The greatest power of two that is at most `size`."""
    return 1 << (size.bit_length() - 1)


def power_of_two_above(size: int) -> int:
    """The least power of two that is at least `size`."""
    return 1 << max(size - 1, 0).bit_length()
