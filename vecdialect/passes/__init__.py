"""The passes, as xDSL `ModulePass` classes. Each is imported when it is first asked for."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vecdialect.passes.base import Pass


@cache
def pass_flags() -> list[str]:
    """The name of each pass in `vec-opt`, which is that of its file."""
    return [found.name.replace("_", "-") for found in pkgutil.iter_modules(__path__) if found.name != "base"]


def pass_class(flag: str) -> "type[Pass]":
    module = import_module(f"{__name__}.{flag.replace('-', '_')}")
    return next(
        member
        for member in vars(module).values()
        if isinstance(member, type) and member.__module__ == module.__name__ and hasattr(member, "run")
    )


def __getattr__(name: str) -> "type[Pass]":
    if name.endswith("Pass"):
        for flag in pass_flags():
            if (found := pass_class(flag)).__name__ == name:
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
