"""Simplifies the graph of a region's blocks."""

from xdsl.ir import Region

from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import blocks_in, ops_in
from vecdialect.rewriting.rewriter import Rewriter


def erase_unreachable_blocks(region: Region, rewriter: Rewriter) -> bool:
    reached = set(reachable_blocks(region))
    dead = [block for block in blocks_in(region) if block not in reached]
    for block in dead:
        for op in reversed(ops_in(block)):
            rewriter.erase(op)
    for block in dead:
        region.detach_block(block)
    return bool(dead)


def simplify_region(region: Region, rewriter: Rewriter) -> bool:
    return erase_unreachable_blocks(region, rewriter)
