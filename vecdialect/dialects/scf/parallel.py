"""The loops whose iterations may run in any order."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import scf as stock
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr
from xdsl.ir import Attribute, BlockArgument, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import IsTerminator, NoTerminator, Pure, RecursiveMemoryEffect

from vecdialect.definition.bodies import (
    Body,
    checked_terminator,
    read_arrow_types,
    read_carried,
    region_of,
    types_of,
    write_arrow_types,
    write_carried,
)
from vecdialect.definition.constraints import AN_INDEX, TENSOR
from vecdialect.definition.fields import (
    operand,
    optional_prop,
    prop,
    region,
    variadic_operand,
    variadic_region,
    variadic_result,
)
from vecdialect.definition.mixed import join_mixed, read_mixed, split_mixed, write_mixed
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import ATTRIBUTE, I64_ARRAY, array_of
from vecdialect.definition.state import State
from vecdialect.definition.traits import AllocationScope, Loop
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.internals import children_of, defining_op, operands_of
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import DYNAMIC, INDEX, is_index
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument


def _read_counters(reader: Reader) -> list[Argument]:
    return [Argument(name, INDEX) for name in reader.bracketed("()", reader.new_name)]


class ReduceReturnOp(Op, stock.ReduceReturnOp):
    name = "scf.reduce.return"
    format = "$result attr-dict : type($result)"
    parents = ("scf.reduce",)
    traits = traits_def(Pure())

    result = operand()

    def __init__(self, result: ValueLike) -> None:
        super().__init__(result=result)


class ReduceOp(Op, stock.ReduceOp):
    name = "scf.reduce"
    format = "(?($args : type($args))?) custom<reductions> attr-dict"
    parents = ("scf.parallel",)
    traits = traits_def(RecursiveMemoryEffect())

    args = variadic_operand()
    reductions = variadic_region(single_block=True)

    def __init__(self, args: Sequence[ValueLike] = (), regions: Sequence[Body] = ()) -> None:
        super().__init__(args=args, reductions=[region_of(body) for body in regions])

    @staticmethod
    def read_reductions(reader: Reader, state: State) -> None:
        if state.operands:
            state.regions = reader.separated(reader.region)

    def write_reductions(self, printer: Printer) -> str:
        return ", ".join([printer.region(body) for body in self.reductions])

    def check(self) -> None:
        if len(self.reductions) != len(self.args):
            counts = (
                f"{len(self.reductions)} to be the same as number of reduction operands: {len(self.args)}"
            )
            raise self.error(f"expects number of reduction regions: {counts}")
        for index, (value, body) in enumerate(zip(self.args, self.reductions)):
            type = printed(value.type)
            if types_of(body.block.args) != [value.type] * 2:
                raise self.error(
                    f"expected two block arguments with type '{type}' in the {index}-th reduction region"
                )
            if not isinstance(last := body.block.last_op, ReduceReturnOp):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")
            if last.result.type != value.type:
                raise last.error(f"must have type '{type}' (the type of the reduction inputs)")


class ParallelOp(Op, stock.ParallelOp):
    name = "scf.parallel"
    traits = traits_def(RecursiveMemoryEffect(), Loop())

    lowerBound = variadic_operand(AN_INDEX)
    upperBound = variadic_operand(AN_INDEX)
    step = variadic_operand(AN_INDEX)
    initVals = variadic_operand()
    res = variadic_result()
    body = region(single_block=True)

    def __init__(
        self,
        lower_bounds: Sequence[ValueLike],
        upper_bounds: Sequence[ValueLike],
        steps: Sequence[ValueLike],
        body: Body | None = None,
        init_vals: Sequence[ValueLike] = (),
    ) -> None:
        super().__init__(
            lowerBound=lower_bounds,
            upperBound=upper_bounds,
            step=steps,
            initVals=init_vals,
            res=[value_of(value).type for value in init_vals],
            body=region_of(body, [INDEX] * len(steps)),
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        counters = _read_counters(reader)
        reader.expect("=")
        state.operands["lowerBound"] = reader.bracketed("()", reader.operand)
        for keyword, field in (("to", "upperBound"), ("step", "step")):
            reader.expect_keyword(keyword)
            state.operands[field] = reader.bracketed("()", reader.operand)
        if reader.accept_keyword("init"):
            state.operands["initVals"] = reader.bracketed("()", reader.operand)
        state.types["initVals"] = state.types["res"] = read_arrow_types(reader)
        state.regions.append(reader.body(counters, ReduceOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        lists = self.body.block.args, self.lowerBound, self.upperBound, self.step
        text = " ({}) = ({}) to ({}) step ({})".format(*map(printer.values, lists))
        if self.initVals:
            text += f" init ({printer.values(self.initVals)}){write_arrow_types(printer, self.results)}"
        text += f" {printer.region(self.body, entry_arguments=False)}"
        return text + printer.dictionary(self.attributes)

    def check(self) -> None:
        rank, counters = len(self.step), self.body.block.args
        if not rank:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if not len(self.lowerBound) == len(self.upperBound) == rank:
            raise self.error("expects the same number of lower bounds, upper bounds and steps")
        if len(counters) != rank:
            raise self.error(
                f"expects the same number of induction variables: {len(counters)} "
                f"as bound and step values: {rank}"
            )
        if not all(is_index(counter.type) for counter in counters):
            raise self.error("expects arguments for the induction variable to be of index type")
        reduced = operands_of(checked_terminator(self, self.body, ReduceOp.name))
        for what, values in (("reductions", reduced), ("initial values", self.initVals)):
            if len(values) != len(self.results):
                raise self.error(
                    f"expects number of results: {len(self.results)} "
                    f"to be the same as number of {what}: {len(values)}"
                )
            if types_of(values) != types_of(self.results):
                raise self.error(f"expects the types of its {what} to be the same as its result types")

    def check_in_context(self, symbols: Symbols) -> None:
        for step in map(defining_op, self.step):
            value = step.properties.get("value") if step and structure_of(type(step)).constant else None
            if isinstance(value, IntegerAttr) and value.value.data <= 0:
                raise self.error("constant step operand must be positive")


class TasksOp(ParallelOp):
    """The form in which native code hands a loop to its threads: each iteration is worth a thread's while.

    It counts from 0 in steps of 1 and has no results. Its body does not print or free what others use.
    """

    traits = traits_def(RecursiveMemoryEffect(), Loop(), AllocationScope())

    @property
    def count(self) -> SSAValue:
        return self.upperBound[0]


class InParallelOp(Op):
    name = "scf.forall.in_parallel"
    parents = ("scf.forall",)
    traits = traits_def(IsTerminator(), NoTerminator(), Pure())

    region = region(single_block=True)

    def __init__(self, body: Body | None = None) -> None:
        super().__init__(region=region_of(body))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        body = reader.region()
        state.regions.append(region_of(None) if body.first_block is None else body)
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        return f" {printer.region(self.region)}{printer.dictionary(self.attributes)}"

    def check_in_context(self, symbols: Symbols) -> None:
        shared = () if self.parent is None else self.parent.args
        for update in children_of(self):
            if update.name == "tensor.parallel_insert_slice" and update.operands[1] not in shared:
                raise cast(Op, update).error("may only insert into an output block argument")


Bounds = Sequence[int | ValueLike]

_FORALL_BOUNDS = {"lower bound": "LowerBound", "upper bound": "UpperBound", "step": "Step"}


class ForallOp(Op):
    name = "scf.forall"
    traits = traits_def(RecursiveMemoryEffect(), Loop())

    dynamicLowerBound = variadic_operand(AN_INDEX)
    dynamicUpperBound = variadic_operand(AN_INDEX)
    dynamicStep = variadic_operand(AN_INDEX)
    outputs = variadic_operand(TENSOR)
    staticLowerBound = prop(I64_ARRAY)
    staticUpperBound = prop(I64_ARRAY)
    staticStep = prop(I64_ARRAY)
    mapping = optional_prop(array_of(ATTRIBUTE, "Device Mapping array attribute"))
    res = variadic_result()
    body = region(single_block=True)

    def __init__(
        self,
        lower_bounds: Bounds,
        upper_bounds: Bounds,
        steps: Bounds,
        outputs: Sequence[ValueLike] = (),
        body: Body | None = None,
        mapping: ArrayAttr[Attribute] | None = None,
    ) -> None:
        types = [value_of(value).type for value in outputs]
        bounds: dict[str, object] = {}
        for name, mixed in zip(_FORALL_BOUNDS.values(), (lower_bounds, upper_bounds, steps)):
            static, bounds[f"dynamic{name}"] = split_mixed(mixed)
            bounds[f"static{name}"] = i64_array(static)
        body = region_of(body, [INDEX] * len(steps) + types)
        super().__init__(outputs=outputs, mapping=mapping, res=types, body=body, **bounds)

    @property
    def rank(self) -> int:
        return len(ints(self.staticUpperBound))

    @property
    def lower_bounds(self) -> Sequence[int | SSAValue]:
        return join_mixed(ints(self.staticLowerBound), self.dynamicLowerBound)

    @property
    def upper_bounds(self) -> Sequence[int | SSAValue]:
        return join_mixed(ints(self.staticUpperBound), self.dynamicUpperBound)

    @property
    def steps(self) -> Sequence[int | SSAValue]:
        return join_mixed(ints(self.staticStep), self.dynamicStep)

    @property
    def induction_variables(self) -> tuple[BlockArgument, ...]:
        return self.body.block.args[: self.rank]

    @property
    def shared_outputs(self) -> tuple[BlockArgument, ...]:
        """The block arguments that stand for `outputs`."""
        return self.body.block.args[self.rank :]

    def _bounds(self) -> list[tuple[tuple[int, ...], Sequence[SSAValue]]]:
        return [
            (ints(self.staticLowerBound), self.dynamicLowerBound),
            (ints(self.staticUpperBound), self.dynamicUpperBound),
            (ints(self.staticStep), self.dynamicStep),
        ]

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        def read_bounds(name: str) -> None:
            state.operands[f"dynamic{name}"], static = read_mixed(reader, "()")
            state.properties[f"static{name}"] = i64_array(static)

        counters = _read_counters(reader)
        if reader.accept_keyword("in"):
            read_bounds("UpperBound")
            state.properties["staticLowerBound"] = i64_array([0] * len(counters))
            state.properties["staticStep"] = i64_array([1] * len(counters))
        else:
            reader.expect("=")
            read_bounds("LowerBound")
            reader.expect_keyword("to")
            read_bounds("UpperBound")
            reader.expect_keyword("step")
            read_bounds("Step")
        shared, state.operands["outputs"], types = read_carried(reader, "shared_outs")
        state.types = {"outputs": types, "res": types}
        state.regions.append(reader.body([*counters, *shared], InParallelOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        lower, upper, step = (write_mixed(printer, static, values, "()") for static, values in self._bounds())
        normalized = set(ints(self.staticLowerBound)) <= {0} and set(ints(self.staticStep)) <= {1}
        text = f" ({printer.values(self.induction_variables)})"
        text += f" in {upper}" if normalized else f" = {lower} to {upper} step {step}"
        text += write_carried(printer, "shared_outs", self.shared_outputs, self.outputs)
        text += f" {printer.region(self.body, entry_arguments=False, terminators=bool(self.results))}"
        shown = [f"static{name}" for name in _FORALL_BOUNDS.values()]
        return text + printer.dictionary(self.unshown_attributes(shown))

    def check(self) -> None:
        rank, outputs = self.rank, types_of(self.outputs)
        if len(self.results) != len(outputs):
            raise self.error(f"produces {len(self.results)} results, but has only {len(outputs)} outputs")
        if len(self.body.block.args) != rank + len(outputs):
            raise self.error(f"region expects {rank + len(outputs)} arguments")
        for counter in self.induction_variables:
            if not is_index(counter.type):
                raise self.error(f"expects {counter.index}-th block argument to be an index")
        if not types_of(self.shared_outputs) == outputs == types_of(self.results):
            raise self.error("type mismatch between an output and its block argument or result")
        for what, (static, values) in zip(_FORALL_BOUNDS, self._bounds()):
            if len(static) != rank:
                raise self.error(f"expected {rank} {what} values, got {len(static)}")
            if static.count(DYNAMIC) != len(values):
                raise self.error(f"expected {static.count(DYNAMIC)} dynamic {what} values")
        checked_terminator(self, self.body, InParallelOp.name)
