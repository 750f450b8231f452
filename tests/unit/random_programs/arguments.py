"""Numbers to call a random program with."""

import math
import random

from vecdialect.execution.checking.random_programs.builder import exact_numbers
from vecdialect.execution.checking.random_programs.types import INDEX


def arguments_for(program, seed):
    """For each argument, numbers in row-major order on which floats add up exactly."""
    rng = random.Random(seed)
    return [_numbers(rng, type) for type in program.arguments]


def _numbers(rng, type):
    if type == INDEX and rng.random() < 0.7:  # as the bound of a mask, it should often cut
        return [rng.randint(-1, 8)]
    return exact_numbers(rng, type.element, math.prod(type.shape))
