"""The vector loops of `loops.mlir` through the JIT, beside NumPy, on sizes that leave a tail."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import best_time, geometric_mean, print_table
from vecdialect import jit

_LONG, _WIDE, _NARROW = (50_003,), (101, 503), (503, 101)


class Loop(NamedTuple):
    formula: Callable[..., Any]
    dtype: str
    shapes: list[tuple[int, ...]]
    returns: bool = False
    """If not, the function writes to one more argument."""


def _axpy(x: Any, y: Any) -> Any:
    return 3 * x + y


def _relu(x: Any) -> Any:
    return np.maximum(x, 0)


def _transposed(x: Any) -> Any:
    return x.T.copy()


def _second_difference(x: Any) -> Any:
    return np.convolve(x, np.array([1, -2, 1], x.dtype), "same")


def _product(x: Any, y: Any) -> Any:
    return np.matmul(x, y, dtype="i4")


LOOPS = {
    "axpy": Loop(_axpy, "f4", [_LONG] * 2, returns=True),
    "tiled_relu": Loop(_relu, "f4", [_WIDE], returns=True),
    "second_difference": Loop(_second_difference, "f4", [_LONG]),
    "masked_squares": Loop(np.square, "f4", [_LONG]),
    "row_minima": Loop(partial(np.min, axis=1), "f4", [_WIDE]),
    "transpose": Loop(_transposed, "f4", [_WIDE]),
    "byte_maxima": Loop(np.maximum, "i1", [_WIDE] * 2),
    "running_maximum": Loop(np.maximum.accumulate, "i2", [_LONG]),
    "i16_dot": Loop(_product, "i2", [_LONG] * 2, returns=True),
    "i8_matrix_vector": Loop(_product, "i1", [_WIDE, _WIDE[1:]]),
    "i8_matrix_product": Loop(_product, "i1", [_WIDE, _NARROW]),
}


def _compared(function: Callable[..., Any], loop: Loop) -> tuple[float, float]:
    random = np.random.default_rng(0)
    inputs = [random.integers(-128, 128, shape).astype(loop.dtype) for shape in loop.shapes]
    expected = loop.formula(*inputs)
    outputs = [] if loop.returns else [np.empty_like(expected)]
    result = function(*inputs, *outputs)
    np.testing.assert_array_equal(result if loop.returns else outputs[0], expected)
    ours = best_time(lambda: function(*inputs, *outputs), repeats=10, number=5)
    return ours * 1e6, best_time(lambda: loop.formula(*inputs), repeats=10, number=5) / ours


def main() -> None:
    start = time.process_time()
    compiled = jit(Path(__file__).with_suffix(".mlir").read_text())
    seconds = time.process_time() - start
    rows = [(name.replace("_", " "), *_compared(compiled[name], loop)) for name, loop in LOOPS.items()]
    mean = geometric_mean(row[2] for row in rows)
    print_table(["Loop", "Ours, µs", "Speed / NumPy"], [*rows, ("geometric mean", "", mean)])
    print(f"Compiling all of them takes {seconds:.1f} s.")
