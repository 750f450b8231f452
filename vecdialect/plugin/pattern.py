"""Our rules as one xDSL pattern, which xDSL's `CanonicalizePass` finds on each of our ops."""

from typing import cast
from weakref import WeakKeyDictionary

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from vecdialect.canonical import canonical_rules, new_rewriter
from vecdialect.dialects import adopt
from vecdialect.ir.internals import walk
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.guard import unordered_ops
from vecdialect.rewriting.rewriter import Listener

_cyclic = WeakKeyDictionary[PatternRewriter, set[Operation]]()
"""xDSL makes one `PatternRewriter` for each sweep over the module."""


class _Relay(Listener):
    def __init__(self, host: PatternRewriter) -> None:
        self.host = host

    def inserted(self, op: Operation) -> None:
        self.host.handle_operation_insertion(op)

    def changed(self, op: Operation) -> None:
        self.host.handle_operation_modification(op)

    def erasing(self, op: Operation) -> None:
        self.host.handle_operation_removal(op)


class CanonicalRules(RewritePattern):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        rules = canonical_rules()
        if rewriter not in _cyclic:
            root = cast(Operation, op.get_toplevel_object())
            adopt(root)
            rules.meet(set(map(type, walk(root))))
            _cyclic[rewriter] = {
                cyclic for owner in walk(root) for region in owner.regions for cyclic in unordered_ops(region)
            }
        # Other patterns edit the IR unseen between two calls, so no index may outlive this one.
        ours = new_rewriter(listeners=[_Relay(rewriter)])
        ours.guard.cyclic = _cyclic[rewriter]
        with ours.active():
            if try_rules(op, rules, ours) is not None:
                rewriter.has_done_action = True
