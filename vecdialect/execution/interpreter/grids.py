"""Runs a scalar body at every point of a grid: at all points at once, if its ops work lane by lane."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Block

from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import ops_in
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import element_of


def works_on_arrays(body: Block) -> bool:
    """Whether the body may be given arrays in place of its scalars."""
    *ops, terminator = ops_in(body)
    values = [*body.args, *terminator.operands, *(result for op in ops for result in op.results)]
    return all(element_of(value.type) is value.type for value in values) and all(
        isinstance(op, Elementwise)
        or structure_of(type(op)).constant
        or op.name == "linalg.index"
        or op.name.startswith("complex.")
        for op in ops
    )


def batches(sizes: Sequence[int], together: Sequence[int]) -> Iterator[list[Any]]:
    """The indices of the grid's points, in order. Along the axes in `together` they come as arrays."""
    if not all(sizes):
        return
    ranges = dict(zip(together, np.indices([sizes[axis] for axis in together], np.int64, sparse=True)))
    choices = [[ranges[axis]] if axis in ranges else np.arange(size) for axis, size in enumerate(sizes)]
    yield from map(list, itertools.product(*choices))
