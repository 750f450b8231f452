"""The simplifier, which works on canonical IR, one block at a time."""

from collections.abc import Callable, Iterator

from xdsl.ir import Block, Operation

from vecdialect.analysis.provenance import is_traceable
from vecdialect.ir.internals import blocks_in, ops_in, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.rewriting import Rewriter
from vecdialect.semantics.core.table import moves_lanes
from vecdialect.simplify.components import Component, connected_groups
from vecdialect.simplify.elementwise import is_lanewise, move_across_groups
from vecdialect.simplify.rebuilding import simplify_component
from vecdialect.simplify.tidying import Touched, hoist_constants, reuse_equal_ops

_ROUNDS = 8
"""How often moves across elementwise ops may open the way to more."""


def simplify(root: Operation, rewriter: Rewriter) -> None:
    """Make the data movement inside `root` cheaper."""
    with bulk_work(), rewriter.active(), Touched(rewriter) as touched:
        for block in [block for op in walk(root) for region in op.regions for block in blocks_in(region)]:
            if any(map(moves_lanes, ops_in(block))):
                _simplify_block(block, touched, rewriter)
        hoist_constants(root, rewriter)


def _simplify_block(block: Block, touched: Touched, rewriter: Rewriter) -> None:
    recent: set[Operation] | None = None

    def groups(belongs: Callable[[Operation], bool]) -> Iterator[Component]:
        """After the first round, only those that have changed. An earlier group may have emptied one."""
        members = [op for op in ops_in(block) if belongs(op) and rewriter.guard.admits(op)]
        for group in connected_groups(members):
            if recent is None or not recent.isdisjoint(group):
                yield {op: None for op in group if op.parent is not None}

    for _ in range(_ROUNDS):
        for component in groups(is_traceable):
            simplify_component(component, rewriter)
        changed = touched.settle()
        recent = None if recent is None else recent | changed
        waiting = move_across_groups(groups(is_lanewise), rewriter)
        if not (recent := touched.settle()):
            break
        recent.update(waiting)
    reuse_equal_ops(block, rewriter)
