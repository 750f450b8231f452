"""Canonicalization: the built-in rules under the greedy driver."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec

from xdsl.ir import Attribute, Operation

from vecdialect.definition.dialect import modules_of
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in

_RULES = "vecdialect.rules"


@cache
def _rules_of(module: str) -> tuple[Rule, ...]:
    return (
        tuple(rule for found in modules_of(module) for rule in rules_in(found)) if find_spec(module) else ()
    )


def all_rules() -> tuple[Rule, ...]:
    return _rules_of(_RULES)


@cache
def rules_about(kind: type[Operation]) -> tuple[Rule, ...]:
    """The rules of the family that defines `kind`, and those for any op. Other families stay unloaded."""
    family = ()
    if kind.__module__.startswith(("vecdialect.ops.", "vecdialect.dialects.")):
        family = _rules_of(f"{_RULES}.{kind.__module__.split('.')[2]}")
    return (*_rules_of(f"{_RULES}.constants"), *family)


def canonical_rules(extra: Iterable[Rule] = (), disabled: Iterable[str] = ()) -> RuleSet:
    return _rule_set(tuple(extra), tuple(disabled))


@lru_cache(maxsize=8)  # a set builds its index as it goes, and a pass may run once for each function
def _rule_set(extra: tuple[Rule, ...], disabled: tuple[str, ...]) -> RuleSet:
    known = [rule.name for rule in (*extra, *all_rules())] if disabled else []
    for name in disabled:
        if name not in known:
            raise LocatedError(f"there is no rule named {name!r}{did_you_mean(name, known)}")
    return RuleSet(extra, rules_about, disabled)


def materialize(value: Attribute, type: Attribute) -> Operation:
    if value.name == "ub.poison":
        return import_module("vecdialect.dialects.ub").PoisonOp(type)
    return import_module("vecdialect.dialects.arith").ConstantOp(value)


def new_rewriter(*, fold_0d: bool = False, listeners: Iterable[Listener] = ()) -> Rewriter:
    return Rewriter(materialize, fold_0d=fold_0d, listeners=listeners)
