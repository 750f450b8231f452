"""Finds the functions that a pass left alone, which need not be run."""

import re
from collections import defaultdict
from functools import cache

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.ir.internals import children_of
from vecdialect.ir.structure import symbol_name
from vecdialect.text.attribute_printer import printed_symbol
from vecdialect.text.module_printer import to_text
from vecdialect.text.scanner import STRING

UNCHANGED = Finding(Verdict.PROVED, "by its text, which is unchanged")

_SYMBOL = re.compile(rf"{STRING}|(@(?:{STRING}|[\w$.-]+))")


def symbols_in(text: str) -> list[str]:
    """With their `@`. Text shows even those that an unknown op or attribute refers to."""
    return list(filter(None, _SYMBOL.findall(text)))


class Definitions:
    """The symbols of a module and of the modules in it, as text."""

    def __init__(self, root: Operation) -> None:
        self._text = cache(to_text)
        self._named = defaultdict[str, list[Operation]](list)
        self._add(root)

    def _add(self, table: Operation) -> None:
        for op in children_of(table):
            if (name := symbol_name(op)) is not None:
                self._named[printed_symbol(name)].append(op)
            if isinstance(op, ModuleOp):
                self._add(op)

    def closure(self, function: Operation) -> list[str]:
        """The text of `function`, and of every symbol, in whichever module, that it may depend on."""
        ops, seen = [function], set[str]()
        for op in ops:  # which grows
            for name in symbols_in(self._text(op)):
                if name not in seen:
                    seen.add(name)
                    ops += self._named[name]
        return list(map(self._text, ops))
