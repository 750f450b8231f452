"""Copies of a matrix into the order and the element type that a kernel reads quickly."""

from collections.abc import Iterator, Sequence

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.matrices import Matrix, Span
from vecdialect.codegen.dot.tiling import power_of_two_below
from vecdialect.rewriting.builder import Builder, Index

# A square block takes a register for each row, and n log n shuffles.
_MAX_BLOCK = 16
# A matrix that turns out smaller than a block is copied an element at a time.
_DYNAMIC_BLOCK = 8


def padded_length(b: Builder, length: Index, lanes: int) -> Index:
    """An odd number of vectors, which spreads rows of that length over the sets of the cache."""
    return b.add(b.round_down(b.add(length, lanes - 1), 2 * lanes), lanes)


def row_major_copy(b: Builder, matrix: Matrix, lanes: int) -> Matrix:
    """A copy in scratch memory, whose rows are aligned."""
    pitch = padded_length(b, matrix.columns, lanes)
    copy = Matrix.of(b, b.scratch(matrix.element, [matrix.rows, pitch]), shape=(matrix.rows, matrix.columns))
    copy_matrix(b, matrix, copy, lanes)
    return copy


def copy_matrix(b: Builder, source: Matrix, target: Matrix, lanes: int) -> None:
    """`target` is row-major. Nothing outside either matrix is touched."""
    sizes = (source.columns,) if source.is_row_major else (source.rows, source.columns)
    side = min(lanes, _MAX_BLOCK, *(size if isinstance(size, int) else _DYNAMIC_BLOCK for size in sizes))
    if side < 2 or not (source.is_row_major or source.is_column_major):
        _copy_scalars(b, source, target)
        return
    side = power_of_two_below(side)
    is_narrow = b.either(b.less(sizes[0], side), b.less(sizes[-1], side))
    copy_vectors = _copy_rows if source.is_row_major else _copy_blocks
    b.branch(
        is_narrow,
        lambda: _copy_scalars(b, source, target) or (),
        lambda: copy_vectors(b, source, target, side) or (),
    )


def _copy_scalars(b: Builder, source: Matrix, target: Matrix) -> None:
    for row, column in b.nest([source.rows, source.columns]):
        target.put(b, source.at(b, row, column), row, column)


def _starts(b: Builder, size: Index, side: int) -> Iterator[Index]:
    """Where the blocks that cover `size` start. The last steps back, and copies some elements again."""
    for start in b.range(0, size, side):
        yield start if isinstance(size, int) and size % side == 0 else b.min(start, b.sub(size, side))


def _copy_rows(b: Builder, source: Matrix, target: Matrix, lanes: int) -> None:
    for row in b.range(0, source.rows):
        for column in _starts(b, source.columns, lanes):
            target.store(b, source.load(b, row, Span(column, lanes)), row, Span(column, lanes))


def _copy_blocks(b: Builder, source: Matrix, target: Matrix, side: int) -> None:
    flipped = source.transposed()
    for column in _starts(b, source.columns, side):
        for row in _starts(b, source.rows, side):
            block = [flipped.load(b, b.add(column, offset), Span(row, side)) for offset in range(side)]
            for offset, vector in enumerate(transpose_block(b, block)):
                target.store(b, vector, b.add(row, offset), Span(column, side))


def transpose_block(b: Builder, rows: Sequence[SSAValue]) -> list[SSAValue]:
    """The columns of a square block whose side is a power of two.

    Each round exchanges one bit of the row number with the same bit of the lane number.
    """
    block, side = list(rows), len(rows)
    for bit in (1 << place for place in range(side.bit_length() - 1)):
        low = [side + lane - bit if lane & bit else lane for lane in range(side)]
        high = [pick + bit for pick in low]
        block = [
            b.shuffle(block[row & ~bit], block[row | bit], high if row & bit else low) for row in range(side)
        ]
    return block
