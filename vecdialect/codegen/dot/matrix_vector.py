"""Matrix times vector. Each element of the matrix is used once, so the kernels follow its order in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.block_panel import multiply_in_tiles
from vecdialect.codegen.dot.blocks import product_work
from vecdialect.codegen.dot.copies import row_major_copy
from vecdialect.codegen.dot.dot_products import Dot, dot_for
from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiling import SUMS_IN_FLIGHT, Tuning, power_of_two_above, power_of_two_below
from vecdialect.codegen.overlap import Placement, element_address
from vecdialect.codegen.tasks import shared_range
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, lane_count
from vecdialect.rewriting.builder import Builder, Index

# Aligning a row costs one more step, which a shorter row does not repay.
_MIN_ALIGNED_STEPS = 8
# Beyond the second-level cache, a few prefetched rows, read a cache line at a step, are quickest.
_DISTANT_ROWS = 4
_PREFETCH_BYTES = 512


def multiply_column_major(b: Builder, product: Product, tuning: Tuning) -> None:
    """y = Σ x[k] · column k: a matrix product whose tiles are one row high, with the matrix as its panels."""
    multiply_in_tiles(b, product.transposed(), tuning)


def multiply_row_major(b: Builder, product: Product, tuning: Tuning) -> None:
    """y[i] = row i · x, for several rows at once. With one row, this is the scalar product."""
    if (dot := dot_for(product, tuning)) is not None:
        product = replace(product, lhs=dot.narrowed(product.lhs), rhs=dot.narrowed(product.rhs))
    matrix, vector = product.lhs, product.rhs.transposed()
    if not vector.is_row_major:
        copy = row_major_copy(b, vector, tuning.lanes_for(vector.element))
        product = replace(product, rhs=copy.transposed())
    height = tuning.tile_rows or (_DISTANT_ROWS if _is_distant(matrix, tuning) else SUMS_IN_FLIGHT)
    full = b.round_down(matrix.rows, height)
    rest = b.sub(matrix.rows, full)
    runs = [(0, full, height), (full, matrix.rows, max(rest, 1) if isinstance(rest, int) else 1)]
    for start, stop, count in runs:
        work, threads = product_work(b, count, 1, matrix.columns), tuning.threads if count == height else 1
        for first in shared_range(b, (start, stop, count), work, threads):
            _multiply_rows(b, product, first, count, tuning, dot)


def _is_distant(matrix: Matrix, tuning: Tuning) -> bool:
    return matrix.is_static and matrix.may_exceed(tuning.target.l2_bytes)


def _multiply_rows(
    b: Builder, product: Product, first: Index, count: int, tuning: Tuning, dot: Dot | None
) -> None:
    matrix, vector = product.lhs, product.rhs.transposed()
    element, length = matrix.element, matrix.columns
    register = tuning.lanes_for(element)
    # Sums take half of the registers, if the rows are long enough to repay adding them up.
    is_short = not isinstance(length, int) or length < _MIN_ALIGNED_STEPS * 2 * register
    vectors = min(4, -(-(SUMS_IN_FLIGHT if is_short else tuning.target.registers // 2) // count))
    prefetches = _is_distant(matrix, tuning) and count == _DISTANT_ROWS
    if prefetches:
        vectors = max(1, CACHE_LINE // (register * storage_bytes(element)))
    # Integers are added in one cycle, and a load is extended for free only into a single register.
    lanes = register * power_of_two_below(tuning.tile_vectors or (1 if dot else vectors))
    if isinstance(length, int):
        lanes = min(lanes, power_of_two_above(length))
    rows = [b.add(first, offset) for offset in range(count)]
    multiply_add = dot.multiply_add if dot else partial(Builder.multiply_add, fused=tuning.fuses(element))
    ways = dot.ways if dot else 1

    def step(position: Index, sums: Sequence[SSAValue], mask: SSAValue | None = None) -> list[SSAValue]:
        factor = vector.read(b, 0, position, lanes, mask)
        for row in rows if prefetches and mask is None else ():
            matrix.prefetch(
                b, row, b.add(position, _PREFETCH_BYTES // storage_bytes(matrix.conversion.types[0]))
            )
        return [
            multiply_add(b, matrix.read(b, row, position, lanes, mask), factor, total)
            for row, total in zip(rows, sums)
        ]

    sums = [b.broadcast(b.constant(0, product.result.element), lanes // ways)] * count
    start: Index = 0
    is_long = not isinstance(length, int) or length >= _MIN_ALIGNED_STEPS * lanes
    if is_long and (skew := _misalignment(b, matrix, lanes)) != 0:
        # A load that crosses a cache line costs two, so start before the row, at an aligned address.
        start = b.sub(lanes, skew)
        sums = step(b.sub(0, skew), sums, b.mask_between(skew, b.add(skew, length), lanes))
    stop = b.add(start, b.round_down(b.max(b.sub(length, start), 0), lanes))
    sums = b.fold(start, stop, lanes, sums, step)
    if stop != length:
        sums = step(stop, sums, b.mask(b.sub(length, stop), lanes))

    result, span = product.transposed(), Span(first, count)
    totals = sum_each(b, sums, register // ways)
    result.result.store(b, b.plus(result.start(b, 0, span), totals), 0, span)


def _misalignment(b: Builder, matrix: Matrix, lanes: int) -> Index:
    """How many elements past a multiple of `lanes` the rows start in memory, or 0 if they differ."""
    if matrix.converts or matrix.row_stride == DYNAMIC or matrix.row_stride % lanes:
        return 0
    placement = Placement.of(b, matrix.buffer)
    offset = reduce(b.add, map(b.mul, matrix.origin, placement.strides), placement.offset)
    first = b.div(element_address(b, matrix.buffer, offset), storage_bytes(matrix.element))
    return b.sub(first, b.round_down(first, lanes))


def sum_each(b: Builder, vectors: Sequence[SSAValue], register: int) -> SSAValue:
    """A vector whose lane i is the sum of the lanes of `vectors[i]`, which number a power of two.

    Each round adds the two halves of every partial sum, and fills the lanes that this frees from another
    vector. Pairing lanes half a vector apart makes the result the same for any rotation of the lanes,
    so it does not depend on where the rows were aligned.
    """
    count = len(vectors)
    padded = power_of_two_above(count)
    sums: list[SSAValue] = [*vectors, *[vectors[-1]] * (padded - count)]
    group = lane_count(sums[0].type)
    while group > register:
        sums = [_halved(b, vector, group) for vector in sums]
        group //= 2
    while group > 1:
        if len(sums) == 1:
            sums = [_halved(b, sums[0], group)]
        else:
            half = len(sums) // 2
            sums = [_merged(b, low, high, group) for low, high in zip(sums[:half], sums[half:])]
        group //= 2
    # With more vectors than lanes, several are left, and vector j holds the sums j, j + len(sums), ...
    while len(sums) > 1:
        half, lanes = len(sums) // 2, lane_count(sums[0].type)
        interleaved = [lane + side for lane in range(lanes) for side in (0, lanes)]
        sums = [b.shuffle(low, high, interleaved) for low, high in zip(sums[:half], sums[half:])]
    return sums[0] if count == padded else b.shuffle(sums[0], sums[0], range(count))


def _halved(b: Builder, vector: SSAValue, group: int) -> SSAValue:
    """Each group of lanes becomes the sum of its halves."""
    half = group // 2
    low = [lane for lane in range(lane_count(vector.type)) if not lane & half]
    return b.plus(b.shuffle(vector, vector, low), b.shuffle(vector, vector, [lane + half for lane in low]))


def _merged(b: Builder, low: SSAValue, high: SSAValue, group: int) -> SSAValue:
    """Each group of lanes becomes the sum of its halves in `low`, then the sum of its halves in `high`."""
    half, lanes = group // 2, lane_count(low.type)
    in_place = [lanes + lane if lane & half else lane for lane in range(lanes)]
    crossed = [lanes + lane - half if lane & half else lane + half for lane in range(lanes)]
    return b.plus(b.shuffle(low, high, in_place), b.shuffle(low, high, crossed))
