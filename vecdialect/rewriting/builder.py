"""Writes loops of vector code in the order in which one would write them by hand.

    for row in b.range(0, rows, 1):
        b.store(b.load(source, [row, 0], 8), target, [b.add(row, 1), 0])

A size is an `int` when it is known and a value when it is not, and one piece of Python serves both. What is
known is folded. An op without effects is built once, outside the loops that it does not depend on.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from xdsl.dialects.builtin import MemRefType, i1
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect import ops
from vecdialect.dialects import arith, memref, scf
from vecdialect.ir.constants import DenseConstant, float_attr, int_attr, splat_element
from vecdialect.ir.internals import discard, is_unused, link, ops_in, unlink
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, INDEX, element_of, is_float, lane_count, shape_of, vector_type
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.stack import stack_slot

OpT = TypeVar("OpT", bound=Operation)

Index = int | SSAValue
Condition = bool | SSAValue
Values = Sequence[SSAValue]


@dataclass
class _Scope:
    block: Block
    is_loop: bool
    known: dict[Hashable, SSAValue] = field(default_factory=dict[Hashable, SSAValue])
    buffers: list[SSAValue] = field(default_factory=list[SSAValue])


class Builder:
    """Builds the ops that `finish` puts ahead of `anchor`."""

    def __init__(self, anchor: Operation) -> None:
        self._anchor = anchor
        self._scopes = [_Scope(Block(), is_loop=False)]
        self._depths: dict[SSAValue, int] = {}
        self._sums: dict[SSAValue, tuple[SSAValue, int]] = {}
        self._numbers: dict[int, SSAValue] = {}
        self._pure: list[Operation] = []

    # Placing ops.

    def emit(self, op: OpT) -> OpT:
        """Append `op` to the innermost open block."""
        return self._append(op, len(self._scopes) - 1)

    def pure(self, make: Callable[..., Operation], *arguments: Hashable) -> SSAValue:
        """The result of `make(*arguments)`, an op that neither has effects nor can fail."""
        key = (make, *arguments)
        for scope in self._scopes:
            if key in scope.known:
                return scope.known[key]
        op = make(*arguments)
        depth = self._outermost(op.operands) if op.operands else 0
        self._pure.append(self._append(op, depth))
        self._scopes[depth].known[key] = op.results[0]
        return op.results[0]

    def scratch(self, element: Attribute, shape: Sequence[Index]) -> SSAValue:
        """An aligned buffer, which the iterations of the loops around it share."""
        sizes = [size for size in shape if not isinstance(size, int)]
        type = MemRefType(element, [size if isinstance(size, int) else DYNAMIC for size in shape])
        if not sizes and (slot := stack_slot(type, self._anchor)) is not None:
            return slot
        depth = self._outermost(sizes)
        (buffer,) = self._append(memref.AllocOp(type, sizes, alignment=CACHE_LINE), depth).results
        self._scopes[depth].buffers.append(buffer)
        return buffer

    def finish(self, rewriter: Rewriter, keep: Values = ()) -> None:
        """Insert all that was built. A pure op is dropped unless it is used, or its result is in `keep`."""
        (scope,) = self._scopes
        self._free(scope)
        for op in reversed(self._pure):
            if is_unused(op) and op.results[0] not in keep:
                discard(op)
        for op in ops_in(scope.block):
            unlink(op)
            rewriter.insert(op, self._anchor)

    def _append(self, op: OpT, depth: int) -> OpT:
        link(op, self._scopes[depth].block)
        self._depths.update(dict.fromkeys(op.results, depth))
        return op

    def _outermost(self, operands: Values) -> int:
        """The outermost scope that has `operands`. Work never leaves a branch, which may be a rare one."""
        needed = max((self._depths.get(operand, 0) for operand in operands), default=0)
        depth = len(self._scopes) - 1
        while depth > needed and self._scopes[depth].is_loop:
            depth -= 1
        return depth

    def _free(self, scope: _Scope) -> None:
        for buffer in scope.buffers:
            link(memref.DeallocOp(buffer), scope.block)

    @contextmanager
    def _inside(self, block: Block, *, is_loop: bool) -> Generator[list[SSAValue]]:
        """Fill `block`, which then yields what the caller has put in the list."""
        self._depths.update(dict.fromkeys(block.args, len(self._scopes)))
        self._scopes.append(_Scope(block, is_loop))
        yielded: list[SSAValue] = []
        yield yielded
        self._free(self._scopes.pop())
        link(scf.YieldOp(*yielded), block)

    # Control flow.

    def range(self, start: Index, stop: Index, step: Index = 1, *, unrolled: bool = False) -> Iterator[Index]:
        """A loop, for a Python `for` statement that does not `break`."""
        if (trips := _trips(start, stop, step, unrolled)) is not None:
            yield from trips
            return
        loop = scf.ForOp(self.index(start), self.index(stop), self.index(step))
        with self._inside(loop.body.block, is_loop=True):
            yield loop.induction_variable
        self.emit(loop)

    def nest(self, sizes: Sequence[Index]) -> Iterator[tuple[Index, ...]]:
        """One loop for each size, the first outermost."""
        if not sizes:
            yield ()
            return
        for first in self.range(0, sizes[0]):
            for others in self.nest(sizes[1:]):
                yield (first, *others)

    def fold(
        self,
        start: Index,
        stop: Index,
        step: Index,
        values: Values,
        body: Callable[[Index, Values], Values],
        *,
        unrolled: bool = False,
    ) -> Values:
        """A loop that carries `values` through `body`."""
        if (trips := _trips(start, stop, step, unrolled)) is not None:
            for counter in trips:
                values = body(counter, values)
            return values
        loop = scf.ForOp(self.index(start), self.index(stop), self.index(step), values)
        with self._inside(loop.body.block, is_loop=True) as yielded:
            yielded += body(loop.induction_variable, loop.carried)
        return self.emit(loop).results

    def branch(
        self, condition: Condition, then: Callable[[], Values], otherwise: Callable[[], Values]
    ) -> Values:
        if isinstance(condition, bool):
            return then() if condition else otherwise()
        blocks, types = (Block(), Block()), list[Attribute]()
        for block, body in zip(blocks, (then, otherwise)):
            with self._inside(block, is_loop=False) as yielded:
                yielded += body()
            types = [value.type for value in yielded]
        return self.emit(scf.IfOp(condition, types, *blocks)).results

    def when(self, condition: Condition) -> Iterator[None]:
        """A branch without results: `for _ in b.when(condition): ...`."""
        if isinstance(condition, bool):
            yield from [None] * condition
            return
        block = Block()
        with self._inside(block, is_loop=False):
            yield None
        self.emit(scf.IfOp(condition, [], block))

    # Indices.

    def index(self, index: Index) -> SSAValue:
        if not isinstance(index, int):
            return index
        if index not in self._numbers:
            self._numbers[index] = self.constant(index, INDEX)
        return self._numbers[index]

    def indices(self, indices: Sequence[Index]) -> list[SSAValue]:
        return [self.index(index) for index in indices]

    def _split(self, index: Index) -> tuple[SSAValue | None, int]:
        return (None, index) if isinstance(index, int) else self._sums.get(index, (index, 0))

    def add(self, lhs: Index, rhs: Index) -> Index:
        """Constant terms are added last, where they become the displacement of an address."""
        (left, first), (right, second) = self._split(lhs), self._split(rhs)
        base = right if left is None else left if right is None else self.pure(arith.AddiOp, left, right)
        if base is None or first + second == 0:
            return first + second if base is None else base
        total = self.pure(arith.AddiOp, base, self.index(first + second))
        self._sums[total] = base, first + second
        return total

    def sub(self, lhs: Index, rhs: Index) -> Index:
        (left, first), (right, second) = self._split(lhs), self._split(rhs)
        if right is None or left is right:
            return self.add(left if right is None and left is not None else 0, first - second)
        return self.pure(arith.SubiOp, self.index(lhs), self.index(rhs))

    def mul(self, lhs: Index, rhs: Index) -> Index:
        if isinstance(lhs, int):
            lhs, rhs = rhs, lhs
        if isinstance(rhs, int) and rhs in (0, 1):
            return lhs if rhs == 1 else 0
        return self._binary(arith.MuliOp, int.__mul__, lhs, rhs)

    def div(self, size: Index, divisor: Index) -> Index:
        """Rounded down. The size is not negative and the divisor is positive."""
        return size if divisor == 1 else self._binary(arith.DivUIOp, int.__floordiv__, size, divisor)

    def ceil_div(self, size: Index, divisor: Index) -> Index:
        return self.div(self.add(size, self.sub(divisor, 1)), divisor)

    def round_down(self, size: Index, multiple: Index) -> Index:
        return self.mul(self.div(size, multiple), multiple)

    def min(self, lhs: Index, rhs: Index) -> Index:
        return self._binary(arith.MinSIOp, min, lhs, rhs)

    def max(self, lhs: Index, rhs: Index) -> Index:
        return self._binary(arith.MaxSIOp, max, lhs, rhs)

    def _binary(
        self, kind: Callable[..., Operation], fold: Callable[[int, int], int], lhs: Index, rhs: Index
    ) -> Index:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return fold(lhs, rhs)
        return self.pure(kind, self.index(lhs), self.index(rhs))

    def select(self, condition: Condition, chosen: Index, otherwise: Index) -> Index:
        if isinstance(condition, bool):
            return chosen if condition else otherwise
        return self.pure(arith.SelectOp, condition, self.index(chosen), self.index(otherwise))

    def size(self, buffer: SSAValue, axis: int) -> Index:
        size = shape_of(buffer.type)[axis]
        return self.pure(memref.DimOp, buffer, self.index(axis)) if size == DYNAMIC else size

    # Conditions.

    def equal(self, lhs: Index, rhs: Index) -> Condition:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs == rhs
        return self.pure(arith.CmpiOp, self.index(lhs), self.index(rhs), "eq")

    def less(self, lhs: Index, rhs: Index) -> Condition:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs < rhs
        return self.pure(arith.CmpiOp, self.index(lhs), self.index(rhs), "slt")

    def both(self, lhs: Condition, rhs: Condition) -> Condition:
        if isinstance(lhs, bool):
            return lhs and rhs
        return (rhs and lhs) if isinstance(rhs, bool) else self.pure(arith.AndIOp, lhs, rhs)

    def either(self, lhs: Condition, rhs: Condition) -> Condition:
        if isinstance(lhs, bool):
            return lhs or rhs
        return (rhs or lhs) if isinstance(rhs, bool) else self.pure(arith.OrIOp, lhs, rhs)

    # Numbers and vectors.

    def constant(self, number: float, type: Attribute) -> SSAValue:
        scalar = float_attr(number, type) if is_float(type) else int_attr(int(number), type)
        return self._constant(scalar, repr(number), type)

    def _constant(self, value: Attribute, spelling: Hashable, type: Attribute) -> SSAValue:
        """0.0 equals -0.0, so a constant is known by its spelling."""
        known, key = self._scopes[0].known, (spelling, type)
        if key not in known:
            self._pure.append(op := self._append(arith.ConstantOp(value), 0))
            known[key] = op.result
        return known[key]

    def broadcast(self, scalar: SSAValue, lanes: int) -> SSAValue:
        type = vector_type(scalar.type, [lanes])
        if (number := splat_element(constant_of(scalar))) is not None:
            return self._constant(DenseConstant.splat(type, number), scalar, type)
        return self.pure(_broadcast, scalar, lanes)

    def plus(self, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.pure(arith.AddfOp if is_float(element_of(lhs.type)) else arith.AddiOp, lhs, rhs)

    def times(self, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.pure(arith.MulfOp if is_float(element_of(lhs.type)) else arith.MuliOp, lhs, rhs)

    def multiply_add(self, lhs: SSAValue, rhs: SSAValue, addend: SSAValue, *, fused: bool) -> SSAValue:
        return self.pure(ops.FMAOp, lhs, rhs, addend) if fused else self.plus(addend, self.times(lhs, rhs))

    def shuffle(self, first: SSAValue, second: SSAValue, picks: Sequence[int]) -> SSAValue:
        if list(picks) == list(range(lane_count(first.type))):
            return first
        return self.pure(ops.ShuffleOp, first, second, tuple(picks))

    def extract(self, vector: SSAValue, lane: int) -> SSAValue:
        return self.pure(ops.ExtractOp, vector, (lane,))

    def from_elements(self, scalars: Values) -> SSAValue:
        return self.emit(ops.FromElementsOp(scalars, vector_type(scalars[0].type, [len(scalars)]))).results[0]

    def mask(self, count: Index, lanes: int) -> SSAValue:
        """The first `count` lanes. The count may be negative, or more than there are."""
        return self.pure(_mask, max(0, min(count, lanes)) if isinstance(count, int) else count, lanes)

    def mask_between(self, start: Index, stop: Index, lanes: int) -> SSAValue:
        """The lanes from `start` to `stop`, which is no less."""
        return self.pure(arith.XOrIOp, self.mask(start, lanes), self.mask(stop, lanes))

    # Memory.

    def load(
        self, buffer: SSAValue, at: Sequence[Index], lanes: int, mask: SSAValue | None = None
    ) -> SSAValue:
        """Lanes that the mask turns off are zero."""
        element = element_of(buffer.type)
        if mask is None:
            return self.emit(ops.LoadOp(buffer, self.indices(at), vector_type(element, [lanes]))).results[0]
        zeros = self.broadcast(self.constant(0, element), lanes)
        return self.emit(ops.MaskedLoadOp(buffer, self.indices(at), mask, zeros)).results[0]

    def store(
        self, vector: SSAValue, buffer: SSAValue, at: Sequence[Index], mask: SSAValue | None = None
    ) -> None:
        if mask is None:
            self.emit(ops.StoreOp(vector, buffer, self.indices(at)))
        else:
            self.emit(ops.MaskedStoreOp(buffer, self.indices(at), mask, vector))

    def load_scalar(self, buffer: SSAValue, at: Sequence[Index]) -> SSAValue:
        return self.emit(memref.LoadOp(buffer, self.indices(at))).results[0]

    def store_scalar(self, scalar: SSAValue, buffer: SSAValue, at: Sequence[Index]) -> None:
        self.emit(memref.StoreOp(scalar, buffer, self.indices(at)))


def _trips(start: Index, stop: Index, step: Index, unrolled: bool) -> Sequence[Index] | None:
    """The values of the counter, if no loop is needed."""
    if start is stop:
        return ()
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        trips = range(start, stop, step)
        return trips if unrolled or len(trips) <= 1 else None
    return None


def _broadcast(scalar: SSAValue, lanes: int) -> Operation:
    return ops.BroadcastOp(scalar, vector_type(scalar.type, [lanes]))


def _mask(count: Index, lanes: int) -> Operation:
    type = vector_type(i1, [lanes])
    return ops.ConstantMaskOp([count], type) if isinstance(count, int) else ops.CreateMaskOp([count], type)
