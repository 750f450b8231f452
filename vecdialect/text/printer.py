"""What an op's custom form is printed with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping

from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue

from vecdialect.ir.diagnostics import location_of
from vecdialect.ir.internals import operands_of, successors_of, type_of
from vecdialect.text.attribute_printer import Aliases, printed, printed_dictionary, printed_function_type


class Printer(ABC):
    """Each method returns text. Aliases are numbered on first use, so ask in the order of the output.

    The names of values and blocks belong to whoever prints the module: `ModulePrinter`, or xDSL's printer.
    """

    def __init__(
        self, names: Mapping[SSAValue | Block, str], aliases: Aliases | None, *, debuginfo: bool
    ) -> None:
        self.value: Callable[[SSAValue], str] = names.__getitem__
        self.successor: Callable[[Block], str] = names.__getitem__
        self.aliases = aliases
        self.debuginfo = debuginfo
        self.newline = "\n"
        """A line break, and the indentation of the op being printed."""
        self._names_in: dict[Region, set[str]] = {}

    @abstractmethod
    def bare_op(self, op: Operation) -> str:
        """An op without its results and their `=`."""

    @abstractmethod
    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        """A region in braces.

        Args:
            entry_arguments: Whether the entry block lists its arguments, or the op has done so.
            terminators: Whether the entry block's terminator is shown, or implied.
            empty_block: Whether an empty entry block is labelled, to tell it from no block.
        """

    def values(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.value, values))

    def names_around(self, op: Operation) -> set[str]:
        """The names of the values in the regions that hold `op`."""
        region = op.parent_region()
        if region is None or region.parent is None:
            return set()
        if region not in self._names_in:
            values = [argument for block in region.blocks for argument in block.args]
            values += [result for block in region.blocks for each in block.ops for result in each.results]
            own = {self.value(value).partition("#")[0] for value in values}
            self._names_in[region] = own | self.names_around(region.parent)
        return self._names_in[region]

    def attribute(self, attribute: Attribute) -> str:
        """A type or an attribute."""
        return printed(attribute, self.aliases)

    def type_of(self, value: SSAValue) -> str:
        return printed(type_of(value), self.aliases)

    def types_of(self, values: Iterable[SSAValue]) -> str:
        return ", ".join([printed(type_of(value), self.aliases) for value in values])

    def signature(self, operands: Iterable[SSAValue], results: Iterable[SSAValue]) -> str:
        return printed_function_type(list(map(type_of, operands)), list(map(type_of, results)), self.aliases)

    def dictionary(self, entries: Mapping[str, Attribute], keyword: str = "") -> str:
        """` {a = 1}` with its leading space, or nothing if there are no entries."""
        return f"{keyword} {printed_dictionary(entries, self.aliases)}" if entries else ""

    def argument(self, argument: BlockArgument, attributes: Mapping[str, Attribute] = {}) -> str:
        text = f"{self.value(argument)}: {self.type_of(argument)}{self.dictionary(attributes)}"
        return f"{text} {printed(location_of(argument))}" if self.debuginfo else text

    def generic_body(self, op: Operation) -> str:
        """What follows the quoted name in the generic form."""
        text = f"({self.values(operands_of(op))})"
        if successors := successors_of(op):
            text += f"[{', '.join(map(self.successor, successors))}]"
        properties, attributes = op.properties.copy(), op.attributes.copy()
        attributes.pop("op_name__", None)
        for key in properties.keys() & getattr(op, "later_properties", ()):
            attributes[key] = properties.pop(key)
        if properties:
            text += f" <{printed_dictionary(properties, self.aliases)}>"
        if op.regions:
            text += f" ({', '.join([self.region(region, empty_block=True) for region in op.regions])})"
        return f"{text}{self.dictionary(attributes)} : {self.signature(operands_of(op), op.results)}"
