"""A driver for lowering: one sweep, in which each op is finished before any op that uses it is looked at."""

from xdsl.ir import Operation

from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import is_unused, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import is_graph
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.guard import unordered_ops
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule_set import RuleSet


class _NewOps(Listener):
    def __init__(self) -> None:
        self.ops: list[Operation] = []

    def inserted(self, op: Operation) -> None:
        self.ops.append(op)


def rewrite_in_order(root: Operation, rules: RuleSet, rewriter: Rewriter, *, keep_dead: bool = False) -> None:
    """What a rule builds is rewritten next, first to last. Then dead ops go. The rules must not cycle."""
    pending, new = list(walk(root))[::-1], _NewOps()
    for region in (region for op in pending for region in op.regions):
        if is_graph(region) or region.first_block is not region.last_block:
            rewriter.guard.cyclic.update(unordered_ops(region))
    rewriter.listeners.append(new)
    try:
        with bulk_work(), rewriter.active():
            while pending:
                if (op := pending.pop()).parent is not None and op is not root:
                    try_rules(op, rules, rewriter)
                    pending += reversed(new.ops)
                    new.ops.clear()
            needed: set[Operation] = set()
            for op in () if keep_dead else list(walk(root))[:0:-1]:
                if is_unused(op) and is_removable(op, needed):
                    rewriter.erase(op)
    finally:
        rewriter.listeners.remove(new)
