"""Computes, ahead of a loop, the sums and conditions that `Ranges.ahead_of` gives."""

from functools import reduce

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Block, Operation, SSAValue

from vecdialect.analysis.linear import Junction, Linear, Variable
from vecdialect.analysis.ranges import Index, LastTrip, Size, is_defined_in
from vecdialect.dialects import arith, memref, tensor
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import INDEX, is_memref
from vecdialect.rewriting import builder
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rewriter import Rewriter

WIDE = IntegerType(128)
"""No sum wraps in this type."""


class Ahead(builder.Builder):
    def __init__(self, loop: Operation, rewriter: Rewriter) -> None:
        super().__init__(loop)
        self._loop, self._rewriter = loop, rewriter
        self._sizes: dict[Size, SSAValue] = {}

    def test(self, condition: Linear | Junction) -> SSAValue:
        if isinstance(condition, Junction):
            join = arith.AndIOp if condition.needs_all else arith.OrIOp
            return reduce(lambda x, y: self.pure(join, x, y), map(self.test, condition.parts))
        return self.pure(arith.CmpiOp, self.wide(condition), self.constant(0, WIDE), "sge")

    def wide(self, sum: Linear) -> SSAValue:
        total = self.constant(sum.constant, WIDE)
        for variable, factor in sum.terms.items():
            term = self.pure(arith.IndexCastOp, self._variable(variable), WIDE)
            total = self.plus(total, self.times(term, self.constant(factor, WIDE)))
        return total

    def wrapped(self, sum: Linear) -> builder.Index:
        """As an index, which equals the sum if that fits."""
        total: builder.Index = 0
        for variable, factor in sorted(sum.terms.items(), key=lambda term: term[1] < 0):
            term = self.mul(self._variable(variable), abs(factor))
            total = self.add(total, term) if factor > 0 else self.sub(total, term)
        return self.add(total, sum.constant)

    def _variable(self, variable: Variable) -> SSAValue:
        if isinstance(variable, Size):
            return self._size(variable)
        if isinstance(variable, LastTrip):
            first, end, step = map(self._repeated, variable.loop.operands[:3])
            limit = self.sub(end, 1)
            return self.index(self.sub(limit, self.rem(self.sub(limit, first), self.max(step, 1))))
        assert isinstance(variable, Index)
        return self._repeated(variable.value)

    def _size(self, size: Size) -> SSAValue:
        """Asked where it is defined, so that the last use of a tensor stays its last."""
        if size not in self._sizes:
            owner = size.shaped.owner
            after = (owner.first_op if isinstance(owner, Block) else owner.next_op) or self._loop
            query = memref.DimOp if is_memref(size.shaped.type) else tensor.DimOp
            self._sizes[size] = self._rewriter.insert(
                query(size.shaped, number(size.dim, INDEX)), after
            ).result
        return self._sizes[size]

    def _repeated(self, value: SSAValue) -> SSAValue:
        """An invariant value, computed again if the loop defines it."""
        if (op := defining_op(value)) is None or not is_defined_in(value, self._loop):
            return value
        return self.pure(self._copy, op)

    def _copy(self, op: Operation) -> Operation:
        return op.clone({operand: self._repeated(operand) for operand in op.operands})
