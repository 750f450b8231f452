"""Hands matrix products to the passes that tile them."""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.canonical import new_rewriter
from vecdialect.codegen.builder import Builder, Index
from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.codegen.matrix import MatrixOptions, lower_matrix_intrinsics
from vecdialect.codegen.target import Target
from vecdialect.companions import cf, linalg
from vecdialect.ir.internals import walk
from vecdialect.ir.types import is_memref
from vecdialect.rewriting.rewriter import Listener


def lower_products(module: Operation, target: Target, listeners: Iterable[Listener]) -> None:
    for op in [op for op in walk(module) if isinstance(op, linalg.Structured)]:
        _assert_sizes_agree(op)
    lower_matrix_intrinsics(module, MatrixOptions(allow_contract=True), listeners=listeners)
    lower_dot(module, Tuning(target), listeners=listeners)


def _assert_sizes_agree(op: linalg.Structured) -> None:
    """Each loop takes its length from one operand, and would overrun a shorter one."""
    # The check goes ahead of a fill, which is fused only with the op right after it.
    fill = op.prev_op
    defined_between = not isinstance(fill, linalg.FillOp) or bool(fill.results)
    b = Builder(op if defined_between or fill is None else fill)
    lengths: dict[int, Index] = {}
    for operand, axes in zip(op.operands, op.axes):
        for dim, loop in enumerate(axes or () if is_memref(operand.type) else ()):
            size = b.size(operand, dim)
            length = lengths.setdefault(loop, size)
            if length is not size and not isinstance(agree := b.equal(length, size), bool):
                b.emit(
                    cf.AssertOp(
                        agree, f"the operands of '{op.name}' disagree on the size of dimension {loop}"
                    )
                )
    b.finish(new_rewriter())
