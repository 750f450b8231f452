"""The connected components of the data-movement ops in one block."""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import defining_op, is_unused, operands_of, users_of
from vecdialect.rewriting import Rewriter

Component = dict[Operation, None]
"""Its ops, in the order of the block."""


def connected_groups(ops: Iterable[Operation]) -> list[Component]:
    """Split ops, given in order, into the groups that use each other's results."""
    leader: dict[Operation, Operation] = {}

    def find(op: Operation) -> Operation:
        while leader[op] is not op:
            leader[op] = op = leader[leader[op]]
        return op

    for op in ops:
        leader[op] = op
        for feeder in map(defining_op, operands_of(op)):
            if feeder is not None and feeder in leader:
                leader[find(feeder)] = op
    groups: dict[Operation, Component] = {}
    for op in leader:
        groups.setdefault(find(op), {})[op] = None
    return list(groups.values())


def feeders(op: Operation, component: Component) -> list[Operation]:
    """The op in the component behind each operand that has one."""
    return [
        feeder for feeder in map(defining_op, operands_of(op)) if feeder is not None and feeder in component
    ]


def users(op: Operation) -> list[Operation]:
    return [user for result in op.results for user in users_of(result)]


def leaves_component(op: Operation, component: Component) -> bool:
    return not all(map(component.__contains__, users(op)))


def erase_unused(ops: Iterable[Operation | None], rewriter: Rewriter) -> None:
    """Erase those of `ops` that nothing uses, and all that only they did."""
    pending = list(ops)
    while pending:
        op = pending.pop()
        if op is not None and op.parent is not None and is_unused(op) and is_removable(op):
            pending += map(defining_op, operands_of(op))
            rewriter.erase(op)
