from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import StringAttr

from vecdialect.dialects import memref as ops
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.types import shape_of
from vecdialect.semantics.core.access import element_at
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.operands import numbers_of
from vecdialect.semantics.core.values import Lanes, index_value


def _initialized(definition: ops.GlobalOp) -> MemRef:
    type, value = definition.type, definition.initial_value
    if value is None and definition.sym_visibility != StringAttr("private"):
        raise Unsupported("the global is defined in another module")
    if value is None or value.name == "unit":
        memref = MemRef.allocate(type, shape_of(type))
    else:
        memref = MemRef.holding(lanes_of(value, type), type)
    memref.buffer.constant, memref.buffer.can_be_freed = definition.constant is not None, False
    return memref


@control
def get_global(op: ops.GetGlobalOp, machine: Machine) -> Control:
    definition = cast(ops.GlobalOp, machine.symbol(op, op.name_))
    name = definition.sym_name.data

    def run(_: Frame) -> MemRef:
        if name not in machine.globals:
            machine.globals[name] = _initialized(definition)
        return machine.globals[name]

    return run


@control
def aligned_pointer(op: ops.ExtractAlignedPointerAsIndexOp, machine: Machine) -> Control:
    def run(_: Frame, source: MemRef) -> Lanes:
        return index_value(machine.console.addresses.address_of(source.buffer))

    return run


@control
def alloca_scope(op: ops.AllocaScopeOp, machine: Machine) -> Control:
    body = machine.region(op.scope)

    def run(frame: Frame) -> Sequence[Any]:
        return body(frame, ())

    return run


@control
def generic_atomic_rmw(op: ops.GenericAtomicRMWOp, machine: Machine) -> Control:
    """The result is the value that was there before, as in MLIR's lowering."""
    body = machine.region(op.body)

    def run(frame: Frame, memref: MemRef, *indices: Lanes) -> Lanes:
        where = element_at(memref, numbers_of(indices))
        old = memref.read(where)
        memref.write(where, body(frame, [old])[0])
        return old

    return run
