import numpy as np

from vecdialect.ir.types import element_of
from vecdialect.ops.reduction import MultiReductionOp, ReductionOp, ScanOp, empty_reduction
from vecdialect.semantics.combining import combine_lanes, reduce_lanes, running, with_first_row
from vecdialect.semantics.constants import lanes_of
from vecdialect.semantics.table import meaning
from vecdialect.semantics.values import Lanes


@meaning
def reduction(op: ReductionOp, vector: Lanes, acc: Lanes | None, *, active: Lanes | None = None) -> Lanes:
    kind, element = op.kind.data, op.result.type
    if acc is None and active is not None and not np.count_nonzero(active.data):
        acc = lanes_of(empty_reduction(kind, element), element)
    return reduce_lanes(kind, element, vector, tuple(range(vector.data.ndim)), acc, active)


@meaning
def multi_reduction(op: MultiReductionOp, source: Lanes, acc: Lanes, *, active: Lanes | None = None) -> Lanes:
    """With no dimension to reduce, the result is the source, as MLIR's tests have it."""
    if not op.axes:
        return source
    return reduce_lanes(op.kind.data, element_of(op.result.type), source, op.axes, acc, active)


@meaning
def scan(op: ScanOp, source: Lanes, initial_value: Lanes) -> tuple[Lanes, Lanes]:
    """Only an exclusive scan uses the initial value. The second result is the last of the first."""
    rows = source.moved(lambda array: np.moveaxis(array, op.axis, 0))
    if not op.inclusive.value.data:
        rows = with_first_row(initial_value, rows.moved(lambda array: array[:-1]))
    totals = combine_lanes(op.kind.data, element_of(op.source.type), running, rows)
    last = totals.moved(lambda array: array[-1, ...].reshape(initial_value.data.shape))
    return totals.moved(lambda array: np.moveaxis(array, 0, op.axis)), last
