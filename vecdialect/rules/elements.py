"""Each rule removes a list of elements, or an op between it and the origin of its lanes."""

from itertools import product
from math import prod
from operator import is_

from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import is_scalable, is_vector, scalable_of, shape_of
from vecdialect.ops import BroadcastOp, ExtractOp, FromElementsOp, ShapeCastOp, ToElementsOp
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.vectors import part_at, reshaped


@rule
def to_elements_of_from_elements(op: ToElementsOp, source: FromElementsOp) -> Rewritten:
    """to_elements(from_elements(e…)) = e…"""
    return list(source.elements)


@rule
def to_elements_of_shape_cast(op: ToElementsOp, source: ShapeCastOp) -> Rewritten:
    """to_elements(shape_cast(x)) = to_elements(x)"""
    return None if is_scalable(op.source.type) else ToElementsOp(source.source)


@rule
def to_elements_of_broadcast(op: ToElementsOp, source: BroadcastOp) -> Rewritten:
    """to_elements(broadcast(x)) = the elements of x, repeated"""
    given = source.source
    if not is_vector(given.type):
        return [given] * len(op.results)
    if is_scalable(op.source.type):
        return None
    shape, elements = shape_of(op.source.type), tuple(ToElementsOp(given).results)
    padded = (1,) * (len(shape) - len(shape_of(given.type))) + shape_of(given.type)
    steps = [
        [index % padded[axis] * prod(padded[axis + 1 :]) for index in range(size)]
        for axis, size in enumerate(shape)
    ]
    return [elements[sum(offsets)] for offsets in product(*steps)]


@rule
def from_elements_of_to_elements(op: FromElementsOp) -> Rewritten:
    """from_elements(to_elements(x)) = x, or a cast of it"""
    elements = operands_of(op)
    split = producer(elements[0], ToElementsOp)
    if split is None or len(split.results) != len(elements) or is_scalable(split.source.type):
        return None
    return reshaped(split.source, op.result.type) if all(map(is_, elements, split.results)) else None


@rule
def from_elements_all_equal(op: FromElementsOp) -> Rewritten:
    """from_elements(s, …, s) = broadcast(s)"""
    first = operands_of(op)[0]
    return BroadcastOp(first, op.result.type) if all(e is first for e in operands_of(op)) else None


@rule
def from_elements_of_extracts(op: FromElementsOp) -> Rewritten:
    """from_elements(x[p, 0], x[p, 1], …) = shape_cast(x[p])"""
    elements = operands_of(op)
    first = producer(elements[0], ExtractOp)
    if first is None or (start := first.constant_position) is None or len(elements) == 1:
        return None
    source = first.vector
    shape = shape_of(source.type)
    depth = max((d for d in range(len(shape)) if prod(shape[d:]) == len(elements)), default=None)
    if depth is None or any(scalable_of(source.type)[depth:]):
        return None
    for element, rest in zip(elements, product(*map(range, shape[depth:]))):
        extract = producer(element, ExtractOp)
        position = start[:depth] + rest
        if extract is None or extract.vector is not source or extract.constant_position != position:
            return None
    return reshaped(part_at(source, start[:depth]), op.result.type)
