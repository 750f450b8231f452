"""A part or rearrangement of a box at the origin is a box at the origin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition import shaped
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects.arith import AndIOp, CmpiOp, ConstantOp, MinSIOp, SelectOp, SubiOp
from vecdialect.ir.constants import int_attr
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import INDEX, UNIT, Dim, dims_of, is_vector, rank_of, shape_of
from vecdialect.ops.common import POISON_INDEX
from vecdialect.ops.extract import ExtractOp
from vecdialect.ops.masks import ConstantMaskOp, CreateMaskOp
from vecdialect.ops.shape_cast import ShapeCastOp
from vecdialect.ops.slices import ExtractStridedSliceOp
from vecdialect.ops.transpose import TransposeOp
from vecdialect.rewriting.guard import integer_of, producer
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.masks.known import all_lanes, bounded_dims, static_bound, uniform, vscale_multiple

Bound = int | SSAValue
"""A size of a `constant_mask`, or an operand of a `create_mask`."""

BoxMask = ConstantMaskOp | CreateMaskOp | SelectOp

_MAX_STEPS = 8


@dataclass
class _Box:
    bounds: Sequence[Bound]
    condition: SSAValue | None = None
    """A scalar that turns every lane off unless it holds."""

    @staticmethod
    def of(mask: BoxMask) -> "_Box | None":
        if isinstance(mask, ConstantMaskOp):
            return _Box(mask.sizes)
        if isinstance(mask, CreateMaskOp):
            return _Box(mask.mask_dim_sizes)
        chosen = producer(mask.lhs, CreateMaskOp)
        if chosen is None or is_vector(mask.cond.type) or uniform(mask.rhs) is not False:
            return None
        return _Box(chosen.mask_dim_sizes, mask.cond)

    def with_bounds(self, bounds: Sequence[Bound], type: Attribute) -> Operation:
        sizes = [bound for bound in bounds if isinstance(bound, int)]
        if isinstance(self.bounds[0], int):
            return ConstantMaskOp(sizes if all(sizes) else [0] * len(sizes), type)
        mask = CreateMaskOp([_index(bound) if isinstance(bound, int) else bound for bound in bounds], type)
        return mask if self.condition is None else _only_if(self.condition, mask)


def _index(value: int) -> Operation:
    return ConstantOp(int_attr(value, INDEX))


def _only_if(condition: ValueLike, mask: Operation) -> Operation:
    return SelectOp(condition, mask, ConstantOp(all_lanes(False, value_of(mask).type)))


def _is_on(position: Bound, bound: Bound, dim: Dim) -> bool | None:
    """Whether `position < bound`, if that is known. A position past the end gives poison anyway."""
    if (size := static_bound(bound, dim)) in (0, dim[0]):
        return bool(size)
    if not isinstance(position, int):
        return None
    if isinstance(bound, int):
        return position < bound
    if (count := integer_of(bound)) is not None:
        return position < count
    return position < (vscale_multiple(bound) or 0) or None


def _may_wrap(bound: SSAValue) -> bool:
    """Whether `bound` may be so far below zero that taking an offset from it gives a positive number."""
    for _ in range(_MAX_STEPS):
        source = defining_op(bound)
        if isinstance(source, shaped.Dim) or vscale_multiple(bound) is not None:
            return False
        if not isinstance(source, SubiOp) or not 0 <= (integer_of(source.rhs) or -1) < 1 << 32:
            break
        bound = source.lhs
    return True


@rule
def transpose_of_mask(op: TransposeOp, vector: BoxMask) -> Rewritten:
    """transpose(mask(bounds), p) = mask(bounds∘p)"""
    if (box := _Box.of(vector)) is None or not op.perm:
        return None
    return box.with_bounds([box.bounds[axis] for axis in op.perm], op.result.type)


@rule
def extract_of_mask(op: ExtractOp, vector: BoxMask) -> Rewritten:
    """extract(mask(b, rest…), i) = mask(rest…) if i < b, and false otherwise"""
    position, type = op.position, op.result.type
    if (box := _Box.of(vector)) is None or not position or POISON_INDEX in position:
        return None
    verdicts = list(map(_is_on, position, box.bounds, dims_of(op.vector.type)))
    if False in verdicts:
        return all_lanes(False, type)
    if None in verdicts:
        return None
    if rest := box.bounds[len(position) :]:
        return box.with_bounds(rest, type)
    if is_vector(type):
        return box.with_bounds([1], type)
    return all_lanes(True, type) if box.condition is None else box.condition


@rule
def slice_of_mask(op: ExtractStridedSliceOp, source: BoxMask) -> Rewritten:
    """slice(mask(bounds), offsets) = mask(bounds - offsets)

    The difference wraps for a bound near the least index. Where that cannot be ruled out, the new mask
    is selected only if the bound is positive.
    """
    if (box := _Box.of(source)) is None:
        return None
    type = op.result.type
    bounds: list[Bound] = []
    unsure: list[ValueLike] = []
    for bound, offset, size in zip(box.bounds, op.start, shape_of(type)):
        if isinstance(bound, int):
            bounds.append(min(max(bound - offset, 0), size))
        elif not offset:
            bounds.append(bound)
        elif (count := integer_of(bound)) is not None:
            bounds.append(max(count - offset, 0))
        else:
            bounds.append(SubiOp(bound, _index(offset)).result)
            unsure += [bound] if _may_wrap(bound) else []
    if not unsure:
        return box.with_bounds(bounds, type)
    positive = CmpiOp(reduce(MinSIOp, unsure), _index(0), "sgt")
    if box.condition is not None:
        positive = AndIOp(box.condition, positive)
    return _Box(box.bounds, positive.result).with_bounds(bounds, type)


@rule
def shape_cast_of_mask(op: ShapeCastOp, source: BoxMask) -> Rewritten:
    """shape_cast(mask(…, 1, …)) = mask(…), when the cast only drops or moves dimensions of size 1"""
    type = op.result.type
    if (box := _Box.of(source)) is None or rank_of(type) > rank_of(op.source.type):
        return None
    before, after = bounded_dims(op.source.type), bounded_dims(type)
    if [dim for dim in before if dim != UNIT] != [dim for dim in after if dim != UNIT]:
        return None
    wide = [bound for bound, dim in zip(box.bounds, before) if dim != UNIT]
    # A unit dimension turns all lanes on or off, so its bound may go to any other unit dimension.
    switches = [
        bound for bound, dim in zip(box.bounds, before) if dim == UNIT and static_bound(bound, dim) != 1
    ]
    if len(switches) > after.count(UNIT):
        return None
    bounds = [wide.pop(0) if dim != UNIT else switches.pop(0) if switches else 1 for dim in after]
    return box.with_bounds(bounds, type)
