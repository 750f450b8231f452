"""Canonicalization: the built-in rules under the greedy driver."""

from collections.abc import Iterable
from functools import cache, lru_cache
from threading import get_ident

from xdsl.ir import Attribute, Operation

from vecdialect.definition.op_table import modules_about, modules_of
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in

_RULES = "vecdialect.rules"


def all_rules() -> tuple[Rule, ...]:
    return rules_in(*modules_of(_RULES))


@cache
def rules_about(kind: type[Operation]) -> tuple[Rule, ...]:
    """The rules for any op, and those of the family of `kind`. Other families stay unloaded."""
    from vecdialect.rules import constants  # not for those who only want a rewriter: it loads many ops

    return rules_in(constants, *modules_about(kind, _RULES, families=_RULES))


def canonical_rules(extra: Iterable[Rule] = (), disabled: Iterable[str] = ()) -> RuleSet:
    return _rule_set(tuple(extra), tuple(disabled), get_ident())


@lru_cache(maxsize=64)
def _rule_set(extra: tuple[Rule, ...], disabled: tuple[str, ...], _thread: int) -> RuleSet:
    """A set builds its index as it goes, so it is kept for the next run, and threads do not share one."""
    known = [rule.name for rule in (*extra, *all_rules())] if disabled else []
    for name in disabled:
        if name not in known:
            raise LocatedError(f"there is no rule named {name!r}{did_you_mean(name, known)}")
    return RuleSet(extra, rules_about, disabled)


def materialize(value: Attribute, type: Attribute) -> Operation:
    # Each dialect is loaded only for a program that comes to need it.
    if value.name == "ub.poison":
        from vecdialect.dialects.ub import PoisonOp

        return PoisonOp(type)
    from vecdialect.dialects.arith import ConstantOp

    return ConstantOp(value)


def new_rewriter(*, fold_0d: bool = False, listeners: Iterable[Listener] = ()) -> Rewriter:
    return Rewriter(materialize, fold_0d=fold_0d, listeners=listeners)
