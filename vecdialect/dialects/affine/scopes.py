"""Which values may stand for a map's symbols, and which for its dimensions.

A symbol does not change while the function's loops run. A dimension may also follow affine loop counters.
"""

from collections.abc import Sequence
from enum import IntEnum

from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.ir.affine import AffineMap, AffineSet
from xdsl.traits import is_speculatable

from vecdialect.definition.op import Op
from vecdialect.definition.shaped import Dim
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import is_index

# How many values one question may look at. Without a bound, a long chain would take quadratic time.
_MAX_VISITS = 64

_KEEP_DIMENSIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")


class Role(IntEnum):
    """The most that a value can be. Each role allows less than the one before."""

    SYMBOL = 0
    DIMENSION = 1
    NEITHER = 2


def _is_top_level(value: SSAValue) -> bool:
    around = value.owner.parent_op()
    return around is not None and structure_of(type(around)).isolated


def _is_counter(argument: BlockArgument) -> bool:
    loop = argument.block.parent_op()
    name = None if loop is None else loop.name
    return name == "affine.parallel" or (name == "affine.for" and argument.index == 0)


def role_of(value: SSAValue) -> Role | None:
    """None if it cannot be told."""
    roles: dict[int, Role | None] = {}

    def visit(value: SSAValue) -> Role | None:
        if id(value) not in roles and len(roles) < _MAX_VISITS:
            roles[id(value)] = None
            roles[id(value)] = decide(value)
        return roles.get(id(value))

    def decide(value: SSAValue) -> Role | None:
        if not is_index(value.type):
            return Role.NEITHER
        if _is_top_level(value):
            return Role.SYMBOL
        if (op := defining_op(value)) is None:
            return Role.DIMENSION if isinstance(value, BlockArgument) and _is_counter(value) else Role.NEITHER
        if isinstance(op, Dim):
            return Role.SYMBOL if _is_top_level(op.operands[0]) else None
        inputs = list(map(visit, operands_of(op)))
        worst = max((role for role in inputs if role is not None), default=Role.SYMBOL)
        if worst is Role.NEITHER or (worst is Role.DIMENSION and op.name not in _KEEP_DIMENSIONS):
            return Role.NEITHER if isinstance(op, Op) else None
        if None in inputs or not isinstance(op, Op):
            return None
        if effects_of(op) is not Effect.NONE:
            return Role.NEITHER
        return worst if is_speculatable(op) else None

    return visit(value)


def is_in_known_scope(op: Operation) -> bool:
    """Whether all ops between `op` and its function are ours. Another dialect's op may open a scope."""
    around = op.parent_op()
    while isinstance(around, Op) and not structure_of(type(around)).isolated:
        around = around.parent_op()
    return isinstance(around, Op)


def check_roles(op: Op, map: AffineMap | AffineSet, operands: Sequence[SSAValue]) -> None:
    for position, value in enumerate(operands):
        wanted = Role.DIMENSION if position < map.num_dims else Role.SYMBOL
        if (role_of(value) or Role.SYMBOL) > wanted and is_in_known_scope(op):
            what = "dimension id" if wanted is Role.DIMENSION else "symbol"
            raise op.error(f"operand cannot be used as a {what}")
