"""Drops the checks that index ranges decide, and takes others out of loops.

A check is never moved, since it would then stop a loop that has no trips, or before earlier trips have
printed. The loop is versioned instead: if a test ahead of it shows that its checks will pass, a version
without them runs.
"""

from functools import reduce

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.analysis.linear import Condition, all_of
from vecdialect.analysis.ranges import Ranges, is_defined_in, is_tail
from vecdialect.backend.checks.insertion import may_free, wider_views
from vecdialect.backend.checks.ops import AllocationCheck, Check, IndexCheck, IsAccessibleOp
from vecdialect.dialects import arith, scf
from vecdialect.ir.diagnostics import inherit_location, located_copy
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import (
    children_of,
    defining_op,
    discard,
    is_unused,
    link,
    replace_uses,
    unlink,
    walk,
)
from vecdialect.ir.types import is_index
from vecdialect.lowering.ahead import Ahead
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.masks.known import uniform

# A second version of a larger loop takes longer to compile than its checks are likely to cost.
_MAX_VERSIONED_OPS = 2000


def hoist_checks(module: Operation) -> None:
    ranges = Ranges()
    checks = [op for op in walk(module) if isinstance(op, Check)]
    for check in checks:
        if isinstance(check, IndexCheck) and check.is_decided(ranges):
            discard(check)
    if checks:
        _visit(module, ranges)


def _visit(holder: Operation, ranges: Ranges) -> None:
    for op in children_of(holder):
        if isinstance(op, scf.ForOp):
            _version(op, ranges)
            if is_unused(op) and is_removable(op):  # it held nothing but checks
                for inner in reversed(list(walk(op))):
                    discard(inner)
                continue
        if op.regions:
            _visit(op, ranges)


def _version(loop: scf.ForOp, ranges: Ranges) -> None:
    ops = list(walk(loop))
    if len(ops) > _MAX_VERSIONED_OPS:
        return
    conditions: dict[Operation, Condition] = {}
    buffers: dict[Operation, tuple[SSAValue, bool]] = {}
    frees = may_free(loop)
    for op in ops:
        if is_tail(op.parent_op()):  # its few trips are not worth a second version
            continue
        if isinstance(op, IndexCheck) and not _is_guarded(op, loop) and (margins := op.margins(ranges)):
            if (condition := all_of(ranges.ahead_of(loop, margin) for margin in margins)) is not False:
                conditions[op] = condition
        elif isinstance(op, AllocationCheck) and not frees:
            outside = (view for view in wider_views(op.source) if not is_defined_in(view, loop))
            if (view := next(outside, None)) is not None:
                buffers[op] = view, op.writes
    b = Ahead(loop, rewriter := new_rewriter())
    tests = [b.placed(IsAccessibleOp.on(x, writes=writes)) for x, writes in dict.fromkeys(buffers.values())]
    if not isinstance(condition := all_of(conditions.values()), bool):
        tests.append(b.test(condition))
    if tests:
        test = reduce(lambda x, y: b.placed(arith.AndIOp(x, y)), tests)
        b.finish(rewriter, [test])
        _branch(loop, test)
        if loop.results:
            ranges.forget()
    for check in (*conditions, *buffers):
        discard(check)


def _is_guarded(check: IndexCheck, loop: Operation) -> bool:
    """Whether a mask or a test of indices seems to keep it inside. A test ahead of the loop would fail."""
    around = check.parent_op()
    while around is not None and around is not loop:
        test = defining_op(around.cond) if isinstance(around, scf.IfOp) else None
        if isinstance(test, arith.AndIOp | arith.OrIOp) or (test and any(map(is_index, test.operand_types))):
            return True
        around = around.parent_op()
    return check.mask is not None and not uniform(check.mask)


def _branch(loop: scf.ForOp, test: SSAValue) -> None:
    """Runs `loop` if `test` holds, and else a copy of it."""
    copy, blocks = located_copy(loop), (Block(), Block())
    branch = scf.IfOp(test, loop.result_types, *blocks)
    inherit_location(branch, loop)
    assert loop.parent is not None
    link(branch, loop.parent, loop)
    for old_result, new_result in zip(loop.results, branch.results):
        replace_uses(old_result, new_result)
    unlink(loop)
    for version, block in zip((loop, copy), blocks):
        link(version, block)
        link(scf.YieldOp(*version.results), block)
