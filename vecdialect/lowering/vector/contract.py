"""The contractions that `lower_dot` does not take.

Without fast-math flags the products are added in order and `acc` last, as in the interpreter.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith
from vecdialect.ir.types import (
    element_of,
    rank_of,
    shape_of,
    vector_type,
)
from vecdialect.lowering.legality import is_compilable
from vecdialect.ops.attributes import Kind
from vecdialect.ops.contract import Promotion
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.numbers import combined, converted, neutral
from vecdialect.rewriting.rows import Position, from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread, transposed

Rows = tuple[Callable[[Sequence[Index]], SSAValue], Sequence[int]]
"""What gives an input's row at some indices, and the iterators that those are."""

# LLVM takes about a millisecond for each step.
_MAX_UNROLLED_STEPS = 256


def _promoted(vector: SSAValue, element: Attribute) -> SSAValue:
    unsigned = Promotion.between(element_of(vector.type), element) is Promotion.UNSIGNED
    return converted(vector, element, unsigned=unsigned)


class _Contraction:
    """Rows run `across` the result's last dimension, or the last iterator if the result is a scalar."""

    def __init__(self, b: Builder, op: ops.ContractOp, mask: SSAValue | None) -> None:
        self.b, self.op, self.mask, self.kind = b, op, mask, op.kind.data
        self.sizes = [size for size, _ in op.iteration_dims]
        self.kept = op.axes[2]
        self.reduced = [axis for axis in range(len(self.sizes)) if axis not in self.kept]
        self.across = self.kept[-1] if self.kept else self.reduced.pop()
        self.lanes = self.sizes[self.across]

    def inputs(self) -> Iterator[tuple[SSAValue, list[int]]]:
        """The factors and the mask, with `across` last if they have it, and their other iterators."""
        element = element_of(self.op.result.type)
        vectors = [_promoted(self.op.lhs, element), _promoted(self.op.rhs, element), self.mask]
        for vector, axes in zip(vectors, (*self.op.axes[:2], range(len(self.sizes)))):
            others = [axis for axis in axes if axis != self.across]
            if vector is not None:
                order = [axes.index(axis) for axis in (*others, self.across) if axis in axes]
                yield self.b.placed(transposed(vector, order)), others

    def summed(
        self, position: Sequence[Index], rows: Sequence[Rows], start: Values, *, unrolled: bool
    ) -> SSAValue:
        """The products for one row of the result, combined with each other and with any `start`."""
        kind, fastmath = self.kind, self.op.fastmath

        def add_product(steps: Sequence[Index], sums: Values) -> list[ValueLike]:
            point = dict(zip(self.kept, position)) | dict(zip(self.reduced, steps))
            lhs, rhs, *active = (row([point[axis] for axis in axes]) for row, axes in rows)
            term = combined(Kind.MUL, lhs, rhs, fastmath)
            if active:
                term = arith.SelectOp(active[0], term, neutral(kind, term.type))
            if not self.kept:
                return [ops.ReductionOp(kind, term, sums[0] if sums else None, fastmath)]
            return [combined(kind, sums[0], term, fastmath) if sums else term]

        loops = [(0, self.sizes[axis], 1) for axis in self.reduced]
        return self.b.fold_nest(loops, start, add_product, unrolled=unrolled)[0]

    def in_registers(self) -> SSAValue:
        op, type = self.op, self.op.result.type

        def row(vector: SSAValue, at: Sequence[Index]) -> SSAValue:
            return self.b.pure(_row, vector, tuple(at), self.lanes)

        rows = [(partial(row, vector), axes) for vector, axes in self.inputs()]
        totals = [
            self.b.placed(
                combined(
                    self.kind, self.summed(at, rows, (), unrolled=True), part_at(op.acc, at), op.fastmath
                )
            )
            for at in row_positions(type)
        ]
        return from_rows(type, totals) if self.kept else spread(totals[0], type)

    def in_memory(self) -> SSAValue:
        """The operands go to memory, where a loop can pick their rows."""
        b, op, type = self.b, self.op, self.op.result.type

        def stored(vector: SSAValue) -> SSAValue:
            buffer = b.scratch(element_of(vector.type), shape_of(vector.type))
            b.store(vector, buffer, [0] * rank_of(vector.type))
            return buffer

        def row(buffer: SSAValue, at: Sequence[Index]) -> SSAValue:
            if len(at) == rank_of(buffer.type):
                return b.broadcast(b.load_scalar(buffer, at), self.lanes)
            return b.load(buffer, [*at, 0], self.lanes)

        rows, result = (
            [(partial(row, stored(vector)), axes) for vector, axes in self.inputs()],
            stored(op.acc),
        )
        for at in b.nest(shape_of(type)[:-1]):
            total = self.summed(at, rows, [neutral(self.kind, row_type(type))], unrolled=False)
            b.store(combined(self.kind, total, row(result, at), op.fastmath), result, [*at, 0])
        return b.placed(ops.LoadOp(result, b.indices([0] * rank_of(type)), type))


def _row(vector: SSAValue, position: Position, lanes: int) -> SSAValue:
    return spread(part_at(vector, position), vector_type(element_of(vector.type), [lanes]))


def _lowered(op: ops.ContractOp, anchor: Operation, mask: SSAValue | None) -> Rewritten:
    *factors, total = map(element_of, op.operand_types)
    if not is_compilable(op) or not all(Promotion.between(factor, total) for factor in factors):
        return None
    b = Builder(anchor)
    contraction = _Contraction(b, op, mask)
    steps = math.prod(contraction.sizes) // min(contraction.lanes, 16)
    is_long = contraction.kept and steps > _MAX_UNROLLED_STEPS
    return b.replacement(contraction.in_memory() if is_long else contraction.in_registers())


@rule
def contract_to_rows(op: ops.ContractOp) -> Rewritten:
    """contract(x, y, acc)[i] = (Σₖ broadcast(x[i, k]) * y[k]) + acc[i]"""
    return _lowered(op, op, None)


@rule
def masked_contract_to_rows(op: ops.MaskOp) -> Rewritten:
    """mask(m) { contract(x, y, acc) }[i] = (Σₖ select(m[i, k], broadcast(x[i, k]) * y[k], 0)) + acc[i]"""
    return _lowered(op.masked, op, op.mask) if isinstance(op.masked, ops.ContractOp) else None
