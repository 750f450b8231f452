"""Defines `pack`, `unpack` and `softmax` by simpler ops. Both engines run these in their place."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise

from xdsl.dialects.builtin import TensorType
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.definition.op import ValueLike
from vecdialect.definition.slicing import Index
from vecdialect.dialects import arith, func, linalg, tensor
from vecdialect.dialects import math as functions
from vecdialect.dialects.linalg.structured import maps_of
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import link
from vecdialect.ir.types import DYNAMIC, element_of, is_float, is_memref, rank_of, shape_of
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener, detached
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.shaped import cast_if_needed


def _type_of(like: SSAValue, sizes: Sequence[Index]) -> TensorType:
    return TensorType(element_of(like.type), [size if isinstance(size, int) else DYNAMIC for size in sizes])


def empty_like(b: Builder, like: SSAValue, sizes: Sequence[Index]) -> SSAValue:
    if is_memref(like.type):
        return b.scratch(element_of(like.type), sizes)
    return b.placed(
        tensor.EmptyOp(_type_of(like, sizes), [size for size in sizes if not isinstance(size, int)])
    )


class _Tiling:
    """The tensor midway between the two sides of an op, where each tile's dimension follows its outer one."""

    def __init__(self, b: Builder, op: linalg.Relayout) -> None:
        plain, packed = op.sides
        rank, tiles = rank_of(plain.type), op.tiles
        starts = list(accumulate((1 + (dim in tiles) for dim in range(rank)), initial=0))
        self.groups = [list(range(start, stop)) for start, stop in pairwise(starts)]
        """Which of its dimensions make up each unpacked one."""
        self.places = [starts[dim] for dim in op.outer_order] + [starts[dim] + 1 for dim in tiles]
        """Where it has each packed dimension."""
        sizes = [b.size(packed, dim) for dim in range(rank)] + list(tiles.values())
        self.sizes = [size for _, size in sorted(zip(self.places, sizes))]


@rule
def decompose_pack(op: linalg.PackOp) -> Rewritten:
    """pack(t) = transpose(expand_shape(pad(t)))"""
    if element_of(op.source.type) != element_of(op.dest.type):
        return None
    b, whole = Builder(op), op.source
    tiling = _Tiling(b, op)
    spans = [[tiling.sizes[dim] for dim in group] for group in tiling.groups]
    sizes = [b.mul(*span) if span[1:] else span[0] for span in spans]
    if op.padding_value is not None:
        high = [b.sub(size, b.size(whole, dim)) if dim in op.tiles else 0 for dim, size in enumerate(sizes)]
        whole = tensor.PadOp(whole, [0] * len(high), high, [tensor.YieldOp(op.padding_value)]).result
    whole = cast_if_needed(tensor.CastOp, whole, _type_of(whole, sizes))
    tiled = tensor.ExpandShapeOp(whole, tiling.groups, tiling.sizes) if op.tiles else whole
    return b.replacement(linalg.TransposeOp(tiled, op.dest, tiling.places))


@rule
def decompose_unpack(op: linalg.UnPackOp) -> Rewritten:
    """unpack(t) = extract_slice(collapse_shape(transpose(t)))"""
    if element_of(op.source.type) != element_of(op.dest.type):
        return None
    b = Builder(op)
    tiling, rank = _Tiling(b, op), rank_of(op.dest.type)
    order = sorted(range(len(tiling.places)), key=tiling.places.__getitem__)
    tiled = linalg.TransposeOp(op.source, empty_like(b, op.source, tiling.sizes), order)
    whole = tensor.CollapseShapeOp(tiled, tiling.groups) if op.tiles else tiled
    if whole.results[0].type == op.dest.type and DYNAMIC not in shape_of(op.dest.type):
        return b.replacement(whole)
    return b.replacement(tensor.ExtractSliceOp(whole, [0] * rank, b.sizes(op.dest), [1] * rank, op.dest.type))


@rule
def decompose_softmax(op: linalg.SoftmaxOp) -> Rewritten:
    """softmax(x) = e / sum(e), where e = exp(x - max(x))"""
    element = element_of(op.input.type)
    if not is_float(element) or is_memref(op.input.type) != is_memref(op.output.type):
        return None
    b, loops = Builder(op), range(rank_of(op.input.type))
    kept = [loop for loop in loops if loop != op.dimension.value.data]

    def generic(body: Callable[[Values], ValueLike], *operands: SSAValue) -> SSAValue:
        """An operand of lower rank has one element for each row."""
        axes = [loops if len(shape_of(value.type)) == len(loops) else kept for value in operands]
        kinds = [IteratorType.PARALLEL if loop in axes[-1] else IteratorType.REDUCTION for loop in loops]
        block, maps = Block(arg_types=[element] * len(operands)), [m.data for m in maps_of(axes, len(loops))]
        for step in detached([linalg.YieldOp(body(block.args))]):
            link(step, block)
        return written(linalg.GenericOp(operands[:-1], operands[-1:], block, maps, kinds))

    def written(new: Operation) -> SSAValue:
        return (b.emit(new).results or new.operands)[-1]

    def for_each_row(start: float) -> SSAValue:
        rows = empty_like(b, op.input, [b.size(op.input, dim) for dim in kept])
        return written(linalg.FillOp(b.constant(start, element), rows))

    largest = generic(lambda x: arith.MaxnumfOp(x[0], x[1]), op.input, for_each_row(-math.nan))
    powers = generic(lambda x: functions.ExpOp(arith.SubfOp(x[0], x[1])), op.input, largest, op.output)
    total = generic(lambda x: arith.AddfOp(x[0], x[1]), powers, for_each_row(0))
    result = generic(lambda x: arith.DivfOp(x[0], x[1]), powers, total, powers)
    return b.replacement(*[result] * len(op.results))


def decompose(root: Operation, listeners: Iterable[Listener] = ()) -> None:
    """An op on types that it is not defined for stays."""
    rules = RuleSet([decompose_pack, decompose_unpack, decompose_softmax])
    rewrite_in_order(root, rules, new_rewriter(fold_0d=True, listeners=listeners), keep_dead=True)


def as_function(op: Operation) -> func.FuncOp | None:
    """The decomposition of `op`, as a function of its operands."""
    block = Block(arg_types=op.operand_types)
    link(twin := op.clone(), block)
    twin.operands = block.args
    inherit_location(twin, op)
    link(func.ReturnOp(*twin.results), block)
    decompose(function := func.FuncOp(op.name, op.operand_types, op.result_types, Region(block)))
    return function if twin.parent is None else None
