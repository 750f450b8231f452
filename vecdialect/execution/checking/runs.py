"""Runs two functions on one input, and finds the first difference that they may not have."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.comparison import first_difference
from vecdialect.execution.checking.counterexamples import Difference, contents
from vecdialect.execution.checking.inputs import Inputs, Trial
from vecdialect.execution.checking.machines import OutOfTime
from vecdialect.execution.checking.outcomes import Observer, Outcome
from vecdialect.execution.checking.perturbation import PerturbedMachine, roughly
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.tolerance import Hazard, Tolerances
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported

_MIN_PERTURBED_RUNS, _MAX_PERTURBED_RUNS = 3, 16
_CONFIRMING = 4
"""To confirm what native code has found, a run may take so many times the usual number of ops."""


class AfterTooLong(Unsupported):
    """The first function has finished, and the second has passed a limit."""


class Unconfirmed(Unsupported):
    """The two gave other bits, and a limit was reached before it was known whether they may."""


def reason(error: LocatedError) -> str:
    origin = error.diagnostics[0].origin
    return error.message if origin is None else f"{origin}: {error.message}"


class Runs:
    """Each way to compare raises `UndefinedBehaviour` or `TooLarge` if the first function gives no result."""

    def __init__(
        self,
        program: Program,
        before: FuncOp,
        after: FuncOp,
        inputs: Inputs,
        allowed: Collection[str],
        max_steps: int,
        deadline: float,
    ) -> None:
        self._program, self._functions, self._inputs = program, (before, after), inputs
        self._max_steps = max_steps
        self._observer = partial(Observer, program, inputs=inputs, deadline=deadline)
        self._tolerances = cache(partial(Tolerances, program, before, allowed))
        self._perturbed_machine = cache(partial(PerturbedMachine, self._tolerances, program.symbols))
        self._old = self._observer(before, machines=program.machine)
        self._new = self._observer(after, machines=program.machine, is_after=True)
        self._perturbed = self._observer(before, machines=self._perturbed_machine)
        self.longest = 0
        """The most ops in which the first function has finished."""
        self.is_closed = not (inputs.types or inputs.variables)
        """Whether the runs so far have depended on nothing but vscale."""

    @property
    def steps(self) -> int:
        """Of all runs in the interpreter together."""
        return self._old.steps + self._new.steps + self._perturbed.steps

    def interpreted(
        self, trial: Trial, values: Sequence[RuntimeValue], limit: int, after_limit: int
    ) -> Difference | None:
        """The second function may take `after_limit` ops more than a few times what the first took."""
        before = self._old.run(trial, values, limit)
        self.longest = max(self.longest, before.steps)
        return self._against(before, trial, values, after_limit + 4 * before.steps)

    def _against(
        self, before: Outcome, trial: Trial, values: Sequence[RuntimeValue], limit: int
    ) -> Difference | None:
        try:
            after = self._new.run(trial, values, limit)
        except UndefinedBehaviour as error:
            return Difference(f"only after has undefined behaviour: {reason(error)}", before, None)
        except TooLarge as error:
            raise AfterTooLong(f"only after gives no result: {reason(error)}") from None
        self.is_closed &= not (before.calls or self._new.allocations)
        return self._difference(before, after, trial, values)

    def _difference(
        self, before: Outcome, after: Outcome, trial: Trial, values: Sequence[RuntimeValue]
    ) -> Difference | None:
        def perturbed(number: int) -> Outcome | None:
            self._perturbed_machine(trial.vscale).start_run(number)
            try:
                return self._perturbed.run(trial, values, self._max_steps + 2 * before.steps)
            except (UndefinedBehaviour, TooLarge):
                return None
            except OutOfTime as error:
                raise Unconfirmed(error.message) from None

        cost = 1 + before.steps + sum(contents(value).data.size for value in values)
        count = min(max(self._max_steps // cost, _MIN_PERTURBED_RUNS), _MAX_PERTURBED_RUNS)
        runs: list[Callable[[], Outcome | None]] = [partial(perturbed, number) for number in range(count)]
        hazards = Hazard.NONE if self.is_closed else trial.style.hazards
        text = first_difference(before, after, hazards, self._tolerances, runs)
        return None if text is None else Difference(text, before, after)

    @cached_property
    def _native(self) -> list[Observer] | None:
        if self._inputs.is_scalable or self._inputs.variables:
            return None
        from vecdialect.execution.checking.native import NativeMachine  # which loads the whole backend

        try:
            machines = {function: NativeMachine(self._program, function) for function in self._functions}
        except Unsupported:
            return None
        return [self._observer(f, machines=lambda _, f=f: machines[f]) for f in self._functions]

    def can_compile(self) -> bool:
        return self._native is not None

    def compiled(self, trial: Trial, values: Sequence[RuntimeValue]) -> Difference | None:
        """Native code only says where to look. The interpreter confirms what it finds."""
        assert self._native is not None
        old, new = self._native
        if any(contents(value).has_poison() for value in values):
            raise TooLarge("it is too long for the interpreter, and native code takes no poison")
        before = old.run(trial, values, 0)
        try:
            after = new.run(trial, values, 0)
        except UndefinedBehaviour as error:
            after, text = None, f"only after stops: {reason(error)}"
        except TooLarge:
            after, text = None, "only after does not finish"
        else:
            hazards = trial.style.hazards
            text = first_difference(
                before, after, hazards, self._tolerances, [partial(roughly, before, hazards)]
            )
        if text is None:
            return None
        try:
            return self._confirmed(trial, values, after)
        except (TooLarge, AfterTooLong, OutOfTime) as error:
            found = text.partition("\n")[0]
            raise Unconfirmed(f"in native code {found}, but in the interpreter {error.message}") from None

    def _confirmed(
        self, trial: Trial, values: Sequence[RuntimeValue], after: Outcome | None
    ) -> Difference | None:
        """If the first function is defined, no other value from the second is right, whatever its cause."""
        limit = _CONFIRMING * self._max_steps
        before = self._old.run(trial, values, limit)
        if after is None:
            return self._against(before, trial, values, limit)
        try:
            return self._against(before, trial, values, self._max_steps // 20)
        except AfterTooLong:
            results = [
                seen for seen in before.results if not isinstance(seen.value, str)
            ]  # as `after` has them
            found = self._difference(replace(before, results=results), after, trial, values)
            return found and found._replace(text=f"{found.text}\nafter was run in native code")
