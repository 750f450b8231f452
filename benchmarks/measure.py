"""Clocks and tables that the benchmarks share."""

import os
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean as geometric_mean
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def tool(name: str) -> str:
    """The path of a command that is installed beside this Python."""
    return str(Path(sysconfig.get_path("scripts"), name))


def best_time(work: Callable[[], object], *, repeats: int = 3, number: int = 1) -> float:
    """The least CPU time of one call, over `repeats` runs of `number` calls."""
    times: list[float] = []
    for _ in range(repeats):
        start = time.process_time()
        for _ in range(number):
            work()
        times.append((time.process_time() - start) / number)
    return min(times)


def command_cost(command: Sequence[str | Path], *, repeats: int = 3, check: bool = True) -> Cost:
    """The least CPU time of a command, start-up included, and its peak memory in that run."""
    costs: list[Cost] = []
    for _ in range(repeats):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if check and process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024))
    return min(costs)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time."""
    print("| " + " | ".join(header) + " |")
    print("|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
