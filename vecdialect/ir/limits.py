"""How deep IR may nest, and the room that recursing over it needs."""

import gc
import sys
from collections.abc import Generator
from contextlib import contextmanager

MAX_REGION_DEPTH = 500

_FRAMES_PER_REGION = 24


@contextmanager
def bulk_work() -> Generator[None]:
    """Allow recursion down to the deepest region, and pause the cycle collector.

    IR is full of reference cycles, which the collector would scan again and again while it grows.
    """
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, MAX_REGION_DEPTH * _FRAMES_PER_REGION))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()
