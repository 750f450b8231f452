"""The functions of MLIR's runner libraries. Each takes a console, then its arguments."""

import re
import sys
import time
from collections.abc import Callable
from functools import partial
from inspect import CO_VARARGS
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute

from vecdialect.execution.interpreter.c_strings import formatted, string_at
from vecdialect.execution.interpreter.printing import Console, format_lanes, nested
from vecdialect.ir.types import INDEX, vector_type
from vecdialect.semantics.core.buffers import Buffer, MemRef, Pointer, Shaped, row_major
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import dtype_of, is_integral, to_bits, wrap
from vecdialect.semantics.core.values import Lanes

RuntimeCall = Callable[..., Lanes | None]

_ELEMENTS: dict[str, Attribute] = {
    "F16": builtin.f16,
    "BF16": builtin.bf16,
    "F32": builtin.f32,
    "F64": builtin.f64,
    "Ind": INDEX,
    "I8": builtin.i8,
    "I16": builtin.i16,
    "I32": builtin.i32,
    "I64": builtin.i64,
    "U64": INDEX,
    "C32": builtin.ComplexType(builtin.f32),
    "C64": builtin.ComplexType(builtin.f64),
}
_ELEMENT = f"({'|'.join(_ELEMENTS)})"
_RELATIVE_ERRORS = {"f32": 1e-6, "f64": 1e-12}
_MISMATCHES_SHOWN = 10

_calls: list[tuple[re.Pattern[str], Callable[..., Any]]] = []


def _provides(pattern: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The groups of `pattern` come first among the function's arguments."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        _calls.append((re.compile(pattern), function))
        return function

    return register


def runtime_call(name: str) -> RuntimeCall | None:
    for pattern, function in _calls:
        if found := pattern.fullmatch(name.removeprefix("_mlir_ciface_")):
            return partial(_checked, partial(function, *found.groups()), function, len(found.groups()))
    return None


def _checked(call: RuntimeCall, function: Callable[..., Any], given: int, *arguments: Any) -> Lanes | None:
    """A program declares these functions itself, and may get that wrong."""
    names = function.__code__.co_varnames[given : function.__code__.co_argcount]
    kinds = [function.__annotations__[name] for name in names]
    if function.__code__.co_flags & CO_VARARGS:
        kinds += [object] * (len(arguments) - len(kinds))
    if len(kinds) != len(arguments) or not all(map(isinstance, arguments, kinds)):
        raise UndefinedBehaviour("the runtime's function of this name takes other arguments")
    return call(*arguments)


def _as(lanes: Lanes, element: Attribute) -> Lanes:
    """The runtime reads the bits that it is given as the type in its name."""
    dtype = dtype_of(element)
    if lanes.data.dtype == dtype:
        return lanes
    if is_integral(element) and lanes.data.dtype.kind in "biu":
        return Lanes(wrap(lanes.data, element), lanes.poison)
    if lanes.data.dtype.itemsize != dtype.itemsize or lanes.data.dtype.hasobject:
        raise UndefinedBehaviour(f"the runtime's function of this name takes '{element}'")
    return Lanes(np.asarray(lanes.data).view(dtype), lanes.poison)


@_provides(f"print{_ELEMENT}")
def _print_number(element: str, console: Console, number: Lanes) -> None:
    console.value(_as(number, _ELEMENTS[element]), _ELEMENTS[element])


@_provides("print(Open|Close|Comma|Newline)")
def _print_mark(mark: str, console: Console) -> None:
    console.text({"Open": "( ", "Close": " )", "Comma": ", ", "Newline": "\n"}[mark])


@_provides("(printString|printCString|puts)")
def _print_string(name: str, console: Console, string: Pointer) -> Lanes | None:
    console.text(string_at(string).decode(errors="surrogateescape") + "\n" * (name == "puts"))
    return Lanes(np.array(0, np.int32)) if name == "puts" else None


def _write(console: Console, text: bytes, result: int) -> Lanes:
    console.text(text.decode(errors="surrogateescape"))
    return Lanes(np.array(result, np.int32))


@_provides("printf")
def _print_formatted(console: Console, template: Pointer, *arguments: object) -> Lanes:
    text = formatted(string_at(template), arguments)
    return _write(console, text, len(text))


@_provides("putchar")
def _print_character(console: Console, character: Lanes) -> Lanes:
    text = formatted(b"%c", [character])
    return _write(console, text, text[0])


@_provides("printFlops")
def _print_flops(console: Console, flops: Lanes) -> None:
    print(f"{float(_as(flops, builtin.f64).data.flat[0]) / 1e9:f} GFLOPS", file=sys.stderr)


@_provides("rtclock")
def _seconds(console: Console) -> Lanes:
    return Lanes(np.array(time.time()))


@_provides("nanoTime")
def _nanoseconds(console: Console) -> Lanes:
    return Lanes(np.array(time.time_ns(), np.int64))


# Memrefs


def _in_memory(source: Shaped, element: Attribute) -> MemRef:
    """A tensor is shown as the memref that bufferization would make of it."""
    if isinstance(source, MemRef):
        return source
    flat, sizes = _as(source, element).moved(np.ravel), source.data.shape
    return MemRef(Buffer(flat.data, flat.poison), element, 0, sizes, row_major(sizes))


def _heading(console: Console, memref: MemRef, *, ranked: bool) -> str:
    return (
        f"{'' if ranked else 'Unranked '}Memref base@ = {console.addresses.address_of(memref.buffer):#x} "
        f"rank = {len(memref.sizes)} offset = {memref.offset} "
        f"sizes = {list(memref.sizes)} strides = {list(memref.strides)}"
    )


def _table(words: list[str], sizes: tuple[int, ...]) -> str:
    def enclose(entries: list[str], axis: int) -> str:
        line_break = "\n" * (axis < len(sizes) - 1)
        return "[" + f", {line_break}{' ' * (axis + 1)}".join(entries) + "]"

    return nested(words, sizes or (1,), enclose)


def _show_scalars(lanes: Lanes, element: Attribute) -> str:
    if element == builtin.i8:  # C++ streams take these for characters
        characters = [bytes([bits]) for bits in to_bits(lanes.data, element).ravel().tolist()]
        return _table([byte.decode(errors="surrogateescape") for byte in characters], lanes.data.shape)
    return _table(format_lanes(lanes.data, element), lanes.data.shape)


@_provides(rf"printMemref(\dd)?{_ELEMENT}")
def _print_memref(rank: str | None, element: str, console: Console, source: Shaped) -> None:
    memref = _in_memory(source, _ELEMENTS[element])
    lanes = _as(memref.read(), _ELEMENTS[element])
    console.text(f"{_heading(console, memref, ranked=rank is not None)} data = \n")
    console.value(lanes, _ELEMENTS[element], _show_scalars)
    console.text("\n")


def _show_vectors(lanes: Lanes, _: Attribute) -> str:
    def enclose(entries: list[str], axis: int) -> str:
        first, *middle, last = entries
        indent = " " * (axis == 0)
        return f"({', '.join([first, *[2 * indent + entry for entry in middle], indent + last])})"

    vectors = [
        nested(format_lanes(vector, builtin.f32), (4, 4), enclose) for vector in lanes.data.reshape(-1, 4, 4)
    ]
    return _table(vectors, lanes.data.shape[:-2])


@_provides("printMemrefVector4x4xf32")
def _print_vectors(console: Console, memref: MemRef) -> None:
    if memref.element != vector_type(builtin.f32, (4, 4)):
        raise UndefinedBehaviour("the runtime's function of this name takes 'vector<4x4xf32>'")
    console.text(f"{_heading(console, memref, ranked=True)} data = \n")
    console.value(memref.read(), memref.element, _show_vectors)
    console.text("\n")


@_provides(f"printMemrefShape{_ELEMENT}")
def _print_shape(element: str, console: Console, source: Shaped) -> None:
    console.text(_heading(console, _in_memory(source, _ELEMENTS[element]), ranked=False) + "\n")


@_provides(f"verifyMemRef{_ELEMENT}")
def _count_mismatches(name: str, console: Console, actual: Shaped, expected: Shaped) -> Lanes:
    """The result is -1 if the layouts differ. The first mismatches go to standard error."""
    element = _ELEMENTS[name]
    first, second = _in_memory(actual, element), _in_memory(expected, element)
    if (first.offset, first.sizes, first.strides) != (second.offset, second.sizes, second.strides):
        return Lanes(np.array(-1, np.int64))
    a, b = (_as(memref.read(), element).data.ravel() for memref in (first, second))
    error = _RELATIVE_ERRORS.get(element.name)
    wrong = a != b if error is None else ~(np.isfinite(a) & np.isfinite(b) & (abs(a - b) <= error * abs(b)))
    shown = np.flatnonzero(wrong)[:_MISMATCHES_SHOWN]
    for lane, x, y in zip(shown, format_lanes(a[shown], element), format_lanes(b[shown], element)):
        indices = np.unravel_index(int(lane), first.sizes)
        offset = first.offset + sum(int(index) * stride for index, stride in zip(indices, first.strides))
        print(f"{x} != {y} offset = {offset}", file=sys.stderr)
    return Lanes(np.array(np.count_nonzero(wrong), np.int64))
