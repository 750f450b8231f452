"""Rules that look through the ops of the llvm dialect."""

from vecdialect import ops
from vecdialect.dialects.llvm import ConstantOp
from vecdialect.dialects.llvm.values import ExtractValueOp, InsertValueOp, PoisonOp, UndefOp, ZeroOp
from vecdialect.ir.constants import DenseConstant, bits_of, ints
from vecdialect.rewriting import Rewritten, producer, rule


@rule(priority=1)  # ahead of the broadcast that equal elements would become
def llvm_constants_gathered(op: ops.FromElementsOp) -> Rewritten:
    """from_elements(llvm.mlir.constant, …) = the constant of those numbers"""
    sources = [producer(element, ConstantOp) for element in op.elements]
    numbers = [source.number for source in sources if source is not None]
    lanes = [bits_of(number) for number in numbers if number is not None]
    return DenseConstant.from_bits(op.result.type, lanes) if len(lanes) == len(sources) else None


@rule
def extractvalue_of_insertvalue(op: ExtractValueOp, container: InsertValueOp) -> Rewritten:
    """extractvalue(insertvalue(x, c, p), q) = a part of x if q is in p; extractvalue(c, q) if disjoint"""
    wanted, source = ints(op.position), op.container
    while (insert := producer(source, InsertValueOp)) is not None:
        position = ints(insert.position)
        if wanted[: len(position)] == position:
            inner = wanted[len(position) :]
            return ExtractValueOp(insert.value, inner) if inner else insert.value
        if position[: len(wanted)] == wanted:
            break
        source = insert.container
    return None if source is op.container else ExtractValueOp(source, wanted)


@rule
def extractvalue_of_extractvalue(op: ExtractValueOp, container: ExtractValueOp) -> Rewritten:
    """extractvalue(extractvalue(c, p), q) = extractvalue(c, p ++ q)"""
    return ExtractValueOp(container.container, (*ints(container.position), *ints(op.position)))


@rule
def extractvalue_of_uniform(op: ExtractValueOp, container: PoisonOp | UndefOp | ZeroOp) -> Rewritten:
    """extractvalue(poison) = poison, and so for undef and zero"""
    return type(container)(op.res.type)
