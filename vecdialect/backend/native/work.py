"""Bounds the ops that a call runs. One that is over soon keeps the GIL, whose release costs some 40 ns."""

import math

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.analysis.counters import bounds_of
from vecdialect.definition.shaped import Dim
from vecdialect.definition.slicing import Index
from vecdialect.definition.traits import Call, RunsOnce
from vecdialect.dialects import scf
from vecdialect.dialects.func import FuncOp
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of, defining_op, operands_of, successors_of
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.ir.types import DYNAMIC, is_memref, is_tensor, is_vector, shape_of

_BRIEF_OPS = 100_000
_LANES_PER_OP = 16
_SMALL = 64
_WITHOUT_ACCESS = (Effect.NONE, Effect.ALLOC, Effect.FREE)


def brief_below(function: FuncOp) -> float:
    """A call is brief if each dynamic size of its arguments is below this, which may be 0 or infinite."""
    return next((size for size in (math.inf, _SMALL) if _work(function, size) <= _BRIEF_OPS), 0)


def _sizes(value: SSAValue, limit: float) -> list[float]:
    owner = value.owner
    is_argument = (
        isinstance(owner, Block) and isinstance(owner.parent_op(), FuncOp) and owner.prev_block is None
    )
    return [
        max(size, 1) if size != DYNAMIC else limit if is_argument else math.inf
        for size in shape_of(value.type)
    ]


def _work(op: Operation, limit: float) -> float:
    if successors_of(op) or trait_of(type(op), Call) or "callee" in op.properties:  # as xDSL's llvm.call has
        return math.inf
    if op.regions:
        trips = _trips(op, limit)
        return trips if trips == math.inf else trips * sum(_work(child, limit) for child in children_of(op))
    on_whole_memrefs = not hasattr(op, "indices") and effects_of(op) not in _WITHOUT_ACCESS
    whole = [
        value
        for value in (*operands_of(op), *op.results)
        if is_vector(value.type) or is_tensor(value.type) or on_whole_memrefs
    ]
    counts = (
        math.prod(_sizes(value, limit)) if "unranked" not in value.type.name else math.inf for value in whole
    )
    return 1 + max(counts, default=0) / _LANES_PER_OP


def _trips(op: Operation, limit: float) -> float:
    if trait_of(type(op), RunsOnce) or isinstance(op, scf.ReduceOp | scf.InParallelOp):
        return 1
    if counters := bounds_of(op):
        return math.prod(_counts(*counter, limit) for counter in counters)
    if structure_of(type(op)).structured and (axes := getattr(op, "axes", None)):
        shaped = [(_sizes(value, limit), loops) for value, loops in zip(operands_of(op), axes)]
        lengths = {loop: size for sizes, loops in shaped for size, loop in zip(sizes, loops)}
        return math.prod(lengths.values()) / _LANES_PER_OP
    return math.inf


def _counts(start: Index, stop: Index, step: Index, limit: float) -> float:
    if isinstance(start, int) and start >= 0 and isinstance(step, int) and step > 0:
        return max(1, _bound(stop, limit) / step)
    return math.inf


def _bound(value: Index, limit: float) -> float:
    if isinstance(value, int):
        return value if value >= 0 else math.inf
    op = defining_op(value)
    if isinstance(op, Dim) and is_memref(op.source.type):
        return max(_sizes(op.source, limit), default=0)
    return math.inf
