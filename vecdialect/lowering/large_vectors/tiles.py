"""Builds loops over a vector that is kept in a tensor of the same shape."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import cast

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith, memref, tensor, ub
from vecdialect.ir.constants import DenseConstant, splat_element
from vecdialect.ir.types import bit_width, element_of, is_memref, rank_of, shape_of, vector_type
from vecdialect.lowering.legality import is_number
from vecdialect.lowering.vector.options import vector_types
from vecdialect.ops.transfer import Axes
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.guard import constant_of

TILE_LANES = 16
_NARROW_TILE_LANES = {8: 64, 16: 32}
"""By the bits of an op's widest lanes."""

At = Sequence[Index]


def tensor_for(vector: Attribute) -> TensorType:
    return TensorType(element_of(vector), shape_of(vector))


class Tiles(Builder):
    """A tile is a piece of one row. `bridges` gains the ops that go between a whole vector and its tensor."""

    def __init__(self, anchor: Operation, bridges: set[Operation]) -> None:
        super().__init__(anchor)
        self._bridges = bridges
        widths = (
            bit_width(element) for element in map(element_of, vector_types(anchor)) if is_number(element)
        )
        self._lanes = _NARROW_TILE_LANES.get(max(widths, default=0), TILE_LANES)

    def empty(self, like: Attribute) -> SSAValue:
        return self.placed(tensor.EmptyOp(tensor_for(like)))

    def stored(self, vector: SSAValue) -> SSAValue:
        bridge = self.write(vector, self.empty(vector.type), [0] * rank_of(vector.type))
        self._bridges.add(cast(Operation, bridge.owner))
        return bridge

    def loaded(self, whole: ValueLike) -> SSAValue:
        type = value_of(whole).type
        bridge = self.read(whole, [0] * rank_of(type), shape_of(type))
        self._bridges.add(cast(Operation, bridge.owner))
        return bridge

    def copy_of(self, vector: SSAValue) -> SSAValue:
        """Like `stored`, for those who write to it."""
        return self.stored(vector)

    def filled(self, scalar: SSAValue, like: Attribute) -> SSAValue:
        return self.placed(tensor.SplatOp(scalar, tensor_for(like)))

    def table(self, numbers: Sequence[int], like: Attribute) -> SSAValue:
        return self.placed(arith.ConstantOp(DenseConstant.from_bits(tensor_for(like), numbers)))

    def listed(self, scalars: Values, like: Attribute) -> SSAValue:
        return self.placed(tensor.FromElementsOp(scalars, tensor_for(like)))

    def concatenated(self, rows: Values) -> SSAValue:
        return self.placed(tensor.ConcatOp(0, rows))

    def reshaped(self, whole: SSAValue, shape: Sequence[int]) -> SSAValue:
        dialect = memref if is_memref(whole.type) else tensor
        if (rank := rank_of(whole.type)) > 1:
            whole = self.placed(dialect.CollapseShapeOp(whole, [list(range(rank))]))
        return (
            self.placed(dialect.ExpandShapeOp(whole, [list(range(len(shape)))], shape))
            if shape[1:]
            else whole
        )

    def read(self, whole: ValueLike, at: At, shape: Sequence[int], axes: Axes | None = None) -> SSAValue:
        element, inside = element_of(value_of(whole).type), [True] * len(shape)
        padding, type = self.pure(ub.PoisonOp, element), vector_type(element, shape)
        return self.placed(
            ops.TransferReadOp(whole, self.indices(at), padding, type, axes=axes, inside=inside)
        )

    def write(self, part: ValueLike, whole: SSAValue, at: At) -> SSAValue:
        """Gives what holds the lanes from here on."""
        inside = [True] * rank_of(value_of(part).type)
        write = self.emit(ops.TransferWriteOp(part, whole, self.indices(at), inside=inside))
        return write.results[0] if write.results else whole

    def tile(self, whole: SSAValue, at: At, lanes: int) -> SSAValue:
        return self.read(whole, at, [lanes])

    def tiles_of(self, vector: SSAValue) -> Callable[[At, Sequence[int]], SSAValue]:
        """What gives the tile of some shape at a position. A splat needs no memory."""
        if (lane := splat_element(constant_of(vector))) is not None:
            return lambda _, shape: self.splat(lane, vector_type(element_of(vector.type), shape))
        return partial(self.read, self.stored(vector))

    def fold_lanes(
        self, shape: Sequence[int], values: Values, body: Callable[[At, Values], Iterable[ValueLike]]
    ) -> Values:
        return self.fold_nest([(0, size, 1) for size in shape], values, body)

    def fold_tiles(
        self, shape: Sequence[int], values: Values, body: Callable[[At, int, Values], Iterable[ValueLike]]
    ) -> Values:
        """Carry `values` through `body(start, lanes, values)` for each tile, in row-major order."""
        rest = shape[-1] % self._lanes
        end = shape[-1] - rest

        def on_row(row: At, values: Values) -> Iterable[ValueLike]:
            values = self.fold(0, end, self._lanes, values, lambda i, now: body([*row, i], self._lanes, now))
            return body([*row, end], rest, values) if rest else values

        return self.fold_lanes(shape[:-1], values, on_row)

    def from_tiles(
        self, types: Sequence[Attribute], tiles: Callable[[At, int], Iterable[ValueLike]]
    ) -> list[SSAValue]:
        """Vectors of one shape, of which `tiles(start, lanes)` gives a tile each."""

        def fill(at: At, lanes: int, wholes: Values) -> Values:
            return [self.write(tile, whole, at) for tile, whole in zip(tiles(at, lanes), wholes)]

        wholes = self.fold_tiles(shape_of(types[0]), list(map(self.empty, types)), fill)
        return list(map(self.loaded, wholes))

    def from_lanes(self, type: Attribute, lane: Callable[[At], SSAValue]) -> SSAValue:
        def fill(at: At, wholes: Values) -> Values:
            return self.store_scalar(lane(at), wholes[0], at)

        return self.loaded(self.fold_lanes(shape_of(type), [self.empty(type)], fill)[0])
