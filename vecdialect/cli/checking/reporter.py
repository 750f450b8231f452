"""Prints results as they come, with progress on a terminal and a summary at the end."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from vecdialect.cli.checking.results import Result
from vecdialect.cli.checking.saving import Saved, save
from vecdialect.cli.common import MARKER, report
from vecdialect.execution.checking.verdicts import Verdict
from vecdialect.ir.diagnostics import LocatedError

_UNCHANGED = "unchanged"
_LABELS = {
    Verdict.DIFFERENT.value: "different",
    Verdict.UNKNOWN.value: "inconclusive",
    Verdict.PROVED.value: "proved",
    Verdict.TESTED.value: "tested",
    _UNCHANGED: "unchanged",
}


@dataclass
class Reporter:
    is_json: bool
    is_located: bool
    """Whether there are many inputs, so that each line must say which, and a summary helps."""
    hides_agreement: bool
    keeps_stdout_for_ir: bool
    save_in: Path | None
    counts: Counter[str] = field(default_factory=Counter[str])
    _has_printed_ir: bool = False
    _shows_progress: bool = False

    @property
    def status(self) -> int:
        if self.counts[Verdict.DIFFERENT.value]:
            return 1
        return 2 if self.counts[Verdict.UNKNOWN.value] or not self.counts else 0

    def add(self, result: Result) -> None:
        self.counts[_UNCHANGED if result.is_unchanged else result.finding.verdict.value] += 1
        if self.hides_agreement and result.finding.verdict.agrees and not self.is_json:
            return
        self.clear_progress()
        saved = self._save(result)
        if self.is_json:
            print(result.json(saved=saved and saved._asdict()), flush=True)
            return
        if result.error:
            print(result.error, file=sys.stderr)
        else:
            self._say(result.text(located=self.is_located))
        if saved:
            self._say("\n    ".join(["  replay with", *saved.commands, *(f"but {c}" for c in saved.caveats)]))
        if result.reproducer:
            print(f"{MARKER}\n" * self._has_printed_ir + result.reproducer, end="", flush=True)
            self._has_printed_ir = True

    def _save(self, result: Result) -> Saved | None:
        if self.save_in is None or result.finding.counterexample is None:
            return None
        try:
            return save(result, self.save_in)
        except LocatedError as error:
            report(error.diagnostics[0])
            return None

    def _say(self, text: str) -> None:
        print(text, file=sys.stderr if self.keeps_stdout_for_ir or self.is_json else sys.stdout, flush=True)

    def _tally(self) -> str:
        return ", ".join(f"{self.counts[key]} {label}" for key, label in _LABELS.items() if self.counts[key])

    def show_progress(self, done: int, total: int) -> None:
        if total > 1 and sys.stderr.isatty():
            print(f"\r\033[K[{done}/{total}] {self._tally()}", end="", file=sys.stderr, flush=True)
            self._shows_progress = True

    def clear_progress(self) -> None:
        if self._shows_progress:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
            self._shows_progress = False

    def finish(self) -> None:
        if not self.counts:
            self._say("cannot tell: there is no function with a body to compare")
        elif self.is_located:
            self._say(f"{self.counts.total()} checked: {self._tally()}")
