"""The last columns of a product, where they would leave lanes idle or make each multiply-add wait for a load.

The lanes are filled from the sum instead. With `ways` = 2, a vector of sums holds two for each column,

    rhs      b[k][0]  b[k+1][0]  b[k][1]  b[k+1][1]  ...        interleaved once, while it is packed
    lhs      a[i][k]  a[i][k+1]  a[i][k]  a[i][k+1]  ...        a broadcast of two adjacent elements

so one step does the work of two. Neighbouring lanes are added at the end.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.blocks import product_work
from vecdialect.codegen.dot.copies import row_major_copy
from vecdialect.codegen.dot.matrices import Product, Span
from vecdialect.codegen.dot.tiles import add_outer_products
from vecdialect.codegen.dot.tiling import SUMS_IN_FLIGHT, Tuning, power_of_two_below, row_runs
from vecdialect.codegen.tasks import shared_range
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import lane_count
from vecdialect.rewriting.builder import Builder, Index, Values

# Costs count the slots of a multiply-add unit. Loads seldom reach their peak rate.
_LOAD_COST = 1.25
_SETUP_COST = 40
# The model is rough, so a plan must promise this share of the plain kernel's time or less.
_WORTHWHILE = 0.97


class Narrow(NamedTuple):
    """A plan for the last `columns` columns."""

    columns: int
    ways: int
    lanes: int

    @property
    def vectors(self) -> int:
        return -(-self.columns * self.ways // self.lanes)

    @property
    def spans(self) -> list[Span]:
        """They cover the columns, and each is a whole number of vectors of sums."""
        least = self.lanes // self.ways
        if self.columns < least:
            return [Span(0, least, self.columns)]
        spans, start, left = list[Span](), 0, self.vectors * least
        while left:
            width = power_of_two_below(min(left, self.lanes, self.columns))
            spans.append(Span(min(start, self.columns - width), width))
            start, left = start + width, left - width
        return spans


def plan_narrow(product: Product, tuning: Tuning) -> Narrow | None:
    """The cheapest way to treat the last columns of a row-major product, if it beats the plain kernel."""
    lhs, element, target = product.lhs, product.result.element, tuning.target
    rows, columns, steps = lhs.rows, product.result.columns, lhs.columns
    if not (isinstance(columns, int) and isinstance(steps, int) and lhs.is_row_major) or lhs.converts:
        return None
    if tuning.pack is False or tuning.tile_vectors or tuning.block_depth:
        return None
    lanes, rows = tuning.lanes_for(element), rows if isinstance(rows, int) else 4 * SUMS_IN_FLIGHT

    def row_cost(vectors: int, steps: int) -> float:
        if not vectors:
            return 0
        height = min(rows, tuning.rows_for(min(vectors, tuning.vectors_for(rows)), lhs))
        return steps * max(vectors, _LOAD_COST * (1 + vectors / height), SUMS_IN_FLIGHT / height)

    def cost(plan: Narrow) -> float:
        turns = -(-steps // plan.ways)
        packing = turns * plan.vectors * (plan.ways.bit_length() + 2) + _SETUP_COST
        others = row_cost((columns - plan.columns) // lanes, steps)
        # A second pass over a large lhs waits for memory.
        waiting = steps if others and lhs.may_exceed(target.l2_bytes // 2) else 0
        return others + max(row_cost(plan.vectors, turns), waiting) + 4 * plan.vectors + packing / rows

    plans = [
        plan
        for plan in _plans(columns, steps, lanes)
        if plan.vectors <= target.registers // 6 + 1
        and steps * plan.columns * storage_bytes(element) <= target.l2_bytes // 2
    ]
    best = min(plans, key=cost, default=None)
    return best if best and cost(best) <= _WORTHWHILE * row_cost(-(-columns // lanes), steps) else None


def _plans(columns: int, steps: int, lanes: int) -> Iterator[Narrow]:
    for width in range(columns % lanes or lanes, min(columns, 3 * lanes) + 1, lanes):
        for power in range(1, min(lanes, steps).bit_length()):
            yield Narrow(width, 1 << power, lanes)


def multiply_narrow(b: Builder, product: Product, plan: Narrow, tuning: Tuning) -> None:
    """Emit `product`, which has just the plan's columns."""
    lhs, result, (_, ways, lanes) = product.lhs, product.result, plan
    assert isinstance(lhs.columns, int)
    turns, left_over = divmod(lhs.columns, ways)
    packed = _pack(b, product, plan, turns, left_over)
    zeros = b.broadcast(b.constant(0, result.element), ways)

    def rhs(turn: Index) -> Values:
        return [b.load(packed, [turn, vector * lanes], lanes) for vector in range(plan.vectors)]

    def factor(row: Index, turn: Index) -> SSAValue:
        group = lhs.load(b, row, Span(b.mul(turn, ways), ways))
        return b.shuffle(group, group, [lane % ways for lane in range(lanes)])

    def last_factor(row: Index, _: Index) -> SSAValue:
        group = lhs.load(b, row, Span(b.sub(lhs.columns, ways), ways))
        return b.shuffle(group, zeros, [ways - left_over + lane % ways for lane in range(lanes)])

    for run in row_runs(result.rows, tuning.rows_for(plan.vectors, lhs)):
        work = product_work(b, run.height, plan.columns, lhs.columns)
        for first in shared_range(b, run, work, tuning.threads):
            rows = run.rows(b, first)
            sums = [b.broadcast(b.constant(-0.0, result.element), lanes)] * (len(rows) * plan.vectors)
            sums = add_outer_products(b, sums, rows, turns, factor, rhs, tuning)
            if left_over:
                sums = add_outer_products(b, sums, rows, 1, last_factor, lambda _: rhs(turns), tuning)
            cells, pending = [(row, span) for row in rows for span in plan.spans], iter(sums)
            totals = [
                _add_neighbours(b, list(islice(pending, x.lanes * ways // lanes)), ways) for _, x in cells
            ]
            totals = [b.plus(product.start(b, *cell), total) for cell, total in zip(cells, totals)]
            for total, cell in zip(totals, cells):
                result.store(b, total, *cell)


def _pack(b: Builder, product: Product, plan: Narrow, turns: int, left_over: int) -> SSAValue:
    """rhs with each `ways` rows interleaved. The last of them are made up with zeros."""
    rhs, (_, ways, lanes) = product.rhs, plan
    if not rhs.is_row_major:
        rhs = row_major_copy(b, rhs, lanes)
    packed = b.scratch(rhs.element, [turns + bool(left_over), plan.vectors * lanes])

    def pack_turn(turn: Index, count: int) -> None:
        vectors: list[SSAValue] = []
        for span in plan.spans:
            rows = [rhs.load(b, b.add(b.mul(turn, ways), offset), span) for offset in range(count)]
            rows += [b.broadcast(b.constant(0, rhs.element), span.lanes)] * (ways - count)
            vectors += _interleave(b, rows, lanes)
        for number, vector in enumerate(vectors):
            b.store(vector, packed, [turn, number * lanes])

    for turn in b.range(0, turns):
        pack_turn(turn, ways)
    if left_over:
        pack_turn(turns, left_over)
    return packed


def _interleave(b: Builder, rows: Values, lanes: int) -> Values:
    """Lane 0 of each row, then lane 1 of each, and so on, in vectors of at most `lanes` lanes."""
    if len(rows) == 1:
        return rows
    vectors: list[SSAValue] = []
    for even, odd in zip(_interleave(b, rows[::2], lanes), _interleave(b, rows[1::2], lanes)):
        width = lane_count(even.type)
        picks = [lane + side for lane in range(width) for side in (0, width)]
        vectors += [
            b.shuffle(even, odd, picks[start : start + lanes]) for start in range(0, 2 * width, lanes)
        ]
    return vectors


def _add_neighbours(b: Builder, vectors: Values, ways: int) -> SSAValue:
    """One lane for each `ways` adjacent lanes of `vectors`, which are no more than `ways`."""
    for _ in range(ways.bit_length() - 1):
        count = lane_count(vectors[0].type) * min(2, len(vectors))
        pairs = zip(vectors[::2], vectors[1::2] or vectors)
        vectors = [b.plus(*(b.shuffle(*pair, range(side, count, 2)) for side in (0, 1))) for pair in pairs]
    return vectors[0]
