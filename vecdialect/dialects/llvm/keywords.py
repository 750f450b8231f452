"""Keywords that stand for properties, as in `llvm.func internal hidden @f`."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute

from vecdialect.definition.fields import Field, optional_prop, prop
from vecdialect.definition.op import Op
from vecdialect.definition.properties import ATTRIBUTE, keyword_enum
from vecdialect.definition.state import State
from vecdialect.ir.constants import int_attr
from vecdialect.text.attribute_printer import remember_printed
from vecdialect.text.reader import Reader


class Keywords:
    """The first word is the default. Without a `mnemonic`, the property is the number of the word."""

    def __init__(self, key: str, mnemonic: str | None, words: str, kind: Any = None) -> None:
        self.key, self._mnemonic, self._words, self._kind = key, mnemonic, words.split(), kind
        self.default = self._attribute(self._words[0])

    def _attribute(self, word: str) -> Attribute:
        if self._mnemonic is None:
            return int_attr(self._words.index(word), i64)
        attribute = self._kind(word)
        remember_printed(attribute, f"#llvm.{self._mnemonic}<{word}>")
        return attribute

    def field(self) -> Any:
        kind = ATTRIBUTE if self._mnemonic else keyword_enum(self.key, self._words)
        return prop(kind, default=self.default)

    def read(self, reader: Reader, state: State) -> None:
        if reader.peek_identifier() in self._words:
            state.properties[self.key] = self._attribute(reader.identifier())

    def write(self, op: Op) -> str | None:
        """None if the property has no keyword."""
        value = op.properties[self.key]
        if value == self.default:
            return ""
        return next((f" {word}" for word in self._words if self._attribute(word) == value), None)


LINKAGE = Keywords(
    "linkage",
    "linkage",
    "external private internal available_externally linkonce weak common appending extern_weak "
    "linkonce_odr weak_odr",
    stock.LinkageAttr,
)
VISIBILITY = Keywords("visibility_", None, "default hidden protected")
UNNAMED = Keywords("unnamed_addr", None, "default local_unnamed_addr unnamed_addr")
CONVENTION = Keywords(
    "CConv",
    "cconv",
    "ccc fastcc coldcc tailcc anyregcc preserve_mostcc preserve_allcc swiftcc swifttailcc",
    stock.CallingConventionAttr,
)
TAIL = Keywords(
    "TailCallKind",
    "tailcallkind",
    "none tail musttail notail",
    lambda word: stock.TailCallKindAttr(stock.TailCallKind(word)),  # pyright: ignore
)


def keywords_of(op: Op, listed: Sequence[Keywords]) -> str | None:
    words = [keywords.write(op) for keywords in listed]
    return None if None in words else "".join(cast(list[str], words))


def hints(names: str) -> dict[str, Field]:
    """Properties that say how to compile, not what to compute."""
    return {name: cast(Field, optional_prop(ATTRIBUTE)) for name in names.split()}
