"""--vector-simplify on lowered code: ops left beside mlir-opt's, and time beside --canonicalize."""

import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import command_cost, print_table, tool
from benchmarks.throughput import LENIENT, MARKER, upstream_files
from benchmarks.workloads import kernels

MLIR = "mlir-opt-22"
MAX_LANES = 1024
"""Chunks with wider vectors are left out: unrolling them gives many megabytes."""
BATCH = 25

SCRIPT = """module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
    %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {{ transform.apply_patterns.vector.{} }} : !transform.any_op
    transform.yield
  }}
}}"""

# For each lowering, what a chunk must hold, and mlir-opt's flag or the name of its patterns.
LOWERINGS = {
    "unrolling": (r"vector<\d+x\d", "--test-vector-unrolling-patterns"),
    "linearizing": (r"vector<\d+x\d", "--test-vector-linearize"),
    "transposes to elements": (r"vector\.transpose", 'lower_transpose lowering_strategy = "eltwise"'),
    "transposes to shuffles": (r"vector\.transpose", 'lower_transpose lowering_strategy = "shuffle_1d"'),
    "shape casts": (r"vector\.shape_cast", "lower_shape_cast"),
}


def run_chunks(command: Sequence[str], chunks: list[str], timeout: float = 60) -> list[str]:
    """The output for each chunk. It is empty for one that the command refuses, crashes on or hangs on."""
    try:
        done = subprocess.run(
            [*command, *LENIENT], input=MARKER.join(chunks), capture_output=True, text=True, timeout=timeout
        )
        outputs = done.stdout.split(MARKER)
    except subprocess.TimeoutExpired:
        outputs = []
    if len(outputs) == len(chunks):
        return outputs
    half = len(chunks) // 2
    parts = (chunks[:half], chunks[half:])
    return [output for part in parts for output in run_chunks(command, part, timeout)] if half else [""]


def small_chunks() -> list[str]:
    script = r"(?ms)^module attributes \{transform\.with_named_sequence\} \{.*?^\}"
    chunks = [
        chunk for file in upstream_files() for chunk in re.split(r"(?m)^// -----.*\n", file.read_text())
    ]
    printed = run_chunks([MLIR], [re.sub(script, "", chunk) + "\n" for chunk in chunks])
    return [chunk for chunk in printed if "func.func" in chunk and _widest(chunk) <= MAX_LANES]


def _widest(chunk: str) -> int:
    types = re.findall(r"vector<[^>]*>", chunk)
    return max((math.prod(map(int, re.findall(r"(\d+)\]?x", type))) for type in types), default=0)


def vector_ops(chunk: str) -> int:
    return len(re.findall(r"(?<![#\w])vector\.(?!yield)\w+", chunk))


def lowered(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """The chunks to which each lowering adds ops."""
    every = small_chunks()
    for name, (needed, how) in LOWERINGS.items():
        flags = [how]
        if not how.startswith("--"):
            (script := folder / "script.mlir").write_text(SCRIPT.format(how))
            flags = [
                f"--transform-preload-library=transform-library-paths={script}",
                "--transform-interpreter",
            ]
        chunks = [chunk for chunk in every if re.search(needed, chunk)]
        batches = (chunks[at : at + BATCH] for at in range(0, len(chunks), BATCH))
        outputs = [output for batch in batches for output in run_chunks([MLIR, *flags], batch, 1)]
        yield name, [new for old, new in zip(chunks, outputs) if vector_ops(new) > vector_ops(old)]


def time_ratio(text: str, file: Path) -> float:
    file.write_text(text)
    slow, fast = (
        command_cost([tool("vec-opt"), flag, *LENIENT, file], repeats=2, check=False).seconds
        for flag in ("--vector-simplify", "--canonicalize")
    )
    return slow / fast


def compared(name: str, chunks: list[str], file: Path) -> list[object]:
    outputs = (
        run_chunks([tool("vec-opt"), "--vector-simplify"], chunks),
        run_chunks([MLIR, "--canonicalize"], chunks),
    )
    counts = [(vector_ops(a), vector_ops(b)) for a, b in zip(*outputs) if a.strip() and b.strip()]
    ours, theirs = map(sum, zip(*counts))
    worse = sum(a > b for a, b in counts)
    return [name, len(counts), theirs, ours, ours / theirs, worse, time_ratio(MARKER.join(chunks), file)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, time = Path(name), "Time / --canonicalize"
        file = folder / "input.mlir"
        workloads = {"start-up": kernels(1, 1), "200 functions": kernels(200, 3)}
        print_table(["Kernels", time], ([title, time_ratio(text, file)] for title, text in workloads.items()))
        if shutil.which(MLIR) and upstream_files():
            header = ["MLIR's tests after", "Chunks", "mlir-opt leaves", "We leave", "Ratio", "Worse", time]
            print_table(header, (compared(title, chunks, file) for title, chunks in lowered(folder)))
