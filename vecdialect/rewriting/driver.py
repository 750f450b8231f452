"""Applies rules until none fires, visiting ops in the order that MLIR's greedy driver does."""

from collections import deque
from itertools import count

from xdsl.ir import Operation, Region

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import blocks_in, defining_op, has_few_uses, is_unused, operands_of, ops_in
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import is_graph, is_masked, structure_of
from vecdialect.rewriting.guard import unordered_ops
from vecdialect.rewriting.hoisting import ConstantPool
from vecdialect.rewriting.regions import erase_unreachable_blocks, simplify_region
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet

# An op that a rule builds is one generation younger than the rule's root. No line of descent is longer
# than this in a set of rules that terminates, however many ops a rule has to look through one by one.
_GENERATIONS = 1000
_GENERATIONS_PER_OP = 4


def rewrite(root: Operation, rules: RuleSet, rewriter: Rewriter, *, max_iterations: int = 10) -> bool:
    """Rewrite everything inside `root`, and return whether a fixed point was reached.

    Each iteration hoists constants, drains a worklist of all ops, removing dead ones, and simplifies
    control flow. A negative `max_iterations` sets no limit.
    """
    driver = _Driver(root, rules, rewriter)
    rewriter.listeners.append(driver)
    try:
        with bulk_work(), rewriter.active():
            return not all(
                driver.iterate() for _ in (count() if max_iterations < 0 else range(max_iterations))
            )
    finally:
        rewriter.listeners.remove(driver)


def try_rules(op: Operation, rules: RuleSet, rewriter: Rewriter) -> Rule | None:
    """Apply the first rule that fires on `op`, and return it. The rewriter must be active."""
    candidates, producers = rules.candidates(op)
    if not candidates:
        return None
    guard = rewriter.guard
    refusals = guard.refusals
    masked = is_masked(op)
    for rule, picks in candidates:
        if masked and not rule.under_mask:
            continue
        if picks:
            arguments = [None if pick is None else producers[pick] for pick in picks]
            result = rule.function(op, *arguments)
        else:
            arguments, result = (), rule.function(op)
        if result is not None and rewriter.apply(rule, op, arguments, result):
            return rule
        if guard.refusals != refusals:
            refusals = guard.refusals
            for listener in rewriter.listeners:
                listener.held_back(rule, op)
    return None


class _Driver(Listener):
    def __init__(self, root: Operation, rules: RuleSet, rewriter: Rewriter) -> None:
        self.root, self.rules, self.rewriter = root, rules, rewriter
        self.worklist: dict[Operation, None] = {}  # a stack without duplicates
        self.parents: dict[Operation, None] = {}
        """Ops whose body changed. They wait until it has settled, since looking at one may cost its size."""
        self.branching: list[Region] = []
        self.generations: dict[Operation, int] = {}
        self.generation = self.budget = 0
        self.recent = deque[Rule](maxlen=64)

    def iterate(self) -> bool:
        """One iteration. Returns whether it changed anything."""
        ops: list[Operation] = []
        self.branching = []
        self.rewriter.guard.cyclic.clear()
        self._collect(self.root, ops, ConstantPool(self.root, self.rewriter))
        self.rules.meet(set(map(type, ops)))
        self.budget = self.budget or _GENERATIONS + _GENERATIONS_PER_OP * len(ops)
        self.worklist, self.parents = dict.fromkeys(reversed(ops)), {}
        changed = False
        while self.worklist:
            changed |= self._drain()
            self.worklist, self.parents = self.parents, {}
        for region in self.branching:
            if self.root.is_ancestor(region):
                changed |= simplify_region(region, self.rewriter)
        return changed

    def _collect(self, owner: Operation, ops: list[Operation], constants: ConstantPool) -> None:
        for region in owner.regions:
            if region.first_block is not region.last_block:
                erase_unreachable_blocks(region, self.rewriter)
                self.branching.append(region)
            elif is_graph(region):
                self.rewriter.guard.cyclic.update(unordered_ops(region))
            for block in blocks_in(region):
                for op in ops_in(block):
                    if not structure_of(type(op)).pooled or constants.keep(op):
                        ops.append(op)
                        if op.regions:
                            self._collect(op, ops, constants)

    def _drain(self) -> bool:
        worklist, rules, rewriter, generations = self.worklist, self.rules, self.rewriter, self.generations
        changed = False
        while worklist:
            op, _ = worklist.popitem()
            if is_unused(op) and is_removable(op):
                rewriter.erase(op)
                changed = True
                continue
            self.generation = generations.get(op, 0) + 1
            if (rule := try_rules(op, rules, rewriter)) is not None:
                changed = True
                self._fired(rule, op)
        return changed

    def _fired(self, rule: Rule, op: Operation) -> None:
        self.recent.append(rule)
        if op.parent is not None:
            self.generations[op] = self.generation
            self.worklist[op] = None
        if self.generation > self.budget:
            names = ", ".join(sorted({rule.name for rule in self.recent}))
            raise LocatedError(f"rewriting does not end: these rules keep firing: {names}", op)

    def inserted(self, op: Operation) -> None:
        self.rules.meet([type(op)])
        self.generations[op] = self.generation
        self.worklist[op] = None

    def changed(self, op: Operation) -> None:
        self.worklist[op] = None
        self._body_changed(op)

    def erasing(self, op: Operation) -> None:
        self.worklist.pop(op, None)
        self.parents.pop(op, None)
        self.generations.pop(op, None)
        self._body_changed(op)
        for value in operands_of(op):
            # What is left with one use or none may now be dead, or fit a rule that wants a single use.
            if (
                (source := defining_op(value)) is not None
                and source.parent is not None
                and has_few_uses(value, op)
            ):
                self.worklist[source] = None

    def _body_changed(self, op: Operation) -> None:
        region = op.parent.parent if op.parent is not None else None
        parent = region.parent if region is not None else None
        if parent is not None and parent is not self.root and parent.parent is not None:
            self.parents[parent] = None
