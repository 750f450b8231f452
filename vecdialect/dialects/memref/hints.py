"""Alignment and cache hints."""

from xdsl.dialects.builtin import i64

from vecdialect.definition.fields import optional_prop
from vecdialect.definition.op import Op
from vecdialect.definition.properties import ALIGNMENT
from vecdialect.definition.state import State
from vecdialect.ir.constants import int_attr
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def alignment_attr(alignment: int | None) -> object:
    return None if alignment is None else int_attr(alignment, i64)


class Aligned(Op):
    """MLIR 22 keeps hints in the braces. LLVM 24 writes `alignment = 16` or `alignment(16)` before them."""

    alignment = optional_prop(ALIGNMENT)

    @classmethod
    def read_hints(cls, reader: Reader, state: State) -> None:
        while (key := reader.peek_identifier()) in ("alignment", "nontemporal", "invariant"):
            reader.identifier()
            in_parentheses = reader.accept("(")
            if not in_parentheses:
                reader.expect("=")
            holder = state.attributes if key == "invariant" else state.properties  # MLIR 22 lacks it
            holder[key] = ALIGNMENT.read(reader) if key == "alignment" else reader.attribute()
            if in_parentheses:
                reader.expect(")")

    def write_hints(self, printer: Printer) -> str:
        return ""
