"""The one place that says which ops a rule may involve.

By default that excludes every op with a 0-D vector among its operands or results. It always excludes an
op that feeds itself, as one in a graph region can, so that a walk from use to definition must end.
"""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar, overload
from weakref import WeakSet

from xdsl.ir import Operation, Region, SSAValue

from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import MANY_OPERANDS, blocks_in, defining_op, operands_of, ops_in, type_of, walk
from vecdialect.ir.structure import constant_of, integer_of, is_graph
from vecdialect.ir.types import is_zero_d

__all__ = ["Guard", "active_guard", "constant_of", "integer_of", "producer", "unordered_ops"]

OpT = TypeVar("OpT", bound=Operation)
OtherT = TypeVar("OtherT", bound=Operation)


@dataclass(eq=False, repr=False, slots=True)
class Guard:
    fold_0d: bool = False
    cyclic: set[Operation] = field(default_factory=set[Operation])
    """Ops that use a value from further down. Every cycle of uses passes through one."""
    refusals: int = 0
    wide: WeakSet[Operation] = field(default_factory=WeakSet[Operation])
    """Ops of many operands or results, none of them 0-D. Each of their many users asks."""

    def admits(self, op: Operation) -> bool:
        operands, results = operands_of(op), op.results
        is_wide = len(operands) + len(results) > MANY_OPERANDS
        if not self.fold_0d and not (is_wide and op in self.wide):
            for value in operands + results:
                if is_zero_d(type_of(value)):
                    self.refusals += 1
                    return False
            if is_wide:
                self.wide.add(op)
        return not self.cyclic or op not in self.cyclic


active_guard = ContextVar("active_guard", default=Guard())  # noqa: B039 (a default guard holds no ops)


@overload
def producer(value: SSAValue | None, kind: type[OpT]) -> OpT | None: ...
@overload
def producer(value: SSAValue | None, kind: tuple[type[OpT], type[OtherT]]) -> OpT | OtherT | None: ...
@overload
def producer(value: SSAValue | None, kind: tuple[type[OpT], ...]) -> OpT | None: ...
def producer(value: SSAValue | None, kind: type | tuple[type, ...]) -> Operation | None:
    """The op of that kind that defines `value`, if the guard lets a rule look through it."""
    op: Any = getattr(value, "op", None)
    return op if isinstance(op, kind) and active_guard.get().admits(op) else None


def unordered_ops(region: Region) -> list[Operation]:
    """The ops that may feed themselves: those never reached, and in a graph, users of later values."""
    blocks = blocks_in(region)
    if not is_graph(region):
        reached = set(reachable_blocks(region) if blocks[1:] else blocks)
        return [
            inner for block in blocks if block not in reached for op in ops_in(block) for inner in walk(op)
        ]
    ops = [op for block in blocks for op in ops_in(block)]
    below = {op for op in ops if op.results}
    users: list[Operation] = []
    for op in ops:
        if below:
            users += [
                inner for inner in walk(op) if not below.isdisjoint(map(defining_op, operands_of(inner)))
            ]
            below.discard(op)
    return users
