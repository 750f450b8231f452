"""What the entry to a function must know: which arguments it writes, and whether it ends soon."""

import math
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.codegen.llvm.frames import is_plain
from vecdialect.companions.func import CallOp, FuncOp
from vecdialect.ir.diagnostics import Origin, origin_of
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import blocks_in, children_of, operands_of, successors_of, users_of
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import DYNAMIC, element_of, is_tensor, is_vector, lane_count, shape_of
from vecdialect.rewriting.guard import integer_of

# Releasing the GIL and taking it back costs as much as a few hundred ops.
_BRIEF_OPS = 100_000


@dataclass(frozen=True)
class Parameter:
    type: Attribute
    written: bool
    pointee: Attribute | None = None
    """What a pointer is used to load or store, if that is one type."""
    extent: int = 0
    """How many such elements its array must have at least."""


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: list[Parameter]
    results: list[Attribute]
    brief: bool
    origin: Origin | None


Pointees = dict[SSAValue, tuple[Attribute, int]]


def pointees_of(function: FuncOp) -> Pointees:
    """The element type and count that the matrix ops, before they are lowered, ask of pointer arguments."""
    found: Pointees = {}
    for pointer in function.body.blocks[0].args:
        users = [op for op in users_of(pointer) if op.name.startswith("llvm.intr.matrix.")]
        elements = {
            element_of(t) for op in users for t in (*op.operand_types, *op.result_types) if is_vector(t)
        }
        if len(elements) == 1:
            always = [op for op in users if op.parent is function.body.first_block]
            found[pointer] = elements.pop(), max(map(_extent, always), default=0)
    return found


def _extent(access: Any) -> int:
    rows, columns = access.shape
    return rows + (columns - 1) * max(integer_of(access.stride) or 0, 0)


def signature_of(function: FuncOp, symbols: Symbols, pointees: Pointees) -> Signature:
    arguments = function.body.blocks[0].args
    parameters = [
        Parameter(value.type, _may_be_written(value, symbols), *pointees.get(value, (None, 0)))
        for value in arguments
    ]
    results = list(function.function_type.outputs)
    return Signature(
        function.sym_name.data, parameters, results, _work(function) <= _BRIEF_OPS, origin_of(function)
    )


def _may_be_written(argument: SSAValue, symbols: Symbols) -> bool:
    """Whether an op writes to the argument, or to any value that may be a view of it."""
    seen: set[SSAValue] = set()
    pending = [argument]
    while pending:
        value = pending.pop()
        if value in seen or is_plain(value.type) or is_tensor(value.type):
            continue
        seen.add(value)
        for user in users_of(value):
            if _writes(user, value):
                return True
            pending += _views(user, value, symbols)
    return False


def _writes(op: Operation, value: SSAValue) -> bool:
    if op.name == "memref.copy":
        return operands_of(op)[1] is value
    if (
        op.name in ("func.call", "llvm.load", "memref.prefetch", "bufferization.to_tensor")
        or structure_of(type(op)).terminator
    ):
        return False
    return "atomic" in op.name if op.regions else Effect.WRITE in effects_of(op)


def _views(op: Operation, value: SSAValue, symbols: Symbols) -> list[SSAValue]:
    """The values that `op` may pass `value` on to."""
    if isinstance(op, CallOp):
        callee = symbols.lookup(op, op.callee)
        blocks = blocks_in(callee.regions[0]) if callee else []
        parameters = blocks[0].args if blocks else ()
        return [*op.results, *(inner for inner, outer in zip(parameters, op.arguments) if outer is value)]
    if successors_of(op):
        return [argument for block in successors_of(op) for argument in block.args]
    holder = op.parent_op() if structure_of(type(op)).terminator else op
    if holder is None or isinstance(holder, FuncOp):
        return []
    blocks = [block for region in holder.regions for block in blocks_in(region)]
    return [*holder.results, *(argument for block in blocks for argument in block.args)]


def _work(op: Operation) -> float:
    """An upper bound on the number of ops that run."""
    if successors_of(op) or op.name in ("scf.while", "func.call", "func.call_indirect", "memref.realloc"):
        return math.inf
    if op.regions:
        return _trips(op) * (1 + sum(map(_work, children_of(op))))
    types = (*op.operand_types, *op.result_types)
    whole = [type for type in types if is_vector(type) or is_tensor(type) or op.name == "memref.copy"]
    sizes = (lane_count(type) if DYNAMIC not in shape_of(type) else math.inf for type in whole)
    return 1 + max(sizes, default=0) / 16


def _trips(op: Operation) -> float:
    if op.name != "scf.for":
        return 1
    first, end, step = map(integer_of, operands_of(op)[:3])
    if first is None or end is None or step is None or step <= 0 or min(first, end) < 0:
        return math.inf
    return max(1, (end - first) / step)
