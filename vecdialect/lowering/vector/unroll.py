"""An op on a large vector is the same op on each of its parts. `spaces` says how an op is cut."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.op import Op
from vecdialect.dialects import ub
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import (
    INDEX,
    bit_width,
    element_of,
    is_scalable,
    is_vector,
    scalable_of,
    shape_of,
    vector_of,
)
from vecdialect.lowering.legality import is_number
from vecdialect.lowering.vector.options import Options, vector_types
from vecdialect.lowering.vector.pieces import Pieces
from vecdialect.lowering.vector.spaces import Access, Loops, Space, space_of
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rows import Position
from vecdialect.rewriting.rule import Rewritten, rule

MAX_TILES = 1 << 12


class _Tiles:
    """Cuts and joins as `Pieces` does, but keeps the rank."""

    @staticmethod
    def type_for(whole: Attribute, shape: Sequence[int]) -> Attribute:
        return vector_of(element_of(whole), list(zip(shape, scalable_of(whole))))

    @staticmethod
    def cut(vector: SSAValue, start: Position, shape: Sequence[int]) -> SSAValue:
        is_whole = tuple(shape) == shape_of(vector.type)
        return vector if is_whole else ops.ExtractStridedSliceOp(vector, start, shape).result

    @staticmethod
    def joined(type: Attribute, parts: Mapping[Position, SSAValue]) -> SSAValue:
        if len(parts) == 1:
            return next(iter(parts.values()))
        whole = ub.PoisonOp(type).result
        for start, part in parts.items():
            whole = ops.InsertStridedSliceOp(part, whole, start).result
        return whole


class _Unrolling:
    def __init__(self, root: Op, op: Op, space: Space, parts: _Tiles | Pieces) -> None:
        """`root` is `op`, or the `vector.mask` around it."""
        self.b, self.root, self.op, self.space, self.parts = Builder(root), root, op, space, parts
        # Only the first part is known to be aligned.
        self.properties = {key: value for key, value in op.properties.items() if key != "alignment"}

    def replacement(self, tile: Sequence[int]) -> Rewritten:
        op, space, b = self.op, self.space, self.b
        sizes = [size for size, _ in space.dims]
        gives_lanes = any(map(is_vector, op.result_types))
        done: dict[Position, Sequence[SSAValue]] = {}
        for start in product(*(range(0, size, step) for size, step in zip(sizes, tile))):
            shape = [min(step, size - first) for step, size, first in zip(tile, sizes, start)]
            at = tuple(start[loop or 0] for loop in space.results) if gives_lanes else ()
            done[at] = b.emit(self._on_part(start, shape, done.get(at, ()))).results
        if not gives_lanes:
            return b.replacement(*done[()])
        columns = [dict(zip(done, column)) for column in zip(*done.values())]
        return b.replacement(*map(self.parts.joined, op.result_types, columns))

    def _on_part(self, start: Position, shape: Sequence[int], so_far: Sequence[SSAValue]) -> Operation:
        op, space, b = self.op, self.space, self.b

        def cut(value: SSAValue, loops: Loops) -> SSAValue:
            at = tuple(0 if loop is None else start[loop] for loop in loops)
            sizes = [size if loop is None else shape[loop] for loop, size in zip(loops, shape_of(value.type))]
            return b.pure(self.parts.cut, value, at, tuple(sizes)) if loops else value

        operands = list[SSAValue](operands_of(op))
        for i, loops in space.operands.items():
            if i < len(operands) and not (so_far and i == space.carried):
                operands[i] = cut(operands[i], loops)
        for i, loop in space.indices:
            operands[i] = b.offset(operands[i], start[loop])
        for i, loop in space.bounds:
            operands[i] = remaining(b, operands[i], start[loop])
        if so_far and space.carried is not None:
            operands[space.carried : space.carried + 1] = so_far
        sizes = [shape[loop or 0] for loop in space.results]
        types = [self.parts.type_for(type, sizes) if is_vector(type) else type for type in op.result_types]
        if not isinstance(root := self.root, ops.MaskOp):
            return op.from_parts(operands, types, self.properties.copy(), op.attributes.copy())
        mask = cut(root.mask, range(len(shape)) if space.mask is None else space.mask)
        passthru = root.passthru and cut(root.passthru, space.results)
        return ops.MaskOp(mask, op.from_parts(operands, types, self.properties.copy(), {}), passthru)


def remaining(b: Builder, bound: SSAValue, start: int) -> SSAValue:
    """What is left of a mask's bound past `start`. One far below zero must not wrap."""
    return b.index(b.sub(b.max(bound, 0), start)) if start else bound


def _register_lanes(op: Operation, options: Options) -> int:
    """A mask is as wide as the lanes that it selects; where those are not known, as 32 bits."""
    types = vector_types(op)
    data = [type for type in types if not is_number(element_of(type)) or bit_width(element_of(type)) > 1]
    return min(map(options.lanes, data)) if data else options.lanes(types[0], least_bits=32)


def _tile_of(space: Space, wanted: Sequence[int]) -> list[int] | None:
    """`wanted`, as far as the op can be cut so. None if that leaves it whole."""
    tile = [
        size if is_scalable or loop in space.uncut else min(size, step)
        for loop, ((size, is_scalable), step) in enumerate(zip(space.dims, wanted))
    ]
    cut = [loop for loop, step in enumerate(tile) if step < space.dims[loop][0]]
    if cut and space.is_ordered:
        if any(is_scalable for _, is_scalable in space.dims[: cut[-1]]):
            return None
        tile[: cut[-1]] = [1] * cut[-1]
    return tile if cut else None


def _wanted_tile(op: Operation, space: Space, options: Options) -> list[int]:
    rank = len(space.dims)
    if options.tile or not rank:
        return [*[1] * rank, *options.tile][len(options.tile) :]
    across = space.results[-1] if space.results else rank - 1
    row = [(space.dims[across or 0][0], False)]
    lanes = min(options.lanes(vector_of(element_of(type), row)) for type in vector_types(op))
    return [lanes if loop == across else 1 for loop in range(rank)]


def tile_count(op: Operation, options: Options) -> int:
    """How many ops `op_to_tiles` would make of `op`, but for its limit."""
    space = space_of(op)
    tile = space and _tile_of(space, _wanted_tile(op, space, options))
    return math.prod(-(-size // step) for (size, _), step in zip(space.dims, tile)) if space and tile else 1


@rule
def op_to_tiles(op: Op, *, options: Options) -> Rewritten:
    """each tile of op(x) = op(the matching tile of x), with any accumulator handed from tile to tile"""
    inner = op.masked if isinstance(op, ops.MaskOp) else op
    if inner is None or (space := space_of(inner)) is None or not 1 < tile_count(inner, options) <= MAX_TILES:
        return None
    if inner is not op and isinstance(inner, ops.ReductionOp) and inner.acc is None:
        return None  # a tile without active lanes would give +0, which is not neutral
    tile = _tile_of(space, _wanted_tile(inner, space, options))
    return _Unrolling(op, inner, space, _Tiles()).replacement(tile) if tile else None


@rule
def constant_mask_to_create_mask(op: ops.ConstantMaskOp, *, options: Options) -> Rewritten:
    """constant_mask(sizes) = create_mask(sizes), which can be cut into tiles"""
    type, loops = op.result.type, range(len(op.sizes))
    space = Space([(size, False) for size in shape_of(type)], {}, loops)
    if is_scalable(type) or _tile_of(space, _wanted_tile(op, space, options)) is None:
        return None
    return ops.CreateMaskOp([number(size, INDEX) for size in op.sizes], type)


def _as_pieces(op: Op, options: Options) -> Rewritten:
    if options.register_bits is None and all(map(options.fits, vector_types(op))):  # the commonest case
        return None
    if (space := space_of(op)) is None or not (rank := len(space.dims)):
        return None
    tile = _tile_of(space, [1] * (rank - 1) + [_register_lanes(op, options)])
    if tile is None and rank == 1:
        return None
    return _Unrolling(op, op, space, Pieces(options)).replacement(tile or [size for size, _ in space.dims])


@rule
def elementwise_to_pieces(op: Elementwise, *, options: Options) -> Rewritten:
    """each piece of f(x, y) = f(that piece of x, that piece of y)"""
    return _as_pieces(op, options)


@rule
def access_to_pieces(op: Access, *, options: Options) -> Rewritten:
    """load(m[i, j])[r] = load(m[i + r, j]), and likewise for stores, with masks, and along a long row"""
    return _as_pieces(op, options)


@rule
def indexed_access_to_pieces(op: ops.GatherOp | ops.ScatterOp, *, options: Options) -> Rewritten:
    """each piece of gather(m, offsets) = gather(m, that piece of the offsets), and likewise for scatter"""
    return _as_pieces(op, options)


@rule
def reduction_to_pieces(op: ops.ReductionOp, *, options: Options) -> Rewritten:
    """reduce(x ++ y, acc) = reduce(y, reduce(x, acc))"""
    return _as_pieces(op, options)
