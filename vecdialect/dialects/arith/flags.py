"""The flags that arith ops carry."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from xdsl.dialects.arith import IntegerOverflowAttr
from xdsl.dialects.builtin import UnitAttr, i32
from xdsl.dialects.utils import BitEnumAttribute, FastMathFlag
from xdsl.ir import Attribute, Operation

from vecdialect.definition.properties import UNIT, PropertyKind, keyword_enum, stripped

OVERFLOW = stripped(IntegerOverflowAttr, "Integer overflow arith flags")
NO_OVERFLOW = IntegerOverflowAttr("none")
OVERFLOW_SYNTAX = "(? overflow$overflow_flags?)"

PRESENT = UnitAttr()
KEYWORD = PropertyKind[UnitAttr](UNIT.summary, UNIT.holds, lambda _: PRESENT, lambda _printer, _unit: "")
"""A flag that the keyword before it in the format stands for."""

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
ROUNDING = replace(keyword_enum("Floating point rounding mode", ROUNDING_MODES, i32), opening=ROUNDING_MODES)


def _shared(found: Sequence[Attribute | None]) -> frozenset[Any]:
    attributes = cast("Sequence[BitEnumAttribute[Any] | None]", found)
    first, *rest = (frozenset[Any](() if flags is None else flags.data) for flags in attributes)
    return first.intersection(*rest)


def fastmath_of(*ops: Operation) -> frozenset[FastMathFlag]:
    """The fast-math flags that all of `ops` carry. The llvm dialect has its own name for them."""
    return _shared([op.properties.get("fastmath") or op.properties.get("fastmathFlags") for op in ops])


def common_overflow(*ops: Operation) -> IntegerOverflowAttr:
    """The overflow flags that all of `ops` carry."""
    shared = _shared([op.properties.get("overflowFlags") for op in ops])
    return IntegerOverflowAttr(shared) if shared else NO_OVERFLOW
