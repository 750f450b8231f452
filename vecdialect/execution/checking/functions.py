"""Compares two functions: by proof if they only move lanes, else by trials."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from xdsl.ir import Attribute

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.comparison import first_difference
from vecdialect.execution.checking.generation import allocation_of, start_of
from vecdialect.execution.checking.inputs import Inputs, Trial
from vecdialect.execution.checking.outcomes import Observer, Outcome
from vecdialect.execution.checking.perturbation import RUNS, PerturbedMachine
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proof import numbered_inputs, only_moves_lanes
from vecdialect.execution.checking.report import show
from vecdialect.execution.checking.tolerance import Hazard, Tolerances
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import Lanes, scalar_of, using_vscale
from vecdialect.text.attribute_printer import printed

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


def compare_functions(
    program: Program, before: FuncOp, after: FuncOp, effort: Effort, allowed: Collection[str]
) -> Finding:
    """Compare as if every op in `before` had the `allowed` fast-math flags."""
    if before.function_type != after.function_type:
        old, new = printed(before.function_type), printed(after.function_type)
        return Finding(Verdict.UNKNOWN, f"its type has changed from {old} to {new}")
    try:
        return _Comparison(program, before, after, effort, allowed).finding()
    except Unsupported as error:
        return Finding(Verdict.UNKNOWN, _reason(error))


def _reason(error: LocatedError) -> str:
    origin = error.diagnostics[0].origin
    return error.message if origin is None else f"{origin}: {error.message}"


class _Comparison:
    def __init__(
        self, program: Program, before: FuncOp, after: FuncOp, effort: Effort, allowed: Collection[str]
    ) -> None:
        self.before, self.after, self.effort = before, after, effort
        self.types = before.function_type.inputs.data
        self.inputs = Inputs(program, self.types, program.summary(before, after), effort.seed, effort.lanes)
        self.old, self.new = (Observer(program, f, self.inputs, program.machine) for f in (before, after))
        self.tolerances = cache(partial(Tolerances, program, before, allowed))
        perturbed = cache(partial(PerturbedMachine, self.tolerances, program.symbols))
        self.perturbed = Observer(program, before, self.inputs, perturbed)
        self.lanes = self.longest = 0
        self.called_out = False

    def finding(self) -> Finding:
        is_closed = not self.inputs.is_scalable and not self.inputs.variables
        if is_closed and only_moves_lanes(self.before) and only_moves_lanes(self.after):
            proof = self._prove()
            if proof.verdict is not Verdict.DIFFERENT:
                return proof
            tested = self._test()  # lane numbers make poor floats, so look for a plainer counterexample
            return tested if tested.verdict is Verdict.DIFFERENT else proof
        return self._test()

    def _prove(self) -> Finding:
        trial = self.inputs.trial(0)
        with using_vscale(1):
            for values in numbered_inputs(self.types, self.effort.lanes):
                try:
                    difference = self._difference(trial, values, Hazard.NONE)
                except UndefinedBehaviour as error:
                    return Finding(Verdict.UNKNOWN, f"it is undefined on every input: {_reason(error)}")
                if difference is not None:
                    return self._counterexample(trial, values, difference)
        return Finding(
            Verdict.PROVED, "by numbering the lanes" if self.types else "by running it: it has no inputs"
        )

    def _test(self) -> Finding:
        vscales, failures = list[int](), list[LocatedError]()
        for number in range(self.effort.trials * _ATTEMPTS_PER_TRIAL):
            trial = self.inputs.trial(number)
            if not self._has_inputs() and number and (not self.inputs.is_scalable or number >= 8):
                break
            try:
                with using_vscale(trial.vscale):
                    values = self.inputs.values(trial)
                    hazards = trial.style.hazards if self._has_inputs() else Hazard.NONE
                    if (difference := self._difference(trial, values, hazards)) is not None:
                        return self._counterexample(trial, values, difference)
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
            return Finding(Verdict.UNKNOWN, heading + _reason(failures[0]))
        detail = f"on {len(vscales)} input{'s' * (len(vscales) > 1)}"
        if self.inputs.is_scalable:
            detail += f" at vscale {', '.join(map(str, sorted(set(vscales))))}"
        return Finding(
            Verdict.TESTED, detail + (f" ({len(failures)} more gave no result before)" if failures else "")
        )

    def _has_inputs(self) -> bool:
        return bool(self.types or self.inputs.variables) or self.called_out

    def _difference(self, trial: Trial, values: Sequence[RuntimeValue], hazards: Hazard) -> str | None:
        """Raises `UndefinedBehaviour` if the first function has it."""
        self.lanes += sum(_contents(value).data.size for value in values)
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
            return f"only after has undefined behaviour: {_reason(error)}"
        except TooLarge as error:
            raise Unsupported(f"only after gives no result: {_reason(error)}") from None
        return first_difference(
            before, after, hazards, self.tolerances, partial(self._perturbed_runs, trial, values)
        )

    def _perturbed_runs(self, trial: Trial, values: Sequence[RuntimeValue]) -> list[Outcome]:
        """Runs of the first function with other rounding; none if that can make it undefined."""
        try:
            return [self.perturbed.run(trial, values, self.effort.steps) for _ in range(RUNS)]
        except (UndefinedBehaviour, TooLarge):
            return []

    def _counterexample(self, trial: Trial, values: Sequence[RuntimeValue], difference: str) -> Finding:
        lines = [f"vscale = {trial.vscale}"] if self.inputs.is_scalable else []
        for number, (value, type) in enumerate(zip(values, self.types)):
            shown = _described(value, self.inputs.types[number])
            lines.append(f"%arg{number} = {shown} : {printed(type)}{_overlap(number, values)}")
        for name, memref in self.inputs.globals(trial).items():
            lines.append(f"@{name} = {_described(memref, self.inputs.variables[name].type)}")
        inputs = "".join(f"\n  {line}" for line in lines)
        return Finding(Verdict.DIFFERENT, f"{difference}\ngiven{inputs}" if lines else difference)


def _contents(value: RuntimeValue) -> Lanes:
    if isinstance(value, MemRef):
        return Lanes(value.data, value.poison)
    return Lanes(value.buffer.data, value.buffer.poison) if isinstance(value, Pointer) else cast(Lanes, value)


def _described(value: RuntimeValue, type: Attribute) -> str:
    text = show(_contents(value), scalar_of(type))
    if isinstance(value, MemRef) and not has_identity_layout(type):
        return f"{text} with strides {list(value.strides)} and offset {value.offset}"
    return text


def _overlap(number: int, values: Sequence[RuntimeValue]) -> str:
    own = values[number]
    for position, other in enumerate(values[:number]):
        if (
            isinstance(own, MemRef | Pointer)
            and isinstance(other, MemRef | Pointer)
            and allocation_of(own) is allocation_of(other)
        ):
            return f", in the memory of %arg{position} from its element {start_of(own) - start_of(other)}"
    return ""
