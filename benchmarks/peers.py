"""Times a compiled kernel beside the faster of NumPy and, if `jax` is installed, XLA. All have one core."""

import os
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import best_time, geometric_mean, print_table
from vecdialect import jit

DTYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32, "i8": np.int8}
FLOATS, INTEGERS = ("f32", "f64"), ("i32", "i8")


class Case(NamedTuple):
    text: str
    """A function @f of the inputs. Unless it returns its result, it also takes a memref to put it in."""
    inputs: Sequence[np.ndarray]
    formula: Callable[..., Any]
    """Takes `numpy` or `jax.numpy`, then the inputs."""
    returns: bool = False


Maker = Callable[[str, bool], Case | None]
"""From an element type, and whether the case is to be large. None if the op does not take that type."""


def shaped(kind: str, shape: Sequence[int], element: str) -> str:
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def numbers(shape: Sequence[int], element: str, seed: int = 0) -> np.ndarray:
    """Positive and small, so that every function takes them."""
    low, high = (0.1, 0.9) if element in FLOATS else (1, 9)
    return np.asarray(np.random.default_rng(seed).uniform(low, high, shape), DTYPES[element])


def function_named(name: str) -> Callable[..., Any]:
    """The formula of a math function."""

    def formula(xp: Any, *inputs: Any) -> Any:
        if name in ("erf", "erfc"):  # NumPy has neither, but `jax` brings SciPy along
            special = import_module("scipy.special" if xp is np else "jax.scipy.special")
            return getattr(special, name)(*inputs)
        if name == "rsqrt":
            return 1 / xp.sqrt(*inputs)
        return getattr(xp, {"powf": "power", "negf": "negative"}.get(name, name))(*inputs)

    return formula


def _seconds(call: Callable[[], object]) -> float:
    call()
    if (once := best_time(call, repeats=1)) > 0.01:
        return once
    return best_time(call, repeats=5, number=max(1, round(0.001 / max(once, 1e-5))))


def speedup(case: Case) -> float | None:
    try:
        wanted = np.asarray(case.formula(np, *case.inputs))
    except ModuleNotFoundError:  # no peer has this function
        return None
    kernel = jit(case.text).f
    out = np.zeros(wanted.shape, wanted.dtype)
    arguments = case.inputs if case.returns else (*case.inputs, out)
    result = kernel(*arguments)
    np.testing.assert_allclose(result if case.returns else out, wanted, rtol=1e-3, atol=1e-5)
    # A view would cost NumPy nothing.
    peers = [_seconds(lambda: np.ascontiguousarray(case.formula(np, *case.inputs)))]
    if find_spec("jax"):
        import jax

        jax.config.update("jax_enable_x64", True)
        compiled = jax.jit(lambda *inputs: case.formula(jax.numpy, *inputs))
        on_device = list(map(jax.numpy.asarray, case.inputs))
        peers.append(_seconds(lambda: compiled(*on_device).block_until_ready()))
    return min(peers) / _seconds(lambda: kernel(*arguments))


def print_speedups(makers: dict[str, Maker]) -> None:
    """`OPS=word,word` in the environment picks the rows whose name has one of the words."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    columns = [(element, large) for large in (False, True) for element in DTYPES]
    ratios: list[float] = []

    def rows() -> Iterable[Sequence[object]]:
        for name, make in makers.items():
            if any(word in name for word in os.environ.get("OPS", "").split(",")):
                row = [case and speedup(case) for case in (make(*column) for column in columns)]
                ratios.extend(filter(None, row))
                yield [name, *(ratio or "" for ratio in row)]

    print(f"Speed as a multiple of {'the faster of NumPy and XLA' if find_spec('jax') else 'NumPy'}.\n")
    print_table(["Op", *(f"{'Large' if large else 'Small'} {element}" for element, large in columns)], rows())
    slower = sum(ratio < 1 for ratio in ratios)
    print(f"Geometric mean {geometric_mean(ratios):.2f}; {slower} of {len(ratios)} are below 1.")
