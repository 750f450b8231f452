"""Lowers LLVM's matrix intrinsics on flat vectors to vector code."""

from collections.abc import Callable, Iterable

from xdsl.ir import Operation

from vecdialect.canonical import new_rewriter
from vecdialect.codegen.matrix.fusion import Planner
from vecdialect.codegen.matrix.lowering import Lowering
from vecdialect.codegen.matrix.options import MatrixOptions
from vecdialect.codegen.matrix.remarks import Remarks
from vecdialect.codegen.matrix.shapes import Shapes
from vecdialect.companions.llvm.matrix import MatrixOp
from vecdialect.ir.diagnostics import Diagnostic
from vecdialect.ir.internals import walk
from vecdialect.rewriting.rewriter import Listener

__all__ = ["MatrixOptions", "lower_matrix_intrinsics"]


def lower_matrix_intrinsics(
    root: Operation,
    options: MatrixOptions | None = None,
    listeners: Iterable[Listener] = (),
    report: Callable[[Diagnostic], None] | None = None,
) -> None:
    """Replace every `llvm.intr.matrix.*` op inside `root`. `report` is given a remark on each expression."""
    options = options or MatrixOptions()
    options.validate()
    intrinsics = [op for op in walk(root) if isinstance(op, MatrixOp)]
    if not intrinsics:
        return
    shapes = Shapes(intrinsics, row_major=options.layout == "row-major", propagate=not options.minimal)
    ops = [op for op in walk(root) if op in shapes.grids]
    tilings = Planner(shapes, options).plan(ops) if options.fuse and not options.minimal else {}
    if report is not None:
        for remark in Remarks(ops, shapes, tilings, options):
            report(remark)
    Lowering(shapes, tilings, options, new_rewriter(listeners=listeners)).run(ops)
