"""The names of values and blocks while a file is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from xdsl.dialects.builtin import LocationAttr, NoneType
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.ir.internals import replace_uses, set_type, type_of
from vecdialect.text.attribute_printer import printed

UNTYPED = NoneType()
"""The type of a result that the text gives no type for, until a use does."""


@dataclass(eq=False, repr=False, slots=True)
class Reference:
    """A name as it stands in the text, such as `%a`, `%a#1` or `^bb0`."""

    name: str
    at: int


@dataclass(eq=False, repr=False, slots=True)
class Argument:
    """A block argument that an op names ahead of its region, as a function does."""

    reference: Reference
    type: Attribute
    attributes: dict[str, Attribute] = field(default_factory=dict[str, Attribute])
    location: LocationAttr | Reference | None = None


@dataclass(eq=False, repr=False)
class _Promised(SSAValue):
    """Stands in for a value that is used ahead of its definition."""

    at: int

    @property
    def owner(self) -> Operation | Block:
        raise ValueError("the value is not defined yet")


@dataclass(eq=False, repr=False, slots=True)
class _RegionNames:
    outer_values: int
    """How many values had a name when the region was entered."""
    blocks: dict[str, Block]
    awaited_blocks: dict[str, int]


class Scope:
    """One table for all open regions; leaving a region removes what it added."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.values: dict[str, SSAValue] = {}
        self.promised: dict[str, _Promised] = {}
        self.regions = [_RegionNames(0, {}, {})]

    def _error(self, message: str, at: int) -> NoReturn:
        raise LocatedError(message, Origin(self.source, at))

    def enter(self) -> None:
        self.regions.append(_RegionNames(len(self.values), {}, {}))

    def leave(self) -> None:
        region = self.regions.pop()
        for at in region.awaited_blocks.values():
            self._error("reference to an undefined block", at)
        if not region.outer_values:
            self.values.clear()
        for _ in range(len(self.values) - region.outer_values):
            self.values.popitem()
        if not self.regions:
            for value in self.promised.values():
                self._error("use of undeclared SSA value name", value.at)

    def use(self, reference: Reference, type: Attribute) -> SSAValue:
        name = reference.name.removesuffix("#0")
        value = self.values.get(name) or self.promised.get(name)
        if value is None:
            if name.partition("#")[0] in self.values:
                self._error("reference to invalid result number", reference.at)
            value = self.promised[name] = _Promised(type, reference.at)
        elif type_of(value) is UNTYPED:
            set_type(value, type)
        elif type_of(value) is not type and value.type != type:
            self._error(
                f"use of value '{name}' expects different type than prior uses: "
                f"'{printed(type)}' vs '{printed(value.type)}'",
                reference.at,
            )
        return value

    def define(self, reference: Reference, values: Sequence[SSAValue]) -> None:
        if reference.name in self.values:
            self._error(f"redefinition of SSA value '{reference.name}'", reference.at)
        for index, value in enumerate(values):
            name = f"{reference.name}#{index}" if index else reference.name
            self.values[name] = value
            if self.promised and (promised := self.promised.pop(name, None)) is not None:
                if promised.type != value.type:
                    self._error(
                        f"definition of SSA value '{reference.name}#{index}' has type "
                        f"'{printed(value.type)}', but it was used with type '{printed(promised.type)}'",
                        reference.at,
                    )
                replace_uses(promised, value)

    def use_block(self, reference: Reference) -> Block:
        region = self.regions[-1]
        if reference.name not in region.blocks:
            region.blocks[reference.name] = Block()
            region.awaited_blocks[reference.name] = reference.at
        return region.blocks[reference.name]

    def define_block(self, reference: Reference) -> Block:
        block = self.use_block(reference)
        if self.regions[-1].awaited_blocks.pop(reference.name, None) is None:
            self._error(f"redefinition of block '{reference.name}'", reference.at)
        return block
