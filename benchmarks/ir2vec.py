"""How fast embeddings are, and how well they predict the size of a function's machine code."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from xdsl.ir import Operation

import vecdialect
from benchmarks import workloads
from benchmarks.measure import best_time, print_table
from tools.vocabulary import programs
from vecdialect.backend.jit import emit
from vecdialect.backend.platforms import platform_named
from vecdialect.execution.checking.random_programs.builder import Options
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir.internals import walk
from vecdialect.ir2vec import Vocabulary
from vecdialect.ir2vec.keys import functions_in
from vecdialect.ir2vec.vocabulary import Vector, normalized

FUNCTIONS, FOLDS = 500, 5
SEEDS = (2, 3)
"""The constants of training were chosen on seeds 0 and 1."""

Histogram = frozenset[tuple[str, int]]


def _speed() -> None:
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


def _histogram(function: Operation) -> Histogram:
    return frozenset(Counter(op.name for op in walk(function)).items())


def _unlike(texts: Iterable[str], seen: Iterable[Histogram]) -> Iterator[Operation]:
    """Leaves out near copies: a function with the same ops as another, in whatever order and types."""
    seen = set(seen)
    for module in map(vecdialect.parse, texts):
        if (histogram := _histogram(next(functions_in(module)))) not in seen:
            seen.add(histogram)
            yield module


def _instructions(module: Operation) -> int:
    """For AVX2, whatever the host is. The wrappers that export the function follow it, and do not count."""
    assembly = emit(module, "asm", platform=platform_named("x86_64-linux-gnu", "avx2"))
    return len(re.findall(r"(?m)^\t[a-z]", assembly.partition(".Lfunc_end0")[0]))


def _ridge(features: Vector, targets: Vector, unseen: Vector) -> Vector:
    """Predictions for `unseen`, with the penalty that has the least leave-one-out error on the others."""
    centre, mean = features.mean(axis=0), targets.mean()
    left, spreads, right = np.linalg.svd(features - centre, full_matrices=False)
    projected = left.T @ (targets - mean)

    def error(penalty: float) -> float:
        kept = spreads**2 / (spreads**2 + penalty)
        leverages = left**2 @ kept + 1 / len(targets)
        return np.abs((targets - mean - left @ (kept * projected)) / (1 - leverages)).mean()

    penalty = min(spreads[0] ** 2 * np.logspace(-8, 1, 19), key=error)
    return mean + (unseen - centre) @ right.T @ (spreads / (spreads**2 + penalty) * projected)


def _held_out_error(features: Vector, targets: Vector) -> float:
    """The mean absolute error, where each function is predicted from those of the other folds."""
    folds, predicted = np.arange(len(targets)) % FOLDS, np.empty(len(targets))
    for held in (folds == fold for fold in range(FOLDS)):
        predicted[held] = _ridge(features[~held], targets[~held], features[held])
    return float(np.abs(predicted - targets).mean())


def _errors(texts: Iterable[str], seen: Iterable[Histogram]) -> tuple[float, float, float, float]:
    modules = list(islice(_unlike(texts, seen), FUNCTIONS))
    targets = np.array([_instructions(module) for module in modules], float)
    counts = [Counter(op.name for op in walk(module)) for module in modules]
    names = sorted(set().union(*counts))
    histogram = _held_out_error(np.array([[row[name] for name in names] for row in counts], float), targets)
    untrained, default = (
        _held_out_error(np.array([vecdialect.embed(module, vocabulary)["f"] for module in modules]), targets)
        for vocabulary in (Vocabulary.untrained(), Vocabulary.default())
    )
    return histogram, untrained, default, default / histogram


def _loops(seed: int) -> Iterator[str]:
    return iter(partial(workloads.streaming_loop, random.Random(seed)), None)


def _prediction() -> None:
    seen = [_histogram(function) for module in programs() for function in functions_in(module)]
    sets = {
        **{f"Loops, seed {seed}": _loops(seed) for seed in SEEDS},
        "Random programs": (
            generate(seed, options=Options(scalable=False)).text for seed in range(10**6, 10**7)
        ),
    }
    print("The mean error of ridge regression, in machine instructions:\n")
    print_table(
        ["Functions", "Op histogram", "Untrained", "Default", "Default / histogram"],
        ((name, *_errors(texts, seen)) for name, texts in sets.items()),
    )


def _neighbours() -> None:
    opcodes = Vocabulary.default().sections["Opcodes"]
    add, others = opcodes["arith.addf"], {name: opcodes[name] for name in ("arith.subf", "vector.transpose")}
    print_table(
        ["From arith.addf to", "Cosine", "Distance"],
        [
            (name, normalized(add) @ normalized(row), np.linalg.norm(add - row))
            for name, row in others.items()
        ],
    )


def main() -> None:
    _speed()
    _neighbours()
    _prediction()
