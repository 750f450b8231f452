"""Our frontend and passes as stock `xdsl-opt` runs them, where bad input must not end in a traceback."""

import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.frontend import Frontend

from vecdialect.dialects.registry import join_xdsl_tables, read_verified, register
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import LLVM_BACKEND
from vecdialect.passes import pass_class


class _Refusal(SystemExit, DiagnosticException):
    """`--verify-diagnostics` prints it. Otherwise Python does, without a traceback, and exits with 1."""


@contextmanager
def _refusing() -> Generator[None]:
    try:
        yield
    except LocatedError as error:
        raise _Refusal(str(error)) from None
    _prepare_llvm_target()


def _prepare_llvm_target() -> None:
    """`-t llvm` looks ops up by their exact class, in tables that it loads only after we have run."""
    if "vecdialect.dialects.llvm" in sys.modules:
        with suppress(ImportError):  # it needs llvmlite
            import_module(LLVM_BACKEND)
        join_xdsl_tables()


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
