"""One canonicalization through each interface: inside vec-opt, inside stock xdsl-opt, and from Python."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import vecdialect
from benchmarks.measure import print_table, tool
from benchmarks.workloads import kernels


def reported(command: list[str], pattern: str) -> float:
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return float(re.findall(pattern, done.stdout + done.stderr)[0])


def from_python(text: str) -> float:
    module = vecdialect.parse(text)
    start = time.perf_counter()
    vecdialect.canonicalize(module)
    return time.perf_counter() - start


def rows(file: str) -> Iterator[list[object]]:
    for name, text in {"50 functions": kernels(50, 3), "500 functions": kernels(500, 3)}.items():
        Path(file).write_text(text)
        own = [tool("vec-opt"), file, "--canonicalize", "--mlir-timing"]
        stock = [tool("xdsl-opt"), file, "-f", "vec", "-p", "vector-canonicalize", "--time-passes"]
        inside = min(reported(own, r"([\d.]+) \(.*\)  canonicalize") for _ in range(3))
        hosted = min(reported(stock, r"took ([\d.e-]+) seconds") for _ in range(3))
        yield [name, inside, hosted / inside, min(from_python(text) for _ in range(3)) / inside]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ["Workload", "The pass in vec-opt (s)", "In xdsl-opt / that", "From Python / that"]
        print_table(header, rows(str(Path(folder, "input.mlir"))))
