"""Which flat vectors are matrices, and of what shape.

A matrix is a number of *lines* of adjacent elements: its columns, or its rows if the layout is row-major.
Seen as lines, a column-major matrix is the row-major form of its transpose. Since (A·B)ᵀ = Bᵀ·Aᵀ, exchanging
the factors of each product is all that the layout changes.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.dot.elements import fills_lanes
from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects.llvm import LoadOp, MatrixMultiplyOp, MatrixStoreOp, MatrixTransposeOp, StoreOp
from vecdialect.dialects.llvm.matrix import MatrixOp, OnOneMatrix
from vecdialect.ir.constants import bits_of
from vecdialect.ir.internals import defining_op, operands_of, users_of
from vecdialect.ir.types import element_of, is_vector


class Grid(NamedTuple):
    lines: int
    length: int

    def transposed(self) -> "Grid":
        return Grid(self.length, self.lines)


class Shaped(NamedTuple):
    """A flat vector, taken as a matrix. Two users may take one vector differently."""

    value: SSAValue
    grid: Grid


def _is_plain_access(op: Operation) -> bool:
    """Whether `op` is an `llvm.load` or `llvm.store` that may be done a line at a time."""
    if not isinstance(op, LoadOp | StoreOp) or not op.properties.keys() <= {"alignment", "ordering"}:
        return False
    ordering, moved = op.properties.get("ordering"), op.result if isinstance(op, LoadOp) else op.value
    return not (ordering and bits_of(ordering)) and fills_lanes(element_of(moved.type))


def _follows_its_neighbours(op: Operation) -> bool:
    if isinstance(op, Elementwise):
        return is_vector(op.results[0].type)
    return _is_plain_access(op)


class Shapes:
    """The grid of each op to lower: that of its results, or of what it stores."""

    def __init__(self, intrinsics: Sequence[MatrixOp], *, row_major: bool, propagate: bool) -> None:
        self.row_major = row_major
        self.grids: dict[Operation, Grid] = {op: self._own_grid(op) for op in intrinsics}
        if propagate:
            self._propagate()

    def _grid(self, rows: int, columns: int) -> Grid:
        return Grid(rows, columns) if self.row_major else Grid(columns, rows)

    def rows_and_columns(self, grid: Grid) -> tuple[int, int]:
        return grid if self.row_major else grid.transposed()

    def _own_grid(self, op: MatrixOp) -> Grid:
        if isinstance(op, MatrixMultiplyOp):
            return self._grid(op.sizes[0], op.sizes[2])
        assert isinstance(op, OnOneMatrix)
        grid = self._grid(*op.shape)
        return grid.transposed() if isinstance(op, MatrixTransposeOp) else grid

    def inputs(self, op: Operation) -> list[Shaped]:
        """The matrices that `op` takes. Line `i` of a product is Σₖ first[i][k] * second[k]."""
        grid = self.grids[op]
        if isinstance(op, MatrixMultiplyOp):
            depth = op.sizes[1]
            first, second = (op.lhs, op.rhs) if self.row_major else (op.rhs, op.lhs)
            return [Shaped(first, Grid(grid.lines, depth)), Shaped(second, Grid(depth, grid.length))]
        if isinstance(op, MatrixTransposeOp):
            return [Shaped(op.matrix, grid.transposed())]
        return [Shaped(value, grid) for value in operands_of(op) if is_vector(value.type)]

    def source_of(self, matrix: Shaped) -> Operation | None:
        """The op that gives `matrix` in just that shape."""
        op = defining_op(matrix.value)
        return op if op is not None and self.grids.get(op) == matrix.grid else None

    def _forward(self, op: Operation) -> Iterator[tuple[Operation | None, Grid]]:
        return ((user, self.grids[op]) for result in op.results for user in users_of(result))

    def _backward(self, op: Operation) -> Iterator[tuple[Operation | None, Grid]]:
        return ((defining_op(value), grid) for value, grid in self.inputs(op))

    def _propagate(self) -> None:
        """An op keeps the first shape that reaches it. Where another is wanted, its lanes are reshaped."""
        fresh = list(self.grids)
        while fresh:
            count = len(fresh)
            for neighbours in (self._forward, self._backward):
                for op in fresh:  # which grows meanwhile
                    for other, grid in neighbours(op):
                        if other is not None and other not in self.grids and _follows_its_neighbours(other):
                            self.grids[other] = grid
                            fresh.append(other)
            fresh = fresh[count:]


def is_store(op: Operation) -> bool:
    return isinstance(op, MatrixStoreOp | StoreOp)
