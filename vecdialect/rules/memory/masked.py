"""Accesses whose mask is known, or is applied twice."""

from xdsl.ir import Operation, SSAValue

from vecdialect.dialects.arith import SelectOp
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import rank_of
from vecdialect.ops.memory import (
    CompressStoreOp,
    ExpandLoadOp,
    GatherOp,
    LoadOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
    StoreOp,
)
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import ERASE, Rewritten, rule
from vecdialect.rules.masks.known import uniform
from vecdialect.rules.memory.contiguous import is_laid_out_as_vector

# How far a select may stand from its load for the order of the ops between them to be looked at.
_MAX_DISTANCE = 256


@rule
def load_of_no_lanes(op: MaskedLoadOp | ExpandLoadOp | GatherOp) -> Rewritten:
    """load(mask = false, pass_thru) = pass_thru"""
    return op.pass_thru if uniform(op.mask) is False else None


@rule
def store_of_no_lanes(op: MaskedStoreOp | CompressStoreOp | ScatterOp) -> Rewritten:
    """store(mask = false) leaves its base as it is"""
    if uniform(op.mask) is not False:
        return None
    return op.base if op.results else ERASE


def _is_plain(op: MaskedLoadOp | ExpandLoadOp | MaskedStoreOp | CompressStoreOp) -> bool:
    base = op.base.type
    return bool(uniform(op.mask)) and is_laid_out_as_vector(base) and rank_of(op.mask.type) <= rank_of(base)


@rule
def load_of_all_lanes(op: MaskedLoadOp | ExpandLoadOp) -> Rewritten:
    """maskedload(mask = true) = expandload(mask = true) = load"""
    if not _is_plain(op):
        return None
    return LoadOp(op.base, op.indices, op.result.type, op.aligned_to)


@rule
def store_of_all_lanes(op: MaskedStoreOp | CompressStoreOp) -> Rewritten:
    """maskedstore(mask = true) = compressstore(mask = true) = store"""
    if not _is_plain(op):
        return None
    return StoreOp(op.value_to_store, op.base, op.indices, op.aligned_to)


def _is_ready_before(value: SSAValue, first: Operation, user: Operation) -> bool:
    """Whether `value`, which `user` uses further down the block of `first`, is defined ahead of `first`."""
    source = defining_op(value)
    if source is None or source.parent is not first.parent:
        return True
    between: Operation | None = first
    for _ in range(_MAX_DISTANCE):
        if between is None or between is source or between is user:
            break
        between = between.next_op
    return between is user


@rule(local=False)
def select_of_masked_load(op: SelectOp, lhs: MaskedLoadOp) -> Rewritten:
    """select(m, maskedload(m, old), new) = maskedload(m, new)

    The load stays where it is, since a store may follow it.
    """
    if op.cond is not lhs.mask or op.parent is not lhs.parent or not lhs.result.has_one_use():
        return None
    if not _is_ready_before(op.rhs, lhs, op):
        return None

    def merge(rewriter: Rewriter) -> None:
        rewriter.set_operands(lhs, (*operands_of(lhs)[:-1], op.rhs))
        rewriter.replace(op, lhs.result)

    return merge
