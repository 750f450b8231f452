"""Describes the inputs on which two functions differ."""

from collections.abc import Iterator, Sequence
from typing import cast

from xdsl.ir import Attribute

from vecdialect.execution.checking.assumptions import INDEX_LIMIT, Assumption
from vecdialect.execution.checking.generation import allocation_of, start_of
from vecdialect.execution.checking.report import show
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, is_index, shape_of
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.values import Lanes, scalar_of


def broken_by(values: Sequence[RuntimeValue], types: Sequence[Attribute]) -> Assumption:
    """The assumptions that would leave these inputs out."""
    broken = Assumption.NONE
    for number, (value, type) in enumerate(zip(values, types)):
        held = contents(value)
        if held.poisoned().any():
            broken |= Assumption.NO_POISON
        if overlap(number, values):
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


def described(value: RuntimeValue, type: Attribute) -> str:
    text = show(contents(value), scalar_of(type))
    if isinstance(value, MemRef) and not has_identity_layout(type):
        return f"{text} with strides {list(value.strides)} and offset {value.offset}"
    return text


def overlap(number: int, values: Sequence[RuntimeValue]) -> str:
    own = values[number]
    for position, other in enumerate(values[:number]):
        if (
            isinstance(own, MemRef | Pointer)
            and isinstance(other, MemRef | Pointer)
            and allocation_of(own) is allocation_of(other)
        ):
            return f", in the memory of %arg{position} from its element {start_of(own) - start_of(other)}"
    return ""
