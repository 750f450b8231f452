"""Arithmetic on the floats that LLVM lacks, such as bf16 and f8: widen, compute, and round once."""

from xdsl.dialects.builtin import f64, i64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.shaped import is_ranked, is_static
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, is_float, with_element
from vecdialect.lowering.legality import is_emulated
from vecdialect.rewriting.numbers import converted, number
from vecdialect.rewriting.rule import Rewritten


def has_splats(op: Operation) -> bool:
    """Whether constants of the op's types can be built."""
    return all(is_static(type) for type in op.result_types if is_ranked(type))


def involves_emulated(op: Operation) -> bool:
    return any(is_emulated(element_of(type)) for type in (*op.operand_types, *op.result_types))


def computed_in(wide: Attribute, op: Elementwise) -> Rewritten:
    def widened(type: Attribute) -> Attribute:
        return with_element(type, wide) if is_float(element_of(type)) else type

    operands = [
        converted(value, wide) if is_float(element_of(value.type)) else value for value in op.operands
    ]
    new = op.from_parts(operands, list(map(widened, op.result_types)), op.properties.copy(), {})
    return [
        converted(result, element_of(type)) if is_float(element_of(type)) else result
        for result, type in zip(new.results, op.result_types)
    ]


def fused_in_f64(op: Operation) -> Rewritten:
    """The product is exact. The sum is rounded to odd, so that rounding it again meets no false tie."""
    if not involves_emulated(op) or not has_splats(op):
        return None
    a, b, c = (converted(operand, f64) for operand in op.operands)
    product = arith.MulfOp(a, b)
    total = arith.AddfOp(product, c)
    share = arith.SubfOp(total, product)
    error = arith.AddfOp(arith.SubfOp(product, arith.SubfOp(total, share)), arith.SubfOp(c, share))
    integers = with_element(a.type, i64)
    bits, error_bits = arith.BitcastOp(total, integers), arith.BitcastOp(error, integers)
    overshot = arith.ShRUIOp(arith.XOrIOp(bits, error_bits), number(63, integers))
    odd = arith.BitcastOp(arith.OrIOp(arith.SubiOp(bits, overshot), number(1, integers)), a.type)
    rounded = arith.SelectOp(arith.CmpfOp(error, number(0, a.type), "one"), odd, total)
    return converted(rounded, element_of(op.results[0].type))


def sticky(integers: SSAValue, *, signed: bool) -> SSAValue:
    """64-bit integers that f64 holds exactly, and that round to a short float as the given ones do."""
    type = integers.type
    low = number(0x7FF, type)
    jammed = arith.OrIOp(integers, arith.AddiOp(arith.AndIOp(integers, low), low))
    centred = arith.AddiOp(integers, number(signed << 52, type))
    exact = arith.CmpiOp(centred, number(1 << 53, type), "ult")
    return arith.SelectOp(exact, integers, arith.AndIOp(jammed, number(~0x7FF, type))).result
