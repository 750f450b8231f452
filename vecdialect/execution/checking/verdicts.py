"""What a check found."""

import textwrap
from dataclasses import dataclass
from enum import Enum

from vecdialect.execution.checking.assumptions import Assumption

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


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str
    """How they were found to agree, the counterexample, or why the check is inconclusive."""
    needs: Assumption = Assumption.NONE
    """The assumptions that would leave the counterexample out."""
    assumed: Assumption = Assumption.NONE
    unproved: str = ""
    """Why a function was tested and not proved."""
    otherwise: "Finding | None" = None
    """What is found once the inputs that the counterexample `needs` are assumed away."""

    def __str__(self) -> str:
        if self.verdict is Verdict.DIFFERENT:
            return f"differs\n{textwrap.indent(self.detail + self._advice(), '  ')}"
        if self.verdict is Verdict.UNKNOWN:
            return f"cannot tell: {self.detail}"
        text = f"agrees, {self.verdict.value} {self.detail}"
        text += f", assuming {self.assumed}" if self.assumed else ""
        return text + (f"; no proof, as {self.unproved}" if self.unproved else "")

    def _advice(self) -> str:
        if (other := self.otherwise) is None:
            return ""
        needs = " and ".join(_NEEDS[assumption] for assumption in self.needs)
        if not other.verdict.agrees:
            return f"\nthis has {needs}; with --assume={other.assumed}, {other}"
        return f"\nthis needs {needs}: with --assume={other.assumed} the two agree"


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
