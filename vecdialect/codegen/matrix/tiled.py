"""Emits a planned product through the tile builder."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.dot.block_panel import multiply_in_tiles
from vecdialect.codegen.dot.copies import copy_matrix
from vecdialect.codegen.dot.matrices import Matrix, Product
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.codegen.matrix.accesses import Access
from vecdialect.codegen.matrix.fusion import Leaf, Tiling
from vecdialect.codegen.matrix.shapes import Grid, Shaped
from vecdialect.codegen.overlap import copied_if, may_overlap
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import element_of, is_vector, lane_count
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.vectors import splat_of


class TileEmitter:
    def __init__(
        self, b: Builder, tiling: Tiling, tuning: Tuning, lines_of: Callable[[Shaped], Values]
    ) -> None:
        self._b, self._tiling, self._tuning, self._lines_of = b, tiling, tuning, lines_of
        self._buffers: dict[Access | Shaped, SSAValue] = {}
        self._target: SSAValue | None = None
        self._copies = ExitStack()

    def into_store(self) -> None:
        b, tiling, store = self._b, self._tiling, self._tiling.store
        assert store is not None
        target = self._target = store.as_memref(b)
        factors = [self._matrix(leaf) for leaf in tiling.factors]
        # A tile reads all that its tail needs before it stores, so the result may be updated in place.
        leaves = {
            key: _oriented(b, target, leaf.transposed)
            if leaf.access == store and leaf.transposed == tiling.transposed
            else self._matrix(leaf)
            for key, leaf in tiling.leaves.items()
        }
        has_tail = any(isinstance(op, Elementwise) for op in tiling.tail)
        tail = partial(self._tail, leaves) if has_tail else None
        result = _oriented(b, target, tiling.transposed)
        multiply_in_tiles(b, Product(factors[0], factors[1], result, tail=tail), self._tuning)
        self._copies.close()

    def into_lines(self, grid: Grid) -> Values:
        b = self._b
        first, second = map(self._matrix, self._tiling.factors)
        result = b.scratch(first.element, grid)
        multiply_in_tiles(b, Product(first, second, Matrix.of(b, result)), self._tuning)
        return [b.load(result, [line, 0], grid.length) for line in range(grid.lines)]

    def _matrix(self, leaf: Leaf) -> Matrix:
        key = leaf.access or leaf.matrix
        if key not in self._buffers:
            self._buffers[key] = self._spill(leaf.matrix) if leaf.access is None else self._view(leaf.access)
        return _oriented(self._b, self._buffers[key], leaf.transposed)

    def _spill(self, matrix: Shaped) -> SSAValue:
        buffer = self._b.scratch(element_of(matrix.value.type), matrix.grid)
        for number, line in enumerate(self._lines_of(matrix)):
            self._b.store(line, buffer, [number, 0])
        return buffer

    def _view(self, load: Access) -> SSAValue:
        """The loaded matrix where it lies, or a copy of it if the store would write over it."""
        b, store = self._b, self._tiling.store
        view = load.as_memref(b)
        if store is None or self._target is None:
            return view
        overlaps = load.pointer is store.pointer or may_overlap(b, view, self._target)
        return self._copies.enter_context(copied_if(b, overlaps, [view], copy=self._copy))[view]

    def _copy(self, b: Builder, source: SSAValue, target: SSAValue) -> None:
        lanes = self._tuning.lanes_for(element_of(source.type))
        copy_matrix(b, Matrix.of(b, source), Matrix.of(b, target), lanes)

    def _tail(
        self,
        leaves: dict[tuple[Operation, SSAValue], Matrix],
        b: Builder,
        sums: SSAValue,
        load: Callable[[Matrix], SSAValue],
    ) -> SSAValue:
        pieces: dict[SSAValue, SSAValue] = {self._tiling.product.res: sums}

        def piece(op: Operation, value: SSAValue) -> SSAValue:
            if (op, value) in leaves:
                return load(leaves[op, value])
            scalar = splat_of(value) if is_vector(value.type) else None
            return pieces.get(value, value) if scalar is None else b.broadcast(scalar, lane_count(sums.type))

        for op in self._tiling.tail:
            operands = [piece(op, value) for value in operands_of(op)]
            # A transpose changes only where a piece goes, which the matrices know.
            results = b.emit(op.applied_to(operands)).results if isinstance(op, Elementwise) else operands
            pieces.update(zip(op.results, results))
        assert self._tiling.stored is not None
        return pieces[self._tiling.stored]


def _oriented(b: Builder, buffer: SSAValue, transposed: bool) -> Matrix:
    return Matrix.of(b, buffer, (1, 0) if transposed else (0, 1))
