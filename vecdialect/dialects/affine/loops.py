"""The loop and the conditional."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects import affine as stock
from xdsl.dialects.builtin import AffineMapAttr, AffineSetAttr, IntegerAttr
from xdsl.ir import Attribute, BlockArgument, Region, SSAValue
from xdsl.ir.affine import AffineMap, AffineSet, AffineSymExpr
from xdsl.irdl import traits_def
from xdsl.traits import Pure, RecursivelySpeculatable, RecursiveMemoryEffect

from vecdialect.definition.bodies import (
    Body,
    check_branches,
    check_carried,
    read_arrow_types,
    read_branches,
    read_carried,
    region_of,
    write_arrow_types,
    write_branches,
    write_carried,
)
from vecdialect.definition.constraints import AN_INDEX
from vecdialect.definition.fields import prop, region, variadic_operand, variadic_result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import AFFINE_MAP, PropertyKind, instance_of, is_integer_of
from vecdialect.definition.state import State
from vecdialect.definition.traits import AllocationScope, Loop, PassesValuesOn, RunsOnce
from vecdialect.dialects.affine.maps import input_count, map_attr, read_inputs, read_map, write_inputs
from vecdialect.dialects.affine.scopes import check_roles
from vecdialect.ir.affine import constant_of
from vecdialect.ir.constants import int_attr
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import INDEX, is_index
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference

_ONE_SYMBOL = AffineMap(0, 1, (AffineSymExpr(0),))


class YieldOp(Op, stock.YieldOp):
    name = "affine.yield"
    format = "attr-dict(? $arguments : type($arguments)?)"
    parents = ("affine.for", "affine.if", "affine.parallel")
    traits = traits_def(Pure())

    arguments = variadic_operand()

    def __init__(self, *arguments: ValueLike) -> None:
        super().__init__(arguments=arguments)


class Bound(NamedTuple):
    """The largest result of a map for a lower bound, and the smallest for an upper bound."""

    map: AffineMap
    operands: Sequence[SSAValue] = ()

    @staticmethod
    def of(bound: "int | SSAValue | Bound") -> "Bound":
        if isinstance(bound, Bound):
            return bound
        return Bound(AffineMap.constant_map(bound)) if isinstance(bound, int) else Bound(_ONE_SYMBOL, [bound])

    @property
    def constant(self) -> int | None:
        return constant_of(self.map.results[0]) if len(self.map.results) == 1 else None


def _read_bound(reader: Reader, keyword: str) -> tuple[AffineMapAttr, list[Reference]]:
    several = reader.accept_keyword(keyword)
    if (symbol := reader.optional_operand()) is not None:
        return map_attr(_ONE_SYMBOL), [symbol]
    if not reader.at("#") and reader.peek_identifier() is None:
        return map_attr(AffineMap.constant_map(reader.integer())), []
    start, map = reader.pos, read_map(reader)
    if len(map.data.results) > 1 and not several:
        reader.error(f"loop bound affine map with multiple results requires '{keyword}' prefix", start)
    return map, read_inputs(reader, map.data)


def _write_bound(printer: Printer, map: AffineMapAttr, operands: Sequence[SSAValue], keyword: str) -> str:
    if not operands and (constant := Bound(map.data).constant) is not None:
        return str(constant)
    if map.data == _ONE_SYMBOL:
        return printer.value(operands[0])
    prefix = "" if len(map.data.results) == 1 else f"{keyword} "
    return prefix + printer.attribute(map) + write_inputs(printer, map.data, operands)


class ForOp(Op, stock.ForOp):
    name = "affine.for"
    traits = traits_def(RecursiveMemoryEffect(), Loop(), PassesValuesOn(), AllocationScope())

    lowerBoundOperands = variadic_operand(AN_INDEX)
    upperBoundOperands = variadic_operand(AN_INDEX)
    inits = variadic_operand()
    lowerBoundMap = prop(AFFINE_MAP)
    upperBoundMap = prop(AFFINE_MAP)
    step = prop(PropertyKind[IntegerAttr]("index attribute", lambda step: is_integer_of(step, INDEX)))
    res = variadic_result()
    body = region(single_block=True)

    def __init__(
        self,
        lower: int | SSAValue | Bound,
        upper: int | SSAValue | Bound,
        step: int = 1,
        inits: Sequence[ValueLike] = (),
        body: Body | None = None,
    ) -> None:
        """With no `body`, the loop gets a block that has its arguments and no ops."""
        lower, upper, types = Bound.of(lower), Bound.of(upper), [value_of(value).type for value in inits]
        super().__init__(
            lowerBoundOperands=lower.operands,
            upperBoundOperands=upper.operands,
            inits=inits,
            lowerBoundMap=map_attr(lower.map),
            upperBoundMap=map_attr(upper.map),
            step=int_attr(step, INDEX),
            res=types,
            body=region_of(body, [INDEX, *types]),
        )

    @property
    def lower(self) -> Bound:
        return Bound(self.lowerBoundMap.data, self.lowerBoundOperands)

    @property
    def upper(self) -> Bound:
        return Bound(self.upperBoundMap.data, self.upperBoundOperands)

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.block.args[0]

    @property
    def carried(self) -> tuple[BlockArgument, ...]:
        """The block arguments that start as `inits`."""
        return self.body.block.args[1:]

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        counter, properties, operands = Argument(reader.new_name(), INDEX), state.properties, state.operands
        reader.expect("=")
        properties["lowerBoundMap"], operands["lowerBoundOperands"] = _read_bound(reader, "max")
        reader.expect_keyword("to")
        properties["upperBoundMap"], operands["upperBoundOperands"] = _read_bound(reader, "min")
        start, step = reader.pos, reader.integer() if reader.accept_keyword("step") else 1
        if step < 0:
            reader.error("expected step to be representable as a positive signed integer", start)
        properties["step"] = int_attr(step, INDEX)
        carried, operands["inits"], types = read_carried(reader, "iter_args")
        state.types = {"inits": types, "res": types}
        state.regions.append(reader.body([counter, *carried], YieldOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        lower = _write_bound(printer, self.lowerBoundMap, self.lowerBoundOperands, "max")
        upper = _write_bound(printer, self.upperBoundMap, self.upperBoundOperands, "min")
        text = f" {printer.value(self.induction_variable)} = {lower} to {upper}"
        if (step := self.step.value.data) != 1:
            text += f" step {step}"
        text += write_carried(printer, "iter_args", self.carried, self.inits)
        text += f" {printer.region(self.body, entry_arguments=False, terminators=bool(self.results))}"
        return text + printer.dictionary(self.attributes)

    def check(self) -> None:
        if not self.body.block.args or not is_index(self.induction_variable.type):
            raise self.error("expected body to have a single index argument for the induction variable")
        for side, (map, operands) in (("lower", self.lower), ("upper", self.upper)):
            if not map.results:
                raise self.error(f"expected {side} bound map to have at least one result")
            if len(operands) != input_count(map):
                raise self.error(f"expected as many {side} bound operands as its map has inputs")
        check_carried(self, self.inits, self.body, YieldOp.name)

    def check_in_context(self, symbols: Symbols) -> None:
        check_roles(self, *self.lower)
        check_roles(self, *self.upper)


class IfOp(Op, stock.IfOp):
    name = "affine.if"
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable(), RunsOnce(), PassesValuesOn())

    args = variadic_operand(AN_INDEX)
    condition = prop(instance_of(AffineSetAttr, "IntegerSet attribute"))
    res = variadic_result()
    then_region = region(single_block=True)
    else_region = region()

    def __init__(
        self,
        condition: AffineSet,
        args: Sequence[ValueLike],
        result_types: Sequence[Attribute] = (),
        then_region: Body | None = None,
        else_region: Body | None = None,
    ) -> None:
        """A region that is not given gets an empty block, but an op without results then has no `else`."""
        super().__init__(
            condition=AffineSetAttr(condition),
            args=args,
            res=result_types,
            then_region=region_of(then_region),
            else_region=Region() if else_region is None and not result_types else region_of(else_region),
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        start, condition = reader.pos, reader.attribute()
        if not isinstance(condition, AffineSetAttr):
            reader.error("expected an integer set", start)
        state.properties["condition"] = condition
        state.operands["args"] = read_inputs(reader, condition.data)
        state.types["res"] = read_arrow_types(reader)
        state.regions = read_branches(reader, YieldOp)
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        text = f" {printer.attribute(self.condition)}{write_inputs(printer, self.condition.data, self.args)}"
        text += f"{write_arrow_types(printer, self.results)} {write_branches(printer, self)}"
        return text + printer.dictionary(self.attributes)

    def check(self) -> None:
        if len(self.args) != input_count(self.condition.data):
            raise self.error("operand count and condition integer set dimension and symbol count must match")
        if self.results and self.else_region.first_block is None:
            raise self.error("must have an else block if defining values")
        check_branches(self, YieldOp.name)

    def check_in_context(self, symbols: Symbols) -> None:
        check_roles(self, self.condition.data, self.args)
