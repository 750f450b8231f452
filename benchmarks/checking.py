"""What `--verify-rewrites` costs beside plain canonicalization."""

import re
import tempfile
from pathlib import Path

from benchmarks.measure import best_time, command_cost, print_table, tool
from benchmarks.throughput import upstream_files
from vecdialect import LocatedError, canonicalize, parse
from vecdialect.execution.checking.rewrites import RewriteChecker

_COMMAND = [
    tool("vec-opt"),
    "--split-input-file",
    "--allow-unregistered-dialect",
    "--canonicalize=fold-0d=true",
]


def _readable(files: list[Path]) -> list[str]:
    chunks = []
    for chunk in (chunk for file in files for chunk in re.split(r"(?m)^// -----.*\n", file.read_text())):
        try:
            parse(chunk, allow_unregistered=True)
        except LocatedError:
            continue
        chunks.append(chunk)
    return chunks


def _pass_alone(chunks: list[str], *listeners: RewriteChecker) -> float:
    modules = [parse(chunk, allow_unregistered=True) for chunk in chunks]
    return best_time(lambda: [canonicalize(m, fold_0d=True, listeners=listeners) for m in modules], repeats=1)


def _row(name: str, files: list[Path]) -> list[object]:
    chunks, checker = _readable(files), RewriteChecker()
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        Path(file.name).write_text("\n// -----\n".join(chunks))
        plain, checked = (
            command_cost([*_COMMAND, file.name, *flags], repeats=2).seconds
            for flags in ([], ["--verify-rewrites"])
        )
    _pass_alone(chunks, RewriteChecker())  # loads the rules and the semantics
    extra = _pass_alone(chunks, checker) - _pass_alone(chunks)
    count = checker.verdicts.total()
    return [name, count, checker.unchecked.total(), plain, checked, checked / plain, 1000 * extra / count]


def main() -> None:
    upstream = upstream_files()
    workloads = {
        "MLIR's tests": upstream,
        "its `canonicalize.mlir` alone": [file for file in upstream if file.name == "canonicalize.mlir"],
    }
    if not upstream:
        workloads = {
            "our tests of rules": sorted(Path(__file__).parent.parent.glob("tests/mlir/rules/*.mlir"))
        }
    print_table(
        ["Input", "Rewrites", "Unchecked", "`vec-opt`, s", "With the flag, s", "Ratio", "ms per check"],
        (_row(name, files) for name, files in workloads.items() if files),
    )
