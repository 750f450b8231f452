"""`xdsl-opt -f vec`: reads with our reader and our dialects."""

from dataclasses import dataclass
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.frontend import Frontend

from vecdialect.dialects import read_verified, register
from vecdialect.ir.diagnostics import LocatedError


class _Refusal(SystemExit, DiagnosticException):
    """`--verify-diagnostics` prints it. Otherwise Python does, without a traceback, and exits with 1."""


@dataclass(frozen=True)
class VecFrontend(Frontend):
    name = "vec"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str) -> ModuleOp:
        register(ctx)
        try:
            return read_verified(input.read().decode("utf-8", "surrogateescape"), input_name, ctx)
        except LocatedError as error:
            raise _Refusal(str(error)) from None
