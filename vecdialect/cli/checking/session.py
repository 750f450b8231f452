"""One run of `vec-check`: deals the cases out to workers, and reports their results in order."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from vecdialect.cli.checking.cases import Case, file_cases, pair_cases, random_cases
from vecdialect.cli.checking.checker import QUICK_TRIALS, Checker
from vecdialect.cli.checking.dump import dump_cases
from vecdialect.cli.checking.processes import Crash, Pool, unwinding_on_signals
from vecdialect.cli.checking.reporter import Reporter
from vecdialect.cli.checking.results import Result, escaped, inconclusive
from vecdialect.cli.checking.tool import Tool
from vecdialect.cli.common import read_source, report
from vecdialect.ir.diagnostics import Diagnostic


class _Defaults(NamedTuple):
    trials: int
    function_seconds: float | None
    tool_seconds: float


_THOROUGH = _Defaults(200, None, 60)
_MANY_FUNCTIONS = _Defaults(64, 2, 5)
_RANDOM = _MANY_FUNCTIONS._replace(trials=QUICK_TRIALS)
_MAX_BATCH = 24
_BATCHES_PER_JOB = 4
"""Fewer would leave workers idle while the last ones finish."""


def check(options: Namespace) -> int:
    is_pair = options.tool is None and options.dump is None
    is_thorough = is_pair or options.thorough
    defaults = _THOROUGH if is_thorough else _RANDOM if options.random else _MANY_FUNCTIONS
    checker = Checker(
        tool=None if options.tool is None else Tool(options.tool, options.timeout or defaults.tool_seconds),
        trials=options.trials or defaults.trials,
        seed=0 if options.random else options.seed,
        allow=options.allow,
        assume=options.assume,
        timeout=options.timeout or defaults.function_seconds,
        functions=[name.removeprefix("@") for name in options.function],
        skips_unchanged=not is_pair,
        is_thorough=is_thorough,
        reduces=options.reduce or bool(options.random),
        is_random=bool(options.random),
    )
    reporter = Reporter(
        is_json=options.json,
        is_located=not is_pair or options.split_input_file,
        hides_agreement=bool(options.random or options.dump),
        keeps_stdout_for_ir=checker.reduces,
        save_in=options.save_inputs,
    )
    cases, seen = _cases(options), set[str | None]()
    with unwinding_on_signals(), closing(Pool(checker, options.jobs)) as pool:
        try:
            results = _results(
                pool, cases, _batch_size(checker, len(cases), options.jobs), reporter.show_progress
            )
            for result in _until_first_difference(results) if options.dump else results:
                reporter.add(result)
                seen.add(result.function)
        finally:
            reporter.clear_progress()
    if (missing := [name for name in checker.functions if name not in seen]) and None not in seen:
        report(Diagnostic("error", f"there is no function {missing[0]!r} with a body"))
        return reporter.status or 2
    reporter.finish()
    return reporter.status


def _cases(options: Namespace) -> list[Case]:
    if options.dump is not None:
        cases, unchecked = dump_cases(read_source(options.dump))
        for name in unchecked:
            message = f"the log does not show what '{escaped(name)}' first ran on, so that run is not checked"
            report(Diagnostic("note", f"{message}; add --mlir-print-ir-before-all"))
        return cases
    if options.random:
        return list(random_cases(range(options.seed, options.seed + options.random)))
    if options.tool is not None:
        return list(file_cases(options.files, options.split_input_file))
    return pair_cases(*options.files, split=options.split_input_file)


def _batch_size(checker: Checker, cases: int, jobs: int) -> int:
    if checker.tool is None or not checker.tool.can_split:
        return 1
    return max(1, min(_MAX_BATCH, cases // (jobs * _BATCHES_PER_JOB)))


def _results(
    pool: Pool[Sequence[Case], list[list[Result]]],
    cases: Sequence[Case],
    size: int,
    progress: Callable[[int, int], None],
) -> Iterator[Result]:
    """In the order of the cases. Those of a batch that crashes its worker are tried again, one by one."""
    batches = [cases[start : start + size] for start in reversed(range(0, len(cases), size))]
    ready: dict[Case, list[Result]] = {}
    given = 0
    progress(0, len(cases))
    for batch, answer in pool.answers(batches):
        if not isinstance(answer, Crash):
            ready.update(zip(batch, answer))
        elif len(batch) > 1:
            batches += [[case] for case in reversed(batch)]
        else:
            ready[batch[0]] = [inconclusive(batch[0], f"the process that checked it {answer.ending}")]
        while given < len(cases) and cases[given] in ready:
            yield from ready.pop(cases[given])
            given += 1
        progress(given + len(ready), len(cases))


def _until_first_difference(results: Iterable[Result]) -> Iterator[Result]:
    """Once a pass has broken a function, what later ones make of it is beside the point."""
    broken = set[str | None]()
    for result in results:
        if result.function not in broken:
            yield result
        if result.differs:
            broken.add(result.function)
