"""Input generation: arguments for a function, one trial after another."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from xdsl.dialects.builtin import (
    MemRefType,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    UnregisteredAttr,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute

from vecdialect.dialects.memref import ViewOp
from vecdialect.execution.checking.assumptions import INDEX_LIMIT, Assumption
from vecdialect.execution.checking.generation import Fill, Knob, Knobs, build, copied, overlapping
from vecdialect.execution.checking.numbers import (
    FRACTIONS,
    RANDOM_BITS,
    Draw,
    Style,
    is_number,
    of_patterns,
    style_of,
)
from vecdialect.execution.checking.programs import Program, Summary
from vecdialect.execution.checking.random_walk import RandomWalk, knobs_of
from vecdialect.execution.checking.variables import variables_of
from vecdialect.ir.constants import DenseConstant, bits_of, splat_element
from vecdialect.ir.types import (
    DYNAMIC,
    INDEX,
    element_of,
    is_index,
    is_scalable,
    is_vector,
    shape_of,
)
from vecdialect.ops.step import VscaleOp
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, index_value

VSCALES = (1, 2, 4, 3, 1, 2, 16, 8)

_PERIOD = 4099
"""A larger input repeats after this many lanes in the first trial, and after one more in each later one."""
_MAX_ROOMY_SIZE = 70
_LARGE = (301, 70_001)
"""Past the range of 8 and of 16 bits, and no multiple of a likely tile."""
_MAX_LARGE_LANES = 1 << 21
_POINTED_AT = 4096


@dataclass
class Trial:
    number: int
    vscale: int
    style: Style
    knobs: Knobs
    globals: Mapping[str, MemRef] | None = None
    """The contents of the variables, if they are given and not drawn."""
    assumed: Assumption = Assumption.NONE
    is_large: bool = False


class Inputs:
    """The trials for functions that take `types` and hold what `summary` lists."""

    def __init__(
        self, program: Program, types: Sequence[Attribute], summary: Summary, seed: int, max_lanes: int
    ) -> None:
        self.declared, self._summary, self.max_lanes = types, summary, max_lanes
        self._all_types = [*types, *summary.types]
        self.types = [self._concrete(type) for type in types]
        """The type at which each input is generated."""
        self.is_scalable = any(map(_is_scalable, self._all_types)) or VscaleOp in summary.kinds
        self._seed = seed
        self.variables = variables_of(program, summary.globals)
        self._model: Trial | None = None

    def _concrete(self, type: Attribute) -> Attribute:
        """A pointer or an unranked type does not say what it holds, so go by the program's other types."""
        if _is_pointer(type):
            elements = (element_of(other) for other in self._all_types if is_vector(other))
            return MemRefType(next(elements, i8), [_POINTED_AT])
        if not isinstance(type, UnrankedMemRefType | UnrankedTensorType):
            return stand_in(type)
        element, kind = element_of(cast(Attribute, type)), MemRefType if "memref" in type.name else TensorType
        ranked = (t for t in self._all_types if t.name == kind.name and element_of(t) == element)
        return next(ranked, kind(element, [DYNAMIC, DYNAMIC]))

    @cached_property
    def _keeps_poison(self) -> bool:
        """The interpreter forgets the poison in memory that is read as another type."""
        return not any(map(_is_pointer, self._all_types)) and ViewOp not in self._summary.kinds

    @cached_property
    def _constants(self) -> dict[Attribute, list[int]]:
        found = defaultdict[Attribute, list[int]](list)
        for op in self._summary.constants:
            constant = op.properties.get("value")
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
        furthest = max((bound for bound in self._bounds if bound < _MAX_ROOMY_SIZE), default=0)
        return max(widest * (4 if self.is_scalable else 1), 3) + furthest + 1

    @cached_property
    def _walk(self) -> RandomWalk:
        return RandomWalk(self.types, self._bounds, self._roomy, self.max_lanes, self._seed)

    def trial(self, number: int, assumed: Assumption) -> Trial:
        vscale = VSCALES[(number + number // 9) % len(VSCALES)] if self.is_scalable else 1
        knobs, style = self._walk.step(number, vscale), style_of(number)
        if Assumption.IN_RANGE in assumed:
            knobs = {knob: min(abs(value), INDEX_LIMIT - 1) for knob, value in knobs.items()}
        if style.poison_share and Assumption.NO_POISON in assumed:
            style = replace(style, poison_share=0)
        return Trial(number, vscale, style, knobs, assumed=assumed)

    def restart(self) -> None:
        """The trials that follow are made under other assumptions."""
        self._model = None

    def was_defined(self, trial: Trial) -> None:
        if trial.is_large:
            return
        self._walk.last_defined = trial.knobs
        if self._model is None or self._worth(trial) > self._worth(self._model):
            self._model = trial

    def _worth(self, trial: Trial) -> tuple[object, ...]:
        """As the model for large trials: it does some work, on tame numbers, and few sizes are equal."""
        sizes = {value for knob, value in trial.knobs.items() if knob[1] == "size"}
        is_plain = all(0 <= value <= self._roomy for value in trial.knobs.values())
        return (
            is_plain,
            min(sizes, default=2) > 1,
            not trial.style.hazards,
            len(sizes),
            trial.style is FRACTIONS,
        )

    @cached_property
    def _counts(self) -> list[Knob]:
        """The integer arguments that may be trip counts."""
        wide = (n for n, type in enumerate(self.types) if type in (i32, i64))
        return [(position, "index", 0) for position in wide if self._summary.loops]

    @property
    def can_grow(self) -> bool:
        return bool(self._counts) or any(knobs_of(type, 0) for type in self.types)

    def large_trials(self, assumed: Assumption) -> Iterator[Trial]:
        """One of the trials that were defined, with some of its sizes, indices or trip counts made large."""
        if (model := self._model) is None:
            return
        numbers = itertools.count(1)
        for extra in _LARGE:
            counts = [model.knobs | dict.fromkeys(self._counts, extra)] if self._counts else []
            for knobs in (*self._walk.grown(model.knobs, extra), *counts):
                yield Trial(next(numbers), model.vscale, model.style, knobs, None, assumed, is_large=True)

    def filler(self, trial: Trial, stream: int = 0) -> Fill:
        """Draws lanes for a trial. The same trial and stream give the same lanes."""
        rng, style = np.random.Generator(np.random.SFC64((self._seed, trial.number, stream))), trial.style

        def fill(element: Attribute, count: int, position: int) -> tuple[Array, Array | None]:
            drawn = min(count, _PERIOD + trial.number)
            data = style.draw(Draw(rng, element, drawn, position, lambda type: self._constants.get(type, [])))
            poison = (
                rng.random(drawn) < style.poison_share if style.poison_share and self._keeps_poison else None
            )
            if drawn < count:
                data, poison = np.resize(data, count), None if poison is None else np.resize(poison, count)
            return data, poison if poison is not None and poison.any() else None

        return fill

    def arbitrary_bits(self, trial: Trial, allocation: int, element: Attribute, count: int) -> Array:
        """What fresh memory holds in a trial."""
        fill = self.filler(replace(trial, style=RANDOM_BITS), stream=(1 << 31) + allocation)
        return fill(element, count, 0)[0]

    def values(self, trial: Trial) -> list[RuntimeValue]:
        fill, values = self.filler(trial), list[RuntimeValue]()
        max_lanes = _MAX_LARGE_LANES if trial.is_large else self.max_lanes
        for position, type in enumerate(self.types):
            if is_index(type):
                values.append(index_value(trial.knobs[position, "index", 0]))
            elif (number := trial.knobs.get((position, "index", 0))) is not None:
                values.append(Lanes(of_patterns([number], type).reshape(())))
            else:
                values.append(build(type, position, trial.knobs, fill, max_lanes))
        if trial.number % 5 == 4 and not trial.is_large and Assumption.NO_ALIAS not in trial.assumed:
            values = overlapping(values, random.Random(trial.number), exactly=trial.number % 15 == 4)
        return [_as_declared(value, type) for value, type in zip(values, self.declared)]

    def globals(self, trial: Trial) -> dict[str, MemRef]:
        """Fresh contents for the variables. Some trials, the first too, leave them as defined."""
        if trial.globals is not None:
            return cast(dict[str, MemRef], dict(zip(trial.globals, copied(list(trial.globals.values())))))
        if not self.variables or trial.number % 7 == 0:
            return {}
        fill = self.filler(trial, stream=1 << 30)
        made = {name: self.generated(variable.type, fill) for name, variable in self.variables.items()}
        return cast(dict[str, MemRef], made)

    def generated(self, type: Attribute, fill: Fill) -> RuntimeValue:
        """A value that comes from outside the program, such as the result of a call."""
        if is_index(type):
            return index_value(int(fill(i1, 2, 0)[0].sum()))
        concrete = self._concrete(type)
        knobs = {knob: self._roomy if knob[1] == "size" else 0 for knob in knobs_of(concrete, 0)}
        return _as_declared(build(concrete, 0, knobs, fill, self.max_lanes), type)


def stand_in(type: Attribute) -> Attribute:
    """A value of an unknown type can only be passed on, so a number that tells it from others will do."""
    return i64 if isinstance(type, UnregisteredAttr) else type


def _is_pointer(type: Attribute) -> bool:
    return type.name == "llvm.ptr"


def _as_declared(value: RuntimeValue, type: Attribute) -> RuntimeValue:
    return Pointer(value.buffer) if _is_pointer(type) and isinstance(value, MemRef) else value


def _is_scalable(type: Attribute) -> bool:
    return is_scalable(type) or is_scalable(element_of(type))


def _with_neighbours(patterns: Iterable[int]) -> list[int]:
    """The patterns, then the differences of the first few, each between its two neighbours."""
    distinct = list(dict.fromkeys(patterns))
    distinct += [a - b for a in distinct[:4] for b in distinct[:4] if a > b]
    return [pattern + step for pattern in distinct for step in (-1, 0, 1)]
