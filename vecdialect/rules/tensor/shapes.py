"""Casts and reshapes."""

from functools import partial

from vecdialect.definition.mixed import join_mixed, split_mixed
from vecdialect.definition.shaped import is_static
from vecdialect.dialects.tensor import (
    CastOp,
    CollapseShapeOp,
    ConcatOp,
    EmptyOp,
    ExpandShapeOp,
    FromElementsOp,
    PadOp,
)
from vecdialect.dialects.tensor.types import tensor_like
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import DYNAMIC, is_tensor, shape_of
from vecdialect.rewriting import Rewritten, constant_of, rule
from vecdialect.rules.constants import copies_live_constant
from vecdialect.rules.shaped import cast_if_needed, chained, folded, only_forgets, undoes, with_attributes_of

seen_as = partial(cast_if_needed, CastOp)


@rule
def identity_tensor_cast(op: CastOp) -> Rewritten:
    """cast(t) = t, if the types are equal"""
    return op.source if op.source.type == op.dest.type else None


@rule
def tensor_cast_of_cast(op: CastOp, source: CastOp) -> Rewritten:
    """cast(cast(t)) = cast(t), unless the inner cast alone states a size"""
    first, middle, last = source.source.type, op.source.type, op.dest.type
    ends = [shape_of(type) for type in (first, last) if is_tensor(type)]
    if not op.converts(first, last) or (is_tensor(middle) and not ends):
        return None
    if any(size != DYNAMIC and size not in known for size, *known in zip(shape_of(middle), *ends)):
        return None
    return seen_as(source.source, last)


@rule
def empty_of_constant_sizes(op: EmptyOp) -> Rewritten:
    """empty(4) : tensor<?> = cast(empty() : tensor<4>)"""
    old = op.tensor.type
    shape, sizes = split_mixed(folded(join_mixed(shape_of(old), op.dynamic_sizes), 0))
    if len(sizes) == len(op.dynamic_sizes):
        return None
    return CastOp(with_attributes_of(op, EmptyOp(tensor_like(old, shape), sizes)), old)


@rule
def cast_of_empty(op: CastOp, source: EmptyOp) -> Rewritten:
    """cast(empty(n)) : tensor<4> = empty() : tensor<4>"""
    old, new = op.source.type, op.dest.type
    if not is_tensor(new) or not only_forgets(new, old):
        return None
    sizes = zip(join_mixed(shape_of(old), source.dynamic_sizes), shape_of(new))
    dynamic = [given for given, size in sizes if size == DYNAMIC and not isinstance(given, int)]
    return with_attributes_of(source, EmptyOp(new, dynamic))


@rule
def identity_tensor_regrouping(op: CollapseShapeOp | ExpandShapeOp) -> Rewritten:
    """collapse_shape(t) = expand_shape(t) = t, if the types are equal"""
    return op.src if op.src.type == op.result.type else None


@rule(local=False)
def regrouping_of_constant(op: CollapseShapeOp | ExpandShapeOp) -> Rewritten:
    """collapse_shape(constant) and expand_shape(constant) are constants"""
    constant = constant_of(op.src)
    if not isinstance(constant, DenseConstant) or not is_static(op.result.type) or copies_live_constant(op):
        return None
    return DenseConstant.from_raw(op.result.type, constant.raw)


@rule
def regrouping_of_elements(op: CollapseShapeOp | ExpandShapeOp, src: FromElementsOp) -> Rewritten:
    """collapse_shape(from_elements(xs)) = expand_shape(from_elements(xs)) = from_elements(xs)"""
    return FromElementsOp(src.elements, op.result.type) if is_static(op.result.type) else None


@rule
def tensor_regrouping_undone(
    op: CollapseShapeOp | ExpandShapeOp, src: CollapseShapeOp | ExpandShapeOp
) -> Rewritten:
    """collapse_shape(expand_shape(t)) = expand_shape(collapse_shape(t)) = t, if the shape comes back"""
    return src.src if type(op) is not type(src) and undoes(op, src) else None


@rule
def tensor_collapse_of_collapse(op: CollapseShapeOp, src: CollapseShapeOp) -> Rewritten:
    """collapse_shape(collapse_shape(t)) = collapse_shape(t)"""
    return seen_as(CollapseShapeOp(src.src, chained(op.groups, src.groups)), op.result.type)


@rule
def tensor_expand_of_expand(op: ExpandShapeOp, src: ExpandShapeOp) -> Rewritten:
    """expand_shape(expand_shape(t)) = expand_shape(t)"""
    if op.static_shape != shape_of(op.result.type):
        return None
    return seen_as(ExpandShapeOp(src.src, chained(src.groups, op.groups), op.output_sizes), op.result.type)


@rule
def collapse_of_tensor_cast(op: CollapseShapeOp, src: CastOp) -> Rewritten:
    """collapse_shape(cast(t)) = cast(collapse_shape(t)), if the cast only forgets"""
    if not only_forgets(src.source.type, op.src.type):
        return None
    return seen_as(with_attributes_of(op, CollapseShapeOp(src.source, op.groups)), op.result.type)


@rule
def pad_by_nothing(op: PadOp) -> Rewritten:
    """pad(t, 0, 0) = t, unless it is marked nofold"""
    low, high = op.padding
    if op.nofold is not None or any(amount != 0 for amount in folded([*low, *high])):
        return None
    return seen_as(op.source, op.result.type)


@rule
def concat_of_one(op: ConcatOp) -> Rewritten:
    """concat(t) = t"""
    return seen_as(op.inputs[0], op.result.type) if len(op.inputs) == 1 else None
