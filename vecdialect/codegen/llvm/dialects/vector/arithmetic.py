"""Multiply-adds, reductions, lane numbers and masks."""

from vecdialect import ops
from vecdialect.codegen.llvm.emitter import Emitter, emits
from vecdialect.codegen.llvm.lanewise import fastmath_of, lanewise, require_native_floats
from vecdialect.codegen.llvm.masks import lanes_below
from vecdialect.codegen.llvm.types import float_constant, held_type, row_length
from vecdialect.codegen.llvm.values import Parts, Value, constant_vector, zero
from vecdialect.ir.storage import wrap
from vecdialect.ir.types import element_of, is_float, shape_of
from vecdialect.ops.attributes import Kind

# LLVM's name for each reduction. Those of two values are called alike.
_INSTRUCTIONS = {Kind.ADD: "add", Kind.MUL: "mul", Kind.AND: "and", Kind.OR: "or", Kind.XOR: "xor"}
_INTRINSICS = {
    Kind.MINUI: ("umin", "umin"),
    Kind.MINSI: ("smin", "smin"),
    Kind.MAXUI: ("umax", "umax"),
    Kind.MAXSI: ("smax", "smax"),
    Kind.MINNUMF: ("fmin", "minimumnum"),
    Kind.MAXNUMF: ("fmax", "maximumnum"),
    Kind.MINIMUMF: ("fminimum", "minimum"),
    Kind.MAXIMUMF: ("fmaximum", "maximum"),
}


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
    name = _INSTRUCTIONS.get(kind) or _INTRINSICS[kind][0]
    total = e.reduce(name, row, flags if is_float(scalar) else "")
    if acc is None:
        return [total]
    return [
        e.binary(name, acc, total) if kind in _INSTRUCTIONS else e.intrinsic(_INTRINSICS[kind][1], acc, total)
    ]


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
