"""The ops that run one of their regions, once."""

from collections.abc import Sequence

from xdsl.dialects import scf as stock
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Region
from xdsl.irdl import traits_def
from xdsl.traits import Pure, RecursivelySpeculatable, RecursiveMemoryEffect

from vecdialect.definition.bodies import (
    Body,
    check_branches,
    check_edge,
    read_arrow_types,
    read_branches,
    region_of,
    write_arrow_types,
    write_branches,
)
from vecdialect.definition.constraints import A_BOOL, AN_INDEX
from vecdialect.definition.fields import (
    operand,
    optional_prop,
    prop,
    region,
    variadic_operand,
    variadic_region,
    variadic_result,
)
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import I64_ARRAY, UNIT
from vecdialect.definition.state import State
from vecdialect.definition.traits import PassesValuesOn, RunsOnce
from vecdialect.ir.constants import i64_array, ints
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


class YieldOp(Op, stock.YieldOp):
    name = "scf.yield"
    format = "attr-dict(? $arguments : type($arguments)?)"
    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")
    traits = traits_def(Pure())

    arguments = variadic_operand()

    def __init__(self, *arguments: ValueLike) -> None:
        super().__init__(arguments=arguments)


class IfOp(Op, stock.IfOp):
    name = "scf.if"
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable(), RunsOnce(), PassesValuesOn())

    cond = operand(A_BOOL)
    output = variadic_result()
    true_region = region(single_block=True)
    false_region = region()

    def __init__(
        self,
        cond: ValueLike,
        return_types: Sequence[Attribute],
        true_region: Body | None = None,
        false_region: Body | None = None,
    ) -> None:
        """A region that is not given gets an empty block, but an op without results then has no `else`."""
        super().__init__(
            cond=cond,
            output=return_types,
            true_region=region_of(true_region),
            false_region=Region() if false_region is None and not return_types else region_of(false_region),
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        state.operands["cond"] = (reader.operand(),)
        state.types["output"] = read_arrow_types(reader)
        state.regions = read_branches(reader, YieldOp)
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        types = f" -> ({printer.types_of(self.results)})" if self.results else ""
        text = f" {printer.value(self.cond)}{types} {write_branches(printer, self)}"
        return text + printer.dictionary(self.attributes)

    def check(self) -> None:
        if self.results and self.false_region.first_block is None:
            raise self.error("must have an else block if defining values")
        check_branches(self, YieldOp.name)


class IndexSwitchOp(Op, stock.IndexSwitchOp):
    name = "scf.index_switch"
    format = "$arg attr-dict(? -> type($output)?) custom<cases>"
    shown_by_hand = ("cases",)
    traits = traits_def(RecursiveMemoryEffect(), RunsOnce(), PassesValuesOn())

    arg = operand(AN_INDEX)
    cases = prop(I64_ARRAY)
    output = variadic_result()
    default_region = region(single_block=True)
    case_regions = variadic_region(single_block=True)

    def __init__(
        self,
        arg: ValueLike,
        cases: Sequence[int],
        default_region: Body,
        case_regions: Sequence[Body],
        result_types: Sequence[Attribute] = (),
    ) -> None:
        super().__init__(
            arg=arg,
            cases=i64_array(cases),
            output=result_types,
            default_region=region_of(default_region),
            case_regions=[region_of(body) for body in case_regions],
        )

    @staticmethod
    def read_cases(reader: Reader, state: State) -> None:
        cases, regions = list[int](), list[Region]()
        while reader.accept_keyword("case"):
            cases.append(reader.integer())
            regions.append(reader.region())
        reader.expect_keyword("default")
        state.properties["cases"] = i64_array(cases)
        state.regions = [reader.body((), YieldOp), *regions]

    def write_cases(self, printer: Printer) -> str:
        lines = [""]
        for case, body in zip(ints(self.cases), self.case_regions):
            lines.append(f"case {case} {printer.region(body)}")
        lines.append(f"default {printer.region(self.default_region, terminators=bool(self.results))}")
        return printer.newline.join(lines)

    def check(self) -> None:
        cases, seen = ints(self.cases), set[int]()
        if len(cases) != len(self.case_regions):
            raise self.error(f"has {len(self.case_regions)} case regions but {len(cases)} case values")
        for case in cases:
            if case in seen:
                raise self.error(f"has duplicate case value: {case}")
            seen.add(case)
        check_branches(self, YieldOp.name)


class ExecuteRegionOp(Op, stock.ExecuteRegionOp):
    name = "scf.execute_region"
    traits = traits_def(RecursiveMemoryEffect(), RunsOnce(), PassesValuesOn())

    no_inline = optional_prop(UNIT)
    outs = variadic_result()
    region = region()

    def __init__(self, result_types: Sequence[Attribute], region: Body | None = None) -> None:
        super().__init__(outs=result_types, region=region_of(region))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        state.types["outs"] = read_arrow_types(reader)
        if reader.accept_keyword("no_inline"):
            state.properties["no_inline"] = UnitAttr()
        state.regions.append(reader.region())
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        text = write_arrow_types(printer, self.results) + ("" if self.no_inline is None else " no_inline")
        return f"{text} {printer.region(self.region)}{printer.dictionary(self.attributes)}"

    def check(self) -> None:
        if self.region.first_block is None:
            raise self.error("region needs to have at least one block")
        if self.region.first_block.args:
            raise self.error("region cannot have any arguments")
        for block in self.region.blocks:
            if isinstance(last := block.last_op, YieldOp):
                check_edge(self, "from Operation scf.yield to parent", last.arguments, self.results)
