"""Ops that move lanes. A vector is a list of rows, so picking whole rows costs nothing."""

import math
from collections.abc import Sequence

from xdsl.ir import Attribute

from vecdialect import ops
from vecdialect.backend.llvm.buffers import View, load, padded, store, unpadded, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import CannotCompile, part_types, row_length, scalar_type, size_in_memory
from vecdialect.backend.llvm.values import Parts, Value, index, zero
from vecdialect.ir.types import bit_width, element_of, is_vector, shape_of
from vecdialect.lowering.legality import is_padded


def _first_row(type: Attribute, position: Sequence[Value]) -> int | None:
    """The row at which a position starts, if that is known and inside the vector."""
    row, leading = 0, shape_of(type)[:-1]
    for size, entry in zip(leading, [*(entry.number for entry in position), *[0] * len(leading)]):
        if entry is None or not 0 <= entry < size:
            return None
        row = row * size + entry
    return row


def _spill(e: Emitter, type: Attribute, rows: Parts, position: Sequence[Value]) -> tuple[Value, Value]:
    """A copy of a vector on the stack, and the address of a position, clamped to stay inside it."""
    slot, shape = e.shared_slot(size_in_memory(type)), shape_of(type)
    store(e, type, slot, rows)
    inside = [_clamped(e, entry, size) for entry, size in zip(position, shape)]
    return slot, View.dense(e, element_of(type), slot, shape).address(e, inside)


def _clamped(e: Emitter, entry: Value, size: int) -> Value:
    """A position outside gives poison, which may be any lane."""
    if entry.number is not None and 0 <= entry.number < size:
        return entry
    return e.intrinsic("umin", e.frozen(entry), index(size - 1))


def _lane_in(e: Emitter, position: Sequence[Value], row: Value) -> Value:
    return _clamped(e, position[-1], row.lanes) if position else index(0)


@emits
def extract(e: Emitter, op: ops.ExtractOp) -> Parts:
    whole, part = op.vector.type, op.result.type
    rows, position = e.parts(op.vector), e.all(op.position)
    row = _first_row(whole, position)
    if row is None:
        return load(e, part, _spill(e, whole, rows, position)[1])
    if len(position) == len(shape_of(whole)):
        lane = e.lane(rows[row], _lane_in(e, position, rows[row]))
        return [e.splat(lane, 1) if is_vector(part) else lane]
    return rows[row : row + len(part_types(part))]


@emits
def insert(e: Emitter, op: ops.InsertOp) -> Parts:
    whole, rows, source = op.dest.type, e.take(op.dest), e.parts(op.source)
    position = e.all(op.position)
    row = _first_row(whole, position)
    if row is None:
        slot, address = _spill(e, whole, rows, position)
        store(e, op.source.type, address, source)
        return load(e, whole, slot)
    if len(position) == len(shape_of(whole)):
        scalar = e.lane(source[0], 0) if source[0].lanes else source[0]
        source = [e.with_lane(rows[row], scalar, _lane_in(e, position, rows[row]))]
    rows[row : row + len(source)] = source
    return rows


@emits
def broadcast(e: Emitter, op: ops.BroadcastOp) -> Parts:
    """Of a scalar or one row."""
    source, type = e[op.source], op.result.type
    length = row_length(type)
    if source.lanes != length:
        source = e.shuffle(source, [0] * length) if source.lanes else e.splat(source, length)
    return [source] * math.prod(shape_of(type)[:-1])


@emits
def shuffle(e: Emitter, op: ops.ShuffleOp) -> Parts:
    """LLVM wants both operands to have one length."""
    if len(shape_of(op.result.type)) > 1:
        raise CannotCompile("it shuffles rows")
    first, second = e[op.v1], e[op.v2]
    length = max(first.lanes, second.lanes)
    padded = [e.shuffle(row, [*range(row.lanes), *[-1] * (length - row.lanes)]) for row in (first, second)]
    picks = [pick if pick < first.lanes else pick - first.lanes + length for pick in op.picks]
    return [e.shuffle(padded[0], picks, padded[1])]


@emits
def from_elements(e: Emitter, op: ops.FromElementsOp) -> Parts:
    elements, length = e.all(op.elements), row_length(op.result.type)
    return [e.row_of(elements[i : i + length]) for i in range(0, len(elements), length)]


@emits
def to_elements(e: Emitter, op: ops.ToElementsOp) -> Parts:
    return [e.lane(row, lane) for row in e.parts(op.source) for lane in range(row.lanes)]


@emits
def bitcast(e: Emitter, op: ops.BitcastOp) -> Parts:
    """Frozen first, since one poison lane would spoil all that share its bits."""
    source, target = element_of(op.source.type), element_of(op.result.type)
    rows = list(map(e.frozen, e.parts(op.source)))
    if is_padded(source) or is_padded(target):
        return [_repacked(e, row, source, target) for row in rows]
    return [e.cast("bitcast", row, part_types(op.result.type)[0]) for row in rows]


def _repacked(e: Emitter, row: Value, source: Attribute, target: Attribute) -> Value:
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


@emits
def type_cast(e: Emitter, op: ops.TypeCastOp) -> Parts:
    view = view_of(e, op.memref)
    return [view.address(e), *view.allocation]
