"""The indices, sizes, strides and offsets of one trial after another.

Drawn at random they would make nearly every run undefined. So each trial changes a few of those of the last
trial that was defined.
"""

import random
from collections.abc import Iterator, Sequence

from xdsl.ir import Attribute

from vecdialect.execution.checking.generation import Knob, Knobs
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import DYNAMIC, is_index, shape_of

_EXTREME_INDICES = (-(1 << 63), (1 << 63) - 1, 1 << 32, 1 << 31, -(1 << 32) + 1)
_FIRST_SIZE = 9
_MAX_SIZE = 5000
_SPREAD_SIZE_BITS = 8
_MAX_GROWN = 3
"""Of the sizes, and of the indices, so many are grown on their own."""


def knobs_of(type: Attribute, position: int) -> list[Knob]:
    if is_index(type):
        return [(position, "index", 0)]
    knobs = [(position, "size", axis) for axis, size in enumerate(shape_of(type)) if size == DYNAMIC]
    if not has_identity_layout(type) and (strided := strides_and_offset(type)) is not None:
        knobs += [(position, "gap", axis) for axis, stride in enumerate(strided[0]) if stride == DYNAMIC]
        knobs += [(position, "offset", 0)] * (strided[1] == DYNAMIC)
    return knobs


class RandomWalk:
    def __init__(
        self, types: Sequence[Attribute], bounds: Sequence[int], roomy: int, max_lanes: int, seed: int
    ) -> None:
        """`bounds` are numbers at which the program may change its behaviour. Its vectors fit in `roomy`."""
        self._types, self._bounds, self._roomy, self._max_lanes = types, bounds, roomy, max_lanes
        self._dice = random.Random(seed)
        self._knobs = [knob for position, type in enumerate(types) for knob in knobs_of(type, position)]
        self._sizes = [knob for knob in self._knobs if knob[1] == "size"]
        self._indices = [knob for knob in self._knobs if knob[1] == "index"]
        self.last_defined: Knobs | None = None

    def step(self, number: int, vscale: int) -> Knobs:
        dice, last = self._dice, self.last_defined
        if last is None or not self._knobs:
            return {knob: self._starting(knob, number) for knob in self._knobs}
        if self._sizes and dice.random() < 0.35:  # many ops want some of their dynamic sizes equal
            chosen = dice.choice(self._sizes)
            equal = [knob for knob in self._sizes if last[knob] == last[chosen]]
            some = dice.sample(equal, min(2, len(equal)))
            changed = dice.choice((self._sizes, equal, some, some))
            return last | dict.fromkeys(changed, self._varied(chosen, vscale))
        share = dice.choice((1 / len(self._knobs), 0.3, 0.8))
        changed = [knob for knob in self._knobs if dice.random() < share] or [dice.choice(self._knobs)]
        return last | {knob: self._varied(knob, vscale) for knob in changed}

    def _starting(self, knob: Knob, number: int) -> int:
        position, kind, _ = knob
        if kind == "size":
            size = self._roomy if number < 3 else self._dice.choice((self._roomy, self._varied(knob, 1)))
            return min(size if number else min(size, _FIRST_SIZE), self._largest_size(position))
        if kind != "index" or number == 0:
            return 0
        if number < 3:  # it may be a step, or the size of a view
            return 1 if number == 1 else self._roomy
        return self._dice.choice((0, 0, 1, 1, self._varied(knob, 1)))

    def _largest_size(self, position: int) -> int:
        rank = len(shape_of(self._types[position]))
        return min(_MAX_SIZE, max(2, int((self._max_lanes / 64) ** (1 / rank))))

    def _varied(self, knob: Knob, vscale: int) -> int:
        dice = self._dice
        if knob[1] in ("gap", "offset"):
            return dice.randrange(4)
        luck, bound = dice.random(), dice.choice(self._bounds) * dice.choice((1, vscale))
        if knob[1] == "size":
            size = bound + dice.choice((-1, 0, 0, 1))
            if luck < 0.1:
                size = self._spread(_SPREAD_SIZE_BITS // len(shape_of(self._types[knob[0]])))
            fits = 0 <= size <= self._largest_size(knob[0])
            return size if fits and luck < 0.7 else dice.randint(1, self._roomy)
        if self._sizes and self.last_defined and dice.random() < 0.3:  # as far from the end of a buffer
            bound = self.last_defined[dice.choice(self._sizes)] - dice.choice(self._bounds[:8])
        if luck < 0.05:
            index = dice.choice(_EXTREME_INDICES)
        elif luck < 0.12:
            index = self._spread(dice.choice((12, 30, 63))) * dice.choice((1, 1, 1, -1))
        elif luck < 0.22:
            index = dice.randint(0, abs(bound))
        else:
            index = dice.randint(-1, 3) if luck < 0.55 else bound + dice.choice((-1, 0, 0, 1))
        return (index + (1 << 63)) % (1 << 64) - (1 << 63)

    def _spread(self, bits: int) -> int:
        """Any number of binary digits is as likely as any other."""
        return int(2 ** self._dice.uniform(0, bits))

    def grown(self, knobs: Knobs, extra: int) -> Iterator[Knobs]:
        """Ways to add `extra` to some sizes and indices that may keep a run defined.

        Sizes that are equal grow together. An index that grows with them stays as far from their end.
        """
        values = list(dict.fromkeys(knobs[knob] for knob in self._sizes))[:_MAX_GROWN]
        sizes = [tuple(knob for knob in self._sizes if knobs[knob] == value) for value in values]
        indices = [(), tuple(self._indices), *((knob,) for knob in self._indices[:_MAX_GROWN])]
        ways = ((*some, *others) for others in indices for some in (*sizes, tuple(self._sizes), ()))
        for way in filter(None, dict.fromkeys(ways)):
            yield knobs | {knob: knobs[knob] + extra for knob in way}
