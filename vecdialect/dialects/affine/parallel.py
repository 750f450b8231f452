"""The nest of loops whose iterations may run in any order."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from xdsl.dialects import affine as stock
from xdsl.dialects.builtin import TensorType, i32, i64
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import RecursivelySpeculatable, RecursiveMemoryEffect

from vecdialect.definition.bodies import (
    Body,
    check_edge,
    checked_terminator,
    read_arrow_types,
    region_of,
)
from vecdialect.definition.constraints import AN_INDEX
from vecdialect.definition.fields import prop, region, variadic_operand, variadic_result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import AFFINE_MAP, I64_LIST, PropertyKind, array_of, keyword_enum
from vecdialect.definition.state import State
from vecdialect.definition.traits import Arithmetic, Loop
from vecdialect.dialects.affine.loops import Bound, YieldOp
from vecdialect.dialects.affine.maps import InlineMap, input_count, map_attr, write_results
from vecdialect.dialects.affine.scopes import check_roles
from vecdialect.ir.constants import DenseConstant, array_attr, i64_list, int_attr, ints
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import INDEX, element_of, is_float, is_integer, lane_count
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference

T = TypeVar("T")

REDUCTIONS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)

_REDUCTION = keyword_enum("a reduction", REDUCTIONS)
_GROUPS = PropertyKind[DenseConstant](
    "32-bit signless integer elements attribute",
    lambda attribute: isinstance(attribute, DenseConstant) and element_of(attribute.type) == i32,
)


def _groups(sizes: Sequence[int]) -> DenseConstant:
    return DenseConstant.from_bits(TensorType(i32, [len(sizes)]), sizes)


def grouped(results: Sequence[T], groups: DenseConstant) -> list[Sequence[T]]:
    """The results of a bound map, loop by loop."""
    return [results[start:end] for start, end in pairwise(accumulate(groups.bits(), initial=0))]


def _read_bounds(reader: Reader, state: State, side: str, keyword: str) -> list[Reference]:
    inline = InlineMap(reader)

    def read_group() -> int:
        inline.forget_roles()
        if reader.accept_keyword(keyword):
            return len(reader.bracketed("()", inline.read_result))
        inline.read_result()
        return 1

    state.properties[f"{side}BoundsGroups"] = _groups(reader.bracketed("()", read_group))
    state.properties[f"{side}BoundsMap"], operands = inline.finish()
    return operands


def _write_bounds(printer: Printer, bound: Bound, groups: DenseConstant, keyword: str) -> str:
    loops = grouped(write_results(printer, *bound), groups)
    return ", ".join([group[0] if len(group) == 1 else f"{keyword}({', '.join(group)})" for group in loops])


class ParallelOp(Op, stock.ParallelOp):
    name = "affine.parallel"
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable(), Arithmetic(), Loop())

    map_operands = variadic_operand(AN_INDEX)
    reductions = prop(array_of(_REDUCTION, "Reduction ops"))
    lowerBoundsMap = prop(AFFINE_MAP)
    lowerBoundsGroups = prop(_GROUPS)
    upperBoundsMap = prop(AFFINE_MAP)
    upperBoundsGroups = prop(_GROUPS)
    steps = prop(I64_LIST)
    res = variadic_result()
    body = region(single_block=True)

    def __init__(
        self,
        lower: Bound,
        upper: Bound,
        steps: Sequence[int],
        reductions: Sequence[tuple[str, Attribute]] = (),
        body: Body | None = None,
        groups: tuple[Sequence[int], Sequence[int]] | None = None,
    ) -> None:
        """`groups` says how many results of each bound belong to each loop, if not one."""
        lower_groups, upper_groups = groups or ([1] * len(steps), [1] * len(steps))
        super().__init__(
            map_operands=[*lower.operands, *upper.operands],
            reductions=array_attr(int_attr(REDUCTIONS.index(kind), i64) for kind, _ in reductions),
            lowerBoundsMap=map_attr(lower.map),
            lowerBoundsGroups=_groups(lower_groups),
            upperBoundsMap=map_attr(upper.map),
            upperBoundsGroups=_groups(upper_groups),
            steps=i64_list(steps),
            res=[type for _, type in reductions],
            body=region_of(body, [INDEX] * len(steps)),
        )

    @property
    def lower(self) -> Bound:
        return Bound(self.lowerBoundsMap.data, self.map_operands[: input_count(self.lowerBoundsMap.data)])

    @property
    def upper(self) -> Bound:
        return Bound(self.upperBoundsMap.data, self.map_operands[input_count(self.lowerBoundsMap.data) :])

    @property
    def reduction_kinds(self) -> list[str]:
        return [REDUCTIONS[kind] for kind in ints(self.reductions)]

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        counters = [Argument(name, INDEX) for name in reader.bracketed("()", reader.new_name)]
        reader.expect("=")
        lower = _read_bounds(reader, state, "lower", "max")
        reader.expect_keyword("to")
        state.operands["map_operands"] = lower + _read_bounds(reader, state, "upper", "min")
        steps = (
            reader.bracketed("()", reader.integer) if reader.accept_keyword("step") else [1] * len(counters)
        )
        kinds = (
            reader.bracketed("()", lambda: _REDUCTION.read(reader)) if reader.accept_keyword("reduce") else []
        )
        state.properties |= {"steps": i64_list(steps), "reductions": array_attr(kinds)}
        state.types["res"] = read_arrow_types(reader)
        state.regions.append(reader.body(counters, YieldOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        lower = _write_bounds(printer, self.lower, self.lowerBoundsGroups, "max")
        upper = _write_bounds(printer, self.upper, self.upperBoundsGroups, "min")
        text = f" ({printer.values(self.body.block.args)}) = ({lower}) to ({upper})"
        if set(steps := ints(self.steps)) - {1}:
            text += f" step ({', '.join(map(str, steps))})"
        if self.results:
            kinds = ", ".join([f'"{kind}"' for kind in self.reduction_kinds])
            text += f" reduce ({kinds}) -> ({printer.types_of(self.results)})"
        text += f" {printer.region(self.body, entry_arguments=False, terminators=bool(self.results))}"
        return text + printer.dictionary(self.attributes)

    def check(self) -> None:
        rank = len(self.steps)
        if [argument.type for argument in self.body.block.args] != [INDEX] * rank:
            raise self.error("expects an index argument for each step")
        sides = ("lower", self.lower, self.lowerBoundsGroups), ("upper", self.upper, self.upperBoundsGroups)
        for side, (map, operands), groups in sides:
            if (
                lane_count(groups.type) != rank
                or 0 in groups.bits()
                or sum(groups.bits()) != len(map.results)
            ):
                raise self.error(f"expected one {side} bound, or one group of them, for each loop")
            if len(operands) != input_count(map):
                raise self.error(f"expected as many {side} bound operands as its map has inputs")
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        for kind, value in zip(self.reduction_kinds, self.results):
            if kind != "assign" and not (is_float if kind.endswith("f") else is_integer)(value.type):
                raise self.error("result type cannot match reduction attribute")
        last = checked_terminator(self, self.body, YieldOp.name)
        check_edge(self, "from Operation affine.yield to parent", last.operands, self.results)

    def check_in_context(self, symbols: Symbols) -> None:
        check_roles(self, *self.lower)
        check_roles(self, *self.upper)
