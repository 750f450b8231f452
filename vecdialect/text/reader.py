"""What an op's custom form is read with."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.ir.internals import link
from vecdialect.ir.structure import structure_of
from vecdialect.text.attribute_reader import AttributeReader
from vecdialect.text.scanner import GAP, SUFFIX, token
from vecdialect.text.scope import Argument, Reference

_OPERAND = token(rf"(%{SUFFIX})(?:{GAP}(#\d++))?")
_NEW_NAME = token(f"(%{SUFFIX})")
_LOCATION_ALIAS = token(rf"loc{GAP}\({GAP}(#[A-Za-z_][\w$-]*+){GAP}\)")
_LOCATION = re.compile(rf"loc{GAP}\(")


class Reader(AttributeReader):
    """The names of values and blocks belong to whoever reads the module: `ModuleReader`, or xDSL's parser."""

    cacheable = True
    """An op's syntax clears this when what it builds depends on how its operands are named."""

    @abstractmethod
    def resolve(self, reference: Reference, type: Attribute) -> SSAValue: ...

    @abstractmethod
    def successor(self) -> Block: ...

    @abstractmethod
    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        """A region in braces. `{}` has no block, unless there are `arguments` for one."""

    def body(self, arguments: Sequence[Argument], terminator: Callable[[], Operation]) -> Region:
        """A region whose terminator may be left out.

        The parse cache takes it that the rest of the op does not depend on what the region holds, and
        does not go on with an operand, a label or a string.
        """
        region = self.region(arguments)
        if (block := region.last_block) is None:
            region.add_block(block := Block())
        if (last := block.last_op) is None or not structure_of(type(last)).terminator:
            link(terminator(), block)
        return region

    def optional_operand(self) -> Reference | None:
        found = self.match(_OPERAND)
        if found is None:
            return None
        return Reference(found[1] + found[2] if found[2] else found[1], found.start())

    def operand(self) -> Reference:
        return self.optional_operand() or self.expected("SSA operand")

    def operands(self) -> list[Reference]:
        """Any number of operands with commas between."""
        return self.separated(self.operand) if self.at("%") else []

    def types(self) -> list[Attribute]:
        """Any number of types with commas between."""
        first = self.optional_type()
        if first is None:
            return []
        return [first, *self.separated(self.type)] if self.accept(",") else [first]

    def resolve_all(self, references: Sequence[Reference], types: Sequence[Attribute]) -> list[SSAValue]:
        if len(references) != len(types):
            self.error(
                f"number of operands and types do not match: got {len(references)} operands "
                f"and {len(types)} types",
                references[0].at if references else None,
            )
        return list(map(self.resolve, references, types))

    def new_name(self) -> Reference:
        """The name of a value that is about to be defined."""
        found = self.match(_NEW_NAME) or self.expected("SSA value name")
        return Reference(found[1], found.start())

    def argument(self, *, with_attributes: bool = False) -> Argument:
        """`%name: type`, then perhaps attributes and a location."""
        name = self.new_name()
        self.expect(":")
        type = self.type()
        attributes = self.optional_dictionary() if with_attributes else {}
        return Argument(name, type, attributes, self.trailing_location())

    def trailing_location(self) -> LocationAttr | Reference | None:
        """A `loc(...)`, if one is next. An alias may be defined further down, as MLIR prints them."""
        if not _LOCATION.match(self.text, self.pos):
            return None
        alias = _LOCATION_ALIAS.match(self.text, self.pos)
        if alias is None or alias[1] in self.aliases:
            return self.location()
        self.pos = alias.end()
        return Reference(alias[1], alias.start(1))
