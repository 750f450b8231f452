"""Element types: which of them vectors can hold, and the casts between memory and a sum."""

from dataclasses import dataclass
from itertools import pairwise

from xdsl.dialects.builtin import bf16, f16, f32, f64, i8, i16
from xdsl.ir import Attribute, SSAValue

from vecdialect.dialects.arith.casts import cast_between
from vecdialect.ir.types import bit_width, element_of, is_index, is_signless, with_element
from vecdialect.rewriting.builder import Builder


def fills_lanes(element: Attribute) -> bool:
    """Whether processors have vectors of `element`, laid out as memory is."""
    if is_signless(element):
        return bit_width(element) in (8, 16, 32, 64)
    return is_index(element) or element in (f16, bf16, f32, f64)


def summed_as(element: Attribute) -> Attribute:
    """The type that sums are kept in, since few processors multiply vectors of the narrowest types.

    A half-precision sum is rounded once, at the end. An i8 sum wraps to the same value either way.
    """
    return f32 if element in (f16, bf16) else i16 if element == i8 else element


@dataclass(frozen=True)
class Conversion:
    types: tuple[Attribute, ...]
    """The types that an element passes through, from memory to the sum."""
    unsigned: bool = False

    @staticmethod
    def through(*types: Attribute, unsigned: bool = False) -> "Conversion | None":
        """None if some step has no cast."""
        steps = (types[0], *(after for before, after in pairwise(types) if before != after))
        return Conversion(steps, unsigned) if all(cast_between(*step) for step in pairwise(steps)) else None

    def loaded(self, b: Builder, value: SSAValue) -> SSAValue:
        return self._convert(b, value, self.types[1:])

    def stored(self, b: Builder, value: SSAValue) -> SSAValue:
        return self._convert(b, value, self.types[-2::-1])

    def _convert(self, b: Builder, value: SSAValue, elements: tuple[Attribute, ...]) -> SSAValue:
        for element in elements:
            cast = cast_between(element_of(value.type), element, unsigned=self.unsigned)
            assert cast is not None
            value = b.pure(cast, value, with_element(value.type, element))
        return value
