"""Folds of constants and poison, for every op.

Lanes are computed by the op's semantics, which are imported late because they need NumPy.
Undefined behaviour is never folded. Each rule removes an op.
"""

import math
from collections.abc import Sequence
from itertools import islice

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.traits import MovesData
from vecdialect.ir.constants import DenseConstant, Scalar, bits_of, ints, splat_element
from vecdialect.ir.internals import operands_of
from vecdialect.ir.structure import trait_of
from vecdialect.ir.types import (
    DYNAMIC,
    element_of,
    is_index,
    is_scalable,
    is_vector,
    lane_count,
    with_element,
)
from vecdialect.ops.common import POISON_INDEX
from vecdialect.rewriting.chains import is_continued, link_of
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.rule import Rewritten, rule

MAX_FOLDED_LANES = 1 << 16
"""No fold builds or visits more lanes than this. A splat that stays a splat counts as one."""
MAX_COPIED_LANES = 256
"""A larger constant is not copied while something else uses it. MLIR has this limit for inserts only."""

# fmt: off
Inserting = ops.InsertOp | ops.InsertStridedSliceOp
Rearranging = (
    Inserting | ops.ExtractOp | ops.ExtractStridedSliceOp | ops.ShapeCastOp | ops.ShuffleOp | ops.InterleaveOp
    | ops.DeinterleaveOp | ops.FromElementsOp | ops.ToElementsOp
)
Moving = Rearranging | ops.BroadcastOp | ops.TransposeOp | ops.ScalableExtractOp | ops.ScalableInsertOp
Combining = ops.ReductionOp | ops.MultiReductionOp | ops.ContractOp | ops.OuterProductOp
# fmt: on


def _computed(op: Operation, constants: Sequence[Attribute], *, one_lane: bool) -> Rewritten:
    from vecdialect.semantics.core.folding import fold_computation

    return fold_computation(op, constants, one_lane=one_lane)


def _is_poison(constant: Attribute | None) -> bool:
    return constant is not None and constant.name == "ub.poison"


def _constants(op: Operation) -> list[Attribute] | None:
    """What the operands are, if each is a constant or poison. Positions do not count."""
    operands = operands_of(op)
    constants: list[Attribute] = []
    for value in operands[: len(operands) - _static_position(op).count(DYNAMIC)]:
        if (constant := constant_of(value)) is None:
            return None
        constants.append(constant)
    return constants


def _static_position(op: Operation) -> tuple[int, ...]:
    return ints(op.properties["static_position"]) if "static_position" in op.properties else ()


def _is_small(*types: Attribute) -> bool:
    return not any(is_scalable(type) or not 0 < lane_count(type) <= MAX_FOLDED_LANES for type in types)


def _is_negative_zero(lane: Scalar | None) -> bool:
    return lane is not None and lane.value.data == 0 and bits_of(lane) != 0


def copies_live_constant(op: Operation) -> bool:
    """Whether a fold of `op` would add a large constant beside the one that it is made from.

    The users of a constant may each take their share of its lanes, as when it is cut into rows.
    """
    lanes = lane_count(op.results[0].type)
    if lanes <= MAX_COPIED_LANES:
        return False

    def stays(value: SSAValue) -> bool:
        shares = max(lane_count(value.type) // lanes, 1)
        others = (use for use in value.uses if use.operation is not op)
        return next(islice(others, shares - 1, None), None) is not None

    return any(stays(value) for value in operands_of(op) if _is_large(value))


def _is_large(value: SSAValue) -> bool:
    return lane_count(value.type) > MAX_COPIED_LANES and splat_element(constant_of(value)) is None


def _copy_is_wasteful(op: Inserting) -> bool:
    """A run of inserts into a large constant is folded at its end, with one copy."""
    if lane_count(op.result.type) <= MAX_COPIED_LANES:
        return False
    return not op.dest.has_one_use() or (is_continued(op.result) and link_of(op.result) is not None)


def _always_used(op: Operation) -> Sequence[SSAValue]:
    """The operands that each lane of the result depends on."""
    if (moving := trait_of(type(op), MovesData)) is not None:
        return moving.split(op)[1]
    return operands_of(op)[:1] if isinstance(op, ops.MultiReductionOp) and not op.axes else operands_of(op)


# Poison


@rule(priority=1, needs_constant=True)
def poison_moved(op: Moving | ops.BitcastOp) -> Rewritten:
    """move(poison, …, poison) = poison"""
    constants = _constants(op)
    return [constants[0]] * len(op.results) if constants and all(map(_is_poison, constants)) else None


@rule(needs_constant=True)
def poison_computed(op: Elementwise | Combining | ops.CreateMaskOp) -> Rewritten:
    """f(…, poison, …) = poison, for an op that uses every operand in every lane"""
    for value in operands_of(op):
        if (constant := constant_of(value)) is not None and _is_poison(constant):
            return [constant] * len(op.results) if value in _always_used(op) else None
    return None


# Constants


@rule(priority=1, needs_constant=True)
def splat_moved(op: Moving) -> Rewritten:
    """move(splat c, …, splat c) = splat c"""
    constants = _constants(op)
    if constants is None or POISON_INDEX in _static_position(op):
        return None
    if isinstance(op, ops.ShuffleOp):
        constants = [constant for constant in constants if not _is_poison(constant)]
    lane = splat_element(constants[0]) if constants else None
    if lane is None or any(splat_element(constant) != lane for constant in constants[1:]):
        return None
    types = [result.type for result in op.results]
    return [DenseConstant.splat(type, lane) if is_vector(type) else lane for type in types]


@rule(priority=1, needs_constant=True, local=False)
def constant_moved(op: Rearranging) -> Rewritten:
    """move(constants) = the constant with the moved lanes

    A broadcast or transpose of a constant that is no splat stays, as in MLIR.
    """
    constants = _constants(op)
    if constants is None or min(_static_position(op), default=0) < 0 or not _is_small(op.results[0].type):
        return None
    if isinstance(op, ops.ShuffleOp):
        if all(map(_is_poison, constants)):
            return None
    elif any(map(_is_poison, constants)):
        return None
    if copies_live_constant(op) or (isinstance(op, Inserting) and _copy_is_wasteful(op)):
        return None
    from vecdialect.semantics.core.folding import fold_movement

    return fold_movement(op, constants)


@rule(priority=1, needs_constant=True, local=False)
def constant_computed(op: Elementwise) -> Rewritten:
    """f(constants) = the constant that f gives, lane by lane"""
    constants = _constants(op)
    if constants is None or any(map(_is_poison, constants)) or not op.folds:
        return None
    one_lane = all(splat_element(constant) is not None for constant in constants)
    if not one_lane and (not _is_small(op.results[0].type) or copies_live_constant(op)):
        return None
    if op.results[0].type != with_element(op.operands[-1].type, element_of(op.results[0].type)):
        return None  # a tensor of less static shape, which no constant has
    return _computed(op, constants, one_lane=one_lane)


@rule(priority=1, needs_constant=True, local=False)
def constant_combined(op: Combining | ops.ScanOp) -> Rewritten:
    """reduce(constants) = the constant that the reduction, scan or product gives"""
    constants = _constants(op)
    if (
        constants is None
        or any(map(_is_poison, constants))
        or not _is_small(*op.operand_types, *op.result_types)
    ):
        return None
    grows = lane_count(op.results[0].type) > max(MAX_COPIED_LANES, *map(lane_count, op.operand_types))
    if copies_live_constant(op) or (grows and None in map(splat_element, constants)):
        return None
    if isinstance(op, ops.ReductionOp) and op.acc is None and _is_negative_zero(splat_element(constants[0])):
        return None  # their sum is -0, but MLIR's lowering starts from +0
    if isinstance(op, ops.ContractOp) and math.prod(size for size, _ in op.iteration_dims) > MAX_FOLDED_LANES:
        return None
    return _computed(op, constants, one_lane=False)


@rule(priority=1, needs_constant=True, local=False)
def constant_bitcast(op: ops.BitcastOp) -> Rewritten:
    """bitcast(constant) = the constant with the same bits"""
    constant = constant_of(op.source)
    if constant is None or _is_poison(constant):
        return None
    if is_index(element_of(op.source.type)) or is_index(element_of(op.result.type)):
        return None  # its width is the target's to choose
    from vecdialect.semantics.core.folding import fold_splat_bitcast

    if splat_element(constant) is not None and (splat := fold_splat_bitcast(op, constant)):
        return splat
    small = _is_small(op.source.type, op.result.type) and not copies_live_constant(op)
    return _computed(op, [constant], one_lane=False) if small else None
