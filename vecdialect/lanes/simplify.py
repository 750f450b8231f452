"""The simplifier, which works on canonical IR."""

from collections.abc import Callable, Iterator

from xdsl.ir import Operation

from vecdialect.ir.internals import blocks_in, ops_in, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.lanes.elementwise import is_lanewise, move_across_groups
from vecdialect.lanes.provenance import is_traceable
from vecdialect.lanes.rebuilding import simplify_web
from vecdialect.lanes.tidying import tidy
from vecdialect.lanes.webs import Web, connected_groups
from vecdialect.rewriting import Rewriter

_ROUNDS = 4
"""How often moves across elementwise ops may open the way to more."""


def simplify(root: Operation, rewriter: Rewriter, canonicalize: Callable[[], object]) -> None:
    """Make the data movement inside `root` cheaper. `canonicalize` must use the same rewriter."""
    canonicalize()
    with bulk_work(), rewriter.active():
        _rebuild_webs(root, rewriter)
        for _ in range(_ROUNDS):
            if not move_across_groups(_groups(root, is_lanewise, rewriter), rewriter):
                break
            canonicalize()
            _rebuild_webs(root, rewriter)
        tidy(root, rewriter)


def _rebuild_webs(root: Operation, rewriter: Rewriter) -> None:
    for web in _groups(root, is_traceable, rewriter):
        simplify_web(web, rewriter)


def _groups(root: Operation, belongs: Callable[[Operation], bool], rewriter: Rewriter) -> Iterator[Web]:
    """The connected groups of such ops in each block, less those that have been erased meanwhile."""
    blocks = [block for op in walk(root) for region in op.regions for block in blocks_in(region)]
    for block in blocks:
        for group in connected_groups(
            op for op in ops_in(block) if belongs(op) and rewriter.guard.admits(op)
        ):
            if alive := {op: None for op in group if op.parent is not None}:
                yield alive
