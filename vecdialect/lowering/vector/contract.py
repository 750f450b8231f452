"""The contractions that `lower_dot` leaves.

Without fast-math flags the products are added in order and `acc` last, as in the interpreter.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.ir.storage import signedness_of
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_index,
    is_zero_d,
    rank_of,
    shape_of,
    vector_type,
    with_element,
)
from vecdialect.lowering.numbers import as_float, combined, neutral
from vecdialect.lowering.vector.rows import (
    Position,
    from_rows,
    is_compilable,
    part_at,
    positions,
    row_positions,
    row_type,
    spread,
    transposed,
)
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.builder import Builder, Index
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule

Point = Mapping[int, Index]
"""The index of each iterator."""

# LLVM takes about a millisecond for each step.
_MAX_UNROLLED_STEPS = 256


def _promoted(vector: SSAValue, element: Attribute) -> SSAValue:
    source, type = element_of(vector.type), with_element(vector.type, element)
    if source == element or is_float(source):
        return as_float(vector, element)
    unsigned = signedness_of(source) is Signedness.UNSIGNED
    if is_float(element):
        return (arith.UIToFPOp if unsigned else arith.SIToFPOp)(vector, type).result
    if is_index(source) or is_index(element):
        return arith.IndexCastOp(vector, type).result
    if bit_width(source) >= bit_width(element):
        return (arith.BitcastOp if bit_width(source) == bit_width(element) else arith.TruncIOp)(
            vector, type
        ).result
    return (arith.ExtUIOp if unsigned else arith.ExtSIOp)(vector, type).result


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
            acc = ops.ExtractOp(op.acc, []) if is_zero_d(type) else part_at(op.acc, position)
            rows.append(self.plus(total, acc))
        return from_rows(type, rows) if self.kept else spread(rows[0], type)

    def _reader(self, vector: SSAValue, axes: Sequence[int]) -> Callable[[Mapping[int, int]], SSAValue]:
        type = vector_type(element_of(vector.type), [self.lanes])

        @cache
        def row(position: Position) -> SSAValue:
            return spread(part_at(vector, position), type)

        return lambda point: row(tuple(point[axis] for axis in axes))

    def in_loops(self, rewriter: Rewriter, anchor: Operation) -> None:
        """The operands go to memory, where a loop can pick their rows."""
        b, type = Builder(anchor), self.op.result.type

        def stored(vector: SSAValue) -> SSAValue:
            buffer = b.scratch(element_of(vector.type), shape_of(vector.type))
            b.store(emitted(vector), buffer, [0] * rank_of(vector.type))
            return buffer

        def emitted(value: SSAValue) -> SSAValue:
            if isinstance(op := value.owner, Operation) and op.parent is None:
                for operand in op.operands:
                    emitted(operand)
                b.emit(op)
            return value

        def row(buffer: SSAValue, axes: Sequence[int], point: Point) -> SSAValue:
            at = [point[axis] for axis in axes]
            if len(at) == rank_of(buffer.type):
                return b.broadcast(b.load_scalar(buffer, at), self.lanes)
            return b.load(buffer, [*at, 0], self.lanes)

        def summed(point: Point, axes: Sequence[int], total: SSAValue) -> SSAValue:
            if not axes:
                return emitted(self.plus(total, self.term(*(row(*source, point) for source in sources))))
            return b.fold(
                0,
                self.sizes[axes[0]],
                1,
                [total],
                lambda i, sums: [summed({**point, axes[0]: i}, axes[1:], sums[0])],
            )[0]

        sources, result = [(stored(vector), axes) for vector, axes in self.inputs()], stored(self.op.acc)
        for position in b.nest(shape_of(type)[:-1]):
            total = summed(
                dict(zip(self.kept, position)), self.reduced, emitted(neutral(self.kind, row_type(type)))
            )
            b.store(
                emitted(self.plus(total, b.load(result, [*position, 0], self.lanes))), result, [*position, 0]
            )
        whole = b.emit(ops.LoadOp(result, b.indices([0] * rank_of(type)), type))
        b.finish(rewriter)
        rewriter.replace(anchor, whole.result)


def _lowered(op: ops.ContractOp, anchor: Operation, mask: SSAValue | None) -> Rewritten:
    floats = [is_float(element_of(type)) for type in op.operand_types]
    if not is_compilable(op) or (any(floats) and not floats[-1]):
        return None
    contraction = _Contraction(op, mask)
    if contraction.kept and math.prod(contraction.sizes) // min(contraction.lanes, 16) > _MAX_UNROLLED_STEPS:
        return partial(contraction.in_loops, anchor=anchor)
    return contraction.unrolled()


@rule
def contract_to_rows(op: ops.ContractOp) -> Rewritten:
    """contract(x, y, acc)[i] = (Σₖ broadcast(x[i, k]) * y[k]) + acc[i]"""
    return _lowered(op, op, None)


@rule
def masked_contract_to_rows(op: ops.MaskOp) -> Rewritten:
    """mask(m) { contract(x, y, acc) }[i] = (Σₖ select(m[i, k], broadcast(x[i, k]) * y[k], 0)) + acc[i]"""
    return _lowered(op.masked, op, op.mask) if isinstance(op.masked, ops.ContractOp) else None
