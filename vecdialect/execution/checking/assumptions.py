"""The kinds of input that a check may be told to leave out."""

from collections.abc import Collection
from enum import Flag, auto

INDEX_LIMIT = 1 << 30
"""An index or a size is in range if it is at least 0 and below this."""


class Assumption(Flag):
    NONE = 0
    NO_POISON = auto()
    """No lane of an argument or of memory is poison."""
    NO_ALIAS = auto()
    """No two memref arguments overlap."""
    IN_RANGE = auto()
    """Every `index` argument and every dynamic size is in range."""
    ORDINARY = NO_POISON | NO_ALIAS | IN_RANGE

    def __str__(self) -> str:
        """As `--assume` takes it."""
        parts = (self,) if self is Assumption.ORDINARY else self
        return ",".join(name for name, assumption in ASSUMPTIONS.items() if assumption in list(parts))


ASSUMPTIONS = {
    "no-poison": Assumption.NO_POISON,
    "no-alias": Assumption.NO_ALIAS,
    "in-range": Assumption.IN_RANGE,
    "ordinary": Assumption.ORDINARY,
}


def assumption_of(names: Collection[str] | str) -> Assumption:
    """All that the names assume. One string may hold several, with commas between them."""
    found = Assumption.NONE
    for name in filter(None, (names if isinstance(names, str) else ",".join(names)).split(",")):
        if name not in ASSUMPTIONS:
            raise ValueError(f"expected assumptions among {', '.join(ASSUMPTIONS)}, but got {name!r}")
        found |= ASSUMPTIONS[name]
    return found
