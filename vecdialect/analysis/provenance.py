"""The origin of each lane, found by running the ops' own semantics on lane numbers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.dialects.ub import PoisonOp
from vecdialect.ir.internals import defining_op, operands_of, type_of
from vecdialect.ir.types import Dim, dims_of, is_scalable, lane_count, per_attribute, shape_of
from vecdialect.ops import InsertOp, InsertStridedSliceOp, ScalableExtractOp, ScalableInsertOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import POISON_LANE, moves_lanes, trace_lanes

LANE_BITS = 14
MAX_LANES = 1 << LANE_BITS
"""The widest vector whose lanes are followed. Lane `i` of source `k` has the number `k * MAX_LANES + i`."""


MAX_RANK = 16


def is_too_large(type: Attribute) -> bool:
    return lane_count(type) > MAX_LANES or len(shape_of(type)) > MAX_RANK


@per_attribute
def unit_of(type: Attribute) -> tuple[Dim, ...] | None:
    """The dimensions of what moves as one lane; None if the lanes of `type` cannot be numbered.

    They are none, or a scalable last dimension. Ops that keep it last and whole do the same at any vscale.
    """
    dims = dims_of(type)
    if is_too_large(type) or any(scalable for _, scalable in dims[:-1]):
        return None
    return dims[-1:] if is_scalable(type) else ()


def is_traceable(op: Operation) -> bool:
    """Whether `op` only moves lanes, in a way that is known before it runs."""
    if not moves_lanes(op) or isinstance(op, ScalableExtractOp | ScalableInsertOp):
        return False
    units = set(map(unit_of, map(type_of, operands_of(op) + op.results)))
    return len(units) == 1 and None not in units and not getattr(op, "dynamic_position", ())


def numbered(type: Attribute, first: int = 0) -> Array:
    return np.arange(first, first + lane_count(type)).reshape(shape_of(type))


class Insertion(NamedTuple):
    """`op` gives `dest` with `source` at the index `where`."""

    op: Operation
    source: SSAValue
    dest: SSAValue
    where: tuple[slice, ...]


def insertion_of(value: SSAValue) -> Insertion | None:
    """The op that gives `value`, if it inserts at a static place. A run of these needs only one array."""
    op = defining_op(value)
    if isinstance(op, InsertStridedSliceOp):
        where = (slice(start, start + size) for start, size in zip(op.start, op.extent))
    elif isinstance(op, InsertOp) and (position := op.constant_position) is not None:
        where = (slice(start, start + 1) for start in position)
    else:
        return None
    return Insertion(op, op.source, op.dest, tuple(where))


class Provenance:
    """Numbers the lanes of values, looking through the traceable ops for which `inside` holds."""

    def __init__(self, inside: Callable[[Operation], bool]) -> None:
        self.sources: list[SSAValue] = []
        self._inside = inside
        self._known: dict[SSAValue, Array] = {}

    def of(self, value: SSAValue) -> Array:
        """For each lane of `value`, the number of the source lane that it is, or `POISON_LANE`."""
        known = self._known
        pending: list[tuple[SSAValue, list[Insertion] | None]] = [(value, None)]
        while pending:
            wanted, run = pending.pop()
            op = defining_op(wanted)
            if wanted in known:
                continue
            if op is None or not self._inside(op):
                known[wanted] = self._source(wanted)
            elif run is None:
                run = list(self._private_run(wanted))
                inputs = [*(link.source for link in run), run[-1].dest] if run else operands_of(op)
                pending += [(wanted, run), *[(operand, None) for operand in reversed(inputs)]]
            elif run:  # one array serves the whole run
                lanes = known[wanted] = np.array(known[run[-1].dest])
                for link in reversed(run):
                    lanes[link.where] = known[link.source]
            else:
                known.update(zip(op.results, trace_lanes(op, [known[x] for x in operands_of(op)])))
        return known[value]

    def in_units(self, value: SSAValue) -> Array:
        """Like `of`, with one number for each scalable row."""
        lanes = np.asarray(self.of(value))
        if not is_scalable(value.type):
            return lanes
        source, lane = np.divmod(lanes[..., 0], MAX_LANES)
        return np.where(source < 0, POISON_LANE, source * MAX_LANES + lane // lanes.shape[-1])

    def forget(self, op: Operation) -> None:
        """Work out the results of `op` anew when next asked, since `inside` has changed for it."""
        for result in op.results:
            self._known.pop(result, None)

    def _source(self, value: SSAValue) -> Array:
        if isinstance(defining_op(value), PoisonOp):
            return np.full(shape_of(value.type), POISON_LANE)
        self.sources.append(value)
        return numbered(value.type, (len(self.sources) - 1) * MAX_LANES)

    def _private_run(self, value: SSAValue) -> Iterator[Insertion]:
        """The updates that lead to `value`, last first, while no other op inside reads them."""
        while (
            value not in self._known and (link := insertion_of(value)) is not None and self._inside(link.op)
        ):
            yield link
            value = link.dest
            if not value.has_one_use() and any(
                use.operation is not link.op and self._inside(use.operation) for use in value.uses
            ):
                return
