"""Corrects the bodies that xDSL gives to the named ops that it alone defines."""

from xdsl.dialects import arith as stock_arith
from xdsl.dialects.builtin import i1
from xdsl.dialects.linalg.abstract_ops import NamedOperation, PoolingOperation
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from vecdialect.definition.op import Op
from vecdialect.ir.internals import children_of, walk


def correct_implied_bodies(root: Operation) -> None:
    """A body that the text writes out is made of our ops, and stays as it is."""
    for op in [op for op in walk(root) if isinstance(op, NamedOperation) and not isinstance(op, Op)]:
        for step in children_of(op):
            if isinstance(step, Op) or not step.results:
                continue
            if isinstance(op, PoolingOperation):
                # xDSL combines the input with the window, which only gives a shape.
                step.operands = op.body.block.args[-1], op.body.block.args[0]
            elif isinstance(step, stock_arith.AddiOp) and step.result.type == i1:
                Rewriter.replace_op(step, stock_arith.OrIOp(step.lhs, step.rhs))
