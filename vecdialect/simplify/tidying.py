"""What rebuilding leaves to do. Canonicalization would do most of it, but it also splits some ops in two."""

from collections.abc import Hashable
from typing import Self

from xdsl.ir import Block, Operation

from vecdialect.analysis.provenance import is_traceable
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import defining_op, operands_of, ops_in, walk
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import dims_of
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.hoisting import ConstantPool
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules import broadcast, constants, shape_cast, transpose
from vecdialect.semantics.core.table import moves_lanes
from vecdialect.simplify.components import erase_unused

# None of these leaves more ops than it found.
_MERGES = RuleSet(rules_in(constants, broadcast, shape_cast, transpose))


class Touched(Listener):
    """Collects the ops that are new or have changed, while it is entered."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._ops: dict[Operation, None] = {}

    def __enter__(self) -> Self:
        self._rewriter.listeners.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._rewriter.listeners.remove(self)

    def inserted(self, op: Operation) -> None:
        self._ops[op] = None

    changed = inserted

    def settle(self) -> set[Operation]:
        """Fold constants and merge moves among the collected ops, then return and forget them."""
        seen: set[Operation] = set()
        while self._ops:
            op, _ = self._ops.popitem()
            seen.add(op)
            if op.parent is not None:
                operands = operands_of(op)
                if try_rules(op, _MERGES, self._rewriter) is not None:
                    erase_unused(map(defining_op, operands), self._rewriter)
                else:
                    erase_unused([op], self._rewriter)
        return seen


@rule
def reuse_equal_lanes(op: Operation) -> Rewritten:
    """An op that moves lanes gives what an equal one earlier in its block gave."""


def reuse_equal_ops(block: Block, rewriter: Rewriter) -> None:
    earlier: dict[Hashable, Operation] = {}
    for op in ops_in(block):
        may_have_twin = moves_lanes(op) and operands_of(op)[0].has_more_than_one_use()
        if may_have_twin and not op.attributes and is_traceable(op):
            numbers = sorted([(name, ints(value)) for name, value in op.properties.items()])
            key = type(op), dims_of(op.results[0].type), *operands_of(op), *numbers
            if (first := earlier.setdefault(key, op)) is not op:
                rewriter.apply(reuse_equal_lanes, op, (first,), first.results)


def hoist_constants(root: Operation, rewriter: Rewriter) -> None:
    pool = ConstantPool(root, rewriter)
    for op in [op for op in walk(root) if structure_of(type(op)).constant and op is not root]:
        pool.keep(op)
