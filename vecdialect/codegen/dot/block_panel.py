"""Matrix times matrix, a register tile at a time.

    for each depth block:                   a few rows of lhs, this deep, fit the first-level cache
      for each block of columns:            that much of rhs fits the second-level cache
        for each tile of rows:
          for each panel in the block:      multiply_tile

Packing copies each panel of rhs to adjacent, aligned memory. For a row-major rhs it seldom takes a pass of
its own: the first tile of rows reads rhs in place and saves what it loads, and the others read the copy.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.blocks import blocks
from vecdialect.codegen.dot.copies import copy_matrix, row_major_copy
from vecdialect.codegen.dot.dot_products import in_words
from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiles import Depth, multiply_tile
from vecdialect.codegen.dot.tiling import (
    Run,
    Strip,
    Tuning,
    column_strips,
    even_block,
    first_and_others,
    row_runs,
)
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import CACHE_LINE
from vecdialect.rewriting.builder import Builder, Index

# How far ahead of the multiply-adds rhs is fetched into the first-level cache.
_PREFETCH_ROWS = 12
# When rhs is read only once or twice, this many of its rows are streamed side by side.
_STREAMS = 8
# Each block of columns reads all of lhs again, which costs little once its panels take this much.
_AMPLE_BLOCK_BYTES = 256 * 1024
# So many tiles of rows repay a pass that only packs.
_AMPLE_TILES = 8
_PAGE_BYTES = 4096


def multiply_in_tiles(b: Builder, product: Product, tuning: Tuning) -> None:
    """Emit `product`. Each sum starts from its addend and runs in ascending order."""
    if product.result.is_column_major and not product.result.is_row_major:
        product = product.transposed()
    if product.result.rows == 0 or product.result.columns == 0:
        return
    for block in blocks(b, product, tuning):
        _multiply_block(b, *block)


def _multiply_block(b: Builder, product: Product, tuning: Tuning) -> None:
    product = in_words(b, product, tuning)
    if _packs_lhs(product, tuning):
        product = replace(product, lhs=row_major_copy(b, product.lhs, tuning.lanes_for(product.lhs.element)))
    _BlockPanel(b, product, tuning).emit()


def _packs_lhs(product: Product, tuning: Tuning) -> bool:
    """Whether lhs is costly to read an element at a time, and is read often enough to repay a copy."""
    lhs, columns = product.lhs, product.result.columns
    if tuning.unrolled or tuning.pack is False:
        return False
    if lhs.converts:
        return True
    is_reused = not isinstance(columns, int) or columns > 8 * tuning.lanes_for(lhs.element)
    return (
        not lhs.is_row_major and lhs.rows != 1 and is_reused and lhs.may_exceed(tuning.target.l2_bytes // 4)
    )


def _packs_rhs(product: Product, tuning: Tuning, height: int) -> bool:
    rhs, rows = product.rhs, product.result.rows
    if tuning.pack is False or rhs.rows == 0:
        return False
    if not rhs.is_row_major:
        return True
    if tuning.unrolled or (isinstance(rows, int) and rows <= height):
        return False
    if tuning.pack or rhs.converts:
        return True
    is_reused = not isinstance(rows, int) or rows > 3 * height
    return is_reused and rhs.may_exceed(tuning.target.l1_bytes * 3 // 4)


@dataclass(frozen=True)
class _Panel:
    """The columns of rhs under one tile, and their copy. Both have just the rows of one depth block."""

    b: Builder
    source: Matrix
    packed: Matrix | None
    spans: list[Span]
    prefetches: bool

    def read_in_place(self, step: Index) -> list[SSAValue]:
        return [self.source.load(self.b, step, span) for span in self.spans]

    def read_and_pack(self, step: Index) -> list[SSAValue]:
        assert self.packed is not None
        vectors = self.read_in_place(step)
        self._prefetch(self.source, self.b.add(step, _PREFETCH_ROWS))
        for vector, span in zip(vectors, self.spans):
            self.packed.store(self.b, vector, step, span._replace(live=None))
        return vectors

    def read_packed(self, step: Index) -> list[SSAValue]:
        assert self.packed is not None
        self._prefetch(self.packed, self.b.add(step, _PREFETCH_ROWS))
        spans = [span._replace(live=None) for span in self.spans] if self.source.is_row_major else self.spans
        return [self.packed.load(self.b, step, span) for span in spans]

    def _prefetch(self, matrix: Matrix, row: Index) -> None:
        """Each cache line of a row. A tile of one vector has no load to spare."""
        if self.prefetches and len(self.spans) > 1:
            line = CACHE_LINE // storage_bytes(matrix.element)
            for end in range(line, len(self.spans) * self.spans[0].lanes + 1, line):
                matrix.prefetch(self.b, row, end - 1)


_Reader = Callable[[_Panel, Index], list[SSAValue]]


class _BlockPanel:
    def __init__(self, b: Builder, product: Product, tuning: Tuning) -> None:
        self.b, self.product, self.tuning = b, product, tuning
        result, element = product.result, product.result.element
        lanes, vectors = tuning.lanes_for(element), tuning.vectors_for(result.rows)
        self.strips = column_strips(b, result.columns, lanes, vectors, masks=self._prefers_masks())
        self.element_bytes = storage_bytes(element)
        height = tuning.rows_for(self.strips[0].vectors, product.lhs)
        self.packs = _packs_rhs(product, tuning, height)
        self.block_depth = self._block_depth(height, lanes * vectors)

    def _prefers_masks(self) -> bool:
        """A tail may fail on the lanes that a mask turns off, as a division does."""
        return self.product.tail is None and self.tuning.target.has_mask_registers

    def _block_depth(self, height: int, width: int) -> Index | None:
        """How many steps one pass over the result adds, or None for all of them."""
        target, rhs = self.tuning.target, self.product.rhs
        # Partial sums pass through the result, where a tail may need the old values and a cast would round.
        if self.product.tail is not None or self.product.result.converts or self.tuning.unrolled:
            return None
        if not self.packs and rhs.is_row_major and rhs.may_exceed(target.l2_bytes):
            limit = _STREAMS * height
        else:
            # A pass over the result costs more than one over lhs, so depth comes before width.
            fitting = min(target.l1_bytes * 3 // 4 // height, target.l2_bytes // 3 // width)
            limit = max(1, fitting // self.element_bytes)
        limit = self.tuning.block_depth or limit
        return (
            None if isinstance(rhs.rows, int) and rhs.rows <= limit else even_block(self.b, rhs.rows, limit)
        )

    def _packing_space(self, strip: Strip) -> SSAValue:
        """Room for as many of the strip's panels as fill a third to a half of the second-level cache."""
        b, pitch = self.b, strip.vectors * strip.lanes
        steps = b.max(self.product.rhs.rows, 1) if self.block_depth is None else self.block_depth
        cache = self.tuning.target.l2_bytes
        room = max(cache // 3, min(cache // 2, _AMPLE_BLOCK_BYTES))
        fitting = b.max(b.div(room // (pitch * self.element_bytes), steps), 1)
        return b.scratch(self.product.result.element, [even_block(b, strip.panels(b), fitting), steps, pitch])

    def emit(self) -> None:
        b, rhs = self.b, self.product.rhs
        for strip in self.strips:
            for _ in b.when(b.less(strip.start, strip.stop)):
                # Small products of dynamic size have only masked strips, and cannot spare an allocation.
                in_place = strip.masked and rhs.is_row_major and not rhs.converts and not self.tuning.pack
                space = self._packing_space(strip) if self.packs and not in_place else None
                # So few columns take little cache at any depth, and masked loads and stores are slow.
                block_depth = None if in_place and not self.tuning.block_depth else self.block_depth
                for depth in self._depth_blocks(rhs.rows, block_depth):
                    self._multiply_strip(strip, depth, space)

    def _depth_blocks(self, steps: Index, block_depth: Index | None) -> Iterator[Depth]:
        b = self.b
        if block_depth is None:
            yield Depth(0, steps, is_first=True)
            return
        # An empty sum still stores the addend.
        for start in b.range(0, b.max(steps, 1), block_depth):
            yield Depth(start, b.min(block_depth, b.sub(steps, start)), b.equal(start, 0))

    def _multiply_strip(self, strip: Strip, depth: Depth, space: SSAValue | None) -> None:
        b, result = self.b, self.product.result
        height = self.tuning.rows_for(strip.vectors, self.product.lhs)
        runs = row_runs(result.rows, height)
        if space is None:
            for run in runs:
                self._multiply_run(run, strip, depth, None, _Panel.read_in_place)
            return
        width = b.mul(b.size(space, 0), strip.width)
        for start in b.range(strip.start, strip.stop, width, unrolled=self.tuning.unrolled):
            block = strip._replace(start=start, stop=b.min(b.add(start, width), strip.stop))
            others = runs
            if self._packs_by_rows(space, height):
                for step in b.range(0, depth.steps):
                    for _, panel in self._panels(block, depth, space):
                        panel.read_and_pack(step)
                others = first_and_others(b, result.rows, height)
            elif self.product.rhs.is_row_major:
                first, rest = first_and_others(b, result.rows, height)
                self._multiply_run(first, block, depth, space, _Panel.read_and_pack)
                others = [rest]
            else:
                for _, panel in self._panels(block, depth, space):
                    assert panel.packed is not None
                    copy_matrix(b, panel.source, panel.packed, strip.lanes)
            for run in others:
                self._multiply_run(run, block, depth, space, _Panel.read_packed)

    def _packs_by_rows(self, space: SSAValue, height: int) -> bool:
        """Rows that lie whole pages apart evict each other, so each panel would fetch its lines anew.

        They are packed in a pass of their own, if enough tiles share its cost.
        """
        rhs, rows, panels = self.product.rhs, self.product.result.rows, self.b.size(space, 0)
        if not rhs.is_row_major or not isinstance(rows, int) or not isinstance(panels, int):
            return False
        stride = rhs.row_stride * storage_bytes(rhs.conversion.types[0])
        return stride > 0 and stride % _PAGE_BYTES == 0 and panels > 1 and rows >= _AMPLE_TILES * height

    def _panels(self, block: Strip, depth: Depth, space: SSAValue | None) -> Iterator[tuple[Index, _Panel]]:
        """A loop over the panels, with the first column of each."""
        b, prefetches = self.b, self.product.rhs.may_exceed(self.tuning.target.l1_bytes)
        for number in b.range(0, block.panels(b), unrolled=self.tuning.unrolled):
            column = b.add(block.start, b.mul(number, block.width))
            source = self.product.rhs.window(b, depth.start, column, depth.steps, block.columns(b, column))
            shape = (source.rows, source.columns)
            packed = None if space is None else Matrix.of(b, space, (1, 2), (number, 0, 0), shape)
            yield column, _Panel(b, source, packed, block.spans(b, column), prefetches)

    def _multiply_run(
        self, run: Run, block: Strip, depth: Depth, space: SSAValue | None, read: _Reader
    ) -> None:
        b, product, tuning = self.b, self.product, self.tuning
        for first_row in b.range(run.start, run.stop, run.height, unrolled=tuning.unrolled):
            rows = run.rows(b, first_row)
            for column, panel in self._panels(block, depth, space):
                spans = [span._replace(start=b.add(column, span.start)) for span in panel.spans]
                multiply_tile(b, product, rows, spans, depth, partial(read, panel), tuning)
