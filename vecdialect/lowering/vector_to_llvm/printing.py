"""MLIR's runtime prints scalars only."""

from vecdialect import ops
from vecdialect.ir.types import is_scalable, is_vector, rank_of, shape_of
from vecdialect.ops.attributes import Punctuation
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at


@rule
def print_to_scalars(op: ops.PrintOp) -> Rewritten:
    """print(x) = print("( "), print(x[0]), print(", "), print(x[1]), …, print(" )")"""
    if (vector := op.source) is None or not is_vector(type := vector.type):
        return None
    b, count = Builder(op), (*shape_of(type), 1)[0]
    b.emit(ops.PrintOp(None, Punctuation.OPEN))
    if rank_of(type) > 1:  # an array takes constant positions only
        entries = range(count)
    else:
        entries = b.range(0, b.mul(b.placed(ops.VscaleOp()), count) if is_scalable(type) else count)
    for i in entries:
        for _ in b.when(b.less(0, i)):
            b.emit(ops.PrintOp(None, Punctuation.COMMA))
        b.emit(ops.PrintOp(part_at(vector, [i][: rank_of(type)]), Punctuation.NO_PUNCTUATION))
    b.emit(ops.PrintOp(None, Punctuation.CLOSE))
    if op.punctuation.data is not Punctuation.NO_PUNCTUATION:
        b.emit(ops.PrintOp(None, op.punctuation.data))
    return b.replacement()
