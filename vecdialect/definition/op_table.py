"""Finds what a layer knows about an op class, and imports only the modules that are named after that op.

An op's modules are named after its dialect: `arith.py`, or all of `arith/`. The vector dialect is large, so a
layer may have a module for each family of its ops, named as the file in `ops/` is.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType, NoneType, SimpleNamespace
from typing import Any, Generic, TypeVar, get_args, get_type_hints

from xdsl.ir import Operation

T = TypeVar("T")


def modules_of(name: str) -> Iterator[ModuleType]:
    """The module `name`, and if it is a package, the modules in it."""
    yield (module := import_module(name))
    for child in pkgutil.iter_modules(getattr(module, "__path__", ())):
        yield from modules_of(f"{name}.{child.name}")


def modules_about(kind: type[Operation], package: str, families: str | None = None) -> tuple[ModuleType, ...]:
    """The modules that concern `kind`: its dialect's in `package`, or its family's in `families`."""
    if families is not None:
        for base in kind.__mro__:
            if base.__module__.startswith("vecdialect.ops."):
                return _modules_if_any(f"{families}.{base.__module__.split('.')[2]}")
    return _modules_if_any(f"{package}.{kind.name.partition('.')[0]}")


@cache
def _modules_if_any(name: str) -> tuple[ModuleType, ...]:
    return tuple(modules_of(name)) if find_spec(name) else ()


def parameters_of(function: Callable[..., object]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def annotation_of(function: Callable[..., object], parameter: str) -> Any:
    """Only this annotation is evaluated, so the others may name what is imported for type checking alone."""
    hint = function.__annotations__.get(parameter)
    if isinstance(hint, str):
        holder = SimpleNamespace(__annotations__={parameter: hint})
        return get_type_hints(holder, function.__globals__, include_extras=True)[parameter]
    return hint


def op_classes(function: Callable[..., object], parameter: str) -> tuple[type[Operation], ...]:
    """The op class that annotates a parameter, or the members of a union, which may include `NoneType`."""
    hint = annotation_of(function, parameter)
    kinds = get_args(hint) or (hint,)
    if not all(isinstance(kind, type) and issubclass(kind, Operation | NoneType) for kind in kinds):
        raise TypeError(
            f"parameter '{parameter}' of '{function.__name__}' must be annotated with an op class"
        )
    return kinds


class OpTable(Generic[T]):
    """One entry for each op class, which its subclasses share. See `modules_about` for the arguments."""

    def __init__(self, package: str, families: str | None = None) -> None:
        self._package, self._families = package, families
        self._entries: dict[type, T] = {}
        self._found: dict[type, T | None] = {}

    def add(self, kinds: Iterable[type[Operation]], entry: T) -> None:
        self._entries.update(dict.fromkeys(kinds, entry))
        self._found.clear()

    def add_for(self, function: Callable[..., object], entry: T) -> None:
        """Add `entry` for the classes that annotate the first parameter of `function`."""
        self.add(op_classes(function, parameters_of(function)[0]), entry)

    def find(self, kind: type[Operation]) -> T | None:
        try:
            return self._found[kind]
        except KeyError:
            modules_about(kind, self._package, self._families)  # they add their entries as they load
        entry = self._found[kind] = next((self._entries[b] for b in kind.__mro__ if b in self._entries), None)
        return entry
