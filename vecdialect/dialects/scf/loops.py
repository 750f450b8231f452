"""The loops that run their iterations in order."""

from collections.abc import Sequence

from xdsl.dialects import scf as stock
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, BlockArgument
from xdsl.irdl import traits_def
from xdsl.traits import Pure, RecursiveMemoryEffect

from vecdialect.definition.bodies import (
    Body,
    check_carried,
    check_edge,
    read_assignments,
    read_carried,
    region_of,
    write_assignments,
    write_carried,
)
from vecdialect.definition.constraints import A_BOOL, TypeConstraint
from vecdialect.definition.fields import (
    Like,
    operand,
    optional_prop,
    region,
    variadic_operand,
    variadic_result,
)
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import UNIT
from vecdialect.definition.state import State
from vecdialect.definition.traits import AllocationScope, Loop, PassesValuesOn
from vecdialect.dialects.scf.branches import YieldOp
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import INDEX, is_index, is_signless
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument

_COUNTER = TypeConstraint[Attribute]("signless integer or index", lambda t: is_index(t) or is_signless(t))
_LIKE_BOUND = Like("lb", message="failed to verify that all of {lowerBound, upperBound, step} have same type")


class ForOp(Op, stock.ForOp):
    name = "scf.for"
    traits = traits_def(RecursiveMemoryEffect(), Loop(), PassesValuesOn(), AllocationScope())

    lb = operand(_COUNTER)
    ub = operand(_COUNTER, like=_LIKE_BOUND)
    step = operand(_COUNTER, like=_LIKE_BOUND)
    iter_args = variadic_operand()
    unsigned = optional_prop(UNIT, key="unsignedCmp")
    res = variadic_result()
    body = region(single_block=True)

    def __init__(
        self,
        lb: ValueLike,
        ub: ValueLike,
        step: ValueLike,
        iter_args: Sequence[ValueLike] = (),
        body: Body | None = None,
        *,
        unsigned: bool = False,
    ) -> None:
        """With no `body`, the loop gets a block that has its arguments and no ops."""
        types = [value_of(value).type for value in iter_args]
        super().__init__(
            lb=lb,
            ub=ub,
            step=step,
            iter_args=iter_args,
            unsigned=UnitAttr() if unsigned else None,
            res=types,
            body=region_of(body, [value_of(lb).type, *types]),
        )

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.block.args[0]

    @property
    def carried(self) -> tuple[BlockArgument, ...]:
        """The block arguments that start as `iter_args`."""
        return self.body.block.args[1:]

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if not reader.at("%") and reader.accept_keyword("unsigned"):
            state.properties["unsignedCmp"] = UnitAttr()
        name, operands = reader.new_name(), state.operands
        reader.expect("=")
        operands["lb"] = (reader.operand(),)
        reader.expect_keyword("to")
        operands["ub"] = (reader.operand(),)
        reader.expect_keyword("step")
        operands["step"] = (reader.operand(),)
        carried, operands["iter_args"], types = read_carried(reader, "iter_args")
        counter = (reader.type() if reader.accept(":") else INDEX,)
        state.types = {"lb": counter, "ub": counter, "step": counter, "iter_args": types, "res": types}
        state.regions.append(reader.body([Argument(name, counter[0]), *carried], YieldOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        (counter, *carried), (lb, ub, step, *initial) = self.body.block.args, operands_of(self)
        value = printer.value
        text = f" {value(counter)} = {value(lb)} to {value(ub)} step {value(step)}"
        text += write_carried(printer, "iter_args", carried, initial)
        if not is_index(counter.type):
            text += f"  : {printer.type_of(counter)}"
        text += f" {printer.region(self.body, entry_arguments=False, terminators=bool(initial))}"
        return (" unsigned" if self.properties else "") + text + printer.dictionary(self.attributes)

    def check(self) -> None:
        (lb, _, _, *initial), arguments = operands_of(self), self.body.block.args
        if not arguments or (arguments[0].type is not lb.type and arguments[0].type != lb.type):
            raise self.error("expected induction variable to be same type as bounds and step")
        check_carried(self, initial, self.body, YieldOp.name)


class ConditionOp(Op, stock.ConditionOp):
    name = "scf.condition"
    format = "($condition) attr-dict(? $args : type($args)?)"
    parents = ("scf.while",)
    traits = traits_def(Pure())

    condition = operand(A_BOOL)
    args = variadic_operand()

    def __init__(self, condition: ValueLike, *args: ValueLike) -> None:
        super().__init__(condition=condition, args=args)


class WhileOp(Op, stock.WhileOp):
    name = "scf.while"
    traits = traits_def(RecursiveMemoryEffect(), Loop(), PassesValuesOn())

    arguments = variadic_operand()
    res = variadic_result()
    before_region = region(single_block=True)
    after_region = region(single_block=True)

    def __init__(
        self,
        arguments: Sequence[ValueLike],
        result_types: Sequence[Attribute],
        before_region: Body | None = None,
        after_region: Body | None = None,
    ) -> None:
        """A region that is not given gets a block that has its arguments and no ops."""
        super().__init__(
            arguments=arguments,
            res=result_types,
            before_region=region_of(before_region, [value_of(value).type for value in arguments]),
            after_region=region_of(after_region, result_types),
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        names, state.operands["arguments"] = read_assignments(reader) if reader.at("(") else ([], [])
        reader.expect(":")
        start, signature = reader.pos, reader.function_type()
        inputs = signature.inputs.data
        if len(inputs) != len(names):
            counts = f"(expected {len(names)} got {len(inputs)})"
            reader.error(f"expected as many input types as operands {counts}", start)
        state.types = {"arguments": inputs, "res": signature.outputs.data}
        state.regions.append(reader.region(list(map(Argument, names, inputs))))
        reader.expect_keyword("do")
        state.regions.append(reader.region())
        if reader.accept_keyword("attributes"):
            state.attributes = reader.dictionary()

    def write(self, printer: Printer) -> str:
        initial, before = self.arguments, self.before_region
        text = f" {write_assignments(printer, before.block.args, initial)}" if initial else ""
        text += f" : {printer.signature(initial, self.results)}"
        text += f" {printer.region(before, entry_arguments=False)} do {printer.region(self.after_region)}"
        return text + printer.dictionary(self.attributes, " attributes")

    def check(self) -> None:
        before, after = self.before_region.block, self.after_region.block
        if not isinstance(condition := before.last_op, ConditionOp):
            raise self.error("expects the 'before' region to terminate with 'scf.condition'")
        if not isinstance(again := after.last_op, YieldOp):
            raise self.error("expects the 'after' region to terminate with 'scf.yield'")
        check_edge(self, "from parent to Region #0", self.arguments, before.args)
        check_edge(self, "from Operation scf.condition to Region #1", condition.args, after.args)
        check_edge(self, "from Operation scf.condition to parent", condition.args, self.results)
        check_edge(self, "from Operation scf.yield to Region #0", again.arguments, before.args)
