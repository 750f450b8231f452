"""The tile builder: one block of a product, summed in registers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from xdsl.ir import SSAValue

from vecdialect.codegen.builder import Builder, Condition, Index
from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiling import Tuning

# A tile with no more multiply-adds than this has no loop.
_MAX_UNROLLED = 64

PanelRow = Callable[[Index], list[SSAValue]]
"""Gives the vectors of the row of rhs for a step, under a tile's columns."""


@dataclass(frozen=True)
class Depth:
    """The steps of the sum that one pass over the result adds."""

    start: Index
    steps: Index
    is_first: Condition


def multiply_tile(
    b: Builder,
    product: Product,
    rows: Sequence[Index],
    spans: Sequence[Span],
    depth: Depth,
    rhs_row: PanelRow,
    tuning: Tuning,
) -> None:
    """result[rows, spans] += lhs[rows, depth] · rhs[depth, spans], as one outer product for each step.

    Every load comes before the first store, so rows may repeat and spans may overlap.
    """
    result, fused = product.result, tuning.fuses(product.result.element)
    cells = [(row, span) for row in rows for span in spans]

    def from_addend() -> list[SSAValue]:
        return [product.start(b, *cell) for cell in cells]

    def from_result() -> list[SSAValue]:
        return [result.load(b, *cell) for cell in cells]

    def add_outer_product(step: Index, sums: Sequence[SSAValue]) -> list[SSAValue]:
        vectors, pending, updated = rhs_row(step), iter(sums), list[SSAValue]()
        for row in rows:
            factor = b.broadcast(product.lhs.at(b, row, b.add(depth.start, step)), spans[0].lanes)
            updated += [b.multiply_add(factor, vector, next(pending), fused=fused) for vector in vectors]
        return updated

    is_short = isinstance(depth.steps, int) and depth.steps * len(cells) <= _MAX_UNROLLED
    sums = from_result() if product.addend == result else b.branch(depth.is_first, from_addend, from_result)
    sums = b.fold(0, depth.steps, 1, sums, add_outer_product, unrolled=tuning.unrolled or is_short)
    if (tail := product.tail) is not None:
        sums = [tail(b, total, partial(_load, b, *cell)) for total, cell in zip(sums, cells)]
    for total, cell in zip(sums, cells):
        result.store(b, total, *cell)


def _load(b: Builder, row: Index, span: Span, matrix: Matrix) -> SSAValue:
    return matrix.load(b, row, span)
