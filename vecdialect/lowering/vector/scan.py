"""Scans. Floats are added and multiplied in the order in which the interpreter combines them."""

from collections.abc import Iterator
from itertools import accumulate

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike
from vecdialect.ir.types import (
    element_of,
    is_float,
    is_scalable,
    lane_count,
    rank_of,
    row_length,
    scalable_of,
    shape_of,
)
from vecdialect.lowering.vector.pieces import block_lanes
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.numbers import can_combine, combined, neutral
from vecdialect.rewriting.rows import assembled, from_rows, positions, row_positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse, part_at, reshaped, spread, transposed


def _partners(lanes: int, block: int) -> Iterator[list[int | None]]:
    """For each step, the earlier lane that each lane takes in.

    Lanes shift within a block, which is the cheapest shuffle. Then each second run of blocks takes the
    total of the run before it.
    """
    for distance in (1 << step for step in range((lanes - 1).bit_length())):
        if distance < block:
            yield [i - distance if i % block >= distance else None for i in range(lanes)]
        else:
            yield [i - i % distance - 1 if i & distance else None for i in range(lanes)]


@rule(priority=1)
def associative_scan_to_shuffles(op: ops.ScanOp) -> Rewritten:
    """scan(x) along rows of n lanes = log₂ n times, x ∘ shuffle(x, the neutral element)"""
    kind, type = op.kind.data, op.source.type
    element, lanes, is_sum = element_of(type), row_length(type), kind in (Kind.ADD, Kind.MUL, Kind.XOR)
    if op.axis != rank_of(type) - 1 or is_scalable(type) or (is_sum and is_float(element)):
        return None
    # Many short rows are better transposed, and combined with each other.
    if lanes < 4 or lane_count(type) > lanes * lanes or not can_combine(kind, type):
        return None
    block, rows = block_lanes(type), list[SSAValue]()
    for at in row_positions(type):
        row = part_at(op.source, at)
        if not op.inclusive.value.data:
            first = spread(part_at(op.initial_value, at), row.type)
            row = ops.ShuffleOp(row, first, [lanes, *range(lanes - 1)]).result
        for partners in _partners(lanes, block):
            picks = [lanes + i if partner is None else partner for i, partner in enumerate(partners)]
            row = combined(kind, ops.ShuffleOp(row, neutral(kind, row.type) if is_sum else row, picks), row)
        rows.append(row)
    totals = [part_at(row, [lanes - 1]) for row in rows]
    return [from_rows(type, rows), ops.FromElementsOp(totals, op.initial_value.type)]


@rule
def scan_to_steps(op: ops.ScanOp) -> Rewritten:
    """scan(x)[i] = scan(x)[i - 1] ∘ x[i]; an exclusive scan starts at the initial value and uses x[i - 1]"""
    if scalable_of(op.source.type)[op.axis]:
        return None
    if shape_of(op.source.type)[op.axis] == 1 and not op.inclusive.value.data:
        return [reshaped(op.initial_value, op.source.type), op.initial_value]
    order = [op.axis, *(axis for axis in range(rank_of(op.source.type)) if axis != op.axis)]
    source, inclusive = transposed(op.source, order), bool(op.inclusive.value.data)
    count = shape_of(source.type)[0]
    slices = [part_at(source, (i,)) for i in range(count if inclusive else count - 1)]
    if not inclusive:
        slices.insert(0, reshaped(op.initial_value, slices[0].type))
    totals = list(accumulate(slices, lambda total, next: combined(op.kind.data, total, next)))
    result = assembled(source.type, zip(positions([count]), totals))
    return [transposed(result, inverse(order)), spread(totals[-1], op.initial_value.type)]


@rule
def scalable_scan_to_loop(op: ops.ScanOp) -> Rewritten:
    """scan(x) along scalable rows = for each row, a loop over its vscale * n lanes"""
    type, is_inclusive = op.source.type, bool(op.inclusive.value.data)
    if not scalable_of(type)[op.axis]:
        return None
    b = Builder(op)
    count = b.mul(b.placed(ops.VscaleOp()), row_length(type))

    def scanned(row: SSAValue, first: SSAValue) -> Values:
        def advance(lane: Index, state: Values) -> list[ValueLike]:
            total = combined(op.kind.data, state[1], part_at(row, [lane if is_inclusive else b.sub(lane, 1)]))
            return [ops.InsertOp(total, state[0], [lane]), total]

        return b.fold(1, count, 1, [spread(first, row.type), first], advance)

    results: list[Values] = []
    for at in row_positions(type):
        row = b.placed(part_at(op.source, at))
        results.append(scanned(row, part_at(row, [0]) if is_inclusive else part_at(op.initial_value, at)))
    rows, totals = zip(*results)
    return b.replacement(from_rows(type, rows), ops.FromElementsOp(totals, op.initial_value.type))
