"""Ops that mix the lanes of two vectors."""

from collections.abc import Sequence

from xdsl.dialects import vector as stock
from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from vecdialect.definition.constraints import FIXED_VECTOR, RANKED_VECTOR, VECTOR
from vecdialect.definition.fields import Like, operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I64_ARRAY, I64_LIST
from vecdialect.definition.state import State
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import UNIT, dims_of, element_of, rank_of, shape_of, vector_of, vector_type
from vecdialect.ops.common import POISON_INDEX, PURE, require_inferred, require_same_element
from vecdialect.text.reader import Reader


def _shuffled_type(source: Attribute, count: int) -> VectorType:
    return vector_type(element_of(source), (count, *shape_of(source)[1:]))


def row_count(type: Attribute) -> int:
    """How many entries of a shuffle mask refer to an operand of this type."""
    return (shape_of(type) or (1,))[0]


class ShuffleOp(Op, stock.ShuffleOp):
    """Picks rows from `v1` followed by `v2`. A mask entry of -1 gives poison."""

    name = "vector.shuffle"
    format = "$v1, $v2 $mask attr-dict : type($v1), type($v2)"
    copied_property = "mask"
    traits = PURE

    v1 = operand(FIXED_VECTOR)
    v2 = operand(FIXED_VECTOR)
    mask = prop(I64_ARRAY)
    result = result(RANKED_VECTOR)

    def __init__(self, v1: ValueLike, v2: ValueLike, picks: Sequence[int]) -> None:
        type = _shuffled_type(value_of(v1).type, len(picks))
        super().__init__(v1=v1, v2=v2, mask=i64_array(picks), result=type)

    @property
    def picks(self) -> tuple[int, ...]:
        return ints(self.mask)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        count = len(ints(state.properties["mask"]))
        if not count:
            reader.error("'vector.shuffle' op invalid mask length", state.start)
        state.types["result"] = [_shuffled_type(state.types["v1"][0], count)]

    def normalize(self) -> None:
        mask = self.properties.get("mask")
        if mask is not None and not I64_ARRAY.holds(mask) and I64_LIST.holds(mask):  # until 2024
            self.properties["mask"] = i64_array(ints(mask))

    def check(self) -> None:
        require_same_element(self, self.v1, self.result, "first operand v1 and result")
        require_same_element(self, self.v2, self.result, "second operand v2 and result")
        first, second, shape, picks = self.v1.type, self.v2.type, shape_of(self.result.type), self.picks
        if rank_of(first) != rank_of(second) or len(shape) != max(rank_of(first), 1):
            raise self.error("rank mismatch")
        if not shape_of(first)[1:] == shape_of(second)[1:] == shape[1:]:
            raise self.error("dimension mismatch")
        if len(picks) != shape[0]:
            raise self.error("mask length mismatch")
        self.check_copied_property()
        require_inferred(self, _shuffled_type(first, len(picks)))

    def check_copied_property(self) -> None:
        picks, limit = self.picks, row_count(self.v1.type) + row_count(self.v2.type)
        if min(picks) < POISON_INDEX or max(picks) >= limit:
            index = next(index for index, pick in enumerate(picks, 1) if not POISON_INDEX <= pick < limit)
            raise self.error(f"mask index #{index} out of range")


def _doubled(type: Attribute) -> VectorType:
    *leading, (size, scalable) = dims_of(type) or (UNIT,)
    return vector_of(element_of(type), [*leading, (2 * size, scalable)])


def _halved(type: Attribute) -> VectorType:
    *leading, (size, scalable) = dims_of(type)
    return vector_of(element_of(type), [*leading, (max(size // 2, 1), scalable)])


class InterleaveOp(Op):
    """Alternates the elements of two vectors along the last dimension."""

    name = "vector.interleave"
    format = "$lhs, $rhs attr-dict : type($lhs)(? -> type($result)?)"
    traits = PURE

    lhs = operand(VECTOR)
    rhs = operand(VECTOR, like="lhs")
    result = result(
        RANKED_VECTOR,
        like=Like(
            "lhs", _doubled, "failed to verify that type of 'result' is double the width of the inputs"
        ),
    )

    def __init__(self, lhs: ValueLike, rhs: ValueLike) -> None:
        super().__init__(lhs=lhs, rhs=rhs)


class DeinterleaveOp(Op):
    """The even and the odd elements along the last dimension."""

    name = "vector.deinterleave"
    format = "$source attr-dict : type($source) -> type($res1)"
    traits = PURE

    source = operand(RANKED_VECTOR)
    res1 = result(RANKED_VECTOR)
    res2 = result(RANKED_VECTOR, like="res1")

    def __init__(self, source: ValueLike) -> None:
        super().__init__(source=source, res1=_halved(value_of(source).type))

    def result_names(self) -> dict[int, str]:
        return {0: "res1", 1: "res2"}

    def check(self) -> None:
        failed = "failed to verify that the trailing dimension of the"
        if shape_of(self.source.type)[-1] % 2:
            raise self.error(f"{failed} source vector has an even number of elements")
        if self.res1.type != _halved(self.source.type):
            raise self.error(f"{failed} results is half the width of source trailing dimension")
