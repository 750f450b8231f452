"""Hands matrix products to the pass that tiles them, and guards the operands of all structured ops."""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.definition.shaped import is_ranked
from vecdialect.dialects import arith, cf, linalg
from vecdialect.dialects.linalg.attributes import CAST_UNSIGNED
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import DYNAMIC, shape_of
from vecdialect.lowering.linalg import loops_along
from vecdialect.lowering.outlining import outline_products
from vecdialect.lowering.overlaps import isolate_inputs
from vecdialect.lowering.tensor_products import bufferize_products
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.canonical import new_rewriter


def lower_products(module: Operation, target: Target, listeners: Iterable[Listener], threads: int) -> None:
    tuning = Tuning(target, dot_products=True, threads=threads)
    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    for op in _structured_ops(module):
        if isinstance(op, linalg.GenericOp) and (product := generic_to_contract(op)) is not None:
            rewriter.apply(generic_to_contract, op, (), product)
    bufferize_products(module, tuning)
    for op in _structured_ops(module):
        _assert_sizes_agree(op)
    outline_products(module)
    lower_dot(module, tuning, listeners=listeners)
    isolate_inputs(_structured_ops(module), listeners)


@rule
def generic_to_contract(op: linalg.GenericOp) -> Rewritten:
    """generic(x, y, out) whose body is out + x * y = contract(x, y, out), if it sums along both x and y"""
    axes = op.axes
    if (
        axes is None
        or (len(op.inputs), len(op.outputs)) != (2, 1)
        or not all(map(is_ranked, op.operand_types))
    ):
        return None
    lhs, rhs, output = map(set, axes)
    sums = {loop for loop, reduces in enumerate(op.reduces()) if reduces}
    if not sums or sums != (lhs | rhs) - output or not sums <= lhs & rhs:
        return None
    if any(len(set(loops)) != len(loops) for loops in axes):
        return None
    for cast in (None, CAST_UNSIGNED):
        if linalg.ContractOp.implies(op.body, op.operand_types, {"cast": cast}):
            return linalg.ContractOp(*op.operands, indexing_maps=op.indexing_maps, cast=cast)
    return None


def _structured_ops(module: Operation) -> list[linalg.Structured]:
    """Inner ones first, since an op may be cloned with all that it holds."""
    return [op for op in walk(module) if isinstance(op, linalg.Structured)][::-1]


def _assert_sizes_agree(op: linalg.Structured) -> None:
    """Each loop takes its length from one operand, and would overrun a shorter one."""
    # The check goes ahead of a fill, which is fused only with the op right after it.
    fill = op.prev_op
    anchor = fill if isinstance(fill, linalg.Fill) and not fill.results else op
    b = Builder(anchor)
    lengths: dict[int, tuple[SSAValue, int]] = {}
    for operand, map in zip(op.operands, op.maps):
        for dim, loop in loops_along(map):
            places = lengths.setdefault(loop, (operand, dim)), (operand, dim)
            # The verifier, like MLIR's, lets some static sizes disagree.
            first, second = (shape_of(shaped.type)[i] for shaped, i in places)
            if places[0] != places[1] and (first != second or first == DYNAMIC):
                agree = arith.CmpiOp(b.index(b.size(*places[0])), b.index(b.size(*places[1])), "eq")
                check = cf.AssertOp(
                    agree, f"the operands of '{op.name}' disagree on the length of loop {loop}"
                )
                inherit_location(check, op)
                b.emit(check)
    b.finish(new_rewriter())
