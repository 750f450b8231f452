"""Applies rules until none fires, visiting ops in the order that MLIR's greedy driver does."""

from collections import deque
from itertools import count

from xdsl.ir import Operation, OpResult, Region, SSAValue

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import (
    blocks_in,
    children_of,
    is_unused,
    is_wide,
    operands_of,
    ops_in,
    parent_of,
    previous_op,
    results_of,
    users_of,
)
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import is_graph, is_masked, structure_of
from vecdialect.rewriting.guard import unordered_ops
from vecdialect.rewriting.hoisting import ConstantPool
from vecdialect.rewriting.regions import erase_unreachable_blocks, simplify_region
from vecdialect.rewriting.rewriter import Listener, Rewrite, Rewriter
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet

# An op that a rule builds is one generation younger than the rule's root. No line of descent is longer
# than this in a set of rules that terminates, however many ops a rule has to look through one by one.
_GENERATIONS = 1000
_GENERATIONS_PER_OP = 4


def rewrite(root: Operation, rules: RuleSet, rewriter: Rewriter, *, max_iterations: int = 10) -> bool:
    """Rewrite everything inside `root`, and return whether a fixed point was reached.

    Each iteration hoists constants, drains a worklist, removing dead ops, and simplifies control flow. The
    first visits every op, and the others only those where a rule may have come to apply. A negative
    `max_iterations` sets no limit.
    """
    with bulk_work(), rewriter.active():
        parts = _independent_parts(root, rules)
        settled = [_Driver(part, rules, rewriter).run(max_iterations) for part in parts]
    return all(settled)


def _independent_parts(root: Operation, rules: RuleSet) -> list[Operation]:
    """The functions of a module, if no rule crosses between them. One at a time stays in the CPU's cache."""
    if rules.given or not structure_of(type(root)).symbol_table:
        return [root]
    children = children_of(root)
    for op in children:
        structure = structure_of(type(op))
        if not structure.symbol or (op.regions and not structure.isolated) or rules.candidates(op).rules:
            return [root]
    return [op for op in children if op.regions] or [root]


def try_rules(op: Operation, rules: RuleSet, rewriter: Rewriter) -> Rule | None:
    """Apply the first rule that fires on `op`, and return it. The rewriter must be active."""
    return _first_to_fire(op, rules.candidates(op).rules, rewriter)


def _first_to_fire(op: Operation, rules: list[Rule], rewriter: Rewriter) -> Rule | None:
    guard = rewriter.guard
    refusals = guard.refusals
    if previous_op(op) is None and is_masked(op):  # the first test saves most ops a call
        rules = [rule for rule in rules if rule.under_mask]
    for rule in rules:
        function = rule.function
        if not rule.producers:
            arguments, result = (), function(op)
        elif (arguments := rule.match(op)) is not None:
            result = function(op, *arguments)
        else:
            continue
        if result is not None and rewriter.apply(rule, op, arguments, result):
            return rule
        if guard.refusals != refusals:
            refusals = guard.refusals
            for listener in rewriter.listeners:
                listener.held_back(rule, op)
    return None


def _downstream(ops: list[Operation]) -> set[Operation]:
    """`ops` and all that they feed, however far down."""
    found, pending = set(ops), ops.copy()
    while pending:
        for result in pending.pop().results:
            users = set(users_of(result)) - found
            found |= users
            pending += users
    return found


class _Driver(Listener):
    """A local rule can come to apply only downstream of a change. Any other is tried in each iteration.

    Ops are visited from the top, so most changes are ahead of all that they feed, and need no second visit.
    """

    def __init__(self, root: Operation, rules: RuleSet, rewriter: Rewriter) -> None:
        self.root, self.rules, self.rewriter = root, rules, rewriter
        self.worklist: dict[Operation, bool] = {}
        """A stack without duplicates. True marks an op whose users are all further down the stack."""
        self.deferred: dict[Operation, bool] = {}
        """Ops that wait until the worklist is empty, since a visit costs their size and a change does not."""
        self.changed_late: list[Operation] = []
        """Ops that changed when some op that they feed may have had its visit."""
        self.watched: set[Operation] = set()
        """Ops on which the outcome of a visit depends on more than what feeds them."""
        self.needed: set[Operation] = set()
        """Ops that were found in this iteration to hold an effect."""
        self.released: list[SSAValue] = []
        """Values that lost a use in this visit."""
        self.edited_by: set[Rule] = set()
        """The rules that made an edit in this iteration, which may drop uses without a word."""
        self.ops: list[Operation] = []
        """All that were inside the root when it was last prepared, in order, then those inserted since."""
        self.is_prepared = False
        """Whether to prepare again would find nothing: no branches, cycles, new constants or new regions."""
        self.new_ops: list[Operation] = []
        self.branching: list[Region] = []
        self.generations: dict[Operation, int] = {}
        self.budget = 0
        self.recent: deque[Rule] = deque(maxlen=64)

    def run(self, max_iterations: int) -> bool:
        """Returns whether a fixed point was reached."""
        self.rewriter.listeners.append(self)
        try:
            return not all(self.iterate() for _ in (count() if max_iterations < 0 else range(max_iterations)))
        finally:
            self.rewriter.listeners.remove(self)

    def iterate(self) -> bool:
        """One iteration. Returns whether it changed anything."""
        ops = self.ops if self.is_prepared and not self.edited_by else self._prepare()
        # What else an edit does is known only of the built-in rules.
        sweeps = not self.budget or not all(map(self.rules.is_built_in, self.edited_by))
        if sweeps:
            self.rules.meet(set(map(type, ops)))
            self.budget = self.budget or _GENERATIONS + _GENERATIONS_PER_OP * len(ops)
        else:
            ops = self._affected(ops)
        # The blocks of a region may stand in any order, so there a use can come before its definition.
        self.worklist, self.deferred = dict.fromkeys(reversed(ops), sweeps and not self.branching), {}
        self.changed_late, self.released = list(self.rewriter.guard.cyclic), []
        self.watched, self.needed, self.edited_by = set(), set(), set()
        changed = False
        while self.worklist:
            changed |= self._drain()
            self.worklist, self.deferred = self.deferred, {}
        for region in self.branching:
            if self.root.is_ancestor(region):
                changed |= simplify_region(region, self.rewriter)
        return changed

    def _prepare(self) -> list[Operation]:
        """Hoist constants and erase unreachable blocks. Returns the ops that are left, in order."""
        self.ops, self.branching = [], []
        self.rewriter.guard.cyclic.clear()
        self._collect(self.root, ConstantPool(self.root, self.rewriter))
        self.is_prepared = not self.branching and not self.rewriter.guard.cyclic
        return self.ops

    def _affected(self, ops: list[Operation]) -> list[Operation]:
        """Those of `ops` whose visit may go otherwise than it last did."""
        self._revisit_released()
        affected = _downstream(self.changed_late).union(self.watched, self.worklist, self.deferred)
        if self.edited_by:
            affected.update(filter(is_unused, filter(results_of, ops)))
        return list(filter(affected.__contains__, ops))

    def _collect(self, owner: Operation, constants: ConstantPool) -> None:
        for region in owner.regions:
            if len(blocks := blocks_in(region)) > 1:
                erase_unreachable_blocks(region, self.rewriter)
                blocks = blocks_in(region)
                self.branching.append(region)
            elif is_graph(region):
                self.rewriter.guard.cyclic.update(unordered_ops(region))
            for block in blocks:
                for op in ops_in(block):
                    if not structure_of(type(op)).pooled or constants.keep(op):
                        self.ops.append(op)
                        if op.regions:
                            self._collect(op, constants)

    def _drain(self) -> bool:
        worklist, rewriter, candidates_of = self.worklist, self.rewriter, self.rules.candidates
        changed = False
        while worklist:
            op, _ = worklist.popitem()
            if op.parent is None:
                continue
            if is_unused(op) and is_removable(op, self.needed):
                rewriter.erase(op)
            else:
                candidates = candidates_of(op)
                if op.regions or not candidates.all_local:
                    self.watched.add(op)
                rule = _first_to_fire(op, candidates.rules, rewriter) if candidates.rules else None
                if rule is None:
                    continue
                self._fired(rule, op)
            self._revisit_released()
            changed = True
        return changed

    def _fired(self, rule: Rule, op: Operation) -> None:
        self.recent.append(rule)
        if op.parent is not None:
            self.inserted(op)
        generation = self.generations.pop(op, 0) + 1
        for new in self.new_ops:
            self.generations[new] = generation
        self.new_ops.clear()
        if generation > self.budget:
            names = ", ".join(sorted({rule.name for rule in self.recent}))
            raise LocatedError(f"rewriting does not end: these rules keep firing: {names}", op)

    def _revisit_released(self) -> None:
        """What is left with no use may be dead, and with one, may fit a rule that wants a single use."""
        for value in self.released:
            if type(value) is OpResult and (
                value.first_use is None or (value.op in self.watched and value.has_one_use())
            ):
                self._revisit(value.op)
        self.released.clear()

    def _revisit(self, op: Operation) -> None:
        (self.deferred if is_wide(op) else self.worklist).setdefault(op, False)

    def before(self, rewrite: Rewrite) -> None:
        if rewrite.edit is not None:
            self.edited_by.add(rewrite.rule)

    def inserted(self, op: Operation) -> None:
        self.rules.meet([type(op)])
        if op.regions or structure_of(type(op)).pooled:
            self.is_prepared = False
        self.ops.append(op)
        self.new_ops.append(op)
        self.worklist.setdefault(op, False)

    def changed(self, op: Operation) -> None:
        if not self.worklist.get(op):
            self.changed_late.append(op)
            self._revisit(op)
        self._body_changed(op)

    def erasing(self, op: Operation) -> None:
        self.released += operands_of(op)
        self._body_changed(op)

    def _body_changed(self, op: Operation) -> None:
        if (parent := parent_of(op)) is not None and parent is not self.root:
            self.deferred[parent] = False
            self.needed.discard(parent)
