"""What `vec-check` has to say about one function, or about a piece that it could not check."""

import json
from dataclasses import dataclass, replace

from vecdialect.cli.checking.cases import Case
from vecdialect.execution.checking.unchanged import UNCHANGED
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.ir.diagnostics import Origin


@dataclass(frozen=True)
class Result:
    file: str
    line: int
    column: int
    function: str | None
    finding: Finding
    pass_name: str
    case: Case | None
    """With both texts, if they differ."""
    error: str = ""
    """The diagnostics, if the input is invalid."""
    reproducer: str = ""

    @staticmethod
    def of(
        case: Case, finding: Finding, origin: Origin | None = None, function: str | None = None
    ) -> "Result":
        if origin is None or origin.source not in (case.source, case.after):
            origin = Origin(case.source, 0)
        kept = case if finding.verdict is Verdict.DIFFERENT else None
        place = origin.source.name, *origin.line_and_column()
        return Result(*place, function, replace(finding, origin=None), case.pass_name, kept)

    @property
    def differs(self) -> bool:
        return self.finding.verdict is Verdict.DIFFERENT

    @property
    def is_unchanged(self) -> bool:
        return self.finding == UNCHANGED

    @property
    def place(self) -> str:
        return f"{escaped(self.file)}:{self.line}:{self.column}"

    def text(self, *, located: bool) -> str:
        parts = [
            self.place if located else "",
            f"@{self.function}" if self.function else "",
            f"pass '{escaped(self.pass_name)}'" if self.pass_name else "",
            "unchanged" if self.is_unchanged else str(self.finding),
        ]
        return ": ".join(filter(None, parts))

    def json(self, **more: object) -> str:
        row = {
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "function": self.function,
            "verdict": self.finding.verdict.value,
            "unchanged": self.is_unchanged,
            "report": self.error or str(self.finding),
        }
        optional = {"pass": self.pass_name, "reproducer": self.reproducer, **more}
        return json.dumps(row | {key: value for key, value in optional.items() if value})


def inconclusive(case: Case, reason: str) -> Result:
    return Result.of(case, Finding(Verdict.UNKNOWN, reason))


def escaped(name: str) -> str:
    """On one line, and harmless to a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)
