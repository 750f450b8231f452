"""Accesses, loops and conditionals."""

import operator
from collections.abc import Callable

from xdsl.dialects.builtin import AffineSetAttr
from xdsl.ir.affine import (
    AffineConstantExpr,
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineMap,
    AffineSet,
)

from vecdialect.definition.layout import SEGMENTS
from vecdialect.dialects.affine import ForOp, IfOp, LoadOp, PrefetchOp, StoreOp
from vecdialect.dialects.affine.accesses import AccessOp
from vecdialect.dialects.affine.loops import Bound
from vecdialect.dialects.affine.maps import map_attr
from vecdialect.dialects.memref import CastOp
from vecdialect.ir import affine
from vecdialect.ir.constants import i32_array
from vecdialect.ir.types import is_memref
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.rules.affine.composition import normal_form
from vecdialect.rules.bodies import inlined, only_yielded
from vecdialect.rules.shaped import with_operand

_HOLDS: dict[AffineConstraintKind, Callable[[int, int], bool]] = {
    AffineConstraintKind.eq: operator.eq,
    AffineConstraintKind.ge: operator.ge,
    AffineConstraintKind.le: operator.le,
}


@rule(local=False)
def compose_subscripts(op: AccessOp) -> Rewritten:
    """load m[f(apply(g)(x), constant)] = load m[(f∘g)(x)], simplified, and so for every access"""
    simpler = normal_form(op.map.data, op.indices)
    if simpler is None:
        return None
    operands = [*op.operands[: len(op.operands) - len(op.indices)], *simpler.operands]
    return op.from_parts(operands, op.result_types, {**op.properties, "map": map_attr(simpler.map)}, {})


@rule
def affine_access_of_cast(op: LoadOp | StoreOp | PrefetchOp, memref: CastOp) -> Rewritten:
    """load(cast(m)) = load(m), and so for store and prefetch, if m is ranked"""
    return with_operand(op, op.memref, memref.source) if is_memref(memref.source.type) else None


def _simpler_bound(bound: Bound, *, is_lower: bool) -> Bound:
    constants = [constant for constant in map(affine.constant_of, bound.map.results) if constant is not None]
    if 1 < len(constants) == len(bound.map.results):
        return Bound.of(max(constants) if is_lower else min(constants))
    simpler = normal_form(*bound)
    return bound if simpler is None else Bound(simpler.map, simpler.operands)


@rule(local=False)
def compose_bounds(op: ForOp) -> Rewritten:
    """for f(apply(g)(x), constant) to … = for (f∘g)(x) to …, simplified, and so for the upper bound"""
    lower, upper = op.lower, op.upper
    start, end = _simpler_bound(lower, is_lower=True), _simpler_bound(upper, is_lower=False)

    def edit(rewriter: Rewriter) -> None:
        groups = start.operands, end.operands, op.inits
        op.properties |= {"lowerBoundMap": map_attr(start.map), "upperBoundMap": map_attr(end.map)}
        op.properties[SEGMENTS] = i32_array(map(len, groups))
        rewriter.set_operands(op, [value for group in groups for value in group])

    return None if start is lower and end is upper else edit


@rule(local=False)
def idle_affine_for(op: ForOp) -> Rewritten:
    """A loop that never runs gives its initial values, and for {yield x} = x if it is known to run"""
    start, end = op.lower.constant, op.upper.constant
    span = None if start is None or end is None else max(0, end - start)
    return list(op.inits) if span == 0 else only_yielded(op.body, op.inits, runs=bool(span))


def _differences(condition: AffineSet) -> AffineMap:
    """What each constraint compares with zero."""
    sides = tuple(affine.sub(constraint.lhs, constraint.rhs) for constraint in condition.constraints)
    return AffineMap(condition.num_dims, condition.num_symbols, sides)


@rule
def constant_affine_if(op: IfOp) -> Rewritten:
    """if set {a} else {b} = a if every constraint is known to hold, and b if one is known to fail"""
    given = op.condition.data
    values = zip(given.constraints, map(affine.constant_of, _differences(given).results))
    verdicts = [None if value is None else _HOLDS[each.kind](value, 0) for each, value in values]
    if False in verdicts:
        return inlined(op, op.else_region)
    return None if None in verdicts else inlined(op, op.then_region)


@rule(local=False)
def compose_condition(op: IfOp) -> Rewritten:
    """if set(apply(g)(x), constant) = if (set∘g)(x), simplified"""
    given, zero = op.condition.data, AffineConstantExpr(0)
    simpler = normal_form(_differences(given), op.args)
    if simpler is None:
        return None

    def edit(rewriter: Rewriter) -> None:
        sides = zip(given.constraints, simpler.results)
        constraints = tuple(
            AffineConstraintExpr(old.kind, side, zero, canonicalize=False) for old, side in sides
        )
        op.properties["condition"] = AffineSetAttr(
            AffineSet(len(simpler.dims), len(simpler.symbols), constraints)
        )
        rewriter.set_operands(op, simpler.operands)

    return edit
