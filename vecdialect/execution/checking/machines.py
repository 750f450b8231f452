"""The interpreter as a check runs it: within limits, and with bits in fresh memory."""

import math
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from xdsl.ir import Operation

from vecdialect.dialects.memref import ReallocOp
from vecdialect.execution.interpreter.liveness import LastUses
from vecdialect.execution.interpreter.machine import Frame, Machine, Step
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import DYNAMIC, is_index, is_memref, shape_of
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.errors import TooLarge, Unsupported


class OutOfTime(Unsupported):
    def __init__(self, *_: object) -> None:
        super().__init__("the time limit was reached")


class CheckingMachine(Machine):
    deadline = math.inf
    """By `time.monotonic`."""
    max_dynamic_size = math.inf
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
        if len(op.results) != 1:
            return step
        type = op.results[0].type
        takes_sizes = all(is_index(value.type) for value in operands_of(op)) and not op.regions
        if DYNAMIC in shape_of(type) and takes_sizes and not effects_of(op) & Effect.WRITE:
            step = self._limited(step, op)
        # A call has unknown effects, and a copy reads: neither gives memory that nothing has written.
        if not (is_memref(type) and (isinstance(op, ReallocOp) or effects_of(op) is Effect.ALLOC)):
            return step

        def allocate(frame: Frame) -> None:
            step(frame)
            if self.on_allocation is not None:
                self.on_allocation(frame[id(op.results[0])])

        return allocate

    def _limited(self, step: Step, op: Operation) -> Step:
        """`op` makes a tensor or memref from its sizes, which a drawn index could make gigabytes."""
        sizes = operands_of(op)[: shape_of(op.results[0].type).count(DYNAMIC)]

        def limited(frame: Frame) -> object:
            if math.prod(frame[id(size)].number() for size in sizes) > self.max_dynamic_size:
                raise TooLarge(f"its dynamic sizes come to more than {self.max_dynamic_size:,} elements")
            return step(frame)

        return limited
