"""The flags that arith ops carry."""

from dataclasses import replace

from xdsl.dialects.arith import IntegerOverflowAttr
from xdsl.dialects.builtin import UnitAttr, i32

from vecdialect.definition.properties import UNIT, PropertyKind, keyword_enum, stripped

OVERFLOW = stripped(IntegerOverflowAttr, "Integer overflow arith flags")
NO_OVERFLOW = IntegerOverflowAttr("none")
OVERFLOW_SYNTAX = "(? overflow$overflow_flags?)"

PRESENT = UnitAttr()
KEYWORD = PropertyKind[UnitAttr](UNIT.summary, UNIT.holds, lambda _: PRESENT, lambda _printer, _unit: "")
"""A flag that the keyword before it in the format spells."""

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
ROUNDING = replace(keyword_enum("Floating point rounding mode", ROUNDING_MODES, i32), opening=ROUNDING_MODES)
