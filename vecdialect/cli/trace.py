"""`--trace-rewrites`: each rewrite as a small diff, under its rule's name and law."""

import sys
from itertools import count

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.cli.common import wants_colour
from vecdialect.ir.diagnostics import origin_of
from vecdialect.rewriting.rewriter import Listener, Rewrite
from vecdialect.rewriting.rule import Rule
from vecdialect.text.module_printer import ModulePrinter
from vecdialect.text.names import Names

_COLOURS = {"-": 31, "+": 32}
_LINES_PER_OP = 12


class _LastingNames(Names):
    """Values keep the names that they had when the pass began. New ones are `%new0`, `%new1`, ..."""

    def __init__(self, module: Operation) -> None:
        super().__init__(module, generic=False)
        self._fresh = count()

    def __missing__(self, named: SSAValue | Block) -> str:
        return self.setdefault(named, f"{'^' if isinstance(named, Block) else '%'}new{next(self._fresh)}")


class Trace(Listener):
    """Follows one pass over `module`, on standard error."""

    def __init__(self, module: Operation) -> None:
        self._printer = ModulePrinter(_LastingNames(module))
        self._colour = wants_colour(2)
        self._inserted: dict[Operation, None] = {}
        self._held_back: set[tuple[Rule, Operation]] = set()

    def before(self, rewrite: Rewrite) -> None:
        self._inserted.clear()
        self._heading(rewrite.rule, rewrite.root, rewrite.rule.law)
        for op in dict.fromkeys(rewrite.producers):
            self._show(" ", op)
        self._show("-", rewrite.root)

    def inserted(self, op: Operation) -> None:
        self._inserted[op] = None

    def after(self, rewrite: Rewrite) -> None:
        for op in self._inserted | {rewrite.root: None}:
            if op.parent is not None and op.parent_op() not in self._inserted:
                self._show("+", op)
        for old, new in zip(rewrite.root.results, rewrite.values):
            self._line(" ", f"{self._printer.value(old)} is now {self._printer.value(new)}")

    def held_back(self, rule: Rule, root: Operation) -> None:
        if (rule, root) not in self._held_back:
            self._held_back.add((rule, root))
            self._heading(rule, root, "held back by the 0-D guard; fold-0d=true lifts it")
            self._show(" ", root)

    def _heading(self, rule: Rule, root: Operation, text: str) -> None:
        origin = origin_of(root)
        print(f"{f'{origin}: ' if origin else ''}{rule.name}: {text}", file=sys.stderr)

    def _show(self, mark: str, op: Operation) -> None:
        lines = self._printer.op(op).split("\n")
        if len(lines) > _LINES_PER_OP:
            lines[_LINES_PER_OP - 2 : -1] = ["  ..."]
        for line in lines:
            self._line(mark, line)

    def _line(self, mark: str, text: str) -> None:
        line = f"  {mark} {text}"
        print(
            f"\033[{_COLOURS[mark]}m{line}\033[0m" if self._colour and mark in _COLOURS else line,
            file=sys.stderr,
        )
