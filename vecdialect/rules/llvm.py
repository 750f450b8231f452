"""Rules that look through the ops of the llvm dialect."""

from vecdialect import ops
from vecdialect.dialects.llvm import ConstantOp
from vecdialect.ir.constants import DenseConstant, bits_of
from vecdialect.rewriting import Rewritten, producer, rule


@rule(priority=1)  # ahead of the broadcast that equal elements would become
def llvm_constants_gathered(op: ops.FromElementsOp) -> Rewritten:
    """from_elements(llvm.mlir.constant, …) = the constant of those numbers"""
    sources = [producer(element, ConstantOp) for element in op.elements]
    numbers = [source.number for source in sources if source is not None]
    lanes = [bits_of(number) for number in numbers if number is not None]
    return DenseConstant.from_bits(op.result.type, lanes) if len(lanes) == len(sources) else None
