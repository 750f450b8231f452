"""Compares two functions by running both: on inputs that are drawn, or on given ones."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from time import monotonic

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.comparison import first_difference
from vecdialect.execution.checking.counterexamples import Difference, contents, refutation
from vecdialect.execution.checking.inputs import Inputs, Trial
from vecdialect.execution.checking.numbers import style_of
from vecdialect.execution.checking.outcomes import Observer, Outcome
from vecdialect.execution.checking.perturbation import RUNS, PerturbedMachine
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.tolerance import Hazard, Tolerances
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.semantics.core.buffers import MemRef, RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import using_vscale

_ATTEMPTS_PER_TRIAL = 3
_LANES_PER_STEP = 2000
"""About how many lanes are generated, copied and compared in the time that one op takes to run."""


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


def reason(error: LocatedError) -> str:
    origin = error.diagnostics[0].origin
    return error.message if origin is None else f"{origin}: {error.message}"


class Tester:
    def __init__(
        self, program: Program, before: FuncOp, after: FuncOp, effort: Effort, allowed: Collection[str]
    ) -> None:
        self.before, self.after, self.effort = before, after, effort
        self.types = before.function_type.inputs.data
        self.inputs = Inputs(program, self.types, program.summary(before, after), effort.seed, effort.lanes)
        self.deadline = monotonic() + effort.seconds
        self.old = Observer(program, before, self.inputs, program.machine, self.deadline)
        self.new = Observer(program, after, self.inputs, program.machine, self.deadline, fills_memory=True)
        self.tolerances = cache(partial(Tolerances, program, before, allowed))
        perturbed = cache(partial(PerturbedMachine, self.tolerances, program.symbols))
        self.perturbed = Observer(program, before, self.inputs, perturbed, self.deadline)
        self.lanes = self.longest = 0
        self.called_out = False

    def replay(
        self, values: Sequence[RuntimeValue], vscale: int = 1, globals: Mapping[str, MemRef] | None = None
    ) -> Finding | None:
        """The counterexample that these arguments are, if they are one. They are left as they were.

        `globals` gives the contents of some of `inputs.variables`; the others are as they are defined.
        Raises `UndefinedBehaviour` if the first function has it, and `TooLarge` if it runs for too long.
        """
        trial = Trial(0, vscale, style_of(0), {}, globals or {})
        with using_vscale(vscale):
            difference = self._difference(trial, values, Hazard.NONE)
            return None if difference is None else refutation(self.inputs, trial, values, difference)

    def test(self, assumed: Assumption) -> Finding:
        vscales, failures = list[int](), list[LocatedError]()
        for number in range(self.effort.trials * _ATTEMPTS_PER_TRIAL):
            trial = self.inputs.trial(number, assumed)
            if not self._has_inputs() and number and (not self.inputs.is_scalable or number >= 8):
                break
            try:
                with using_vscale(trial.vscale):
                    values = self.inputs.values(trial)
                    hazards = trial.style.hazards if self._has_inputs() else Hazard.NONE
                    if (difference := self._difference(trial, values, hazards)) is not None:
                        return refutation(self.inputs, trial, values, difference)
                self.inputs.was_defined(trial)
                vscales.append(trial.vscale)
            except (UndefinedBehaviour, TooLarge) as error:
                failures.append(error)
            spent = self.old.steps + self.new.steps + self.lanes // _LANES_PER_STEP
            if len(vscales) >= self.effort.trials or (spent > self.effort.steps and number >= 3):
                break
        if not vscales:
            undefined = all(isinstance(error, UndefinedBehaviour) for error in failures)
            heading = "it was undefined on every input that was tried; on the first, " if undefined else ""
            return Finding(Verdict.UNKNOWN, heading + reason(failures[0]))
        detail = f"on {len(vscales)} input{'s' * (len(vscales) > 1)}"
        if self.inputs.is_scalable:
            detail += f" at vscale {', '.join(map(str, sorted(set(vscales))))}"
        return Finding(
            Verdict.TESTED, detail + (f" ({len(failures)} more gave no result before)" if failures else "")
        )

    def _has_inputs(self) -> bool:
        return bool(self.types or self.inputs.variables) or self.called_out or self.new.allocations > 0

    def _difference(self, trial: Trial, values: Sequence[RuntimeValue], hazards: Hazard) -> Difference | None:
        """Raises `UndefinedBehaviour` if the first function has it."""
        self.lanes += sum(contents(value).data.size for value in values)
        # An extreme index may make a loop endless, which should cost little once it is known what is usual.
        limit = (
            min(self.effort.steps, self.effort.steps // 20 + 30 * self.longest)
            if self.longest
            else self.effort.steps
        )
        before = self.old.run(trial, values, limit)
        self.longest, self.called_out = max(self.longest, before.steps), self.called_out or bool(before.calls)
        try:
            after = self.new.run(trial, values, self.effort.steps + 4 * before.steps)
        except UndefinedBehaviour as error:
            return Difference(f"only after has undefined behaviour: {reason(error)}", before, None)
        except TooLarge as error:
            raise Unsupported(f"only after gives no result: {reason(error)}") from None
        text = first_difference(
            before, after, hazards, self.tolerances, partial(self._perturbed_runs, trial, values)
        )
        return None if text is None else Difference(text, before, after)

    def _perturbed_runs(self, trial: Trial, values: Sequence[RuntimeValue]) -> list[Outcome]:
        """Runs of the first function with other rounding; none if that can make it undefined."""
        try:
            return [self.perturbed.run(trial, values, self.effort.steps) for _ in range(RUNS)]
        except (UndefinedBehaviour, TooLarge):
            return []
