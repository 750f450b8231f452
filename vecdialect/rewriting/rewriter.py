"""Edits the IR, and tells those who listen."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from vecdialect.definition.op import Op
from vecdialect.dialects.registry import adopt_new
from vecdialect.ir.diagnostics import LocatedError, inherit_location
from vecdialect.ir.internals import (
    defining_op,
    discard,
    link,
    operands_of,
    ops_in,
    replace_uses,
    type_of,
    unlink,
    users_of,
    walk,
)
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import is_integer, is_signless
from vecdialect.rewriting.guard import Guard, active_guard
from vecdialect.rewriting.rule import Edit, Result, Rewritten, Rule
from vecdialect.text.attribute_printer import printed_list

T = TypeVar("T")

Materialize = Callable[[Attribute, Attribute], Operation]
"""Builds the op for a constant of a type."""


@dataclass(eq=False, repr=False, slots=True)
class Rewrite:
    """One application of a rule: either `values` replace the root's results, or `edit` runs."""

    rule: Rule
    root: Operation
    producers: Sequence[Operation]
    """The producers that the rule's signature names."""
    new_ops: list[Operation]
    """Detached until the rewrite is committed, each after those that feed it."""
    values: list[SSAValue]
    edit: Edit | None = None


class Replacement(list[SSAValue]):
    """Values for a root's results, and all the new ops in their order, which may have effects."""

    def __init__(self, values: Iterable[SSAValue], ops: list[Operation]) -> None:
        super().__init__(values)
        self.ops = ops


@dataclass(eq=False, repr=False)
class PreparedEdit:
    """An edit whose new ops are built already. They are discarded if it is refused."""

    edit: Edit
    ops: list[Operation]

    def __call__(self, rewriter: "Rewriter") -> None:
        self.edit(rewriter)


class Listener:
    """Override what you need. Listeners must not change the IR."""

    def before(self, rewrite: Rewrite) -> None:
        """The IR is still as the rule found it."""

    def after(self, rewrite: Rewrite) -> None: ...

    def held_back(self, rule: Rule, root: Operation) -> None:
        """The 0-D guard stopped `rule`."""

    def inserted(self, op: Operation) -> None:
        """`op` is new, or has moved."""

    def changed(self, op: Operation) -> None:
        """An operand or property of `op` has changed."""

    def erasing(self, op: Operation) -> None:
        """`op` is about to go; it still has its operands."""


class Rewriter:
    def __init__(
        self, materialize: Materialize, *, fold_0d: bool = False, listeners: Iterable[Listener] = ()
    ) -> None:
        self.materialize = materialize
        self.guard = Guard(fold_0d)
        self.listeners = list(listeners)
        self._services: dict[Callable[[Rewriter], Any], Any] = {}

    @contextmanager
    def active(self) -> Generator[None]:
        """Let the rules that run meanwhile find this rewriter and obey its guard."""
        ours, guard = _active.set(self), active_guard.set(self.guard)
        try:
            yield
        finally:
            _active.reset(ours)
            active_guard.reset(guard)

    @staticmethod
    def current() -> "Rewriter":
        return _active.get()

    def service(self, make: Callable[["Rewriter"], T]) -> T:
        """The one `make(self)` of this rewriter, such as an index that listens to its edits."""
        if make not in self._services:
            self._services[make] = make(self)
        return self._services[make]

    # Applying rules.

    def apply(
        self, rule: Rule, root: Operation, producers: Sequence[Operation | None], result: Rewritten
    ) -> bool:
        """Commit what `rule` returned, unless the guard forbids it or it needs a constant that cannot be."""
        rewrite = self._plan(rule, root, list(filter(None, producers)), result)
        if not self._is_allowed(rewrite):
            for op in reversed(rewrite.new_ops):
                for inner in walk(op):
                    discard(inner)
            return False
        for listener in self.listeners:
            listener.before(rewrite)
        if rewrite.edit is not None:
            rewrite.edit(self)
        else:
            self._commit(root, rewrite.new_ops, rewrite.values)
        for listener in self.listeners:
            listener.after(rewrite)
        return True

    def _is_allowed(self, rewrite: Rewrite) -> bool:
        for op in (rewrite.root, *rewrite.producers):
            if not self.guard.admits(op):
                return False
        return not any(map(_has_sign, rewrite.new_ops))

    def _plan(self, rule: Rule, root: Operation, producers: list[Operation], result: Rewritten) -> Rewrite:
        if callable(result):
            return Rewrite(
                rule, root, producers, result.ops if isinstance(result, PreparedEdit) else [], [], result
            )
        assert result is not None
        try:
            new_ops, values = self._flatten(root, result)
        except (AttributeError, TypeError, IndexError):
            message = f"rule '{rule.name}' must return None, or a value, constant or op for each result"
            raise LocatedError(message, root) from None
        if root in map(defining_op, values) and self.guard.cyclic.isdisjoint((root, *producers)):
            raise LocatedError(f"rule '{rule.name}' replaces an op by itself; return None", root)
        wanted, given = list(map(type_of, root.results)), list(map(type_of, values))
        if given != wanted:
            message = f"rule '{rule.name}' replaces ({printed_list(wanted)}) by ({printed_list(given)})"
            raise LocatedError(message, root)
        return Rewrite(rule, root, producers, new_ops, values)

    def _flatten(
        self, root: Operation, result: Result | Sequence[Result]
    ) -> tuple[list[Operation], list[SSAValue]]:
        if type(result) is Replacement:
            return result.ops, result
        tops: list[Operation | None] = []
        values: list[SSAValue] = []
        items: Sequence[Any] = cast(Any, result) if isinstance(result, (list, tuple)) else [result]
        for item in items:
            if hasattr(item, "first_use"):  # much quicker than isinstance on xDSL's abstract classes
                tops.append(defining_op(item))
                values.append(item)
            else:
                op = (
                    item
                    if hasattr(item, "results")
                    else self.materialize(item, root.results[len(values)].type)
                )
                tops.append(op)
                values += op.results
        return detached(tops), values

    def _commit(self, root: Operation, new_ops: list[Operation], values: Sequence[SSAValue]) -> None:
        if new_ops and root.attributes and new_ops[-1].name == root.name:
            new_ops[-1].attributes = root.attributes | new_ops[-1].attributes
        # A masking op holds one op, so what feeds the replacement goes ahead of it.
        outside = cast(Operation, root.parent_op()) if new_ops[1:] and is_masked(root) else root
        for op in new_ops:
            self._place(op, root if op is new_ops[-1] else outside, root)
        for old, new in zip(root.results, values):
            self.replace_uses(old, new)
        self.erase(root)

    def _place(self, op: Operation, before: Operation, source: Operation) -> None:
        assert before.parent is not None
        link(op, before.parent, before)
        for inner in walk(op) if op.regions else (op,):
            if getattr(inner, "origin", None) is None:
                inherit_location(inner, source)
            if not isinstance(inner, Op):
                adopt_new(inner)
            for listener in self.listeners:
                listener.inserted(inner)

    # Edits.

    def insert(self, op: T, before: Operation) -> T:
        """Put a new op, and the new ops that feed it, ahead of `before`."""
        for new in detached([cast(Operation, op)]):
            self._place(new, before, before)
        return op

    def replace(self, op: Operation, result: Result | Sequence[Result]) -> None:
        self._commit(op, *self._flatten(op, result))

    def replace_uses(self, old: SSAValue, new: SSAValue) -> None:
        users = users_of(old)
        replace_uses(old, new)
        for user in users:
            self.changed(user)

    def set_operands(self, op: Operation, operands: Sequence[SSAValue]) -> None:
        op.operands = operands
        self.guard.wide.discard(op)
        self.changed(op)

    def changed(self, op: Operation) -> None:
        """Report a change that was made to `op` in place."""
        for listener in self.listeners:
            listener.changed(op)

    def move(self, op: Operation, before: Operation) -> None:
        unlink(op)
        self._place(op, before, op)

    def inline(
        self, block: Block, before: Operation, arguments: Sequence[SSAValue] = ()
    ) -> Sequence[SSAValue]:
        """Move the block's ops ahead of `before`, erase its terminator, and return what that yielded."""
        for old, new in zip(block.args, arguments):
            self.replace_uses(old, new)
        *body, terminator = ops_in(block)
        for op in body:
            self.move(op, before)
        yielded = operands_of(terminator)
        self.erase(terminator)
        return yielded

    def erase(self, op: Operation) -> None:
        """Remove `op` and all inside it. Nothing outside may still use its results."""
        for inner in reversed(list(walk(op))) if op.regions else (op,):
            for listener in self.listeners:
                listener.erasing(inner)
            discard(inner)


_active = ContextVar[Rewriter]("active_rewriter")


def _has_sign(op: Operation) -> bool:
    """Whether `op` is a constant of a type such as `ui8`. Only a vector of those can be a constant."""
    value = op.properties.get("value")
    return type(value) is IntegerAttr and is_integer(value.type) and not is_signless(value.type)


def _unplaced(values: Iterable[SSAValue]) -> list[Operation]:
    """The ops that give some of `values` and are in no block."""
    return [value.op for value in values if type(value) is OpResult and value.op.parent is None]


def detached(tops: Sequence[Operation | None]) -> list[Operation]:
    """The ops among `tops` that are in no block and all such ops that feed them, definitions first."""
    if len(tops) == 1:  # the usual cases: a value that is in place, or one new op on such values
        op = tops[0]
        if op is None or op.parent is not None:
            return []
        if not op.regions and not _unplaced(operands_of(op)):
            return [op]
    ordered: list[Operation] = []
    seen: set[Operation] = set()
    pending = [(op, False) for op in reversed(tops)]
    while pending:
        op, fed = pending.pop()
        if op is None or op.parent is not None:
            continue
        if fed:
            ordered.append(op)
        elif op not in seen:
            seen.add(op)
            pending.append((op, True))
            used = (
                [value for inner in walk(op) for value in operands_of(inner)]
                if op.regions
                else operands_of(op)
            )
            pending += [(feeder, False) for feeder in _unplaced(reversed(used))]
    return ordered
