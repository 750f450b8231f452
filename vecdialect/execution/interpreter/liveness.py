"""When a large value is dead, so that a run needs only the memory of those that are live."""

from typing import TypeAlias

from xdsl.ir import Attribute, Block, Operation

from vecdialect.ir.internals import defining_op, ops_in, type_of, users_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import element_of, is_vector, lane_count, per_attribute

_SMALL_LANES = 256
"""A vector of no more takes about the room of the op that defines it, so dropping it would only cost time."""

LastUses: TypeAlias = dict[Operation, list[int]]
"""For an op, the `id` of each value that is dead once it has run."""


@per_attribute
def _may_be_large(type: Attribute) -> bool:
    return lane_count(type) > _SMALL_LANES if is_vector(type) else element_of(type) is not type


def last_uses(block: Block) -> LastUses:
    """For the values that `block` defines. Those that a sibling block uses are kept."""
    ops, found = ops_in(block), LastUses()
    values = [v for v in (*block.args, *[r for op in ops for r in op.results]) if _may_be_large(type_of(v))]
    position = {op: number for number, op in enumerate(ops)} if values else {}
    for value in values if ops else ():
        users = [block.find_ancestor_op_in_block(user) for user in users_of(value)]
        if None in users:
            continue
        last = max([defining_op(value) or ops[0], *filter(None, users)], key=position.__getitem__)
        # The regions of a terminator, such as `scf.reduce`, run after its block.
        if not (last.regions and structure_of(type(last)).terminator):
            found.setdefault(last, []).append(id(value))
    return found
