"""Checks cases, in a worker: runs the tool, compares, and reduces."""

import math
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic

from xdsl.dialects.builtin import ModuleOp

from vecdialect.cli.checking.cases import Case, module_of
from vecdialect.cli.checking.results import Result, inconclusive
from vecdialect.cli.checking.tool import Failure, Tool
from vecdialect.cli.common import internal_error
from vecdialect.execution.checking.equivalence import check_equivalent, functions_of
from vecdialect.execution.checking.reducing.search import reduce
from vecdialect.execution.checking.verdicts import Finding, Report, Verdict
from vecdialect.ir.diagnostics import LocatedError, Origin, Source, origin_of
from vecdialect.ir.internals import children_of

QUICK_TRIALS = 16
"""Enough for most faults, where there are many programs to try."""
_SECONDS_TO_REDUCE = 30
"""For a random program, so that one whose variants hang the tool does not hold up the rest."""


@dataclass(frozen=True)
class Checker:
    tool: Tool | None
    trials: int
    seed: int
    allow: Sequence[str]
    assume: Sequence[str]
    timeout: float | None
    functions: Sequence[str]
    """The only ones to check, if any are given."""
    skips_unchanged: bool
    is_thorough: bool
    reduces: bool
    is_random: bool

    def __call__(self, cases: Sequence[Case]) -> list[list[Result]]:
        """The results of each case. The tool runs on all of them together."""
        modules = [self._read(case) for case in cases]
        waiting = [c.before for c, m in zip(cases, modules) if c.after is None and isinstance(m, ModuleOp)]
        outputs = dict(zip(waiting, self.tool.outputs(waiting))) if self.tool else {}
        return [
            self._check(case, module, outputs.get(case.before)) if isinstance(module, ModuleOp) else module
            for case, module in zip(cases, modules)
        ]

    def _read(self, case: Case) -> ModuleOp | list[Result]:
        """The module, or the results if there is nothing to compare."""
        if case.trouble:
            return [inconclusive(case, case.trouble)]
        if self.functions and not any(name.rpartition("@")[2] in case.before.text for name in self.functions):
            return []
        try:
            module = module_of(case.before)
        except Exception as error:
            return [_error(case, error)]
        if self.functions:
            return module if self._chosen(module) else []
        return module if children_of(module) or (case.after and case.after.text.strip()) else []

    def _chosen(self, module: ModuleOp) -> list[str]:
        return [name for name, _ in functions_of(module) if not self.functions or name in self.functions]

    def _check(self, case: Case, before: ModuleOp, output: str | Failure | None) -> list[Result]:
        if isinstance(output, Failure):
            shown = case.before.text if self.is_random else ""
            return [replace(inconclusive(case, output.reason), reproducer=shown)]
        after = case.after or Source(output or "", "<output>")
        results: list[Result] = []
        try:
            if not after.text.strip() and not case.pass_name:
                raise LocatedError("the piece is empty", Origin(after, 0))
            results += self._results(replace(case, after=after), before, module_of(after))
            return [self._reduced(found) if self.reduces and found.differs else found for found in results]
        except Exception as error:
            return [*results, _error(case, error)]

    def _compare(self, before: ModuleOp, after: ModuleOp) -> Report:
        return check_equivalent(
            before,
            after,
            trials=self.trials,
            seed=self.seed,
            allow=self.allow,
            assume=self.assume,
            timeout=self.timeout,
            functions=self._chosen(before) if self.functions else None,
            skip_unchanged=self.skips_unchanged,
            thorough=self.is_thorough,
        )

    def _results(self, case: Case, before: ModuleOp, after: ModuleOp) -> Iterator[Result]:
        report = self._compare(before, after)
        made = dict(functions_of(after)) if case.pass_name else {}
        for name, finding in report.functions.items():
            if case.unknown_symbols and finding.verdict is Verdict.DIFFERENT:
                reason = f"it depends on {', '.join(case.unknown_symbols)}, which the log does not show"
                finding = Finding(Verdict.UNKNOWN, f"{reason}; add --mlir-print-ir-module-scope")
            origin = origin_of(made[name]) if name in made else finding.origin
            yield Result.of(case, finding, origin, name)
        if report.other_change:
            yield inconclusive(case, report.other_change)

    def _reduced(self, result: Result) -> Result:
        assert result.case is not None and result.function is not None
        text = result.case.before.text
        deadline = monotonic() + (_SECONDS_TO_REDUCE if self.is_random else math.inf)
        exact = replace(self, functions=[result.function], reduces=False)
        quick = replace(exact, trials=min(QUICK_TRIALS, self.trials), is_thorough=False)
        for checker in (quick, exact) if quick != exact else (quick,):
            text = reduce(text, result.function, partial(checker._first_like, result, deadline))
        if self.is_random:  # nobody sees the program that it came from, so report on this one
            (found,) = replace(self, reduces=False)([Case(Source(text, result.file))])
            result = next((other for other in found if other.differs), result)
        return replace(result, reproducer=text.rstrip() + "\n")

    def _first_like(self, original: Result, deadline: float, texts: Sequence[str]) -> int | None:
        """The first text that differs too, and needs no stranger input for it, such as poison."""
        assert self.tool is not None
        if monotonic() > deadline:
            return None
        cases = [Case(Source(text)) for text in texts]
        outputs = self.tool.outputs([case.before for case in cases])
        for number, (case, output) in enumerate(zip(cases, outputs)):
            for result in self._check(case, module_of(case.before), output):
                if result.differs and not result.finding.needs & ~original.finding.needs:
                    return number
        return None


def _error(case: Case, error: Exception) -> Result:
    if not isinstance(error, LocatedError):
        if sys.flags.dev_mode:
            raise error
        error = internal_error(error, Origin(case.source, 0))
    origin = error.diagnostics[0].origin
    if origin and origin.source.name == "<output>":
        return inconclusive(case, f"the tool's output cannot be read\n{textwrap.indent(str(error), '  ')}")
    return replace(Result.of(case, Finding(Verdict.UNKNOWN, error.message), origin), error=str(error))
