"""Short programs that are likely to hold given ops, one feeding another."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

from vecdialect.execution.checking.random_programs.builder import Builder, Options, Source, Step
from vecdialect.execution.checking.random_programs.programs import SOURCES, STEPS, function_of
from vecdialect.execution.checking.random_programs.types import Taint, Type

_PROBES = 150
_MAX_LANES, _LARGEST_VSCALE = 256, 16
"""A proof takes time for each lane, at each vscale up to this one."""
_OP_NAME = re.compile(r"(?<![#\w.])[a-z]+\.[a-z_.\d]+")


def ops_in_text(text: str) -> set[str]:
    return set(_OP_NAME.findall(text))


def _builder(seed: int, sources: Sequence[Source]) -> Builder:
    """With one element type and two sizes, values fit together, and different shapes have the same sizes."""
    b = Builder(random.Random(seed), Options(), [], sources)
    b.elements, b.sizes = b.elements[:1], [b.choice((1, 2, 2, 3, 4, 4)), b.choice((1, 2, 3, 4, 8))]
    b.scalable = b.chance(0.3)
    return b


@cache
def _writers() -> tuple[dict[str, list[Step]], dict[str, list[Source]]]:
    """By op, the steps and the sources that write it, as often as they were seen to."""
    steps, sources = defaultdict[str, list[Step]](list), defaultdict[str, list[Source]](list)
    for seed in range(_PROBES):
        for step in dict.fromkeys(step for group in STEPS for step in group):
            b = _builder(seed, [])
            step(b, b.argument(b.vector_type()))
            for name in ops_in_text("\n".join(b.lines)):
                steps[name].append(step)
        for source in dict.fromkeys(SOURCES):
            b = _builder(seed, [])
            type = b.vector_type()
            source(b, b.choice((type, type, type.scalar, type.of("i1"), type.of("index"))), Taint.NONE)
            for name in ops_in_text("\n".join(b.lines)):
                sources[name].append(source)
    return dict(steps), dict(sources)


@cache
def generated_ops() -> frozenset[str]:
    return frozenset(name for writers in _writers() for name in writers)


def programs_around(roots: Sequence[str], producers: Sequence[str], first_seed: int) -> Iterator[str]:
    """Without end. Each tries to write some of `producers`, and then one of `roots` on their results."""
    steps, sources = _writers()
    for seed in count(first_seed):
        b = _builder(seed, SOURCES)
        root, feeding = b.choice(roots), b.shuffled(producers)[: b.choice((1, 1, 2))]
        favoured = [b.choice(sources[name]) for name in feeding if name in sources]
        b.sources = b.choice((SOURCES, SOURCES + favoured * len(SOURCES)))
        # A rule may look further than its signature says, so any step may come first.
        b.steps = b.choice(STEPS)
        b.take_steps(b.choice((0, 0, 1)))
        for name in [*feeding, *[root] * b.choice((1, 1, 2))]:
            _write(b, steps.get(name, ()), sources.get(name, ()))
        if all(_most_lanes(vector.type) <= _MAX_LANES for vector in b.vectors()):
            yield function_of(b, "f").text


def _most_lanes(type: Type) -> int:
    return math.prod(size * _LARGEST_VSCALE if scalable else size for size, scalable in type.dims)


def _write(b: Builder, steps: Sequence[Step], sources: Sequence[Source]) -> None:
    if steps and b.chance(len(steps) / (len(steps) + len(sources))):
        b.steps = [b.choice(steps)]
        b.take_steps(1)
    elif sources:
        vectors = b.vectors()
        type = vectors[-1].type if vectors and b.chance(0.5) else b.vector_type()
        source = b.choice(sources)
        for element in (type.element, "i1", "index"):
            if source(b, type.of(element), Taint.NONE):
                break
