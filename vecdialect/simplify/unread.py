"""Finds the ops of a component whose lanes nobody reads."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.analysis.provenance import insertion_of, numbered
from vecdialect.dialects.ub import POISON
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import lane_count, shape_of
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import trace_lanes
from vecdialect.simplify.components import Component, erase_unused, leaves_component


@rule
def drop_unread_lanes(op: Operation) -> Rewritten:
    """An insert whose lanes nobody reads is its destination, and any other such op is poison."""


def drop_unread(component: Component, rewriter: Rewriter) -> bool:
    unread = _unread(component)

    def drop(rewriter: Rewriter) -> None:
        fed = [defining_op(operand) for op, _ in unread for operand in operands_of(op)]
        for op, is_read in reversed(unread):
            rewriter.replace(op, operands_of(op)[1] if is_read else [POISON] * len(op.results))
        erase_unused(fed, rewriter)

    return bool(unread) and rewriter.apply(drop_unread_lanes, next(reversed(component)), (), drop)


def _unread(component: Component) -> list[tuple[Operation, bool]]:
    """The ops that add no lane which is read, last first, and for each whether any of its lanes is."""
    read: dict[SSAValue, Array] = {}
    found: list[tuple[Operation, bool]] = []

    def mark(value: SSAValue, lanes: Array) -> None:
        if defining_op(value) in component:
            read[value] = lanes | read[value] if value in read else lanes

    for op in reversed(component):
        masks = [read.pop(result, None) for result in op.results]
        if leaves_component(op, component):
            masks = [np.ones(shape_of(result.type), bool) for result in op.results]
        if not any(mask is not None and mask.any() for mask in masks):
            found.append((op, False))
        elif (link := insertion_of(op.results[0])) is not None and masks[0] is not None:
            box, mask = link.where, np.asarray(masks[0])
            if mask[box].any():
                mark(link.source, np.array(mask[box]).reshape(shape_of(link.source.type)))
                mask[box] = False
            else:
                found.append((op, True))
            mark(link.dest, mask)
        elif any(defining_op(operand) in component for operand in operands_of(op)):
            for operand, lanes in zip(operands_of(op), _read_operands(op, masks)):
                mark(operand, lanes)
    return found


def _read_operands(op: Operation, masks: Sequence[Array | None]) -> list[Array]:
    numbers: list[Array] = []
    count = 0
    for operand in operands_of(op):
        numbers.append(numbered(operand.type, count))
        count += lane_count(operand.type)
    read = np.zeros(count + 1, bool)  # the last entry takes poison's -1
    for lanes, mask in zip(trace_lanes(op, numbers), masks):
        if mask is not None:
            read[np.asarray(lanes)[mask]] = True
    return [read[operand] for operand in numbers]
