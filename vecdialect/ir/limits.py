"""How deep IR may nest, and the room that recursing over it needs."""

import gc
import sys
from collections.abc import Generator
from contextlib import contextmanager
from threading import RLock

MAX_REGION_DEPTH = 500
MAX_SCRIPT_RESULTS = 1 << 10

_FRAMES_PER_REGION = 24


class _RecursionLimit:
    """All threads share Python's limit, so the first to need more raises it and the last restores it."""

    def __init__(self, needed: int) -> None:
        self._needed, self._lock = needed, RLock()
        self._users = self._original = 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if (limit := sys.getrecursionlimit()) < self._needed:
                self._original = limit
                sys.setrecursionlimit(self._needed)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and self._original:
                original, self._original = self._original, 0
                if sys.getrecursionlimit() == self._needed:  # else the host has set one of its own
                    sys.setrecursionlimit(original)


_deep_recursion = _RecursionLimit(MAX_REGION_DEPTH * _FRAMES_PER_REGION)


@contextmanager
def bulk_work() -> Generator[None]:
    """Allow recursion down to the deepest region, and pause the cycle collector.

    IR is full of reference cycles, which the collector would scan again and again while it grows. Only
    the call that finds it running pauses it, so threads that overlap for ever do not keep it paused.
    """
    pausing = gc.isenabled()
    try:
        if pausing:
            gc.disable()
        with _deep_recursion:
            yield
    finally:
        if pausing:
            gc.enable()
