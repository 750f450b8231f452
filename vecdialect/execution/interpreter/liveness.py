"""When a large value is dead, so that a run needs only the memory of those that are live."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from xdsl.ir import Attribute, Block, Operation, Region

from vecdialect.ir.internals import blocks_in, ops_in, successors_of, type_of, users_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import element_of, is_vector, lane_count, per_attribute

_SMALL_LANES = 256
"""A vector of no more takes about the room of the op that defines it, so dropping it would only cost time."""

LastUses: TypeAlias = dict[Operation, list[int]]
"""For an op, the `id` of each value that is dead once it has run."""


@per_attribute
def _may_be_large(type: Attribute) -> bool:
    return lane_count(type) > _SMALL_LANES if is_vector(type) else element_of(type) is not type


def _left_for_good(blocks: Sequence[Block]) -> Iterator[Block]:
    """Those after which only later blocks can run."""
    position = {block: number for number, block in enumerate(blocks)}
    earliest = len(blocks)
    for block in reversed(blocks):
        targets = successors_of(block.last_op) if block.last_op else ()
        earliest = min([earliest, *map(position.__getitem__, targets)])
        if earliest > position[block]:
            yield block


def _ancestor_in(region: Region, op: Operation | None) -> Operation | None:
    while op is not None and op.parent_region() is not region:
        op = op.parent_op()
    return op


def last_uses(region: Region) -> LastUses:
    """For the values that `region` defines. One is kept if a backward branch might lead to another use."""
    blocks, found = list(blocks_in(region)), LastUses()
    ops = [op for block in blocks for op in ops_in(block)]
    defined = [*(value for block in blocks for value in block.args), *(r for op in ops for r in op.results)]
    if not (values := [value for value in defined if _may_be_large(type_of(value))]):
        return found
    position, final = {op: number for number, op in enumerate(ops)}, set(_left_for_good(blocks))
    for value in values:
        first = value.owner.first_op if isinstance(value.owner, Block) else value.owner
        users = [op for user in (first, *users_of(value)) if (op := _ancestor_in(region, user))]
        if (last := max(users, key=position.__getitem__, default=None)) is None:
            continue
        is_local = all(user.parent is last.parent for user in users)
        # The regions of a terminator, such as `scf.reduce`, run after its block.
        if (is_local or last.parent in final) and not (last.regions and structure_of(type(last)).terminator):
            found.setdefault(last, []).append(id(value))
    return found
