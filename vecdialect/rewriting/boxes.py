"""Rectangular parts of a vector or tensor, and a table that finds those that overlap."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from math import prod
from operator import mod, sub
from typing import Generic, NamedTuple, TypeVar, cast

from xdsl.ir import SSAValue

T = TypeVar("T")

UNBOUNDED = 1 << 62
"""The extent of a box whose end is not known."""

Anchors = tuple[SSAValue | None, ...]


class Box(NamedTuple):
    """In dimension `d`, the `extent[d]` indices from `anchors[d] + start[d]` on."""

    start: tuple[int, ...]
    extent: tuple[int, ...]
    anchors: Anchors = ()
    """For each dimension the run-time value that `start` counts from, or None. Empty if all are None."""

    def may_overlap(self, other: "Box") -> bool:
        if self.anchors != other.anchors:
            other = other.seen_from(self.anchors)
        for a, m, b, n in zip(self.start, self.extent, other.start, other.extent):
            if a + m <= b or b + n <= a:
                return False
        return True

    def contains(self, other: "Box") -> bool:
        for a, m, b, n in zip(self.start, self.extent, other.start, other.extent):
            if b < a or a + m < b + n:
                return False
        return self.anchors == other.anchors

    def offset_in(self, outer: "Box") -> tuple[int, ...]:
        return tuple(map(sub, self.start, outer.start))

    def seen_from(self, anchors: Anchors) -> "Box":
        """A box with these anchors that holds this one, whatever values they take."""
        static = (None,) * len(self.start)
        known = [ours is theirs for ours, theirs in zip(self.anchors or static, anchors or static)]
        return Box(
            tuple(start if same else -4 * UNBOUNDED for start, same in zip(self.start, known)),
            tuple(size if same else 8 * UNBOUNDED for size, same in zip(self.extent, known)),
            anchors,
        )


class BoxTable(Generic[T]):
    """A list for each of some boxes, which all have the same anchors.

    Unrolled code mostly writes and reads the tiles of one tiling, and a tile overlaps only itself. For any
    other box there are grids. A box is filed in one whose cells are about its own size, so it touches few
    cells, and a cell holds few boxes. Neither time nor memory depends on how many elements a box has.
    """

    def __init__(self) -> None:
        self._lists: dict[Box, list[T]] = {}
        self._tile: tuple[int, ...] | None = None
        """The extent of every box, as long as all are tiles and there are no grids."""
        self._grids: dict[tuple[int, ...], dict[tuple[int, ...], list[tuple[Box, list[T]]]]] = {}

    def __getitem__(self, box: Box) -> list[T]:
        items = self._lists.get(box)
        if items is None:
            if not self._lists:
                self._tile = box.extent
            items = cast("list[T]", [])
            if not self._stays_tiled(box):
                self._file(box, items)
            self._lists[box] = items
        return items

    def overlapping(self, box: Box) -> list[list[T]]:
        """The lists of the boxes that overlap `box`, some of them more than once."""
        if self._stays_tiled(box):
            return [items] if (items := self._lists.get(box)) else []
        return [
            items
            for scale, grid in self._grids.items()
            for cell in _cells(box, scale, len(grid)) or grid
            for filed, items in grid.get(cell, ())
            if items and (filed == box or filed.may_overlap(box))
        ]

    def _stays_tiled(self, box: Box) -> bool:
        """Whether `box` is one more tile. If it is the first that is not, the grids are made."""
        if box.extent == self._tile and not any(map(mod, box.start, box.extent)):
            return True
        if self._tile is not None:
            self._tile = None
            for tile, items in self._lists.items():
                self._file(tile, items)
        return False

    def _file(self, box: Box, items: list[T]) -> None:
        scale = _scale_of(box.extent)
        grid = self._grids.setdefault(scale, {})
        for cell in _cells(box, scale, 1 << len(scale)) or ():
            grid.setdefault(cell, []).append((box, items))


@lru_cache(maxsize=256)
def _scale_of(extent: tuple[int, ...]) -> tuple[int, ...]:
    """For each dimension, the log of the least power of two that holds the extent."""
    return tuple((size - 1).bit_length() for size in extent)


def _cells(box: Box, scale: tuple[int, ...], most: int) -> Iterable[tuple[int, ...]] | None:
    """The cells that `box` touches, unless they are more than `most`."""
    first = tuple([start >> bits for start, bits in zip(box.start, scale)])
    last = tuple([(start + size - 1) >> bits for start, size, bits in zip(box.start, box.extent, scale)])
    if first == last:
        return (first,)
    if prod([b - a + 1 for a, b in zip(first, last)]) > most:
        return None
    return product(*[range(a, b + 1) for a, b in zip(first, last)])
