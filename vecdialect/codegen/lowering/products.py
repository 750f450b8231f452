"""Hands matrix products to the pass that tiles them."""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from vecdialect.canonical import new_rewriter
from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.codegen.lowering.numbers import size_of
from vecdialect.codegen.target import Target
from vecdialect.companions import arith, cf, linalg
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import walk
from vecdialect.ir.types import DYNAMIC, shape_of
from vecdialect.rewriting.rewriter import Listener


def lower_products(module: Operation, target: Target, listeners: Iterable[Listener]) -> None:
    for op in [op for op in walk(module) if isinstance(op, linalg.Structured)]:
        _assert_sizes_agree(op)
    lower_dot(module, Tuning(target), listeners=listeners)


def _assert_sizes_agree(op: linalg.Structured) -> None:
    """Each loop takes its length from one operand, and would overrun a shorter one."""
    # The check goes ahead of a fill, which is fused only with the op right after it.
    fill = op.prev_op
    anchor = fill if isinstance(fill, linalg.FillOp) and not fill.results else op
    lengths: dict[int, tuple[SSAValue, int]] = {}
    for operand, axes in zip(op.operands, op.axes or ()):
        for dim, loop in enumerate(axes):
            places = lengths.setdefault(loop, (operand, dim)), (operand, dim)
            if places[0] != places[1] and any(shape_of(shaped.type)[i] == DYNAMIC for shaped, i in places):
                agree = arith.CmpiOp(size_of(*places[0]), size_of(*places[1]), "eq")
                check = cf.AssertOp(
                    agree, f"the operands of '{op.name}' disagree on the length of loop {loop}"
                )
                inherit_location(check, op)
                new_rewriter().insert(check, anchor)
