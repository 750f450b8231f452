"""Ops that move or number the lanes of 1-D vectors."""

from collections.abc import Sequence

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect import ops
from vecdialect.definition.fields import Like, operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I32_ARRAY, I64, I64_ARRAY, PropertyKind
from vecdialect.definition.state import State
from vecdialect.definition.traits import moves
from vecdialect.dialects import arith
from vecdialect.dialects.llvm.derived import Derived
from vecdialect.dialects.llvm.types import AGGREGATE, INTEGER, INTEGER_ROW, MASK_ROW, ROW, struct_of
from vecdialect.dialects.llvm.values import packed
from vecdialect.ir.constants import i32_array, int_attr, ints
from vecdialect.ir.types import (
    INDEX,
    bit_width,
    element_of,
    is_scalable,
    lane_count,
    vector_of,
    with_element,
)
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_MASK = PropertyKind[DenseArrayBase](
    I32_ARRAY.summary, I32_ARRAY.holds, lambda reader: i32_array(reader.integer_list()), I64_ARRAY.write
)


def _resized(type: Attribute, lanes: int) -> Attribute:
    return vector_of(element_of(type), [(lanes, is_scalable(type))])


def as_index(unsigned: SSAValue) -> Op:
    return arith.IndexCastUIOp(unsigned, INDEX)


class ExtractElementOp(Derived):
    name = "llvm.extractelement"
    format = "$vector[$index : type($index)] attr-dict : type($vector)"
    traits = traits_def(Pure(), moves("vector"))

    vector = operand(ROW)
    index = operand(INTEGER)
    res = result(like=Like("vector", element_of))

    def __init__(self, vector: ValueLike, index: ValueLike) -> None:
        super().__init__(vector=vector, index=index)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.ExtractOp(operands[0], [as_index(operands[1])])


class InsertElementOp(Derived, stock.InsertElementOp):
    name = "llvm.insertelement"
    format = "$value, $vector[$index : type($index)] attr-dict : type($vector)"
    traits = traits_def(Pure(), moves("vector", "value"))

    vector = operand(ROW)
    value = operand(like=Like("vector", element_of))
    index = operand(INTEGER)
    res = result(ROW, like="vector")

    def __init__(self, value: ValueLike, vector: ValueLike, index: ValueLike) -> None:
        super().__init__(value=value, vector=vector, index=index)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.InsertOp(operands[1], operands[0], [as_index(operands[2])])


class ShuffleVectorOp(Derived, stock.ShuffleVectorOp):
    """The mask of a scalable vector is all zeros, and repeats lane 0."""

    name = "llvm.shufflevector"
    format = "$v1, $v2 $mask attr-dict : type($v1)custom<result>"
    traits = traits_def(Pure(), moves("v1", "v2"))

    v1 = operand(ROW)
    v2 = operand(ROW, like="v1")
    mask = prop(_MASK)
    res = result(ROW)

    def __init__(self, v1: ValueLike, v2: ValueLike, picks: Sequence[int]) -> None:
        super().__init__(v1=v1, v2=v2, mask=i32_array(picks), res=_resized(value_of(v1).type, len(picks)))

    @staticmethod
    def read_result(reader: Reader, state: State) -> None:
        (type,), picks = state.types["v1"], ints(state.properties["mask"])
        if not ROW.holds(type) or not picks:
            reader.error("expected an LLVM compatible vector type, and a lane to pick", state.start)
        state.types["res"] = [_resized(type, len(picks))]

    def write_result(self, printer: Printer) -> str:
        return " "  # as in MLIR

    def check(self) -> None:
        type, picks = self.v1.type, ints(self.mask)
        if not picks or self.res.type != _resized(type, len(picks)):
            raise self.error("expected a result with one lane for each entry of the mask")
        if is_scalable(type) and any(picks):
            raise self.error("expected a splat operation for scalable vectors")
        if not all(-1 <= pick < 2 * lane_count(type) for pick in picks):
            raise self.error("mask index is out of range")

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        if is_scalable(self.res.type):
            return ops.BroadcastOp(ops.ExtractOp(operands[0], [0]), self.res.type)
        return ops.ShuffleOp(operands[0], operands[1], ints(self.mask))


class InterleaveOp(Derived):
    name = "llvm.intr.vector.interleave2"
    traits = traits_def(Pure(), moves("vec1", "vec2"))

    vec1 = operand(ROW)
    vec2 = operand(ROW, like="vec1")
    res = result(ROW, like=Like("vec1", lambda type: _resized(type, 2 * lane_count(type))))

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return ops.InterleaveOp(*operands)


def _halves(type: Attribute) -> Attribute:
    return struct_of(*[_resized(type, (lane_count(type) + 1) // 2)] * 2)


class DeinterleaveOp(Derived):
    name = "llvm.intr.vector.deinterleave2"

    vec = operand(ROW)
    res = result(AGGREGATE, like=Like("vec", _halves, "expected a struct of two vectors of half the length"))

    def check(self) -> None:
        if lane_count(self.vec.type) % 2:
            raise self.error("expected an even number of lanes")

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return packed(self.res.type, ops.DeinterleaveOp(operands[0]).results)


class Subvector(Derived):
    pos = prop(I64)

    def check_part(self, part: Attribute, whole: Attribute) -> None:
        if element_of(part) != element_of(whole) or is_scalable(part) > is_scalable(whole):
            raise self.error("expected a part of the same element type, and scalable only if the whole is")
        start, length = self.pos.value.data, lane_count(part)
        if start < 0 or start % length or (not is_scalable(whole) and start + length > lane_count(whole)):
            raise self.error("expected the position to be a multiple of the part's length, inside the whole")


class VectorInsertOp(Subvector):
    name = "llvm.intr.vector.insert"
    format = "$srcvec, $dstvec[$pos] attr-dict : type($srcvec) into type($res)"
    traits = traits_def(Pure(), moves("srcvec", "dstvec"))

    dstvec = operand(ROW, like="res")
    srcvec = operand(ROW)
    res = result(ROW)

    def __init__(self, part: ValueLike, whole: ValueLike, start: int) -> None:
        super().__init__(srcvec=part, dstvec=whole, pos=int_attr(start, i64), res=value_of(whole).type)

    def check(self) -> None:
        self.check_part(self.srcvec.type, self.res.type)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        (whole, part), start = operands, self.pos.value.data
        if is_scalable(whole.type):
            return ops.ScalableInsertOp(part, whole, start)
        return ops.InsertStridedSliceOp(part, whole, [start])


class VectorExtractOp(Subvector):
    name = "llvm.intr.vector.extract"
    format = "$srcvec[$pos] attr-dict : type($res) from type($srcvec)"
    traits = traits_def(Pure(), moves("srcvec"))

    srcvec = operand(ROW)
    res = result(ROW)

    def __init__(self, whole: ValueLike, start: int, type: Attribute) -> None:
        super().__init__(srcvec=whole, pos=int_attr(start, i64), res=type)

    def check(self) -> None:
        self.check_part(self.res.type, self.srcvec.type)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        (whole,), start = operands, self.pos.value.data
        if is_scalable(whole.type):
            return ops.ScalableExtractOp(whole, start, self.res.type)
        return ops.ExtractStridedSliceOp(whole, [start], [lane_count(self.res.type)])


class StepVectorOp(Derived):
    name = "llvm.intr.stepvector"
    format = "attr-dict : type($res)"

    res = result(INTEGER_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return arith.IndexCastUIOp(ops.StepOp(with_element(self.res.type, INDEX)), self.res.type)


class VscaleOp(Derived):
    name = "llvm.intr.vscale"

    res = result(INTEGER)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        return arith.IndexCastUIOp(ops.VscaleOp(), self.res.type)


class ActiveLaneMaskOp(Derived):
    """Lane `i` is on if `base + i < n`, as unsigned numbers that do not wrap."""

    name = "llvm.intr.get.active.lane.mask"
    format = "$base, $n attr-dict : type($base), type($n) to type($res)"

    base = operand(INTEGER)
    n = operand(INTEGER, like="base")
    res = result(MASK_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        (base, end), type = operands, with_element(self.res.type, INDEX)
        room = as_index(arith.SubiOp(arith.MaxUIOp(end, base), base).result)
        mask = arith.CmpiOp(ops.StepOp(type), ops.BroadcastOp(room, type), "ult")
        return mask if bit_width(base.type) <= bit_width(INDEX) else None
