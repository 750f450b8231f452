"""Random programs that are valid, and free of undefined behaviour whatever their arguments."""

import random
from dataclasses import dataclass
from importlib import import_module

from hypothesis import strategies

from random_programs.builder import Builder, Options
from random_programs.types import Buffer, Type, listed, types_of

_MAX_RESULTS = 6

for _family in ("movement", "masks", "arithmetic", "idioms", "reductions", "memory", "views", "control"):
    import_module(f"{__name__}.{_family}")  # registers its steps


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    arguments: list[tuple[Type | Buffer, list]]
    """The type of each argument, and numbers for it in row-major order on which floats add up exactly."""
    results: list[Type | Buffer]

    def __repr__(self):
        return self.text


def generate(seed, name="f", **options):
    """The program for a seed. See `Options` for the options."""
    b = Builder(name, random.Random(seed), Options(**options))
    b.take_steps(b.rng.randint(2, b.options.size))
    arguments = [value for value, _ in b.arguments]
    values = [v for v in b.pool if v not in arguments and getattr(v.type, "kind", "") != "memref"]
    unused = [value for value in values if value not in b.used and value.type != Type("index")]
    # Returning a value that is also used keeps rules from taking that use for the only one.
    results = [*unused[-_MAX_RESULTS:], *(value for value in values if b.chance(0.03))] or values[-1:]
    head = f"func.func @{name}({listed(f'{v}: {v.type}' for v in arguments)}) -> ({types_of(results)}) {{"
    tail = f"return {listed(results)} : {types_of(results)}" if results else "return"
    fences = [f"func.func {callee}(%a: {t}) -> {t} {{ return %a : {t} }}" for t, callee in b.fences.items()]
    text = "\n".join([head, *b.lines, tail, "}", *fences, ""])
    return Program(name, text, [(v.type, numbers) for v, numbers in b.arguments], [v.type for v in results])


def programs(**options):
    """The hypothesis strategy."""
    return strategies.integers(0, 1 << 32).map(lambda seed: generate(seed, **options))
