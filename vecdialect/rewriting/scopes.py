"""The half of the builder that places ops: in order, inside loops and branches, and at last in the IR."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar, cast

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.slicing import Index
from vecdialect.dialects import memref, scf
from vecdialect.ir.constants import Scalar, bits_of
from vecdialect.ir.internals import defining_op, discard, is_unused, link, operands_of, ops_in, unlink
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, INDEX
from vecdialect.rewriting.numbers import as_scalar, filled
from vecdialect.rewriting.rewriter import PreparedEdit, Replacement, Rewriter, detached
from vecdialect.rewriting.rule import Edit, Rewritten
from vecdialect.rewriting.stack import Stack

OpT = TypeVar("OpT", bound=Operation)

Condition = bool | SSAValue
Values = Sequence[SSAValue]
Bounds = tuple[Index, Index, Index]
"""A loop's start, stop and step."""


@dataclass
class _Scope:
    block: Block
    is_loop: bool
    known: dict[Hashable, SSAValue] = field(default_factory=dict[Hashable, SSAValue])
    buffers: list[SSAValue] = field(default_factory=list[SSAValue])


class Scopes:
    def __init__(self, anchor: Operation) -> None:
        self._anchor, self.stack = anchor, Stack(anchor)
        self._scopes = [_Scope(Block(), is_loop=False)]
        self._depths: dict[SSAValue, int] = {}
        self._numbers: dict[int, SSAValue] = {}
        self._pure: list[Operation] = []
        self._inlinings: list[Edit] = []

    # Placing ops.

    def emit(self, op: OpT) -> OpT:
        """Append `op` to the innermost open block, after the new ops that feed it."""
        for new in detached([op]):
            self._append(new, len(self._scopes) - 1)
        return op

    def placed(self, value: ValueLike) -> SSAValue:
        """`value`, which is computed here if it is new. Otherwise that happens where it is first used."""
        value = value_of(value)
        if (op := defining_op(value)) is not None and op.parent is None:
            self.emit(op)
        return value

    def pure(self, make: Callable[..., ValueLike], *arguments: Hashable) -> SSAValue:
        """`make(*arguments)`, whose ops neither have effects nor can fail.

        They are built once, outside the loops that they do not depend on.
        """
        key = (make, *arguments)
        for scope in self._scopes:
            if key in scope.known:
                return scope.known[key]
        made = make(*arguments)
        value = made if isinstance(made, SSAValue) else made.results[0]
        for op in detached([defining_op(value)]):
            self._pure.append(self._append(op, self._outermost(op.operands) if op.operands else 0))
        self._scopes[self._depths.get(value, 0)].known[key] = value
        return value

    def splat(self, lane: Scalar, type: Attribute) -> SSAValue:
        """A constant of a scalar or vector type, which is built once."""
        known, key = self._scopes[0].known, (bits_of(lane), type)  # as numbers, 0.0 and -0.0 are equal
        if key not in known:
            known[key] = filled(lane, type)
            self._pure += [self._append(op, 0) for op in detached([defining_op(known[key])])]
        return known[key]

    def index(self, index: Index) -> SSAValue:
        if not isinstance(index, int):
            return self.placed(index)
        if index not in self._numbers:
            self._numbers[index] = self.splat(as_scalar(index, INDEX), INDEX)
        return self._numbers[index]

    def scratch(self, element: Attribute, shape: Sequence[Index]) -> SSAValue:
        """An aligned buffer, which the iterations of the loops around it share."""
        sizes = [self.placed(size) for size in shape if not isinstance(size, int)]
        type = MemRefType(element, [size if isinstance(size, int) else DYNAMIC for size in shape])
        if (slot := self.stack.slot(type)) is not None:
            return slot
        depth = self._outermost(sizes)
        (buffer,) = self._append(memref.AllocOp(type, sizes, alignment=CACHE_LINE), depth).results
        self._scopes[depth].buffers.append(buffer)
        return buffer

    def inline(
        self, block: Block, arguments: Sequence[Index] = (), known: Mapping[OpResult, Index] | None = None
    ) -> Values:
        """Move here, once, the ops of a block inside the anchor, and return what its terminator yields.

        `known` replaces some of its ops, each by the value given for its one result.
        """
        *body, terminator = ops_in(block)
        replaced: dict[SSAValue, SSAValue] = {
            old: self.index(new) for old, new in (*zip(block.args, arguments), *(known or {}).items())
        }
        # This stands in for the body until the IR may change, and keeps the arguments in use.
        marker = self.emit(scf.YieldOp(*replaced.values()))
        defined = (*replaced, *(result for op in body for result in op.results))
        self._depths.update(dict.fromkeys(defined, len(self._scopes) - 1))
        self._inlinings.append(partial(_move_body, block, list(replaced), marker))
        return [replaced.get(value, value) for value in operands_of(terminator)]

    def _append(self, op: OpT, depth: int) -> OpT:
        link(op, self._scopes[depth].block)
        self._depths.update(dict.fromkeys(op.results, depth))
        return op

    def _outermost(self, operands: Values) -> int:
        """The outermost scope that has `operands`. Work stays inside a branch, which may be a rare one."""
        needed = max((self._depths.get(operand, 0) for operand in operands), default=0)
        depth = len(self._scopes) - 1
        while depth > needed and self._scopes[depth].is_loop:
            depth -= 1
        return depth

    def _close(self) -> Block:
        scope = self._scopes.pop()
        for buffer in scope.buffers:
            link(memref.DeallocOp(buffer), scope.block)
        return scope.block

    @contextmanager
    def _inside(
        self, block: Block, *, is_loop: bool, terminator: Callable[..., Operation] = scf.YieldOp
    ) -> Generator[list[ValueLike]]:
        """Fill `block`, which then yields what the caller has put in the list."""
        self._depths.update(dict.fromkeys(block.args, len(self._scopes)))
        self._scopes.append(_Scope(block, is_loop))
        yielded: list[ValueLike] = []
        yield yielded
        link(terminator(*map(self.placed, yielded)), self._close())

    # The two endings. Until one of them takes effect, the IR is as it was.

    def replacement(self, *results: ValueLike) -> Rewritten:
        """What a rule returns: all that was built takes the anchor's place, and gives these results."""
        values = list(map(self.placed, results))
        if not self._inlinings and not self.stack.is_used:
            return Replacement(values, self._take(values))

        def edit(rewriter: Rewriter) -> None:
            self.finish(rewriter, values)
            rewriter.replace(self._anchor, values)

        return PreparedEdit(edit, ops_in(self._scopes[0].block))

    def finish(self, rewriter: Rewriter, keep: Values = ()) -> None:
        """Insert all ahead of the anchor. A pure op is dropped unless it is used, or gives one of `keep`."""
        self.stack.insert_slots()
        for inlining in self._inlinings:
            inlining(rewriter)
        for op in self._take(keep):
            rewriter.insert(op, self._anchor)

    def _take(self, keep: Values) -> list[Operation]:
        block, kept = self._close(), set(keep)
        assert not self._scopes, "a loop or a branch is still open"
        for op in reversed(self._pure):
            if is_unused(op) and kept.isdisjoint(op.results):
                discard(op)
        ops = ops_in(block)
        for op in ops:
            unlink(op)
        return ops

    # Control flow.

    def range(self, start: Index, stop: Index, step: Index = 1, *, unrolled: bool = False) -> Iterator[Index]:
        """A loop, for a Python `for` statement that does not `break`."""
        if (trips := _trips(start, stop, step, unrolled)) is not None:
            yield from trips
            return
        loop = scf.ForOp(self.index(start), self.index(stop), self.index(step))
        with self._inside(loop.body.block, is_loop=True):
            yield loop.induction_variable
        self._append(loop, len(self._scopes) - 1)

    def tasks(self, count: Index) -> Iterator[Index]:
        """Like `range(0, count)`, for iterations that threads take. Each has its own scratch buffers."""
        if count == 1:
            yield 0
            return
        loop = scf.TasksOp([self.index(0)], [self.index(count)], [self.index(1)])
        shared, self.stack = self.stack, Stack(loop)
        with self._inside(loop.body.block, is_loop=False, terminator=scf.ReduceOp):
            yield loop.body.block.args[0]
        self.stack = shared
        self._append(loop, len(self._scopes) - 1)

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
        values: Iterable[ValueLike],
        body: Callable[[Index, Values], Iterable[ValueLike]],
        *,
        unrolled: bool = False,
    ) -> Values:
        """A loop that carries `values` through `body`."""
        carried = list(map(self.placed, values))
        if (trips := _trips(start, stop, step, unrolled)) is not None:
            for counter in trips:
                carried = list(map(self.placed, body(counter, carried)))
            return carried
        loop = scf.ForOp(self.index(start), self.index(stop), self.index(step), carried)
        with self._inside(loop.body.block, is_loop=True) as yielded:
            yielded += body(loop.induction_variable, loop.carried)
        return self._append(loop, len(self._scopes) - 1).results

    def fold_nest(
        self,
        loops: Sequence[Bounds],
        values: Iterable[ValueLike],
        body: Callable[[Sequence[Index], Values], Iterable[ValueLike]],
        *,
        unrolled: bool = False,
    ) -> Values:
        """Loops that carry `values` through `body`, the first outermost."""

        def inside(counters: Sequence[Index], carried: Values) -> Iterable[ValueLike]:
            if len(counters) == len(loops):
                return body(counters, carried)
            return self.fold(
                *loops[len(counters)], carried, lambda i, now: inside([*counters, i], now), unrolled=unrolled
            )

        for bound in (bound for loop in loops for bound in loop if not isinstance(bound, int)):
            self.placed(bound)
        return list(map(self.placed, inside([], list(map(self.placed, values)))))

    def branch(
        self,
        condition: Condition,
        then: Callable[[], Iterable[ValueLike]],
        otherwise: Callable[[], Iterable[ValueLike]],
    ) -> Values:
        if isinstance(condition, bool):
            return list(map(self.placed, then() if condition else otherwise()))
        self.placed(condition)
        blocks, types = (Block(), Block()), list[Attribute]()
        for block, body in zip(blocks, (then, otherwise)):
            with self._inside(block, is_loop=False) as yielded:
                yielded += body()
            types = [value_of(value).type for value in yielded]
        return self._append(scf.IfOp(condition, types, *blocks), len(self._scopes) - 1).results

    def when(self, condition: Condition) -> Iterator[None]:
        """A branch without results: `for _ in b.when(condition): ...`."""
        if isinstance(condition, bool):
            yield from [None] * condition
            return
        self.placed(condition)
        block = Block()
        with self._inside(block, is_loop=False):
            yield None
        self._append(scf.IfOp(condition, [], block), len(self._scopes) - 1)


def _trips(start: Index, stop: Index, step: Index, unrolled: bool) -> Sequence[Index] | None:
    """The values of the counter, if no loop is needed."""
    if start is stop:
        return ()
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        trips = range(start, stop, step)
        return trips if unrolled or len(trips) <= 1 else None
    return None


def _move_body(block: Block, replaced: Values, marker: Operation, rewriter: Rewriter) -> None:
    for old, new in zip(replaced, operands_of(marker)):
        rewriter.replace_uses(old, new)
        if (op := defining_op(old)) is not None:
            rewriter.erase(op)
    for op in ops_in(block)[:-1]:  # the listeners hear of these along with the new ops
        unlink(op)
        link(op, cast(Block, marker.parent), marker)
    discard(marker)
