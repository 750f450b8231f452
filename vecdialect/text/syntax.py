"""The base class of ops whose custom form our reader and printer know."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.dialects.builtin import LocationAttr, UnknownLoc
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer as StockPrinter

from vecdialect.ir.diagnostics import Origin
from vecdialect.ir.internals import WithPlainOperands
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.xdsl_bridge import read_in_xdsl, write_in_xdsl

_UNKNOWN = UnknownLoc()


class _LocationOfOrigin:
    """`op.location` until one is assigned: built on request, since few ops are ever asked."""

    def __get__(self, op: CustomSyntaxOp | None, owner: type) -> LocationAttr:
        return _UNKNOWN if op is None or op.origin is None else op.origin.location()


class _Nominal(ABCMeta):
    """Ops have no virtual subclasses. Searching for them makes each `isinstance` several times slower."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class CustomSyntaxOp(WithPlainOperands, metaclass=_Nominal):
    default_dialect: ClassVar[str | None] = None
    """The dialect whose ops drop their prefix inside this op, as `return` does inside a function."""
    copied_property: ClassVar[str] = ""
    """An integer or list of i64 that `read` only copies from after the operands, where it stands alone or
    first in braces. Nothing else in the op may depend on its numbers, and its field must take any, since
    the parse cache reuses a line for one that differs in these."""
    later_properties: ClassVar[tuple[str, ...]] = ()
    """Those that MLIR 22 lacks, and would drop. The generic form has them among the attributes."""

    origin: Origin | None = None
    if not TYPE_CHECKING:
        location = _LocationOfOrigin()
        # xDSL defines the same two in Python, which makes every set or dictionary of ops slow.
        __hash__ = object.__hash__
        __eq__ = object.__eq__

    @classmethod
    def read(cls, reader: Reader) -> Self:
        """Read what follows the op's name."""
        raise NotImplementedError

    def write(self, printer: Printer) -> str | None:
        """The text that follows the op's name, or None to have the generic form printed."""
        raise NotImplementedError

    @classmethod
    def writer(cls) -> Callable[[Any, Printer], str | None]:
        """`write`, or a quicker function that does the same for ops of just this class."""
        return cls.write

    @classmethod
    def from_parts(
        cls,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
    ) -> Self:
        """Build an op from what its generic form lists."""
        raise NotImplementedError

    def property_names(self) -> AbstractSet[str]:
        """Those that an op of this class may have."""
        return self.properties.keys()

    def result_names(self) -> Mapping[int, str] | None:
        """Names such as `cst`, by the index of the first result that each covers; `""` asks for a number."""
        return None

    def argument_names(self, region: Region) -> Sequence[str] | None:
        """Names for the arguments of the region's entry block, in place of `arg0`, `arg1`, ..."""
        return None

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        op, origin = read_in_xdsl(parser, cls.read)
        op.origin = origin
        return op

    def print(self, printer: StockPrinter) -> None:
        write_in_xdsl(printer, self, self.write)


class OutdatedOp(CustomSyntaxOp):
    """An op that MLIR has dropped. The reader replaces it at once."""

    def replacement(self) -> Sequence[Operation]:
        """Today's ops for the same thing, in order. The last one gives the results."""
        raise NotImplementedError
