"""Our rules as one xDSL pattern, which xDSL's `CanonicalizePass` finds on each of our ops."""

from typing import cast

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from vecdialect.ir.internals import walk
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.guard import unordered_ops
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rules.canonical import canonical_rules, new_rewriter


class _Relay(Listener):
    def __init__(self, host: PatternRewriter) -> None:
        self.host = host

    def inserted(self, op: Operation) -> None:
        self.host.handle_operation_insertion(op)

    def changed(self, op: Operation) -> None:
        self.host.handle_operation_modification(op)

    def erasing(self, op: Operation) -> None:
        self.host.handle_operation_removal(op)


def _prepare(root: Operation) -> set[Operation]:
    """Load the rules for `root`, and return the ops that they must leave alone."""
    canonical_rules().meet(set(map(type, walk(root))))
    return {op for owner in walk(root) for region in owner.regions for op in unordered_ops(region)}


class CanonicalRules(RewritePattern):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        sweep = vars(rewriter)  # xDSL makes one `PatternRewriter` for each sweep over the module
        if __name__ not in sweep:
            sweep[__name__] = _prepare(cast(Operation, op.get_toplevel_object()))
        # Other patterns edit the IR unseen between two calls, so no index may outlive this one.
        ours = new_rewriter(listeners=[_Relay(rewriter)])
        ours.guard.cyclic = sweep[__name__]
        with ours.active():
            if try_rules(op, canonical_rules(), ours) is not None:
                rewriter.has_done_action = True
