"""The vector dialect's attributes."""

from enum import auto

from xdsl.dialects.utils import EnumAttribute
from xdsl.dialects.vector import CombiningKindAttr, CombiningKindFlag
from xdsl.ir import Attribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from vecdialect.definition.properties import stripped
from vecdialect.ir.types import is_float, is_index, is_integer

Kind = CombiningKindFlag
"""How a reduction combines two values: `Kind.ADD`, `Kind.MAXSI`, ..."""

KIND = stripped(CombiningKindAttr, "Kind of combining function for contractions and reductions")
ADD = CombiningKindAttr(Kind.ADD)

_FLOAT_KINDS = {Kind.MINNUMF, Kind.MAXNUMF, Kind.MINIMUMF, Kind.MAXIMUMF}


def kind_applies(kind: Kind, element: Attribute) -> bool:
    if is_float(element):
        return kind in _FLOAT_KINDS or kind in (Kind.ADD, Kind.MUL)
    return (is_integer(element) or is_index(element)) and kind not in _FLOAT_KINDS


class IteratorType(StrEnum):
    PARALLEL = auto()
    REDUCTION = auto()


class Punctuation(StrEnum):
    NO_PUNCTUATION = auto()
    NEWLINE = auto()
    COMMA = auto()
    OPEN = auto()
    CLOSE = auto()


@irdl_attr_definition
class IteratorTypeAttr(EnumAttribute[IteratorType]):
    name = "vector.iterator_type"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> IteratorType:
        with parser.in_angle_brackets():
            return parser.parse_str_enum(IteratorType)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


@irdl_attr_definition
class PunctuationAttr(EnumAttribute[Punctuation]):
    name = "vector.punctuation"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Punctuation:
        with parser.in_angle_brackets():
            return parser.parse_str_enum(Punctuation)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")
