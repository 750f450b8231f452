"""What the entry to a function must know: which arguments it writes, and whether it ends soon."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import i8
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from vecdialect.backend.llvm.frames import is_plain
from vecdialect.backend.native.work import brief_below
from vecdialect.dialects.func import CallOp, FuncOp
from vecdialect.ir.diagnostics import Origin, origin_of
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import blocks_in, operands_of, successors_of, users_of, walk
from vecdialect.ir.storage import is_packed, packed_bytes
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import element_of, is_tensor, lane_count, vector_type
from vecdialect.rewriting.guard import integer_of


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
    brief_below: float
    """The call keeps the GIL if every dynamic size is below this."""
    origin: Origin | None


class Draft:
    """The part of a signature that is read off a function before its products are lowered."""

    def __init__(self, function: FuncOp) -> None:
        self.function, self._brief_below = function, brief_below(function)
        self._pointees = list(map(_pointee, function.body.blocks[0].args))

    def completed(self, written: set[SSAValue]) -> Signature:
        function = self.function
        parameters = [
            Parameter(value.type, value in written, *pointee)
            for value, pointee in zip(function.body.blocks[0].args, self._pointees)
        ]
        results, brief = list(function.function_type.outputs), self._brief_below
        if brief < math.inf:
            brief = max(brief, brief_below(function))
        return Signature(function.sym_name.data, parameters, results, brief, origin_of(function))


def _pointee(argument: BlockArgument) -> tuple[Attribute | None, int]:
    """The element type and count that loads and stores ask of a pointer."""
    users = [
        op for op in users_of(argument) if op.name.startswith("llvm.") and op.name.endswith(("load", "store"))
    ]
    moved = {op: _moved_by(op) for op in users}
    elements = {element_of(type) if is_plain(type) else None for type in moved.values()}
    if len(elements) != 1 or None in elements or argument.type.name != "llvm.ptr":
        return None, 0
    return elements.pop(), max(
        (_extent(op, moved[op]) for op in users if op.parent is argument.block), default=0
    )


def _moved_by(access: Operation) -> Attribute:
    type = (*access.result_types, *access.operand_types)[0]
    is_bytes = is_packed(type) and access.name in ("llvm.load", "llvm.store")
    return vector_type(i8, [packed_bytes(type)]) if is_bytes else type


def _extent(access: Any, type: Attribute) -> int:
    if "matrix" not in access.name:
        return 0 if hasattr(access, "mask") else lane_count(type)
    rows, columns = access.shape
    return rows + (columns - 1) * max(integer_of(access.stride) or 0, 0)


def written_values(module: Operation, symbols: Symbols) -> set[SSAValue]:
    """The values that an op writes to, itself or through any value that may be a view of it."""
    pending: list[SSAValue] = []
    sources: dict[SSAValue, list[SSAValue]] = {}
    for user in walk(module):
        for value in _references(operands_of(user)):
            if _writes(user, value):
                pending.append(value)
            for view in _references(_views(user, value, symbols)):
                sources.setdefault(view, []).append(value)
    written: set[SSAValue] = set()
    while pending:
        written.add(value := pending.pop())
        pending += sources.pop(value, ())
    return written


def _references(values: Iterable[SSAValue]) -> list[SSAValue]:
    return [value for value in values if not (is_plain(value.type) or is_tensor(value.type))]


def _writes(op: Operation, value: SSAValue) -> bool:
    if op.name == "memref.copy":
        return operands_of(op)[1] is value
    if op.name in ("func.call", "llvm.load", "memref.prefetch") or structure_of(type(op)).terminator:
        return False
    return "atomic" in op.name if op.regions else Effect.WRITE in effects_of(op)


def _views(op: Operation, value: SSAValue, symbols: Symbols) -> list[SSAValue]:
    """The values that `op` may pass `value` on to."""
    if isinstance(op, CallOp):
        callee = op.callee and symbols.lookup(op, op.callee)  # an `llvm.call` may be indirect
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
