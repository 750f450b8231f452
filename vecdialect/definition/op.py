"""The base class of every op that this package defines."""

from collections.abc import Callable, Collection, Sequence
from collections.abc import Set as AbstractSet
from functools import cache
from typing import Any, ClassVar, Self

from xdsl.ir import Attribute, Operation, OpTraits, SSAValue
from xdsl.traits import (
    ConditionallySpeculatable,
    HasCanonicalizationPatternsTrait,
    HasFolder,
    HasParent,
    MemoryEffect,
    OpTrait,
)
from xdsl.utils.exceptions import VerifyException

from vecdialect.definition.conformance import check_fields
from vecdialect.definition.fields import Field
from vecdialect.definition.formats import Read, Write, compile_format
from vecdialect.definition.hooks import CANONICALIZATION_PATTERNS
from vecdialect.definition.layout import SEGMENTS, Layout
from vecdialect.definition.state import State
from vecdialect.ir.constants import i32_array
from vecdialect.ir.diagnostics import LocatedError, op_error
from vecdialect.ir.internals import initialize, parent_of
from vecdialect.ir.structure import Symbols, name_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.syntax import CustomSyntaxOp

ValueLike = SSAValue | Operation
"""What a constructor takes for an operand: a value, or the op whose only result it is."""

# xDSL's own answers to these are missing or wrong too often to inherit.
_NEVER_INHERITED = (
    MemoryEffect,
    ConditionallySpeculatable,
    HasCanonicalizationPatternsTrait,
    HasFolder,
    HasParent,
)


class _HasRules(HasCanonicalizationPatternsTrait):
    """Lets xDSL's own `canonicalize` run our rules."""

    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[Any, ...]:
        return tuple(make() for make in CANONICALIZATION_PATTERNS)


_RULES = _HasRules()


def value_of(value: ValueLike) -> SSAValue[Any]:
    # Much quicker than `isinstance` on xDSL's abstract classes.
    (only,) = getattr(value, "results", (value,))
    return only  # pyright: ignore[reportReturnType]


class Op(CustomSyntaxOp):
    """An op declared by its fields and its format.

    Where xDSL has an op of the same name, list that class as the last base and keep its accessor names,
    so that xDSL's passes match ours. Its constructor, syntax, verifier, effects and patterns are replaced.
    Assigning a field to a second name gives it a second accessor.
    """

    layout: ClassVar[Layout] = Layout({})
    format: ClassVar[str | None] = None
    """See `formats`. An op without one overrides `read_syntax` and `write`, or has only the generic form."""
    shown_by_hand: ClassVar[tuple[str, ...]] = ()
    """The properties that the format's `custom<...>` pieces show."""
    parents: ClassVar[tuple[str, ...]] = ()
    """The names of the ops that may hold this one, if not any."""
    _declared_traits: ClassVar[OpTraits] = OpTraits(tuple)

    def __init_subclass__(cls) -> None:
        fields: dict[str, Field] = {}
        for base in reversed(cls.__bases__):
            fields |= base.layout.fields if issubclass(base, Op) else {}
        aliases: dict[str, Field] = {}
        for name, field in vars(cls).items():
            if isinstance(field, Field) and field.name:
                aliases[name] = field
            elif isinstance(field, Field):
                field.name, field.key = name, field.key or (name if field.role == "property" else "")
                fields[name] = field
        cls.layout = Layout(fields)
        for name, field in (fields | aliases).items():
            setattr(cls, name, property(cls.layout.getter(field), cls.layout.setter(field)))
        generic_only = cls.format is None and cls.write is Op.write
        cls.print = Operation.print if generic_only else CustomSyntaxOp.print  # how xDSL's printer tells
        own = cls._declared_traits = vars(cls).get("traits", cls._declared_traits)
        stock: list[Any] = [
            base for base in cls.__mro__ if "traits" in vars(base) and not issubclass(base, Op)
        ]
        cls.traits = OpTraits(lambda: (*own, _RULES, *(_inherited(stock[0].traits, own) if stock else ())))

    def __init__(self, **fields: Any) -> None:
        """Each field by name. Optional and variadic ones, and results of implied type, may be left out."""
        layout = self.layout
        assert fields.keys() <= layout.fields.keys(), (
            f"{self.name} has no field {fields.keys() - layout.fields}"
        )
        operands: list[SSAValue] = []
        sizes: list[int] = []
        for field in layout.operands.fields:
            group = _group(field, fields)
            operands += map(value_of, group)
            sizes.append(len(group))
        properties = layout.defaults.copy()
        for key, field in layout.properties.items():
            if (attribute := fields.get(field.name)) is not None:
                properties[key] = attribute
        if layout.operands.segmented:
            properties[SEGMENTS] = i32_array(sizes)
        types: list[Attribute] = []
        for field in layout.results.fields:
            types += _group(field, fields) or ([_implied_type(field, fields)] if field.count == "one" else [])
        initialize(self, operands, types, properties, {})
        for field in layout.regions.fields:
            for region in _group(field, fields):
                self.add_region(region)
        if successors := layout.successors.fields:
            self.successors = [block for field in successors for block in _group(field, fields)]
        Operation.__post_init__(self)  # where xDSL's `ImplicitBuilder` hears of a new op

    def __post_init__(self) -> None:
        self.layout.sort_attributes(self.properties, self.attributes)
        Operation.__post_init__(self)

    @classmethod
    def from_parts(
        cls,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
    ) -> Self:
        cls.layout.sort_attributes(properties, attributes)
        op = initialize(object.__new__(cls), operands, result_types, properties, attributes)
        op.normalize()
        return op

    def property_names(self) -> AbstractSet[str]:
        return self.layout.keys

    def normalize(self) -> None:
        """Turn properties as other releases of MLIR or xDSL store them into ours, before verification."""

    # Syntax.

    @classmethod
    def read(cls, reader: Reader) -> Self:
        state, layout = State(reader.pos), cls.layout
        cls.read_syntax(reader, state)
        operands, types = state.resolve_operands(reader, layout), state.result_types(reader, layout)
        op = cls.from_parts(operands, types, state.properties, state.attributes)
        for region in state.regions:
            op.add_region(region)
        if state.successors:
            op.successors = state.successors
        return op

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if cls.format is None:
            reader.error(f"'{cls.name}' has no custom form: write it in the generic form")
        _compiled(cls)[0](reader, state)

    def write(self, printer: Printer) -> str | None:
        return None if self.format is None else _compiled(type(self))[1](self, printer)

    @classmethod
    def writer(cls) -> Callable[[Any, Printer], str | None]:
        return _compiled(cls)[1] if cls.write is Op.write and cls.format is not None else cls.write

    def unshown_attributes(self, shown: Collection[str] = ()) -> dict[str, Attribute]:
        """What belongs in braces, once the properties in `shown` and those at their default are left out."""
        defaults, unshown = self.layout.defaults, self.attributes.copy()
        for key, value in self.properties.items():
            if key not in shown and key != SEGMENTS and (key not in defaults or value != defaults[key]):
                unshown[key] = value
        return unshown

    # Verification.

    def check(self) -> None:
        """Raise `self.error(...)` if the op is invalid. Its fields are known to be as declared.

        The verdict is reused for every op with the same types and properties, so look at nothing else,
        except in an op that has regions or successors. The ops inside its regions are already verified.
        """

    def check_copied_property(self) -> None:
        """`check`, for an op that differs from a valid one only in the numbers of its `copied_property`."""
        self.check()

    def check_in_context(self, symbols: Symbols) -> None:
        """Like `check`, for what depends on the ops around this one. Those may not be verified yet."""

    def error(self, message: str) -> LocatedError:
        return op_error(self, message)

    def check_parent(self) -> None:
        parent = parent_of(self)
        if parent is not None and name_of(parent) not in self.parents:
            wanted = ", ".join(self.parents)
            raise self.error(f"expects parent op {'to be one of ' if self.parents[1:] else ''}'{wanted}'")

    def verify_(self) -> None:
        """xDSL's entry point."""
        try:
            check_fields(self, self.layout)
            if self.parents:
                self.check_parent()
            self.check()
            self.check_in_context(Symbols())
        except LocatedError as error:
            raise VerifyException(error.message) from None


@cache
def _compiled(kind: type[Op]) -> tuple[Read, Write]:
    return compile_format(kind, kind.layout, kind.format or "", kind.shown_by_hand)


def _inherited(stock: OpTraits, own: OpTraits) -> list[OpTrait]:
    replaced = (*_NEVER_INHERITED, *map(type, own))
    return [trait for trait in stock if not isinstance(trait, replaced)]


def _group(field: Field, given: dict[str, Any]) -> Sequence[Any]:
    value = given.get(field.name)
    return () if value is None else value if field.count == "many" else (value,)


def _implied_type(field: Field, given: dict[str, Any]) -> Attribute:
    if field.like is None:
        assert field.constraint.only is not None, f"the type of '{field.name}' is missing"
        return field.constraint.only
    model = given[field.like.field]
    type = model if isinstance(model, Attribute) else value_of(model).type
    return field.like.transform(type) if field.like.transform else type
