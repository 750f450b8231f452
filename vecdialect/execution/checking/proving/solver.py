"""Decides whether conditions can hold. Bitwuzla is loaded when the first query is left for it."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from time import thread_time
from typing import Any, NamedTuple

from vecdialect.execution.checking.proving.floats import is_arithmetic
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    and_,
    bounds,
    conjuncts,
    element,
    ite,
    or_,
    reachable,
    spend,
    variable,
)

_MAX_QUERY_TERMS = 20_000


class Inconclusive(CannotProve):
    """The solver has no answer."""


class OverBudget(Inconclusive):
    """A larger budget might do."""


class Model(NamedTuple):
    variables: dict[object, int]
    elements: dict[object, dict[tuple[int, ...], int]]
    """By the name of the array, and then by index, which is unsigned."""


class Solver:
    """All its queries together get `seconds` of processor time, and each may have `float_ops` exact ones.

    A float op takes thousands of gates, which Bitwuzla builds before it looks at the clock.
    """

    def __init__(self, seconds: float, float_ops: int = 32) -> None:
        self.seconds_left, self._max_float_ops = seconds, float_ops

    def model(self, condition: Value, share: float = 1) -> Model | None:
        """Inputs for which `condition` holds, if there are any. It may take a `share` of the time left."""
        if not isinstance(condition, Term):
            return Model({}, {}) if condition else None
        terms = reachable([condition])
        if len(terms) > _MAX_QUERY_TERMS:
            raise Inconclusive("a query is too large for the solver")
        float_ops = sum(map(is_arithmetic, terms))
        # Where only the way to the operands differs, it does not matter what the arithmetic does.
        may_abstract = float_ops and any(
            x.op is ite or (x.op is element and Term in map(type, x.args)) for x in terms
        )
        if may_abstract and self._solve(condition, terms, share, exact=False) is None:
            return None
        if float_ops > self._max_float_ops:
            raise Inconclusive("a query has too much float arithmetic for the solver")
        return self._solve(condition, terms, share, exact=True)

    def is_possible(self, condition: Value) -> bool:
        """True unless it is quickly shown not to be."""
        try:
            return self.model(condition, share=0.2) is not None
        except Inconclusive:
            return True

    def _solve(self, condition: Term, terms: Sequence[Term], share: float, *, exact: bool) -> Model | None:
        if find_spec("bitwuzla") is None:
            raise Inconclusive("the solver Bitwuzla is not installed")
        if self.seconds_left <= 0:
            raise OverBudget("the solver ran out of time")
        from vecdialect.execution.checking.proving.float_encoding import Encoder  # it loads the solver

        start, encoder = thread_time(), Encoder(terms, exact=exact)
        deadline = start + self.seconds_left * share
        try:
            for term in terms:
                encoder.prepare(term)
            holds = encoder.check(condition, lambda: thread_time() > deadline)
            if holds is None:
                raise OverBudget("the solver ran out of time")
            return _model_of(terms, encoder) if holds else None
        finally:
            self.seconds_left -= thread_time() - start

    def failure(self, context: Value, failures: Sequence[Value]) -> Value:
        """A condition that can hold and makes the context and one of the failures hold, or else 0."""
        spend(len(failures) * len(conjuncts(context)) // 32)
        left = [failure for failure in failures if failure != 0 and and_(context, failure) != 0]
        shapes = _by_shape(context, left) if len(left) > 1 else []
        if 2 * len(shapes) > len(left):
            shapes = []
        for general, alike in shapes:
            if self.model(general) is None:
                left = [failure for failure in left if failure not in alike]
            elif self.model(one := and_(context, next(iter(alike)))) is not None:
                return one
            else:
                break
        return rest if self.model(rest := and_(context, or_(*left))) is not None else 0


def _model_of(terms: Sequence[Term], encoder: Any) -> Model:
    model = Model({}, defaultdict(dict))
    for term in terms:
        if term.op is variable:
            model.variables[term.args[0]] = encoder.value_of(term)
        elif term.op is element:
            index = tuple(encoder.value_of(entry) % (1 << 64) for entry in term.args[3:])
            model.elements[term.args[0]][index] = encoder.value_of(term)
    return model


class _Row(NamedTuple):
    number: int


def _is_leaf(term: Term) -> bool:
    return term.op is variable or term.op is element


def _by_shape(context: Value, failures: Sequence[Value]) -> list[tuple[Value, dict[Value, None]]]:
    """Groups the failures that differ only in their inputs, such as those of the lanes of one vector.

    Each group comes with a condition that is impossible only if all of its failures are. That has a variable
    for each lane that is read, and those parts of the context that are about its inputs.
    """
    about = defaultdict[Term, list[Value]](list)
    for part in conjuncts(context):
        for leaf in filter(_is_leaf, reachable([part], _is_leaf)):
            about[leaf].append(part)
    groups = defaultdict[tuple[Any, ...], dict[Value, None]](dict)
    for failure in failures:
        leaves = filter(_is_leaf, reachable([failure], _is_leaf))
        groups[_shape_of(and_(failure, *[part for leaf in leaves for part in about[leaf]]))][failure] = None
    return [(_of_shape(shape), alike) for shape, alike in groups.items()]


def _shape_of(condition: Value) -> tuple[Any, ...]:
    """How to make it from variables: a row for each term, which names its arguments by their rows."""
    row_of, rows = dict[Any, _Row](), list[Any]()
    for term in reachable([condition], _is_leaf):
        row_of[term] = _Row(len(rows))
        if _is_leaf(term):
            rows.append((variable, ("any", len(rows)), *bounds(term)))
        else:
            rows.append((term.op, *[row_of.get(arg, arg) for arg in term.args]))
    spend(len(rows) // 4)
    return tuple(rows) or ((and_, condition),)


def _of_shape(shape: tuple[Any, ...]) -> Value:
    made: list[Value] = []
    for op, *args in shape:
        made.append(op(*[made[arg.number] if type(arg) is _Row else arg for arg in args]))
    return made[-1]
