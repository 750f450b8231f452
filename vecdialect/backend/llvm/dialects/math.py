"""Functions that are not exact are the C library's, in double precision, as in the interpreter.

`lowering.elementary` leaves few of them: huge angles, and tensors of floats that cannot be vectorized.
"""

from xdsl.dialects.builtin import f64
from xdsl.ir import Operation

from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.floats import as_native
from vecdialect.backend.llvm.lanewise import fastmath_of, lanewise, register_lanewise
from vecdialect.backend.llvm.types import float_constant
from vecdialect.backend.llvm.values import Parts, Value, constant, index, retyped
from vecdialect.dialects import math

_INTRINSICS: dict[type[Operation], str] = {
    math.AbsFOp: "fabs",
    math.CeilOp: "ceil",
    math.CopySignOp: "copysign",
    math.CtPopOp: "ctpop",
    math.FloorOp: "floor",
    math.FmaOp: "fma",
    math.RoundOp: "round",
    math.RoundEvenOp: "roundeven",
    math.SqrtOp: "sqrt",
    math.TruncOp: "trunc",
}
# These take a flag that would make one input poison.
_TOTAL: dict[type[Operation], str] = {
    math.AbsIOp: "abs",
    math.CountLeadingZerosOp: "ctlz",
    math.CountTrailingZerosOp: "cttz",
}
# The masks of `llvm.is.fpclass`.
_CLASSES: dict[type[Operation], int] = {
    math.IsNaNOp: 0x003,
    math.IsInfOp: 0x204,
    math.IsFiniteOp: 0x1F8,
    math.IsNormalOp: 0x108,
}
# fmt: off
_NamedAsInC = (
    math.AcosOp | math.AcoshOp | math.AsinOp | math.AsinhOp | math.AtanOp | math.Atan2Op | math.AtanhOp
    | math.CbrtOp | math.CosOp | math.CoshOp | math.ErfOp | math.ErfcOp | math.ExpOp | math.Exp2Op
    | math.ExpM1Op | math.LogOp | math.Log10Op | math.Log1pOp | math.Log2Op | math.SinOp | math.SinhOp
    | math.TanOp | math.TanhOp
)
# fmt: on


def _intrinsic(e: Emitter, op: Operation, *rows: Value) -> Value:
    return e.intrinsic(_INTRINSICS[type(op)], *rows, flags=fastmath_of(op))


def _total(e: Emitter, op: Operation, row: Value) -> Value:
    return e.intrinsic(_TOTAL[type(op)], row, constant("i1", 0))


def _classify(e: Emitter, op: Operation, row: Value) -> Value:
    return e.call(retyped(row.type, "i1"), "@llvm.is.fpclass", row, constant("i32", _CLASSES[type(op)]))


register_lanewise(_INTRINSICS, _intrinsic)
register_lanewise(_TOTAL, _total)
register_lanewise(_CLASSES, _classify)


def _call_library(e: Emitter, name: str, *rows: Value) -> Value:
    """Lane by lane, in a loop through memory, since each call would spill every vector register anyway."""
    doubles = [as_native(e, row, "double") for row in rows]
    lanes = rows[0].lanes
    if not lanes:
        return e.call_c("double", name, *doubles)
    slot = e.shared_slot(8 * lanes * len(rows))
    starts = [e.advance(slot, i * lanes, "double") for i in range(len(rows))]
    for row, start in zip(doubles, starts):
        e.store(row, start)

    def call(point: Parts) -> None:
        places = [e.advance(start, point[0], "double") for start in starts]
        e.store(e.call_c("double", name, *(e.load("double", place) for place in places)), places[0])

    e.for_each([lanes], call)
    return e.load(doubles[0].type, slot)


@lanewise
def library_function(e: Emitter, op: _NamedAsInC, *rows: Value) -> Value:
    return as_native(e, _call_library(e, op.name.removeprefix("math."), *rows), rows[0].element)


@lanewise
def power(e: Emitter, op: math.PowFOp, base: Value, exponent: Value) -> Value:
    return as_native(e, _call_library(e, "pow", base, exponent), base.element)


@lanewise
def reciprocal_root(e: Emitter, op: math.RsqrtOp, row: Value) -> Value:
    root = e.intrinsic("sqrt", as_native(e, row, "double"))
    return as_native(e, e.binary("fdiv", float_constant(root.type, f64, 1), root), row.element)


@lanewise
def integer_power(e: Emitter, op: math.IPowIOp, base: Value, exponent: Value) -> Value:
    """Square and multiply. A negative power is `1 / base ** -exponent`, which is 0 unless `base` is ±1."""
    width, negative = int(base.element[1:]), e.compare("slt", exponent, 0)
    undefined = e.any_lane(e.binary("and", negative, e.compare("eq", base, 0)))
    e.check(e.compare("eq", undefined, 0), "division by zero")

    def step(_: Value, state: Parts) -> Parts:
        total, square, bits = state
        total = e.select(e.resize(bits, "i1"), e.binary("mul", total, square), total)
        return [total, e.binary("mul", square, square), e.binary("lshr", bits, min(1, width - 1))]

    total = e.loop([index(0), index(width), index(1)], [constant(base.type, 1), base, exponent], step)[0]
    is_unit = e.binary("or", e.compare("eq", base, 1), e.compare("eq", base, -1))
    return e.select(negative, e.select(is_unit, total, 0), total)
