"""Compares two functions by running both: on inputs that are drawn, or on given ones."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.counterexamples import Difference, contents, refutation
from vecdialect.execution.checking.inputs import VSCALES, Inputs, Trial
from vecdialect.execution.checking.machines import OutOfTime
from vecdialect.execution.checking.numbers import style_like
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.runs import AfterTooLong, Runs, reason
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.execution.interpreter.machine import OutOfSteps
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.semantics.core.buffers import MemRef, RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour
from vecdialect.semantics.core.values import scalar_of, using_vscale

_Compare = Callable[[Trial, Sequence[RuntimeValue]], Difference | None]

_ATTEMPTS_PER_TRIAL = 3
_LANES_PER_STEP = 500
"""About how many lanes are generated, copied and compared in the time that one op takes to run."""
_MIN_ATTEMPTS, _ENOUGH_TRIALS = 4, 20
_NATIVE_TRIALS = 24
_TRIALS_PER_LARGE_ONE = 8


@dataclass(frozen=True)
class Effort:
    trials: int
    """How many trials to make on which the first function is defined."""
    steps: int
    """How many ops one run may take. No trial starts once all together have taken as many."""
    lanes: int
    """How many lanes one input may have."""
    seed: int = 0
    seconds: float = math.inf
    """For the whole comparison of two functions."""
    goes_large: bool = False
    """Whether to go on to large inputs, and to native code."""
    is_thorough: bool = False
    """Whether the prover may take seconds, and not a fraction of one."""


@dataclass
class _Tally:
    vscales: list[int] = field(default_factory=list[int])
    """One for each trial on which the two agreed."""
    failures: list[LocatedError] = field(default_factory=list[LocatedError])
    """Why the first function gave no result on the others."""
    compiled: int = 0
    """How many of the trials that agreed were run in native code."""


class Tester:
    def __init__(
        self, program: Program, before: FuncOp, after: FuncOp, effort: Effort, allowed: Collection[str]
    ) -> None:
        self.before, self.after, self.effort = before, after, effort
        self.types = before.function_type.inputs.data
        self.inputs = Inputs(program, self.types, program.summary(before, after), effort.seed, effort.lanes)
        self.deadline = monotonic() + effort.seconds
        self._runs = Runs(program, before, after, self.inputs, allowed, effort.steps, self.deadline)
        self._tally = _Tally()
        self._other_work = 0
        """In ops of the interpreter that would take as long."""
        self._is_too_long = False
        """Whether trials go straight to native code."""

    def replay(
        self, values: Sequence[RuntimeValue], vscale: int = 1, globals: Mapping[str, MemRef] | None = None
    ) -> Finding | None:
        """The counterexample that these arguments are, if they are one. They are left as they were.

        `globals` gives the contents of some of `inputs.variables`; the others are as they are defined.
        Raises `UndefinedBehaviour` if the first function has it, and `TooLarge` if it runs for too long.
        """
        with using_vscale(vscale):
            given = [
                (contents(value).data, scalar_of(type)) for value, type in zip(values, self.inputs.types)
            ]
            trial = Trial(0, vscale, style_like(given), {}, globals or {})
            difference = self._runs.interpreted(trial, values, self.effort.steps, self.effort.steps)
            return difference and refutation(self.inputs, trial, values, difference)

    def test(self, assumed: Assumption) -> Finding:
        """Small inputs come first, so that a counterexample is a plain one."""
        self._tally = _Tally()
        self.inputs.restart()
        try:
            return self._test_small(assumed) or self._test_large(assumed) or self._agreement()
        except OutOfTime:
            if not self._tally.vscales:
                raise
            found = self._agreement()
            return replace(found, detail=f"{found.detail} until the time limit")

    def _spent(self) -> int:
        return self._runs.steps + self._other_work

    def _test_small(self, assumed: Assumption) -> Finding | None:
        effort, agreed, start = self.effort, self._tally.vscales, self._spent()
        reserved = effort.trials // _TRIALS_PER_LARGE_ONE if effort.goes_large and self.inputs.can_grow else 0
        for number in range(effort.trials * _ATTEMPTS_PER_TRIAL):
            if self._runs.is_closed and number >= (len(VSCALES) if self.inputs.is_scalable else 1):
                break
            if found := self._attempt(self.inputs.trial(number, assumed), self._compare_small):
                return found
            budget = effort.steps // (10 if effort.goes_large and len(agreed) >= _ENOUGH_TRIALS else 1)
            is_spent = self._spent() - start > budget and number + 1 >= _MIN_ATTEMPTS
            if is_spent or len(agreed) >= effort.trials - reserved:
                break
        return None

    def _test_large(self, assumed: Assumption) -> Finding | None:
        start, was_too_long = self._spent(), self._is_too_long
        try:
            for trial in self.inputs.large_trials(assumed) if self.effort.goes_large else ():
                if (
                    len(self._tally.vscales) >= self.effort.trials
                    or self._spent() - start > self.effort.steps
                ):
                    break
                with suppress(AfterTooLong):
                    if found := self._attempt(trial, self._compare_large):
                        return found
        finally:
            self._is_too_long = was_too_long
        return None

    def _attempt(self, trial: Trial, compare: _Compare) -> Finding | None:
        try:
            with using_vscale(trial.vscale):
                values = self.inputs.values(trial)
                self._other_work += sum(contents(value).data.size for value in values) // _LANES_PER_STEP
                if difference := compare(trial, values):
                    return refutation(self.inputs, trial, values, difference)
        except (UndefinedBehaviour, TooLarge) as error:
            self._tally.failures.append(error)
        else:
            self.inputs.was_defined(trial)
            self._tally.vscales.append(trial.vscale)
        return None

    def _compare_small(self, trial: Trial, values: Sequence[RuntimeValue]) -> Difference | None:
        steps = self.effort.steps
        if (self._is_too_long and self._runs.can_compile()) or not self._runs.longest:
            return self._compare(trial, values, steps // 10)
        # An extreme index may make a loop endless, which should cost little once it is known what is usual.
        limit = min(steps, max(steps // 100, 1000) + 4 * self._runs.longest)
        try:
            return self._runs.interpreted(trial, values, limit, steps // 10)
        except AfterTooLong:
            return self._compare_long(trial, values)

    def _compare_large(self, trial: Trial, values: Sequence[RuntimeValue]) -> Difference | None:
        return self._compare(trial, values, self.effort.steps // 50)

    def _compare(self, trial: Trial, values: Sequence[RuntimeValue], patience: int) -> Difference | None:
        """Once the interpreter has needed more than `patience` ops, it is not tried first again."""
        if self.effort.goes_large and not self._is_too_long:
            try:
                return self._runs.interpreted(trial, values, patience, patience)
            except (OutOfSteps, AfterTooLong):
                self._is_too_long = True
        return self._compare_long(trial, values)

    def _compare_long(self, trial: Trial, values: Sequence[RuntimeValue]) -> Difference | None:
        runs, steps = self._runs, self.effort.steps
        if not (self.effort.goes_large and runs.can_compile()):
            return runs.interpreted(trial, values, steps, steps)
        self._other_work += steps // _NATIVE_TRIALS
        try:
            difference = runs.compiled(trial, values)
        except OutOfSteps:
            self._other_work += steps // 2
            raise
        self._tally.compiled += 1
        return difference

    def _agreement(self) -> Finding:
        vscales, failures = self._tally.vscales, self._tally.failures
        if not vscales:
            undefined = all(isinstance(error, UndefinedBehaviour) for error in failures)
            heading = "it was undefined on every input that was tried; on the first, " if undefined else ""
            return Finding(Verdict.UNKNOWN, heading + reason(failures[0]))
        detail = f"on {len(vscales)} input{'s' * (len(vscales) > 1)}"
        if self.inputs.is_scalable:
            detail += f" at vscale {', '.join(map(str, sorted(set(vscales))))}"
        if self._tally.compiled:
            detail += f", {self._tally.compiled} in native code"
        return Finding(
            Verdict.TESTED, detail + (f" ({len(failures)} more gave no result before)" if failures else "")
        )
