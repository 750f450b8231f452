"""What rebuilding leaves to do: constants to fold and hoist, and ops that stand twice."""

from collections.abc import Hashable

from xdsl.ir import Operation

from vecdialect.ir.constants import ints
from vecdialect.ir.internals import defining_op, operands_of, walk
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import dims_of
from vecdialect.lanes.provenance import is_traceable
from vecdialect.lanes.webs import erase_unused
from vecdialect.rewriting import Rewriter, Rewritten, constant_of, rule
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.hoisting import ConstantPool
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules import constants

_FOLDS = RuleSet(rules_in(constants))


@rule
def reuse_equal_lanes(op: Operation) -> Rewritten:
    """An op that moves lanes gives what an equal one earlier in its block gave."""


def tidy(root: Operation, rewriter: Rewriter) -> None:
    """The canonical rules would do this too, but some of them also split an op in two."""
    earlier: dict[Hashable, Operation] = {}
    for op in list(walk(root)):
        if op.parent is not None and is_traceable(op) and not op.attributes and not _fold(op, rewriter):
            first = earlier.setdefault(_key(op), op)
            if first is not op and first.parent is not None:
                rewriter.apply(reuse_equal_lanes, op, (first,), first.results)
    pool = ConstantPool(root, rewriter)
    for op in [op for op in walk(root) if structure_of(type(op)).constant and op is not root]:
        pool.keep(op)


def _fold(op: Operation, rewriter: Rewriter) -> bool:
    operands = operands_of(op)
    if constant_of(operands[0]) is None or try_rules(op, _FOLDS, rewriter) is None:
        return False
    erase_unused(map(defining_op, operands), rewriter)
    return True


def _key(op: Operation) -> Hashable:
    numbers = sorted((name, ints(value)) for name, value in op.properties.items())
    return op.parent, type(op), dims_of(op.results[0].type), *operands_of(op), *numbers
