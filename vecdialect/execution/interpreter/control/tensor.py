from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute, Region

from vecdialect.dialects import tensor as ops
from vecdialect.execution.interpreter.batching.grids import works_on_arrays
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.constants import ints
from vecdialect.ir.types import shape_of
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import numbers_of
from vecdialect.semantics.core.shaped import extents, require_sizes
from vecdialect.semantics.core.values import Lanes, box, fill_in


def _generated(
    machine: Machine,
    frame: Frame,
    region: Region,
    type: Attribute,
    sizes: Sequence[int],
    skipped: Sequence[slice] | None = None,
) -> MemRef:
    """What the region yields at each index, but for those in the box `skipped`."""
    result, body = MemRef.allocate(type, require_sizes(sizes, type)), machine.region(region)
    todo = np.ones(sizes, bool)
    if skipped is not None:
        todo[tuple(skipped)] = False
    at_once = works_on_arrays(region.block) and todo.ndim and todo.any()
    for where in [todo.nonzero()] if at_once else map(tuple, np.argwhere(todo)):
        result.write(where, body(frame, [Lanes(index) for index in where])[0])
    return result


@control
def generate(op: ops.GenerateOp, machine: Machine) -> Control:
    def run(frame: Frame, *dynamic_sizes: Lanes) -> Lanes:
        sizes = fill_in(shape_of(op.result.type), numbers_of(dynamic_sizes))
        return _generated(machine, frame, op.body, op.result.type, sizes).read()

    return run


@control
def pad(op: ops.PadOp, machine: Machine) -> Control:
    def run(frame: Frame, source: Lanes, *dynamic: Lanes) -> Lanes:
        inner = extents(source, op.source.type)
        amounts = fill_in(ints(op.static_low) + ints(op.static_high), numbers_of(dynamic))
        if min(amounts, default=0) < 0:
            raise UndefinedBehaviour("the padding is negative")
        low, high = amounts[: len(inner)], amounts[len(inner) :]
        sizes = [sum(parts) for parts in zip(low, inner, high)]
        result = _generated(machine, frame, op.region, op.result.type, sizes, box(low, inner))
        result.write(box(low, inner), source)
        return result.read()

    return run
