"""The contractions that `lower_dot` does not take.

Without fast-math flags the products are added in order and `acc` last, as in the interpreter.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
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
from vecdialect.rewriting.rows import Position, from_rows, positions, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread, transposed

# LLVM takes about a millisecond for each step.
_MAX_UNROLLED_STEPS = 256


def _promoted(vector: SSAValue, element: Attribute) -> SSAValue:
    unsigned = Promotion.between(element_of(vector.type), element) is Promotion.UNSIGNED
    return converted(vector, element, unsigned=unsigned)


class _Contraction:
    """Rows run `across` the result's last dimension, or the last iterator if the result is a scalar."""

    def __init__(self, op: ops.ContractOp, mask: SSAValue | None) -> None:
        self.op, self.mask, self.kind = op, mask, op.kind.data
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
                yield transposed(vector, order), others

    def term(self, lhs: ValueLike, rhs: ValueLike, active: ValueLike | None = None) -> SSAValue:
        product = combined(Kind.MUL, lhs, rhs, self.op.fastmath)
        if active is None:
            return product
        return arith.SelectOp(active, product, neutral(self.kind, product.type)).result

    def plus(self, total: ValueLike | None, term: ValueLike) -> SSAValue:
        return value_of(term) if total is None else combined(self.kind, total, term, self.op.fastmath)

    def unrolled(self) -> SSAValue:
        op, type = self.op, self.op.result.type
        readers = [self._reader(vector, axes) for vector, axes in self.inputs()]
        rows: list[SSAValue] = []
        for position in row_positions(type):
            total = None
            for steps in positions([self.sizes[axis] for axis in self.reduced]):
                point = dict(zip(self.kept, position)) | dict(zip(self.reduced, steps))
                term = self.term(*(read(point) for read in readers))
                total = (
                    self.plus(total, term)
                    if self.kept
                    else ops.ReductionOp(self.kind, term, total, op.fastmath).result
                )
            acc = part_at(op.acc, position)
            rows.append(self.plus(total, acc))
        return from_rows(type, rows) if self.kept else spread(rows[0], type)

    def _reader(self, vector: SSAValue, axes: Sequence[int]) -> Callable[[Mapping[int, int]], SSAValue]:
        type = vector_type(element_of(vector.type), [self.lanes])

        @cache
        def row(position: Position) -> SSAValue:
            return spread(part_at(vector, position), type)

        return lambda point: row(tuple(point[axis] for axis in axes))

    def in_loops(self, b: Builder) -> SSAValue:
        """The operands go to memory, where a loop can pick their rows."""
        type = self.op.result.type

        def stored(vector: SSAValue) -> SSAValue:
            buffer = b.scratch(element_of(vector.type), shape_of(vector.type))
            b.store(vector, buffer, [0] * rank_of(vector.type))
            return buffer

        def row(buffer: SSAValue, at: Sequence[Index]) -> SSAValue:
            if len(at) == rank_of(buffer.type):
                return b.broadcast(b.load_scalar(buffer, at), self.lanes)
            return b.load(buffer, [*at, 0], self.lanes)

        def add_term(position: Sequence[Index], steps: Sequence[Index], sums: Values) -> Values:
            point = dict(zip(self.kept, position)) | dict(zip(self.reduced, steps))
            rows = [row(buffer, [point[axis] for axis in axes]) for buffer, axes in sources]
            return [self.plus(sums[0], self.term(*rows))]

        sources, result = [(stored(vector), axes) for vector, axes in self.inputs()], stored(self.op.acc)
        loops = [(0, self.sizes[axis], 1) for axis in self.reduced]
        for position in b.nest(shape_of(type)[:-1]):
            (total,) = b.fold_nest(loops, [neutral(self.kind, row_type(type))], partial(add_term, position))
            b.store(self.plus(total, row(result, position)), result, [*position, 0])
        return b.placed(ops.LoadOp(result, b.indices([0] * rank_of(type)), type))


def _lowered(op: ops.ContractOp, anchor: Operation, mask: SSAValue | None) -> Rewritten:
    *factors, total = map(element_of, op.operand_types)
    if not is_compilable(op) or not all(Promotion.between(factor, total) for factor in factors):
        return None
    contraction = _Contraction(op, mask)
    if contraction.kept and math.prod(contraction.sizes) // min(contraction.lanes, 16) > _MAX_UNROLLED_STEPS:
        b = Builder(anchor)
        return b.replacement(contraction.in_loops(b))
    return contraction.unrolled()


@rule
def contract_to_rows(op: ops.ContractOp) -> Rewritten:
    """contract(x, y, acc)[i] = (Σₖ broadcast(x[i, k]) * y[k]) + acc[i]"""
    return _lowered(op, op, None)


@rule
def masked_contract_to_rows(op: ops.MaskOp) -> Rewritten:
    """mask(m) { contract(x, y, acc) }[i] = (Σₖ select(m[i, k], broadcast(x[i, k]) * y[k], 0)) + acc[i]"""
    return _lowered(op.masked, op, op.mask) if isinstance(op.masked, ops.ContractOp) else None
