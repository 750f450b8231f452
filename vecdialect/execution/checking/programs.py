"""What the functions of a module share while they are checked, so that each is looked at only once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import chain
from operator import call
from typing import NamedTuple, TypeVar, cast

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Operation

from vecdialect.definition.traits import Loop
from vecdialect.dialects.memref import GetGlobalOp
from vecdialect.execution.checking.machines import CheckingMachine
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import operands_of, successors_of, type_of, users_of, walk
from vecdialect.ir.structure import Symbols, structure_of

T = TypeVar("T")


class Summary(NamedTuple):
    """What some functions hold, as far as it bears on the inputs that are worth trying."""

    types: Sequence[Attribute]
    kinds: Sequence[type[Operation]]
    constants: Sequence[Operation]
    globals: Sequence[GetGlobalOp]
    unregistered: Sequence[Operation]
    loops: Sequence[Operation]
    """Branches too, which may form one."""


class Program:
    """The IR must not change while this is in use."""

    def __init__(self) -> None:
        self.symbols = Symbols()
        self._made = cache(call)
        self.written_globals = cache(_written_globals)
        self._summary = cache(_summary)
        self._direct_callees = cache(self._referenced)

    def shared(self, make: Callable[..., T], *arguments: Hashable, **keywords: Hashable) -> T:
        """What `make` gives, once for all functions. So a machine binds the ops of a callee only once."""
        return cast(T, self._made(make, *arguments, **keywords))

    def machine(self, vscale: int) -> CheckingMachine:
        return self.shared(CheckingMachine, vscale, symbols=self.symbols)

    def _referenced(self, function: Operation) -> list[Operation]:
        names = ((op, name) for op in _ops_of(function) for name in op.properties.values())
        found = (self.symbols.lookup(op, name) for op, name in names if type(name) is SymbolRefAttr)
        return [callee for callee in found if callee is not None and callee.regions]

    def callees(self, function: Operation) -> list[Operation]:
        """Every function that `function` may call, directly or not."""
        found, pending = dict[Operation, None](), [function]
        while pending:
            for callee in self._direct_callees(pending.pop()):
                if callee not in found:
                    found[callee] = None
                    pending.append(callee)
        return list(found)

    def reachable_ops(self, function: Operation) -> list[Operation]:
        """The ops in `function` and in all that it may call."""
        return [op for root in (function, *self.callees(function)) for op in _ops_of(root)]

    def summary(self, *functions: Operation) -> Summary:
        """Of the functions and all that they may call."""
        parts = [
            self._summary(root) for function in functions for root in (function, *self.callees(function))
        ]
        return Summary(*[list({id(x): x for x in chain(*column)}.values()) for column in zip(*parts)])


def global_name(access: GetGlobalOp) -> str:
    return access.name_.root_reference.data


def _ops_of(function: Operation) -> list[Operation]:
    return list(walk(function))[1:]


def _summary(function: Operation) -> Summary:
    ops = _ops_of(function)
    types = (type_of(value) for op in ops for value in (*op.results, *operands_of(op)))
    return Summary(
        list({id(type): type for type in types}.values()),
        list(set(map(type, ops))),
        [op for op in ops if structure_of(type(op)).constant],
        [op for op in ops if isinstance(op, GetGlobalOp)],
        [op for op in ops if structure_of(type(op)).unregistered],
        [op for op in ops if op.has_trait(Loop) or successors_of(op)],
    )


def _written_globals(module: Operation) -> set[str]:
    """The names of those that something in `module` may write to."""
    return {
        global_name(op)
        for op in walk(module)
        if isinstance(op, GetGlobalOp)
        and any(effects_of(user) is not Effect.READ for user in users_of(op.results[0]))
    }
