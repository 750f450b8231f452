"""Regular expressions that cost nothing until they are used."""

import re
from typing import cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        vars(self)[name] = method = getattr(re.compile(*self._source), name)
        return method


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but on first use. A short run needs few of the reader's, and each takes 0.2 ms."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))
