"""One way through both functions: the cases that were taken, and what must hold for them to be defined."""

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar

from vecdialect.execution.checking.proving.floats import Dtype, Freedom, exposed
from vecdialect.execution.checking.proving.terms import CannotProve, Term, Value, and_, not_, or_

Cases = dict[Term, bool]

_MAX_CASES = 12
TOO_MANY_CASES = "a loop whose trip count depends on the inputs, or a chain of branches, was cut short"


class CannotMerge(Exception):
    """The path has to be run again, with the branch that is running as a case of its own."""

    op: object = None


class Path:
    """Python's `if` on a term takes one case, and leaves the other for a later run of both functions.

    Args:
        cases: Those that are settled.
        is_possible: Whether a condition may hold. If unsure, it says so.
    """

    def __init__(self, cases: Cases, is_possible: Callable[[Value], bool]) -> None:
        self.cases, self._is_possible = dict(cases), is_possible
        self.others: list[Cases] = []
        self.facts: list[Value] = []
        """What holds of all the inputs that count."""
        self.required: list[Value] = []
        """For the running function to be defined."""
        self.guard: Value = 1
        """The condition of the branches that are being run, to be merged with their alternatives."""
        self.freedom = Freedom.NONE
        self.is_after = False
        self.computed: dict[Value, Value] = {}
        self._exposures = Counter[Value]()

    def start_after(self) -> None:
        """Where the first function is undefined, the second may do anything."""
        self.facts += self.required
        self.required, self.is_after, self.guard, self.freedom = [], True, 1, Freedom.NONE

    def require(self, condition: Value) -> None:
        self.required.append(or_(not_(self.guard), condition))

    def require_unguarded(self, but_for: Value = 1) -> None:
        """What is about to be done cannot be merged with what another branch does."""
        if self.guard != but_for:
            raise CannotMerge

    def condition(self) -> Value:
        """That of the inputs which take this path, and on which the first function is defined so far."""
        taken = [term if holds else not_(term) for term, holds in self.cases.items()]
        return and_(*self.facts, *taken, *([] if self.is_after else self.required))

    def decide(self, condition: Value) -> bool:
        if not isinstance(condition, Term):
            return bool(condition)
        if condition not in self.cases:
            known = self.condition()
            may_hold = self._is_possible(and_(known, condition))
            if may_hold and self._is_possible(and_(known, not_(condition))):
                if len(self.cases) >= _MAX_CASES:
                    raise CannotProve(TOO_MANY_CASES)
                self.others.append(self.cases | {condition: True})
                may_hold = False  # a loop ends first, and goes on later
            self.cases[condition] = may_hold
        return self.cases[condition]

    def exposed(self, value: Value, dtype: Dtype) -> Value:
        """The bits of a float. The second function may get another NaN each time, and the first any one."""
        number = self._exposures[value]
        self._exposures[value] += self.is_after
        return exposed(value, dtype, number, self.computed)


current_path = ContextVar[Path]("current_path")
