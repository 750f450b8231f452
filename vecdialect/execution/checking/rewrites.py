"""`--verify-rewrites`: checks each rewrite as it is made.

The old and the new ops are run side by side on arbitrary operands. If they differ, the rule may have
relied on what feeds them, so the context widens. If they still differ and the rule could have known more,
such as what memory holds or which branch it is in, the whole function decides.
"""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.definition.conformance import check_fields
from vecdialect.definition.op import Op
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.context import CyclicError, Fragment, Mapping, RewriteContext, copy_of
from vecdialect.execution.checking.functions import compare_functions
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.same_code import is_same_code
from vecdialect.execution.checking.testing import Effort
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.ir.diagnostics import LocatedError, Origin, origin_of
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import defining_op, discard, operands_of, walk
from vecdialect.ir.structure import is_masked, structure_of
from vecdialect.ir.types import is_memref, lane_count
from vecdialect.rewriting.rewriter import Listener, Rewrite
from vecdialect.text.module_printer import to_text

MAX_CONTEXT_OPS = 500
"""A rewrite that can be judged only in a context or function of more ops than this stays unchecked."""

_EFFORT = Effort(trials=12, steps=20_000, lanes=1 << 21)
_SCALAR_EFFORT = replace(_EFFORT, trials=48)
"""A trial on a vector tries many values at once; scalars need more trials to meet as many edges."""
_MAX_SEARCHED = 4 * MAX_CONTEXT_OPS
_DEPTHS = (0, 1, 3, 12, MAX_CONTEXT_OPS)


@dataclass
class _Site:
    """A rewrite's surroundings, as the rule found them."""

    anchor: Operation
    """The root, or the `vector.mask` that holds it."""
    origin: Origin | None
    block: Block
    previous: Operation | None
    following: Operation | None
    old: Fragment | None
    uses: list[list[tuple[Operation, int]]]
    """For each result of the anchor, its users and their operand numbers."""
    function: FuncOp | None
    old_function: FuncOp | None
    touched: dict[Operation, None] = field(default_factory=dict[Operation, None])
    """The ops outside the anchor that were erased, and all that were inserted or changed."""
    inside: set[Operation] = field(default_factory=set[Operation])

    def new_ops(self) -> list[Operation] | None:
        """What stands in the anchor's place now, or None if the rewrite reached further than that."""
        ends = [op for op in (self.previous, self.following) if op is not None]
        if self.old is None or any(op.parent is not self.block for op in ends):
            return None
        ops, op = list[Operation](), self.previous.next_op if self.previous else self.block.first_op
        while op is not None and op is not self.following:
            ops.append(op)
            op = op.next_op
        near = self.inside.union(*map(walk, ops))
        near.update(user for uses in self.uses for user, _ in uses if user.parent is not None)
        return ops if near.issuperset(self.touched) and op is self.following else None


class RewriteChecker(Listener):
    """Raises a `LocatedError` that names the rule, at the first rewrite that changes what the IR computes."""

    def __init__(self) -> None:
        self.verdicts = Counter[Verdict]()
        self.unchecked = Counter[str]()
        """By rule, the rewrites on which the check was inconclusive."""
        self._site: _Site | None = None

    def before(self, rewrite: Rewrite) -> None:
        anchor = cast(Operation, rewrite.root.parent_op()) if is_masked(rewrite.root) else rewrite.root
        if _is_large(anchor):
            return
        function = _function_around(anchor)
        structure = structure_of(type(anchor))
        self._site = _Site(
            anchor,
            origin_of(rewrite.root),
            cast(Block, anchor.parent),
            anchor.prev_op,
            anchor.next_op,
            None if structure.terminator or structure.symbol else Fragment.snapshot(anchor),
            [[(use.operation, use.index) for use in result.uses] for result in anchor.results],
            function,
            # An edit may change anything, and by then it is too late to make a copy.
            _copy_function(function, {}) if rewrite.edit is not None or structure.terminator else None,
            inside=set(walk(anchor)),
        )

    def inserted(self, op: Operation) -> None:
        if self._site is not None:
            self._site.touched[op] = None

    changed = erasing = inserted

    def after(self, rewrite: Rewrite) -> None:
        site, self._site = self._site, None
        verdict = Verdict.UNKNOWN if site is None else _check(rewrite, site)
        self.verdicts[verdict] += 1
        if verdict is Verdict.UNKNOWN:
            self.unchecked[rewrite.rule.name] += 1


def _check_validity(rewrite: Rewrite, site: _Site) -> None:
    for op in site.touched:
        if op.parent is not None and isinstance(op, Op):
            try:
                check_fields(op, op.layout)
                op.check()
            except LocatedError as error:
                message = f"rule '{rewrite.rule.name}' makes invalid IR: {error.message}"
                raise LocatedError(message, site.origin) from None


def _check(rewrite: Rewrite, site: _Site) -> Verdict:
    _check_validity(rewrite, site)
    old_function, ops = site.old_function, site.new_ops()
    if ops is not None and (pair := _fragments(rewrite, site, ops)) is not None:
        if len(site.inside) > 1 and is_same_code(*pair):
            return Verdict.PROVED
        try:
            verdict = _check_in_context(rewrite, site, *pair)
        except CyclicError:
            return Verdict.UNKNOWN
        if verdict is not Verdict.DIFFERENT:
            return verdict
        old_function = old_function or _function_as_it_was(site, ops)
    if old_function is None or site.function is None:
        return Verdict.UNKNOWN
    finding = compare_functions(Program(), old_function, site.function, _EFFORT, rewrite.rule.fastmath)
    if finding.verdict is Verdict.DIFFERENT:
        raise _mismatch(rewrite, site, finding, old_function, site.function)
    return finding.verdict


def _fragments(rewrite: Rewrite, site: _Site, ops: Sequence[Operation]) -> tuple[Fragment, Fragment] | None:
    """The old ops and the new ones, with an output for each distinct way in which a use has changed."""
    assert site.old is not None
    if any(defining_op(value) is site.anchor for value in site.old.stand_ins.values()):
        return None  # it feeds itself, so it is never run
    pairs: dict[tuple[SSAValue, SSAValue], None] = {}
    for old, uses in zip(site.old.outputs, site.uses):
        for user, index in uses:
            if index >= len(operands_of(user)) or operands_of(user)[index].type != old.type:
                return None
            pairs[old, operands_of(user)[index]] = None
    if site.anchor is rewrite.root:
        pairs |= dict.fromkeys(zip(site.old.outputs, rewrite.values))
    old = Fragment(site.old.ops, [old for old, _ in pairs], site.old.stand_ins)
    return old, Fragment.live(ops, [new for _, new in pairs])


def _check_in_context(rewrite: Rewrite, site: _Site, old: Fragment, new: Fragment) -> Verdict:
    """DIFFERENT means that the rule is right only if it knew something that no context shows."""
    shown = [op for op in (*rewrite.producers, *_looked_through(old, new)) if op not in site.inside]
    verdict, size = Verdict.UNKNOWN, -1
    for depth in _DEPTHS:
        context = RewriteContext.around((old, new), depth, shown)
        if len(context.ops) > MAX_CONTEXT_OPS:
            return Verdict.UNKNOWN
        if len(context.ops) == size:
            continue
        size = len(context.ops)
        before, after = context.function("before", old), context.function("after", new, lean=True)
        before.parent = after.parent = (
            site.function.parent if site.function else site.block
        )  # to see its symbols
        narrow = all(0 < lane_count(leaf.type) <= 2 and not is_memref(leaf.type) for leaf in context.leaves)
        effort = _SCALAR_EFFORT if narrow else _EFFORT
        finding = compare_functions(Program(), before, after, effort, rewrite.rule.fastmath)
        verdict = finding.verdict
        if (
            verdict is Verdict.DIFFERENT
            and context.is_widest
            and _shows_all(context, site, [*old.ops, *new.ops])
        ):
            raise _mismatch(rewrite, site, finding, before, after)
        if verdict.agrees or context.is_widest:
            break
    return verdict


def _looked_through(old: Fragment, new: Fragment) -> set[Operation]:
    """The ops by way of which the old ones depend on what only the new ones use, as far as there is room."""
    given = old.stand_ins.values()
    missing = set(new.stand_ins.values()).difference(given)
    users: dict[SSAValue, Operation | None] = dict.fromkeys(given)
    found: set[Operation] = set()
    pending = deque(given)
    while pending and missing and len(users) < _MAX_SEARCHED:
        value = pending.popleft()
        if value in missing:
            missing.remove(value)
            while (user := users[value]) is not None and user not in found:
                found.add(user)
                value = next(result for result in user.results if result in users)
        elif (op := defining_op(value)) is not None:
            fresh = [operand for operand in operands_of(op) if operand not in users]
            users.update(dict.fromkeys(fresh, op))
            pending += fresh
    return found


def _shows_all(context: RewriteContext, site: _Site, ops: Sequence[Operation]) -> bool:
    """Whether a rule can know nothing about the program that the context leaves out."""
    if site.function is None:
        return True
    entry = site.function.body.first_block
    arbitrary = all(leaf.owner is entry or _is_opaque(defining_op(leaf)) for leaf in context.leaves)
    on_memory = any(effects_of(op) & (Effect.READ | Effect.WRITE) for op in ops)
    return site.block is entry and arbitrary and not on_memory


def _is_opaque(op: Operation | None) -> bool:
    return op is not None and structure_of(type(op)).unregistered


def _function_around(op: Operation) -> FuncOp | None:
    around = op.parent_op()
    while around is not None and not isinstance(around, FuncOp):
        around = around.parent_op()
    return around


def _is_large(op: Operation) -> bool:
    return bool(op.regions) and next(islice(walk(op), MAX_CONTEXT_OPS, None), None) is not None


def _copy_function(function: FuncOp | None, values: Mapping) -> FuncOp | None:
    if function is None or _is_large(function):
        return None
    copy = cast(FuncOp, copy_of(function, values))
    copy.parent = function.parent  # to see its symbols
    return copy


def _function_as_it_was(site: _Site, new_ops: Sequence[Operation]) -> FuncOp | None:
    """A copy of the function with the rewrite undone."""
    assert site.old is not None
    values: Mapping = {}
    copy = _copy_function(site.function, values)
    if copy is None or site.function is None or site.following is None:
        return None
    twin = dict(zip(walk(site.function), walk(copy)))
    following = twin[site.following]
    outputs = site.old.paste(values, cast(Block, following.parent), following)
    for output, uses in zip(outputs, site.uses):
        for user, index in uses:
            twin[user].operands[index] = output
    for op in reversed(new_ops):
        discard(twin[op])
    return copy


def _mismatch(rewrite: Rewrite, site: _Site, finding: Finding, before: FuncOp, after: FuncOp) -> LocatedError:
    error = LocatedError(f"rule '{rewrite.rule.name}' changes the meaning of the IR", site.origin)
    if rewrite.rule.law:
        error.with_note(f"its law is: {rewrite.rule.law}", None)
    for when, function in (("before", before), ("after", after)):
        error.with_note(f"{when} the rewrite:\n{to_text(function, local_scope=True).rstrip()}", None)
    return error.with_note(finding.detail, None)
