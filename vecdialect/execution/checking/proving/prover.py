"""Runs two functions on terms, along every path and at every vscale, and compares what they do."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from time import monotonic
from typing import Any, TypeAlias

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.inputs import Inputs
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proving.counterexamples import Refutation, refutation
from vecdialect.execution.checking.proving.paths import TOO_MANY_CASES, CannotMerge, Cases, Path, current_path
from vecdialect.execution.checking.proving.refinement import failures
from vecdialect.execution.checking.proving.runs import Runner
from vecdialect.execution.checking.proving.solver import OverBudget, Solver
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    element,
    fresh_terms,
    rewritten,
    variable,
)
from vecdialect.execution.checking.tolerance import Tolerances
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.values import using_vscale

MAX_VSCALE = 16
_NO_VSCALE: Any = None
"""Whatever computes with it fails, so no proof can rest on a single vscale."""


@dataclass(frozen=True)
class Budget:
    work: int
    """About how many terms may be made."""
    seconds: float
    """Of processor time, for the solver."""
    float_ops: int
    """How much float arithmetic one query may have, to be encoded exactly."""
    paths: int
    """How many ways through the functions may be taken, at one vscale."""
    lanes: int
    """How many lanes an input of a counterexample may have. With none, none is built."""
    deadline: float = math.inf
    """By `time.monotonic`."""


@dataclass(frozen=True)
class Proof:
    scope: str
    """For what it holds."""


@dataclass(frozen=True)
class GaveUp:
    reason: str
    wants_more: bool = False
    """Whether more time for the solver, or more lanes for a counterexample, might help."""


Answer: TypeAlias = Proof | Refutation | GaveUp


def prove(
    program: Program,
    before: FuncOp,
    after: FuncOp,
    drawn: Inputs,
    budget: Budget,
    assumed: Assumption = Assumption.NONE,
    allowed: Collection[str] = (),
) -> Answer:
    """Whether `after` does what `before` does, as if every op in that had the `allowed` fast-math flags.

    `drawn` is what testing would draw the inputs from.
    """
    try:
        with fresh_terms(budget.work, budget.deadline):
            tolerances = cache(partial(Tolerances, program, before, allowed))
            prover = _Prover(
                Runner(program, before, after, drawn, assumed, allowed), before, after, budget, tolerances
            )
            return prover.answer(range(1, MAX_VSCALE + 1) if drawn.is_scalable else [_NO_VSCALE])
    except CannotProve as error:
        return GaveUp(str(error), isinstance(error, OverBudget))
    except Unsupported as error:
        return GaveUp(error.message)
    except RecursionError:
        return GaveUp("its terms are too deep")
    except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError) as error:
        # Semantics, a user's too, may ask of an array what only one of numbers can do.
        return GaveUp(f"the semantics of an op do not run on terms ({type(error).__name__}: {error})")


class _Prover:
    def __init__(
        self,
        runner: Runner,
        before: FuncOp,
        after: FuncOp,
        budget: Budget,
        tolerances: Callable[[], Tolerances],
    ) -> None:
        self._runner, self._before, self._after = runner, before, after
        self._budget, self._tolerances, self._solver = (
            budget,
            tolerances,
            Solver(min(budget.seconds, budget.deadline - monotonic()), budget.float_ops),
        )
        self._is_ever_defined = self._needs_types_apart = False

    def answer(self, vscales: Sequence[int]) -> Answer:
        for vscale in vscales:
            pending, taken = [Cases()], 0
            while pending:
                if (taken := taken + 1) > self._budget.paths:
                    raise CannotProve(TOO_MANY_CASES)
                if (found := self._follow(pending, vscale)) is not None:
                    return found
        if not self._is_ever_defined:
            return GaveUp("it is undefined on every input")
        scope = "for all inputs" + f" and vscale 1 to {MAX_VSCALE}" * (len(vscales) > 1)
        return Proof(
            scope + ", if memrefs of different element types do not overlap" * self._needs_types_apart
        )

    def _follow(self, pending: list[Cases], vscale: int) -> Refutation | None:
        """Take the first of the pending paths, and add those that branch off it."""
        path = Path(pending[0], self._solver.is_possible)
        token = current_path.set(path)
        try:
            with using_vscale(vscale):
                found = self._compare(path, vscale)
            pending[:] = pending[1:] + path.others
            return found
        except CannotMerge as error:
            self._runner.unmerged.add(error.op)
            return None
        finally:
            current_path.reset(token)

    def _compare(self, path: Path, vscale: int) -> Refutation | None:
        before = self._runner.run(self._before, vscale)
        path.start_after()
        if path.condition() == 0:
            return None
        after = self._runner.run(self._after, vscale)
        context, ways = failures(path, before, after, self._tolerances)
        if (failure := self._solver.failure(context, ways)) != 0:
            if not self._budget.lanes:
                raise OverBudget("the solver finds a difference")
            return refutation(failure, before.inputs, vscale or 1, self._solver, self._budget.lanes)
        self._needs_types_apart |= (
            before.inputs.may_overlap_across_types() or after.inputs.may_overlap_across_types()
        )
        self._is_ever_defined = (
            self._is_ever_defined or _holds_for_a_guess(context) or self._solver.is_possible(context)
        )
        return None


def _holds_for_a_guess(condition: Value) -> bool:
    """Most functions are defined on large shapes and small numbers, which takes no solver to see."""

    def guess(number: int, old: Term, new: Value) -> Value:
        if old.op is not variable and old.op is not element:
            return new
        return {"size": 1 << 12, "stride": 1 << 12, "poison": 0}.get(old.args[0][-1], min(number, old.high))

    return any(rewritten([condition], partial(guess, n)).get(condition, condition) == 1 for n in (0, 1))
