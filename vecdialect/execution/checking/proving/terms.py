"""Terms, and the logic of conditions.

Every term stands for an unbounded integer with known bounds: a condition for 0 or 1, and a float for its
bits. A constant is a plain `int`. Equal terms are one object, and each constructor gives a normal form, so
most proofs end at `is`.
"""

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from contextvars import ContextVar
from operator import attrgetter
from time import monotonic
from typing import Any, TypeAlias


class CannotProve(Exception):
    """The prover gives up, for the reason in the message."""


class Term:
    """`op(*args)` makes it again. Its arguments that are terms are older, and have lower numbers."""

    __slots__ = ("args", "high", "low", "number", "op")

    def __init__(self, op: Callable[..., Any], args: tuple[Any, ...], low: int, high: int, number: int):
        self.op, self.args, self.low, self.high, self.number = op, args, low, high, number


Value: TypeAlias = Term | int

by_age = attrgetter("number")


class _Table(dict[tuple[Any, ...], Term]):
    work_left = 0
    deadline = math.inf


_table = ContextVar[_Table]("terms")


@contextmanager
def fresh_terms(work: int, deadline: float = math.inf) -> Generator[None]:
    """Terms are made within this: about `work` of them, and until `deadline` by `time.monotonic`."""
    table = _Table()
    table.work_left, table.deadline = work, deadline
    token = _table.set(table)
    try:
        yield
    finally:
        _table.reset(token)


def spend(work: int, ahead: int = 0) -> None:
    """`ahead` is work that is sure to follow. If it will not fit, to give up at once saves time."""
    table = _table.get()
    table.work_left -= work
    if table.work_left < ahead:
        raise CannotProve("its terms are too large")
    if work > 2 and monotonic() > table.deadline:
        raise CannotProve("the prover ran out of time")


def node(op: Callable[..., Any], args: tuple[Any, ...], low: int, high: int) -> Value:
    if low == high:
        return low
    table, key = _table.get(), (op, args)
    if (term := table.get(key)) is None:
        term = table[key] = Term(op, args, low, high, len(table))
        spend(1 + len(args) // 16)
    return term


def bounds(value: Value) -> tuple[int, int]:
    return (value.low, value.high) if isinstance(value, Term) else (value, value)


def args_of(value: Value, op: Callable[..., Any]) -> tuple[Any, ...]:
    """Nothing, unless `op` made the value."""
    return value.args if isinstance(value, Term) and value.op is op else ()


def variable(name: tuple[object, ...], low: int, high: int) -> Value:
    """A name starts with whose it is, and ends with what it is, such as `"size"`."""
    return node(variable, (name, low, high), low, high)


def element(name: tuple[object, ...], low: int, high: int, *index: Value) -> Value:
    """What an unknown array holds at an index."""
    return node(element, (name, low, high, *index), low, high)


# Conditions


def not_(condition: Value) -> Value:
    if not isinstance(condition, Term):
        return 1 - condition
    return condition.args[0] if condition.op is not_ else node(not_, (condition,), 0, 1)


def at_least(value: Value, bound: int) -> Value:
    """Use `integers.less_equal`, which first moves all that is constant into the bound."""
    low, high = bounds(value)
    return node(at_least, (value, bound), int(low >= bound), int(high >= bound))


def conjuncts(condition: Value) -> tuple[Value, ...]:
    return args_of(condition, and_) or (condition,)


def and_(*conditions: Value) -> Value:
    parts = set[Term]()
    for condition in conditions:
        if not isinstance(condition, Term):
            if not condition:
                return 0
        elif condition.op is and_:
            parts.update(condition.args)
        else:
            parts.add(condition)
    if len(parts) < 2:
        return parts.pop() if parts else 1
    spend(len(parts) // 16)  # even if the term exists already
    lower, upper = dict[Term, Term](), dict[Term, Term]()
    for part in list(parts):
        inner: Term = part.args[0] if part.op is not_ else part
        if inner is not part and (inner in parts or (inner.op is and_ and parts.issuperset(inner.args))):
            return 0
        if inner.op is at_least:
            _keep_stronger(parts, lower if inner is part else upper, part, inner)
    if any(lower[key].args[1] >= upper[key].args[0].args[1] for key in lower.keys() & upper.keys()):
        return 0
    return node(and_, tuple(sorted(parts, key=by_age)), 0, 1) if len(parts) > 1 else parts.pop()


def _keep_stronger(parts: set[Term], strongest: dict[Term, Term], part: Term, comparison: Term) -> None:
    """Of two bounds on the same side of one value, one says all."""
    value, bound = comparison.args
    if (rival := strongest.setdefault(value, part)) is not part:
        wins = bound > rival.args[1] if part is comparison else bound < rival.args[0].args[1]
        strongest[value] = part if wins else rival
        parts.remove(rival if wins else part)


def or_(*conditions: Value) -> Value:
    return not_(and_(*map(not_, conditions)))


def ite(condition: Value, then: Value, otherwise: Value) -> Value:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    if condition.op is not_:
        condition, then, otherwise = condition.args[0], otherwise, then
    if (inner := args_of(then, ite)) and inner[0] is condition:
        then = inner[1]
    if (inner := args_of(otherwise, ite)) and inner[0] is condition:
        otherwise = inner[2]
    if then == otherwise:
        return then
    if (inner := args_of(then, ite)) and inner[2] == otherwise:
        return ite(and_(condition, inner[0]), inner[1], otherwise)
    (a, b), (c, d) = bounds(then), bounds(otherwise)
    low, high = min(a, c), max(b, d)
    if (low, high) == (0, 1) and a == b:
        return or_(condition, otherwise) if a else and_(not_(condition), otherwise)
    if (low, high) == (0, 1) and c == d:
        return or_(not_(condition), then) if c else and_(condition, then)
    return node(ite, (condition, then, otherwise), low, high)


# Walks. None recurses, since a loop makes terms as deep as it is long.


def reachable(roots: Iterable[Value], stop: Callable[[Term], bool] = lambda _: False) -> list[Term]:
    """The terms in `roots`, each after its arguments. It does not look inside those at which to `stop`."""
    seen = {root: None for root in roots if isinstance(root, Term)}
    pending = list(seen)
    while pending:
        if not stop(term := pending.pop()):
            for arg in term.args:
                if type(arg) is Term and arg not in seen:
                    seen[arg] = None
                    pending.append(arg)
    return sorted(seen, key=by_age)


def rewritten(roots: Iterable[Value], rewrite: Callable[[Term, Value], Value]) -> dict[Any, Value]:
    """What each term becomes. `rewrite` takes it as it was, and as it is on its rewritten arguments."""
    new: dict[Any, Value] = {}
    for term in reachable(roots):
        args = tuple([new[arg] if type(arg) is Term else arg for arg in term.args])
        new[term] = rewrite(term, term if args == term.args else term.op(*args))
    return new
