"""Functions that are found by the op class which annotates their first parameter."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, Generic, TypeVar, get_args

from xdsl.ir import Operation

from vecdialect.definition.dialect import modules_of

T = TypeVar("T")


class Registry(Generic[T]):
    """The entries for an op are in the module of `package` that is named after its family or its dialect."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[type, T] = {}
        self._found: dict[type, T | None] = {}

    def add(self, function: Callable[..., Any], entry: T) -> None:
        annotation = function.__annotations__[function.__code__.co_varnames[0]]
        self._entries.update(dict.fromkeys(get_args(annotation) or (annotation,), entry))
        self._found.clear()

    def find(self, kind: type[Operation]) -> T | None:
        if kind not in self._found:
            modules = [base.__module__ for base in kind.__mro__]
            families = [module.split(".")[2] for module in modules if module.startswith("vecdialect.ops.")]
            module = (
                f"""{self._package}.{"vector." + families[0] if families else kind.name.partition(".")[0]}"""
            )
            if find_spec(module):
                list(modules_of(module))
            self._found[kind] = next((self._entries[b] for b in kind.__mro__ if b in self._entries), None)
        return self._found[kind]
