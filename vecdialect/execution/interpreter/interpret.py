"""Runs a function of a module on NumPy arrays."""

import sys
from collections.abc import Sequence
from typing import Any

from xdsl.ir import Attribute, Operation

from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.registry import as_ir
from vecdialect.execution.interpreter.arguments import from_value, lost_overlap, to_value, write_back
from vecdialect.execution.interpreter.machine import Machine as Machine
from vecdialect.execution.interpreter.machine import OutOfSteps as OutOfSteps
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.internals import children_of, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError
from vecdialect.semantics.core.values import using_vscale
from vecdialect.text.attribute_printer import printed_symbol


def find_function(module: Operation, name: str, argument_count: int) -> FuncOp:
    """Functions at the top of the module hide those in modules inside it."""
    candidates = [*walk(module), *children_of(module)]
    functions = {op.sym_name.data: op for op in candidates if isinstance(op, FuncOp)}
    if name not in functions:
        raise LocatedError(
            f"there is no function {printed_symbol(name)}{did_you_mean(name, functions, prefix='@')}"
        )
    function = functions[name]
    if function.body.first_block is None:
        raise LocatedError(f"{printed_symbol(name)} has no body", function)
    if (wanted := len(function.function_type.inputs)) != argument_count:
        message = (
            f"{printed_symbol(name)} takes {wanted} argument{'s' * (wanted != 1)}, but got {argument_count}"
        )
        raise LocatedError(message, function)
    return function


def argument_values(function: FuncOp, arguments: Sequence[Any], *, shared: bool = True) -> list[RuntimeValue]:
    def converted(number: int, given: Any, type: Attribute) -> RuntimeValue:
        try:
            return to_value(given, type, shared=shared)
        except (ValueError, EvaluationError) as error:
            raise LocatedError(f"argument {number}: {getattr(error, 'message', error)}", function) from None

    return [
        converted(number, *pair) for number, pair in enumerate(zip(arguments, function.function_type.inputs))
    ]


def interpret(module: Operation | str, name: str, *arguments: Any, vscale: int = 1) -> Any:
    """Run function `name`, and return None, its result, or a tuple of its results.

    An array that stands for a memref or pointer is changed in place. A result with poison in it is a
    masked array. Undefined behaviour raises a `LocatedError`. What the program prints goes to `sys.stdout`.
    """
    if vscale < 1:
        raise LocatedError("vscale must be at least 1")
    with bulk_work(), using_vscale(vscale):
        function = find_function(as_ir(module), name, len(arguments))
        values = argument_values(function, arguments)
        if (pair := lost_overlap(values, arguments)) is not None:
            message = "argument {} overlaps argument {}, but its layout is not that of its type"
            raise LocatedError(message.format(*pair), function)
        machine = Machine(vscale, write=sys.stdout.write, as_compiled=True, batching=True)
        returned = machine.call(function, values)
        for value, given in zip(values, arguments):
            write_back(value, given)
        try:
            results = tuple(map(from_value, returned, function.function_type.outputs))
        except EvaluationError as error:
            raise error.at(function) from None
    return results if len(results) > 1 else results[0] if results else None
