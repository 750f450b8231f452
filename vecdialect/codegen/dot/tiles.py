"""The tile builder: one block of a product, summed in registers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiling import SUMS_IN_FLIGHT, Tuning
from vecdialect.ir.types import element_of, lane_count
from vecdialect.rewriting.builder import Builder, Condition, Index, Values

# A tile with no more multiply-adds than this has no loop.
_MAX_UNROLLED = 64

PanelRow = Callable[[Index], Values]
"""Gives the vectors of rhs that lie under a tile at one step of the sum."""

Factor = Callable[[Index, Index], SSAValue]
"""Gives the vector of lhs for one row and one step."""


@dataclass(frozen=True)
class Depth:
    """The steps of the sum that one pass over the result adds."""

    start: Index
    steps: Index
    is_first: Condition


def add_outer_products(
    b: Builder,
    sums: Values,
    rows: Sequence[Index],
    steps: Index,
    lhs: Factor,
    rhs: PanelRow,
    tuning: Tuning,
    multiply_add: Callable[..., SSAValue] = Builder.multiply_add,
) -> Values:
    """sums[i][j] += lhs(rows[i], step) · rhs(step)[j], for each step. The sums are listed row by row."""
    element = element_of(sums[0].type)
    fused = tuning.fuses(element)

    def add_one(step: Index, sums: Values) -> Values:
        vectors, pending, updated = rhs(step), iter(sums), list[SSAValue]()
        for row in rows:
            factor = lhs(row, step)
            updated += [multiply_add(b, factor, vector, next(pending), fused=fused) for vector in vectors]
        return updated

    if tuning.unrolled or (isinstance(steps, int) and steps * len(sums) <= _MAX_UNROLLED):
        return b.fold(0, steps, 1, sums, add_one, unrolled=True)
    count, copies = len(sums), SUMS_IN_FLIGHT // len(sums)
    if copies < 2 or not tuning.reassociates:
        return b.fold(0, steps, 1, sums, add_one)

    # So few sums would wait for each other, so copies of them take turns.
    def add_turn(step: Index, copied: Values) -> Values:
        turns = (add_one(b.add(step, turn), copied[turn * count :][:count]) for turn in range(copies))
        return list(chain.from_iterable(turns))

    zeros = b.broadcast(b.constant(-0.0, element), lane_count(sums[0].type))
    full = b.round_down(steps, copies)
    copied = b.fold(0, full, copies, [*sums, *[zeros] * (count * (copies - 1))], add_turn)
    return b.fold(full, steps, 1, [reduce(b.plus, copied[at::count]) for at in range(count)], add_one)


def multiply_tile(
    b: Builder,
    product: Product,
    rows: Sequence[Index],
    spans: Sequence[Span],
    depth: Depth,
    rhs_row: PanelRow,
    tuning: Tuning,
) -> None:
    """result[rows, spans] += lhs[rows, depth] · rhs[depth, spans]

    Every load comes before the first store, so rows may repeat and spans may overlap.
    """
    result = product.result
    cells = [(row, span) for row in rows for span in spans]

    def from_addend() -> Values:
        return [product.start(b, *cell) for cell in cells]

    def from_result() -> Values:
        return [result.load(b, *cell) for cell in cells]

    def factor(row: Index, step: Index) -> SSAValue:
        return b.broadcast(product.lhs.at(b, row, b.add(depth.start, step)), spans[0].lanes)

    sums = from_result() if product.starts_from_result else b.branch(depth.is_first, from_addend, from_result)
    sums = add_outer_products(b, sums, rows, depth.steps, factor, rhs_row, tuning, product.multiply_add)
    if (tail := product.tail) is not None:
        sums = [tail(b, total, partial(_load, b, *cell)) for total, cell in zip(sums, cells)]
    for total, cell in zip(sums, cells):
        result.store(b, total, *cell)


def _load(b: Builder, row: Index, span: Span, matrix: Matrix) -> SSAValue:
    return matrix.load(b, row, span)
