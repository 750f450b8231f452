"""Slices that are whole, constant, or undo one another."""

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.shaped import is_static
from vecdialect.definition.slicing import Box
from vecdialect.dialects.tensor import CastOp, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp
from vecdialect.dialects.tensor.slices import TensorSlicing
from vecdialect.dialects.tensor.types import tensor_like
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.types import DYNAMIC, shape_of
from vecdialect.rewriting import Rewritten, constant_of, rule
from vecdialect.rules.shaped import folded_box, is_whole, only_forgets, with_attributes_of, with_operand
from vecdialect.rules.tensor.shapes import seen_as


def _same_box(one: TensorSlicing, other: TensorSlicing) -> bool:
    return folded_box(one.box) == folded_box(other.box)


def _part_type(op: TensorSlicing, box: Box) -> TensorType:
    """The type of the part that `op` moves, if it had `box` for its own."""
    sizes = box.static()[1]
    return tensor_like(op.part_and_whole()[0], [sizes[dim] for dim in op.kept])


def _sized_as(op: TensorSlicing, part: Attribute) -> Box:
    """The box of `op` with each size that the type `part` states."""
    box, known = op.box, dict(zip(op.kept, shape_of(part)))
    sizes = [size if known.get(dim, DYNAMIC) == DYNAMIC else known[dim] for dim, size in enumerate(box.sizes)]
    return box._replace(sizes=sizes)


def _extraction(op: ExtractSliceOp, source: SSAValue, box: Box, type: Attribute) -> Rewritten:
    if box.overrun(shape_of(source.type)):
        return None
    return seen_as(with_attributes_of(op, ExtractSliceOp(source, *box, _part_type(op, box))), type)


def _insertion(op: InsertSliceOp, source: SSAValue, dest: SSAValue, box: Box) -> Rewritten:
    if box.overrun(shape_of(dest.type)):
        return None
    inserted = InsertSliceOp(seen_as(source, _part_type(op, box)), dest, *box)
    return seen_as(with_attributes_of(op, inserted), op.result.type)


@rule
def whole_slice(op: ExtractSliceOp | InsertSliceOp) -> Rewritten:
    """extract_slice(t) = insert_slice(t, d) = t, if the box is all there is"""
    part, whole = op.part_and_whole()
    return op.source if part == whole and is_whole(op.box, whole) else None


@rule
def slice_of_splat(op: ExtractSliceOp) -> Rewritten:
    """extract_slice(splat constant) = splat constant, if the shape is static"""
    constant = constant_of(op.source)
    if (
        not isinstance(constant, DenseConstant)
        or not constant.is_splat_value
        or not is_static(op.result.type)
    ):
        return None
    return DenseConstant.from_raw(op.result.type, constant.raw)


@rule
def slice_just_inserted(op: ExtractSliceOp, source: InsertSliceOp) -> Rewritten:
    """extract_slice(insert_slice(x, t, box), box) = x"""
    repeats = 0 in op.box.strides
    return (
        source.source
        if source.source.type == op.result.type and _same_box(op, source) and not repeats
        else None
    )


@rule
def slice_of_constants(op: ExtractSliceOp) -> Rewritten:
    """extract_slice(t, %c4) = cast(extract_slice(t, 4))"""
    box = folded_box(op.box)
    return None if box == op.box else _extraction(op, op.source, box, op.result.type)


@rule
def slice_of_cast(op: ExtractSliceOp, source: CastOp) -> Rewritten:
    """extract_slice(cast(t)) = extract_slice(t), if the cast only forgets"""
    if not only_forgets(source.source.type, op.source.type):
        return None
    return _extraction(op, source.source, op.box, op.result.type)


@rule
def cast_of_slice(op: CastOp, source: ExtractSliceOp) -> Rewritten:
    """cast(extract_slice(t, %n)) : tensor<4> = extract_slice(t, 4)"""
    if not only_forgets(op.dest.type, op.source.type):
        return None
    return _extraction(source, source.source, _sized_as(source, op.dest.type), op.dest.type)


@rule
def slice_put_back(op: InsertSliceOp, source: ExtractSliceOp) -> Rewritten:
    """insert_slice(extract_slice(t, box), t, box) = t"""
    return op.dest if source.source is op.dest and _same_box(op, source) else None


@rule
def slice_overwritten(op: InsertSliceOp, dest: InsertSliceOp) -> Rewritten:
    """insert_slice(x, insert_slice(y, t, box), box) = insert_slice(x, t, box)"""
    return with_operand(op, op.dest, dest.dest) if _same_box(op, dest) else None


@rule
def empty_insertion(op: InsertSliceOp) -> Rewritten:
    """insert_slice(x, t) = t, if x has no elements"""
    return op.dest if 0 in shape_of(op.source.type) else None


@rule
def insertion_of_constants(op: InsertSliceOp) -> Rewritten:
    """insert_slice(x, t, %c4) = insert_slice(cast(x), t, 4)"""
    box = folded_box(op.box)
    return None if box == op.box else _insertion(op, op.source, op.dest, box)


@rule
def insertion_of_cast(op: InsertSliceOp, source: CastOp) -> Rewritten:
    """insert_slice(cast(x), t) = insert_slice(x, t), if the cast only forgets"""
    if not only_forgets(source.source.type, op.source.type):
        return None
    return _insertion(op, source.source, op.dest, _sized_as(op, source.source.type))


@rule
def insertion_into_cast(op: InsertSliceOp, dest: CastOp) -> Rewritten:
    """insert_slice(x, cast(t)) = cast(insert_slice(x, t)), if the cast only forgets"""
    return (
        _insertion(op, op.source, dest.source, op.box)
        if only_forgets(dest.source.type, op.dest.type)
        else None
    )


@rule
def parallel_insertion_of_cast(op: ParallelInsertSliceOp, source: CastOp) -> Rewritten:
    """parallel_insert_slice(cast(x), t) = parallel_insert_slice(x, t), if the cast only forgets"""
    if not only_forgets(source.source.type, op.source.type):
        return None
    box = _sized_as(op, source.source.type)
    return (
        None if box.overrun(shape_of(op.dest.type)) else ParallelInsertSliceOp(source.source, op.dest, *box)
    )
