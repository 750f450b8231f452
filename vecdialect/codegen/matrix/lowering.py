"""Replaces each op that has a shape by ops on its lines."""

from collections.abc import Sequence
from functools import partial

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.codegen.matrix import lines
from vecdialect.codegen.matrix.accesses import Access
from vecdialect.codegen.matrix.fusion import Tiling
from vecdialect.codegen.matrix.options import MatrixOptions
from vecdialect.codegen.matrix.shapes import Shaped, Shapes, is_store
from vecdialect.codegen.matrix.tiled import TileEmitter
from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects.llvm import MatrixMultiplyOp, MatrixTransposeOp
from vecdialect.ir.diagnostics import op_error
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import operands_of, users_of
from vecdialect.ir.types import element_of, is_float, is_vector
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.rewriter import Rewriter

MAX_UNROLLED = 1 << 16
"""The most lines, or multiply-adds of lines, that one op is written out as."""


class Lowering:
    def __init__(
        self, shapes: Shapes, tilings: dict[Operation, Tiling], options: MatrixOptions, rewriter: Rewriter
    ) -> None:
        self._shapes, self._tilings, self._options, self._rewriter = shapes, tilings, options, rewriter
        self._lines: dict[Shaped, Values] = {}
        self._splits: dict[tuple[Shaped, Block | None], Values] = {}

    def run(self, ops: Sequence[Operation]) -> None:
        needed = self._needed(ops)
        for op in needed:
            self._check_size(op)
        for op in needed:
            b = Builder(op)
            results = self._lower(b, op)
            self._lines.update(
                zip((Shaped(result, self._shapes.grids[op]) for result in op.results), results)
            )
            b.finish(self._rewriter, [line for result in results for line in result])
        for op in ops:
            self._rewriter.set_operands(op, ())
        for op in ops:
            for result in op.results:
                if result.first_use is not None:
                    self._flatten(op, result)
            self._rewriter.erase(op)

    def _needed(self, ops: Sequence[Operation]) -> list[Operation]:
        """The ops to emit. The others are dead, or are computed by some tiling."""
        needed: list[Operation] = []
        wanted: set[SSAValue] = set()
        below: set[Operation] = set()
        for op in reversed(ops):
            used = any(result in wanted or not below.issuperset(users_of(result)) for result in op.results)
            below.add(op)
            if used or not is_removable(op):
                needed.append(op)
                tiling = self._tilings.get(op)
                wanted.update(value for value, _ in (tiling.spilled() if tiling else self._shapes.inputs(op)))
        return needed[::-1]

    def _check_size(self, op: Operation) -> None:
        tiling, grid = self._tilings.get(op), self._shapes.grids[op]
        unrolled = tiling.spilled() if tiling else self._shapes.inputs(op)
        counts = [matrix.grid.lines for matrix in unrolled] + [grid.lines] * len(op.results)
        if tiling is None and isinstance(op, MatrixMultiplyOp):
            counts.append(grid.lines * op.sizes[1])
        if tiling is not None and not self._options.use_loops:
            rows, depth, columns = tiling.product.sizes
            element = element_of(tiling.product.res.type)
            counts.append(rows * depth * columns // self._options.tuning(element).lanes_for(element))
        if (count := max(counts, default=0)) > MAX_UNROLLED:
            raise op_error(op, f"would be unrolled into {count} steps, and the limit is {MAX_UNROLLED}")

    def _lines_of(self, b: Builder, user: Operation, matrix: Shaped) -> Values:
        """The lines of an op that is lowered, or else the flat vector split, once in each block."""
        if matrix in self._lines:
            return self._lines[matrix]
        if (key := (matrix, user.parent)) not in self._splits:
            self._splits[key] = lines.split(b, matrix)
        return self._splits[key]

    def _lower(self, b: Builder, op: Operation) -> Sequence[Values]:
        """The lines of each result."""
        grid, lines_of = self._shapes.grids[op], partial(self._lines_of, b, op)
        if (tiling := self._tilings.get(op)) is not None:
            tiles = TileEmitter(
                b, tiling, self._options.tuning(element_of(tiling.product.res.type)), lines_of
            )
            if tiling.store is None:
                return [tiles.into_lines(grid)]
            tiles.into_store()
            return []
        inputs = [lines_of(matrix) for matrix in self._shapes.inputs(op)]
        if (access := Access.of(op, grid)) is not None:
            if not is_store(op):
                return [access.load(b)]
            access.store(b, inputs[0])
            return []
        if isinstance(op, MatrixTransposeOp):
            return [lines.transpose(b, inputs[0], grid)]
        if isinstance(op, MatrixMultiplyOp):
            element = element_of(op.res.type)
            lanes, fused = (
                self._options.processor.lanes(element),
                self._options.allow_contract and is_float(element),
            )
            return [lines.multiply(b, inputs[0], inputs[1], lanes, fused=fused)]
        assert isinstance(op, Elementwise)
        pending = iter(inputs)
        operands = [
            next(pending) if is_vector(value.type) else [value] * grid.lines for value in operands_of(op)
        ]
        return list(zip(*(b.emit(op.applied_to(line)).results for line in zip(*operands))))

    def _flatten(self, op: Operation, result: SSAValue) -> None:
        b = Builder(op)
        flat = lines.flatten(b, self._lines[Shaped(result, self._shapes.grids[op])], result.type)
        b.finish(self._rewriter)
        self._rewriter.replace_uses(result, flat)
