"""The forms in which semantics can ask for an operand, by annotating a parameter."""

from collections.abc import Callable, Sequence
from operator import attrgetter, methodcaller
from typing import Annotated, Any, TypeAlias

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.types import Shape
from vecdialect.semantics.core.scalars import Array, dtype_of, signed, unsigned
from vecdialect.semantics.core.symbolic import ub_if
from vecdialect.semantics.core.values import Lanes

Convert: TypeAlias = Callable[[Any], Any]
Form: TypeAlias = Callable[[Attribute], Convert]
"""Gives the conversion for an operand of that element type."""

data_of: Convert = attrgetter("data")


def defined(lanes: Lanes, role: str) -> Array:
    if lanes.poison is not None:
        ub_if(lanes.poison, "{} is poison", role)
    return lanes.data


def numbers_of(values: Sequence[Lanes]) -> Shape:
    if len(values) == 1:  # the commonest case, at half the cost
        return (values[0].number(),)
    return tuple([lanes.number() for lanes in values])


def _signed(element: Attribute) -> Convert:
    return data_of if dtype_of(element).kind == "i" else lambda lanes: signed(lanes.data, element)


def _unsigned(element: Attribute) -> Convert:
    return lambda lanes: unsigned(lanes.data, element)


def _double(_: Attribute) -> Convert:
    return lambda lanes: lanes.data.astype(np.float64, copy=False)


def _divisor(form: Form) -> Form:
    def checked(element: Attribute) -> Convert:
        convert = form(element)

        def nonzero(lanes: Lanes) -> Array:
            ub_if(defined(lanes, "the divisor") == 0, "division by zero")
            return convert(lanes)

        return nonzero

    return checked


def _always(convert: Convert) -> Form:
    return lambda _: convert


def _mask(lanes: Lanes) -> Array:
    return defined(lanes, "a lane of the mask")


Signed: TypeAlias = Annotated[Array, _signed]
Unsigned: TypeAlias = Annotated[Array, _unsigned]
Double: TypeAlias = Annotated[Array, _double]

# For these, poison is undefined behaviour.
SignedDivisor: TypeAlias = Annotated[Array, _divisor(_signed)]
UnsignedDivisor: TypeAlias = Annotated[Array, _divisor(_unsigned)]
Subscript: TypeAlias = Annotated[int, _always(methodcaller("number"))]
Subscripts: TypeAlias = Annotated[Shape, _always(numbers_of)]
Mask: TypeAlias = Annotated[Array, _always(_mask)]
