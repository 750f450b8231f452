"""Lowers LLVM's matrix intrinsics on flat vectors to vector code."""

from collections.abc import Callable, Iterable
from functools import partial

from xdsl.ir import Operation

from vecdialect.codegen.matrix.fusion import Planner
from vecdialect.codegen.matrix.lowering import Lowering
from vecdialect.codegen.matrix.options import MatrixOptions
from vecdialect.codegen.matrix.remarks import Remarks
from vecdialect.codegen.matrix.shapes import Shapes
from vecdialect.dialects.llvm.matrix import MatrixOp
from vecdialect.ir.diagnostics import Diagnostic
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import structure_of
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Edit, rule
from vecdialect.rules.canonical import new_rewriter

__all__ = ["MatrixOptions", "lower_matrix_intrinsics"]

Report = Callable[[Diagnostic], None]

_DEFAULTS = MatrixOptions()


def lower_matrix_intrinsics(
    root: Operation,
    options: MatrixOptions = _DEFAULTS,
    listeners: Iterable[Listener] = (),
    report: Report | None = None,
) -> None:
    """Replace every `llvm.intr.matrix.*` op inside `root`. `report` is given a remark on each expression."""
    options.validate()
    by_function: dict[Operation, list[MatrixOp]] = {}
    for op in walk(root):
        if isinstance(op, MatrixOp):
            by_function.setdefault(_function_around(op, root), []).append(op)
    rewriter = new_rewriter(fold_0d=True, listeners=listeners)

    @rule
    def matrices_to_lines(op: MatrixOp) -> Edit:
        """A function's expressions on flat matrices = the same on their columns, or on tiles of them"""
        function = _function_around(op, root)
        return partial(_lower, function, by_function[function], options, report)

    for function, intrinsics in by_function.items():
        if options.layout == "row-major":  # That gives the ops other semantics, so it is no rewrite to check.
            _lower(function, intrinsics, options, report, rewriter)
        else:
            rewriter.apply(matrices_to_lines, intrinsics[0], (), matrices_to_lines(intrinsics[0]))


def _function_around(op: Operation, root: Operation) -> Operation:
    while op is not root and not structure_of(type(op)).isolated:
        op = op.parent_op() or root
    return op


def _lower(
    function: Operation,
    intrinsics: list[MatrixOp],
    options: MatrixOptions,
    report: Report | None,
    rewriter: Rewriter,
) -> None:
    shapes = Shapes(intrinsics, row_major=options.layout == "row-major", propagate=not options.minimal)
    ops = [op for op in walk(function) if op in shapes.grids]
    tilings = Planner(shapes, options).plan(ops) if options.fuse and not options.minimal else {}
    if report is not None:
        for remark in Remarks(ops, shapes, tilings, options):
            report(remark)
    Lowering(shapes, tilings, options, rewriter).run(ops)
