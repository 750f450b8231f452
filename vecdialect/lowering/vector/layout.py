"""Which loop of a sum runs along the lanes of a register, and how to spare the transposes for that."""

import math
from collections.abc import Sequence

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.constants import splat_element
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import Dim, is_vector
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import transposed

_MAX_DEPTH = 6


def cheaper_loop(
    dims: Sequence[Dim], inputs: Sequence[Sequence[int]], kept: Sequence[int], reduced: int, lanes: int
) -> int:
    """The last loop of the result, or the `reduced` one: whichever takes fewer vector ops.

    `inputs` and `kept` give the loop of each dimension of the operands and of the result.
    """
    sizes = [size for size, _ in dims]

    def vectors(loops: Sequence[int], across: int) -> int:
        return math.prod(-(-sizes[loop] // lanes) if loop == across else sizes[loop] for loop in loops)

    def halvings(loop: int) -> int:
        return (min(sizes[loop], lanes) - 1).bit_length()

    def cost(across: int) -> int:
        turned = [loops for loops in inputs if across in loops[:-1]]
        shuffles = sum(vectors(loops, across) * halvings(loops[-1]) for loops in turned)
        # Each halving of a row is a shuffle and an addition; then the lane is accumulated and inserted.
        endings = 0 if across in kept else vectors(kept, across) * (2 * halvings(across) + 2)
        return vectors(range(len(sizes)), across) + shuffles + endings

    return min(kept[-1], reduced, key=cost)


def _absorbs_transpose(value: SSAValue, depth: int) -> bool:
    """Whether `value` costs no more when it is made in another order."""
    op = defining_op(value)
    if not is_vector(value.type) or splat_element(constant_of(value)) is not None:
        return True
    if isinstance(op, ops.TransposeOp | ops.BroadcastOp | ops.CreateMaskOp | ops.ConstantMaskOp):
        return True
    if not isinstance(op, Elementwise) or len(op.results) > 1 or not value.has_one_use():
        return False
    return depth < _MAX_DEPTH and all(_absorbs_transpose(x, depth + 1) for x in op.operands)


@rule
def transpose_of_elementwise(op: ops.TransposeOp, vector: Elementwise) -> Rewritten:
    """transpose(f(x, y)) = f(transpose(x), transpose(y)), if x and y only repeat or reorder lanes anyway"""
    if vector.parent is not op.parent or not _absorbs_transpose(op.vector, 0):
        return None
    return vector.applied_to([transposed(x, op.perm) if is_vector(x.type) else x for x in vector.operands])
