"""Reads a list of passes, in MLIR's syntax or xDSL's: `builtin.module(func.func(a{x=1}),b)`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import parse_spec

from vecdialect.cli.pass_options import configure
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.internals import children_of
from vecdialect.ir.patterns import regex
from vecdialect.ir.structure import name_of, structure_of
from vecdialect.passes import pass_class, pass_flags
from vecdialect.passes.base import Pass

_ELEMENT = regex(
    r"""\s*(?P<name>[\w.-]+)\s*
    (?: (?P<nested>\() | \{(?P<options>(?:"[^"]*"|\{[^{}]*\}|[^{}"])*)\} | (?P<external>\[[^\]]*\]) )?""",
    re.VERBOSE,
)
_CLOSING = regex(r"([\s)]*)(,|$)")


@dataclass(eq=False, repr=False)
class Step:
    flag: str
    pass_: ModulePass
    anchors: tuple[str, ...] = ()
    """The names of the ops to step into, from the module down."""

    def roots(self, module: Operation) -> list[Operation]:
        found = [module]
        for anchor in self.anchors:
            found = [child for op in found for child in children_of(op) if _is_anchor(child, anchor)]
        return found


def _is_anchor(op: Operation, anchor: str) -> bool:
    return structure_of(type(op)).isolated if anchor == "any" else name_of(op) == anchor


@cache
def _xdsl_passes() -> dict[str, Callable[[], type[ModulePass]]]:
    """xDSL's passes and its plugins'. Listing them costs more than a small run, so ours come first."""
    from xdsl.universe import Universe

    return Universe.get_multiverse().all_passes


def all_pass_names() -> list[str]:
    return [*pass_flags(), *_xdsl_passes()]


def find_pass(name: str) -> type[ModulePass] | None:
    if name in pass_flags():
        return pass_class(name)
    return _xdsl_passes()[name]() if name in _xdsl_passes() else None


def step_for(name: str, options: str, anchors: tuple[str, ...] = ()) -> Step:
    kind = find_pass(name)
    if kind is None:
        hint = did_you_mean(name, pass_flags(), cutoff=0.7) or did_you_mean(name, all_pass_names())
        raise LocatedError(f"there is no pass named {name!r}{hint}")
    if anchors and anchors[-1] != "builtin.module" and not issubclass(kind, Pass):
        raise LocatedError(f"pass '{name}' runs on modules, not on '{anchors[-1]}'")
    return Step(name, configure(kind, name, options), anchors)


def parse_pipeline(text: str) -> list[Step]:
    steps, anchors, position = list[Step](), list[str](), 0
    while text[position:].strip():
        element = _ELEMENT.match(text, position)
        if element is not None:
            name, position = element["name"], element.end()
            if element["nested"]:
                anchors.append(name)
                continue
            # The outermost `builtin.module(...)` or `any(...)` is the input itself.
            inner = tuple(anchors[anchors[:1] in (["builtin.module"], ["any"]) :])
            if element["external"] and name == "mlir-opt":
                spec = parse_spec(name + element["external"])
                steps.append(Step(name, _xdsl_passes()[name]().from_spec(spec), inner))
            else:
                steps.append(step_for(name, element["options"] or element["external"] or "", inner))
        closing = _CLOSING.match(text, position)
        if closing is None or closing[1].count(")") > len(anchors):
            raise LocatedError(f"cannot read the pass pipeline at {text[position:].strip()[:40]!r}")
        del anchors[len(anchors) - closing[1].count(")") :]
        position = closing.end()
    if anchors:
        raise LocatedError(f"the pass pipeline lacks the ')' of '{anchors[-1]}('")
    return steps
