"""The time to embed a large module, beside the time to parse it."""

from functools import partial

import vecdialect
from benchmarks import workloads
from benchmarks.measure import best_time, print_table
from vecdialect.ir.internals import walk


def main() -> None:
    text = workloads.kernels(156, 40)
    module = vecdialect.parse(text)
    ops, parsing = sum(1 for _ in walk(module)), best_time(partial(vecdialect.parse, text), repeats=2)
    times = {
        kind: best_time(partial(vecdialect.embed, module, kind=kind)) for kind in ("symbolic", "flow-aware")
    }
    print_table(
        ["Kind", "Ops", "Embedding (s)", "Parsing (s)", "Embedding / parsing"],
        [(kind, f"{ops:,}", seconds, parsing, seconds / parsing) for kind, seconds in times.items()],
    )
