"""Finds the rules that may apply to an op."""

from collections.abc import Callable, Iterable
from inspect import unwrap
from types import ModuleType, NoneType

from xdsl.ir import Operation, OpResult

from vecdialect.ir.internals import operands_of
from vecdialect.ir.structure import structure_of
from vecdialect.rewriting.rule import Rule

Need = tuple[type, ...] | None
"""That some operand of the root comes from an op of these classes; None, from a constant."""


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    """The rules that `modules` define, in order."""
    return tuple(
        member
        for module in modules
        for member in vars(module).copy().values()  # another thread may import a submodule
        if isinstance(member, Rule) and member.function.__module__ == module.__name__
    )


def _needs_of(rule: Rule) -> frozenset[Need]:
    needs: set[Need] = {kinds for _, kinds in rule.producers if NoneType not in kinds}
    if rule.needs_constant:
        needs.add(None)
    if rule.needs_producer:
        needs.add(tuple(kind for _, kinds in rule.producers for kind in kinds))
    return frozenset(needs)


def _meets(producer: type[Operation], need: Need) -> bool:
    return structure_of(producer).constant if need is None else issubclass(producer, need)


class Candidates:
    """The rules for one class of root that may fit, given some producers of its operands.

    These are the states of an automaton, which reads the producers' classes and is built as it runs.
    """

    def __init__(self, unmet: dict[Rule, frozenset[Need]], local: set[Rule]) -> None:
        self._unmet, self._local = unmet, local
        self.rules = [rule for rule, needs in unmet.items() if not needs]
        self.all_local = local.issuperset(self.rules)
        self.following: dict[type[Operation], Candidates] = {}

    def follow(self, producer: type[Operation]) -> "Candidates":
        met = {need for needs in self._unmet.values() for need in needs if _meets(producer, need)}
        unmet = {rule: needs - met for rule, needs in self._unmet.items()}
        self.following[producer] = Candidates(unmet, self._local) if met else self
        return self.following[producer]


class RuleSet:
    """Rules, indexed by the classes of their root and of its operands' producers.

    Args:
        rules: Rules to try ahead of any that are discovered.
        discover: Gives the rules that concern an op class, when such an op is first met.
        disabled: The names of rules to leave out.
    """

    def __init__(
        self,
        rules: Iterable[Rule] = (),
        discover: Callable[[type[Operation]], Iterable[Rule]] = lambda _: (),
        disabled: Iterable[str] = (),
    ) -> None:
        self.given = list(rules)
        self._discover = discover
        self._disabled = frozenset(disabled)
        self._discovered: set[Rule] = set()
        self._met: set[type[Operation]] = set()
        self._index: dict[type[Operation], Candidates] = {}

    def meet(self, kinds: Iterable[type[Operation]]) -> None:
        for kind in kinds:
            if kind not in self._met:
                self._met.add(kind)
                if new := set(self._discover(kind)) - self._discovered:
                    self._discovered |= new
                    roots = tuple({root for rule in new for root in rule.roots})
                    self._index = {k: found for k, found in self._index.items() if not issubclass(k, roots)}

    def is_built_in(self, rule: Rule) -> bool:
        return rule in self._discovered

    def candidates(self, op: Operation) -> Candidates:
        found = self._index.get(type(op)) or self._index_root(type(op))
        for value in operands_of(op):
            if type(value) is OpResult:
                found = found.following.get(type(value.op)) or found.follow(type(value.op))
        return found

    def _index_root(self, kind: type[Operation]) -> Candidates:
        self.meet([kind])
        own = set(self._discover(kind))

        def order(rule: Rule) -> tuple[bool, str, int]:
            return rule not in own, rule.function.__module__, unwrap(rule.function).__code__.co_firstlineno

        def fitting(rules: Iterable[Rule]) -> list[Rule]:
            return [
                rule for rule in rules if issubclass(kind, rule.roots) and rule.name not in self._disabled
            ]

        rules = [*fitting(self.given), *sorted(fitting(self._discovered), key=order)]
        rules.sort(key=lambda rule: -rule.priority)
        local = {rule for rule in rules if rule.local and self.is_built_in(rule)}
        self._index[kind] = Candidates({rule: _needs_of(rule) for rule in rules}, local)
        return self._index[kind]
