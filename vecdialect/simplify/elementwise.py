"""Moves a cast, transpose or broadcast across a group of elementwise ops, where that leaves fewer of them.

The law is f(m(x), m(y)) = m(f(x, y)). Casts and transposes can be undone, so for them it also holds that
f(x, y) = m(f(m⁻¹(x), m⁻¹(y))).
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, cast

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.ir.internals import defining_op, operands_of, users_of
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import Dim, dims_of, element_of, is_vector, vector_or_scalar
from vecdialect.ops import BroadcastOp, FMAOp, ShapeCastOp, TransposeOp
from vecdialect.rewriting import Rewriter, Rewritten, producer, rule
from vecdialect.rewriting.numbers import filled
from vecdialect.rewriting.vectors import splat_of, spread
from vecdialect.simplify.components import Component, erase_unused

_MOVES = (ShapeCastOp, TransposeOp, BroadcastOp)

_MAX_CANDIDATES = 4


class _Move(NamedTuple):
    """From values of the `inner` dimensions, on which the group would work, to those that it works on."""

    kind: type[Operation]
    inner: tuple[Dim, ...]
    perm: tuple[int, ...] = ()

    def applied(self, value: ValueLike, outer: Attribute) -> Operation:
        if self.kind is TransposeOp:
            return TransposeOp(value, self.perm)
        return ShapeCastOp(value, outer) if self.kind is ShapeCastOp else BroadcastOp(value, outer)

    def undone(self, value: SSAValue, inner: Attribute) -> Operation:
        return TransposeOp(value, _inverse(self.perm)) if self.perm else ShapeCastOp(value, inner)


@rule
def move_across_elementwise(op: Elementwise) -> Rewritten:
    """f(m(x), m(y)) = m(f(x, y)), for an elementwise f and a cast, transpose or broadcast m"""


def is_lanewise(op: Operation) -> bool:
    if not isinstance(op, Elementwise) or is_masked(op):
        return False
    return is_vector(type := op.results[0].type) and bool(dims_of(type))


def move_across_groups(groups: Iterable[Component], rewriter: Rewriter) -> list[Operation]:
    """Leaves the moves to be merged and cancelled. Returns the ops that must wait for that."""
    spoken_for: set[Operation] = set()
    waiting: list[Operation] = []
    for group in groups:
        inputs = {x: None for op in group for x in operands_of(op) if defining_op(x) not in group}
        outputs = [[u for u in users_of(result) if u not in group] for op in group for result in op.results]
        sides = [*map(defining_op, inputs), *{user for readers in outputs for user in readers}]
        around = [op for op in sides if isinstance(op, _MOVES)]
        # A move can cancel only once, though it may lie between two groups, or on both sides of one.
        if not around or len(set(around)) < len(around):
            continue
        if not spoken_for.isdisjoint(around):
            waiting += group
            continue
        vectors = [value for value in inputs if is_vector(value.type)]
        if (move := _best_move(group, vectors, list(filter(None, outputs)))) is not None:
            _apply(move, group, rewriter)
            spoken_for.update(around)
    return waiting


def _best_move(group: Component, inputs: list[SSAValue], outputs: list[list[Operation]]) -> _Move | None:
    """The move that saves the most ops, if any does. Each output is given by its readers."""
    moves = [*map(_move_into, inputs), *(_move_undone_by(user) for readers in outputs for user in readers)]
    best, least = None, 0
    for move, _ in Counter(move for move in moves if move is not None).most_common(_MAX_CANDIDATES):
        changes = [_input_change(move, value, group) for value in inputs]
        if None in changes or (not move.inner and any(isinstance(op, FMAOp) for op in group)):
            continue
        change = sum(filter(None, changes)) + sum(_output_change(move, readers) for readers in outputs)
        if change < least:
            best, least = move, change
    return best


def _inverse(perm: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(range(len(perm)), key=perm.__getitem__))


def _move_into(value: SSAValue) -> _Move | None:
    """The move that gives `value`. None starts from a 0-D vector, on which the ops would be stuck."""
    op = producer(value, _MOVES)
    if op is None or (is_vector(inner := operands_of(op)[0].type) and not dims_of(inner)):
        return None
    return _Move(type(op), dims_of(inner), op.perm if isinstance(op, TransposeOp) else ())


def _move_undone_by(user: Operation) -> _Move | None:
    op = producer(user.results[0], (ShapeCastOp, TransposeOp)) if user.results else None
    if op is None or not dims_of(op.result.type):
        return None
    return _Move(type(op), dims_of(op.result.type), _inverse(op.perm) if isinstance(op, TransposeOp) else ())


def _input_change(move: _Move, value: SSAValue, group: Component) -> int | None:
    """How many more ops it takes to have `value` in the inner shape; None if it cannot be had."""
    splat = splat_of(value)
    if isinstance(splat, Attribute):
        return 0
    # An op outside the block may run less often, so its removal pays for none inside.
    near = (op := defining_op(value)) is not None and op.parent is next(iter(group)).parent
    dies = near and all(user in group for user in users_of(value))
    if _move_into(value) == move:
        return -dies
    if splat is not None:
        return bool(move.inner) - dies
    if move.kind is BroadcastOp:
        return None
    return 1 - (dies and producer(value, move.kind) is not None)


def _output_change(move: _Move, readers: list[Operation]) -> int:
    """A reader that undoes the move goes, one of its kind absorbs it, and any other needs it."""
    undoing = sum(_move_undone_by(reader) == move for reader in readers)
    absorbing = all(
        type(reader) is move.kind and producer(reader.results[0], move.kind) for reader in readers
    )
    return (not absorbing) - undoing


def _apply(move: _Move, group: Component, rewriter: Rewriter) -> None:
    inner: dict[SSAValue, SSAValue] = {}
    for op in cast("dict[Elementwise, None]", group):
        old = operands_of(op)
        for value in old:
            if value not in inner:
                inner[value] = _inner_value(move, value, rewriter)
        moved = op.applied_to([inner[value] for value in old])
        results = [move.applied(new, result.type) for new, result in zip(moved.results, op.results)]
        rewriter.apply(move_across_elementwise, op, (), results)
        inner.update(zip(map(value_of, results), moved.results))
        erase_unused(map(defining_op, old), rewriter)


def _inner_value(move: _Move, value: SSAValue, rewriter: Rewriter) -> SSAValue:
    if not is_vector(value.type):
        return value
    type = vector_or_scalar(element_of(value.type), move.inner)
    if _move_into(value) == move:
        return operands_of(cast(Operation, value.owner))[0]
    if (splat := splat_of(value)) is not None:
        return spread(splat, type) if isinstance(splat, SSAValue) else filled(splat, type)
    return value_of(move.undone(value, type))
