from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i8
from xdsl.ir import Attribute

from vecdialect.dialects import llvm as ops
from vecdialect.dialects.llvm.symbols import string_bytes
from vecdialect.execution.interpreter.control import cf  # noqa: F401 (it runs the branches) # pyright: ignore
from vecdialect.execution.interpreter.control.func import callee
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.types import is_vector
from vecdialect.semantics.core.buffers import Buffer, MemRef, Pointer
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import Array, wrap
from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.llvm.values import NOWHERE


@control
def call(op: ops.CallOp, machine: Machine) -> Control:
    if op.callee is None:
        raise Unsupported("the call is indirect")
    function = callee(op, op.callee, machine)

    def run(_: Frame, *arguments: Any) -> Sequence[Any]:
        return function(op, arguments)

    return run


def _contents(value: Attribute | None) -> Array:
    if (raw := string_bytes(value)) is not None:
        return np.frombuffer(raw, np.int8).copy()
    if value is None or (type := getattr(value, "type", None)) is None:
        raise Unsupported("only a global with a string or numbers as its value is supported")
    return lanes_of(value, type).data.flatten()


@control
def addressof(op: ops.AddressOfOp, machine: Machine) -> Control:
    definition, name = machine.symbol(op, op.global_name), op.global_name.root_reference.data

    def run(_: Frame) -> Pointer:
        if name not in machine.globals:
            buffer = Buffer(_contents(definition.properties.get("value")).view(np.int8))
            buffer.constant, buffer.can_be_freed = "constant" in definition.properties, False
            machine.globals[name] = MemRef(buffer, i8, 0, buffer.data.shape, (1,))
        return Pointer(machine.globals[name].buffer)

    return run


def _require_scalar(type: Attribute) -> None:
    if is_vector(type):
        raise Unsupported("a vector of pointers has no addresses")


@control
def ptrtoint(op: ops.PtrToIntOp, machine: Machine) -> Control:
    _require_scalar(op.result.type)

    def run(_: Frame, pointer: Pointer) -> Lanes:
        start = 0 if pointer.buffer is NOWHERE else machine.console.addresses.address_of(pointer.buffer)
        return Lanes(wrap(start + pointer.offset, op.result.type))

    return run


@control
def inttoptr(op: ops.IntToPtrOp, machine: Machine) -> Control:
    _require_scalar(op.result.type)

    def run(_: Frame, address: Lanes) -> Pointer:
        return machine.console.addresses.pointer_to(address.number())

    return run
