"""Our frontend and passes as stock `xdsl-opt` runs them, where bad input must not end in a traceback."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.frontend import Frontend

from vecdialect.dialects.registry import read_verified, register
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.passes import pass_class


class _Refusal(SystemExit, DiagnosticException):
    """`--verify-diagnostics` prints it. Otherwise Python does, without a traceback, and exits with 1."""


@contextmanager
def _refusing() -> Generator[None]:
    try:
        yield
    except LocatedError as error:
        raise _Refusal(str(error)) from None


@cache
def hosted_pass(flag: str) -> type[ModulePass]:
    kind = pass_class(flag)
    return type(kind.__name__, (kind,), {"apply": _refusing()(kind.apply), "__doc__": kind.__doc__})


@dataclass(frozen=True)
class VecFrontend(Frontend):
    """`-f vec`: reads with our reader and our dialects."""

    name = "vec"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str) -> ModuleOp:
        register(ctx)
        with _refusing():
            return read_verified(input.read().decode("utf-8", "surrogateescape"), input_name, ctx)
