"""Finds the rules that may apply to an op."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from inspect import unwrap
from operator import attrgetter
from types import ModuleType, NoneType

from xdsl.ir import Operation, SSAValue

from vecdialect.ir.internals import defining_op
from vecdialect.rewriting.rule import Rule

Candidate = tuple[Rule, tuple[int | None, ...]]
"""A rule, and for each producer that it takes, an index into the op's producers, or None to pass None."""


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    """The rules that `modules` define, in order."""
    return tuple(
        member
        for module in modules
        for member in vars(module).copy().values()  # another thread may import a submodule
        if isinstance(member, Rule) and member.function.__module__ == module.__name__
    )


@dataclass(eq=False, repr=False)
class _ForRoot:
    rules: list[Rule]
    names: list[str]
    operands: list[Callable[[Operation], SSAValue | None]]
    by_producers: dict[tuple[type, ...], list[Candidate]] = field(
        default_factory=dict[tuple[type, ...], list[Candidate]]
    )

    def select(self, producers: tuple[type, ...]) -> Iterator[Candidate]:
        for rule in self.rules:
            picks: list[int | None] = []
            for name, kinds in rule.producers:
                index = self.names.index(name)
                matches = producers[index] is not NoneType and issubclass(producers[index], kinds)
                if not matches and NoneType not in kinds:
                    break
                picks.append(index if matches else None)
            else:
                yield rule, tuple(picks)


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
        self._given = list(rules)
        self._discover = discover
        self._disabled = frozenset(disabled)
        self._discovered: set[Rule] = set()
        self._met: set[type[Operation]] = set()
        self._index: dict[type[Operation], _ForRoot] = {}

    def meet(self, kinds: Iterable[type[Operation]]) -> None:
        for kind in kinds:
            if kind not in self._met:
                self._met.add(kind)
                if new := set(self._discover(kind)) - self._discovered:
                    self._discovered |= new
                    self._index.clear()

    def candidates(self, op: Operation) -> tuple[list[Candidate], list[Operation | None]]:
        """The rules whose signature fits `op`, and the producers that they refer to."""
        index = self._index.get(type(op)) or self._index_root(type(op))
        producers = [None if (value := get(op)) is None else defining_op(value) for get in index.operands]
        key = tuple(map(type, producers))
        found = index.by_producers.get(key)
        if found is None:
            found = index.by_producers[key] = list(index.select(key))
        return found, producers

    def _index_root(self, kind: type[Operation]) -> _ForRoot:
        self.meet([kind])
        own = set(self._discover(kind))

        def order(rule: Rule) -> tuple[bool, str, int]:
            return rule not in own, rule.function.__module__, unwrap(rule.function).__code__.co_firstlineno

        rules = [
            rule
            for rule in (*self._given, *sorted(self._discovered, key=order))
            if issubclass(kind, rule.roots) and rule.name not in self._disabled
        ]
        rules.sort(key=lambda rule: -rule.priority)
        names = sorted({name for rule in rules for name, _ in rule.producers})
        self._index[kind] = _ForRoot(rules, names, [attrgetter(name) for name in names])
        return self._index[kind]
