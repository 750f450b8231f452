"""Each function takes the call's context and the parts of its arguments, and returns those of its results."""

from xdsl.ir import Operation

from vecdialect.backend.llvm.convention import Convention
from vecdialect.backend.llvm.emitter import Emitter, Unit, cannot_compile, types_of_parts
from vecdialect.backend.llvm.heap import allocation_scope
from vecdialect.backend.llvm.stack import plan_stack
from vecdialect.backend.llvm.tensors import TensorEmitter
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.dialects.func import FuncOp
from vecdialect.ir.internals import operands_of, type_of, walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import is_tensor


def functions_in(module: Operation) -> list[FuncOp]:
    """Those that have a body."""
    return [op for op in walk(module) if isinstance(op, FuncOp) and op.body.first_block is not None]


def emit_module(
    module: Operation, target: Target, *, bounds_checks: bool = True, linkable: bool = False, threads: int = 1
) -> Unit:
    unit = Unit(traces_addresses=bounds_checks and any(op.name == "llvm.inttoptr" for op in walk(module)))
    unit.is_linkable, unit.threads, unit.has_mask_registers = linkable, threads, target.has_mask_registers
    for function in functions_in(module):
        try:
            _emit_function(unit, function)
        except CannotCompile as reason:
            raise cannot_compile(function, reason) from None
    return unit


def _emit_function(unit: Unit, function: FuncOp) -> None:
    outputs = types_of_parts(function.function_type.outputs)
    values = (value for op in walk(function) for value in operands_of(op) + op.results)
    kind = TensorEmitter if any(map(is_tensor, map(type_of, values))) else Emitter
    convention = Convention(types_of_parts(function.function_type.inputs), outputs)
    e = kind(unit, unit.symbol_of(function), convention.inputs, convention.outputs)
    e.frame, e.scratch_scopes = plan_stack(function, escapes_by_address=unit.traces_addresses)
    done = e.label(outputs)
    with allocation_scope(e, function):
        e.region(function.body, convention.enter(e), lambda results: e.jump(done, results))
        results = e.start(done)
    if isinstance(e, TensorEmitter):
        e.free_all()
    convention.leave(e, results)
    e.finish("internal" if unit.is_linkable else "")
