"""Each rule removes an insert, or a dynamic entry of its position."""

from functools import lru_cache
from math import prod

from xdsl.ir import SSAValue

from vecdialect.dialects.ub import POISON
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import operands_of, type_of, users_of
from vecdialect.ir.types import Shape, is_scalable, is_vector, lane_count, shape_of
from vecdialect.ops import BroadcastOp, ExtractOp, FromElementsOp, InsertOp, ToElementsOp
from vecdialect.ops.common import POISON_INDEX
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.vectors import reshaped, splat_of
from vecdialect.rules.constants import MAX_FOLDED_LANES
from vecdialect.rules.movement import known_position, linearize, size_of
from vecdialect.rules.updates import Update, fold_constant_run


@rule(priority=1)
def insert_position(op: InsertOp) -> Rewritten:
    """insert(s, x, […, -1, …]) = poison, and insert(s, x, %c) = insert(s, x, c) for a constant in bounds"""
    if op.constant_position is not None:
        return None
    if POISON_INDEX in ints(op.static_position):
        return POISON
    position = known_position(op, op.dest.type)
    return None if position is None else InsertOp(op.source, op.dest, position)


@rule
def insert_of_every_lane(op: InsertOp) -> Rewritten:
    """insert(s, x, p) = shape_cast(s), if s has as many lanes as x"""
    source = op.source
    if is_vector(part := type_of(source)) and size_of(part) == size_of(whole := op.dest.type):
        return reshaped(source, whole)
    return None


@rule
def insert_over_insert(op: InsertOp, dest: InsertOp) -> Rewritten:
    """insert(t, insert(s, x, p), p) = insert(t, x, p)"""
    same = ints(op.static_position) == ints(dest.static_position) and op.position == dest.position
    return InsertOp(op.source, dest.dest, op.position) if same else None


@rule
def insert_of_own_part(op: InsertOp, source: ExtractOp) -> Rewritten:
    """insert(x[p], x, p) = x"""
    return op.dest if source.vector is op.dest and source.position == op.position else None


@rule
def insert_into_splat(op: InsertOp, dest: BroadcastOp) -> Rewritten:
    """insert(broadcast(s), broadcast(s), p) = broadcast(s), for a scalar s"""
    same = not is_vector(dest.source.type) and dest.source in (op.source, splat_of(op.source))
    return op.dest if same else None


@rule(local=False)
def insert_run_of_constants(op: InsertOp, dest: Update) -> Rewritten:
    """A run of inserts of constants into a constant is a constant."""
    return fold_constant_run(op, dest)


@rule(priority=-1)
def insert_of_only_lane(op: InsertOp) -> Rewritten:
    """insert(s, x, [0, …, 0]) = from_elements(s), for a scalar s, if x has one lane"""
    type = type_of(op.dest)
    if size_of(type) != (1, 0) or op.constant_position is None or is_vector(op.source.type):
        return None
    return FromElementsOp([op.source], type)


@rule(priority=-1, local=False)
def inserts_of_every_lane(op: InsertOp, dest: InsertOp) -> Rewritten:
    """A chain of inserts that writes every lane is from_elements, if nothing else uses its links."""
    result = op.result
    for user in users_of(result):
        if isinstance(user, InsertOp) and user.dest is result:
            return None
    type = result.type
    shape, lanes = shape_of(type), lane_count(type)
    if is_scalable(type) or lanes > MAX_FOLDED_LANES:
        return None
    open_lanes = bytearray(b"\1") * lanes
    visible: list[tuple[int, int, SSAValue]] = []
    for position, source in _private_chain(op):
        first, end = _span(position, shape)
        if open_lanes.find(1, first, end) >= 0:
            open_lanes[first:end] = bytes(end - first)
            visible.append((first, end, source))
    if 1 in open_lanes:
        return None
    elements: list[SSAValue] = [op.source] * lanes
    for first, end, source in reversed(visible):
        elements[first:end] = ToElementsOp(source).results if is_vector(type_of(source)) else (source,)
    return FromElementsOp(elements, type)


@lru_cache(maxsize=1 << 12)
def _span(position: tuple[int, ...], shape: Shape) -> tuple[int, int]:
    """The row-major number of the first lane at `position`, and of the one after its last."""
    first = linearize(position, shape)
    return first, first + prod(shape[len(position) :])


def _private_chain(last: InsertOp) -> list[tuple[tuple[int, ...], SSAValue]]:
    """The position and source of each insert, the last first; nothing if one is dynamic or shared."""
    chain: list[tuple[tuple[int, ...], SSAValue]] = []
    op: InsertOp | None = last
    while op is not None:
        if (position := op.constant_position) is None:
            return []
        source, dest = operands_of(op)
        chain.append((position, source))
        if (op := producer(dest, InsertOp)) is not None and not dest.has_one_use():
            return []
    return chain
