"""Tensors that are updated in place, so that a loop of small writes to a large one is not quadratic."""

from typing import Any

import numpy as np

from vecdialect.ir.types import Shape
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, poison_where


class Version(Lanes):
    """A tensor whose arrays nobody has seen yet, so that the next version may take them over.

    A version that has been succeeded remembers what was overwritten. The first use of its `data` or `poison`
    rebuilds them if need be, and makes it a value like any other.
    """

    __slots__ = ("_overwritten", "_shape", "_successor", "_working")

    def __init__(self, working: Lanes) -> None:
        self._working: Lanes | None = working
        self._successor: Version | None = None
        self._overwritten: tuple[Any, Lanes] | None = None
        self._shape = working.data.shape

    @property
    def shape(self) -> Shape:
        return self._shape

    def __getattr__(self, name: str) -> Any:
        if name not in ("data", "poison"):
            raise AttributeError(name)
        lanes = self._working or self._rebuilt()
        self.data, self.poison = lanes.data, lanes.poison
        self._working = self._successor = self._overwritten = None
        return getattr(self, name)

    def _rebuilt(self) -> Lanes:
        changes: list[tuple[Any, Lanes]] = []
        version = self
        while version._successor is not None and version._overwritten is not None:
            changes.append(version._overwritten)
            version = version._successor
        lanes = (version._working or version).moved(np.array)
        for where, part in reversed(changes):
            _put(lanes, where, part)
        return lanes

    @staticmethod
    def part(tensor: Lanes, where: tuple[Any, ...]) -> Lanes:
        working = tensor._working if type(tensor) is Version else None
        source, where = working or tensor, (*where, ...)
        part = poison_where(source.data[where], None if source.poison is None else source.poison[where])
        return part if working is None else part.moved(np.array)

    @staticmethod
    def updated(tensor: Lanes, where: tuple[Any, ...], part: Lanes) -> "Version":
        if type(tensor) is Version and (working := tensor._working) is not None:
            tensor._overwritten = where, Version.part(tensor, where)
            successor = tensor._successor = Version(working)
            tensor._working = None
        else:
            working = tensor.moved(lambda array: np.array(array, order="C"))
            successor = Version(working)
        _put(working, where, part)
        return successor


def _put(whole: Lanes, where: Any, part: Lanes) -> None:
    data: Array = whole.data
    data[where] = part.data[()] if data.dtype.hasobject else part.data
    if part.poison is not None and whole.poison is None:
        whole.poison = np.zeros(data.shape, bool)
    if whole.poison is not None:
        whole.poison[where] = False if part.poison is None else part.poison
