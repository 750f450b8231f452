"""Structured ops. Inputs are read before any output is written, so the two may overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.dialects.vector import CombiningKindFlag as Kind
from xdsl.ir.affine import AffineDimExpr, AffineMap

from vecdialect.dialects import linalg
from vecdialect.execution.interpreter.batching.grids import batches, works_on_arrays
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.affine import evaluate
from vecdialect.ir.types import Shape, bit_width, element_of, is_float
from vecdialect.semantics.core.access import read
from vecdialect.semantics.core.buffers import MemRef, Shaped
from vecdialect.semantics.core.combining import combine_lanes, pairwise
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.scalars import is_integral
from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.vector.contract import contraction, promoted


def _loop_sizes(maps: Sequence[AffineMap], shapes: Sequence[Shape]) -> list[int]:
    found: dict[int, int] = {}
    for map, shape in zip(maps, shapes):
        for expr, size in zip(map.results, shape):
            if isinstance(expr, AffineDimExpr) and found.setdefault(expr.position, size) != size:
                raise UndefinedBehaviour(f"loop {expr.position} has sizes {found[expr.position]} and {size}")
    return [int(found[loop]) for loop in sorted(found)]


def _subscripts(map: AffineMap, indices: Sequence[Any], shape: Shape) -> tuple[Any, ...]:
    where = tuple(evaluate(expr, indices) for expr in map.results)
    for expr, index, size in zip(map.results, where, shape):
        if not isinstance(expr, AffineDimExpr) and (np.min(index) < 0 or np.max(index) >= size):
            raise UndefinedBehaviour(f"an access is out of bounds of sizes {list(shape)}")
    return where


def _contents(value: Shaped) -> Lanes:
    return value.read() if isinstance(value, MemRef) else value


@control
def structured(op: linalg.Structured, machine: Machine) -> Control:
    """Loops along which all outputs move run at once, and the others in order."""
    region, maps, count = op.body, op.maps, len(op.inputs)
    body = machine.region(region)
    together = [
        loop
        for loop in range(len(op.reduces()) if works_on_arrays(region.block, linalg.IndexOp) else 0)
        if all(AffineDimExpr(loop) in map.results for map in maps[count:])
    ]

    def run(frame: Frame, *operands: Shaped) -> list[Lanes]:
        inputs = [_contents(value) for value in operands[:count]]
        outputs = [
            value if isinstance(value, MemRef) else MemRef.holding(value, output.type)
            for value, output in zip(operands[count:], op.operands[count:])
        ]
        sources, shapes = [*inputs, *outputs], [value.shape for value in operands]
        for indices in batches(_loop_sizes(maps, shapes), together):
            frame[id(op)] = indices
            places = [_subscripts(map, indices, shape) for map, shape in zip(maps, shapes)]
            yielded = body(frame, [read(source, where) for source, where in zip(sources, places)])
            for output, where, value in zip(outputs, places[count:], yielded):
                output.write(where, value)
        return [output.read() for output in outputs] if op.results else []

    return run


@control
def index(op: linalg.IndexOp, machine: Machine) -> Control:
    if not isinstance(owner := op.parent_op(), linalg.Structured):  # a rewrite is checked apart from it
        raise Unsupported("it stands outside its loops")

    def run(frame: Frame) -> Lanes:
        return Lanes(frame[id(owner)][op.dim.value.data])

    return run


@control
def product(op: linalg.Product, machine: Machine) -> Control:
    """Narrow floats are summed in f32 and rounded once. The order of a float sum is not defined."""
    *sources, element = (element_of(type) for type in op.operand_types)
    axes, in_loops = [tuple(loops) for loops in op.axes or ()], structured(op, machine)
    floats = all(map(is_float, (*sources, element)))
    integers = (
        all(is_integral(type) and bit_width(type) > 1 for type in (*sources, element)) and not op.is_unsigned
    )
    if not op.has_implied_body or not (floats or integers) or not _is_contraction(axes):
        return in_loops
    wide = f32 if floats and bit_width(element) < 32 else element

    def run(frame: Frame, *operands: Shaped) -> Sequence[Lanes]:
        if not all(_loop_sizes(op.maps, [value.shape for value in operands])):
            return in_loops(frame, *operands)
        lhs, rhs, acc = (
            promoted(promoted(_contents(value), type, element), element, wide)
            for value, type in zip(operands, (*sources, element))
        )
        total = combine_lanes(Kind.ADD, wide, pairwise, acc, contraction(Kind.ADD, wide, lhs, rhs, axes))
        result, output = promoted(total, wide, element), operands[-1]
        if isinstance(output, MemRef):
            output.write((...,), result)
        return [result] if op.results else []

    return run


@control
def composite(op: linalg.Relayout | linalg.SoftmaxOp, machine: Machine) -> Control:
    from vecdialect.lowering.decomposition import as_function  # which loads the builder

    if (function := as_function(op)) is None:
        raise Unsupported("it has no semantics on these types")
    body = machine.region(function.body)

    def run(_: Frame, *operands: Shaped) -> Sequence[Lanes]:
        return body({}, operands)

    return run


def _is_contraction(axes: Sequence[Shape]) -> bool:
    """Whether no operand repeats a loop, and the inputs move along every loop of the output."""
    return all(len(set(loops)) == len(loops) for loops in axes) and set(axes[2]) <= {*axes[0], *axes[1]}
