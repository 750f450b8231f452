"""Makes xDSL quicker to load and to use. What its loading prepares and few runs need is put off.

Only the commands do this, since the process is theirs. A program that imports the package keeps xDSL and
`dataclasses` as they are, and so do the classes that a user's file defines.
"""

import dataclasses
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from vecdialect.ir.patterns import deferred

_PACKAGES = ("xdsl.", "vecdialect.")


class _LazyMethod:
    """Stands in a class until it is looked up, then puts the real method in its place."""

    def __init__(self, name: str, create: Callable[[], Any]) -> None:
        self.__name__, self._create = name, create

    @cached_property
    def _function(self) -> Any:
        return self._create()

    def __get__(self, instance: object, owner: type) -> Any:
        for kind in owner.__mro__:
            if vars(kind).get(self.__name__) is self:
                self._function.__qualname__ = f"{kind.__qualname__}.{self.__name__}"
                setattr(kind, self.__name__, self._function)
        return self._function.__get__(instance, owner)

    def __call__(self, *arguments: object) -> object:
        """For `__repr__`, which is wrapped before it is put in its class."""
        return self._function(*arguments)


def defer_dataclass_methods() -> None:
    """`dataclasses` writes each method as source and compiles it: 1,200 of them, of which 80 are called."""
    module: Any = vars(dataclasses)
    if "_create_fn" not in module:  # from Python 3.13 on, a class's methods are compiled in one go
        return
    create_method, process_class = module["_create_fn"], module["_process_class"]

    def create_later(name: str, *source: object, **scope: Any) -> object:
        create = partial(create_method, name, *source, **scope)
        home: dict[str, Any] = scope.get("globals") or {}
        return _LazyMethod(name, create) if home.get("__name__", "").startswith(_PACKAGES) else create()

    def process_documented(kind: type, *options: object) -> type:
        if not kind.__doc__ and kind.__module__.startswith(_PACKAGES):
            kind.__doc__ = (
                kind.__name__
            )  # else `__init__` is compiled, to have its signature as the docstring
        return process_class(kind, *options)

    module.update(_create_fn=create_later, _process_class=process_documented)


def defer_assembly_formats() -> None:
    """xDSL parses the format of each op that it defines. Ours derive from those ops, and have their own."""
    from xdsl.dialects import get_all_dialects  # not before `defer_dataclass_methods`
    from xdsl.irdl import OpDef
    from xdsl.irdl.declarative_assembly_format import FormatProgram

    parse, dialects = FormatProgram.from_str, get_all_dialects()

    def parse_later(input: str, op_def: OpDef) -> FormatProgram:
        program = partial(parse, input, op_def)
        return deferred(program) if op_def.name.partition(".")[0] in dialects else program()

    FormatProgram.from_str = staticmethod(parse_later)


def hash_by_identity() -> None:
    """xDSL hashes and compares its IR by identity, but in Python. `object` does so several times faster.

    The hashes differ, so this must come before any IR is built.
    """
    from xdsl.ir import Block, Operation, Region, SSAValue

    for kind in (SSAValue, Operation, Block, Region):
        for name in ("__hash__", "__eq__"):
            setattr(kind, name, getattr(object, name))
