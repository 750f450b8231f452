"""What an op's traits say about its place in the IR, for our ops and anyone else's."""

from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr, UnregisteredOp
from xdsl.ir import Attribute, Operation, OpResult, Region, SSAValue
from xdsl.traits import (
    Commutative,
    ConstantLike,
    IsolatedFromAbove,
    IsTerminator,
    NoTerminator,
    OpTrait,
    SymbolOpInterface,
    SymbolTable,
)

from vecdialect.ir.constants import exact
from vecdialect.ir.internals import children_of, operands_of, parent_of, previous_op, walk
from vecdialect.ir.stock import is_unchecked

TraitT = TypeVar("TraitT", bound=OpTrait)


class Masking(OpTrait):
    """The op's region holds one op, which acts on some of its lanes only."""


class Pooled(OpTrait):
    """Is merged and hoisted as a constant is, though no `value` of its own type says what it gives."""


@dataclass(eq=False, repr=False, slots=True)
class Structure:
    """An op class's structural traits. xDSL searches the trait set on each question; this asks once."""

    unregistered: bool
    opaque: bool
    """The op is unregistered, or its definition is not relied on: it may do anything, and does not run."""
    terminator: bool
    needs_terminators: bool
    isolated: bool
    sealed: bool
    """The op is isolated from above, or may be: nothing moves out of its regions, or is reused in them."""
    graph: bool
    """In a region of one block, an op may use a value that is defined further down."""
    symbol: bool
    symbol_table: bool
    constant: bool
    pooled: bool
    commutative: bool
    masking: bool
    structured: bool
    """A linalg op that is a nest of loops over its operands."""


@cache
def structure_of(kind: type[Operation]) -> Structure:
    unregistered = issubclass(kind, UnregisteredOp)
    opaque = unregistered or is_unchecked(kind)

    def has(trait: type) -> bool:
        return not unregistered and kind.has_trait(trait)

    return Structure(
        unregistered=unregistered,
        opaque=opaque,
        terminator=has(IsTerminator),
        needs_terminators=not unregistered and not has(NoTerminator),
        isolated=has(IsolatedFromAbove),
        sealed=opaque or has(IsolatedFromAbove),
        graph=unregistered or issubclass(kind, ModuleOp),
        symbol=has(SymbolOpInterface),
        symbol_table=has(SymbolTable),
        constant=not opaque and has(ConstantLike),
        pooled=not opaque and (has(ConstantLike) or has(Pooled)),
        commutative=not opaque and has(Commutative),
        masking=has(Masking),
        structured=hasattr(kind, "get_indexing_maps"),  # xDSL's base class for these is slow to import
    )


@cache
def trait_of(kind: type[Operation], trait: type[TraitT]) -> TraitT | None:
    """Like xDSL's `get_trait`, which searches each time. An unregistered op has none."""
    return None if structure_of(kind).unregistered else kind.get_trait(trait)


def name_of(op: Operation) -> str:
    """The name that stands in the text, for an unregistered op too."""
    return (
        op.op_name.data if structure_of(type(op)).unregistered and isinstance(op, UnregisteredOp) else op.name
    )


def is_masked(op: Operation) -> bool:
    parent = parent_of(op) if previous_op(op) is None else None
    return parent is not None and structure_of(type(parent)).masking


def is_graph(region: Region) -> bool:
    """Whether the region's ops may use values that are defined further down."""
    owner = region.parent
    return owner is not None and structure_of(type(owner)).graph and region.first_block is region.last_block


def symbol_name(op: Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


class Symbols:
    """Finds the op that a symbol names. Each table is indexed once, so the IR must not change meanwhile."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str | None, Operation]] = {}

    def inside(self, table: Operation, name: str) -> Operation | None:
        if table not in self._tables:
            self._tables[table] = {symbol_name(op): op for op in reversed(children_of(table))}
        return self._tables[table].get(name)

    def lookup(self, user: Operation, symbol: SymbolRefAttr) -> Operation | None:
        found = user.parent_op()
        while found is not None and not structure_of(type(found)).symbol_table:
            found = found.parent_op()
        for name in (symbol.root_reference, *symbol.nested_references):
            if found is not None:
                found = self.inside(found, name.data)
        return found


def captured_by(op: Operation) -> list[SSAValue]:
    """The values from outside `op` that its regions use."""
    inside = list(walk(op))[1:]
    owners = {owner for inner in inside for owner in (inner, inner.parent)}
    return list(dict.fromkeys(x for inner in inside for x in operands_of(inner) if x.owner not in owners))


def constant_of(value: SSAValue) -> Attribute | None:
    """The attribute that `value` is, if it is a constant or poison."""
    if type(value) is not OpResult or not structure_of(type(value.op)).constant:
        return None
    constant = value.op.properties.get("value")
    return exact(constant) if constant is not None else None


def integer_of(value: SSAValue) -> int | None:
    """The signed value of a scalar integer or index constant."""
    constant = constant_of(value)
    return constant.value.data if type(constant) is IntegerAttr else None
