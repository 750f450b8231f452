"""Branches between blocks, and assertions."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from xdsl.dialects import cf as stock
from xdsl.dialects.builtin import DenseArrayBase, IntegerType, StringAttr
from xdsl.ir import Attribute, Block
from xdsl.irdl import traits_def
from xdsl.traits import MemoryWriteEffect

from vecdialect.definition.branching import Branch, Edge
from vecdialect.definition.constraints import A_BOOL, TypeConstraint
from vecdialect.definition.fields import (
    operand,
    optional_prop,
    prop,
    successor,
    variadic_operand,
    variadic_successor,
)
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I32_ARRAY, STRING, PropertyKind
from vecdialect.definition.state import State
from vecdialect.ir.constants import DenseConstant, i32_array, ints
from vecdialect.ir.storage import wrap
from vecdialect.ir.types import bit_width, element_of, is_integer, lane_count, vector_type
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference

_INTEGER = TypeConstraint[IntegerType]("integer", is_integer)
_INTEGER_ELEMENTS = PropertyKind[DenseConstant](
    "integer elements attribute", lambda a: isinstance(a, DenseConstant) and is_integer(element_of(a.type))
)


def read_edge(reader: Reader, state: State) -> tuple[list[Reference], list[Attribute]]:
    state.successors.append(reader.successor())
    if not reader.accept("("):
        return [], []
    references, types = reader.operands(), reader.types() if reader.accept(":") else []
    if len(references) != len(types):
        reader.error(f"expected {len(references)} types, one for each operand")
    reader.expect(")")
    return references, types


def write_edge(printer: Printer, edge: Edge) -> str:
    block, values = edge
    listed = f"({printer.values(values)} : {printer.types_of(values)})" if values else ""
    return printer.successor(block) + listed


class AssertOp(Op, stock.AssertOp):
    name = "cf.assert"
    format = "$arg, $msg attr-dict"
    traits = traits_def(MemoryWriteEffect())

    arg = operand(A_BOOL)
    msg = prop(STRING)

    def __init__(self, arg: ValueLike, msg: str) -> None:
        super().__init__(arg=arg, msg=StringAttr(msg))


# The llvm dialect shares the three kinds of branch.


class Jump(Branch):
    format = "$successor(?($arguments : type($arguments))?) attr-dict"

    arguments = variadic_operand()
    successor = successor()

    def __init__(self, dest: Block, *arguments: ValueLike) -> None:
        super().__init__(successor=dest, arguments=arguments)

    @property
    def edges(self) -> list[Edge]:
        return [Edge(self.successor, self.arguments)]

    def with_edges(self, edges: Sequence[Edge]) -> Branch:
        return type(self)(edges[0].block, *edges[0].arguments)


class BranchOp(Jump, stock.BranchOp):
    name = "cf.br"


class ConditionalBranch(Branch):
    format = (
        "$cond(? weights($branch_weights)?), $then_block(?($then_arguments : type($then_arguments))?), "
        "$else_block(?($else_arguments : type($else_arguments))?) attr-dict"
    )

    cond = operand(A_BOOL)
    then_arguments = variadic_operand()
    else_arguments = variadic_operand()
    branch_weights = optional_prop(
        PropertyKind[DenseArrayBase](
            I32_ARRAY.summary,
            I32_ARRAY.holds,
            lambda reader: i32_array(reader.integer_list()),
            lambda _, weights: str(list(ints(weights))),
        )
    )
    then_block = successor()
    else_block = successor()

    def __init__(
        self,
        cond: ValueLike,
        then_block: Block,
        then_arguments: Sequence[ValueLike],
        else_block: Block,
        else_arguments: Sequence[ValueLike],
        weights: Sequence[int] | None = None,
    ) -> None:
        super().__init__(
            cond=cond,
            then_block=then_block,
            then_arguments=then_arguments,
            else_block=else_block,
            else_arguments=else_arguments,
            branch_weights=None if weights is None else i32_array(weights),
        )

    @property
    def edges(self) -> list[Edge]:
        return [Edge(self.then_block, self.then_arguments), Edge(self.else_block, self.else_arguments)]

    def with_edges(self, edges: Sequence[Edge]) -> Branch:
        weights = None if self.branch_weights is None else ints(self.branch_weights)
        return type(self)(self.cond, *edges[0], *edges[1], weights)

    def check(self) -> None:
        super().check()
        weights = () if self.branch_weights is None else ints(self.branch_weights)
        if len(weights) not in (0, 2):
            raise self.error(
                f"expects number of branch weights to match number of successors: {len(weights)} vs 2"
            )
        if weights and not any(weights):
            raise self.error("branch weights cannot all be zero")


class ConditionalBranchOp(ConditionalBranch, stock.ConditionalBranchOp):
    name = "cf.cond_br"


def _case_values(cases: Sequence[int], type: Attribute) -> DenseConstant:
    patterns = [case % (1 << bit_width(type)) for case in cases]
    return DenseConstant.from_bits(vector_type(type, [len(cases)]), patterns)


class Switch(Branch):
    shown_by_hand = ("case_values", "case_operand_segments")

    flag = operand(_INTEGER)
    default_operands = variadic_operand()
    case_operands = variadic_operand()
    case_values = optional_prop(_INTEGER_ELEMENTS)
    case_operand_segments = prop(I32_ARRAY)
    default_block = successor()
    case_blocks = variadic_successor()

    def __init__(self, flag: ValueLike, default: Edge, cases: Sequence[tuple[int, Edge]] = ()) -> None:
        edges = [edge for _, edge in cases]
        super().__init__(
            flag=flag,
            default_block=default.block,
            default_operands=default.arguments,
            case_values=_case_values([case for case, _ in cases], value_of(flag).type) if cases else None,
            case_blocks=[edge.block for edge in edges],
            case_operands=[value for edge in edges for value in edge.arguments],
            case_operand_segments=i32_array(len(edge.arguments) for edge in edges),
        )

    @property
    def cases(self) -> list[int]:
        """The value that selects each edge after the first, as an integer attribute would hold it."""
        patterns = () if self.case_values is None else self.case_values.bits()
        return [wrap(bits, self.flag.type) for bits in patterns]

    @property
    def edges(self) -> list[Edge]:
        values, spans = (
            tuple(self.case_operands),
            pairwise(accumulate(ints(self.case_operand_segments), initial=0)),
        )
        cases = [Edge(block, values[start:end]) for block, (start, end) in zip(self.case_blocks, spans)]
        return [Edge(self.default_block, self.default_operands), *cases]

    def with_edges(self, edges: Sequence[Edge]) -> Branch:
        return type(self)(self.flag, edges[0], list(zip(self.cases, edges[1:])))

    @staticmethod
    def read_cases(reader: Reader, state: State, has_more: Callable[[], bool]) -> None:
        (type,) = state.types["flag"]
        if not is_integer(type):
            reader.error("the flag must be an integer", state.start)
        cases, edges = list[int](), list[tuple[list[Reference], list[Attribute]]]()
        while has_more():
            case = reader.optional_integer()
            cases.append(reader.expected("integer value") if case is None else case)
            reader.expect(":")
            edges.append(read_edge(reader, state))
        state.operands["case_operands"] = [reference for references, _ in edges for reference in references]
        state.types["case_operands"] = [type for _, types in edges for type in types]
        state.properties["case_operand_segments"] = i32_array(len(types) for _, types in edges)
        if cases:
            state.properties["case_values"] = _case_values(cases, type)

    def check(self) -> None:
        segments, values, count = ints(self.case_operand_segments), self.case_values, len(self.case_blocks)
        if len(segments) != count or min(segments, default=0) < 0 or sum(segments) != len(self.case_operands):
            raise self.error(
                "'case_operand_segments' must divide the case operands among the case destinations"
            )
        if values is not None and element_of(values.type) != self.flag.type:
            raise self.error("'flag' type should match case value type")
        if (given := 0 if values is None else lane_count(values.type)) != count:
            raise self.error(
                f"number of case values ({given}) should match number of case destinations ({count})"
            )
        super().check()


class SwitchOp(Switch, stock.SwitchOp):
    name = "cf.switch"
    format = "$flag : type($flag), [custom<edges>] attr-dict"

    @classmethod
    def read_edges(cls, reader: Reader, state: State) -> None:
        reader.expect_keyword("default")
        reader.expect(":")
        state.operands["default_operands"], state.types["default_operands"] = read_edge(reader, state)
        cls.read_cases(reader, state, lambda: reader.accept(","))

    def write_edges(self, printer: Printer) -> str:
        labels = ["default", *(() if self.case_values is None else self.case_values.bits())]
        lines = [
            f"{printer.newline}  {at}: {write_edge(printer, edge)}" for at, edge in zip(labels, self.edges)
        ]
        return ",".join(lines) + (printer.newline if len(lines) > 1 else "")
