"""Calls from native code into Python, which prints and provides the runtime's functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.ir import Attribute, SSAValue

from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.frames import Frame
from vecdialect.backend.llvm.values import Parts, index
from vecdialect.ir.diagnostics import Origin, origin_of

SERVE = "vecdialect.serve"
"""`i64 (i64 service, ptr frame)`. It returns a fault, or 0, and puts the results where the arguments were."""


@dataclass(frozen=True)
class Service:
    function: Callable[..., object]
    """Takes a console, then each argument as the interpreter holds it."""
    arguments: Frame
    results: Frame
    origin: Origin | None


def call_python(
    e: Emitter,
    function: Callable[..., object],
    arguments: Sequence[SSAValue],
    results: Sequence[Attribute] = (),
) -> Parts:
    origin = origin_of(e.op) if e.op else None
    service = Service(function, Frame([argument.type for argument in arguments]), Frame(results), origin)
    frame = e.shared_slot(max(service.arguments.size, service.results.size))
    service.arguments.write(e, frame, e.parts(*arguments))
    e.pass_on_fault(e.call_c("i64", SERVE, index(len(e.unit.services)), frame))
    e.unit.services.append(service)
    return service.results.read(e, frame)
