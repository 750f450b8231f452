"""Estimates from above how much stack a function takes. LLVM does not tell."""

import re
from itertools import accumulate

from vecdialect.backend.llvm.values import Value, size_of

SMALL_FRAME_BYTES = 8 << 10
"""A function with a larger frame is not inlined, which would add that to its caller's."""

_NAME = re.compile(r"%v\d+")


def frame_size(text: str, values: list[Value], slot_bytes: int) -> int:
    """Its slots, and room to spill the vectors that are live at once twice over. `text` is its definition."""
    # A lane of a mask may be spilled as wide as the lanes that were compared.
    sizes = {
        value.text: 8 * value.lanes if value.element == "i1" else size_of(value.type)
        for value in values
        if value.lanes
    }
    spilled = sum(sizes.values())
    if spilled > SMALL_FRAME_BYTES:
        spilled = min(spilled, 2 * _most_live(text, sizes))
    return slot_bytes + spilled + min(8 * len(values), SMALL_FRAME_BYTES // 2)


def _most_live(text: str, sizes: dict[str, int]) -> int:
    """A value counts as live from its first mention to its last."""
    mentions: list[str] = [name for name in _NAME.findall(text) if name in sizes]
    changes = [0] * (len(mentions) + 1)
    for name, last in {name: i for i, name in enumerate(mentions)}.items():
        changes[last + 1] -= sizes[name]
    for name, first in {name: i for i, name in reversed(list(enumerate(mentions)))}.items():
        changes[first] += sizes[name]
    return max(accumulate(changes))
