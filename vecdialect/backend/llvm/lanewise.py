"""Turns code for one scalar or row into code for any vector or tensor."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from xdsl.ir import Attribute, Operation

from vecdialect.backend.llvm.buffers import check_same_sizes, padded, unpadded, view_of
from vecdialect.backend.llvm.emitter import Emitter, register
from vecdialect.backend.llvm.heap import allocate
from vecdialect.backend.llvm.types import LONG_FLOATS, is_unranked, refuse, scalar_type
from vecdialect.backend.llvm.values import Parts, Value
from vecdialect.definition.op_table import op_classes
from vecdialect.definition.shaped import is_any_memref
from vecdialect.definition.traits import Rational
from vecdialect.dialects.arith import CmpfOp
from vecdialect.dialects.arith.integer import ExtendedProduct
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.types import bit_width, element_of, is_float, is_tensor
from vecdialect.lowering.legality import FLOATS, is_number, is_padded
from vecdialect.semantics.core.values import scalar_of

OnRow = Callable[..., Value | Sequence[Value]]
"""Takes the emitter, the op and a row of each operand, and returns that row of each result."""

OnRowT = TypeVar("OnRowT", bound=OnRow)


def lanewise(function: OnRowT) -> OnRowT:
    """Register `function(e, op, *rows)` for the classes that `op` is annotated with."""
    register_lanewise(op_classes(function, "op"), function)
    return function


def register_lanewise(kinds: Iterable[type[Operation]], function: OnRow) -> None:
    def emit(e: Emitter, op: Operation) -> Parts:
        require_native_floats(op)
        return each_row(e, op, function)

    register(kinds, emit)


def _scalars_of(op: Operation) -> list[Attribute]:
    """Of its operands, then of its results."""
    return [scalar_of(type_of(value)) for value in operands_of(op) + op.results]


def require_native_floats(op: Operation) -> None:
    for type in _scalars_of(op):
        if type.name not in FLOATS and is_float(type):
            is_basic = op.has_trait(Rational) or isinstance(op, CmpfOp)
            if not (type.name in LONG_FLOATS and is_basic):
                raise refuse(type, "has no native arithmetic")


def _goes_lane_by_lane(op: Operation) -> bool:
    """LLVM miscompiles some vectors of odd or wide integers, as it does some of one lane."""
    limit = 32 if isinstance(op, ExtendedProduct) else 64
    return any(
        is_padded(scalar) or bit_width(scalar) > limit for scalar in filter(is_number, _scalars_of(op))
    )


def _computable(e: Emitter, held: Value, scalar: Attribute) -> Value:
    exact = unpadded(e, held, scalar)
    return e.cast("bitcast", exact, LONG_FLOATS.get(scalar.name, exact.type))


def _held(e: Emitter, result: Value, scalar: Attribute) -> Value:
    bits = e.cast("bitcast", result, scalar_type(scalar)) if scalar.name in LONG_FLOATS else result
    return padded(e, bits, scalar)


def each_row(e: Emitter, op: Operation, function: OnRow) -> Parts:
    scalars, count = _scalars_of(op), len(operands_of(op))
    inputs, outputs = scalars[:count], scalars[count:]

    def on(rows: Sequence[Value]) -> Sequence[Value]:
        if is_number(inputs[0]) and (rows[0].lanes == 1 or (rows[0].lanes and _goes_lane_by_lane(op))):
            lanes = [on([e.lane(row, i) for row in rows]) for i in range(rows[0].lanes)]
            return [e.row_of(row) for row in zip(*lanes)]
        results = function(e, op, *map(partial(_computable, e), rows, inputs))
        return list(map(partial(_held, e), [results] if isinstance(results, Value) else results, outputs))

    type = op.results[0].type
    if is_any_memref(type):
        raise refuse(type, "has no arithmetic")
    if is_unranked(type):
        raise refuse(type, "has no native arithmetic")
    if not is_tensor(type):
        return [row for rows in zip(*map(on, zip(*map(e.parts, operands_of(op))))) for row in rows]
    sources = [view_of(e, operand) for operand in operands_of(op)]
    for source in sources[1:]:
        check_same_sizes(e, source.sizes, sources[0].sizes)
    targets = [allocate(e, element_of(result.type), sources[0].sizes) for result in op.results]

    def compute(point: Parts) -> None:
        rows = list(map(on, zip(*(source.read(e, point) for source in sources))))
        for target, parts in zip(targets, zip(*rows)):
            target.write(e, point, list(parts))

    e.for_each(sources[0].sizes, compute)
    return [part for target, result in zip(targets, op.results) for part in target.parts(e, result.type)]


def fastmath_of(op: Operation) -> str:
    """The op's fast-math flags. LLVM writes them as MLIR does."""
    flags = getattr(op.properties.get("fastmath") or op.properties.get("fastmathFlags"), "data", ())
    return " ".join(sorted(flag.value for flag in flags))
