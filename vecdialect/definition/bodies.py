"""What the loops and conditionals of every dialect share: their bodies, and the values that they carry."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.definition.op import Op
from vecdialect.ir.internals import add_arguments, link, operands_of, type_of
from vecdialect.text.attribute_printer import printed, printed_results
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference

Body = Region | Block | Sequence[Block] | Sequence[Operation]
"""What a constructor takes for a region: the region, its blocks, or the ops of its only block."""


def region_of(body: Body | None, argument_types: Sequence[Attribute] = ()) -> Region:
    """`body` as a region. Ops, or no body at all, get a new block that has these arguments."""
    if isinstance(body, Region):
        return body
    parts = [body] if isinstance(body, Block) else body or ()
    blocks = [part for part in parts if isinstance(part, Block)]
    if not blocks:
        blocks = [Block()]
        add_arguments(blocks[0], argument_types)
        for op in list(cast(Sequence[Operation], parts)):
            link(op, blocks[0])
    return Region(blocks)


def terminator_of(region: Region) -> Operation:
    """The last op of a verified region's only block."""
    assert region.first_block is not None and region.first_block.last_op is not None
    return region.first_block.last_op


def yielded(region: Region) -> tuple[SSAValue, ...]:
    """The operands of the region's terminator."""
    return tuple(operands_of(terminator_of(region)))


def types_of(values: Iterable[SSAValue]) -> list[Attribute]:
    return list(map(type_of, values))


# Syntax.


def read_branches(reader: Reader, terminator: Callable[[], Operation]) -> list[Region]:
    """`{...} else {...}`. With no `else`, the second region has no block."""
    then = reader.body((), terminator)
    return [then, reader.body((), terminator) if reader.accept_keyword("else") else Region()]


def write_branches(printer: Printer, op: Operation) -> str:
    present = [region for region in op.regions if region.first_block is not None]
    return " else ".join([printer.region(region, terminators=bool(op.results)) for region in present])


def read_arrow_types(reader: Reader) -> list[Attribute]:
    """`-> a` or `-> (a, b)`, if an arrow is next."""
    if not reader.accept("->"):
        return []
    return reader.bracketed("()", reader.type) if reader.at("(") else [reader.type()]


def write_arrow_types(printer: Printer, values: Sequence[SSAValue]) -> str:
    return f" -> {printed_results(types_of(values), printer.aliases)}" if values else ""


def read_assignments(reader: Reader) -> tuple[list[Reference], list[Reference]]:
    """`(%a = %x, %b = %y)`: the new names, and their initial values."""

    def assignment() -> tuple[Reference, Reference]:
        name = reader.new_name()
        reader.expect("=")
        return name, reader.operand()

    pairs = reader.bracketed("()", assignment)
    return [name for name, _ in pairs], [value for _, value in pairs]


def write_assignments(printer: Printer, arguments: Sequence[SSAValue], initial: Sequence[SSAValue]) -> str:
    pairs = [f"{printer.value(name)} = {printer.value(value)}" for name, value in zip(arguments, initial)]
    return f"({', '.join(pairs)})"


def read_carried(reader: Reader, keyword: str) -> tuple[list[Argument], list[Reference], list[Attribute]]:
    """`iter_args(%a = %x) -> (f32)`, if `keyword` is next: the arguments, initial values and types."""
    start = reader.pos
    if not reader.accept_keyword(keyword):
        return [], [], []
    names, initial = read_assignments(reader)
    types = read_arrow_types(reader)
    if len(names) != len(types):
        reader.error("mismatch in number of loop-carried values and defined values", start)
    return list(map(Argument, names, types)), initial, types


def write_carried(
    printer: Printer, keyword: str, arguments: Sequence[SSAValue], initial: Sequence[SSAValue]
) -> str:
    if not initial:
        return ""
    return f" {keyword}{write_assignments(printer, arguments, initial)} -> ({printer.types_of(initial)})"


# Verification.


def checked_terminator(op: Op, region: Region, name: str) -> Operation:
    """The op that ends `region`, which must be a `name`."""
    last = None if region.last_block is None else region.last_block.last_op
    if last is None:
        raise op.error("expects a non-empty block")
    if last.name != name:
        raise op.error(f"expects regions to end with '{name}', found '{last.name}'")
    return last


def check_edge(op: Op, edge: str, sent: Sequence[SSAValue], received: Sequence[SSAValue]) -> None:
    """Control passes along `edge`, and the values that it sends must fit those that receive them."""
    if types_of(sent) == types_of(received):
        return
    if len(sent) != len(received):
        raise op.error(
            f"region control flow edge {edge}: source has {len(sent)} operands, "
            f"but target successor needs {len(received)}"
        )
    for index, (source, target) in enumerate(zip(map(type_of, sent), map(type_of, received))):
        if source != target:
            raise op.error(
                f"along control flow edge {edge}: source type #{index} '{printed(source)}' "
                f"should match input type #{index} '{printed(target)}'"
            )


def check_branches(op: Op, terminator: str) -> None:
    """Each region of `op` that is there takes no arguments, and gives the op's results."""
    for index, region in enumerate(op.regions):
        if region.first_block is None:
            continue
        if region.first_block is not region.last_block:
            raise op.error(f"expects region #{index} to have 0 or 1 blocks")
        if region.first_block.args:
            raise op.error(f"region #{index} should have no arguments")
        last = checked_terminator(op, region, terminator)
        check_edge(op, f"from Operation {terminator} to parent", operands_of(last), op.results)


def check_carried(op: Op, initial: Sequence[SSAValue], body: Region, terminator: str) -> None:
    """A counted loop's initial values, block arguments, yielded values and results have the same types."""
    last, arguments = checked_terminator(op, body, terminator), body.block.args[1:]
    if len(initial) != len(op.results):
        raise op.error("mismatch in number of loop-carried values and defined values")
    if len(arguments) != len(op.results):
        raise op.error("mismatch in number of basic block args and defined values")
    check_edge(op, "from parent to Region #0", initial, arguments)
    check_edge(op, "from parent to parent", initial, op.results)
    check_edge(op, f"from Operation {terminator} to Region #0", operands_of(last), arguments)
