"""The reports of `--mlir-pass-statistics` and `--mlir-timing`, laid out as MLIR's."""

import time
from collections import Counter, defaultdict
from collections.abc import Generator
from contextlib import contextmanager

from vecdialect.rewriting.rewriter import Listener, Rewrite


def _banner(title: str) -> list[str]:
    bar = f"==={'-' * 73}==="
    return [bar, f"... {title} ...".center(len(bar)).rstrip(), bar]


class Statistics(Listener):
    def __init__(self) -> None:
        self._by_pass = defaultdict[str, Counter[str]](Counter)
        self._counts = Counter[str]()
        self.unchecked = Counter[str]()
        """The rewrites on which `--verify-rewrites` was inconclusive."""

    def start(self, flag: str) -> None:
        self._counts = self._by_pass[flag]

    def after(self, rewrite: Rewrite) -> None:
        self._counts[rewrite.rule.name] += 1

    def __str__(self) -> str:
        lines = _banner("Pass statistics report")
        unchecked = {"left unchecked by --verify-rewrites": self.unchecked} if self.unchecked else {}
        for flag, counts in (self._by_pass | unchecked).items():
            width = len(str(max(counts.values(), default=0)))
            ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
            lines += flag, *(f"  (S) {count:>{width}} {name}" for name, count in ranked)
        return "\n".join(lines)


class Timing:
    def __init__(self) -> None:
        self._seconds = defaultdict[str, float](float)

    @contextmanager
    def phase(self, name: str) -> Generator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._seconds[name] += time.perf_counter() - start

    def __str__(self) -> str:
        total = sum(self._seconds.values())
        lines = [*_banner("Execution time report"), f"  Total Execution Time: {total:.4f} seconds", ""]
        lines.append("  ----Wall Time----  ----Name----")
        for name, seconds in [*self._seconds.items(), ("Total", total)]:
            lines.append(f"  {seconds:8.4f} ({100 * seconds / total:5.1f}%)  {name}")
        return "\n".join(lines)
