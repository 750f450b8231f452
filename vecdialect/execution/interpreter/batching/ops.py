"""The ops that a batch of loop iterations can run, and how each is brought to its ordinary semantics."""

from functools import singledispatch
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.dialects import affine, memref, scf
from vecdialect.execution.interpreter.batching.grids import broadcasts
from vecdialect.execution.interpreter.batching.indices import CannotBatch, Varying
from vecdialect.execution.interpreter.batching.memory import Transaction, Watched
from vecdialect.execution.interpreter.machine import Frame, Machine, Step
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import (
    Shape,
    element_of,
    is_float,
    is_memref,
    is_scalable,
    is_vector,
    lane_count,
    rank_of,
    shape_of,
)
from vecdialect.ops import memory as vector
from vecdialect.ops.reduction import ReductionOp
from vecdialect.ops.transfer import TransferOp
from vecdialect.semantics.affine import results_of
from vecdialect.semantics.core.operands import numbers_of
from vecdialect.semantics.core.scalars import Array, is_integral, is_opaque
from vecdialect.semantics.core.table import POISON_LANE, bind, moves_lanes, trace_lanes
from vecdialect.semantics.core.values import Lanes, index_value, poison_where

_Control = scf.ForOp | scf.IfOp | scf.YieldOp | affine.ForOp | affine.IfOp | affine.YieldOp
_ScalarAccess = memref.LoadOp | memref.StoreOp | affine.LoadOp | affine.StoreOp
Access = (
    _ScalarAccess | vector.LoadOp | vector.StoreOp | affine.VectorLoadOp | affine.VectorStoreOp | TransferOp
)
"""Reads a box of elements into its result, or else writes its first operand to one."""


def _memref_position(op: Access) -> int:
    return 0 if op.results else 1


def accessed(op: Access) -> SSAValue:
    return op.operands[_memref_position(op)]


def _moved(op: Access) -> SSAValue:
    return (op.results or op.operands)[0]


def _is_plain(value: SSAValue) -> bool:
    """Whether it is a number that NumPy computes with, or a vector of a fixed count of them."""
    scalar = element_of(value.type) if is_vector(value.type) else value.type
    return (is_float(scalar) or is_integral(scalar)) and not is_opaque(scalar) and not is_scalable(value.type)


def can_batch(op: Operation) -> bool:
    if isinstance(op, TransferOp) and not (
        op.is_minor_identity and op.mask is None and is_memref(op.source.type)
    ):
        return False
    if isinstance(op, Access):
        value, source = _moved(op), accessed(op).type
        fits = element_of(value.type) == element_of(source) and rank_of(value.type) <= rank_of(source)
        return fits and _is_plain(value)
    if isinstance(op, memref.DimOp):
        return True
    values = [*operands_of(op), *op.results]
    if not all(map(_is_plain, values)):
        return False
    if broadcasts(op):
        return len({shape_of(value.type) for value in values}) == 1
    if moves_lanes(op):
        return len(op.operands) == len(op.results) == 1
    if isinstance(op, scf.ParallelOp | scf.ReduceOp | affine.ParallelOp):
        return not op.results
    if isinstance(op, ReductionOp):
        return rank_of(op.vector.type) == 1
    return isinstance(op, affine.ApplyOp | _Control)


class Batch(Machine):
    """Runs ops for all the iterations that `memory` names."""

    memory: Transaction

    def step(self, op: Operation) -> Step:
        if isinstance(op, Access):
            return self._access(op)
        if broadcasts(op):
            return super().step(op)
        return _movement(op) if moves_lanes(op) else _batched(op, super().step(op))

    def _access(self, op: Access) -> Step:
        semantics, keys = bind(op), list(map(id, operands_of(op)))
        value, shape, position = id(_moved(op)), shape_of(_moved(op).type), _memref_position(op)
        indices = slice(position + 1, position + 1 + len(op.indices))

        def run(frame: Frame) -> None:
            operands = [frame[key] for key in keys]
            operands[position] = Watched(operands[position], shape, self.memory)
            operands[indices] = map(Varying.of, operands[indices])
            if any(padding.shape for padding in operands[indices.stop :]):
                raise CannotBatch("the padding varies")
            if (read := semantics(*operands)) is not None:
                frame[value] = read

        return run


def _movement(op: Operation) -> Step:
    """Its semantics, run on lane numbers, say which lanes to pick in each iteration."""
    (source,), (result,) = operands_of(op), op.results
    shape, count = shape_of(source.type), lane_count(source.type)
    (picks,) = trace_lanes(op, [np.arange(count).reshape(shape)])
    poison = picks == POISON_LANE if picks.min() == POISON_LANE else None

    def picked(array: Array) -> Array:
        batch = array.shape[: array.ndim - len(shape)]
        return array.reshape(*batch, count).take(picks.ravel(), axis=-1).reshape(batch + picks.shape)

    def run(frame: Frame) -> None:
        lanes: Lanes = frame[id(source)].moved(picked)
        frame[id(result)] = poison_where(lanes.data, lanes.poison, poison)

    return run


@singledispatch
def _batched(op: Operation, alone: Step) -> Step:
    """`alone` runs the op for one iteration. Control flow can use it while all iterations go the same way."""
    carried = len(op.results) if isinstance(op, scf.ForOp | affine.ForOp) else 0
    keys = [id(value) for value in operands_of(op)[: len(op.operands) - carried] if _is_plain(value)]

    def run(frame: Frame) -> None:
        if any(frame[key].shape for key in keys):
            raise CannotBatch("the iterations go different ways")
        alone(frame)

    return run


def _spread(lanes: Lanes, shape: Shape) -> Lanes:
    return lanes if lanes.shape == shape else lanes.moved(lambda array: np.broadcast_to(array, shape))


@_batched.register
def _reduction(op: ReductionOp, alone: Step) -> Step:
    """Its semantics reduce the first axis, whatever others there are."""
    semantics, keys, result = bind(op), list(map(id, operands_of(op))), id(op.results[0])

    def run(frame: Frame) -> None:
        source, *acc = (frame[key] for key in keys)
        batch = np.broadcast_shapes(source.shape[:-1], *[lanes.shape for lanes in acc])
        rows = _spread(source, batch + source.shape[-1:]).moved(lambda array: np.moveaxis(array, -1, 0))
        frame[result] = semantics(rows, *[_spread(lanes, batch) for lanes in acc])

    return run


@_batched.register
def _apply(op: affine.ApplyOp, alone: Step) -> Step:
    keys, result = list(map(id, operands_of(op))), id(op.results[0])

    def run(frame: Frame) -> None:
        index: Any = results_of(op.map.data, numbers_of([Varying.of(frame[key]) for key in keys]))[0]
        if isinstance(index, int) and index.bit_length() > 63:
            raise CannotBatch("the index overflows")
        frame[result] = index_value(index) if isinstance(index, int) else index

    return run
