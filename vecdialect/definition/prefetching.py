"""The hints that a prefetch gives the cache."""

from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.irdl import traits_def
from xdsl.traits import MemoryWriteEffect

from vecdialect.definition.fields import prop
from vecdialect.definition.op import Op
from vecdialect.definition.properties import BOOL, PropertyKind, is_integer_of, keyword_enum
from vecdialect.ir.constants import FALSE, TRUE, bits_of, int_attr

_LOCALITY = PropertyKind[IntegerAttr](
    "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3",
    lambda attribute: is_integer_of(attribute, i32) and bits_of(attribute) <= 3,
    lambda reader: reader.attribute(i32),
    lambda _, attribute: str(bits_of(attribute)),
)


def _either(false: str, true: str) -> PropertyKind[IntegerAttr]:
    """A Boolean that is written as one of two keywords."""
    keyword = keyword_enum("", (false, true))
    return PropertyKind(
        BOOL.summary,
        BOOL.holds,
        lambda reader: TRUE if bits_of(keyword.read(reader)) else FALSE,
        lambda _, attribute: true if bits_of(attribute) else false,
    )


class Prefetch(Op):
    # Nothing uses a prefetch, so only an effect keeps it from being dropped.
    traits = traits_def(MemoryWriteEffect())

    is_write = prop(_either("read", "write"), key="isWrite")
    locality = prop(_LOCALITY, key="localityHint")
    is_data = prop(_either("instr", "data"), key="isDataCache")


def prefetch_hints(locality: int, is_write: bool, is_data: bool) -> dict[str, IntegerAttr]:
    return {
        "locality": int_attr(locality, i32),
        "is_write": TRUE if is_write else FALSE,
        "is_data": TRUE if is_data else FALSE,
    }
