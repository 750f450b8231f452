"""Names the nearest match of a misspelt word."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, known: Iterable[str], *, prefix: str = "", cutoff: float = 0.6) -> str:
    """`; did you mean 'x'?`, or nothing if no known word is near."""
    nearest = get_close_matches(word[:80], list(known), 1, cutoff)
    return "".join(f"; did you mean '{prefix}{near}'?" for near in nearest)
