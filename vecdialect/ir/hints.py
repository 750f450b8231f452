"""Names the nearest match of a misspelt word."""

from collections.abc import Iterable
from importlib import import_module


def did_you_mean(word: str, known: Iterable[str], *, prefix: str = "", cutoff: float = 0.6) -> str:
    """`; did you mean 'x'?`, or nothing if no known word is near."""
    nearest = import_module("difflib").get_close_matches(word[:80], list(known), 1, cutoff)
    return "".join(f"; did you mean '{prefix}{near}'?" for near in nearest)
