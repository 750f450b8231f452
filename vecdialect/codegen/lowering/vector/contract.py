"""Products that are too small for `lower_dot`, unrolled.

Without fast-math flags a contraction adds its products in order and `acc` last, as the interpreter does.
"""

from collections.abc import Callable, Sequence
from functools import cache

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.codegen.lowering.emulation import fused_in_f64
from vecdialect.codegen.lowering.numbers import as_float, combined, neutral
from vecdialect.codegen.lowering.vector.rows import (
    from_rows,
    is_compilable,
    part_at,
    picker,
    positions,
    row_positions,
    row_type,
    spread,
    transposed,
)
from vecdialect.companions import arith
from vecdialect.ir.storage import signedness_of
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_index,
    is_vector,
    vector_type,
    with_element,
)
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.rule import Rewritten, rule

Point = dict[int, int]
"""The index of each iterator."""


def _outer_rows(op: ops.OuterProductOp) -> SSAValue:
    type, kind = op.result.type, op.kind.data
    rows: list[SSAValue] = []
    for position in row_positions(type):
        lhs, rhs = spread(part_at(op.lhs, position), row_type(type)), spread(op.rhs, row_type(type))
        if op.acc is None:
            rows.append(combined(Kind.MUL, lhs, rhs))
        elif kind is Kind.ADD and is_float(element_of(type)):
            rows.append(ops.FMAOp(lhs, rhs, part_at(op.acc, position)).result)
        else:
            rows.append(combined(kind, combined(Kind.MUL, lhs, rhs), part_at(op.acc, position)))
    return from_rows(type, rows)


@rule
def outerproduct_to_rows(op: ops.OuterProductOp) -> Rewritten:
    """outerproduct(x, y, acc)[i] = broadcast(x[i]) * y ∘ acc[i]"""
    return _outer_rows(op) if is_compilable(op) else None


@rule
def masked_outerproduct_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { outerproduct(x, y, acc) } = select(m, outerproduct(x, y, acc), acc)"""
    if not isinstance(inner := op.masked, ops.OuterProductOp) or not is_compilable(inner):
        return None
    return _outer_rows(inner) if inner.acc is None else arith.SelectOp(op.mask, _outer_rows(inner), inner.acc)


def _promoted(vector: SSAValue, element: Attribute) -> SSAValue:
    source, type = element_of(vector.type), with_element(vector.type, element)
    if source == element or is_float(source):
        return as_float(vector, element)
    unsigned = signedness_of(source) is Signedness.UNSIGNED
    if is_float(element):
        return (arith.UIToFPOp if unsigned else arith.SIToFPOp)(vector, type).result
    if is_index(source) or is_index(element):
        return arith.IndexCastOp(vector, type).result
    if bit_width(source) >= bit_width(element):
        return (arith.BitcastOp if bit_width(source) == bit_width(element) else arith.TruncIOp)(
            vector, type
        ).result
    return (arith.ExtUIOp if unsigned else arith.ExtSIOp)(vector, type).result


def _along(vector: SSAValue, axes: Sequence[int], across: int, lanes: int) -> Callable[[Point], SSAValue]:
    """Gives the row along iterator `across` at a point of the others. It is a splat if `axes` lack that one."""
    others = [axis for axis in axes if axis != across]
    if across in axes:
        vector = transposed(vector, [axes.index(axis) for axis in (*others, across)])
    pick, type = picker(vector), vector_type(element_of(vector.type), [lanes])
    row = cache(lambda position: spread(pick(position), type))
    return lambda point: row(tuple(point[axis] for axis in others))


def _unrolled(op: ops.ContractOp, mask: SSAValue | None) -> Rewritten:
    """Rows run along the result's last dimension, or along the last iterator if the result is a scalar."""
    type, kind, flags = op.result.type, op.kind.data, op.fastmath
    element, sizes = element_of(type), [size for size, _ in op.iteration_dims]
    if not is_compilable(op) or (
        not is_float(element) and any(is_float(element_of(t)) for t in op.operand_types)
    ):
        return None
    lhs_axes, rhs_axes, kept = op.axes
    reduced = [axis for axis in range(len(sizes)) if axis not in kept]
    across = kept[-1] if kept else reduced.pop()
    lhs = _along(_promoted(op.lhs, element), lhs_axes, across, sizes[across])
    rhs = _along(_promoted(op.rhs, element), rhs_axes, across, sizes[across])
    active = mask and _along(mask, range(len(sizes)), across, sizes[across])
    any_order = flags is not None and "reassoc" in {flag.value for flag in flags.data}
    rows: list[SSAValue] = []
    for position in row_positions(type):
        acc = part_at(op.acc, position) if kept or not is_vector(type) else ops.ExtractOp(op.acc, []).result
        total = acc if any_order else None
        for steps in positions([sizes[axis] for axis in reduced]):
            point = dict(zip(kept, position)) | dict(zip(reduced, steps))
            term = combined(Kind.MUL, lhs(point), rhs(point), flags)
            if active:
                term = arith.SelectOp(active(point), term, neutral(kind, term.type)).result
            if not kept:
                total = ops.ReductionOp(kind, term, total, flags).result
            else:
                total = term if total is None else combined(kind, total, term, flags)
        assert total is not None
        rows.append(total if any_order else combined(kind, total, acc, flags))
    return from_rows(type, rows) if kept else spread(rows[0], type)


@rule
def contract_to_rows(op: ops.ContractOp) -> Rewritten:
    """contract(x, y, acc)[i] = (Σₖ broadcast(x[i, k]) * y[k]) + acc[i]"""
    return _unrolled(op, None)


@rule
def masked_contract_to_rows(op: ops.MaskOp) -> Rewritten:
    """mask(m) { contract(x, y, acc) }[i] = (Σₖ select(m[i, k], broadcast(x[i, k]) * y[k], 0)) + acc[i]"""
    return _unrolled(op.masked, op.mask) if isinstance(op.masked, ops.ContractOp) else None


@rule
def emulated_vector_fma(op: ops.FMAOp) -> Rewritten:
    """fma(x, y, z) = truncf(extf(x) * extf(y) + extf(z)), with the sum rounded to odd"""
    return fused_in_f64(op)
