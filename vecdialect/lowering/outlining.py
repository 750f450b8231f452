"""Gives matrix products private functions.

Equal ones share a function, since each tiled kernel takes LLVM a long time. And one that stands beside plain
loops leaves them, since they need LLVM's optimiser and it does not.
"""

import math
from collections.abc import Hashable, Sequence
from itertools import count

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.analysis.aliasing import are_distinct
from vecdialect.definition.traits import Tuned
from vecdialect.dialects import func, linalg, memref
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import children_of, link, walk
from vecdialect.ir.structure import symbol_name, trait_of
from vecdialect.ir.types import DYNAMIC, is_memref, shape_of
from vecdialect.rules.canonical import new_rewriter

# The code of a product with smaller operands is short, and a call would slow it down.
_LEAST_ELEMENTS = 16 * 16

Kernel = Sequence[Operation]
"""A product, after the fill of its output if that comes right before it. The two are lowered as one."""


def outline_products(module: Operation) -> None:
    groups: dict[Hashable, list[Kernel]] = {}
    beside_loops: set[Operation] = set()
    for function in (op for op in walk(module) if isinstance(op, func.FuncOp) and op.parent is not None):
        if has_plain_loop_nests(function):
            beside_loops.update(op for op in walk(function) if trait_of(type(op), Tuned))
        for op in walk(function):
            if isinstance(op, linalg.Product) and op.has_implied_body and _is_worth_a_call(op):
                fill = op.prev_op
                kernel = [fill, op] if isinstance(fill, linalg.Fill) and fill.output is op.output else [op]
                groups.setdefault((function.parent, _form(kernel)), []).append(kernel)
    for kernels in groups.values():
        if len(kernels) > 1 or kernels[0][-1] in beside_loops:
            _outline(kernels)


def has_plain_loop_nests(function: Operation) -> bool:
    kinds = {type(op) for op in walk(function) if isinstance(op, linalg.Structured)}
    return not all(trait_of(kind, Tuned) or issubclass(kind, linalg.Fill) for kind in kinds)


def _is_worth_a_call(op: Operation) -> bool:
    shapes = list(map(shape_of, op.operand_types))
    is_large = any(DYNAMIC in shape or math.prod(shape) >= _LEAST_ELEMENTS for shape in shapes)
    return is_large and all(map(is_memref, op.operand_types))


def _inputs(kernel: Kernel) -> list[SSAValue]:
    return list(dict.fromkeys(value for op in kernel for value in op.operands))


def _form(kernel: Kernel) -> Hashable:
    """All but which values it works on. A named op's body follows from this."""
    inputs = _inputs(kernel)
    return tuple(
        (
            type(op),
            op.operand_types,
            tuple(map(inputs.index, op.operands)),
            frozenset((op.properties | op.attributes).items()),
        )
        for op in kernel
    )


def _is_isolated(product: Operation) -> bool:
    *factors, output = product.operands
    return all(are_distinct(factor, output) for factor in factors)


def _outline(kernels: list[Kernel]) -> None:
    first = caller = kernels[0][-1]
    while not isinstance(caller, func.FuncOp):
        caller = caller.parent_op()
        assert caller is not None
    table, place = caller.parent_op(), caller.parent
    assert table is not None and place is not None
    taken = set(map(symbol_name, children_of(table)))
    name = next(name for i in count(len(taken)) if (name := f"{first.name}.{i}") not in taken)
    inputs = _inputs(kernels[0])
    body = Block(arg_types=[value.type for value in inputs])
    arguments: dict[SSAValue, SSAValue] = dict(zip(inputs, body.args))
    if all(_is_isolated(kernel[-1]) for kernel in kernels):
        # The kernel then needs no code for an overlap. Its two factors may still meet, but are only read.
        buffers = list(dict.fromkeys(first.operands))
        link(promise := memref.DistinctObjectsOp([arguments[buffer] for buffer in buffers]), body)
        arguments.update(zip(buffers, promise.results))
    for op in kernels[0]:
        link(copy := op.clone(dict(arguments)), body)
        for inner in walk(copy):
            inherit_location(inner, op)
    link(func.ReturnOp(), body)
    link(function := func.FuncOp(name, body.arg_types, [], Region(body), "private"), place, caller)
    inherit_location(function, first)
    for kernel in kernels:
        block = kernel[0].parent
        assert block is not None
        link(call := func.CallOp(name, _inputs(kernel), []), block, kernel[0])
        inherit_location(call, kernel[-1])
        for op in kernel:
            new_rewriter().erase(op)
