"""Rules for `vector.reduction` and `vector.multi_reduction`, bare or under a mask."""

from typing import TypeVar

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.op import ValueLike
from vecdialect.dialects.arith import ConstantOp, SelectOp
from vecdialect.dialects.arith.combining import can_combine, combine
from vecdialect.ir.types import UNIT, dims_of, is_vector, mask_of, rank_of
from vecdialect.ops.extract import ExtractOp
from vecdialect.ops.masks import MaskOp
from vecdialect.ops.reduction import MultiReductionOp, ReductionOp, empty_reduction
from vecdialect.ops.shape_cast import ShapeCastOp
from vecdialect.rewriting import Rewritten, producer, rule

OpT = TypeVar("OpT", bound=Operation)


def _unmask(op: Operation, kind: type[OpT]) -> tuple[OpT | None, SSAValue | None]:
    """The op of that kind that `op` is or masks, and its mask."""
    if not isinstance(op, MaskOp):
        return op if isinstance(op, kind) else None, None
    return producer(op.yielded[0], kind) if isinstance(op.masked, kind) else None, op.mask


def _squeezed(vector: SSAValue, type: Attribute) -> ValueLike:
    """`vector` without the unit dimensions that `type` lacks."""
    return ShapeCastOp(vector, type) if is_vector(type) else ExtractOp(vector, [0] * rank_of(vector.type))


@rule
def reduce_one_lane(op: ReductionOp | MaskOp) -> Rewritten:
    """reduction(v, acc) = v[0] ∘ acc, for a vector of one lane; just acc if that lane is masked off"""
    reduction, mask = _unmask(op, ReductionOp)
    if reduction is None or dims_of(reduction.vector.type) not in ((), (UNIT,)):
        return None
    kind, acc, type = reduction.kind.data, reduction.acc, reduction.result.type
    if (acc is not None or mask is not None) and not can_combine(kind, type):
        return None
    lane = _squeezed(reduction.vector, type)
    total = lane if acc is None else combine(kind, lane, acc, reduction.fastmath)
    if mask is None:
        return total
    otherwise = ConstantOp(empty_reduction(kind, type)) if acc is None else acc
    return SelectOp(_squeezed(mask, mask_of(type)), total, otherwise)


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
    total = combine(kind, acc, _squeezed(reduction.source, type), reduction.fastmath)
    return total if mask is None else SelectOp(_squeezed(mask, mask_of(type)), total, acc)
