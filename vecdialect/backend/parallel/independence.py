"""Whether the iterations of a parallel loop can run at once, and do what they would in order.

The program promises that their accesses do not race. But it may print, update memory atomically, or free a
buffer, and those must keep their order.
"""

from xdsl.ir import Operation, SSAValue
from xdsl.traits import MemoryFreeEffect

from vecdialect.analysis.aliasing import underlying
from vecdialect.analysis.ranges import is_defined_in
from vecdialect.definition.shaped import is_any_memref
from vecdialect.definition.traits import Call
from vecdialect.dialects import func, memref
from vecdialect.ir.internals import defining_op, operands_of, walk
from vecdialect.ir.structure import Symbols, trait_of
from vecdialect.ops import PrintOp

_ORDERED = (PrintOp, memref.AtomicRMWOp, memref.GenericAtomicRMWOp)


def callee_of(call: Operation, symbols: Symbols) -> func.FuncOp | None:
    """None if the call is indirect, or goes to the runtime."""
    found = symbols.lookup(call, call.callee) if isinstance(call, func.CallOp) and call.callee else None
    return found if isinstance(found, func.FuncOp) and found.body.first_block is not None else None


def may_run_at_once(loop: Operation, symbols: Symbols) -> bool:
    holders = [loop]
    for holder in holders:
        for op in walk(holder):
            if isinstance(op, _ORDERED):
                return False
            if trait_of(type(op), Call):
                if (callee := callee_of(op, symbols)) is None:
                    return False
                holders += [callee] * (callee not in holders)
            freed = operands_of(op) if trait_of(type(op), MemoryFreeEffect) else ()
            if not all(_is_own(value, holder) for value in freed if is_any_memref(value.type)):
                return False
    return True


def _is_own(view: SSAValue, holder: Operation) -> bool:
    """Whether `holder` has allocated it, so that no other thread can see it."""
    buffer = underlying(view)
    return isinstance(defining_op(buffer), memref.AllocOp | memref.ReallocOp) and is_defined_in(
        buffer, holder
    )
