"""Builds a pass from its options, as `mlir-opt` takes them: `fold-0d=true disable-patterns=a,b`."""

import dataclasses
import re
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from xdsl.passes import ModulePass

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.patterns import regex

PassT = TypeVar("PassT", bound=ModulePass)

_QUOTED = r"""\"[^"]*"|'[^']*'"""
_OPTION = regex(rf"([^\s=]+)(?:=((?:{_QUOTED}|\{{[^}}]*\}}|\S)*))?")
_ITEM = regex(rf"(?:{_QUOTED}|[^,])+")
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


def option_defaults(kind: type[ModulePass]) -> dict[str, object]:
    return {field.name.replace("_", "-"): field.default for field in dataclasses.fields(kind) if field.init}


def configure(kind: type[PassT], flag: str, text: str) -> PassT:
    known, given = option_defaults(kind), dict[str, object]()
    for key, value in _OPTION.findall(text):
        name = key.replace("-", "_")
        if key.replace("_", "-") not in known:
            hint = did_you_mean(key, known) or f"; it has {', '.join(known) or 'none'}"
            raise LocatedError(f"pass '{flag}' has no option {key!r}{hint}")
        try:
            given[name] = _convert(value, get_type_hints(kind)[name])
        except ValueError as error:
            raise LocatedError(f"option '{key}' of pass '{flag}' {error}, not {value!r}") from None
    if missing := kind.required_fields() - given.keys():
        raise LocatedError(f"pass '{flag}' needs the option '{min(missing).replace('_', '-')}'")
    optional = {key.replace("-", "_") for key, default in known.items() if default is dataclasses.MISSING}
    return kind(**(dict.fromkeys(optional) | given))


def _convert(text: str, wanted: Any) -> object:
    """`text` as a value of the field's type. The `ValueError` says what the option takes."""
    origin, members = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        return _first_that_fits(text, members)
    if origin is tuple:
        items = _ITEM.findall(text.removeprefix("{").removesuffix("}"))
        return tuple(_convert(item.strip(), members[0]) for item in items)
    text = text[1:-1] if re.fullmatch(_QUOTED, text) else text
    if origin is Literal or wanted is bool:
        choices = _BOOLEANS if wanted is bool else {str(member): member for member in members}
        if (key := text.lower() if wanted is bool else text) not in choices:
            raise ValueError(f"takes {' or '.join(['true', 'false'] if wanted is bool else choices)}")
        return choices[key]
    try:
        return wanted(text)
    except ValueError:
        raise ValueError(f"takes {'an integer' if wanted is int else 'a number'}") from None


def _first_that_fits(text: str, members: tuple[Any, ...]) -> object:
    if not text and NoneType in members and bool not in members:
        return None
    *first, last = (member for member in members if member is not NoneType)
    for member in first:
        try:
            return _convert(text, member)
        except ValueError:
            continue
    return _convert(text, last)
