"""Calls the entry of `vec-run` on the interpreter or the JIT."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute, Operation

from vecdialect.cli.values import read_value
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.interpreter.arguments import contents
from vecdialect.execution.interpreter.interpret import Machine, argument_values, find_function
from vecdialect.execution.interpreter.printing import format_value
from vecdialect.ir.diagnostics import Diagnostic, LocatedError, origin_of
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError
from vecdialect.semantics.core.table import as_tuple
from vecdialect.semantics.core.values import Lanes, using_vscale


def _arguments(function: FuncOp, words: Sequence[str]) -> list[RuntimeValue]:
    given: list[Any] = []
    for number, (word, type) in enumerate(zip(words, function.function_type.inputs)):
        try:
            given.append(read_value(word, type))
        except (ValueError, EvaluationError) as error:
            raise LocatedError(f"argument {number}: {getattr(error, 'message', error)}", function) from None
    return argument_values(function, given, shared=False)


def _native(value: Any, type: Attribute) -> Any:
    if isinstance(value, Pointer):
        return value.buffer.data
    return value.data.item() if element_of(type) is type else value.data


def _run_compiled(
    module: Operation, function: FuncOp, values: Sequence[RuntimeValue], threads: int | None
) -> list[Lanes]:
    from vecdialect.backend.jit import jit  # loads LLVM

    arguments = list(map(_native, values, function.function_type.inputs))
    try:
        results = jit(module, threads=threads)[function.sym_name.data](*arguments)
    except LocatedError:
        raise
    except (TypeError, ValueError, ArithmeticError, AssertionError, MemoryError) as error:
        raise LocatedError(str(error), function) from None
    return [Lanes(np.asarray(result)) for result in as_tuple(results)]


def _formatted(result: Lanes, type: Attribute, function: FuncOp) -> str:
    """An entry of type `() -> f32` is one that MLIR's runner takes too, and it prints the result so."""
    signature = function.function_type
    if not signature.inputs.data and signature.outputs.data == (f32,) and not result.has_poison():
        return f"{float(result.data):e}"
    return format_value(result, type, mark_poison=True)


def run_entry(module: Operation, options: Namespace) -> list[Diagnostic]:
    """Print what the entry prints and returns, and give the warnings."""
    function = find_function(module, options.entry.removeprefix("@"), len(options.arg))
    machine = Machine(options.vscale, options.max_steps, sys.stdout.write, as_compiled=True, batching=True)
    with using_vscale(options.vscale):
        values = _arguments(function, options.arg)
        results = (
            _run_compiled(module, function, values, options.threads)
            if options.engine == "jit"
            else machine.call(function, values)
        )
        try:
            shown = () if options.entry_point_result == "void" else results
            for value, type in zip(shown, function.function_type.outputs):
                print(_formatted(contents(value), type, function))
            for value, type in zip(values if options.print_memrefs else (), function.function_type.inputs):
                if isinstance(value, MemRef):
                    print(
                        format_value(contents(value), type, mark_poison=True)
                        if value.buffer.live
                        else "freed"
                    )
        except EvaluationError as error:
            raise error.at(function) from None
    message = "some of what this prints is poison, so any number may stand there"
    return [Diagnostic("warning", message, origin_of(op)) for op in machine.poison_printed]
