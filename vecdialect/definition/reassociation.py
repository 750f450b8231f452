"""Ops that split dimensions into groups, or merge each group into one."""

import math
from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.mixed import join_mixed, read_mixed, write_mixed
from vecdialect.definition.properties import I64_ARRAY, I64_LIST, array_of
from vecdialect.definition.shaped import Named
from vecdialect.definition.slicing import Index
from vecdialect.definition.state import State
from vecdialect.definition.traits import moves
from vecdialect.ir.constants import array_attr, i64_array, i64_list, ints
from vecdialect.ir.layouts import saturated
from vecdialect.ir.types import DYNAMIC, Shape, per_attribute, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Groups = Sequence[Sequence[int]]
"""For each dimension of the collapsed shape, the dimensions of the expanded shape that make it up."""


def groups_attr(groups: Groups) -> ArrayAttr[ArrayAttr[IntegerAttr]]:
    return array_attr(map(i64_list, groups))


@per_attribute
def _groups_in(reassociation: Attribute) -> Groups:
    return tuple(map(ints, cast(ArrayAttr, reassociation).data))


def collapsed_shape(expanded: Shape, groups: Groups) -> Shape:
    sizes = ([expanded[dim] for dim in group] for group in groups)
    return tuple(DYNAMIC if DYNAMIC in group else saturated(math.prod(group)) for group in sizes)


class ReassociativeReshape(Named):
    traits = traits_def(Pure(), moves("src"))

    src = operand()
    reassociation = prop(array_of(I64_LIST, "Array of 64-bit integer array attributes"))
    result = result()

    @property
    def groups(self) -> Groups:
        return _groups_in(self.reassociation)

    def check_groups(self, collapsed: Shape, expanded: Shape) -> None:
        groups = self.groups
        if len(groups) != len(collapsed):
            found = f"found {len(groups)}, expected {len(collapsed)}"
            raise self.error(f"invalid number of reassociation groups: {found}")
        listed = [dim for group in groups for dim in group]
        if listed != list(range(len(listed))):
            raise self.error("reassociation indices must be contiguous")
        if len(listed) > len(expanded):
            raise self.error(f"reassociation index {len(expanded)} is out of bounds")
        if groups and len(listed) < len(expanded):
            count = f"number of reassociation indices ({len(listed)})"
            raise self.error(f"expanded rank ({len(expanded)}) inconsistent with {count}")
        for dim, (size, product) in enumerate(zip(collapsed, collapsed_shape(expanded, groups))):
            if (size == DYNAMIC) != (product == DYNAMIC):
                raise self.error(
                    f"collapsed dim ({dim}) must be dynamic if and only if reassociation group is dynamic"
                )
            if size != product:
                raise self.error(
                    f"collapsed dim size ({size}) must equal reassociation group size ({product})"
                )


class Collapse(ReassociativeReshape):
    format = "$src $reassociation attr-dict : type($src) into type($result)"

    def check(self) -> None:
        expanded, collapsed = shape_of(self.src.type), shape_of(self.result.type)
        if len(expanded) < len(collapsed):
            ranks = f"source rank {len(expanded)} and result rank {len(collapsed)}"
            raise self.error(f"has {ranks}. This is not a collapse")
        self.check_groups(collapsed, expanded)


class Expand(ReassociativeReshape):
    """The operands after `src` give the dynamic entries of `static_output_shape`."""

    format = "$src $reassociation custom<output_shape> attr-dict : type($src) into type($result)"
    shown_by_hand = ("static_output_shape",)

    static_output_shape = prop(I64_ARRAY)

    @property
    def static_shape(self) -> Shape:
        return ints(self.static_output_shape)

    @property
    def output_sizes(self) -> list[Index]:
        return join_mixed(ints(self.static_output_shape), self.operands[1:])

    @classmethod
    def read_output_shape(cls, reader: Reader, state: State) -> None:
        if reader.accept_keyword("output_shape"):
            state.operands[cls.layout.operands.fields[1].name], static = read_mixed(reader)
            state.properties["static_output_shape"] = i64_array(static)

    def write_output_shape(self, printer: Printer) -> str:
        return f"output_shape {write_mixed(printer, ints(self.static_output_shape), self.operands[1:])}"

    def normalize(self) -> None:
        """Before 2024 the op had no output shape."""
        if "static_output_shape" not in self.properties and len(self.results) == 1:
            self.properties["static_output_shape"] = i64_array(shape_of(self.result.type))

    def check(self) -> None:
        collapsed, expanded = shape_of(self.src.type), shape_of(self.result.type)
        static, given = ints(self.static_output_shape), len(self.operands) - 1
        if len(expanded) < len(collapsed):
            ranks = f"source rank {len(collapsed)} and result rank {len(expanded)}"
            raise self.error(f"has {ranks}. This is not an expansion")
        self.check_groups(collapsed, expanded)
        if len(static) != len(expanded):
            raise self.error(
                f"expected number of static shape bounds to be equal to the output rank ({len(expanded)}) "
                f"but found {len(static)} inputs instead"
            )
        if static.count(DYNAMIC) != given:
            raise self.error(
                "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape "
                f"has {static.count(DYNAMIC)} dynamic dims while output_shape has {given} values"
            )
