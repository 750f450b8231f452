"""What a check found."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.ir.diagnostics import Origin
from vecdialect.semantics.core.scalars import Array

_NEEDS = {
    Assumption.NO_POISON: "a poison input",
    Assumption.NO_ALIAS: "arguments that overlap",
    Assumption.IN_RANGE: "an index or a size below 0, or of 2^30 and more",
}


class Verdict(Enum):
    PROVED = "proved"
    TESTED = "tested"
    DIFFERENT = "differs"
    UNKNOWN = "cannot tell"

    @property
    def agrees(self) -> bool:
        return self in (Verdict.PROVED, Verdict.TESTED)


@dataclass(frozen=True, eq=False)
class Counterexample:
    """Inputs on which two functions differ, and what each gave. Poison lanes are masked, as in `numpy.ma`."""

    inputs: tuple[Array, ...]
    """One for each argument. Memrefs that overlap share their memory, but not their masks."""
    globals: dict[str, Array]
    """By name, those that did not start as they are defined."""
    vscale: int
    before: dict[str, Array]
    """The results and the final contents of memory, under the report's names, such as `result 0`."""
    after: dict[str, Array] | None
    """None if it has undefined behaviour."""


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str
    """How they were found to agree, the counterexample, or why the check is inconclusive."""
    needs: Assumption = Assumption.NONE
    """The assumptions that would leave the counterexample out."""
    counterexample: Counterexample | None = field(default=None, compare=False)
    otherwise: "Finding | None" = None
    """What is found once the inputs that the counterexample `needs` are assumed away."""
    assumed: Assumption = Assumption.NONE
    opaque: tuple[str, ...] = ()
    """The unknown ops, which were taken for calls to functions without a body."""
    unproved: str = ""
    """Why a function was tested and not proved."""
    origin: Origin | None = field(default=None, compare=False)
    """Where the first function is."""

    def __str__(self) -> str:
        if self.verdict is Verdict.UNKNOWN:
            return f"cannot tell: {self.detail}"
        if self.verdict is Verdict.DIFFERENT:
            return "differs\n" + textwrap.indent("\n".join([self.detail, *self._remarks()]), "  ")
        text = f"agrees, {self.verdict.value} {self.detail}"
        text += f", assuming {self.assumed}" if self.assumed else ""
        return "; ".join([text, *self._remarks()])

    def _remarks(self) -> Iterator[str]:
        if self.opaque:
            yield f"unknown ops were taken for opaque calls: {', '.join(self.opaque)}"
        if self.unproved and self.verdict is Verdict.TESTED:
            yield f"no proof, as {self.unproved}"
        if (other := self.otherwise) is not None:
            needs = " and ".join(_NEEDS[assumption] for assumption in self.needs)
            if other.verdict.agrees:
                yield f"this needs {needs}: with --assume={other.assumed} the two agree"
            else:
                yield f"this has {needs}; with --assume={other.assumed}, {other}"


@dataclass(frozen=True)
class Report:
    """True if there was something to compare and all of it agrees."""

    functions: dict[str, Finding]
    """By name, without the `@`. A function in a nested module is `module::@name`."""
    other_change: str | None = None
    """What has changed outside the functions, if anything."""

    @property
    def status(self) -> int:
        """The exit status of `vec-check`: 0 if they agree, 1 if they differ, 2 if it is inconclusive."""
        verdicts = {finding.verdict for finding in self.functions.values()}
        verdicts |= {Verdict.UNKNOWN} if self.other_change else set()
        return 1 if Verdict.DIFFERENT in verdicts else 2 if Verdict.UNKNOWN in verdicts or not verdicts else 0

    def __bool__(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        lines = [f"@{name}: {finding}" for name, finding in self.functions.items()]
        lines += [f"cannot tell: {self.other_change}"] if self.other_change else []
        return "\n".join(lines) or "cannot tell: there is no function with a body to compare"
