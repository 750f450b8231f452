"""The interpreter: ops on a million lanes beside the plain NumPy call, and the cost of an op in a loop."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import vecdialect
from benchmarks.measure import best_time, print_table
from vecdialect.execution.interpreter.interpret import Machine, argument_values, find_function

N = 1 << 20
_TYPES = {
    "FLOATS": f"vector<{N}xf32>",
    "INTS": f"vector<{N}xi32>",
    "MASK": f"vector<{N}xi1>",
    "GRID": "vector<1024x1024xf32>",
    "MEMORY": f"memref<{N}xf32>",
}
_HEAD = "%a: FLOATS, %b: FLOATS, %i: INTS, %j: INTS, %m: MASK, %g: GRID, %mem: MEMORY, %x: f32, %z: index"
_MATMUL = """{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
  affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}"""

_LOOPS = {
    "scalar dot product": """
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
        %x = memref.load %m[%i] : memref<?xf32>
        %j = arith.addi %i, %c1 : index
        %y = memref.load %m[%j] : memref<?xf32>
        %p = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %p : f32
        scf.yield %next : f32
      }""",
    "affine copy": """
      affine.for %i = 0 to %n {
        %x = affine.load %m[%i + 1] : memref<?xf32>
        affine.store %x, %m[%i] : memref<?xf32>
      }""",
    "vector fma": """
      scf.for %i = %c0 to %n step %c1 {
        %x = memref.load %m[%i] : memref<?xf32>
        %s = vector.broadcast %x : f32 to vector<8xf32>
        %v = vector.load %m[%i] : memref<?xf32>, vector<8xf32>
        %r = vector.fma %v, %s, %v : vector<8xf32>
        vector.store %r, %m[%i] : memref<?xf32>, vector<8xf32>
      }""",
    "updates of a large tensor": """
      %empty = tensor.empty() : tensor<100x100000xi8>
      %one = arith.constant 1 : i8
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %empty) -> tensor<100x100000xi8> {
        %next = tensor.insert %one into %t[%c1, %i] : tensor<100x100000xi8>
        scf.yield %next : tensor<100x100000xi8>
      }""",
    "masked transfers": """
      scf.for %i = %c0 to %n step %c1 {
        %k = vector.create_mask %i : vector<8xi1>
        %v = vector.transfer_read %m[%i], %zero, %k : memref<?xf32>, vector<8xf32>
        %x = vector.reduction <add>, %v : vector<8xf32> into f32
        %w = vector.insert %x, %v[0] : f32 into vector<8xf32>
        vector.transfer_write %w, %m[%i] : vector<8xf32>, memref<?xf32>
      }""",
}


def _runner(text: str, *arguments: Any) -> tuple[Callable[[], object], Machine]:
    function, machine = find_function(vecdialect.parse(text), "f", len(arguments)), Machine()
    values = argument_values(function, arguments)
    return lambda: machine.call(function, values), machine


def _wide_ops() -> Iterator[tuple[str, float, float]]:
    rng = np.random.default_rng(0)
    a, b, memory = (rng.random(N, np.float32) + 1 for _ in range(3))
    i, j, m = rng.integers(N, size=N, dtype=np.int32), rng.integers(1, 31, N, np.int32), rng.random(N) < 0.5
    g = a.reshape(1024, 1024)
    cases: dict[str, Callable[[], object]] = {
        "arith.addf %a, %b : FLOATS": lambda: a + b,
        "arith.divf %a, %b : FLOATS": lambda: a / b,
        "arith.maximumf %a, %b : FLOATS": lambda: np.maximum(a, b),
        "arith.muli %i, %j : INTS": lambda: i * j,
        "arith.divsi %i, %j : INTS": lambda: i // j,
        "arith.shli %i, %j : INTS": lambda: i << j,
        "arith.cmpf olt, %a, %b : FLOATS": lambda: a < b,
        "arith.select %m, %a, %b : MASK, FLOATS": lambda: np.where(m, a, b),
        "arith.sitofp %i : INTS to FLOATS": lambda: i.astype(np.float32),
        "arith.fptosi %a : FLOATS to INTS": lambda: a.astype(np.int32),
        "math.sqrt %a : FLOATS": lambda: np.sqrt(a),
        "math.exp %a : FLOATS": lambda: np.exp(a),
        "vector.fma %a, %b, %a : FLOATS": lambda: a * b + a,
        "math.fma %a, %b, %a : FLOATS": lambda: (a.astype(np.float64) * b + a).astype(np.float32),
        "vector.reduction <add>, %i : INTS into i32": lambda: i.sum(dtype=np.int32),
        "vector.reduction <maximumf>, %a : FLOATS into f32": a.max,
        "vector.reduction <add>, %a : FLOATS into f32": a.cumsum,  # np.sum does not add in order
        "vector.reduction <add>, %a fastmath<reassoc> : FLOATS into f32": a.sum,
        f"vector.contract {_MATMUL} %g, %g, %g : GRID, GRID into GRID": lambda: g @ g + g,
        "vector.insert %x, %a[%z] : f32 into FLOATS": a.copy,
        f"vector.interleave %a, %b : FLOATS -> vector<{2 * N}xf32>": lambda: np.stack((a, b), -1),
        "vector.load %mem[%z] : MEMORY, FLOATS": memory.copy,
        "vector.transfer_read %mem[%z], %x, %m : MEMORY, FLOATS": lambda: np.where(m, memory, 0),
        "vector.maskedstore %mem[%z], %m, %a : MEMORY, MASK, FLOATS": lambda: np.copyto(memory, a, where=m),
        "vector.compressstore %mem[%z], %m, %a : MEMORY, MASK, FLOATS": lambda: a[m],
        "vector.gather %mem[%z][%i], %m, %a : MEMORY, INTS, MASK, FLOATS into FLOATS": lambda: np.where(
            m, memory[i], a
        ),
    }
    for op, plain in cases.items():
        text = f"func.func @f({_HEAD}) {{\n{op}\nreturn }}"
        for word, type in _TYPES.items():
            text = text.replace(word, type)
        run, _ = _runner(text, a, b, i, j, m, g, memory, 0.0, 0)
        ours = best_time(run, repeats=7)
        name = " ".join(
            word.rstrip(",") for word in op.split(" :")[0].split("{")[0].split() if "%" not in word
        )
        yield (
            f"`{name}` on {'i32' if '%i' in op[:30] and '%mem' not in op else 'f32'}",
            ours * 1e3,
            ours / best_time(plain, repeats=7),
        )


def _loops(trips: int = 10_000) -> Iterator[tuple[str, float]]:
    for name, loop in _LOOPS.items():
        text = f"""func.func @f(%m: memref<?xf32>, %n: index) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %zero = arith.constant 0.0 : f32
          {loop}
          return }}"""
        run, machine = _runner(text, np.random.default_rng(0).random(trips + 8, np.float32) / 8, trips)
        run()
        steps = machine.steps
        yield name, best_time(run) / steps * 1e6


def main() -> None:
    print_table(["A million lanes", "ms", "Times NumPy"], _wide_ops())
    print("NumPy has no fused multiply-add: `vector.fma` is set beside `a * b + c`, which rounds twice, and")
    print("`math.fma` beside that sum in f64. A float sum without `reassoc` is set beside `cumsum`.\n")
    print_table(["Loop", "µs an op"], _loops())
