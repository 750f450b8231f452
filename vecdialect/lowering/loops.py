"""Builds nests of `scf.for` around a body that is moved out of another op."""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation, SSAValue

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import scf
from vecdialect.ir.internals import link
from vecdialect.lowering.numbers import as_index
from vecdialect.rewriting.rewriter import Rewriter

Bounds = tuple[int | ValueLike, int | ValueLike, int | ValueLike]
"""The first index, the end and the step."""

Body = Callable[[Operation, Sequence[SSAValue], Sequence[SSAValue]], Sequence[ValueLike]]
"""Given an op to insert ahead of, the indices and the carried values, gives the next carried values."""


def replace_by_loops(
    rewriter: Rewriter, op: Operation, loops: Sequence[Bounds], initial: Sequence[ValueLike], body: Body
) -> None:
    def placed(value: ValueLike, before: Operation) -> SSAValue:
        result = value_of(value)
        if isinstance(result.owner, Operation):
            rewriter.insert(result.owner, before)
        return result

    bounds = [[placed(as_index(bound), op) for bound in loop] for loop in loops]

    def nest(
        before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
    ) -> Sequence[SSAValue]:
        if len(indices) == len(bounds):
            return [placed(value, before) for value in body(before, indices, carried)]
        first, end, step = bounds[len(indices)]
        loop, terminator = scf.ForOp(first, end, step, carried), scf.YieldOp()
        link(terminator, loop.body.block)
        rewriter.insert(loop, before)
        rewriter.set_operands(terminator, nest(terminator, [*indices, loop.induction_variable], loop.carried))
        return loop.results

    rewriter.replace(op, list(nest(op, [], [placed(value, op) for value in initial])))
