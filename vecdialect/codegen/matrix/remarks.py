"""A report on each matrix expression: what it is, and how much work it takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from xdsl.ir import Operation

from vecdialect.codegen.matrix.fusion import Tiling
from vecdialect.codegen.matrix.options import MatrixOptions
from vecdialect.codegen.matrix.shapes import Shaped, Shapes, is_store
from vecdialect.dialects.llvm import LoadOp, MatrixLoadOp, MatrixMultiplyOp
from vecdialect.ir.diagnostics import Diagnostic, origin_of
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import element_of, is_float
from vecdialect.rewriting.vectors import splat_of

_MAX_DESCRIBED = 24


class Remarks:
    """Work is counted in ops on one vector register, as if each matrix were read once."""

    def __init__(
        self,
        ops: Sequence[Operation],
        shapes: Shapes,
        tilings: dict[Operation, Tiling],
        options: MatrixOptions,
    ) -> None:
        self._shapes, self._tilings, self._options = shapes, tilings, options
        self._sources = {
            op: [
                source
                for value in operands_of(op)
                if (source := defining_op(value)) in shapes.grids and source
            ]
            for op in ops
        }
        self._work = {op: self._work_of(op) for op in ops}
        feeding = {source for sources in self._sources.values() for source in sources}
        self._roots = [op for op in ops if op not in feeding]
        self._sharers = Counter(op for root in self._roots for op in self._expression(root))

    def __iter__(self) -> Iterator[Diagnostic]:
        for root in self._roots:
            own, shared, tiled = Counter[str](), Counter[str](), False
            for op in self._expression(root):
                (shared if self._sharers[op] > 1 else own).update(self._work[op])
                tiled |= op in self._tilings
            how = (
                "fused into tiles"
                if is_store(root) and root in self._tilings
                else "tiled"
                if tiled
                else "lowered"
            )
            message = f"{how} with {_counted(own)}"
            if shared:
                message += f"; {_counted(shared)} more are shared with other expressions"
            yield Diagnostic("remark", f"{message}: {self._described(root, count())}", origin_of(root))

    def _expression(self, root: Operation) -> list[Operation]:
        found, seen = [root], {root}
        for op in found:  # which grows meanwhile
            found += (fresh := [source for source in dict.fromkeys(self._sources[op]) if source not in seen])
            seen.update(fresh)
        return found

    def _work_of(self, op: Operation) -> dict[str, int]:
        grid, element = self._shapes.grids[op], element_of((op.results or operands_of(op))[0].type)
        registers = grid.lines * -(-grid.length // self._options.processor.lanes(element))
        if is_store(op):
            return {"stores": registers}
        if isinstance(op, MatrixLoadOp | LoadOp):
            return {"loads": registers}
        if isinstance(op, MatrixMultiplyOp):
            steps = op.sizes[1]
            registers *= steps if self._options.allow_contract and is_float(element) else 2 * steps - 1
        return {"compute ops": registers}

    def _described(self, op: Operation, budget: Iterator[int]) -> str:
        if next(budget) >= _MAX_DESCRIBED:
            return "..."
        rows, columns = self._shapes.rows_and_columns(self._shapes.grids[op])
        inputs = self._shapes.inputs(op)
        if isinstance(op, MatrixMultiplyOp) and not self._shapes.row_major:
            inputs.reverse()
        operands = ", ".join(self._described_input(matrix, budget) for matrix in inputs)
        return f"{op.name.rpartition('.')[2]}.{rows}x{columns}" + (f"({operands})" if operands else "")

    def _described_input(self, matrix: Shaped, budget: Iterator[int]) -> str:
        source = defining_op(matrix.value)
        if source is not None and source in self._sources:
            return self._described(source, budget)
        return "matrix" if splat_of(matrix.value) is None else "splat"


def _counted(work: Counter[str]) -> str:
    return ", ".join(f"{work[kind]} {kind}" for kind in ("stores", "loads", "compute ops"))
