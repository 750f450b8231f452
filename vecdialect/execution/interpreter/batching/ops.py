"""The ops that a batch can run. A value that differs between iterations has one more axis, in front."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineBinaryOpKind, AffineExpr, AffineMap

from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects import affine, memref, scf
from vecdialect.dialects.affine.accesses import AccessOp
from vecdialect.execution.interpreter.batching.memory import CannotBatch, Transaction, addresses_of
from vecdialect.execution.interpreter.machine import Frame, Machine, Step
from vecdialect.ir.affine import constant_of, evaluate
from vecdialect.ir.internals import operands_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import (
    Shape,
    element_of,
    is_float,
    is_memref,
    is_scalable,
    is_vector,
    rank_of,
    shape_of,
)
from vecdialect.ops import memory as vector
from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.ops.reduction import ReductionOp
from vecdialect.ops.transfer import TransferOp
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.scalars import Array, is_integral, is_opaque
from vecdialect.semantics.core.table import as_tuple, bind
from vecdialect.semantics.core.values import Lanes

_MAX_AFFINE_INPUT = 1 << 31
_Control = scf.ForOp | scf.IfOp | scf.YieldOp | affine.ForOp | affine.IfOp | affine.YieldOp


class Access(NamedTuple):
    """A box of elements is read into `value`, or written from it if the op has no result."""

    memref: SSAValue
    indices: Sequence[SSAValue]
    value: SSAValue
    map: AffineMap | None = None


def access_of(op: Operation) -> Access | None:
    match op:
        case memref.LoadOp() | memref.StoreOp():
            return Access(op.memref, op.indices, (op.results or op.operands)[0])
        case vector.LoadOp() | vector.StoreOp():
            return Access(op.base, op.indices, (op.results or op.operands)[0])
        case AccessOp() if not isinstance(op, affine.PrefetchOp):
            return Access(op.memref, op.indices, (op.results or op.operands)[0], op.map.data)
        case TransferOp() if op.is_minor_identity and op.mask is None and is_memref(op.source.type):
            return Access(op.source, op.indices, op.vector)
        case _:
            return None


def _is_plain(value: SSAValue) -> bool:
    """Whether it is a number that NumPy computes with, or a vector of a fixed count of them."""
    scalar = element_of(value.type) if is_vector(value.type) else value.type
    return (is_float(scalar) or is_integral(scalar)) and not is_opaque(scalar) and not is_scalable(value.type)


def _reach(expr: AffineExpr) -> float:
    """A bound on the magnitude of `expr` and its parts."""
    if not isinstance(expr, AffineBinaryOpExpr):
        return _MAX_AFFINE_INPUT if (number := constant_of(expr)) is None else max(abs(number), 1)
    if expr.kind is AffineBinaryOpKind.Mul:
        return _reach(expr.lhs) * _reach(expr.rhs)
    if expr.kind is AffineBinaryOpKind.Add or (constant_of(expr.rhs) or 0) > 0:
        return _reach(expr.lhs) + _reach(expr.rhs)
    return np.inf


def _fits_int64(map: AffineMap | None) -> bool:
    return map is None or all(_reach(expr) < 1 << 63 for expr in map.results)


def can_batch(op: Operation) -> bool:
    if (access := access_of(op)) is not None:
        value, source = access.value, access.memref.type
        fits = element_of(value.type) == element_of(source) and rank_of(value.type) <= rank_of(source)
        return fits and _is_plain(value) and _fits_int64(access.map)
    if isinstance(op, memref.DimOp):
        return True
    values = [*operands_of(op), *op.results]
    if not all(map(_is_plain, values)):
        return False
    match op:
        case scf.ParallelOp() | scf.ReduceOp() | affine.ParallelOp():
            return not op.results
        case ReductionOp():
            return rank_of(op.vector.type) == 1
        case Elementwise():
            return len({shape_of(value.type) for value in values}) == 1
        case affine.ApplyOp():
            return _fits_int64(op.map.data)
        case _:
            return structure_of(type(op)).constant or isinstance(op, BroadcastOp | _Control)


class Batch(Machine):
    """Runs ops for all the iterations that `memory` names."""

    memory: Transaction

    def step(self, op: Operation) -> Step:
        if (access := access_of(op)) is not None:
            return self._access(access, stores=not op.results)
        return _batched(op, super().step(op))

    def _access(self, access: Access, *, stores: bool) -> Step:
        source, value, shape = id(access.memref), id(access.value), shape_of(access.value.type)
        keys = list(map(id, access.indices))

        def run(frame: Frame) -> None:
            memory, indices = self.memory, [defined(frame[key], "an index") for key in keys]
            if access.map is not None:
                indices = _results_of(access.map, indices)
            addresses = addresses_of(frame[source], indices, memory.iterations.size, shape)
            if stores:
                memory.write(frame[source].buffer, addresses, frame[value])
            else:
                frame[value] = memory.read(frame[source].buffer, addresses)

        return run


def _results_of(map: AffineMap, inputs: list[Any]) -> list[Array]:
    computes = any(isinstance(expr, AffineBinaryOpExpr) for expr in map.results)
    if computes and any(max(-int(x.min()), int(x.max())) > _MAX_AFFINE_INPUT for x in inputs):
        raise CannotBatch("an index is too large")
    return [np.asarray(evaluate(expr, inputs, inputs[map.num_dims :])) for expr in map.results]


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
    meaning, keys, result = bind(op), list(map(id, operands_of(op))), id(op.results[0])

    def run(frame: Frame) -> None:
        source, *acc = (frame[key] for key in keys)
        batch = max([source.shape[:-1], *[lanes.shape for lanes in acc]], key=len)
        rows = _spread(source, batch + source.shape[-1:]).moved(np.transpose)
        frame[result] = meaning(rows, *[_spread(lanes, batch) for lanes in acc])

    return run


@_batched.register
def _elementwise(op: Elementwise, alone: Step) -> Step:
    meaning, keys, results = bind(op), list(map(id, operands_of(op))), list(map(id, op.results))

    def run(frame: Frame) -> None:
        operands: list[Lanes] = [frame[key] for key in keys]
        shape = max((lanes.shape for lanes in operands), key=len)
        frame.update(zip(results, as_tuple(meaning(*[_spread(lanes, shape) for lanes in operands]))))

    return run


@_batched.register
def _apply(op: affine.ApplyOp, alone: Step) -> Step:
    keys, result = list(map(id, operands_of(op))), id(op.results[0])

    def run(frame: Frame) -> None:
        frame[result] = Lanes(*_results_of(op.map.data, [defined(frame[key], "an index") for key in keys]))

    return run


@_batched.register
def _broadcast(op: BroadcastOp, alone: Step) -> Step:
    source, result, shape = shape_of(op.source.type), id(op.results[0]), shape_of(op.results[0].type)
    padded = (1,) * (len(shape) - len(source)) + source

    def spread(array: Array) -> Array:
        batch = array.shape[: array.ndim - len(source)]
        return np.broadcast_to(array.reshape(batch + padded), batch + shape)

    return lambda frame: frame.__setitem__(result, frame[id(op.source)].moved(spread))
