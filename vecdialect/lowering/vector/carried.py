"""What a loop carries from one iteration to the next."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from vecdialect.dialects import scf
from vecdialect.ir.internals import defining_op
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.rewriting.builder import Values
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def carried_vectors_to_pieces(op: scf.ForOp, *, options: Options) -> Rewritten:
    """A loop that carries a vector carries its pieces"""
    types = op.result_types
    if all(map(options.fits, types)):
        return None

    def split(values: Sequence[SSAValue]) -> list[SSAValue]:
        parts, pieces = list[SSAValue](), Pieces(options)
        for value, type in zip(values, types):
            if options.fits(type):
                parts.append(value)
            else:
                parts += [pieces.cut(value, at, [n]) for at, n in cuts(type, options.lanes(type))]
        return parts

    def joined(values: Values) -> list[SSAValue]:
        parts = iter(values)
        return [
            next(parts)
            if options.fits(type)
            else Pieces.joined(type, {at: next(parts) for at, _ in cuts(type, options.lanes(type))})
            for type in types
        ]

    def edit(rewriter: Rewriter) -> None:
        loop = scf.ForOp(op.lb, op.ub, op.step, split(op.iter_args), unsigned=op.unsigned is not None)
        loop.attributes = op.attributes.copy()
        loop.body.block.add_op(end := scf.YieldOp(*loop.carried))
        rewriter.insert(loop, op)
        wholes = [_placed(value, end, rewriter) for value in joined(loop.carried)]
        yielded = rewriter.inline(op.body.block, end, [loop.induction_variable, *wholes])
        rewriter.set_operands(end, [_placed(value, end, rewriter) for value in split(yielded)])
        rewriter.replace(op, joined(loop.results))

    return edit


def _placed(value: SSAValue, before: Operation, rewriter: Rewriter) -> SSAValue:
    if (op := defining_op(value)) is not None:
        rewriter.insert(op, before)
    return value
