from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation

from vecdialect.dialects import func
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.execution.interpreter.runtime import runtime_call
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.table import as_tuple
from vecdialect.text.attribute_printer import printed

Callee = Callable[[Operation, Sequence[Any]], Sequence[Any]]
"""Takes the call and its arguments."""


def callee(user: Operation, name: SymbolRefAttr, machine: Machine) -> Callee:
    region = machine.symbol(user, name).regions[0]
    if region.first_block is not None:
        body = machine.region(region)
        return lambda _, arguments: body({}, arguments)
    if (function := runtime_call(name.root_reference.data)) is not None:
        return partial(_call_runtime, function, machine)
    if machine.outside is None:
        raise Unsupported(f"{printed(name)} has no body, and is not a function of the runtime")
    return machine.call_outside


def _call_runtime(
    function: Callable[..., Any], machine: Machine, call: Operation, arguments: Sequence[Any]
) -> Sequence[Any]:
    results = as_tuple(function(machine.console, *arguments))[: len(call.results)]
    if [lanes.data.dtype for lanes in results] != [dtype_of(type) for type in call.result_types]:
        raise UndefinedBehaviour("the runtime's function of this name has other results")
    return results


@control
def call(op: func.CallOp, machine: Machine) -> Control:
    function = callee(op, op.callee, machine)

    def run(_: Frame, *arguments: Any) -> Sequence[Any]:
        return function(op, arguments)

    return run


@control
def function_constant(op: func.FunctionConstantOp, machine: Machine) -> Control:
    def run(_: Frame) -> Callee:
        return callee(op, op.value, machine)

    return run


@control
def call_indirect(op: func.CallIndirectOp, machine: Machine) -> Control:
    def run(_: Frame, function: Callee, *arguments: Any) -> Sequence[Any]:
        return function(op, arguments)

    return run
