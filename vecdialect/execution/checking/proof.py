"""Proves pure data movement by numbering the lanes.

If no lane of an input decides where anything goes, each output lane is one fixed input lane or a constant.
Which one is plain from a run on inputs whose lanes all differ. A narrow type cannot hold that many numbers,
so each run takes one digit of them, and one more run with the lowest bit flipped tells the constants apart.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.op import Op
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.generation import Fill, build
from vecdialect.execution.checking.numbers import is_number
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import operands_of, walk
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, bit_width, element_of, is_float, is_memref, lane_count, shape_of
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.scalars import Array, from_bits
from vecdialect.semantics.core.table import moves_lanes
from vecdialect.semantics.core.values import scalar_of

_ACCESSES = "load store maskedload maskedstore expandload compressstore gather scatter"
_TENSOR_OPS = (
    "cast collapse_shape concat expand_shape extract extract_slice from_elements insert insert_slice splat"
)
_ALSO_MOVE = {
    *(f"vector.{name}" for name in f"{_ACCESSES} transfer_read transfer_write mask yield".split()),
    *(f"tensor.{name}" for name in _TENSOR_OPS.split()),
    *(
        f"memref.{name}"
        for name in ("load", "store", "copy", "cast", "subview", "collapse_shape", "expand_shape")
    ),
    *("arith.select", "func.return"),
}
_STEERING = {
    *("dynamic_position", "indices", "index_vec", "mask", "cond", "offsets", "sizes", "strides"),
    *("output_shape", "dynamic_output_shape", "dynamicSizes"),
}
"""The operands of those ops that say where lanes go."""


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
        if not (op.name in _ALSO_MOVE or op.name == "memref.alloca" or moves_lanes(op)):
            return False
        if op.name == "memref.alloca" and operands_of(op):
            return False
        if not varying.isdisjoint(_steering_operands(op)) or _reinterprets(op):
            return False
        if len(memrefs) > 1 and effects_of(op) & Effect.WRITE:
            return False  # they may overlap
        varying.update(op.results)
    return True


@cache
def _steering_fields(kind: type[Op]) -> list[tuple[str, bool]]:
    return [
        (field.name, field.count == "many")
        for field in kind.layout.operands.fields
        if field.name in _STEERING
    ]


def _steering_operands(op: Operation) -> Iterator[SSAValue]:
    if not isinstance(op, Op):
        yield from operands_of(op)
        return
    for name, many in _steering_fields(type(op)):
        yield from getattr(op, name) if many else (getattr(op, name),)


def _reinterprets(op: Operation) -> bool:
    """Whether a transfer takes the bits of one element type for another."""
    return op.name.startswith("vector.transfer") and (
        scalar_of(op.source.type) != scalar_of(op.vector.type)  # pyright: ignore
    )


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
    return min(32, bit_width(element) - 2 if is_float(element) else bit_width(element))
