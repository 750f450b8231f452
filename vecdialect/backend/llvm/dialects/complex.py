"""What a product of complex matrices needs. A number is a vector of its two parts."""

from xdsl.dialects import complex as stock

from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.lanewise import lanewise
from vecdialect.backend.llvm.types import literal, scalar_type
from vecdialect.backend.llvm.values import Parts, Value, constant_vector
from vecdialect.ir.constants import bits_of
from vecdialect.ir.storage import part_of


@emits
def constant(e: Emitter, op: stock.ConstantOp) -> Parts:
    type = op.results[0].type
    part = part_of(type)
    return [constant_vector(scalar_type(part), (literal(bits_of(half), part) for half in op.value.data))]


@emits
def create(e: Emitter, op: stock.CreateOp) -> Parts:
    return [e.row_of(e.all(op.operands))]


@lanewise
def part(e: Emitter, op: stock.ReOp | stock.ImOp, number: Value) -> Value:
    return e.lane(number, int(isinstance(op, stock.ImOp)))


@lanewise
def add(e: Emitter, op: stock.AddOp | stock.SubOp, lhs: Value, rhs: Value) -> Value:
    return e.binary("fadd" if isinstance(op, stock.AddOp) else "fsub", lhs, rhs)


@lanewise
def multiply(e: Emitter, op: stock.MulOp, lhs: Value, rhs: Value) -> Value:
    """(a + bi)(c + di) = (ac - bd) + (ad + bc)i"""
    by_real = e.binary("fmul", e.shuffle(lhs, [0, 0]), rhs)
    by_imaginary = e.binary("fmul", e.shuffle(lhs, [1, 1]), e.shuffle(rhs, [1, 0]))
    return e.shuffle(e.binary("fsub", by_real, by_imaginary), [0, 3], e.binary("fadd", by_real, by_imaginary))
