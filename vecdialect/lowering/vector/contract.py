"""Contractions, as sums of rows.

As outer products, rows run along the result's last dimension, and a factor that lacks it is broadcast. As dot
products, they run along a reduced dimension, and each lane of the result is a reduction of a row.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, rank_of, shape_of, vector_of, with_element
from vecdialect.lowering.vector.layout import cheaper_loop
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.reduction import is_reordered, reduced_row, register_lanes
from vecdialect.ops.attributes import Kind
from vecdialect.ops.contract import Promotion
from vecdialect.ops.reduction import lacks_neutral_element
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.numbers import combined, converted, neutral
from vecdialect.rewriting.rows import Position, from_rows, positions, row_positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse, part_at, spread, transposed

Rows = tuple[Callable[[Sequence[Index]], SSAValue], Sequence[int]]
"""What gives an input's row at some indices, and the iterators that those are."""


def _promoted(vector: SSAValue, element: Attribute) -> SSAValue:
    unsigned = Promotion.between(element_of(vector.type), element) is Promotion.UNSIGNED
    return converted(vector, element, unsigned=unsigned)


def _along_rows(op: ops.ContractOp, options: Options) -> int:
    """The iterator that rows should run along."""
    (*inputs, kept), dims = op.axes, op.iteration_dims
    if scalable := [axis for axis, (_, is_scalable) in enumerate(dims) if is_scalable]:
        return scalable[0]
    reduced = [axis for axis in range(len(dims)) if axis not in kept]
    innermost = [] if options.in_order else [axes[-1] for axes in inputs if axes[-1] in reduced]
    summed = (innermost or reduced)[-1]
    if not kept or options.contract == "dot":
        return summed
    if options.contract == "outerproduct":
        return kept[-1]
    return cheaper_loop(dims, inputs, kept, summed, register_lanes(op.result.type, options))


class Contraction:
    def __init__(self, b: Builder, op: ops.ContractOp, mask: SSAValue | None, options: Options) -> None:
        self.b, self.op, self.mask, self.kind = b, op, mask, op.kind.data
        self.element, self.kept = element_of(op.result.type), op.axes[2]
        self.sizes = [size for size, _ in op.iteration_dims]
        self.across = _along_rows(op, options)
        steps = math.prod(self.sizes) // min(self.sizes[self.across], 16)
        is_fixed = not op.iteration_dims[self.across][1]
        self.is_long = is_fixed and steps > options.max_unrolled_steps
        self.needs_loops = self.is_long and bool(self.kept)
        if self.needs_loops:
            self.across = self.kept[-1]
        self.reduced = [axis for axis in range(len(self.sizes)) if axis not in (*self.kept, self.across)]
        self.row_type = vector_of(self.element, [op.iteration_dims[self.across]])
        self.is_reordered = is_reordered(self.kind, self.element, options)
        is_float_sum = self.kind is Kind.ADD and self.element in (f32, f64)
        self.is_fused = self.is_reordered and is_float_sum and options.has_fma

    def inputs(self) -> Iterator[tuple[SSAValue, list[int]]]:
        """The factors and the mask, with `across` last if they have it, and their other iterators."""
        vectors = [_promoted(self.op.lhs, self.element), _promoted(self.op.rhs, self.element), self.mask]
        for vector, axes in zip(vectors, (*self.op.axes[:2], range(len(self.sizes)))):
            others = [axis for axis in axes if axis != self.across]
            if vector is not None:
                order = [axes.index(axis) for axis in (*others, self.across) if axis in axes]
                yield self.b.placed(transposed(vector, order)), others

    def plus_product(self, sums: Values, lhs: SSAValue, rhs: SSAValue, *active: SSAValue) -> ValueLike:
        """`sums` has the sum so far, unless this is its first term."""
        kind, fastmath = self.kind, self.op.fastmath
        if self.is_fused and sums:
            total = ops.FMAOp(lhs, rhs, sums[0])
            return arith.SelectOp(active[0], total, sums[0]) if active else total
        term = combined(Kind.MUL, lhs, rhs, fastmath)
        if active:
            term = arith.SelectOp(active[0], term, neutral(kind, term.type))
        if not self.is_reordered and self.across not in self.kept:
            return ops.ReductionOp(kind, term, sums[0] if sums else None, fastmath)
        return combined(kind, sums[0], term, fastmath) if sums else term

    def total(self, position: Sequence[Index], rows: Sequence[Rows], acc: SSAValue) -> SSAValue:
        """One row or lane of the result. In the interpreter's order, `acc` comes after all products."""

        def add_product(steps: Sequence[Index], sums: Values) -> list[ValueLike]:
            point = dict(zip(self.kept, position)) | dict(zip(self.reduced, steps))
            return [self.plus_product(sums, *(row([point[axis] for axis in axes]) for row, axes in rows))]

        starts_at_acc = self.is_reordered and self.across in self.kept
        start = [acc] if starts_at_acc else [neutral(self.kind, self.row_type)] if self.needs_loops else []
        loops = [(0, self.sizes[axis], 1) for axis in self.reduced]
        (total,) = self.b.fold_nest(loops, start, add_product, unrolled=not self.needs_loops)
        if not self.is_reordered:
            return self.b.placed(combined(self.kind, total, acc, self.op.fastmath))
        return total if starts_at_acc else self.b.placed(reduced_row(self.kind, total, acc))

    def in_registers(self) -> ValueLike:
        acc, type = self.op.acc, self.op.result.type

        def row(vector: SSAValue, at: Sequence[Index]) -> SSAValue:
            return self.b.pure(_row, vector, tuple(at), self.row_type)

        rows = [(partial(row, vector), axes) for vector, axes in self.inputs()]
        if self.across in self.kept:
            return from_rows(type, [self.total(at, rows, part_at(acc, at)) for at in row_positions(type)])
        lanes = [self.total(at, rows, part_at(acc, at)) for at in positions(shape_of(type))]
        return ops.FromElementsOp(lanes, type) if self.kept else spread(lanes[0], type)

    def as_reduction(self) -> ValueLike:
        """Of all products at once, for a scalar result. Such ops get loops if their vectors are large."""
        op, loops = self.op, range(len(self.sizes))
        lhs, rhs = (
            transposed(_promoted(factor, self.element), inverse(axes))
            for factor, axes in zip((op.lhs, op.rhs), op.axes)
        )
        products = combined(Kind.MUL, lhs, rhs, op.fastmath)
        if self.mask is not None:
            products = arith.SelectOp(self.mask, products, neutral(self.kind, products.type))
        return ops.MultiReductionOp(self.kind, products, op.acc, loops)

    def in_memory(self) -> SSAValue:
        """The operands go to memory, where a loop can pick their rows."""
        b, op, type, lanes = self.b, self.op, self.op.result.type, self.sizes[self.across]

        def stored(vector: SSAValue) -> SSAValue:
            buffer = b.scratch(element_of(vector.type), shape_of(vector.type))
            b.store(vector, buffer, [0] * rank_of(vector.type))
            return buffer

        def row(buffer: SSAValue, at: Sequence[Index]) -> SSAValue:
            if len(at) == rank_of(buffer.type):
                return b.broadcast(b.load_scalar(buffer, at), lanes)
            return b.load(buffer, [*at, 0], lanes)

        rows = [(partial(row, stored(vector)), axes) for vector, axes in self.inputs()]
        result = stored(op.acc)
        for at in b.nest(shape_of(type)[:-1]):
            b.store(self.total(at, rows, row(result, at)), result, [*at, 0])
        return b.placed(ops.LoadOp(result, b.indices([0] * rank_of(type)), type))


def _row(vector: SSAValue, position: Position, like: Attribute) -> SSAValue:
    return spread(part_at(vector, position), with_element(like, element_of(vector.type)))


def _lowered(op: ops.ContractOp, anchor: Operation, mask: SSAValue | None, options: Options) -> Rewritten:
    *factors, total = map(element_of, op.operand_types)
    if not all(Promotion.between(factor, total) for factor in factors):
        return None
    if sum(is_scalable for _, is_scalable in op.iteration_dims) > 1:
        return None
    b = Builder(anchor)
    contraction = Contraction(b, op, mask, options)
    if (mask is not None or contraction.needs_loops) and lacks_neutral_element(op.kind.data, total):
        return None
    if contraction.needs_loops:
        return b.replacement(contraction.in_memory())
    if contraction.is_long and not options.in_order and len(contraction.sizes) > 1:
        return b.replacement(contraction.as_reduction())
    return b.replacement(contraction.in_registers())


@rule
def contract_to_rows(op: ops.ContractOp, *, options: Options) -> Rewritten:
    """contract(x, y, acc)[i] = acc[i] + Σₖ broadcast(x[i, k]) * y[k], or lane by lane, reduce(x[i] * y[j])"""
    return _lowered(op, op, None, options)


@rule
def masked_contract_to_rows(op: ops.MaskOp, *, options: Options) -> Rewritten:
    """mask(m) { contract(x, y, acc) } = the same sums, of the products where m is true"""
    return _lowered(op.masked, op, op.mask, options) if isinstance(op.masked, ops.ContractOp) else None
