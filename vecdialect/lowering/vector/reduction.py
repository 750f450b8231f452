"""Reductions and scans. Floats are combined in the order in which the interpreter combines them."""

from itertools import accumulate

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import is_vector, rank_of, shape_of
from vecdialect.lowering.legality import is_compilable, is_emulated, is_padded
from vecdialect.rewriting.numbers import combined, neutral
from vecdialect.rewriting.rows import assembled, positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse, part_at, reshaped, spread, transposed
from vecdialect.rules.masks.masking import mask_of_nothing


@rule
def empty_mask_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m, p) { yield x } = select(m, x, p)"""
    return mask_of_nothing(op)


@rule
def masked_reduction_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { reduce(x) } = reduce(select(m, x, the neutral element))"""
    if not isinstance(inner := op.masked, ops.ReductionOp | ops.MultiReductionOp) or not is_compilable(inner):
        return None
    source, *others = inner.operands
    if isinstance(inner, ops.MultiReductionOp) and not inner.axes:
        return source
    active = arith.SelectOp(op.mask, source, neutral(inner.kind.data, source.type)).result
    return inner.from_parts([active, *others], inner.result_types, inner.properties.copy(), {})


@rule
def emulated_reduction_to_steps(op: ops.ReductionOp) -> Rewritten:
    """reduce(x, acc) = acc ∘ x[0] ∘ x[1] ∘ …, for the types that LLVM cannot reduce"""
    if not (is_emulated(op.result.type) or is_padded(op.result.type)) or not is_compilable(op):
        return None
    total, *lanes = (*op.operands[1:], *ops.ToElementsOp(op.vector).results)
    for lane in lanes:
        total = combined(op.kind.data, total, lane)
    return total


@rule
def multi_reduction_to_steps(op: ops.MultiReductionOp) -> Rewritten:
    """multi_reduction(x, acc) = acc ∘ each slice of x in turn, or a chain of row reductions for each lane"""
    if not is_compilable(op):
        return None
    kind, shape, axes = op.kind.data, shape_of(op.source.type), op.axes
    if not axes:
        return op.source
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    if len(shape) - 1 in kept:
        slices, total = transposed(op.source, [*axes, *kept]), op.acc
        for position in positions([shape[axis] for axis in axes]):
            total = combined(kind, total, part_at(slices, position))
        return total
    rows, totals = transposed(op.source, [*kept, *axes]), list[SSAValue]()
    for lane in positions([shape[axis] for axis in kept]):
        total = part_at(op.acc, lane)
        for position in positions([shape[axis] for axis in axes[:-1]]):
            total = ops.ReductionOp(kind, part_at(rows, lane + position), total).result
        totals.append(total)
    return ops.FromElementsOp(totals, op.result.type) if is_vector(op.result.type) else totals[0]


@rule
def scan_to_steps(op: ops.ScanOp) -> Rewritten:
    """scan(x)[i] = scan(x)[i - 1] ∘ x[i]; an exclusive scan starts at the initial value and uses x[i - 1]"""
    if not is_compilable(op):
        return None
    if shape_of(op.source.type)[op.axis] == 1 and not op.inclusive.value.data:
        return [reshaped(op.initial_value, op.source.type), op.initial_value]
    order = [op.axis, *(axis for axis in range(rank_of(op.source.type)) if axis != op.axis)]
    source, inclusive = transposed(op.source, order), bool(op.inclusive.value.data)
    count = shape_of(source.type)[0]
    slices = [part_at(source, (i,)) for i in range(count if inclusive else count - 1)]
    if not inclusive:
        slices.insert(0, reshaped(op.initial_value, slices[0].type))
    totals = list(accumulate(slices, lambda total, next: combined(op.kind.data, total, next)))
    result = assembled(source.type, zip(positions([count]), totals))
    return [transposed(result, inverse(order)), spread(totals[-1], op.initial_value.type)]
