"""Ops on the lanes of a row."""

from functools import partial, reduce

from xdsl.ir import Attribute

from vecdialect.backend.llvm.buffers import padded, unpadded
from vecdialect.backend.llvm.dialects.arith import EXTREMES
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.lanewise import fastmath_of, lanewise, require_native_floats
from vecdialect.backend.llvm.types import part_types, scalar_type
from vecdialect.backend.llvm.values import Parts, Value, index, zero
from vecdialect.dialects import llvm
from vecdialect.dialects.llvm.reductions import FloatAccumulation, FloatExtreme, IntegerReduction
from vecdialect.ir.constants import ints
from vecdialect.ir.types import bit_width, element_of, lane_count
from vecdialect.lowering.legality import is_padded


def _clamped(e: Emitter, lane: Value, row: Value) -> Value:
    """A position outside gives poison, which may be any lane."""
    if lane.number is not None and 0 <= lane.number < row.lanes:
        return lane
    return e.intrinsic("umin", e.frozen(lane), index(row.lanes - 1))


@emits
def extract_element(e: Emitter, op: llvm.ExtractElementOp) -> Parts:
    row = e[op.vector]
    return [e.lane(row, _clamped(e, e[op.index], row))]


@emits
def insert_element(e: Emitter, op: llvm.InsertElementOp) -> Parts:
    row = e[op.vector]
    return [e.with_lane(row, e[op.value], _clamped(e, e[op.index], row))]


@emits
def shuffle(e: Emitter, op: llvm.ShuffleVectorOp) -> Parts:
    return [e.shuffle(e[op.v1], ints(op.mask), e[op.v2])]


@emits
def bitcast(e: Emitter, op: llvm.BitcastOp) -> Parts:
    """Lanes that are joined are frozen first, since one poison lane would spoil all that share its bits."""
    row, source, target = e[op.arg], element_of(op.arg.type), element_of(op.result.type)
    if is_padded(source) or is_padded(target):
        return [_recut(e, e.frozen(row), source, target)]
    only_splits = lane_count(op.result.type) % lane_count(op.arg.type) == 0
    return [e.cast("bitcast", row if only_splits else e.frozen(row), part_types(op.result.type)[0])]


def _recut(e: Emitter, row: Value, source: Attribute, target: Attribute) -> Value:
    """Each new lane is put together from the old lanes that it overlaps."""
    old, new = bit_width(source), bit_width(target)
    wide, lanes = f"i{old + new}", list[Value]()
    for start in range(0, row.lanes * old, new):
        bits = zero(wide)
        for lane in range(start // old, -(-(start + new) // old)):
            piece = e.resize(e.cast("bitcast", unpadded(e, e.lane(row, lane), source), f"i{old}"), wide)
            shift = lane * old - start
            bits = e.binary("or", bits, e.binary("shl" if shift > 0 else "lshr", piece, abs(shift)))
        lanes.append(padded(e, e.cast("bitcast", e.resize(bits, f"i{new}"), scalar_type(target)), target))
    return e.row_of(lanes)


@lanewise
def multiply_add(e: Emitter, op: llvm.FMAOp | llvm.FMulAddOp, a: Value, b: Value, c: Value) -> Value:
    return e.intrinsic("fma", a, b, c, flags=fastmath_of(op))


@emits
def accumulation(e: Emitter, op: FloatAccumulation) -> Parts:
    require_native_floats(op)
    return [
        e.intrinsic(f"vector.reduce.{op.mnemonic}", e[op.start_value], e[op.vector], flags=fastmath_of(op))
    ]


@emits
def reduction(e: Emitter, op: IntegerReduction | FloatExtreme) -> Parts:
    require_native_floats(op)
    row = e[op.vector]
    if (intrinsic := EXTREMES.get(f"arith.{op.kind.value}")) is None:
        return [e.reduce(op.mnemonic, row)]
    extreme = partial(e.intrinsic, intrinsic, flags=fastmath_of(op))
    # LLVM's own reduction takes -0 and +0 to be equal. The halves may overlap, since no lane counts twice.
    while row.lanes > 2:
        half = (row.lanes + 1) // 2
        row = extreme(e.shuffle(row, range(half)), e.shuffle(row, range(row.lanes - half, row.lanes)))
    return [reduce(extreme, [e.lane(row, lane) for lane in range(row.lanes)])]
