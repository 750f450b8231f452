"""The memref types that ops take and give."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import MemRefLayoutAttr, MemRefType, NoneAttr
from xdsl.ir import Attribute

from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.op import Op
from vecdialect.definition.shaped import is_any_memref, plain_error, quoted
from vecdialect.ir.layouts import Strided, strides_and_offset
from vecdialect.ir.types import element_of

ANY_MEMREF = TypeConstraint[Attribute]("ranked or unranked memref of any type values", is_any_memref)
STRIDED_MEMREF = TypeConstraint[MemRefType](
    "strided memref of any type values", lambda type: strides_and_offset(type) is not None
)


def space_of(memref: Attribute) -> Attribute:
    """The memory space of a ranked or unranked memref."""
    return cast(MemRefType, memref).memory_space


def strided(memref: Attribute) -> Strided:
    """The strides and offset of a memref that is known to have them."""
    found = strides_and_offset(memref)
    assert found is not None
    return found


def memref_like(
    model: Attribute, shape: Sequence[int], layout: MemRefLayoutAttr | NoneAttr | None = None
) -> MemRefType:
    """A memref with the element type and memory space of `model`."""
    return MemRefType(element_of(model), shape, NoneAttr() if layout is None else layout, space_of(model))


def check_same_space(op: Op, source: Attribute, result: Attribute, roles: tuple[str, str]) -> None:
    if space_of(source) != space_of(result):
        raise _different(op, "memory spaces", source, result, roles)


def check_same_element(op: Op, source: Attribute, result: Attribute, roles: tuple[str, str]) -> None:
    if element_of(source) != element_of(result):
        raise _different(op, "element types", source, result, roles)


def _different(op: Op, what: str, source: Attribute, result: Attribute, roles: tuple[str, str]) -> Exception:
    types = f"{roles[0]} type {quoted(source)} and {roles[1]} memref type {quoted(result)}"
    return plain_error(op, f"different {what} specified for {types}")
