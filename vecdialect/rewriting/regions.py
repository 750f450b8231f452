"""Simplifies the graph of a region's blocks."""

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.definition.branching import Branch, Edge
from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import (
    blocks_in,
    defining_op,
    erase_arguments,
    operands_of,
    ops_in,
    successors_of,
    walk,
)
from vecdialect.rewriting.rewriter import Rewriter


class BlockOrder:
    """Tells forward edges from those that close a loop.

    A loop that a folded branch has cut off stays until the next sweep. Its header then has one predecessor,
    and joining the two would make ops feed themselves.
    """

    def __init__(self, rewriter: Rewriter) -> None:
        self._ranks: dict[Region, dict[Block, int]] = {}

    def is_forward(self, source: Block, target: Block) -> bool:
        region = source.parent
        assert region is not None
        if region not in self._ranks:
            self._ranks[region] = {block: rank for rank, block in enumerate(reachable_blocks(region))}
        ranks = self._ranks[region]
        return source in ranks and ranks[source] < ranks.get(target, -1)

    def forget(self, region: Region) -> None:
        self._ranks.pop(region, None)


def erase_unreachable_blocks(region: Region, rewriter: Rewriter) -> bool:
    reached = set(reachable_blocks(region))
    dead = [block for block in blocks_in(region) if block not in reached]
    for block in dead:
        for op in reversed(ops_in(block)):
            rewriter.erase(op)
    for block in dead:
        region.detach_block(block)
    return bool(dead)


def _live_values(region: Region, ops: list[Operation]) -> set[SSAValue]:
    """The values that some effect or choice depends on. Passing a value to a block is not yet a use of it."""
    pending: list[SSAValue] = []
    passed: dict[SSAValue, list[SSAValue]] = {}
    for op in ops:
        if isinstance(op, Branch):
            pairs = [pair for block, values in op.edges for pair in zip(block.args, values)]
            for argument, value in pairs:
                passed.setdefault(argument, []).append(value)
            pending += operands_of(op)[: len(op.operands) - len(pairs)]
        elif not is_removable(op):
            pending += [value for inner in walk(op) for value in operands_of(inner)]
            pending += [argument for block in successors_of(op) for argument in block.args]
    live: set[SSAValue] = set()
    while pending:
        if (value := pending.pop()) not in live:
            live.add(value)
            pending += passed.get(value, ())
            if (op := defining_op(value)) is not None and op.parent_region() is region:
                pending += [used for inner in walk(op) for used in operands_of(inner)]
    return live


def _erase_dead_arguments(region: Region, rewriter: Rewriter) -> bool:
    """Erase the block arguments that at most feed each other, with the ops between them."""
    blocks = blocks_in(region)
    ops = [op for block in blocks for op in ops_in(block)]
    live = _live_values(region, ops)
    dead = {argument for block in blocks[1:] for argument in block.args if argument not in live}
    if not dead:
        return False
    for op in ops:
        if isinstance(op, Branch):
            edges = [Edge(to, [v for a, v in zip(to.args, values) if a in live]) for to, values in op.edges]
            rewriter.replace(op, op.with_edges(edges))
        elif live.isdisjoint(op.results) and is_removable(op):
            rewriter.erase(op)
    for block in blocks[1:]:
        erase_arguments(block, dead)
    return True


def simplify_region(region: Region, rewriter: Rewriter) -> bool:
    rewriter.service(BlockOrder).forget(region)
    return erase_unreachable_blocks(region, rewriter) | _erase_dead_arguments(region, rewriter)
