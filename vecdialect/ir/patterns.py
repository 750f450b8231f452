"""Regular expressions, and other objects, that cost nothing until they are used."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

T = TypeVar("T")


class _Deferred:
    def __init__(self, create: Callable[[], object]) -> None:
        self._target = cache(create)

    def __getattr__(self, name: str) -> object:
        vars(self)[name] = method = getattr(self._target(), name)
        return method


def deferred(create: Callable[[], T]) -> T:
    """What `create` gives, but made when one of its methods is first asked for."""
    return cast(T, _Deferred(create))


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but on first use. A short run needs few of the reader's, and each takes 0.2 ms."""
    return deferred(lambda: re.compile(pattern, flags))
