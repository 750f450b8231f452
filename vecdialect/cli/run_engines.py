"""Reads the arguments of `vec-run`, and calls the entry on the interpreter or the JIT."""

import ast
import math
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute, Operation

from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.registry import new_context
from vecdialect.execution.interpreter.arguments import contents
from vecdialect.execution.interpreter.interpret import Machine, argument_values, find_function
from vecdialect.execution.interpreter.printing import format_value
from vecdialect.ir.diagnostics import Diagnostic, LocatedError, Source, origin_of
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import DYNAMIC, element_of, is_float, shape_of
from vecdialect.semantics.core.buffers import Pointer, RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.table import as_tuple
from vecdialect.semantics.core.values import Lanes, element_shape, lane_shape, scalar_of, using_vscale
from vecdialect.text.attribute_printer import printed
from vecdialect.text.reader import Reader

_WORDS = {"true": True, "false": False, "nan": math.nan, "inf": math.inf}
_MLIR_SPELLING = re.compile(r"\s*(?:dense<([^>]*)>|([^:]*))\s*(?::(.*))?", re.DOTALL)
_HEXADECIMAL = re.compile(r"\b0[xX][0-9a-fA-F]+")


def _number_or_list(node: ast.expr, element: Attribute) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_number_or_list(item, element) for item in items]
        case ast.UnaryOp(ast.USub(), ast.Constant() | ast.Name() as operand):
            number = _number_or_list(operand, element)
            return -float(number) if number == 0 and is_float(element) else -number
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name(word) if word in _WORDS:
            return _WORDS[word]
        case _:
            raise ValueError


def _float_of_bits(found: re.Match[str], element: Attribute) -> str:
    """As in MLIR, a hexadecimal number for a float is its bit pattern."""
    bits, format = int(found[0], 16), format_of(element)
    if bits >> format.width:
        raise ValueError
    return repr(format.to_float(bits))


def _stated_type(text: str | None, type: Attribute) -> Attribute:
    """The type that gives a literal its shape: the one after its colon, if that is shaped."""
    if text is None:
        return type
    try:
        stated = Reader(new_context(), Source(text)).type()
    except LocatedError:
        stated = None
    if stated is None or scalar_of(stated) != scalar_of(type):
        raise ValueError(f"{text.strip()[:40]!r} does not fit '{printed(type)}'")
    return type if element_of(stated) is stated else stated


def _literal(word: str, type: Attribute) -> Any:
    """One number stands for every lane of a static shape."""
    found, element = _MLIR_SPELLING.fullmatch(word), scalar_of(type)
    try:
        text = (found[1] or found[2] or "").strip() if found else ""
        if is_float(element):
            text = _HEXADECIMAL.sub(lambda number: _float_of_bits(number, element), text)
        value = _number_or_list(ast.parse(text, mode="eval").body, element)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"{word[:40]!r} is not a number, a list of numbers or a .npy file") from None
    type = _stated_type(found[3] if found else None, type)
    if value.__class__ is list or DYNAMIC in shape_of(type):
        return value
    shape = (*lane_shape(type), *element_shape(element_of(type)))
    return np.broadcast_to(np.array(value), shape)


def _load(path: str, type: Attribute) -> Any:
    try:
        with open(path, "rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise ValueError(f"cannot open {path!r}: {error.strerror}") from None
    except (ValueError, EOFError, MemoryError):
        raise ValueError(f"{path!r} is not a .npy file of numbers") from None
    if array.dtype.kind == "V" and array.itemsize == dtype_of(scalar_of(type)).itemsize:
        return array.view(dtype_of(scalar_of(type)))  # how NumPy saves the floats of ml_dtypes
    return array


def _arguments(function: FuncOp, words: Sequence[str]) -> list[RuntimeValue]:
    given: list[Any] = []
    for number, (word, type) in enumerate(zip(words, function.function_type.inputs)):
        try:
            given.append((_load if word.endswith(".npy") else _literal)(word, type))
        except (ValueError, EvaluationError) as error:
            raise LocatedError(f"argument {number}: {getattr(error, 'message', error)}", function) from None
    return argument_values(function, given, shared=False)


def _native(value: Any, type: Attribute) -> Any:
    if isinstance(value, Pointer):
        return value.buffer.data
    return value.data.item() if element_of(type) is type else value.data


def _run_compiled(module: Operation, function: FuncOp, values: Sequence[RuntimeValue]) -> list[Lanes]:
    compiled = import_module("vecdialect.backend.jit").jit(module)[function.sym_name.data]
    arguments = list(map(_native, values, function.function_type.inputs))
    try:
        results = compiled(*arguments)
    except LocatedError:
        raise
    except (TypeError, ValueError, ArithmeticError, AssertionError, MemoryError) as error:
        raise LocatedError(str(error), function) from None
    return [Lanes(np.asarray(result)) for result in as_tuple(results)]


def _spelled(result: Lanes, type: Attribute, function: FuncOp) -> str:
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
            _run_compiled(module, function, values)
            if options.engine == "jit"
            else machine.call(function, values)
        )
        try:
            shown = () if options.entry_point_result == "void" else results
            for value, type in zip(shown, function.function_type.outputs):
                print(_spelled(contents(value), type, function))
        except EvaluationError as error:
            raise error.at(function) from None
    message = "some of what this prints is poison, so any number may stand there"
    return [Diagnostic("warning", message, origin_of(op)) for op in machine.poison_printed]
