"""Views whose numbers are constant, that change nothing, or that stand on another view."""

from xdsl.ir import SSAValue

from vecdialect.definition.slicing import Box
from vecdialect.dialects.memref import (
    CastOp,
    CollapseShapeOp,
    ExpandShapeOp,
    ExtractStridedMetaDataOp,
    ReinterpretCastOp,
    SubviewOp,
    TransposeOp,
)
from vecdialect.dialects.memref.reshapes import collapsed_type
from vecdialect.dialects.memref.slices import subview_type
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import rank_of, shape_of
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rules.memref.casts import seen_as
from vecdialect.rules.shaped import (
    chained,
    folded_box,
    is_whole,
    only_forgets,
    undoes,
    with_attributes_of,
    with_operand,
)


def _revised(op: SubviewOp, source: SSAValue, box: Box) -> Rewritten:
    type = subview_type(source.type, box, op.kept)
    if box.overrun(shape_of(source.type)) or not CastOp.converts(type, op.result.type):
        return None
    return seen_as(with_attributes_of(op, SubviewOp(source, *box, type)), op.result.type)


@rule
def whole_subview(op: SubviewOp) -> Rewritten:
    """subview(m) = m, if it takes all of m"""
    source, result = op.source.type, op.result.type
    if not is_whole(op.box, source) or not CastOp.converts(source, result):
        return None
    return seen_as(op.source, result)


@rule
def whole_subview_of_subview(op: SubviewOp, source: SubviewOp) -> Rewritten:
    """subview(subview(m, sizes), 0, sizes, 1) = subview(m, sizes)"""
    rank = rank_of(op.source.type)
    same = folded_box(op.box) == ([0] * rank, folded_box(source.box).sizes, [1] * rank)
    return op.source if same and op.source.type == op.result.type else None


@rule
def subview_of_constants(op: SubviewOp) -> Rewritten:
    """subview(m, %c4) = cast(subview(m, 4))"""
    box = folded_box(op.box)
    return None if box == op.box else _revised(op, op.source, box)


@rule
def subview_of_cast(op: SubviewOp, source: CastOp) -> Rewritten:
    """subview(cast(m)) = cast(subview(m)), if the cast only forgets"""
    return _revised(op, source.source, op.box) if only_forgets(source.source.type, op.source.type) else None


@rule
def reinterpret_of_view(op: ReinterpretCastOp, source: ReinterpretCastOp | CastOp | SubviewOp) -> Rewritten:
    """reinterpret_cast(view(m)) = reinterpret_cast(m), since only the base pointer is taken"""
    return with_operand(op, op.source, source.source)


@rule
def reinterpret_of_base_buffer(op: ReinterpretCastOp, source: ExtractStridedMetaDataOp) -> Rewritten:
    """reinterpret_cast(the base buffer of m) = reinterpret_cast(m)"""
    return with_operand(op, op.source, source.source)


def _describes(op: ReinterpretCastOp, whole: SSAValue) -> bool:
    """Whether each number that `op` lists is in the type of `whole`, or was read from its metadata."""
    layout, listed = strides_and_offset(whole.type), [index for part in folded_box(op.box) for index in part]
    if layout is None or rank_of(whole.type) != rank_of(op.result.type):
        return False
    for place, (index, number) in enumerate(zip(listed, (layout[1], *shape_of(whole.type), *layout[0])), 1):
        read = None if isinstance(index, int) else producer(index, ExtractStridedMetaDataOp)
        if index != number and not (read and read.source is whole and read.results[place] is index):
            return False
    return True


@rule
def reinterpret_as_itself(op: ReinterpretCastOp) -> Rewritten:
    """reinterpret_cast(m, the offset, sizes and strides of m) = m"""
    if not _describes(op, op.source) or not CastOp.converts(op.source.type, op.result.type):
        return None
    return seen_as(op.source, op.result.type)


@rule
def reinterpret_of_constants(op: ReinterpretCastOp) -> Rewritten:
    """reinterpret_cast(m, %c4) = cast(reinterpret_cast(m, 4))"""
    box = folded_box(op.box)
    if box == op.box:
        return None
    return seen_as(
        with_attributes_of(op, ReinterpretCastOp(op.source, box.offsets[0], *box[1:])), op.result.type
    )


@rule
def identity_memref_transpose(op: TransposeOp) -> Rewritten:
    """transpose(m, identity) = m"""
    return op.source if op.order == sorted(op.order) and op.source.type == op.result.type else None


@rule
def memref_transpose_of_transpose(op: TransposeOp, source: TransposeOp) -> Rewritten:
    """transpose(transpose(m, p), q) = transpose(m, p∘q)"""
    return TransposeOp(source.source, [source.order[dim] for dim in op.order], op.result.type)


@rule
def identity_memref_regrouping(op: CollapseShapeOp | ExpandShapeOp) -> Rewritten:
    """collapse_shape(m) = expand_shape(m) = m, if the types are equal"""
    return op.src if op.src.type == op.result.type else None


@rule
def memref_regrouping_undone(
    op: CollapseShapeOp | ExpandShapeOp, src: CollapseShapeOp | ExpandShapeOp
) -> Rewritten:
    """collapse_shape(expand_shape(m)) = expand_shape(collapse_shape(m)) = m, if the shape comes back"""
    return src.src if type(op) is not type(src) and undoes(op, src) else None


@rule
def memref_collapse_of_collapse(op: CollapseShapeOp, src: CollapseShapeOp) -> Rewritten:
    """collapse_shape(collapse_shape(m)) = collapse_shape(m), if m has no layout"""
    return (
        CollapseShapeOp(src.src, chained(op.groups, src.groups))
        if has_identity_layout(src.src.type)
        else None
    )


@rule
def memref_expand_of_expand(op: ExpandShapeOp, src: ExpandShapeOp) -> Rewritten:
    """expand_shape(expand_shape(m)) = expand_shape(m), if m has no layout"""
    if not has_identity_layout(src.src.type) or op.static_shape != shape_of(op.result.type):
        return None
    return ExpandShapeOp(src.src, chained(src.groups, op.groups), op.output_sizes)


@rule
def collapse_of_memref_cast(op: CollapseShapeOp, src: CastOp) -> Rewritten:
    """collapse_shape(cast(m)) = cast(collapse_shape(m)), if the cast only forgets"""
    if not only_forgets(src.source.type, op.src.type):
        return None
    type = collapsed_type(src.source.type, op.groups)
    if type is None or not CastOp.converts(type, op.result.type):
        return None
    return seen_as(with_attributes_of(op, CollapseShapeOp(src.source, op.groups)), op.result.type)
