"""`--dump`: turns what `--mlir-print-ir-after-all` wrote into a case for each run of a pass."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Operation

from vecdialect.cli.checking.cases import Case
from vecdialect.dialects.func import CallOp
from vecdialect.dialects.memref import GetGlobalOp
from vecdialect.dialects.registry import new_context, read_module
from vecdialect.execution.checking.equivalence import functions_of
from vecdialect.execution.checking.unchanged import symbols_in
from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.ir.internals import children_of, walk
from vecdialect.ir.structure import symbol_name
from vecdialect.text.attribute_printer import printed, printed_symbol
from vecdialect.text.module_printer import to_text

_HEADER = re.compile(r"(?m)^// (?:-----//|\*\*\*) IR Dump (Before|After) (.*?) (?://----- //|\*\*\*.*)\n")
_FLAG = re.compile(r"\(([\w.-]+)\)")
_IR = re.compile(
    r"""(?:[#!].*\n|\n)*                                        # aliases
        (?P<op>.*\n (?:(?:[ ^].*|}.*\{)\n)* (?:}.*\n)?)
        (?:[#!].*\n)* (?:\n\{-\#\n (?:[ ].*\n)* \#-}\n)?        # locations and resources""",
    re.VERBOSE,
)
"""One op as MLIR prints it. Diagnostics and the tool's own output may follow."""


@dataclass
class _Dump:
    is_after: bool
    pass_name: str
    has_failed: bool
    is_module: bool
    source: Source

    @cached_property
    def ops(self) -> list[Operation]:
        """Not verified, as a function lacks the symbols around it. There are none if the text is invalid."""
        try:
            return children_of(read_module(self.source, new_context(allow_unregistered=True)))
        except LocatedError:
            return []

    @cached_property
    def symbols(self) -> dict[str, str]:
        names = ((symbol_name(op), op) for op in self.ops)
        return {printed_symbol(name): to_text(op, local_scope=True) for name, op in names if name is not None}


def _dumps(log: Source) -> Iterator[_Dump]:
    parts = _HEADER.split(log.text + "\n")
    line = log.first_line + parts[0].count("\n")
    for when, title, text in zip(parts[1::3], parts[2::3], parts[3::3]):
        flag, found = _FLAG.search(title), _IR.match(text)
        is_module = bool(found and re.match(r'"?(builtin\.)?module\b', found["op"]))
        source = Source(found[0] if found else text, log.name, line + 1)
        yield _Dump(when == "After", flag[1] if flag else title, " Failed" in title, is_module, source)
        line += 1 + text.count("\n")


def dump_cases(log: Source) -> tuple[list[Case], list[str]]:
    """The cases, and the passes that had a run whose input the log does not show."""
    dumps = list(_dumps(log))
    if not dumps:
        raise LocatedError("there is no 'IR Dump' here; see --mlir-print-ir-after-all", Origin(log, 0))
    if all(dump.is_module for dump in dumps) and len(set(map(_module_name, dumps))) == 1:
        cases: Iterable[Case | None] = _between_modules(dumps)
    else:
        cases = _between_symbols(dumps)
    checked, unchecked, running = list[Case](), dict[str, None](), list[str]()
    for dump, case in zip(dumps, cases):
        if not dump.is_after:
            # A pass that runs others, as the inliner does, changes the IR between their dumps.
            checked += [replace(case, pass_name=running[-1])] if case and running else []
            running.append(dump.pass_name)
            continue
        del running[-1:]
        if case is None:
            unchecked[dump.pass_name] = None
        else:
            checked.append(replace(case, pass_name=dump.pass_name, trouble="it failed" * dump.has_failed))
    return checked, list(unchecked)


def _module_name(dump: _Dump) -> str:
    found = re.search(r"(?m)^module (@\S+)", dump.source.text)
    return found[1] if found else ""


def _between_modules(dumps: Sequence[_Dump]) -> list[Case | None]:
    return [None, *(Case(old.source, new.source) for old, new in pairwise(dumps))]


def _between_symbols(dumps: Sequence[_Dump]) -> Iterator[Case | None]:
    """Follows the latest text of each symbol. One that has not been shown is declared, or found later on."""
    latest, callees, globals = dict[str, str](), dict[str, str](), dict[str, str]()
    later = {name: text for dump in reversed(dumps) if dump.is_module for name, text in dump.symbols.items()}
    for dump in dumps:
        if any(isinstance(op, ModuleOp) and any(functions_of(op)) for op in dump.ops):
            message = "symbols in nested modules cannot be told apart; add --mlir-print-ir-module-scope"
            raise LocatedError(message, Origin(dump.source, 0))
        if dump.is_module:
            old, known = latest, ChainMap(latest, later)
        else:
            ops = [op for root in dump.ops for op in walk(root)]
            callees.update(_callees(ops))
            globals.update(_globals(ops))
            old = {name: latest[name] for name in dump.symbols if name in latest}
            known = ChainMap(latest, callees, later)
        is_invalid = not dump.ops and not dump.is_module  # checking it will say why
        yield _case(dump, old, known, ChainMap(callees, globals)) if old or is_invalid else None
        if dump.is_module:
            latest = {}
        latest.update(dump.symbols)


def _case(
    dump: _Dump, old: Mapping[str, str], known: ChainMap[str, str], declared: ChainMap[str, str]
) -> Case:
    """Each side gets the symbols that it refers to."""
    context = _needed(
        [*old.values(), *([] if dump.is_module else [dump.source.text])], ChainMap(known, declared)
    )
    own = old if dump.is_module else dump.symbols
    around = "".join(text for name, text in context.items() if name not in own)
    before = Source("".join(old.values()) + around, "<before>")
    after = dump.source if dump.is_module else replace(dump.source, text=dump.source.text + around)
    return Case(before, after, unknown_symbols=[name for name in context if name not in known])


def _needed(texts: list[str], known: Mapping[str, str]) -> dict[str, str]:
    needed: dict[str, str] = {}
    for text in texts:  # which grows
        for name in symbols_in(text):
            if name in known and name not in needed:
                needed[name] = known[name]
                texts.append(known[name])
    return needed


def _callees(ops: Iterable[Operation]) -> Iterator[tuple[str, str]]:
    for op in ops:
        if isinstance(op, CallOp):
            name, type = printed(op.callee), FunctionType.from_lists(op.operand_types, op.result_types)
            yield name, f"func.func private {name}{printed(type)}\n"


def _globals(ops: Iterable[Operation]) -> Iterator[tuple[str, str]]:
    for op in ops:
        if isinstance(op, GetGlobalOp):
            yield printed(op.name_), f"memref.global {printed(op.name_)} : {printed(op.result_types[0])}\n"
