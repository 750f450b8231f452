"""Drops the checks that index ranges decide, and takes others out of loops.

A check is never moved, since it would then stop a loop that has no trips, or before earlier trips have
printed. The loop is versioned instead: if a test ahead of it shows that its checks will pass, a version
without them runs.
"""

from functools import reduce

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Block, Operation, SSAValue

from vecdialect.analysis.linear import Condition, Junction, Linear, Variable, all_of
from vecdialect.analysis.ranges import Index, LastTrip, Ranges, Size, is_defined_in
from vecdialect.backend.checks.insertion import index_constant, may_free, wider_views
from vecdialect.backend.checks.ops import AllocationCheck, Check, IndexCheck, IsAccessibleOp
from vecdialect.dialects import arith, memref, scf, tensor
from vecdialect.ir.constants import int_attr
from vecdialect.ir.diagnostics import inherit_location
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
from vecdialect.ir.types import is_index, is_memref

# A second version of a larger loop takes longer to compile than its checks are likely to cost.
_MAX_VERSIONED_OPS = 2000

_WIDE = IntegerType(128)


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
        if isinstance(op, IndexCheck) and not _is_guarded(op, loop) and (margins := op.margins(ranges)):
            if (condition := all_of(ranges.ahead_of(loop, margin) for margin in margins)) is not False:
                conditions[op] = condition
        elif isinstance(op, AllocationCheck) and not frees:
            outside = (view for view in wider_views(op.source) if not is_defined_in(view, loop))
            if (view := next(outside, None)) is not None:
                buffers[op] = view, op.writes
    ahead = _Ahead(loop)
    tests = [ahead.add(IsAccessibleOp.on(x, writes=writes)) for x, writes in dict.fromkeys(buffers.values())]
    if not isinstance(condition := all_of(conditions.values()), bool):
        tests.append(ahead.test(condition))
    if tests:
        _branch(loop, reduce(lambda a, b: ahead.add(arith.AndIOp(a, b)), tests))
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
    return check.mask is not None


def _branch(loop: scf.ForOp, test: SSAValue) -> None:
    """Runs `loop` if `test` holds, and else a copy of it."""
    copy, blocks = loop.clone(), (Block(), Block())
    for new, old in zip(walk(copy), walk(loop)):
        inherit_location(new, old)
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


class _Ahead:
    """Computes conditions ahead of a loop, in integers so wide that nothing wraps."""

    def __init__(self, loop: Operation) -> None:
        self._loop = loop
        self._variables: dict[Variable, SSAValue] = {}
        self._repeated: dict[SSAValue, SSAValue] = {}

    def add(self, op: Operation, before: Operation | None = None) -> SSAValue:
        before = before or self._loop
        assert before.parent is not None
        link(op, before.parent, before)
        return op.results[0]

    def test(self, condition: Linear | Junction) -> SSAValue:
        if isinstance(condition, Junction):
            join = arith.AndIOp if condition.needs_all else arith.OrIOp
            return reduce(lambda a, b: self.add(join(a, b)), map(self.test, condition.parts))
        total = self._wide(condition.constant)
        for variable, factor in condition.terms.items():
            if variable not in self._variables:
                self._variables[variable] = self.add(arith.IndexCastOp(self._index(variable), _WIDE))
            term = self.add(arith.MuliOp(self._variables[variable], self._wide(factor)))
            total = self.add(arith.AddiOp(total, term))
        return self.add(arith.CmpiOp(total, self._wide(0), "sge"))

    def _wide(self, number: int) -> SSAValue:
        return self.add(arith.ConstantOp(int_attr(number, _WIDE)))

    def _index(self, variable: Variable) -> SSAValue:
        if isinstance(variable, Size):
            # Asked where it is defined, so that the last use of a tensor stays its last.
            owner = variable.shaped.owner
            after = owner.first_op if isinstance(owner, Block) else owner.next_op
            query = memref.DimOp if is_memref(variable.shaped.type) else tensor.DimOp
            return self.add(query(variable.shaped, self.add(index_constant(variable.dim), after)), after)
        if isinstance(variable, LastTrip):
            first, end, step = map(self._value, variable.loop.operands[:3])
            one = self.add(index_constant(1))
            limit = self.add(arith.SubiOp(end, one))
            rest = arith.RemUIOp(self.add(arith.SubiOp(limit, first)), self.add(arith.MaxSIOp(step, one)))
            return self.add(arith.SubiOp(limit, self.add(rest)))
        assert isinstance(variable, Index)
        return self._value(variable.value)

    def _value(self, value: SSAValue) -> SSAValue:
        """An invariant value, computed again if the loop defines it."""
        if (op := defining_op(value)) is None or not is_defined_in(value, self._loop):
            return value
        if value not in self._repeated:
            self._repeated[value] = self.add(op.clone({x: self._value(x) for x in op.operands}))
        return self._repeated[value]
