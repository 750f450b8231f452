"""Names the nearest match of a mistyped word."""

from collections.abc import Iterable


def did_you_mean(word: str, known: Iterable[str], *, prefix: str = "", cutoff: float = 0.6) -> str:
    """`; did you mean 'x'?`, or nothing if no known word is near."""
    from difflib import get_close_matches  # only an error needs it

    nearest = get_close_matches(word[:80], list(known), 1, cutoff)
    return "".join(f"; did you mean '{prefix}{near}'?" for near in nearest)
