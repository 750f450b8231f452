"""A module's machine code in memory, and its functions as Python calls them."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.frames import Frame
from vecdialect.backend.llvm.heap import uses_heap
from vecdialect.backend.llvm.services import SERVE, Service
from vecdialect.backend.llvm.tasks import RUN
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.native.arrays import decode, encode
from vecdialect.backend.native.cpython import new_builtin
from vecdialect.backend.native.engine import Code
from vecdialect.backend.native.entry import ENTRY, QuickEntry, general_entry, has_quick_entry, service_entry
from vecdialect.backend.native.pool import pool_entry
from vecdialect.backend.native.routines import link
from vecdialect.backend.native.signature import Signature
from vecdialect.backend.native.stacks import STACK_TOO_SMALL, StackNeeds
from vecdialect.execution.interpreter.arguments import from_value
from vecdialect.execution.interpreter.printing import Console
from vecdialect.ir.diagnostics import LocatedError, Origin
from vecdialect.lowering.legality import is_number
from vecdialect.semantics.core.buffers import AddressSpace, Buffer, RuntimeValue
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.values import Lanes
from vecdialect.text.attribute_printer import printed_symbol

_GeneralEntry = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.py_object)


class Fault(UndefinedBehaviour, ValueError):
    """Native code has stopped, at a failed assertion or where it would have crashed."""


def _values_in(frame: Frame, address: int, origin: Origin | None) -> list[RuntimeValue]:
    places = zip(frame.types, frame.offsets, frame.sizes)
    try:
        return [decode(type, ctypes.string_at(address + offset, size)) for type, offset, size in places]
    except UndefinedBehaviour as error:
        raise Fault(error.message, origin) from None


class _RealAddresses(AddressSpace):
    def address_of(self, buffer: Buffer) -> int:
        return buffer.data.ctypes.data


class _Server:
    """Runs the Python functions that native code calls."""

    def __init__(self, services: Sequence[Service]) -> None:
        self._services = services
        self._console = Console(lambda text: sys.stdout.write(text))
        self._console.addresses = _RealAddresses()

    def __call__(self, number: int, frame: int) -> None:
        service = self._services[number]
        try:
            with np.errstate(all="ignore"):
                result = service.function(
                    self._console, *_values_in(service.arguments, frame, service.origin)
                )
        except LocatedError as error:
            raise type(error)(error.message, service.origin) from None
        if types := service.results.types:
            if not isinstance(result, Lanes) or len(types) > 1 or not is_number(types[0]):
                raise Fault("the runtime's function of this name has other results", service.origin)
            raw = result.data.tobytes().ljust(service.results.size, b"\0")
            ctypes.memmove(frame, raw, service.results.size)


class Library:
    def __init__(self, unit: Unit, code: Code, exports: Sequence[str]) -> None:
        self.faults, self.uses_heap, self.cpu = unit.faults, uses_heap(unit), code.cpu
        self.stack_needs = StackNeeds(unit)
        imports: dict[str, int] = {}
        if unit.services:
            self._server = _Server(unit.services)
            self._serve = Code(service_entry(self._server), code.cpu).link([ENTRY], {})
            imports[SERVE] = self._serve[ENTRY]
        if f"@{RUN}" in unit.definitions:
            imports[RUN] = pool_entry()
        self.addresses = link(code, exports, imports)


class Function:
    """Takes any arguments that can be passed, and explains what is wrong with the others."""

    def __init__(self, library: Library, export: str, signature: Signature) -> None:
        self._library, self._signature, self._address = library, signature, library.addresses[export]
        self._need = library.stack_needs.of(export)
        try:
            self._arguments = Frame([parameter.type for parameter in signature.parameters])
            self._results = Frame(signature.results)
            if any(type.name == "llvm.ptr" for type in signature.results):
                raise CannotCompile("it returns a pointer")
        except CannotCompile as reason:
            raise LocatedError(
                f"cannot call {printed_symbol(signature.name)}: {reason}", signature.origin
            ) from None

    def fastest(self) -> Callable[..., Any]:
        """A built-in that keeps this object, and so the code, alive; or else this object."""
        if not has_quick_entry(self._signature):
            return self
        entry = QuickEntry(self._address, self._signature, self._need, uses_heap=self._library.uses_heap)
        self._quick = link(Code(entry.text(), self._library.cpu), [ENTRY])
        return new_builtin(self._signature.name, self._quick[ENTRY], self)

    @cached_property
    def _general(self) -> Any:
        text = general_entry(self._address, self._arguments, self._results, self._need)
        return link(Code(text, self._library.cpu), [ENTRY])

    def __call__(self, *given: object) -> Any:
        name, parameters = self._signature.name, self._signature.parameters
        if len(given) != len(parameters):
            raise TypeError(
                f"{name}() takes {len(parameters)} argument{'s' * (len(parameters) != 1)}, got {len(given)}"
            )
        frame = ctypes.create_string_buffer(max(self._arguments.size, self._results.size))
        address = ctypes.addressof(frame)
        kept: list[object] = []
        written = [argument for parameter, argument in zip(parameters, given) if parameter.written]
        for i, (parameter, argument, offset) in enumerate(zip(parameters, given, self._arguments.offsets)):
            try:
                raw, array = encode(parameter, argument, written)
            except (TypeError, ValueError) as error:
                raise type(error)(f"{name}() argument {i + 1}: {error}") from None
            kept.append(array)
            ctypes.memmove(address + offset, raw, len(raw))
        results: list[object] = []

        def collect() -> None:
            values = _values_in(self._results, address, self._signature.origin)
            results.extend(map(from_value, values, self._results.types))

        entry = self._general  # held, in case another thread compiles one too
        if fault := _GeneralEntry(entry[ENTRY])(frame, collect):
            self.fail(fault)
        if not results:
            collect()
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def fail(self, fault: int) -> NoReturn:
        if fault == STACK_TOO_SMALL:
            name = printed_symbol(self._signature.name)
            raise Fault(f"this thread's stack is too small for {name}", self._signature.origin)
        raise Fault(*self._library.faults[fault - 1])
