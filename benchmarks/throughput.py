"""Whole `canonicalize` processes: vec-opt beside xdsl-opt and mlir-opt, and vec-opt's growth and memory."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import command_cost, print_table, tool
from benchmarks.workloads import OPS_PER_STEP, calls, kernels

OURS = [tool("vec-opt"), "--canonicalize"]
XDSL = [tool("xdsl-opt"), "-p", "canonicalize"]
MLIR = ["mlir-opt-22", "--canonicalize", "--mlir-disable-threading"]
LENIENT = ["--split-input-file", "--allow-unregistered-dialect"]
MARKER = "// -----\n"


def upstream_files() -> list[Path]:
    """MLIR's own tests of the vector dialect, which are not part of this project."""
    return sorted(Path(os.environ.get("MLIR_VECTOR_TESTS", "../shared/upstream")).glob("*.mlir"))


def read_by_all(file: Path) -> str:
    """The chunks of MLIR's tests that stock xDSL can read and canonicalize too."""
    chunks = [
        chunk for found in upstream_files() for chunk in re.split(r"(?m)^// -----.*\n", found.read_text())
    ]
    for command in (OURS, [*XDSL, "--parsing-diagnostics", "--verify-diagnostics"]):
        chunks = _surviving(command, [chunk for chunk in chunks if "func.func" in chunk], file)
    return MARKER.join(chunks)


def _surviving(command: list[str], chunks: list[str], file: Path) -> list[str]:
    kept: list[str] = []
    while chunks:
        file.write_text(MARKER.join(chunks))
        outputs = subprocess.run([*command, *LENIENT, file], capture_output=True, text=True).stdout.split(
            MARKER
        )
        kept += [chunk for chunk, out in zip(chunks, outputs) if re.match(r"(#.*\n)*(builtin\.)?module", out)]
        chunks = chunks[len(outputs) :]  # xdsl-opt stops at the chunk that crashes it
    return kept


def compared(file: Path) -> Iterator[list[object]]:
    workloads = {
        "start-up": kernels(1, 1),
        "500 functions": kernels(500, 3),
        "one function": kernels(1, 1500),
    }
    if upstream_files():
        text = read_by_all(file)
        workloads[f"the {text.count(MARKER) + 1} chunks of MLIR's tests that xDSL reads"] = text
    for name, text in workloads.items():
        file.write_text(text)
        repeats = 9 if name == "start-up" else 1
        ours = command_cost([*OURS, *LENIENT, file], repeats=repeats + 2).seconds
        xdsl = command_cost([*XDSL, *LENIENT, file], repeats=repeats).seconds
        mlir = command_cost([*MLIR, *LENIENT, file], check=False).seconds if shutil.which(MLIR[0]) else None
        yield [name, ours, xdsl / ours, mlir / ours if mlir else "-"]


def growth(file: Path) -> Iterator[list[object]]:
    file.write_text(kernels(1, 1))
    idle = command_cost([*OURS, file])
    for name, make, size, ops_each in (
        ("kernels", lambda n: kernels(1, n), 625, OPS_PER_STEP),
        ("functions and calls", calls, 3333, 3),
    ):
        costs = []
        for count in (size, 10 * size):
            file.write_text(make(count))
            costs.append(command_cost([*OURS, file], repeats=2))
        small, large = costs
        ops = 10 * size * ops_each
        ratio = (large.seconds - idle.seconds) / (small.seconds - idle.seconds)
        yield [name, f"{round(ops, -3):,}", ratio, large.peak_bytes / ops / 1000]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input.mlir")
        print_table(["Workload", "vec-opt (s)", "Speed / xdsl-opt", "Speed / mlir-opt"], compared(file))
        print_table(["Workload", "Ops", "Time / a tenth of the input", "Peak kB an op"], growth(file))
