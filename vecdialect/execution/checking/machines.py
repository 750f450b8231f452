"""The interpreter as a check runs it: against a clock, and with bits in fresh memory."""

import math
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from xdsl.ir import Operation

from vecdialect.dialects.memref import ReallocOp
from vecdialect.execution.interpreter.liveness import LastUses
from vecdialect.execution.interpreter.machine import Frame, Machine, Step
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.types import is_memref
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.errors import Unsupported


class OutOfTime(Unsupported):
    def __init__(self, *_: object) -> None:
        super().__init__("the time limit was reached")


class CheckingMachine(Machine):
    deadline = math.inf
    """By `time.monotonic`."""
    on_allocation: Callable[[MemRef], None] | None = None
    """Sees each memref that an op has just allocated."""

    def sequence(self, ops: Sequence[Operation], cost: int, dead: LastUses) -> Callable[[Frame], Any]:
        run = super().sequence(ops, cost, dead)

        def in_time(frame: Frame) -> Any:
            if monotonic() > self.deadline:
                raise OutOfTime
            return run(frame)

        return in_time

    def step(self, op: Operation) -> Step:
        step = super().step(op)
        if len(op.results) != 1 or not is_memref(op.results[0].type) or op.regions:
            return step
        # A call has unknown effects, and a copy reads: neither gives memory that nothing has written.
        if effects_of(op) is not Effect.ALLOC and not isinstance(op, ReallocOp):
            return step

        def allocate(frame: Frame) -> None:
            step(frame)
            if self.on_allocation is not None:
                self.on_allocation(frame[id(op.results[0])])

        return allocate
