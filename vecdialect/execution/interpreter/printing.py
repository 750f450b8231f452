"""Values as text, exactly as MLIR's runner prints them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.floats import format_of
from vecdialect.ir.literals import integer_literal
from vecdialect.ir.types import element_of, is_float, is_index, is_vector
from vecdialect.ops.attributes import Punctuation
from vecdialect.semantics.core.buffers import AddressSpace
from vecdialect.semantics.core.errors import TooLarge
from vecdialect.semantics.core.scalars import Array, is_opaque, to_bits
from vecdialect.semantics.core.values import Lanes

_MAX_EMPTY_ROWS = 1 << 20

PUNCTUATION = {
    Punctuation.NO_PUNCTUATION: "",
    Punctuation.NEWLINE: "\n",
    Punctuation.COMMA: ", ",
    Punctuation.OPEN: "( ",
    Punctuation.CLOSE: " )",
}


def format_float(number: float) -> str:
    """C's `%g`, which shows the sign of a NaN."""
    return "-nan" if number != number and math.copysign(1, number) < 0 else f"{number:g}"


def format_lanes(data: Array, element: Attribute) -> list[str]:
    """Each lane, in row-major order. An `index` is unsigned, and an `i1` is 0 or 1."""
    flat = data.ravel()
    if flat.dtype.kind == "c":
        return [f"({format_float(z.real)},{format_float(z.imag)})" for z in flat.tolist()]
    if not is_float(element):
        numbers = to_bits(flat, element) if is_index(element) or flat.dtype == bool else flat
        return list(map(integer_literal if flat.dtype.hasobject else str, numbers.tolist()))
    if is_opaque(element):
        return [format_float(format_of(element).to_float(bits)) for bits in to_bits(flat, element).tolist()]
    return list(map(format_float, flat.astype(np.float64).tolist()))


def nested(words: list[str], shape: tuple[int, ...], enclose: Callable[[list[str], int], str]) -> str:
    """Group row-major `words` by `shape`. `enclose` joins the entries along one axis."""
    if not words and math.prod(shape[: shape.index(0)]) > _MAX_EMPTY_ROWS:
        raise TooLarge(f"a value without elements is printed only up to {_MAX_EMPTY_ROWS} rows")
    for axis in reversed(range(len(shape))):
        size = shape[axis]
        words = [
            enclose(words[row * size : (row + 1) * size], axis) for row in range(math.prod(shape[:axis]))
        ]
    return words[0]


def format_value(lanes: Lanes, type: Attribute, *, mark_poison: bool = False) -> str:
    """What `vector.print` shows. Unless it is marked, a poison lane shows what it happens to hold."""
    words = format_lanes(lanes.data, element_of(element_of(type)))
    if mark_poison and lanes.poison is not None:
        words = ["poison" if poison else word for word, poison in zip(words, lanes.poison.ravel().tolist())]
    shape = lanes.data.shape or ((1,) if is_vector(type) else ())
    return nested(words, shape, lambda entries, _: f"( {', '.join(entries)} )")


class Printed(NamedTuple):
    type: Attribute
    lanes: Lanes


class Console:
    """Where a program prints to."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self.addresses = AddressSpace()

    def text(self, text: str) -> None:
        self._write(text)

    def value(
        self, lanes: Lanes, type: Attribute, show: Callable[[Lanes, Attribute], str] = format_value
    ) -> None:
        self._write(show(lanes, type))


class Recorder(Console):
    """Keeps values as values, so that a comparison can tell their poison."""

    def __init__(self) -> None:
        self.printed: list[str | Printed] = []
        self._shows: list[Callable[[Lanes, Attribute], str]] = []
        super().__init__(self.printed.append)

    def value(
        self, lanes: Lanes, type: Attribute, show: Callable[[Lanes, Attribute], str] = format_value
    ) -> None:
        self.printed.append(Printed(type, lanes))
        self._shows.append(show)

    def output(self) -> str:
        shows = iter(self._shows)
        return "".join(x if isinstance(x, str) else next(shows)(x.lanes, x.type) for x in self.printed)
