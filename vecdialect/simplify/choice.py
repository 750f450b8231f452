"""Which of a component's plans to take, given that the values which are used outside it may share ops."""

from collections import Counter

from xdsl.ir import Operation

from vecdialect.simplify.components import Component, feeders
from vecdialect.simplify.plans import Plan, cost_of


def worthwhile(component: Component, exits: Component, plans: dict[Operation, Plan]) -> list[Operation]:
    """The exits to rebuild, so that the component gets as cheap as two greedy orders can make it.

    Taking plans one by one misses ops that die only when all their users go. Taking them all and giving
    some back misses the opposite, so both are tried.
    """
    taken, saving = _one_by_one(_Liveness(component, exits), plans)
    if len(taken) < len(plans) > 1:
        others, greater = _all_but_some(_Liveness(component, exits), plans)
        taken = others if greater > saving else taken
    return taken


class _Liveness:
    """Counts the uses of each op that lives only as long as ops of the component use it."""

    def __init__(self, component: Component, exits: Component) -> None:
        self._feeders = {
            op: [feeder for feeder in feeders(op, component) if feeder not in exits] for op in component
        }
        self._uses = Counter(feeder for listed in self._feeders.values() for feeder in listed)
        self._log: list[Operation] = []

    def change(self, exit: Operation, step: int, limit: int | None = None) -> int:
        """Drop `exit` (-1) or bring it back (1). Gives the cost of all that goes or comes, up to `limit`."""
        cost, pending, self._log = 0, [exit], []
        while pending and (limit is None or cost <= limit):
            op = pending.pop()
            cost += cost_of(op)
            for feeder in self._feeders[op]:
                self._uses[feeder] += step
                self._log.append(feeder)
                if self._uses[feeder] == max(step, 0):
                    pending.append(feeder)
        return cost

    def undo(self, step: int) -> None:
        for op in self._log:
            self._uses[op] -= step


def _one_by_one(liveness: _Liveness, plans: dict[Operation, Plan]) -> tuple[list[Operation], int]:
    taken, saving = list[Operation](), 0
    for exit, plan in plans.items():
        if (freed := liveness.change(exit, -1)) > plan.cost:
            taken.append(exit)
            saving += freed - plan.cost
        else:
            liveness.undo(-1)
    return taken, saving


def _all_but_some(liveness: _Liveness, plans: dict[Operation, Plan]) -> tuple[list[Operation], int]:
    taken, saving = list[Operation](), sum(liveness.change(exit, -1) for exit in plans)
    for exit, plan in plans.items():
        if (kept := liveness.change(exit, 1, plan.cost)) > plan.cost:
            liveness.undo(1)
            taken.append(exit)
        saving -= min(kept, plan.cost)
    return taken, saving
