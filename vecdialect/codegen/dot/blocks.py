"""Cuts a large product into blocks of its rows or of its columns, which threads compute at once.

No sum is split, and the number of threads changes no bit of the result: a tile adds its products in ascending
order, or else its code is the same for any block. Each block packs the part of rhs that it reads. So blocks
of columns repeat no work and may be many, while blocks of rows are few, and can be made equal.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from vecdialect.codegen.dot.matrices import Product
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.codegen.tasks import ACCESS_WORK, TASKS_PER_THREAD, Cut, cuts_for, is_small
from vecdialect.rewriting.builder import Builder, Condition, Index

# A block with fewer rows would spend much of its time on packing. From the second number on, that is slight.
_LEAST_ROWS, _AMPLE_ROWS = 24, 256
_LEAST_UNPACKED_ROWS = 4
# With so many panels for each thread, it matters little that they do not divide evenly.
_AMPLE_PANELS = 16
_USUAL_STEPS = 64


def product_work(b: Builder, rows: Index, columns: Index, steps: Index) -> Index:
    results = b.mul(rows, columns)
    elements = b.add(b.mul(b.add(rows, columns), steps), results)
    return b.add(b.mul(results, steps), b.mul(elements, ACCESS_WORK))


def blocks(b: Builder, product: Product, tuning: Tuning) -> Iterator[tuple[Product, Tuning]]:
    """A parallel loop over the blocks of a product whose result is not column-major."""
    sizes = rows, columns = product.result.rows, product.result.columns
    steps, panel = product.lhs.columns, tuning.lanes_for(product.result.element) * tuning.vectors_for(rows)
    if isinstance(rows, int) and isinstance(columns, int):
        # The kernel is tuned to the sizes of a block, so those are fixed while compiling.
        steps = steps if isinstance(steps, int) else _USUAL_STEPS
        if is_small(product_work(b, *sizes, steps)) or (rows < 2 * _LEAST_ROWS and columns < 2 * panel):
            yield product, tuning
            return
        tuning = replace(tuning, reassociates=False)
    if tuning.threads == 1:
        yield product, tuning
        return
    work, most = product_work(b, *sizes, steps), TASKS_PER_THREAD * tuning.threads
    row_cut, column_cut = cuts_for(b, work, most, sizes, partial(_cuts, b, product, panel, tuning.threads))
    for task in b.tasks(b.max(row_cut.count, column_cut.count)):
        for some_rows in _block(b, product.transposed(), row_cut, task):
            for block in _block(b, some_rows.transposed(), column_cut, task):
                yield block, tuning


def _cuts(b: Builder, product: Product, panel: int, threads: int, wanted: Index) -> list[Cut]:
    rows, columns = product.result.rows, product.result.columns
    by_columns, rounds = _prefers_columns(b, product, panel, threads), b.div(rows, threads * _AMPLE_ROWS)
    least = b.select(b.equal(columns, 1), _LEAST_UNPACKED_ROWS, _LEAST_ROWS)
    row_blocks = b.min(b.min(wanted, b.mul(b.max(rounds, 1), threads)), b.max(b.div(rows, least), 1))
    return [
        Cut.of(b, rows, b.select(by_columns, 1, row_blocks)),
        Cut.of(b, columns, b.select(by_columns, wanted, 1), panel),
    ]


def _prefers_columns(b: Builder, product: Product, panel: int, threads: int) -> Condition:
    lhs, rows, columns = product.lhs, product.result.rows, product.result.columns
    if isinstance(rows, int) != isinstance(columns, int):  # a static size stays static
        return isinstance(rows, int)
    row_blocks, panels = b.div(rows, _LEAST_ROWS), b.div(columns, panel)
    has_few_rows = b.less(row_blocks, b.min(panels, threads))
    # Each block of columns would make its own copy of such an lhs.
    is_read_in_place = lhs.is_row_major and not lhs.converts
    return b.either(has_few_rows, b.both(is_read_in_place, b.less(threads * _AMPLE_PANELS - 1, panels)))


def _block(b: Builder, product: Product, cut: Cut, task: Index) -> Iterator[Product]:
    """The columns of one task. If their number is static, a last block that differs has code of its own."""
    columns = product.result.columns
    if cut.count == 1 or (isinstance(columns, int) and not isinstance(cut.count, int)):
        yield product
        return
    last = b.sub(cut.count, 1)
    start, rest = b.mul(b.min(task, last), cut.block), b.sub(columns, b.mul(last, cut.block))
    if rest == cut.block:
        yield product.columns(b, start, rest)
    elif not isinstance(rest, int):
        yield product.columns(b, start, b.select(b.less(task, last), cut.block, rest))
    else:
        for is_taken, length in ((b.less(task, last), cut.block), (b.equal(task, last), rest)):
            for _ in b.when(is_taken):
                yield product.columns(b, start, length)
