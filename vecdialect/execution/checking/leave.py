"""Leave to round differently that a pass option gives, where the IR's own flags do not."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

granted_flags = ContextVar[frozenset[str]]("granted_flags", default=frozenset())


@contextmanager
def granted(*flags: str) -> Generator[None]:
    """Meanwhile, check as if every float op carried these flags.

    They are the fast-math flags `contract`, `reassoc`, `nsz`, `arcp` and `afn`, and `flush`, which lets
    denormals count as zero.
    """
    token = granted_flags.set(granted_flags.get() | set(flags))
    try:
        yield
    finally:
        granted_flags.reset(token)
