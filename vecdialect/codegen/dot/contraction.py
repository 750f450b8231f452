"""A sum of products over memrefs, whichever op it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.elements import Conversion
from vecdialect.codegen.dot.matrices import Matrix
from vecdialect.rewriting.builder import Builder, Index

Point = Mapping[int, Index]
"""The counters of some loops."""


@dataclass(frozen=True)
class Operand:
    buffer: SSAValue
    loops: Sequence[int | None]
    """For each dimension, the loop that runs along it, or None if the index is 0."""
    conversion: Conversion

    def indices(self, point: Point) -> list[Index]:
        return [0 if loop is None else point.get(loop, 0) for loop in self.loops]

    def load(self, b: Builder, point: Point) -> SSAValue:
        return self.conversion.loaded(b, b.load_scalar(self.buffer, self.indices(point)))

    def store(self, b: Builder, scalar: SSAValue, point: Point) -> None:
        b.store_scalar(self.conversion.stored(b, scalar), self.buffer, self.indices(point))


@dataclass(frozen=True)
class Contraction:
    """output = addend + Σ lhs · rhs, over the loops that the output lacks."""

    lhs: Operand
    rhs: Operand
    output: Operand
    addend: Operand | SSAValue
    """An operand, which may be the output itself, or a scalar."""
    sizes: Sequence[Index]
    """The trip count of each loop."""

    @property
    def parallel(self) -> list[int]:
        return [loop for loop in self.output.loops if loop is not None]

    @property
    def reductions(self) -> list[int]:
        return [loop for loop in range(len(self.sizes)) if loop not in self.output.loops]

    def start(self, b: Builder, point: Point) -> SSAValue:
        return self.addend.load(b, point) if isinstance(self.addend, Operand) else self.addend

    def matrix(
        self, b: Builder, operand: Operand, loops: tuple[int | None, int | None], point: Point
    ) -> Matrix:
        """The part of `operand` that two loops run over, while the others stand at `point`."""
        row, column = (None if loop is None else operand.loops.index(loop) for loop in loops)
        shape = [1 if loop is None else self.sizes[loop] for loop in loops]
        return Matrix.of(b, operand.buffer, (row, column), operand.indices(point), shape, operand.conversion)
