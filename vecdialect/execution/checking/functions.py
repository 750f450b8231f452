"""Compares two functions: by proof where there is one, else by testing."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from time import monotonic

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proving.counterexamples import Refutation
from vecdialect.execution.checking.proving.prover import Answer, Budget, GaveUp, Proof, prove
from vecdialect.execution.checking.runs import reason
from vecdialect.execution.checking.testing import Effort, Tester
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.text.attribute_printer import printed

_THOROUGH = Budget(work=1_200_000, seconds=5, float_ops=32, paths=24, lanes=1 << 20)
_QUICK = Budget(work=60_000, seconds=0.5, float_ops=2, paths=6, lanes=1 << 14)
_FIRST_SECONDS = 0.15
_UNCONFIRMED = "the interpreter does not confirm the difference that the solver found"


def compare_functions(
    program: Program,
    before: FuncOp,
    after: FuncOp,
    effort: Effort,
    allowed: Collection[str],
    assumed: Assumption = Assumption.NONE,
) -> Finding:
    """Compare as if every op in `before` had the `allowed` fast-math flags."""
    if before.function_type != after.function_type:
        old, new = printed(before.function_type), printed(after.function_type)
        return Finding(Verdict.UNKNOWN, f"its type has changed from {old} to {new}")
    try:
        tester = Tester(program, before, after, effort, allowed)
        return _on_plainest_inputs(partial(_decide, program, tester, allowed), assumed)
    except Unsupported as error:
        return Finding(Verdict.UNKNOWN, reason(error))


def _on_plainest_inputs(decide: Callable[[Assumption], Finding], assumed: Assumption) -> Finding:
    """While a counterexample is one that an assumption would leave out, look for one that it would not."""
    finding = replace(decide(assumed), assumed=assumed)
    stronger = assumed
    while finding.needs & ~stronger:
        stronger |= finding.needs
        try:
            other = decide(stronger)
        except Unsupported:
            break
        if other.verdict is not Verdict.DIFFERENT:
            return replace(finding, otherwise=replace(other, assumed=stronger))
        finding = replace(other, assumed=assumed)
    return finding


def _decide(program: Program, tester: Tester, allowed: Collection[str], assumed: Assumption) -> Finding:
    """A proof, a counterexample, or what testing finds, on the inputs that `assumed` leaves."""

    def attempt(budget: Budget) -> Answer:
        budget = replace(budget, deadline=(monotonic() + tester.deadline) / 2)
        return prove(program, tester.before, tester.after, tester.inputs, budget, assumed, allowed)

    # Most differences show in the first trials, so the solver gets its full time only after the tests.
    budget = _THOROUGH if tester.effort.is_thorough else _QUICK
    answer = attempt(replace(budget, seconds=_FIRST_SECONDS, lanes=0))
    if isinstance(answer, Proof):
        return Finding(Verdict.PROVED, answer.scope)
    try:
        tested = tester.test(assumed)
    except Unsupported as error:
        tested = Finding(Verdict.UNKNOWN, reason(error))
    if tested.verdict is Verdict.DIFFERENT:
        return tested
    if not isinstance(answer, GaveUp) or answer.wants_more:
        answer = attempt(budget)
    if isinstance(answer, Refutation):
        return _replayed(tester, answer) or replace(tested, unproved=_UNCONFIRMED)
    if isinstance(answer, Proof):
        return Finding(Verdict.PROVED, answer.scope)
    return replace(tested, unproved=answer.reason)


def _replayed(tester: Tester, refutation: Refutation) -> Finding | None:
    try:
        return tester.replay(refutation.arguments, refutation.vscale, refutation.globals)
    except (UndefinedBehaviour, Unsupported):
        return None
