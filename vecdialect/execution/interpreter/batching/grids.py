"""Cuts an iteration space into batches."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Block, Operation

from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import ops_in
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.table import is_lanewise

LANES_AT_ONCE = 1 << 15
"""About as many as stay in the cache from one op to the next."""


def broadcasts(op: Operation) -> bool:
    """Whether NumPy's broadcasting is all that its semantics need to run on a batch."""
    return isinstance(op, Elementwise) or is_lanewise(op) or structure_of(type(op)).constant


def works_on_arrays(body: Block, *also: type[Operation]) -> bool:
    """Whether a body may be given arrays in place of its scalars, if the ops of the classes `also` may."""
    *ops, terminator = ops_in(body)
    values = [*body.args, *terminator.operands, *(result for op in ops for result in op.results)]
    on_scalars = all(element_of(value.type) is value.type for value in values)
    return on_scalars and all(broadcasts(op) or isinstance(op, also) for op in ops)


def batches(
    sizes: Sequence[int], together: Collection[int], at_once: int = LANES_AT_ONCE
) -> Iterator[tuple[Any, ...]]:
    """The indices of all points. Along the axes in `together` they come as arrays, of up to `at_once`."""
    if not all(sizes):
        return iter(())
    choices: list[Any] = []
    shape = [-1]
    for axis, size in reversed(list(enumerate(sizes))):
        indices = np.arange(size, dtype=np.int64)
        if axis in together:
            padded = [1] * (len(together) - len(shape)) + shape
            indices = [indices[first : first + at_once].reshape(padded) for first in range(0, size, at_once)]
            shape, at_once = [*shape, 1], max(at_once // size, 1)
        choices.append(indices)
    return itertools.product(*reversed(choices))
