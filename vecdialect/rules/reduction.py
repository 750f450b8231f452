"""Rules for `vector.reduction` and `vector.multi_reduction`, bare or under a mask."""

from typing import TypeVar

from xdsl.ir import Operation, SSAValue

from vecdialect.dialects.arith import ConstantOp, SelectOp
from vecdialect.ir.types import UNIT, dims_of, mask_of
from vecdialect.ops.masks import MaskOp
from vecdialect.ops.reduction import MultiReductionOp, ReductionOp, empty_reduction
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.numbers import can_combine, combined
from vecdialect.rewriting.vectors import reshaped

OpT = TypeVar("OpT", bound=Operation)


def _unmask(op: Operation, kind: type[OpT]) -> tuple[OpT | None, SSAValue | None]:
    """The op of that kind that `op` is or masks, and its mask."""
    if not isinstance(op, MaskOp):
        return op if isinstance(op, kind) else None, None
    return producer(op.yielded[0], kind) if isinstance(op.masked, kind) else None, op.mask


@rule
def reduce_one_lane(op: ReductionOp | MaskOp) -> Rewritten:
    """reduction(v, acc) = v[0] ∘ acc, for a vector of one lane; just acc if that lane is masked off"""
    reduction, mask = _unmask(op, ReductionOp)
    if reduction is None or dims_of(reduction.vector.type) not in ((), (UNIT,)):
        return None
    kind, acc, type = reduction.kind.data, reduction.acc, reduction.result.type
    if (acc is not None or mask is not None) and not can_combine(kind, type):
        return None
    lane = reshaped(reduction.vector, type)
    total = lane if acc is None else combined(kind, lane, acc, reduction.fastmath)
    if mask is None:
        return total
    otherwise = ConstantOp(empty_reduction(kind, type)) if acc is None else acc
    return SelectOp(reshaped(mask, mask_of(type)), total, otherwise)


@rule
def reduce_no_dimension(op: MultiReductionOp | MaskOp) -> Rewritten:
    """multi_reduction(v, acc, []) = v, at any rank"""
    reduction, _ = _unmask(op, MultiReductionOp)
    return None if reduction is None or reduction.axes else reduction.source


@rule
def reduce_unit_dimensions(op: MultiReductionOp | MaskOp) -> Rewritten:
    """multi_reduction(v, acc) = acc ∘ v, if the reduced dimensions are unit; acc where it is masked off"""
    reduction, mask = _unmask(op, MultiReductionOp)
    if reduction is None or {dims_of(reduction.source.type)[axis] for axis in reduction.axes} != {UNIT}:
        return None
    kind, acc, type = reduction.kind.data, reduction.acc, reduction.result.type
    if not can_combine(kind, type):
        return None
    total = combined(kind, acc, reshaped(reduction.source, type), reduction.fastmath)
    return total if mask is None else SelectOp(reshaped(mask, mask_of(type)), total, acc)
