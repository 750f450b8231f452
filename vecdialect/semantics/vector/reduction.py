import numpy as np

from vecdialect.ir.types import Shape, element_of, is_float, rank_of
from vecdialect.ops.reduction import MultiReductionOp, ReductionOp, ScanOp, empty_reduction
from vecdialect.semantics.core.combining import (
    combine_lanes,
    in_any_order,
    in_order,
    reduce_lanes,
    running,
    with_first_row,
)
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.symbolic import as_array, possibly
from vecdialect.semantics.core.table import excluded_by_flags, semantics
from vecdialect.semantics.core.values import Lanes, choose, poison_where


def _reduced(
    op: ReductionOp | MultiReductionOp, source: Lanes, axes: Shape, acc: Lanes | None, active: Lanes | None
) -> Lanes:
    element, flags = element_of(op.result.type), getattr(op.properties.get("fastmath"), "data", ())
    method = in_any_order if "reassoc" in flags else in_order
    result = reduce_lanes(op.kind.data, element, source, axes, acc, active, method)
    if not is_float(element) or not (excluded := excluded_by_flags(op)):
        return result
    on = True if active is None else active.data
    reasons = [(test(source.data) & on).any(axis=axes) | test(result.data) for test in excluded]
    return poison_where(
        result.data, result.poison, *reasons, *[test((acc or result).data) for test in excluded]
    )


@semantics
def reduction(op: ReductionOp, vector: Lanes, acc: Lanes | None, *, active: Lanes | None = None) -> Lanes:
    axes = tuple(range(rank_of(op.vector.type)))
    result = _reduced(op, vector, axes, acc, active)
    if acc is not None or active is None or not possibly(all_off := as_array(~active.data.any())):
        return result
    start = lanes_of(empty_reduction(op.kind.data, op.result.type), op.result.type)
    return choose(all_off, _reduced(op, vector, axes, start, active), result)


@semantics
def multi_reduction(op: MultiReductionOp, source: Lanes, acc: Lanes, *, active: Lanes | None = None) -> Lanes:
    """With no dimension to reduce, the result is the source, as MLIR's tests have it."""
    return _reduced(op, source, op.axes, acc, active) if op.axes else source


@semantics
def scan(op: ScanOp, source: Lanes, initial_value: Lanes) -> tuple[Lanes, Lanes]:
    """Only an exclusive scan uses the initial value. The second result is the last of the first."""
    rows = source.moved(lambda array: np.moveaxis(array, op.axis, 0))
    if not op.inclusive.value.data:
        rows = with_first_row(initial_value, rows.moved(lambda array: array[:-1]))
    totals = combine_lanes(op.kind.data, element_of(op.source.type), running, rows)
    last = totals.moved(lambda array: array[-1, ...].reshape(initial_value.data.shape))
    return totals.moved(lambda array: np.moveaxis(array, 0, op.axis)), last
