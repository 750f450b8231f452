"""Whole programs: which steps one takes, and the function around them."""

import random
from dataclasses import dataclass

from vecdialect.execution.checking.random_programs import (
    arithmetic,
    constants,
    control,
    idioms,
    masks,
    memory,
    movement,
    reductions,
    transfers,
    views,
)
from vecdialect.execution.checking.random_programs.builder import Builder, Options, Step
from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    Buffer,
    Type,
    is_memref,
    listed,
    types_of,
)

_MAX_RESULTS = 6

STEPS = [
    movement.FAMILY.steps,
    masks.FAMILY.steps,
    arithmetic.FAMILY.steps,
    idioms.FAMILY.steps,
    reductions.FAMILY.steps,
    transfers.FAMILY.steps + memory.FAMILY.steps,
    views.FAMILY.steps,
    control.FAMILY.steps,
]
"""In groups whose ops are likely to meet in a rule."""

SOURCES = [source for module in (constants, movement, masks, arithmetic) for source in module.FAMILY.sources]


@dataclass(frozen=True)
class Program:
    text: str
    arguments: list[Type | Buffer]
    results: list[Type | Buffer]


def generate(seed: int, name: str = "f", options: Options | None = None) -> Program:
    """The function for a seed."""
    rng = random.Random(seed)
    return write_function(Builder(rng, options or Options(), some_steps(rng), SOURCES), name)


def some_steps(rng: random.Random) -> list[Step]:
    """A program takes a few kinds of step only, so that its ops meet and rules fire."""
    groups = rng.sample(STEPS, rng.randint(1, 3))
    if rng.random() < 0.3:
        groups.append(movement.FAMILY.steps)
    steps = [step for group in groups for step in group]
    return rng.sample(steps, min(len(steps), rng.choice((3, 5, 8, 60))))


def write_function(b: Builder, name: str) -> Program:
    b.take_steps(b.rng.randint(2, b.options.size))
    return function_of(b, name)


def function_of(b: Builder, name: str) -> Program:
    """The ops so far, in a function that returns what they leave unused."""
    values = [value for value in b.pool if value not in b.arguments and not is_memref(value.type)]
    unused = [value for value in values if value not in b.used and value.type != INDEX]
    # Returning a value that is also used keeps rules from taking that use for the only one.
    results = [*unused[-_MAX_RESULTS:], *(value for value in values if b.chance(0.03))] or values[-1:]
    head = f"func.func @{name}({listed(f'{v}: {v.type}' for v in b.arguments)}) -> ({types_of(results)}) {{"
    tail = f"return {listed(results)} : {types_of(results)}" if results else "return"
    text = "\n".join([head, *b.lines, tail, "}", ""])
    return Program(text, [value.type for value in b.arguments], [value.type for value in results])
