"""Rebuilds the values of a component from where their lanes came from."""

from xdsl.ir import Operation

from vecdialect.analysis.provenance import MAX_LANES, Provenance, unit_of
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import element_of, is_scalable, is_zero_d, lane_count
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.rules.updates import Update
from vecdialect.simplify import plans
from vecdialect.simplify.choice import worthwhile
from vecdialect.simplify.components import Component, erase_unused, feeders, leaves_component, users
from vecdialect.simplify.plans import CHEAPEST_LIST, Plan, cost_of
from vecdialect.simplify.search import cheaper_plan
from vecdialect.simplify.unread import drop_unread

_FREE_LANES = 4 * MAX_LANES
_LANES_PER_OP = 128


@rule
def rebuild_lanes(op: Operation) -> Rewritten:
    """A value equals any other whose lanes come from the same places, wherever its own are not poison."""


def simplify_component(component: Component, rewriter: Rewriter) -> None:
    """First whole values from the component's sources, then unread lanes, then each part that is left."""
    if len(component) < 2 and sum(map(cost_of, component)) < CHEAPEST_LIST:
        return
    exits = {op: None for op in component if leaves_component(op, component)}
    provenance = Provenance(component.__contains__)
    budgets = _budgets(component, exits)
    tried = _promising(exits, budgets, len(component))
    found = {op: plan for op in tried if (plan := _plan(op, provenance, budgets[op])) is not None}
    fed = [_rebuild(op, found[op], rewriter) for op in worthwhile(component, exits, found)] if found else []
    erase_unused([op for ops in fed for op in ops], rewriter)
    component = _remains(component)
    if (
        len(component) > 1
        and any(isinstance(op, Update) for op in component)
        and drop_unread(component, rewriter)
    ):
        component = _remains(component)
    if len(component) > 1:
        _rebuild_parts(component, exits if len(exits) == 1 else {}, rewriter)


def _promising(ops: Component, budgets: dict[Operation, int], component_size: int) -> Component:
    """The component's `ops` with the most to gain, as many as can be planned in time linear in its size."""
    chosen, lanes = set[Operation](), _FREE_LANES + _LANES_PER_OP * component_size
    for op in sorted(ops, key=budgets.__getitem__, reverse=True):
        lanes -= lane_count(op.results[0].type)
        if lanes < 0 or budgets[op] < CHEAPEST_LIST:
            break
        chosen.add(op)
    return {op: None for op in ops if op in chosen}


def _rebuild_parts(component: Component, tried: Component, rewriter: Rewriter) -> None:
    """Look at each op with those that only it keeps alive. Whatever is shared counts as a source."""
    shared = {op: None for op in component if len(set(users(op))) > 1 or leaves_component(op, component)}
    budgets = _budgets(component, shared)
    provenance = Provenance(lambda op: op in component and (op not in shared or op is root))
    ends = {op: None for op in component if op not in tried and (op in shared or not _is_updated(op))}
    for root in reversed(_promising(ends, budgets, len(component))):
        if root.parent is None:
            continue
        if root in shared:
            provenance.forget(root)
        if (plan := _plan(root, provenance, budgets[root])) is not None:
            erase_unused(_rebuild(root, plan, rewriter), rewriter)


def _is_updated(op: Operation) -> bool:
    """Whether `op` is an inner link of a chain."""
    if not isinstance(op, Update):
        return False
    return any(isinstance(user, Update) and user.dest is op.result for user in users(op))


def _remains(component: Component) -> Component:
    return {op: None for op in component if op.parent is not None}


def _budgets(component: Component, kept: Component) -> dict[Operation, int]:
    """For each op, the most that can go with it if those in `kept` stay."""
    budgets: dict[Operation, int] = {}
    ceiling = sum(map(cost_of, component))
    for op in component:
        behind = sum([budgets[feeder] for feeder in set(feeders(op, component)) if feeder not in kept])
        budgets[op] = min(cost_of(op) + behind, ceiling)
    return budgets


def _plan(op: Operation, provenance: Provenance, budget: int) -> Plan | None:
    if len(op.results) > 1:
        return None
    (result,) = op.results
    plan = cheaper_plan(provenance.in_units(result), provenance.sources, budget)
    if plan is None or (is_scalable(result.type) and not plans.keeps_rows_whole(plan)):
        return None
    plan = plans.broadcast(plan, ()) if is_zero_d(result.type) else plan
    return plan if plan.cost < budget else None


def _rebuild(op: Operation, plan: Plan, rewriter: Rewriter) -> list[Operation | None]:
    """Returns the ops that may have lost their last use."""
    fed = list(map(defining_op, operands_of(op)))
    type = op.results[0].type
    rewriter.apply(rebuild_lanes, op, (), plans.build(plan, element_of(type), unit_of(type) or ()))
    return fed
