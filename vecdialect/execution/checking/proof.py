"""Proves pure data movement by numbering the lanes.

If no lane of an input decides where anything goes, each output lane is one fixed input lane or a constant.
Which one is plain from a run on inputs whose lanes all differ. A narrow type cannot hold that many numbers,
so each run takes one digit of them, and one more run with the lowest bit flipped tells the constants apart.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.traits import MovesData
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.generation import Fill, build
from vecdialect.execution.checking.numbers import is_number
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import operands_of, walk
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import DYNAMIC, bit_width, element_of, is_float, is_memref, lane_count, shape_of
from vecdialect.ops.positions import PositionedOp
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.scalars import Array, from_bits
from vecdialect.semantics.core.table import moves_lanes
from vecdialect.semantics.core.values import scalar_of


def only_moves_lanes(function: FuncOp) -> bool:
    """Whether the function does nothing with its arguments but move their lanes to fixed places."""
    if function.body.first_block is not function.body.last_block:
        return False
    arguments = function.body.block.args
    types = [argument.type for argument in arguments]
    memrefs = [type for type in types if is_memref(type)]
    if any(DYNAMIC in shape_of(type) or not is_number(scalar_of(type)) for type in types):
        return False
    if not all(map(has_identity_layout, memrefs)) or any("unranked" in type.name for type in types):
        return False
    varying = set[SSAValue](arguments)
    for op in list(walk(function))[1:]:
        if varying.isdisjoint(operands_of(op)) and not op.regions and effects_of(op) is Effect.NONE:
            continue  # it computes a constant
        controls = _control_operands(op)
        if controls is None or not varying.isdisjoint(controls):
            return False
        if len(memrefs) > 1 and effects_of(op) & Effect.WRITE:
            return False  # they may overlap
        varying.update(op.results)
    return True


def _control_operands(op: Operation) -> Sequence[SSAValue] | None:
    """The operands that say where the lanes go, or None if `op` does more than move them."""
    if moves_lanes(op):
        return op.dynamic_position if isinstance(op, PositionedOp) else ()
    if structure_of(type(op)).terminator and not op.successors:
        return ()
    if (trait := op.get_trait(MovesData)) is None:
        return None
    payload, controls = trait.split(op)
    if len({scalar_of(value.type) for value in (*payload, *op.results)}) > 1 and not op.regions:
        return None  # it takes the bits of one element type for another
    return controls


def numbered_inputs(types: Sequence[Attribute], max_lanes: int) -> Iterator[list[RuntimeValue]]:
    """Over all these inputs, each lane changes, and differs from every other lane of its element type."""
    starts, totals = list[int](), dict[Attribute, int]()
    for type in types:
        element = scalar_of(type)
        starts.append(totals.get(element, 0))
        totals[element] = starts[-1] + lane_count(type) * lane_count(element_of(type))
    digits = max(
        (-(-total.bit_length() // _digit_bits(element)) for element, total in totals.items()), default=0
    )

    def numbering(digit: int, flipped: bool) -> Fill:
        def fill(element: Attribute, count: int, position: int) -> tuple[Array, None]:
            bits = _digit_bits(element)
            numbers = np.arange(starts[position], starts[position] + count, dtype=np.uint64)
            patterns = (numbers >> min(digit * bits, 63) ^ flipped) & (1 << bits) - 1
            return from_bits(patterns.astype(object) if bit_width(element) > 64 else patterns, element), None

        return fill

    for fill in [numbering(0, True), *(numbering(digit, False) for digit in range(digits))]:
        yield [build(type, position, {}, fill, max_lanes) for position, type in enumerate(types)]


def _digit_bits(element: Attribute) -> int:
    """Floats keep clear of the patterns of NaN, which some moves would not preserve."""
    return min(32, bit_width(element) - 2 if is_float(element) else max(bit_width(element), 1))
