"""Single elements, taken from a tensor whose elements are known."""

from typing import cast

from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.shaped import is_static
from vecdialect.dialects.tensor import CastOp, ExtractOp, FromElementsOp, InsertOp, SplatOp
from vecdialect.ir.constants import DenseConstant, bits_of, splat_element
from vecdialect.ir.types import is_float, is_index, is_signless, is_tensor, shape_of
from vecdialect.rewriting import Rewritten, constant_of, integer_of, rule
from vecdialect.rules.shaped import folded, with_operand


def _position(op: ExtractOp) -> int | None:
    """The row-major position that `op` reads, if it is constant and in bounds."""
    position = 0
    for index, size in zip(map(integer_of, op.indices), shape_of(op.tensor.type)):
        if index is None or not 0 <= index < size:
            return None
        position = position * size + index
    return position


def _bits(value: SSAValue) -> int | None:
    """The bit pattern of a constant integer or float."""
    constant = constant_of(value)
    return bits_of(cast(Attribute, constant)) if isinstance(constant, IntegerAttr | FloatAttr) else None


@rule
def element_of_constant(op: ExtractOp) -> Rewritten:
    """extract(constant, i) = constant[i], at any i if it is a splat"""
    constant, type = constant_of(op.tensor), op.result.type
    if not isinstance(constant, DenseConstant) or not (is_signless(type) or is_index(type) or is_float(type)):
        return None
    position = 0 if constant.is_splat_value else _position(op)
    return None if position is None else constant.element(position)


@rule
def element_of_elements(op: ExtractOp, tensor: FromElementsOp) -> Rewritten:
    """extract(from_elements(xs), i) = xs[i]"""
    position = _position(op)
    return None if position is None else tensor.operands[position]


@rule
def element_of_splat(op: ExtractOp, tensor: SplatOp) -> Rewritten:
    """extract(splat(x), i) = x"""
    return tensor.input


@rule
def element_just_inserted(op: ExtractOp, tensor: InsertOp) -> Rewritten:
    """extract(insert(x, t, i), i) = x"""
    return tensor.scalar if folded(op.indices) == folded(tensor.indices) else None


@rule
def element_of_cast(op: ExtractOp, tensor: CastOp) -> Rewritten:
    """extract(cast(t), i) = extract(t, i), if t is ranked"""
    return with_operand(op, op.tensor, tensor.source) if is_tensor(tensor.source.type) else None


@rule
def tensor_of_constants(op: FromElementsOp) -> Rewritten:
    """from_elements(constants) = constant"""
    patterns = [bits for value in op.elements if (bits := _bits(value)) is not None]
    return (
        DenseConstant.from_bits(op.result.type, patterns) if 0 < len(patterns) == len(op.elements) else None
    )


@rule
def tensor_splat_of_constant(op: SplatOp) -> Rewritten:
    """splat(constant) = constant, if the shape is static"""
    bits = _bits(op.input)
    return (
        DenseConstant.from_bits(op.result.type, [bits])
        if bits is not None and is_static(op.result.type)
        else None
    )


@rule
def element_already_there(op: InsertOp) -> Rewritten:
    """insert(c, splat(c), i) = splat(c)"""
    element = splat_element(constant_of(op.dest))
    return op.dest if element is not None and bits_of(element) == _bits(op.scalar) else None
