"""Arguments for a function, one trial after another.

Random indices and sizes would make nearly every run undefined. So they take a random walk: each trial
changes a few of those of the last trial that was defined.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from xdsl.dialects.builtin import MemRefType, TensorType, UnrankedMemRefType, UnrankedTensorType, i1, i8
from xdsl.ir import Attribute, Operation

from vecdialect.execution.checking.numbers import Draw, Style, is_number, style_of
from vecdialect.ir.constants import DenseConstant, bits_of, splat_element
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import (
    DYNAMIC,
    INDEX,
    element_of,
    is_index,
    is_memref,
    is_scalable,
    is_tensor,
    is_vector,
    shape_of,
)
from vecdialect.semantics.buffers import Buffer, MemRef, Pointer, Value
from vecdialect.semantics.errors import TooLarge, Unsupported
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.values import Lanes, index_value, lane_shape, scalar_of
from vecdialect.text.spelling import spell

VSCALES = (1, 2, 4, 3, 1, 2, 16, 8)

_PERIOD = 4099
"""A larger input repeats after this many lanes. It is prime, so that the rows of a matrix still differ."""
_EXTREME_INDICES = (-(1 << 63), (1 << 63) - 1, 1 << 32, 1 << 31, -(1 << 32) + 1)
_MAX_DYNAMIC_SIZE = 70
_POINTED_AT = 4096

Knob = tuple[int, str, int]
"""An input's position, what about it (`index`, `size`, a stride's `gap`, `offset`), and along which axis."""

Fill = Callable[[Attribute, int, int], tuple[Array, Array | None]]
"""From an element type, a count and the input's position to flat lanes and which of them are poison."""


def build(type: Attribute, position: int, knobs: dict[Knob, int], fill: Fill, max_lanes: int) -> Value:
    """An input of `type`, at the current vscale."""
    element, shaped = scalar_of(type), is_memref(type) or is_tensor(type)
    if not _can_fill(type):
        raise Unsupported(f"there is no way to make up a value of type {spell(type)}")
    sizes = (
        [knobs.get((position, "size", axis), n) for axis, n in enumerate(shape_of(type))] if shaped else []
    )
    inner = lane_shape(element_of(type) if shaped else type)
    offset, strides, cells = (
        _layout(type, sizes, position, knobs) if is_memref(type) else (0, [], math.prod(sizes))
    )
    if (count := cells * math.prod(inner)) > max_lanes:
        raise TooLarge(f"an input of type {spell(type)} has more than {max_lanes:,} lanes")
    data, poison = fill(element, count, position)
    if is_memref(type):
        return MemRef(Buffer(data, poison), element_of(type), offset, sizes, strides)
    shape = (*sizes, *inner)
    return Lanes(data.reshape(shape), None if poison is None else poison.reshape(shape))


def _can_fill(type: Attribute) -> bool:
    element = scalar_of(type)
    return element_of(type).name not in ("memref", "unranked_memref") and (
        is_number(element) or element.name == "complex"
    )


def _layout(
    type: MemRefType, sizes: Sequence[int], position: int, knobs: dict[Knob, int]
) -> tuple[int, list[int], int]:
    """An offset and strides that fit the type, and how many elements a buffer needs for them."""
    if (strided := strides_and_offset(type)) is None:
        raise Unsupported(f"the layout of {spell(type)} is not strided")
    strides, offset = list(strided[0]), strided[1]
    span = 1 + sum(
        abs(stride) * max(size - 1, 0) for stride, size in zip(strides, sizes) if stride != DYNAMIC
    )
    dense = has_identity_layout(type)
    for axis in reversed(range(len(sizes))):
        if strides[axis] == DYNAMIC:
            strides[axis] = math.prod(sizes[axis + 1 :]) if dense else span + knobs[position, "gap", axis]
            span += strides[axis] * max(sizes[axis] - 1, 0)
    backwards = -sum(stride * max(size - 1, 0) for stride, size in zip(strides, sizes) if stride < 0)
    offset = backwards + knobs[position, "offset", 0] if offset == DYNAMIC else offset
    if offset < backwards:
        raise Unsupported(f"the layout of {spell(type)} reaches below the start of its buffer")
    return offset, strides, offset + span - backwards


def copied(inputs: Sequence[Value]) -> list[Value]:
    """The same inputs in buffers of their own, which alias as the originals do."""
    buffers: dict[int, Buffer] = {}

    def copy(memref: MemRef | Pointer) -> Value:
        old = memref.buffer
        if id(old) not in buffers:
            buffers[id(old)] = Buffer(old.data.copy(), None if old.poison is None else old.poison.copy())
        if isinstance(memref, Pointer):
            return Pointer(buffers[id(old)], memref.offset)
        return MemRef(buffers[id(old)], memref.element, memref.offset, memref.sizes, memref.strides)

    return [copy(value) if isinstance(value, MemRef | Pointer) else value for value in inputs]


@dataclass
class Trial:
    number: int
    vscale: int
    style: Style
    knobs: dict[Knob, int]


class Inputs:
    """The trials for functions that take `types` and are made of `ops`."""

    def __init__(
        self, types: Sequence[Attribute], ops: Sequence[Operation], seed: int, max_lanes: int
    ) -> None:
        self._declared, self.ops, self.max_lanes = types, ops, max_lanes
        self.types = [self._concrete(type) for type in types]
        """What each input is made as."""
        self.is_scalable = any(map(_is_scalable, self._all_types)) or any(
            op.name == "vector.vscale" for op in ops
        )
        self._seed, self._dice = seed, random.Random(seed)
        self._knobs = [knob for position, type in enumerate(self.types) for knob in _knobs_of(type, position)]
        self._last_defined: dict[Knob, int] | None = None

    @cached_property
    def _all_types(self) -> list[Attribute]:
        values = (value for op in self.ops for value in (*op.results, *operands_of(op)))
        return list({id(type): type for type in (*self._declared, *map(type_of, values))}.values())

    def _concrete(self, type: Attribute) -> Attribute:
        """A pointer or an unranked type does not say what it holds, so go by the program's other types."""
        if _is_pointer(type):
            elements = (element_of(other) for other in self._all_types if is_vector(other))
            return MemRefType(next(elements, i8), [_POINTED_AT])
        if not isinstance(type, UnrankedMemRefType | UnrankedTensorType):
            return type
        element, kind = element_of(cast(Attribute, type)), MemRefType if "memref" in type.name else TensorType
        ranked = (t for t in self._all_types if t.name == kind.name and element_of(t) == element)
        return next(ranked, kind(element, [DYNAMIC, DYNAMIC]))

    @cached_property
    def _keeps_poison(self) -> bool:
        """The interpreter forgets the poison in memory that is read as another type."""
        return not any(map(_is_pointer, self._all_types)) and all(op.name != "memref.view" for op in self.ops)

    @cached_property
    def _constants(self) -> dict[Attribute, list[int]]:
        found = defaultdict[Attribute, list[int]](list)
        for op in self.ops:
            constant = op.properties.get("value") if op.name == "arith.constant" else None
            if (scalar := splat_element(constant)) is not None:
                found[scalar.type].append(bits_of(scalar))
            elif isinstance(constant, DenseConstant) and is_number(element := element_of(constant.type)):
                found[element] += (bits_of(constant.element(i)) for i in range(min(len(constant), 8)))
        return {element: _with_neighbours(patterns) for element, patterns in found.items()}

    @cached_property
    def _bounds(self) -> list[int]:
        """The sizes and index constants of the program, and their differences."""
        sizes = {size for type in self._all_types for size in shape_of(type) if size != DYNAMIC}
        constants = self._constants.get(INDEX, [])[1::3]
        sizes.update(bits - (bits >> 63 << 64) for bits in constants)
        some = sorted(sizes, key=abs)[:12]
        return sorted({0, *sizes, *(a - b for a in some for b in some if a > b)})

    @cached_property
    def _roomy(self) -> int:
        """A dynamic size that the program's vectors fit into."""
        widest = max((n for type in self._all_types if is_vector(type) for n in shape_of(type)), default=0)
        furthest = max((bound for bound in self._bounds if bound < _MAX_DYNAMIC_SIZE), default=0)
        return max(widest * (4 if self.is_scalable else 1), 3) + furthest + 1

    def trial(self, number: int) -> Trial:
        vscale = VSCALES[(number + number // 9) % len(VSCALES)] if self.is_scalable else 1
        if self._last_defined is None:
            knobs = {knob: self._starting(knob, number) for knob in self._knobs}
        else:
            share = self._dice.choice((1 / (len(self._knobs) or 1), 0.3, 0.8))
            changed = [knob for knob in self._knobs if self._dice.random() < share]
            changed = changed or self._dice.sample(self._knobs, min(1, len(self._knobs)))
            knobs = self._last_defined | {knob: self._varied(knob, vscale) for knob in changed}
            if self._dice.random() < 0.25:  # many ops want their dynamic sizes equal
                size = self._varied((0, "size", 0), vscale)
                knobs |= {knob: size for knob in self._knobs if knob[1] == "size"}
        return Trial(number, vscale, style_of(number), knobs)

    def was_defined(self, trial: Trial) -> None:
        self._last_defined = trial.knobs

    def _starting(self, knob: Knob, number: int) -> int:
        position, kind, _ = knob
        if kind == "size":
            rank = len(shape_of(self.types[position]))
            size = self._roomy if number < 3 else self._dice.choice((self._roomy, self._varied(knob, 1)))
            return min(size, max(2, int((self.max_lanes / 64) ** (1 / rank))))
        if kind != "index" or number == 0:
            return 0
        return 1 if number == 1 else self._dice.choice((0, 0, 1, 1, self._varied(knob, 1)))

    def _varied(self, knob: Knob, vscale: int) -> int:
        dice = self._dice
        if knob[1] in ("gap", "offset"):
            return dice.randrange(4)
        near = dice.choice(self._bounds) * dice.choice((1, vscale)) + dice.choice((-1, 0, 0, 1))
        if knob[1] == "size":
            return (
                near
                if 0 <= near <= _MAX_DYNAMIC_SIZE and dice.random() < 0.7
                else dice.randint(1, self._roomy)
            )
        luck = dice.random()
        index = dice.choice(_EXTREME_INDICES) if luck < 0.07 else dice.randint(-1, 3) if luck < 0.5 else near
        return (index + (1 << 63)) % (1 << 64) - (1 << 63)

    def filler(self, trial: Trial, stream: int = 0) -> Fill:
        """Draws lanes for a trial. The same trial and stream give the same lanes."""
        rng, style = np.random.Generator(np.random.SFC64((self._seed, trial.number, stream))), trial.style

        def fill(element: Attribute, count: int, position: int) -> tuple[Array, Array | None]:
            drawn = min(count, _PERIOD)
            data = style.draw(Draw(rng, element, drawn, position, lambda type: self._constants.get(type, [])))
            poison = (
                rng.random(drawn) < style.poison_share if style.poison_share and self._keeps_poison else None
            )
            if drawn < count:
                data, poison = np.resize(data, count), None if poison is None else np.resize(poison, count)
            return data, poison if poison is not None and poison.any() else None

        return fill

    def values(self, trial: Trial) -> list[Value]:
        fill, values = self.filler(trial), list[Value]()
        for position, type in enumerate(self.types):
            if is_index(type):
                values.append(index_value(trial.knobs[position, "index", 0]))
            elif is_memref(type) and trial.number % 5 == 4 and type in self.types[:position]:
                values.append(values[self.types.index(type)])  # nothing says that arguments do not alias
            else:
                values.append(build(type, position, trial.knobs, fill, self.max_lanes))
        return [_as_declared(value, type) for value, type in zip(values, self._declared)]

    def made_up(self, type: Attribute, fill: Fill) -> Value:
        """A value that comes from outside the program, such as the result of a call."""
        if is_index(type):
            return index_value(int(fill(i1, 2, 0)[0].sum()))
        concrete = self._concrete(type)
        knobs = {knob: self._roomy if knob[1] == "size" else 0 for knob in _knobs_of(concrete, 0)}
        return _as_declared(build(concrete, 0, knobs, fill, self.max_lanes), type)


def _is_pointer(type: Attribute) -> bool:
    return type.name == "llvm.ptr"


def _as_declared(value: Value, type: Attribute) -> Value:
    return Pointer(value.buffer) if _is_pointer(type) and isinstance(value, MemRef) else value


def _is_scalable(type: Attribute) -> bool:
    return is_scalable(type) or is_scalable(element_of(type))


def _with_neighbours(patterns: Iterable[int]) -> list[int]:
    return [pattern + step for pattern in dict.fromkeys(patterns) for step in (-1, 0, 1)]


def _knobs_of(type: Attribute, position: int) -> list[Knob]:
    if is_index(type):
        return [(position, "index", 0)]
    knobs = [(position, "size", axis) for axis, size in enumerate(shape_of(type)) if size == DYNAMIC]
    if not has_identity_layout(type) and (strided := strides_and_offset(type)) is not None:
        knobs += [(position, "gap", axis) for axis, stride in enumerate(strided[0]) if stride == DYNAMIC]
        knobs += [(position, "offset", 0)] * (strided[1] == DYNAMIC)
    return knobs
