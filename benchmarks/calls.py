"""What it costs to call a compiled function, and to compile a product."""

import timeit
from collections.abc import Iterator

import numpy as np

import vecdialect
from benchmarks.measure import best_time, print_table

_CALLS = 20_000


def _product(size: int, *, dynamic: bool = False) -> str:
    type = "memref<?x?xf32>" if dynamic else f"memref<{size}x{size}xf32>"
    return f"""func.func @f(%a: {type}, %b: {type}, %c: {type}) {{
      %zero = arith.constant 0.0 : f32
      linalg.fill ins(%zero : f32) outs(%c : {type})
      linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type})
      return
    }}"""


def _empty(type: str) -> str:
    return f"func.func @f(%a: {type}, %b: {type}, %c: {type}) {{ return }}"


def _nanoseconds(statement: str, calls: int = _CALLS, **names: object) -> float:
    return min(timeit.repeat(statement, globals=names, number=calls, repeat=15)) / calls * 1e9


def _call_rows() -> Iterator[tuple[str, int, float]]:
    a, b, c = (np.ones((4, 4), np.float32) for _ in range(3))
    numpy = _nanoseconds("a.dot(b, c)", a=a, b=b, c=c)
    yield "NumPy's `a.dot(b, c)` at 4³", round(numpy), 1.0
    for name, text, calls in [
        ("Three arrays, checked", _empty("memref<4x4xf32>"), _CALLS),
        ("Three strided arrays of dynamic size", _empty("memref<?x?xf32, strided<[?, ?]>>"), _CALLS),
        ("A product at 4³", _product(4), _CALLS),
        ("The same with dynamic sizes", _product(4, dynamic=True), _CALLS),
        ("Three vectors, through Python", _empty("vector<4x4xf32>"), 200),
    ]:
        ours = _nanoseconds("f(a, b, c)", calls, f=vecdialect.jit(text).f, a=a, b=b, c=c)
        yield name, round(ours), numpy / ours


def _compile_rows() -> Iterator[tuple[str, int]]:
    texts = {f"{size}³": _product(size) for size in (4, 23, 100, 256, 1000, 4096)}
    for name, text in (texts | {"dynamic": _product(0, dynamic=True)}).items():
        yield name, round(best_time(lambda text=text: vecdialect.jit(text).f) * 1e3)


def main() -> None:
    print_table(["Call", "ns", "Speed against NumPy"], _call_rows())
    print_table(["f32 product", "Text to callable, ms"], _compile_rows())
