"""What the rules for memrefs and for tensors share."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.reassociation import Groups, ReassociativeReshape
from vecdialect.definition.shaped import Cast, Dim, is_ranked
from vecdialect.definition.slicing import Box, Index
from vecdialect.ir.constants import int_attr
from vecdialect.ir.internals import operands_of
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.types import DYNAMIC, INDEX, is_tensor, rank_of, shape_of
from vecdialect.rewriting import integer_of
from vecdialect.rewriting.rule import Result

OpT = TypeVar("OpT", bound=Op)


def with_operand(op: OpT, old: SSAValue, new: SSAValue) -> OpT:
    """A copy of `op` that has `new` for the last of its operands that is `old`."""
    operands = list(operands_of(op))
    operands[max(index for index, value in enumerate(operands) if value is old)] = new
    return op.from_parts(operands, op.result_types, dict(op.properties), dict(op.attributes))


def with_attributes_of(model: Operation, op: OpT) -> OpT:
    op.attributes = dict(model.attributes)
    return op


def cast_if_needed(cast: type[Cast], value: ValueLike, type: Attribute) -> ValueLike:
    return value if value_of(value).type == type else cast(value, type)


def as_result(index: Index) -> Result:
    return int_attr(index, INDEX) if isinstance(index, int) else index


def folded(indices: Iterable[Index], least: int = DYNAMIC + 1) -> list[Index]:
    """`indices` with a number for each constant. One below `least` stays a value: no type could hold it."""
    known = ((index, index if isinstance(index, int) else integer_of(index)) for index in indices)
    return [index if number is None or number < least else number for index, number in known]


def folded_box(box: Box) -> Box:
    strides = [old if new == 0 else new for old, new in zip(box.strides, folded(box.strides))]
    return Box(folded(box.offsets, 0), folded(box.sizes, 0), strides)


def is_whole(box: Box, type: Attribute) -> bool:
    """Whether `box` is known to be all of a memref or tensor of `type`."""
    rank = rank_of(type)
    return folded_box(box) == ([0] * rank, list(shape_of(type)), [1] * rank)


def asked_dim(op: Dim) -> int | None:
    """The dimension that `op` measures, if it is a constant and the source has it."""
    dim = integer_of(op.index)
    return dim if dim is not None and 0 <= dim < rank_of(op.source.type) else None


def static_size(op: Dim) -> Result | None:
    dim = asked_dim(op)
    return None if dim is None or (size := shape_of(op.source.type)[dim]) == DYNAMIC else as_result(size)


def _numbers_in(type: Attribute) -> Sequence[int]:
    strides, offset = strides_and_offset(type) or ((), DYNAMIC)
    return (*shape_of(type), offset, *strides)


def only_forgets(source: Attribute, dest: Attribute) -> bool:
    """Whether a cast from `source` to `dest` states no size, stride or offset that `source` lacks."""
    if not is_ranked(source) or not is_ranked(dest):
        return False
    if is_tensor(source) and is_tensor(dest) and source.encoding != dest.encoding:
        return False
    before, after = _numbers_in(source), _numbers_in(dest)
    return len(before) == len(after) and all(new in (old, DYNAMIC) for old, new in zip(before, after))


def chained(coarse: Groups, fine: Groups) -> Groups:
    """The groups that `coarse` makes of the groups of `fine`."""
    return [[dim for member in group for dim in fine[member]] for group in coarse]


def undoes(op: ReassociativeReshape, inner: ReassociativeReshape) -> bool:
    """Whether `op` after its opposite `inner` gives back the shape that `inner` took."""
    if op.result.type != inner.src.type:
        return False
    # A single unknown size follows from the number of elements, unless there are none.
    shape = shape_of(op.result.type)
    if DYNAMIC not in shape or (shape.count(DYNAMIC) == 1 and 0 not in shape):
        return True
    return op.groups == inner.groups and len(shape) < rank_of(op.src.type)
