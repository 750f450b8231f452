from xdsl.dialects import vector as stock
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import MemoryWriteEffect

from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.fields import optional_operand, optional_prop, prop
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import STRING, stripped
from vecdialect.ir.types import is_float, is_index, is_integer, is_vector
from vecdialect.ops.attributes import Punctuation, PunctuationAttr
from vecdialect.text.printer import Printer

_PRINTABLE = TypeConstraint[Attribute](
    "a vector, integer, index or float",
    lambda type: is_vector(type) or is_integer(type) or is_index(type) or is_float(type),
)
_NEWLINE = PunctuationAttr(Punctuation.NEWLINE)


class PrintOp(Op, stock.PrintOp):
    """Prints a value, a string or a punctuation mark to standard output."""

    name = "vector.print"
    format = "(? $source : type($source)?)(? str $string?)(? punctuation $punctuation?) attr-dict"
    traits = traits_def(MemoryWriteEffect())

    source = optional_operand(_PRINTABLE)  # pyright: ignore[reportIncompatibleVariableOverride]
    punctuation = prop(stripped(PunctuationAttr, "Punctuation for separating vectors"), default=_NEWLINE)
    string = optional_prop(STRING, key="stringLiteral")

    def __init__(self, what: ValueLike | str | None, punctuation: Punctuation = Punctuation.NEWLINE) -> None:
        given = {"string": StringAttr(what)} if isinstance(what, str) else {"source": what}
        super().__init__(**given, punctuation=PunctuationAttr(punctuation))

    def write(self, printer: Printer) -> str | None:
        """A bare `vector.print` would take the result of the next op for its operand."""
        text = super().write(printer)
        is_ambiguous = not text and self.next_op is not None and bool(self.next_op.results)
        return " punctuation <newline>" if is_ambiguous else text

    def check(self) -> None:
        if self.string is not None and (self.source is not None or self.punctuation != _NEWLINE):
            raise self.error(
                "failed to verify that `source` or `punctuation` are not set when printing strings"
            )
