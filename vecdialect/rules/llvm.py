"""Rules that look through the ops of the llvm dialect."""

from typing import cast

from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.dialects.llvm import ConstantOp

from vecdialect import ops
from vecdialect.ir.constants import DenseConstant, Scalar, bits_of
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import bit_width, is_float
from vecdialect.rewriting import Rewritten, rule


@rule(priority=1)  # ahead of the broadcast that equal elements would become
def llvm_constants_gathered(op: ops.FromElementsOp) -> Rewritten:
    """from_elements(llvm.mlir.constant, …) = the constant of those numbers"""
    lanes: list[int] = []
    for element in op.elements:
        source = defining_op(element)
        number = source.properties.get("value") if isinstance(source, ConstantOp) else None
        if not isinstance(number, IntegerAttr | FloatAttr):
            return None
        number = cast("Scalar", number)
        # An attribute of another type, such as `index` or an f8, gives an integer its bits.
        if is_float(element.type) and number.type != element.type:
            return None
        extends_sign = isinstance(number, IntegerAttr) and bit_width(number.type) > 1
        bits = int(number.value.data) if extends_sign else bits_of(number)
        lanes.append(bits % (1 << bit_width(element.type)))
    return DenseConstant.from_bits(op.result.type, lanes)
