"""Boxes cut out of a vector or put into one."""

from collections.abc import Sequence

from xdsl.dialects.builtin import VectorType, i64
from xdsl.ir import Attribute

from vecdialect.definition.constraints import RANKED_VECTOR, TypeConstraint
from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I64, I64_LIST
from vecdialect.ir.constants import i64_list, int_attr, ints
from vecdialect.ir.types import (
    dims_of,
    element_of,
    is_scalable,
    is_vector,
    lane_count,
    rank_of,
    scalable_of,
    shape_of,
    vector_of,
)
from vecdialect.ops.common import PURE, require_same_element
from vecdialect.text.attribute_printer import printed

_FLAT = TypeConstraint[VectorType](" of ranks 1", lambda type: is_vector(type) and rank_of(type) == 1)
_FLAT_SCALABLE = TypeConstraint[VectorType](
    " of ranks 1", lambda type: _FLAT.holds(type) and is_scalable(type)
)


def _require_within(op: Op, what: str, values: Sequence[int], lowest: int, limits: Sequence[int]) -> None:
    for dimension, (value, limit) in enumerate(zip(values, limits)):
        if not lowest <= value < limit:
            raise op.error(f"expected {what} dimension {dimension} to be confined to [{lowest}, {limit})")


def _require_unit_strides(op: Op, strides: Sequence[int]) -> None:
    if strides.count(1) != len(strides):
        raise op.error("expected strides to be confined to [1, 2)")


def _lies_within(start: Sequence[int], extent: Sequence[int], whole: Attribute) -> bool:
    for offset, size, limit in zip(start, extent, shape_of(whole)):
        if not 0 <= offset < offset + size <= limit:
            return False
    return True


def slice_type(source: Attribute, sizes: Sequence[int]) -> VectorType:
    return vector_of(element_of(source), [*zip(sizes, scalable_of(source)), *dims_of(source)[len(sizes) :]])


class ExtractStridedSliceOp(Op):
    """The box of `sizes` at `offsets`. Dimensions that the lists leave out are taken whole."""

    name = "vector.extract_strided_slice"
    format = "$source attr-dict : type($source) to type($result)"
    copied_property = "offsets"
    traits = PURE

    source = operand(RANKED_VECTOR)
    offsets = prop(I64_LIST)
    sizes = prop(I64_LIST)
    strides = prop(I64_LIST)
    result = result(RANKED_VECTOR)

    def __init__(self, source: ValueLike, offsets: Sequence[int], sizes: Sequence[int]) -> None:
        super().__init__(
            source=source,
            offsets=i64_list(offsets),
            sizes=i64_list(sizes),
            strides=i64_list([1] * len(sizes)),
            result=slice_type(value_of(source).type, sizes),
        )

    @property
    def start(self) -> tuple[int, ...]:
        """The box's first corner, with an entry for every dimension. Its extent is the result's shape."""
        offsets = ints(self.offsets)
        return offsets + (0,) * (rank_of(self.source.type) - len(offsets))

    def check(self) -> None:
        require_same_element(self, self.source, self.result, "operand and result")
        offsets, sizes, strides = ints(self.offsets), ints(self.sizes), ints(self.strides)
        source, result = self.source.type, self.result.type
        shape = shape_of(source)
        if not len(offsets) == len(sizes) == len(strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(offsets) > len(shape):
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        limits = [size + 1 for size in shape]
        _require_within(self, "offsets", offsets, 0, shape)
        _require_within(self, "sizes", sizes, 1, limits)
        _require_unit_strides(self, strides)
        _require_within(self, "sum(offsets, sizes)", [a + b for a, b in zip(offsets, sizes)], 1, limits)
        if result != (wanted := slice_type(source, sizes)):
            raise self.error(f"expected result type to be '{printed(wanted)}'")
        for index, (size, (whole, scalable)) in enumerate(zip(sizes, dims_of(source))):
            if scalable and size != whole:
                raise self.error(
                    f"expected size at idx={index} to match the corresponding base size "
                    f"from the input vector ({size} vs {whole})"
                )

    def check_copied_property(self) -> None:
        if not _lies_within(ints(self.offsets), ints(self.sizes), self.source.type):
            self.check()


class InsertStridedSliceOp(Op):
    """`dest`, with `source` in place of the box at `offsets`. `source` spans the trailing dimensions."""

    name = "vector.insert_strided_slice"
    format = "$source, $dest attr-dict : type($source) into type($dest)"
    copied_property = "offsets"
    traits = PURE

    source = operand(RANKED_VECTOR)
    dest = operand(RANKED_VECTOR)
    offsets = prop(I64_LIST)
    strides = prop(I64_LIST)
    result = result(RANKED_VECTOR, like="dest")

    def __init__(self, source: ValueLike, dest: ValueLike, offsets: Sequence[int]) -> None:
        strides = i64_list([1] * rank_of(value_of(source).type))
        super().__init__(source=source, dest=dest, offsets=i64_list(offsets), strides=strides)

    @property
    def start(self) -> tuple[int, ...]:
        return ints(self.offsets)

    @property
    def extent(self) -> tuple[int, ...]:
        """The box's size, with an entry for every dimension of `dest`."""
        shape = shape_of(self.source.type)
        return (1,) * (rank_of(self.dest.type) - len(shape)) + shape

    def check(self) -> None:
        require_same_element(self, self.source, self.result, "operand #0 and result")
        part, whole = self.source.type, self.dest.type
        offsets, strides, sizes, shape = (
            ints(self.offsets),
            ints(self.strides),
            shape_of(part),
            shape_of(whole),
        )
        if len(offsets) != len(shape):
            raise self.error("expected offsets of same size as destination vector rank")
        if len(strides) != len(sizes):
            raise self.error("expected strides of same size as source vector rank")
        if len(sizes) > len(shape):
            raise self.error("expected source rank to be no greater than destination rank")
        _require_within(self, "offsets", offsets, 0, shape)
        _require_unit_strides(self, strides)
        ends = [offset + size for offset, size in zip(offsets, self.extent)]
        _require_within(self, "sum(offsets, source vector shape)", ends, 1, [size + 1 for size in shape])
        trailing = dims_of(whole)[len(shape) - len(sizes) :]
        for index, ((size, scalable), (base, base_scalable)) in enumerate(zip(dims_of(part), trailing)):
            if scalable != base_scalable:
                raise self.error(f"mismatching scalable flags (at source vector idx={index})")
            if scalable and size != base:
                raise self.error(
                    f"expected size at idx={index} to match the corresponding base size "
                    f"from the input vector ({size} vs {base})"
                )

    def check_copied_property(self) -> None:
        if not _lies_within(self.start, self.extent, self.dest.type):
            self.check()


def _check_scalable_part(op: Op, part: Attribute, whole: Attribute, at: int, names: str, role: str) -> None:
    if element_of(part) != element_of(whole):
        raise op.error(f"failed to verify that all of {{{names}}} have same element type")
    if at % lane_count(part):
        raise op.error(f"failed to verify that position is a multiple of the {role} length.")


class ScalableExtractOp(Op):
    """A run of lanes from a scalable vector. For a scalable result, `pos` is multiplied by vscale."""

    name = "vector.scalable.extract"
    format = "$source[$pos] attr-dict : type($result) from type($source)"
    traits = PURE

    source = operand(_FLAT_SCALABLE)
    pos = prop(I64)
    result = result(_FLAT)

    def __init__(self, source: ValueLike, pos: int, result_type: Attribute) -> None:
        super().__init__(source=source, pos=int_attr(pos, i64), result=result_type)

    def check(self) -> None:
        _check_scalable_part(
            self, self.result.type, self.source.type, self.pos.value.data, "source, result", "result"
        )


class ScalableInsertOp(Op):
    """Puts a run of lanes into a scalable vector. For a scalable source, `pos` is multiplied by vscale."""

    name = "vector.scalable.insert"
    format = "$source, $dest[$pos] attr-dict : type($source) into type($dest)"
    traits = PURE

    source = operand(_FLAT)
    dest = operand(_FLAT_SCALABLE)
    pos = prop(I64)
    result = result(_FLAT_SCALABLE, like="dest")

    def __init__(self, source: ValueLike, dest: ValueLike, pos: int) -> None:
        super().__init__(source=source, dest=dest, pos=int_attr(pos, i64))

    def check(self) -> None:
        _check_scalable_part(
            self, self.source.type, self.dest.type, self.pos.value.data, "valueToStore, dest", "source"
        )
