"""Values as the report of a counterexample prints them."""

import math

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.numbers import is_number
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, is_float
from vecdialect.semantics.core.scalars import to_bits
from vecdialect.semantics.core.values import Lanes

_MAX_SHOWN_LANES = 64


def show_lane(lanes: Lanes, lane: tuple[int, ...], element: Attribute) -> str:
    if lanes.poison is not None and np.asarray(lanes.poison)[lane]:
        return "poison"
    data = np.asarray(lanes.data)[(*lane, ...)]
    if not is_number(element):
        return f"0x{data.tobytes()[::-1].hex().upper()}"
    if not is_float(element):
        return str(data[()]).lower()
    bits = int(to_bits(data, element))
    number = format_of(element).to_float(bits)
    if bit_width(element) > 64 and format_of(element).from_float(number) != bits:
        return f"0x{bits:X}"
    if math.isnan(number):
        return f"nan(0x{bits:0{bit_width(element) // 4}X})"
    return str(data[()]) if data.dtype.type in (np.float16, np.float32) else repr(number)


def show(lanes: Lanes, element: Attribute) -> str:
    """Nested lists, cut short if there are many lanes."""
    shape, left = np.shape(lanes.data), _MAX_SHOWN_LANES

    def part(position: tuple[int, ...]) -> str:
        nonlocal left
        if len(position) == len(shape):
            left -= 1
            return show_lane(lanes, position, element)
        items: list[str] = []
        for index in range(shape[len(position)]):
            if left <= 0 or index >= _MAX_SHOWN_LANES:
                items.append("...")
                break
            items.append(part((*position, index)))
        return f"[{', '.join(items)}]"

    return part(())
