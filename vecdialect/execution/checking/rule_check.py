"""`check_rule`: the unit test of a rule, on IR that is generated to fit its signature."""

from dataclasses import dataclass
from itertools import islice
from types import NoneType
from typing import cast

from vecdialect.definition.verifier import verify
from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.registry import as_ir, load_dialect
from vecdialect.execution.checking.random_programs.around_ops import (
    generated_ops,
    ops_in_text,
    programs_around,
)
from vecdialect.execution.checking.reducing.ops import make_argument, update_signature
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.execution.checking.verdicts import Verdict
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import children_of, defining_op, walk
from vecdialect.ir.structure import constant_of
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rule import Kinds, Rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter
from vecdialect.text.module_printer import to_text


@dataclass(frozen=True)
class Firings:
    """How many times a rule fired, by what the check of each rewrite found."""

    proved: int
    tested: int
    inconclusive: int

    def __str__(self) -> str:
        return f"{self.proved} proved, {self.tested} tested, {self.inconclusive} inconclusive"


def check_rule(
    rule: Rule, *, firings: int = 300, programs: int = 5000, seed: int = 0, fold_0d: bool = True
) -> Firings:
    """Run `rule` alone on small random programs that fit its signature, and check each rewrite.

    Raises an `AssertionError` if a rewrite is wrong or invalid, if the rule raises or does not end, or if it
    never fires. A proof covers all inputs of one rewrite, and not the shapes that were never generated.

    Args:
        firings: Stop after the program in which the rule has fired this often.
        programs: Stop after this many programs in any case.
        seed: Picks the programs.
        fold_0d: Whether the rule may fire on 0-D vectors, as under `--canonicalize=fold-0d`.
    """
    __tracebackhide__ = True  # pytest shows the caller
    if not isinstance(rule, Rule):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise TypeError(f"expected a function under @rule, not {type(rule).__name__}")
    roots = _generated(rule, rule.roots)
    producers = [name for _, kinds in rule.producers for name in _generated(rule, kinds)]
    checker, seen = RewriteChecker(), set[str]()
    for text in islice(programs_around(roots, producers, seed * programs), programs):
        if text not in seen and not ops_in_text(text).isdisjoint(roots):
            seen.add(text)
            for variant in _fitting_variants(rule, text):
                _apply(rule, variant, checker, fold_0d)
        if checker.verdicts.total() >= firings:
            break
    found = Firings(*(checker.verdicts[v] for v in (Verdict.PROVED, Verdict.TESTED, Verdict.UNKNOWN)))
    if not found.proved + found.tested:
        what = "no rewrite by it could be checked" if found.inconclusive else "it never fired"
        raise AssertionError(f"rule '{rule.name}' was tried on {len(seen)} programs, and {what}")
    return found


def _generated(rule: Rule, kinds: Kinds) -> list[str]:
    """The names of the ops of these classes that the generator writes."""
    __tracebackhide__ = True
    dialects = {name.partition(".")[0] for name in generated_ops()}
    ops = (op for dialect in sorted(dialects) for op in load_dialect(dialect).operations)
    names = [op.name for op in ops if issubclass(op, kinds) and op.name in generated_ops()]
    if not names and NoneType not in kinds:
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise AssertionError(f"rule '{rule.name}' never fired: no random program has a {wanted}")
    return names


def _fitting_variants(rule: Rule, text: str) -> list[str]:
    """If some ops fit the signature: the program with arguments for what feeds them, and as it is.

    What feeds them may hide a fault, as by keeping numbers small; or the rule may need it in order to fire.
    """
    module = as_ir(text)
    (function,) = cast(list[FuncOp], children_of(module))
    matches = ((op, rule.match(op)) for op in reversed(list(walk(function))) if isinstance(op, rule.roots))
    pattern = next(([op, *filter(None, found)] for op, found in matches if found is not None), None)
    if pattern is None:
        return []
    fed = [v for op in pattern for v in op.operands if defining_op(v) not in (None, *pattern)]
    opened = [value for value in dict.fromkeys(fed) if constant_of(value) is None]
    for value in opened:
        make_argument(function, value)
    update_signature(function)
    try:
        verify(module)
    except LocatedError:  # some ops say what must feed them, as the end of a `vector.mask` does
        return [text]
    return [to_text(function), text] if opened else [text]


def _apply(rule: Rule, text: str, checker: RewriteChecker, fold_0d: bool) -> None:
    __tracebackhide__ = True
    module = as_ir(text, "<generated>")
    try:
        rewrite(module, RuleSet([rule]), new_rewriter(fold_0d=fold_0d, listeners=[checker]), max_iterations=1)
        verify(module)
    except LocatedError as error:
        raise AssertionError(f"{error}\nnote: <generated> is:\n{text}") from None
    except Exception as error:
        raise AssertionError(f"rule '{rule.name}' raises {error!r} on:\n{text}") from error
