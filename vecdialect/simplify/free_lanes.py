"""Choices for poison lanes that may let a structured op give all the others."""

from collections.abc import Iterator
from math import prod

import numpy as np

from vecdialect.ir.layouts import row_major_strides
from vecdialect.ir.types import Shape
from vecdialect.semantics.core.scalars import Array


def completions(lanes: Array, source: Shape) -> Iterator[list[int]]:
    """Lists of lanes of a `source` of that shape that equal `lanes` wherever it is not poison."""
    defined = lanes >= 0
    if defined.all():
        yield lanes.ravel().tolist()
        return
    places, values = np.array(np.nonzero(defined)), lanes[defined]
    seen = [_stride(lanes, axis) for axis in range(lanes.ndim)]
    aligned = ((0,) * lanes.ndim + row_major_strides(source))[len(source) :]
    guesses = [
        row_major_strides(lanes.shape),
        tuple(guess if stride is None else stride for stride, guess in zip(seen, aligned)),
        tuple(stride or 0 for stride in seen),
    ]
    for strides in dict.fromkeys(guesses):
        firsts = values - np.dot(strides, places)
        if (firsts == firsts[0]).all():
            filled = firsts[0] + np.dot(strides, np.indices(lanes.shape).reshape(lanes.ndim, -1))
            if filled.min() >= 0 and filled.max() < prod(source):
                yield filled.tolist()


def _stride(lanes: Array, axis: int) -> int | None:
    """The step between two defined lanes that lie in one line along `axis`."""
    lines = lanes.swapaxes(axis, -1).reshape(-1, lanes.shape[axis])
    line = lines[(lines >= 0).sum(axis=1).argmax()].tolist()
    defined = [(index, lane) for index, lane in enumerate(line) if lane >= 0]
    if len(defined) < 2:
        return None
    (i, a), (j, b), *_ = defined
    return (b - a) // (j - i)


def without_repeats(lanes: Array) -> Array:
    """`lanes` with size 1 in each dimension along which it could be a broadcast."""
    for axis, size in enumerate(lanes.shape):
        if size > 1:
            line = lanes.max(axis=axis, keepdims=True)
            if ((lanes == line) | (lanes < 0)).all():
                lanes = line
    return lanes
