"""Products and parallel loops on all cores, beside one core and beside NumPy with its threads."""

import time
from collections.abc import Callable
from functools import partial
from timeit import Timer
from typing import Any

import numpy as np  # ahead of `kernels`, which would hold OpenBLAS to one thread

from benchmarks.kernels import Problem, cubes
from benchmarks.measure import print_table
from vecdialect import jit
from vecdialect.backend.native.cores import thread_count

PRODUCTS = [
    *cubes(48, 100, 256, 512, 1024),
    *cubes(16, 512, dynamic=True),
    Problem(1024, 0, 1024),
    Problem(16, 16, 16, batch=512),
]
LOOP = """func.func @f(%data: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %size = memref.dim %data, %c0 : memref<?xf32>
  BODY
}"""
LOOPS = {
    "square in place": """scf.forall (%i) in (%size) {
      %x = memref.load %data[%i] : memref<?xf32>
      %y = arith.mulf %x, %x : f32
      memref.store %y, %data[%i] : memref<?xf32>
    }
    return %zero : f32""",
    "sum": """%sum = scf.parallel (%i) = (%c0) to (%size) step (%c1) init (%zero) -> f32 {
      %x = memref.load %data[%i] : memref<?xf32>
      scf.reduce(%x : f32) {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        scf.reduce.return %c : f32
      }
    }
    return %sum : f32""",
}
ROUNDS, SECONDS_PER_ROUND = 7, 0.01
# OpenBLAS's threads spin for some 0.1 s after a call, on cores that whatever is timed next would need.
REST_SECONDS = 0.2


def seconds(work: Callable[[], object]) -> float:
    """By the wall clock."""
    time.sleep(REST_SECONDS)
    timer = Timer(work)
    calls = max(1, int(SECONDS_PER_ROUND * 3 / timer.timeit(3)))
    return min(timer.repeat(ROUNDS, calls)) / calls


def ours(text: str, name: str, *arrays: Any) -> list[float]:
    """On all threads, and on one."""
    return [seconds(partial(jit(text, threads=threads)[name], *arrays)) for threads in (None, 1)]


def product_row(problem: Problem) -> list[object]:
    a, b, c = problem.arrays()
    shared, alone = ours(problem.text(), "product", a, b, c)
    numpy = seconds(partial(np.matmul, a, b, c) if problem.batch else partial(a.dot, b, c))
    return [
        f"{problem}{', dynamic' * problem.dynamic}",
        problem.flops / shared / 1e9,
        alone / shared,
        numpy / shared,
    ]


def loop_row(name: str, size: int) -> list[object]:
    shared, alone = ours(LOOP.replace("BODY", LOOPS[name]), "f", np.ones(size, np.float32))
    return [name, f"{size:,}", shared * 1e6, alone / shared]


def main() -> None:
    print(f"On {thread_count(None)} threads.\n")
    print_table(["Product", "GFLOP/s", "× one thread", "× NumPy"], map(product_row, PRODUCTS))
    rows = (loop_row(name, size) for name in LOOPS for size in (100, 1_000_000))
    print_table(["Parallel loop", "Elements", "µs", "× one thread"], rows)
