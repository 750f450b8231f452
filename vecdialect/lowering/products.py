"""Hands matrix products to the pass that tiles them, and guards the operands of all structured ops."""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.dialects import arith, cf, linalg
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import DYNAMIC, shape_of
from vecdialect.lowering.linalg import loops_along
from vecdialect.lowering.outlining import share_equal_products
from vecdialect.lowering.overlaps import isolate_inputs
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rules.canonical import new_rewriter


def lower_products(module: Operation, target: Target, listeners: Iterable[Listener]) -> None:
    for op in _structured_ops(module):
        _assert_sizes_agree(op)
    share_equal_products(module)
    lower_dot(module, Tuning(target), listeners=listeners)
    isolate_inputs(_structured_ops(module), listeners)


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
