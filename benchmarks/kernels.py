"""Compiled matrix products beside NumPy's OpenBLAS and XLA, on one core, called from Python.

`python -m benchmarks.kernels docs/kernels.svg` also draws the plot, which needs matplotlib.
"""

import os

# The libraries read these as they load.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from timeit import Timer
from typing import Any, NamedTuple

import numpy as np

import vecdialect
from benchmarks.measure import geometric_mean, print_table
from vecdialect.ir.target import Target

DTYPES = {"f32": np.float32, "f64": np.float64}
PLOTTED_SIZES = (4, 6, 8, 12, 16, 23, 32, 48, 64, 100, 128, 190, 256, 380, 512, 750, 1024)
ROUNDS, SECONDS_PER_ROUND = 15, 0.002


class Problem(NamedTuple):
    m: int
    n: int
    """0 for a matrix times a vector."""
    k: int
    batch: int = 0
    element: str = "f32"
    column_major: str = ""
    """Which of `abc` are."""
    dynamic: bool = False

    def __str__(self) -> str:
        sizes = "×".join(str(size) for size in (self.m, self.n, self.k) if size)
        return f"{self.batch} of {sizes}" if self.batch else sizes

    @property
    def flops(self) -> int:
        return 2 * (self.batch or 1) * self.m * (self.n or 1) * self.k

    def arrays(self) -> list[Any]:
        rng, sizes = np.random.default_rng(0), ((self.m, self.k), (self.k, self.n), (self.m, self.n))
        shapes = [[size for size in (self.batch, *pair) if size] for pair in sizes]
        orders = ["F" if name in self.column_major else "C" for name in "abc"]
        return [
            rng.standard_normal(x).astype(DTYPES[self.element], order) for x, order in zip(shapes, orders)
        ]

    def text(self) -> str:
        types: list[str] = []
        for name, array in zip("abc", self.arrays()):
            sizes = ["?" if self.dynamic else str(size) for size in array.shape]
            layout = f", strided<[1, {sizes[0]}]>" if name in self.column_major else ""
            types.append(f"memref<{'x'.join(sizes)}x{self.element}{layout}>")
        (a, b, c), op = types, "batch_matmul" if self.batch else "matmul" if self.n else "matvec"
        return f"""func.func @product(%a: {a}, %b: {b}, %c: {c}) {{
          %zero = arith.constant 0.0 : {self.element}
          linalg.fill ins(%zero : {self.element}) outs(%c : {c})
          linalg.{op} ins(%a, %b : {a}, {b}) outs(%c : {c})
          return
        }}"""


def cubes(*sizes: int, **options: Any) -> list[Problem]:
    return [Problem(size, size, size, **options) for size in sizes]


CLASSES = {
    "small": cubes(4, 8, 16, 23, 32),
    "medium": [*cubes(48, 100, 128), Problem(7, 300, 13), Problem(512, 16, 512)],
    "large": cubes(256, 512, 1024),
    "batched": [Problem(n, n, n, batch) for n, batch in ((4, 4096), (8, 1024), (16, 512), (23, 256))],
    "matrix-vector": [Problem(size, 0, size) for size in (64, 256, 1024)],
    "f64": [*cubes(16, 100, 512, element="f64"), Problem(256, 0, 256, element="f64")],
    "column-major": [*cubes(16, 100, 512, column_major="abc"), Problem(256, 0, 256, column_major="a")],
    "transposed rhs": cubes(16, 100, 512, column_major="b"),
    "dynamic sizes": [*cubes(16, 100, 512, dynamic=True), Problem(256, 0, 256, dynamic=True)],
}


def best_seconds(statements: list[str], names: dict[str, Any]) -> list[float]:
    """The least CPU time of each. They take turns, so that a change of clock speed reaches them all."""
    timers = [Timer(statement, timer=time.process_time, globals=names) for statement in statements]
    calls = [max(1, int(SECONDS_PER_ROUND * 3 / max(timer.timeit(3), 1e-7))) for timer in timers]
    rounds = [[timer.timeit(count) / count for timer, count in zip(timers, calls)] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds)]


def peak_kernel(element: str) -> tuple[Callable[[], object], int]:
    """A loop of nothing but independent multiply-adds, and the operations that it performs."""
    target, steps = Target.named("host"), 50_000
    lanes, sums = target.vector_bits // np.finfo(DTYPES[element]).bits, range(target.registers * 3 // 4)
    vector, buffer = f"vector<{lanes}x{element}>", f"memref<{len(sums)}x{lanes}x{element}>"

    def each(line: str, separator: str = "\n") -> str:
        return separator.join(line.replace("#", str(number)) for number in sums)

    text = f"""func.func @peak(%m: {buffer}) {{
      {each("%c# = arith.constant # : index")}
      %steps = arith.constant {steps} : index
      {each(f"%x# = vector.load %m[%c#, %c0] : {buffer}, {vector}")}
      {each("%r#", ",")} = scf.for %i = %c0 to %steps step %c1
          iter_args({each("%s# = %x#", ",")}) -> ({each(vector, ",")}) {{
        {each(f"%t# = vector.fma %x0, %x1, %s# : {vector}")}
        scf.yield {each("%t#", ",")} : {each(vector, ",")}
      }}
      {each(f"vector.store %r#, %m[%c#, %c0] : {buffer}, {vector}")}
      return
    }}"""
    kernel, memory = vecdialect.jit(text).peak, np.zeros((len(sums), lanes), DTYPES[element])
    return lambda: kernel(memory), 2 * lanes * len(sums) * steps


class Speeds(NamedTuple):
    """In GFLOP/s."""

    ours: float
    peak: float
    numpy: float
    xla: float | None
    compile_seconds: float


def measure(problem: Problem, peaks: dict[str, Any], jax: Any) -> Speeds:
    (a, b, c), text, start = problem.arrays(), problem.text(), time.process_time()
    kernel = vecdialect.jit(text).product
    compile_seconds = time.process_time() - start
    kernel(a, b, c)
    np.testing.assert_allclose(c, a.astype(float) @ b, atol=1e-5 * problem.k)
    peak, peak_flops = peaks[problem.element]
    names = {"kernel": kernel, "peak": peak, "matmul": np.matmul, "a": a, "b": b, "c": c}
    # `dot` is the quicker call, but takes no batch, and no column-major output unless all is transposed.
    numpy = "matmul(a, b, c)" if problem.batch else "x.dot(y, z)"
    names |= dict(zip("xyz", (b.T, a.T, c.T) if "c" in problem.column_major else (a, b, c)))
    statements = ["kernel(a, b, c)", "peak()", numpy]
    if jax is not None:
        operands = jax.device_put((a, b))
        names |= {"xla": jax.jit(jax.numpy.matmul).lower(*operands).compile(), "operands": operands}
        statements.append("xla(*operands).block_until_ready()")
    ours, busy, *others = (1e-9 / seconds for seconds in best_seconds(statements, names))
    numpy_speed, xla_speed, *_ = *(problem.flops * rate for rate in others), None
    return Speeds(problem.flops * ours, peak_flops * busy, numpy_speed, xla_speed, compile_seconds)


def load_jax() -> Any:
    if find_spec("jax") is None:
        return None
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    return jax


def plot(speeds: list[Speeds], path: str) -> None:
    matplotlib = import_module("matplotlib")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kernels"})
    figure = import_module("matplotlib.figure").Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(max(speed.peak for speed in speeds), color="gray", linestyle="--", label="measured peak")
    for field, label, marker in (("ours", "vecdialect", "o"), ("numpy", "NumPy", "s"), ("xla", "XLA", "^")):
        if None not in (line := [getattr(speed, field) for speed in speeds]):
            axes.plot(PLOTTED_SIZES, line, marker=marker, markersize=4, label=label)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.set(xlabel="n", ylabel="GFLOP/s", title="n×n×n products of f32 on one core, called from Python")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="center left")
    figure.savefig(path, metadata={"Date": None})


def main(plot_path: str | None = None) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peaks, jax = {element: peak_kernel(element) for element in DTYPES}, load_jax()
    results = {name: {x: measure(x, peaks, jax) for x in problems} for name, problems in CLASSES.items()}
    print_table(
        ["Class", "Sizes", "GFLOP/s", "Peak", "Share of peak", "× NumPy", "× XLA", "Compile (ms)"],
        (
            [
                *(name, problem, x.ours, x.peak, f"{x.ours / x.peak:.0%}", x.ours / x.numpy),
                *(x.ours / x.xla if x.xla else "no jax", round(x.compile_seconds * 1000)),
            ]
            for name, measured in results.items()
            for problem, x in measured.items()
        ),
    )
    ratios = {name: [x.ours / x.numpy for x in measured.values()] for name, measured in results.items()}
    print_table(
        ["Class", "× NumPy, geometric mean", "Worst"],
        ([name, geometric_mean(listed), min(listed)] for name, listed in ratios.items()),
    )
    if plot_path is not None:
        plot([measure(problem, peaks, jax) for problem in cubes(*PLOTTED_SIZES)], plot_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
