"""Keeps large vectors in tensors, or in `buffers`, and works on them in loops.

As straight-line code on rows, one op on 16,384 lanes takes LLVM from seconds to minutes. So each op becomes
a loop between two bridges: `write(v)` makes a tensor of an operand, and `read(t)` a vector of the result.
Functions and control flow get the same bridges. Then `write(read(t)) = t` removes all that meet, and those
that are left serve the ops that have no loop here.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from types import UnionType
from typing import Any, cast

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import Rewriter as StockRewriter

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.traits import PassesValuesOn
from vecdialect.dialects import arith, func, ub
from vecdialect.ir.internals import defining_op, is_unused, successors_of, walk
from vecdialect.ir.structure import is_masked, trait_of
from vecdialect.ir.types import element_of, is_scalable
from vecdialect.lowering.large_vectors import computing, memory, movement
from vecdialect.lowering.large_vectors.buffers import Buffers, BufferTiles
from vecdialect.lowering.large_vectors.tiles import Tiles, tensor_for
from vecdialect.lowering.legality import has_large_vector, is_compilable, is_large, is_number
from vecdialect.lowering.vector import stages
from vecdialect.lowering.vector.options import Options, vector_types
from vecdialect.ops.transfer import TransferOp
from vecdialect.rewriting.builder import Values
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter

Loop = Callable[[Tiles, Any], Values | None]
"""Builds an op's results. One that declines has built nothing."""

_LOOPS: dict[type[Operation] | UnionType, Loop] = {
    Elementwise: computing.elementwise,
    arith.ConstantOp: computing.constant,
    ub.PoisonOp: computing.poison,
    ops.StepOp: computing.step,
    ops.CreateMaskOp | ops.ConstantMaskOp: computing.box_mask,
    ops.BitcastOp: computing.bitcast,
    ops.OuterProductOp: computing.outer_product,
    ops.ReductionOp: computing.reduction,
    ops.MultiReductionOp: computing.multi_reduction,
    ops.ScanOp: computing.scan,
    ops.ExtractOp: movement.extract,
    ops.InsertOp: movement.insert,
    ops.ExtractStridedSliceOp: movement.extract_slice,
    ops.InsertStridedSliceOp: movement.insert_slice,
    ops.TransposeOp: movement.transpose,
    ops.BroadcastOp: movement.broadcast,
    ops.ShapeCastOp: movement.shape_cast,
    ops.InterleaveOp: movement.interleave,
    ops.DeinterleaveOp: movement.deinterleave,
    ops.ShuffleOp: movement.by_table,
    ops.FromElementsOp: movement.from_elements,
    ops.ToElementsOp: movement.to_elements,
    memory.Consecutive | memory.Packed: memory.consecutive,
    memory.Indexed: memory.indexed,
    TransferOp: memory.transfer,
}


@cache
def _loop_for(kind: type[Operation]) -> Loop | None:
    return next((loop for kinds, loop in _LOOPS.items() if issubclass(kind, kinds)), None)


def keep_in_buffers(root: Operation, options: Options, rewriter: Rewriter) -> set[Operation]:
    """Give a loop to each op with a vector of too many pieces. Returns the bridges that are left."""
    buffers = Buffers(options.needs_loop)

    def stays_whole(op: Operation) -> bool:
        """These cost nothing, unless their operand is in a buffer."""
        is_cut = isinstance(op, ops.ExtractOp | ops.InsertOp) and op.constant_position is not None
        is_free = is_cut or isinstance(op, ops.ShapeCastOp | arith.ConstantOp | ub.PoisonOp)
        return is_free and not any(buffers.at_hand(operand, op) for operand in op.operands)

    @rule
    def large_op_to_loop(op: Operation) -> Rewritten:
        """op(v) = load(a loop of op over the tiles of a buffer that holds v)"""
        types, loop = vector_types(op), _loop_for(type(op))
        if loop is None or not options.has_large_vector(op) or any(map(is_scalable, types)):
            return None
        if op in buffers.bridges or stays_whole(op) or not all(is_number(element_of(t)) for t in types):
            return None
        b = BufferTiles(op, buffers)
        return None if (results := loop(b, op)) is None else b.replacement(*results)

    # The loop of a transpose is a permuted read, which may be small, and must not become a transpose again.
    only_large = replace(options, admits=options.has_large_vector)
    ahead = [*options.given_to(stages.AHEAD_OF_LOOPS), *only_large.given_to(stages.PERMUTED_TRANSFERS)]
    rewrite_in_order(root, RuleSet([large_op_to_loop, *ahead]), rewriter)
    buffers.free(rewriter)
    return buffers.bridges


def keep_in_tensors(module: Operation, listeners: Iterable[Listener]) -> None:
    bridges: set[Operation] = set()

    @rule
    def large_op_to_loop(op: Operation) -> Rewritten:
        """op(v) = read(a loop of op over the tiles of write(v))"""
        b, loop = Tiles(op, bridges), _loop_for(type(op))
        results = loop(b, op) if loop else None
        return None if results is None else b.replacement(*results)

    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    rewrite(module, RuleSet(stages.NATIVE.given_to(stages.AHEAD_OF_LOOPS)), rewriter, max_iterations=1)
    # The second round is for the transfers that the first has made.
    for _ in range(2):
        for op in [op for op in walk(module) if op not in bridges and has_large_vector(op)]:
            if is_compilable(op) and not is_masked(op) and (result := large_op_to_loop(op)) is not None:
                rewriter.apply(large_op_to_loop, op, (), result)
    # Types change one at a time, so the IR is not fit for listeners until all have.
    unheard = new_rewriter(fold_0d=True)
    for op in list(walk(module)):
        _carry_tensors(op, bridges, unheard)
    _cancel_bridges([op for op in walk(module) if op in bridges], bridges, unheard)


def _carried(type: Attribute) -> Attribute:
    if isinstance(type, FunctionType):
        return FunctionType.from_lists(list(map(_carried, type.inputs)), list(map(_carried, type.outputs)))
    return tensor_for(type) if is_large(type) else type


def _carry_tensors(op: Operation, bridges: set[Operation], rewriter: Rewriter) -> None:
    parent, is_carrier = op.parent_op(), trait_of(type(op), PassesValuesOn)
    is_exit = op.next_op is None and parent is not None and trait_of(type(parent), PassesValuesOn)
    if (is_carrier or is_exit or successors_of(op)) and any(map(is_large, op.operand_types)):
        b = Tiles(op, bridges)
        operands = [b.stored(value) if is_large(value.type) else value for value in op.operands]
        b.finish(rewriter, operands)
        op.operands = operands
    if isinstance(op, func.FuncOp):
        op.function_type = cast(FunctionType, _carried(op.function_type))
    blocks = [block for region in op.regions for block in list(region.blocks)[0 if is_carrier else 1 :]]
    for value in (*op.results, *(argument for block in blocks for argument in block.args)):
        is_passed = is_carrier or isinstance(value.owner, Block) or isinstance(value.type, FunctionType)
        if is_passed and _carried(value.type) != value.type:
            _retype(value, bridges, rewriter)


def _retype(old: SSAValue, bridges: set[Operation], rewriter: Rewriter) -> None:
    uses = [(use.operation, use.index) for use in old.uses]
    new = StockRewriter.replace_value_with_new_type(old, _carried(old.type))
    anchor = new.owner.first_op if isinstance(new.owner, Block) else new.owner.next_op
    if is_large(old.type) and anchor is not None:
        b = Tiles(anchor, bridges)
        vector = b.loaded(new)
        b.finish(rewriter, [vector])
        for user, number in uses:
            user.operands[number] = vector


def _cancel_bridges(in_order: list[Operation], bridges: set[Operation], rewriter: Rewriter) -> None:
    for write in in_order:
        if isinstance(write, ops.TransferWriteOp):
            read, empty = defining_op(write.vector), defining_op(write.source)
            if isinstance(read, ops.TransferReadOp) and read in bridges and empty is not None:
                rewriter.replace(write, read.source)
                rewriter.erase(empty)
    for read in in_order:
        if isinstance(read, ops.TransferReadOp) and is_unused(read):
            rewriter.erase(read)
