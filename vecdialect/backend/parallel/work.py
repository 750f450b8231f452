"""Estimates, ahead of a loop, the work of one iteration. See `codegen.tasks` for the unit.

What cannot be known there is taken to be large: a needless task costs a microsecond, and a missed one a core.
"""

from collections.abc import Sequence
from functools import reduce

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.analysis.counters import bounds_of, folded
from vecdialect.analysis.linear import GREATEST
from vecdialect.analysis.ranges import is_defined_in
from vecdialect.backend.parallel.independence import callee_of
from vecdialect.codegen.tasks import ACCESS_WORK, TASK_WORK
from vecdialect.definition.shaped import Dim, is_ranked
from vecdialect.definition.traits import Approximable, Loop, PassesValuesOn, View
from vecdialect.dialects import arith, memref, tensor
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of, defining_op, operands_of, successors_of
from vecdialect.ir.structure import Symbols, integer_of, structure_of, trait_of
from vecdialect.ir.types import DYNAMIC, is_index, is_vector, lane_count, rank_of, shape_of
from vecdialect.rewriting.builder import Builder, Index

_UNKNOWN = TASK_WORK
_MATH_WORK = 16
_MAX_CALL_DEPTH = 8
_MAX_VALUE_DEPTH = 8
_MOST_WORK = 1 << 30


def total_work(b: Builder, *factors: Index) -> Index:
    """The product of numbers that are not negative, or less if that is vast: it does not overflow."""
    limited = [b.min(factor, _MOST_WORK) for factor in factors]
    return reduce(lambda product, factor: b.min(b.mul(product, factor), _MOST_WORK), limited)


def trips_of(b: Builder, start: Index, stop: Index, step: Index) -> Index:
    """A step that is not positive counts as 1. Where the distance overflows, this is 0."""
    distance = b.max(b.sub(b.max(stop, start), start), 0)
    return 0 if isinstance(distance, int) and distance > GREATEST else b.ceil_div(distance, b.max(step, 1))


def _limits_of(index: SSAValue) -> Sequence[Index]:
    """Indices that it does not exceed."""
    if isinstance(owner := index.owner, Block):
        loop = owner.parent_op()
        return [stop for (_, stop, _), x in zip(bounds_of(loop), owner.args) if x is index] if loop else []
    return operands_of(owner) if isinstance(owner, arith.MinSIOp | arith.MinUIOp) else []


class Estimator:
    def __init__(self, b: Builder, loop: Operation, symbols: Symbols) -> None:
        self._b, self._loop, self._symbols = b, loop, symbols
        self._call_depth = 0
        self._arguments: dict[SSAValue, SSAValue] = {}
        self._callees: dict[Operation, Index] = {}

    def body(self, holder: Operation) -> Index:
        return reduce(self._b.add, map(self._op, children_of(holder)), 0)

    def _op(self, op: Operation) -> Index:
        b, kind = self._b, type(op)
        if structure_of(kind).constant:
            return 0
        if (callee := callee_of(op, self._symbols)) is not None:
            return self._call(op, callee)
        if structure_of(kind).structured:
            return total_work(b, b.add(self.body(op), ACCESS_WORK), *self._loop_lengths(op))
        if trait_of(kind, Loop):
            return total_work(b, self.body(op), *self._trips(op))
        if successors_of(op):
            return _UNKNOWN
        weight = _MATH_WORK if trait_of(kind, Approximable) else 1
        weight = ACCESS_WORK if effects_of(op) & (Effect.READ | Effect.WRITE) and not op.regions else weight
        return total_work(b, b.add(self.body(op), weight), *self._extent(op))

    def _call(self, call: Operation, callee: Operation) -> Index:
        """A function's work is that of its first call, which keeps this linear."""
        if callee not in self._callees:
            self._callees[callee] = _UNKNOWN
            if self._call_depth < _MAX_CALL_DEPTH:
                self._arguments.update(zip(callee.regions[0].blocks[0].args, operands_of(call)))
                self._call_depth += 1
                self._callees[callee] = self.body(callee)
                self._call_depth -= 1
        return self._callees[callee]

    def _trips(self, loop: Operation) -> list[Index]:
        trips: list[Index] = []
        for start, stop, step in bounds_of(loop):
            if (limit := self._at_most(stop)) is None:
                return [_UNKNOWN]
            first, stride = (bound if isinstance(bound, int) else None for bound in (start, step))
            trips.append(trips_of(self._b, first or 0, limit, stride or 1))
        return trips or [_UNKNOWN]

    def _loop_lengths(self, op: Operation) -> list[Index]:
        axes: Sequence[Sequence[int | None]] = getattr(op, "axes", None) or ()
        pairs = [pair for x, loops in zip(operands_of(op), axes) for pair in zip(loops, self._sizes(x))]
        return list(dict(pairs).values()) if axes else self._extent(op)

    def _extent(self, op: Operation) -> list[Index]:
        """The sizes of the vector, tensor or memref that the op works on as a whole."""
        values, kind = (*op.results, *operands_of(op)), type(op)
        if structure_of(kind).terminator or any(trait_of(kind, x) for x in (PassesValuesOn, View)):
            return []
        if vectors := [lane_count(value.type) for value in values if is_vector(value.type)]:
            return [max(vectors)]
        if isinstance(op, tensor.InsertSliceOp | tensor.ParallelInsertSliceOp):
            return self._sizes(op.source)
        if isinstance(op, Dim) or hasattr(op, "indices") or effects_of(op) in (Effect.ALLOC, Effect.FREE):
            return []
        shaped = [value for value in values if is_ranked(value.type)]
        return self._sizes(shaped[0]) if shaped else []

    def _sizes(self, shaped: SSAValue) -> list[Index]:
        sizes = (
            self._size(shaped, dim) for dim in range(rank_of(shaped.type) if is_ranked(shaped.type) else 0)
        )
        return [_UNKNOWN if size is None else self._b.max(size, 0) for size in sizes]

    def _size(self, shaped: SSAValue, dim: int, depth: int = 0) -> Index | None:
        if not is_ranked(shaped.type) or depth > _MAX_VALUE_DEPTH:
            return None
        if shape_of(shaped.type)[dim] != DYNAMIC or self._is_ahead(shaped):
            return self._b.size(shaped, dim)
        if shaped in self._arguments:
            return self._size(self._arguments[shaped], dim, depth + 1)
        if isinstance(op := defining_op(shaped), memref.SubviewOp | tensor.ExtractSliceOp):
            return self._at_most(op.box.sizes[op.kept[dim]], depth + 1)
        return None

    def _at_most(self, index: Index, depth: int = 0) -> Index | None:
        """A value that is known ahead of the loop, and that the index does not exceed."""
        if isinstance(index := folded(index), int) or (is_index(index.type) and self._is_ahead(index)):
            return index
        op = defining_op(index)
        if isinstance(op, Dim) and is_ranked(op.source.type):
            dim = integer_of(op.index)
            return self._size(op.source, dim or 0, depth) if dim in range(rank_of(op.source.type)) else None
        limits = [self._arguments[index]] if index in self._arguments else _limits_of(index)
        known = (self._at_most(limit, depth + 1) for limit in limits if depth < _MAX_VALUE_DEPTH)
        found = [limit for limit in known if limit is not None]
        return reduce(self._b.min, found) if found else None

    def _is_ahead(self, value: SSAValue) -> bool:
        """A function that calls itself holds the loop too, but its values are others at each call."""
        return not any(is_defined_in(value, holder) for holder in (self._loop, *self._callees))
