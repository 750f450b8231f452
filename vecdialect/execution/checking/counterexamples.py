"""Describes the inputs on which two functions differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.assumptions import INDEX_LIMIT, Assumption
from vecdialect.execution.checking.generation import allocation_of, start_of
from vecdialect.execution.checking.inputs import Inputs, Trial
from vecdialect.execution.checking.outcomes import Outcome
from vecdialect.execution.checking.report import show
from vecdialect.execution.checking.verdicts import Counterexample, Finding, Verdict
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, is_index, shape_of
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, scalar_of
from vecdialect.text.attribute_printer import printed


class Difference(NamedTuple):
    text: str
    before: Outcome
    after: Outcome | None
    """None if it has undefined behaviour."""


def refutation(
    inputs: Inputs, trial: Trial, values: Sequence[RuntimeValue], difference: Difference
) -> Finding:
    globals = inputs.globals(trial)
    lines = [f"vscale = {trial.vscale}"] if inputs.is_scalable else []
    for number, (value, type, declared) in enumerate(zip(values, inputs.types, inputs.declared)):
        lines.append(
            f"%arg{number} = {_described(value, type)} : {printed(declared)}{_overlap(number, values)}"
        )
    lines += [f"@{name} = {_described(held, inputs.variables[name].type)}" for name, held in globals.items()]
    given = "".join(f"\n  {line}" for line in lines)
    types = [*inputs.types, *(inputs.variables[name].type for name in globals)]
    counterexample = Counterexample(
        tuple(_array(contents(value)) for value in values),
        {name: _array(contents(held)) for name, held in globals.items()},
        trial.vscale,
        _arrays(difference.before),
        difference.after and _arrays(difference.after),
    )
    text = f"{difference.text}\ngiven{given}" if lines else difference.text
    return Finding(Verdict.DIFFERENT, text, broken_by([*values, *globals.values()], types), counterexample)


def _array(lanes: Lanes) -> Array:
    return (
        np.ma.MaskedArray(lanes.data, np.array(lanes.poison))
        if lanes.has_poison()
        else np.asarray(lanes.data)
    )


def _arrays(outcome: Outcome) -> dict[str, Array]:
    observations = (*outcome.results, *outcome.memory, *(last for _, last in outcome.globals.values()))
    return {seen.what: _array(seen.value) for seen in observations if isinstance(seen.value, Lanes)}


def broken_by(values: Sequence[RuntimeValue], types: Sequence[Attribute]) -> Assumption:
    """The assumptions that would leave these inputs out."""
    broken = Assumption.NONE
    for number, (value, type) in enumerate(zip(values, types)):
        held = contents(value)
        if held.poisoned().any():
            broken |= Assumption.NO_POISON
        if _overlap(number, values):
            broken |= Assumption.NO_ALIAS
        if not all(0 <= index < INDEX_LIMIT for index in _indices(held, type)):
            broken |= Assumption.IN_RANGE
    return broken


def _indices(held: Lanes, type: Attribute) -> Iterator[int]:
    if is_index(type):
        yield int(held.data)
    yield from (size for size, declared in zip(held.data.shape, shape_of(type)) if declared == DYNAMIC)


def contents(value: RuntimeValue) -> Lanes:
    if isinstance(value, MemRef):
        return Lanes(value.data, value.poison)
    return Lanes(value.buffer.data, value.buffer.poison) if isinstance(value, Pointer) else cast(Lanes, value)


def _described(value: RuntimeValue, type: Attribute) -> str:
    text = show(contents(value), scalar_of(type))
    if DYNAMIC in shape_of(type) and "..." in text:
        text += f" of shape {list(contents(value).shape)}"
    if isinstance(value, MemRef) and not has_identity_layout(type):
        return f"{text} with strides {list(value.strides)} and offset {value.offset}"
    return text


def _overlap(number: int, values: Sequence[RuntimeValue]) -> str:
    own = values[number]
    for position, other in enumerate(values[:number]):
        if (
            isinstance(own, MemRef | Pointer)
            and isinstance(other, MemRef | Pointer)
            and allocation_of(own) is allocation_of(other)
        ):
            return f", in the memory of %arg{position} from its element {start_of(own) - start_of(other)}"
    return ""
