"""An `alloca` lasts until the body of the nearest scope around it ends."""

from collections.abc import Iterable
from itertools import count

from xdsl.ir import Attribute, Operation

from vecdialect.definition.shaped import is_any_memref
from vecdialect.definition.traits import AllocationScope
from vecdialect.dialects.func import FuncOp
from vecdialect.ir.structure import trait_of
from vecdialect.semantics.core.buffers import Aggregate, MemRef, Pointer

next_moment = count(1).__next__
"""Orders the allocas, and the starts of the scopes."""


def _may_refer(type: Attribute) -> bool:
    return is_any_memref(type) or type.name in ("llvm.ptr", "llvm.struct", "llvm.array")


def may_leak_allocas(op: Operation | None) -> bool:
    """Whether it is a scope, and a result of it may refer to memory."""
    if op is None or not trait_of(type(op), AllocationScope):
        return False
    return any(map(_may_refer, op.function_type.outputs if isinstance(op, FuncOp) else op.result_types))


def end_allocas(results: Iterable[object], since: int) -> None:
    """Of the allocas of a scope, only those among its results can still be reached."""
    for result in results:
        if isinstance(result, Aggregate):
            end_allocas(result.fields.values(), since)
        elif isinstance(result, MemRef | Pointer):
            whole = result.buffer.base or result.buffer
            whole.live &= whole.on_stack_since < since
