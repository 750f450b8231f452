"""Attributes and types of dialects: `#arith.fastmath<nnan>`, `!llvm.ptr`, `#foo<"x">`."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, cast

from xdsl.context import Context
from xdsl.dialects.builtin import UnregisteredAttr
from xdsl.dialects.utils import BitEnumAttribute, EnumAttribute
from xdsl.ir import Attribute, OpaqueSyntaxAttribute

from vecdialect.ir.patterns import regex
from vecdialect.text.scanner import IDENTIFIER, STRING, SUFFIX, Scanner

_OTHER_MLIR_DIALECTS = """
    acc affine amdgpu amx arm_neon arm_sme arm_sve async bufferization cf complex dlti emitc func gpu
    index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf
    shape shard smt sparse_tensor spirv tensor tosa transform wasmssa x86vector xegpu xevm
"""
KEPT_DIALECTS = frozenset(_OTHER_MLIR_DIALECTS.split())
"""Attributes of these print as they were written, and are accepted even if xDSL cannot read them."""

CHECKED_DIALECTS = frozenset({"vector", "arith", "ub", "builtin"})
"""Every attribute of these has a class, so one that cannot be read is an error."""

_BRACKET = regex(rf'{STRING}|//[^\n]*+|->|>=|["<>()\[\]{{}}]')
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_ALIAS_USE = regex(rf"{STRING}|//[^\n]*+|([#!]{SUFFIX})(?!<)", re.ASCII)
_MNEMONIC = regex(IDENTIFIER, re.ASCII)


def end_of_body(scanner: Scanner, start: int) -> int:
    """The offset after the `>` that closes the `<` at `start`."""
    closers: list[str] = []
    for found in _BRACKET.finditer(scanner.text, start):
        mark = found[0]
        # In `d0 >= 0` the `>` closes nothing; in `!foo<a>= ...` it does.
        mark = ">" if mark == ">=" and closers[-1] == ">" else mark
        if mark in _CLOSERS:
            closers.append(_CLOSERS[mark])
        elif mark == '"':
            scanner.error("expected '\"' in string literal", found.start())
        elif len(mark) == 1:
            if mark != closers.pop():
                scanner.error(f"unbalanced '{mark}' character in pretty dialect name", found.start())
            if not closers:
                return found.start() + 1
    scanner.error("unbalanced '<' character in pretty dialect name", start)


def without_aliases(body: str, expand: Callable[[str], str]) -> str:
    """`body` with no comments, and with `expand(name)` for each name that may be an alias."""

    def replace(found: re.Match[str]) -> str:
        return expand(found[1]) if found[1] else found[0] if found[0][0] == '"' else ""

    return _ALIAS_USE.sub(replace, body)


def split_symbol(name: str, body: str) -> tuple[str, bool, str]:
    """The full name, whether the mnemonic stays inside the brackets, and the text after it.

    `gpu` with `<dim x>` gives `gpu.dim`, true and ` x`; `gpu` with `<thread<x>>` is just `gpu.thread<x>`.
    """
    mnemonic = None if "." in name else _MNEMONIC.match(body, 1)
    if mnemonic is None:
        return name, False, body
    rest = body[mnemonic.end() : -1]
    return f"{name}.{mnemonic[0]}", bool(rest) and not (rest[0] == "<" and rest[-1] == ">"), rest


def dialect_of(name: str) -> str:
    return name.partition(".")[0]


def may_have_type(attribute: Attribute) -> bool:
    """Whether a `: type` after `attribute` belongs to it, as it does in MLIR unless the class is ours."""
    return dialect_of(attribute.name) in KEPT_DIALECTS or isinstance(attribute, UnregisteredAttr)


def symbol_class(context: Context, name: str, is_type: bool) -> type[Attribute] | None:
    if "." not in name:
        return None
    found = context.get_optional_type(name) if is_type else context.get_optional_attr(name)
    return None if found is None or issubclass(found, UnregisteredAttr) else found


_unregistered_class = lru_cache(maxsize=1 << 10)(UnregisteredAttr.with_name_and_type)


def unregistered(name: str, body: str, is_type: bool) -> UnregisteredAttr:
    name, is_opaque, rest = split_symbol(name, body)
    if rest == "<>":
        # xDSL cannot tell empty brackets from none, unless they count as part of the name.
        name, rest = name + rest, ""
    return _unregistered_class(name, is_type)(name, is_type, is_opaque, rest if is_opaque else rest[1:-1])


def is_plain_enum(cls: type[Attribute]) -> bool:
    """Whether `cls` is written `#dialect.name<word>`, or with several words if it is a set of flags."""
    return issubclass(cls, EnumAttribute | BitEnumAttribute) and not issubclass(cls, OpaqueSyntaxAttribute)


@cache
def _enum_members(cls: type[EnumAttribute[Any]]) -> dict[str | None, frozenset[Any]]:
    members: dict[str | None, frozenset[Any]] = {str(case.value): frozenset([case]) for case in cls.enum_type}
    if issubclass(cls, BitEnumAttribute):
        members = {cls.none_value: frozenset(), **members, cls.all_value: frozenset(cls.enum_type)}
        members.pop(None, None)
    return members


@cache
def _enum_attribute(cls: type[EnumAttribute[Any]], cases: frozenset[Any]) -> Attribute:
    """One object for each value, so that the verifier knows it again."""
    return cls.new(cases if issubclass(cls, BitEnumAttribute) else next(iter(cases)))


def read_enum(scanner: Scanner, cls: type[Attribute]) -> Attribute:
    """`<add>` or `<nnan, ninf>`, for a class that `is_plain_enum`."""
    enum = cast(type[EnumAttribute[Any]], cls)
    members, is_flags = _enum_members(enum), issubclass(cls, BitEnumAttribute)

    def word() -> frozenset[Any]:
        start, name = scanner.pos, scanner.optional_identifier()
        if name not in members:
            scanner.error(f"expected #{cls.name} to be one of: {', '.join(map(str, members))}", start)
        return members[name]

    scanner.expect("<")
    cases = word()
    while is_flags and (scanner.accept(",") or scanner.accept("|")):
        cases |= word()
    scanner.expect(">")
    return _enum_attribute(enum, cases)
