"""Multiply-adds, reductions, lane numbers and masks."""

from functools import partial, reduce

from vecdialect import ops
from vecdialect.backend.llvm.dialects.arith import EXTREMES
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.lanewise import fastmath_of, lanewise, require_native_floats
from vecdialect.backend.llvm.masks import lanes_below
from vecdialect.backend.llvm.types import float_constant, held_type
from vecdialect.backend.llvm.values import Parts, Value, constant_vector, zero
from vecdialect.ir.storage import wrap
from vecdialect.ir.types import element_of, is_float, row_length, shape_of
from vecdialect.ops.attributes import Kind

_INSTRUCTIONS = {Kind.ADD: "add", Kind.MUL: "mul", Kind.AND: "and", Kind.OR: "or", Kind.XOR: "xor"}


@lanewise
def multiply_add(e: Emitter, op: ops.FMAOp, lhs: Value, rhs: Value, acc: Value) -> Value:
    return e.intrinsic("fma", lhs, rhs, acc)


@emits
def reduction(e: Emitter, op: ops.ReductionOp) -> Parts:
    require_native_floats(op)
    row, kind, flags, scalar = e[op.vector], op.kind.data, fastmath_of(op), op.result.type
    acc = None if op.acc is None else e[op.acc]
    if is_float(scalar) and kind in _INSTRUCTIONS:
        start = acc or float_constant(row.element, scalar, -0.0 if kind is Kind.ADD else 1.0)
        return [e.intrinsic(f"vector.reduce.f{_INSTRUCTIONS[kind]}", start, row, flags=flags)]
    if kind in _INSTRUCTIONS:
        total = e.reduce(_INSTRUCTIONS[kind], row)
        return [e.binary(_INSTRUCTIONS[kind], acc, total) if acc else total]
    extreme = partial(e.intrinsic, EXTREMES[f"arith.{kind.value}"], flags=flags if is_float(scalar) else "")
    # LLVM's own reduction takes -0 and +0 to be equal. The halves may overlap, since no lane counts twice.
    while row.lanes > 2:
        half = (row.lanes + 1) // 2
        row = extreme(e.shuffle(row, range(half)), e.shuffle(row, range(row.lanes - half, row.lanes)))
    return [reduce(extreme, [e.lane(row, lane) for lane in range(row.lanes)] + ([acc] if acc else []))]


@emits
def step(e: Emitter, op: ops.StepOp) -> Parts:
    scalar = element_of(op.result.type)
    numbers = (wrap(lane, scalar) for lane in range(row_length(op.result.type)))
    return [constant_vector(held_type(scalar), numbers)]


@emits
def box_mask(e: Emitter, op: ops.CreateMaskOp | ops.ConstantMaskOp) -> Parts:
    """A row is empty unless it lies inside the box in each leading dimension."""
    *leading, last = e.all(op.sizes if isinstance(op, ops.ConstantMaskOp) else op.mask_dim_sizes)
    rows = [lanes_below(e, last, row_length(op.result.type))]
    empty = zero(rows[0].type)
    for size, bound in reversed(list(zip(shape_of(op.result.type), leading))):
        if bound.number is None:
            rows = [e.select(e.compare("sgt", bound, i), row, empty) for i in range(size) for row in rows]
        else:
            rows = [row if i < bound.number else empty for i in range(size) for row in rows]
    return rows
