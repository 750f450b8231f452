"""Conditionals whose choice is known or does not matter."""

from collections.abc import Sequence

from xdsl.ir import Region, SSAValue

from vecdialect.definition.bodies import terminator_of, yielded
from vecdialect.dialects import arith
from vecdialect.dialects.scf import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from vecdialect.ir.constants import FALSE, TRUE, ints
from vecdialect.ir.internals import children_of, operands_of, walk
from vecdialect.rewriting import Rewriter, Rewritten, integer_of, rule
from vecdialect.rules.bodies import inlined, is_empty, is_outside, keep_results, rebuilt

# Joining two conditionals rebuilds all their results, which a long run would do again and again.
_MAX_JOINED_RESULTS = 32


@rule
def constant_if(op: IfOp) -> Rewritten:
    """if true {a} else {b} = a, and if false {a} else {b} = b"""
    cond = integer_of(op.cond)
    return None if cond is None else inlined(op, op.true_region if cond else op.false_region)


@rule
def constant_index_switch(op: IndexSwitchOp) -> Rewritten:
    """index_switch(constant) = the region of that case, or else the default"""
    case = integer_of(op.arg)
    if case is None:
        return None
    return inlined(op, dict(zip(ints(op.cases), op.case_regions)).get(case, op.default_region))


@rule
def single_block_region(op: ExecuteRegionOp) -> Rewritten:
    """execute_region {a} = a, if a is one block and is not marked no_inline"""
    if op.no_inline is not None or op.region.first_block is not op.region.last_block:
        return None
    return inlined(op, op.region) if isinstance(terminator_of(op.region), YieldOp) else None


@rule(local=False)
def unused_branch_results(op: IfOp | IndexSwitchOp) -> Rewritten:
    """No region yields a result that is not used"""
    kept = [index for index, result in enumerate(op.results) if result.first_use is not None]
    if len(kept) == len(op.results):
        return None
    return lambda rewriter: keep_results(op, kept, op.operands, rewriter)


@rule(local=False)
def if_as_select(op: IfOp) -> Rewritten:
    """if c {yield x} else {yield y} = select(c, x, y), for x and y from outside"""
    if not op.results:
        return None
    choices = [
        (result, x, y)
        for result, x, y in zip(op.results, yielded(op.true_region), yielded(op.false_region))
        if result.first_use is not None and is_outside(x, op.true_region) and is_outside(y, op.false_region)
    ]

    def edit(rewriter: Rewriter) -> None:
        for result, x, y in choices:
            chosen = x if x is y else rewriter.insert(arith.SelectOp(op.cond, x, y), op).result
            rewriter.replace_uses(result, chosen)

    return edit if choices else None


@rule
def empty_else(op: IfOp) -> Rewritten:
    """if c {a} else {} = if c {a}"""
    if op.results or not is_empty(op.false_region):
        return None

    def edit(rewriter: Rewriter) -> None:
        rewriter.erase(terminator_of(op.false_region))
        op.false_region.detach_block(op.false_region.block)
        rewriter.changed(op)

    return edit


def _append(early: Region, late: Region, results: Sequence[SSAValue], rewriter: Rewriter) -> None:
    """Let `early`, which gives `results`, go on with the ops of `late` and yield its values too."""
    if early.first_block is None:
        late.move_blocks(early)
    elif late.first_block is not None:
        end, known = terminator_of(early), dict(zip(results, yielded(early)))
        for user in late.walk():
            if not known.keys().isdisjoint(operands_of(user)):
                rewriter.set_operands(user, [known.get(value, value) for value in operands_of(user)])
        rewriter.set_operands(end, [*known.values(), *rewriter.inline(late.block, end)])


@rule(local=False)
def adjacent_ifs(op: IfOp) -> Rewritten:
    """if c {a} else {b}; if c {x} else {y} = if c {a; x} else {b; y}"""
    second = op.next_op
    if not isinstance(second, IfOp) or second.cond is not op.cond or second.attributes != op.attributes:
        return None
    results = [*op.results, *second.results]

    def edit(rewriter: Rewriter) -> None:
        for early, late in zip(op.regions, second.regions):
            _append(early, late, op.results, rewriter)
        for old, new in zip(results, rebuilt(op, [op.cond], rewriter).results):
            rewriter.replace_uses(old, new)
        rewriter.erase(second)
        rewriter.erase(op)

    return edit if len(results) <= _MAX_JOINED_RESULTS else None


@rule(local=False)
def condition_known_inside(op: IfOp) -> Rewritten:
    """if c {a(c)} else {b(c)} = if c {a(true)} else {b(false)}"""
    cond = op.cond
    if cond.has_one_use() or integer_of(cond) is not None:
        return None
    users = [
        (user, TRUE if child.parent is op.true_region.first_block else FALSE)
        for child in children_of(op)
        for user in walk(child)
        if any(value is cond for value in operands_of(user))
    ]

    def edit(rewriter: Rewriter) -> None:
        for user, truth in users:
            known = rewriter.insert(arith.ConstantOp(truth), op).result
            rewriter.set_operands(user, [known if value is cond else value for value in operands_of(user)])

    return edit if users else None


@rule
def if_of_negation(op: IfOp, cond: arith.XOrIOp) -> Rewritten:
    """if not c {a} else {b} = if c {b} else {a}"""
    if not integer_of(cond.rhs) or op.false_region.first_block is None:
        return None

    def edit(rewriter: Rewriter) -> None:
        op.regions = op.regions[::-1]
        rewriter.set_operands(op, [cond.lhs])

    return edit
