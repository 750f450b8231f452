"""The same loops on memrefs, for code that is not bufferized again.

A buffer that holds a vector's lanes stands in for that vector in each loop that uses it. The vector itself is
loaded, in one piece, only for an op that has no loop, such as a return.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import cast

from xdsl.dialects.builtin import IntegerType, MemRefType
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith, memref
from vecdialect.ir.constants import DenseConstant, splat_element
from vecdialect.ir.internals import defining_op, users_of
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_memref,
    lane_count,
    rank_of,
    shape_of,
    vector_type,
)
from vecdialect.lowering.large_vectors.tiles import At, Tiles
from vecdialect.lowering.vector.reduction import with_lanes_of
from vecdialect.ops.transfer import Axes
from vecdialect.rewriting.builder import Index, Values
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.numbers import converted
from vecdialect.rewriting.rewriter import Rewriter, detached
from vecdialect.rewriting.rows import positions
from vecdialect.rewriting.vectors import part_at, reshaped
from vecdialect.rewriting.whole_bytes import stored_element


@dataclass
class Buffers:
    """What the loops of one run share."""

    is_large: Callable[[Attribute], bool]
    bridges: set[Operation] = field(default_factory=set[Operation])
    holding: dict[SSAValue, SSAValue] = field(default_factory=dict[SSAValue, SSAValue])
    """For a vector, the buffer that it was loaded from or stored to."""
    elements: dict[SSAValue, Attribute] = field(default_factory=dict[SSAValue, Attribute])
    """For each buffer and each view of one, the type of the lanes."""
    owners: dict[SSAValue, SSAValue] = field(default_factory=dict[SSAValue, SSAValue])
    """For each view, its buffer."""

    def at_hand(self, vector: SSAValue, user: Operation) -> SSAValue | None:
        """The buffer that holds `vector`, if `user` is in the block that allocates it."""
        buffer = self.holding.get(vector)
        home = None if buffer is None else buffer.owner.parent
        return buffer if isinstance(home, Block) and home.is_ancestor(user) else None

    def free(self, rewriter: Rewriter) -> None:
        """Deallocate each buffer after its last use."""
        last: dict[SSAValue, Operation] = {}
        numbers: dict[Block, dict[Operation, int]] = {}
        for value in self.elements:
            buffer = self.owners.get(value, value)
            if (alloc := defining_op(buffer)) is None or (block := alloc.parent) is None:
                continue
            if block not in numbers:
                numbers[block] = {op: number for number, op in enumerate(block.ops)}
            users = filter(None, map(block.find_ancestor_op_in_block, users_of(value)))
            last[buffer] = max([last.get(buffer, alloc), *users], key=numbers[block].__getitem__)
        for buffer, user in last.items():
            assert user.next_op is not None
            rewriter.insert(memref.DeallocOp(buffer), user.next_op)


def _recast(value: ValueLike, element: Attribute) -> SSAValue:
    """The same low bits in each lane."""
    value = value_of(value)
    if element_of(value.type) == element:
        return value
    for type in (IntegerType(bit_width(element_of(value.type))), IntegerType(bit_width(element)), element):
        if bit_width(type) != bit_width(element_of(value.type)):
            value = converted(value, type, unsigned=True)
        elif type != element_of(value.type):
            value = with_lanes_of(value, type)
    return value


class BufferTiles(Tiles):
    def __init__(self, anchor: Operation, buffers: Buffers) -> None:
        super().__init__(anchor, buffers.bridges)
        self._buffers = buffers

    def empty(self, like: Attribute) -> SSAValue:
        type = MemRefType(stored_element(element_of(like)), shape_of(like))
        buffer = self.placed(memref.AllocOp(type, alignment=CACHE_LINE))
        self._buffers.elements[buffer] = element_of(like)
        return buffer

    def reshaped(self, whole: SSAValue, shape: Sequence[int]) -> SSAValue:
        view = super().reshaped(whole, shape)
        self._buffers.elements[view] = self._buffers.elements[whole]
        self._buffers.owners[view] = self._buffers.owners.get(whole, whole)
        return view

    def _bridged(self, op: Operation) -> Operation:
        """Place `op` and the new ops that feed it, none of which is to become a loop."""
        self._bridges.update(detached([op]))
        return self.emit(op)

    def stored(self, vector: SSAValue) -> SSAValue:
        if (known := self._buffers.at_hand(vector, self._anchor)) is not None:
            return known
        type, element = vector.type, element_of(vector.type)
        if not self._buffers.is_large(type):
            return self.write(vector, self.empty(type), [0] * rank_of(type))
        if (lane := splat_element(constant_of(vector))) is not None:
            return self.filled(part_at(self.splat(lane, vector_type(element, [1])), [0]), type)
        buffer = self._buffers.holding[vector] = self.empty(type)
        flat = _recast(reshaped(vector, vector_type(element, [lane_count(type)])), stored_element(element))
        self._bridged(ops.StoreOp(flat, self.reshaped(buffer, [lane_count(type)]), [self.index(0)]))
        return buffer

    def loaded(self, whole: ValueLike) -> SSAValue:
        buffer = value_of(whole)
        type = vector_type(self._buffers.elements[buffer], shape_of(buffer.type))
        if not self._buffers.is_large(type):
            return self.read(buffer, [0] * rank_of(type), shape_of(type))
        row = self.reshaped(buffer, [lane_count(type)])
        flat = ops.LoadOp(row, [self.index(0)], vector_type(element_of(row.type), shape_of(row.type)))
        (vector,) = self._bridged(
            cast(Operation, reshaped(_recast(flat, element_of(type)), type).owner)
        ).results
        self._buffers.holding[vector] = buffer
        return vector

    def copy_of(self, vector: SSAValue) -> SSAValue:
        if not self._buffers.is_large(vector.type):
            return self.stored(vector)
        source, copy = self.stored(vector), self.empty(vector.type)
        self.emit(memref.CopyOp(source, copy))
        return copy

    def filled(self, scalar: SSAValue, like: Attribute) -> SSAValue:
        buffer, scalar = self.empty(like), self.placed(scalar)

        def fill(at: At, lanes: int, _: Values) -> Values:
            self.write(self.broadcast(scalar, lanes), buffer, at)
            return []

        self.fold_tiles(shape_of(like), [], fill)
        return buffer

    def table(self, numbers: Sequence[int], like: Attribute) -> SSAValue:
        return self.stored(self.placed(arith.ConstantOp(DenseConstant.from_bits(like, numbers))))

    def concatenated(self, rows: Values) -> SSAValue:
        lengths = [lane_count(row.type) for row in rows]
        whole = self.empty(vector_type(self._buffers.elements[rows[0]], [sum(lengths)]))
        for row, length, start in zip(rows, lengths, accumulate(lengths, initial=0)):
            self.write(self.read(row, [0], [length]), whole, [start])
        return whole

    def listed(self, scalars: Values, like: Attribute) -> SSAValue:
        buffer = self.empty(like)
        for scalar, at in zip(scalars, positions(shape_of(like))):
            self.store_scalar(scalar, buffer, at)
        return buffer

    def read(self, whole: ValueLike, at: At, shape: Sequence[int], axes: Axes | None = None) -> SSAValue:
        lanes = super().read(whole, at, shape, axes)
        return self.placed(_recast(lanes, self._buffers.elements[value_of(whole)]))

    def write(self, part: ValueLike, whole: SSAValue, at: At) -> SSAValue:
        return super().write(_recast(part, element_of(whole.type)), whole, at)

    def load_scalar(self, shaped: SSAValue, at: Sequence[Index]) -> SSAValue:
        return self.placed(_recast(super().load_scalar(shaped, at), self._buffers.elements[shaped]))

    def store_scalar(self, scalar: SSAValue, shaped: SSAValue, at: Sequence[Index]) -> Values:
        super().store_scalar(_recast(scalar, element_of(shaped.type)), shaped, at)
        return [shaped]

    def fold(
        self,
        start: Index,
        stop: Index,
        step: Index,
        values: Iterable[ValueLike],
        body: Callable[[Index, Values], Iterable[ValueLike]],
        *,
        unrolled: bool = False,
    ) -> Values:
        """A buffer is written in place, so the loop need not carry it."""
        given = list(map(self.placed, values))

        def without_buffers(all: Iterable[ValueLike]) -> list[ValueLike]:
            return [value for value, first in zip(all, given) if not is_memref(first.type)]

        def with_buffers(carried: Values) -> Values:
            rest = iter(carried)
            return [first if is_memref(first.type) else next(rest) for first in given]

        def inside(counter: Index, carried: Values) -> list[ValueLike]:
            return without_buffers(body(counter, with_buffers(carried)))

        return with_buffers(
            super().fold(start, stop, step, without_buffers(given), inside, unrolled=unrolled)
        )
