"""Each rule removes a shuffle or a pair of ops, or makes more of a shuffle poison."""

from vecdialect.dialects.ub import POISON, PoisonOp
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import is_vector, rank_of
from vecdialect.ops import BroadcastOp, DeinterleaveOp, InterleaveOp, ShuffleOp
from vecdialect.ops.common import POISON_INDEX
from vecdialect.ops.shuffle import row_count
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped


@rule
def shuffle_in_order(op: ShuffleOp) -> Rewritten:
    """shuffle(x, y, [0, 1, …]) = x, likewise for y, and shuffle(x, y, [0, n, 1, …]) = interleave(x, y)"""
    picks, rows = op.picks, row_count(op.v1.type)
    if picks[0] == rows and _counts(picks, rows, row_count(op.v2.type)):
        return reshaped(op.v2, op.result.type)
    if picks[0] != 0:
        return None
    if _counts(picks, 0, rows):
        return reshaped(op.v1, op.result.type)
    alternates = _counts(picks[::2], 0, rows) and _counts(picks[1::2], rows, rows)
    if alternates and op.v1.type == op.v2.type and rank_of(op.result.type) == 1:
        return InterleaveOp(op.v1, op.v2)
    return None


def _counts(picks: tuple[int, ...], first: int, length: int) -> bool:
    return len(picks) == length and picks == tuple(range(first, first + length))


@rule
def shuffle_of_splats(op: ShuffleOp, v1: BroadcastOp, v2: BroadcastOp) -> Rewritten:
    """shuffle(broadcast(s), broadcast(s)) = broadcast(s), for a scalar s"""
    same = v1.source is v2.source and not is_vector(v1.source.type)
    return BroadcastOp(v1.source, op.result.type) if same else None


@rule(priority=-1)
def shuffle_poison(op: ShuffleOp) -> Rewritten:
    """A pick from poison is -1, an operand that is never picked is poison, and so is a shuffle of only -1."""
    v1, v2, picks = op.v1, op.v2, op.picks
    rows = row_count(v1.type)
    poison = type(defining_op(v1)) is PoisonOp, type(defining_op(v2)) is PoisonOp
    if poison == (False, False) and 0 <= min(picks) < rows <= max(picks):
        return None
    kept = tuple(POISON_INDEX if poison[pick >= rows] else pick for pick in picks)
    used = {pick >= rows for pick in kept if pick != POISON_INDEX}
    if not used:
        return POISON
    if kept == picks and len(used) + sum(poison) == 2:
        return None
    v1, v2 = (v if side in used or poison[side] else PoisonOp(v.type) for side, v in enumerate((v1, v2)))
    return ShuffleOp(v1, v2, kept)


@rule
def interleave_of_deinterleave(op: InterleaveOp, lhs: DeinterleaveOp) -> Rewritten:
    """interleave(even(x), odd(x)) = x"""
    return lhs.source if op.lhs is lhs.res1 and op.rhs is lhs.res2 else None


@rule
def deinterleave_of_interleave(op: DeinterleaveOp, source: InterleaveOp) -> Rewritten:
    """deinterleave(interleave(x, y)) = x, y"""
    return [reshaped(half, op.res1.type) for half in (source.lhs, source.rhs)]
