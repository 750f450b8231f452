"""Chooses how many loops of a perfect nest to run at once, and falls back to fewer."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.dialects import affine, scf
from vecdialect.dialects.affine.maps import input_count
from vecdialect.dialects.affine.parallel import grouped
from vecdialect.execution.interpreter.batching.grids import LANES_AT_ONCE, batches
from vecdialect.execution.interpreter.batching.indices import Varying
from vecdialect.execution.interpreter.batching.memory import Transaction
from vecdialect.execution.interpreter.batching.ops import Access, Batch, accessed, can_batch
from vecdialect.execution.interpreter.machine import Frame
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import operands_of, ops_in, walk
from vecdialect.ir.types import Shape, is_index, lane_count
from vecdialect.semantics.affine import results_of
from vecdialect.semantics.core.buffers import row_major
from vecdialect.semantics.core.errors import EvaluationError
from vecdialect.semantics.core.operands import numbers_of

_MIN_ITERATIONS = 16
_WATCHED_PER_ITERATION = 4096
"""Fewer iterations, or more elements to watch for each, do not repay the watch."""
_MAX_COUNT = 1 << 30


def _is_counted(op: Operation) -> bool:
    """Whether it is a loop over signed indices that passes nothing from one iteration to the next."""
    if isinstance(op, scf.ForOp):
        return not op.results and op.unsigned is None and is_index(op.lb.type)
    return isinstance(op, affine.ForOp | affine.ParallelOp | scf.ParallelOp) and not op.results


def affine_bounds(op: affine.ForOp | affine.ParallelOp, inputs: Shape) -> tuple[Shape, Shape, Shape]:
    """The lower bounds, upper bounds and steps."""
    split = input_count(op.lower.map)
    lower, upper = results_of(op.lower.map, inputs[:split]), results_of(op.upper.map, inputs[split:])
    if isinstance(op, affine.ForOp):
        return (max(lower),), (min(upper),), (op.step.value.data,)
    lows, highs = grouped(lower, op.lowerBoundsGroups), grouped(upper, op.upperBoundsGroups)
    return tuple(map(max, lows)), tuple(map(min, highs)), ints(op.steps)


def _ranges_of(loop: Operation, frame: Frame) -> list[range]:
    """One for each counter. It is empty if batches cannot count like that."""
    inputs = numbers_of([frame[id(value)] for value in operands_of(loop)])
    if isinstance(loop, affine.ForOp | affine.ParallelOp):
        counters = zip(*affine_bounds(loop, inputs))
    else:
        rank = len(inputs) // 3
        counters = (inputs[axis::rank] for axis in range(rank))
    return [range(*c) if c[2] > 0 and max(map(abs, c)) < _MAX_COUNT else range(0) for c in counters]


class Nest:
    """A loop, and each loop that is alone in the one before and has bounds from outside the first."""

    def __init__(self, root: Operation) -> None:
        self._root = root

    @cached_property
    def _loops(self) -> list[Operation]:
        """None of them, if the body has an op that cannot be batched."""
        root = self._root
        if not _is_counted(root) or not all(map(can_batch, walk(root))):
            return []
        loops: list[Operation] = [root]
        while len(body := ops_in(loops[-1].regions[0].block)) == 2 and _is_counted(body[0]):
            if any(root.is_ancestor(bound.owner) for bound in operands_of(body[0])):
                break
            loops.append(body[0])
        return loops

    @cached_property
    def _batch(self) -> Batch:
        return Batch()

    @cached_property
    def _memrefs(self) -> tuple[list[SSAValue], list[SSAValue]]:
        """Those that are read, and those that are written."""
        found = [(bool(op.results), accessed(op)) for op in walk(self._root) if isinstance(op, Access)]
        return [memref for reads, memref in found if reads], [memref for reads, memref in found if not reads]

    @cached_property
    def _at_once(self) -> int:
        widest = max((lane_count(value.type) for op in walk(self._root) for value in op.results), default=1)
        return max(LANES_AT_ONCE // widest, 1)

    def run(self, frame: Frame) -> bool:
        """Run every iteration and say so, or change nothing. Errors are left to the ordinary run."""
        while loops := self._loops:
            read, written = ([frame[id(memref)] for memref in memrefs] for memrefs in self._memrefs)
            watched = sum(memref.buffer.data.size for memref in written)
            try:
                ranges = [steps for loop in loops for steps in _ranges_of(loop, frame)]
                count = math.prod(map(len, ranges))
                if not max(_MIN_ITERATIONS, watched // _WATCHED_PER_ITERATION) <= count < _MAX_COUNT:
                    return False
                self._run_together(ranges, frame, Transaction(read, written))
                return True
            except (EvaluationError, MemoryError):
                loops.pop()
        return False

    def _run_together(self, ranges: Sequence[range], frame: Frame, memory: Transaction) -> None:
        blocks, sizes = [loop.regions[0].block for loop in self._loops], list(map(len, ranges))
        body, strides = self._batch.block(blocks[-1]), row_major(sizes)
        counters = [counter for block in blocks for counter in block.args]
        self._batch.memory = memory
        try:
            for positions in batches(sizes, range(len(sizes)), self._at_once):
                numbers = sum(position * stride for position, stride in zip(positions, strides))
                memory.iterations = np.asarray(numbers + 1, np.int32)
                for counter, steps, position in zip(counters, ranges, positions):
                    ends = steps[int(position.item(0))], steps[int(position.item(-1))]
                    frame[id(counter)] = Varying(steps.start + steps.step * position, ends)
                body(frame, ())
        except (EvaluationError, MemoryError):
            memory.undo()
            raise
        finally:
            del self._batch.memory
