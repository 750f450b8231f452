"""The arith ops that LLVM has. `lowering.arith` expresses the others in these."""

from collections.abc import Sequence

from xdsl.ir import Operation

from vecdialect.backend.llvm.buffers import View
from vecdialect.backend.llvm.constants import constant_parts, define_buffer
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.floats import narrow, widen
from vecdialect.backend.llvm.lanewise import each_row, fastmath_of, lanewise, register_lanewise
from vecdialect.backend.llvm.tensors import owned_parts
from vecdialect.backend.llvm.types import CannotCompile, part_types, scalar_type
from vecdialect.backend.llvm.values import Parts, Value, constant, retyped
from vecdialect.dialects import arith
from vecdialect.ir.types import bit_width, element_of, is_tensor, shape_of

_INSTRUCTIONS: dict[type[Operation], str] = {
    arith.AddiOp: "add",
    arith.SubiOp: "sub",
    arith.MuliOp: "mul",
    arith.AndIOp: "and",
    arith.OrIOp: "or",
    arith.XOrIOp: "xor",
    arith.ShLIOp: "shl",
    arith.ShRUIOp: "lshr",
    arith.ShRSIOp: "ashr",
    arith.AddfOp: "fadd",
    arith.SubfOp: "fsub",
    arith.MulfOp: "fmul",
    arith.DivfOp: "fdiv",
    arith.RemfOp: "frem",
}
_EXTREMES: dict[type[Operation], str] = {
    arith.MinSIOp: "smin",
    arith.MinUIOp: "umin",
    arith.MaxSIOp: "smax",
    arith.MaxUIOp: "umax",
    arith.MinimumfOp: "minimum",
    arith.MaximumfOp: "maximum",
    arith.MinnumfOp: "minimumnum",
    arith.MaxnumfOp: "maximumnum",
}
EXTREMES = {kind.name: intrinsic for kind, intrinsic in _EXTREMES.items()}
_CASTS: dict[type[Operation], str] = {
    arith.ExtSIOp: "sext",
    arith.ExtUIOp: "zext",
    arith.TruncIOp: "trunc",
    arith.SIToFPOp: "sitofp",
    arith.UIToFPOp: "uitofp",
    arith.FPToSIOp: "fptosi",
    arith.FPToUIOp: "fptoui",
}


def _instruction(e: Emitter, op: Operation, lhs: Value, rhs: Value) -> Value:
    mnemonic = _INSTRUCTIONS[type(op)]
    if lhs.type == "i64" and mnemonic in ("add", "mul"):
        return e.add(lhs, rhs) if mnemonic == "add" else e.mul(lhs, rhs)
    result = e.binary(f"{mnemonic} {fastmath_of(op)}", lhs, rhs)
    is_shift = isinstance(op, arith.ShLIOp | arith.ShRUIOp | arith.ShRSIOp)
    may_overshift = is_shift and (rhs.number is None or not 0 <= rhs.number < int(rhs.element[1:]))
    return e.frozen(result) if may_overshift else result


def _intrinsic(e: Emitter, op: Operation, lhs: Value, rhs: Value) -> Value:
    return e.intrinsic(_EXTREMES[type(op)], lhs, rhs, flags=fastmath_of(op))


def _converted(op: Operation, row: Value) -> str:
    return retyped(row.type, scalar_type(element_of(op.results[0].type)))


def _cast(e: Emitter, op: Operation, row: Value) -> Value:
    if isinstance(op, arith.SIToFPOp | arith.UIToFPOp) and bit_width(element_of(op.input.type)) > 128:
        raise CannotCompile("LLVM converts integers of more than 128 bits wrongly")
    result = e.cast(_CASTS[type(op)], row, _converted(op, row))
    return e.frozen(result) if isinstance(op, arith.FPToSIOp | arith.FPToUIOp) else result


register_lanewise(_INSTRUCTIONS, _instruction)
register_lanewise(_EXTREMES, _intrinsic)
register_lanewise(_CASTS, _cast)


@emits
def constant_value(e: Emitter, op: arith.ConstantOp) -> Parts:
    type = op.result.type
    if not is_tensor(type):
        return constant_parts(op.value, type)
    base = define_buffer(e.unit, e.unit.symbol_of(op), type, op.value)
    return View.dense(e, element_of(type), base, shape_of(type)).parts(e, type)


@emits
def convert_floats(e: Emitter, op: arith.ExtFOp | arith.TruncFOp) -> Parts:
    return each_row(e, op, _convert_lanes)


def _convert_lanes(e: Emitter, op: arith.ExtFOp | arith.TruncFOp, row: Value) -> Value:
    mode = op.rounding if isinstance(op, arith.TruncFOp) else "to_nearest_even"
    return narrow(e, widen(e, row, element_of(op.input.type)), element_of(op.result.type), mode)


@lanewise
def negate(e: Emitter, op: arith.NegfOp, row: Value) -> Value:
    return e.pure(row.type, f"fneg {fastmath_of(op)} {row}")


def _check_divisor(e: Emitter, divisor: Value) -> None:
    """The processor would end the process."""
    if not divisor.number:
        e.check(e.compare("eq", e.any_lane(e.compare("eq", divisor, 0)), 0), "division by zero")


@lanewise
def divide_unsigned(e: Emitter, op: arith.DivUIOp | arith.RemUIOp, lhs: Value, rhs: Value) -> Value:
    _check_divisor(e, rhs)
    return e.binary("udiv" if isinstance(op, arith.DivUIOp) else "urem", lhs, rhs)


@lanewise
def divide_signed(e: Emitter, op: arith.DivSIOp, lhs: Value, rhs: Value) -> Value:
    _check_divisor(e, rhs)
    if rhs.number in (None, -1):
        lowest = -1 << (bit_width(element_of(op.result.type)) - 1)
        lhs = e.frozen(lhs)
        overflows = e.binary("and", e.compare("eq", lhs, lowest), e.compare("eq", rhs, -1))
        e.check(e.compare("eq", e.any_lane(overflows), 0), "signed division overflows")
    return e.binary("sdiv", lhs, rhs)


@lanewise
def remainder_signed(e: Emitter, op: arith.RemSIOp, lhs: Value, rhs: Value) -> Value:
    """x % -1 = 0, but it traps if x / -1 overflows."""
    _check_divisor(e, rhs)
    if rhs.number in (None, -1):
        lhs = e.select(e.compare("ne", rhs, -1), lhs, 0)
    return e.binary("srem", lhs, rhs)


@lanewise
def compare_integers(e: Emitter, op: arith.CmpiOp, lhs: Value, rhs: Value) -> Value:
    return e.compare(op.relation, lhs, rhs)


@lanewise
def compare_floats(e: Emitter, op: arith.CmpfOp, lhs: Value, rhs: Value) -> Value:
    return e.compare(op.relation, lhs, rhs, f"fcmp {fastmath_of(op)}")


@emits
def select(e: Emitter, op: arith.SelectOp) -> Parts:
    if element_of(op.cond.type) is op.cond.type:
        if is_tensor(op.result.type):
            return _select_tensor(e, op)
        return [e.select(e[op.cond], *pair) for pair in zip(e.parts(op.lhs), e.parts(op.rhs))]
    return each_row(e, op, _select_lanes)


def _select_tensor(e: Emitter, op: arith.SelectOp) -> Parts:
    then, otherwise, done = e.label(), e.label(), e.label(part_types(op.result.type))
    e.branch(e[op.cond], then, otherwise)
    for label, chosen in ((then, op.lhs), (otherwise, op.rhs)):
        e.start(label)
        e.jump(done, owned_parts(e, op, [chosen]))
    return e.start(done)


def _select_lanes(e: Emitter, op: Operation, condition: Value, lhs: Value, rhs: Value) -> Value:
    return e.select(condition, lhs, rhs)


@lanewise
def index_cast(e: Emitter, op: arith.IndexCastOp | arith.IndexCastUIOp, row: Value) -> Value:
    return e.resize(row, scalar_type(element_of(op.result.type)), signed=isinstance(op, arith.IndexCastOp))


@emits
def bitcast(e: Emitter, op: arith.BitcastOp) -> Parts:
    return each_row(e, op, _bitcast_lanes)


def _bitcast_lanes(e: Emitter, op: Operation, row: Value) -> Value:
    return e.cast("bitcast", row, _converted(op, row))


@lanewise
def add_with_carry(e: Emitter, op: arith.AddUIExtendedOp, lhs: Value, rhs: Value) -> Sequence[Value]:
    total = e.binary("add", lhs, rhs)
    return [total, e.compare("ult", total, lhs)]


@lanewise
def wide_product(
    e: Emitter, op: arith.MulSIExtendedOp | arith.MulUIExtendedOp, lhs: Value, rhs: Value
) -> Sequence[Value]:
    width, signed = int(lhs.element[1:]), isinstance(op, arith.MulSIExtendedOp)
    product = e.binary("mul", *(e.resize(factor, f"i{2 * width}", signed=signed) for factor in (lhs, rhs)))
    high = e.binary("lshr", product, constant(product.type, width))
    return [e.resize(product, lhs.element), e.resize(high, lhs.element)]
