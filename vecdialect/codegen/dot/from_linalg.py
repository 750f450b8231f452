"""Lowers linalg's products, with the fill that comes before one."""

from functools import partial

from xdsl.ir import Operation, SSAValue

from vecdialect.analysis.aliasing import are_distinct
from vecdialect.codegen.dot.contraction import Contraction, Operand
from vecdialect.codegen.dot.elements import Conversion, summed_as
from vecdialect.codegen.dot.isolation import isolated
from vecdialect.codegen.dot.kernels import contract
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.dialects import linalg, memref
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.types import element_of, is_memref
from vecdialect.rewriting.builder import Builder, Index
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Edit

# How many ops may stand between a fill and its product. A bound keeps the pass linear.
_FILL_DISTANCE = 64


def lower_product(op: linalg.Product, tuning: Tuning) -> Edit | None:
    """None unless the operands are memrefs of numbers, and the body is the one that the name implies."""
    element, axes = element_of(op.output.type), op.axes
    if axes is None or not all(map(is_memref, op.operand_types)) or not op.has_implied_body:
        return None
    operands: list[Operand] = []
    for buffer, loops in zip(op.operands, axes):
        types = element_of(buffer.type), element, summed_as(element)
        if (conversion := Conversion.through(*types, unsigned=op.is_unsigned)) is None:
            return None
        operands.append(Operand(buffer, loops, conversion))
    return partial(_replace, op, operands, tuning)


def _replace(op: linalg.Product, operands: list[Operand], tuning: Tuning, rewriter: Rewriter) -> None:
    (lhs, rhs, output), element = operands, element_of(op.output.type)
    b, fill = Builder(op), _fill_before(op)
    cast = fill and Conversion.through(fill.value.type, element, summed_as(element))
    addend = cast.loaded(b, fill.value) if fill and cast else output
    contraction = Contraction(lhs, rhs, output, addend, _trip_counts(b, operands))
    for safe in isolated(b, contraction, fills_first=cast is not None):
        contract(b, safe, tuning)
    b.finish(rewriter)
    rewriter.erase(op)
    if fill and cast:
        rewriter.erase(fill)


def _trip_counts(b: Builder, operands: list[Operand]) -> list[Index]:
    """A loop's count is static if any operand's type gives it."""
    counts: dict[int | None, Index] = {}
    for operand in operands:
        for axis, loop in enumerate(operand.loops):
            size = b.size(operand.buffer, axis)
            if loop not in counts or isinstance(size, int):
                counts[loop] = size
    return [counts[loop] for loop in range(len(counts))]


def _fill_before(product: linalg.Product) -> linalg.Fill | None:
    """The fill of the product's output, if no op between them can see or change that."""
    op = product
    for _ in range(_FILL_DISTANCE):
        if (op := op.prev_op) is None:
            break
        if isinstance(op, linalg.Fill) and op.output is product.output:
            return op if op.has_implied_body else None
        if not _is_blind_to(op, product.output):
            break
    return None


def _is_blind_to(op: Operation, buffer: SSAValue) -> bool:
    if effects_of(op) in (Effect.NONE, Effect.ALLOC):
        return True
    if not isinstance(op, linalg.Fill | linalg.Copy | memref.LoadOp | memref.StoreOp):
        return False
    return all(are_distinct(other, buffer) for other in op.operands if is_memref(other.type))
