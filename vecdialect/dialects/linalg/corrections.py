"""Corrects the bodies that xDSL gives to the named ops that it alone defines."""

from xdsl.dialects import arith as stock_arith
from xdsl.dialects.builtin import i1
from xdsl.dialects.linalg.abstract_ops import NamedOperation, PoolingOperation
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from vecdialect.definition.op import Op
from vecdialect.ir.diagnostics import op_error
from vecdialect.ir.internals import children_of, walk


def correct_implied_bodies(root: Operation) -> None:
    """A body that the text spells out ends in our `linalg.yield`, and stays as it is."""
    for op in [op for op in walk(root) if isinstance(op, NamedOperation) and not isinstance(op, Op)]:
        steps = children_of(op)
        if steps[1:] and steps[-1].name == "linalg.yield" and not isinstance(steps[-1], Op):
            _correct(op, steps[-2])


def _correct(op: NamedOperation, last: Operation) -> None:
    """`last` computes the new element of the output."""
    first, *_, output = op.body.block.args
    if isinstance(op, PoolingOperation):
        last.operands = output, first  # xDSL takes the window, which only gives a shape
    elif list(last.result_types) != [output.type]:
        raise op_error(op, "expected the body to yield one element for each output")
    elif output.type == i1 and isinstance(last, stock_arith.SubiOp):
        raise op_error(op, "cannot subtract booleans")
    elif output.type == i1 and isinstance(last, stock_arith.AddiOp):
        Rewriter.replace_op(last, stock_arith.OrIOp(last.lhs, last.rhs))
