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
_ALIASES = r"(?:[#!].*\n|\n)*"
_IR = re.compile(
    rf"""(?P<aliases>{_ALIASES})
         (?P<op>.*\n (?:(?:[ ^].*|}}.*\{{)\n)* (?:}}.*\n)?)
         {_ALIASES} (?:\{{-\#\n (?:[ ].*\n)* \#-}}\n)?""",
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
        return _read(self.source)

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
    runs = [(dump, case) for dump, case in zip(dumps, cases) if dump.is_after]
    unchecked = dict.fromkeys(dump.pass_name for dump, case in runs if case is None)
    return [_labelled(case, dump) for dump, case in runs if case], list(unchecked)


def _module_name(dump: _Dump) -> str:
    found = re.search(r"(?m)^module (@\S+)", dump.source.text)
    return found[1] if found else ""


def _labelled(case: Case, dump: _Dump) -> Case:
    return replace(case, pass_name=dump.pass_name, trouble="it failed" if dump.has_failed else case.trouble)


def _between_modules(dumps: Sequence[_Dump]) -> list[Case | None]:
    return [None, *(Case(old.source, new.source) for old, new in pairwise(dumps))]


def _between_symbols(dumps: Sequence[_Dump]) -> Iterator[Case | None]:
    """Follows the latest text of each symbol. One that has not been shown is taken from a later module."""
    latest: dict[str, str] = {}
    later = {name: text for dump in reversed(dumps) if dump.is_module for name, text in dump.symbols.items()}
    for dump in dumps:
        if any(isinstance(op, ModuleOp) and any(functions_of(op)) for op in dump.ops):
            message = "symbols in nested modules cannot be told apart; add --mlir-print-ir-module-scope"
            raise LocatedError(message, Origin(dump.source, 0))
        old = latest if dump.is_module else {name: latest[name] for name in dump.symbols if name in latest}
        is_known = old or not dump.ops  # if it is invalid, checking it will say why
        yield _case(dump, old, ChainMap(latest, later)) if dump.is_after and is_known else None
        if dump.is_module:
            latest = {}
        latest.update(dump.symbols)


def _case(dump: _Dump, old: Mapping[str, str], known: ChainMap[str, str]) -> Case:
    """Each side gets the symbols that it refers to. A pass on a function sees only the types of callees."""
    uses = [op for root in (*_read(Source("".join(old.values()))), *dump.ops) for op in walk(root)]
    callees = {} if dump.is_module else dict(_callees(uses))
    unknown = {name: text for name, text in _globals(uses) if name not in known}
    context = _needed([*old.values(), dump.source.text], ChainMap(callees, known, unknown))
    own = old if dump.is_module else dump.symbols
    around = "".join(text for name, text in context.items() if name not in own)
    before = Source("".join(old.values()) + around, f"<before {dump.pass_name}>")
    after = dump.source if dump.is_module else replace(dump.source, text=dump.source.text + around)
    return Case(before, after, unknown_globals=list(unknown))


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


def _read(source: Source) -> list[Operation]:
    """Not verified, as a function lacks the symbols around it. There are none if the text is invalid."""
    try:
        return children_of(read_module(source, new_context(allow_unregistered=True)))
    except LocatedError:
        return []
