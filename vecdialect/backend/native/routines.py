"""The heap's routines, which a process compiles once. They take longer than a small kernel does."""

import ctypes
from collections.abc import Iterable, Mapping
from functools import cache

from vecdialect.backend.llvm.heap_routines import ROUTINES, routines_text
from vecdialect.backend.native.engine import Code, Linked


def link(code: Code, exports: Iterable[str], imports: Mapping[str, int] | None = None) -> Linked:
    """As `Code.link`, for code that may call those routines."""
    needed = _addresses() if any(map(code.mentions, ROUTINES)) else {}
    return code.link(exports, {**needed, **(imports or {})})


def link_for_good(text: str, exports: Iterable[str]) -> Linked:
    """Code that may run until the process is gone, which is after Python has cleared its modules."""
    linked = Code(text, "host").link(exports, {})
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(linked))
    return linked


@cache
def _addresses() -> dict[str, int]:
    linked = link_for_good(routines_text(), ROUTINES)
    return {name: linked[name] for name in ROUTINES}
