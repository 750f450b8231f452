"""The enums of linalg, and the kinds of property that several of its ops have."""

from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.properties import AFFINE_MAP, array_of, instance_of
from vecdialect.definition.shaped import is_ranked

UNARY = "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf"
BINARY = "add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned powf"
TERNARY = "select"
ARITY = {name: n for n, names in enumerate((UNARY, BINARY, TERNARY), 1) for name in names.split()}
"""How many operands each scalar function takes."""


def _enum(name: str, cases: str) -> type[EnumAttribute[StrEnum]]:
    """The class of `#linalg.name<case>`."""
    enum: type[StrEnum] = StrEnum(name, {case: case for case in cases.split()})  # pyright: ignore

    class Enum(EnumAttribute[enum]):
        @classmethod
        def parse_parameter(cls, parser: AttrParser) -> StrEnum:
            with parser.in_angle_brackets():
                return parser.parse_str_enum(enum)

        def print_parameter(self, printer: Printer) -> None:
            printer.print_string(f"<{self.data}>")

    Enum.name = f"linalg.{name}"
    Enum.__name__ = Enum.__qualname__ = f"{name.title().replace('_', '')}Attr"
    return irdl_attr_definition(Enum)


TypeFnAttr = _enum("type_fn", "cast_signed cast_unsigned")
UnaryFnAttr = _enum("unary_fn", UNARY)
BinaryFnAttr = _enum("binary_fn", BINARY)
TernaryFnAttr = _enum("ternary_fn", TERNARY)
ElementwiseKindAttr = _enum("elementwise_kind", " ".join(ARITY))

CAST_UNSIGNED = TypeFnAttr(TypeFnAttr.enum_type("cast_unsigned"))
TYPE_FN = instance_of(TypeFnAttr, "allowed 32-bit signless integer cases: 0, 1")
MAPS = array_of(AFFINE_MAP, "AffineMap array attribute")
RANKED = TypeConstraint[Attribute]("ranked tensor or memref of any type values", is_ranked)
