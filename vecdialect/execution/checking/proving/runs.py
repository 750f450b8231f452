"""Runs a function on terms, and keeps all that the world outside can see of the run."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, cast

from xdsl.ir import Attribute, Operation

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.inputs import Inputs
from vecdialect.execution.checking.programs import Program, global_name
from vecdialect.execution.checking.proving.indexing import terms_in
from vecdialect.execution.checking.proving.inputs import Unknowns
from vecdialect.execution.checking.proving.machine import SymbolicMachine
from vecdialect.execution.checking.proving.memory import allocation_of
from vecdialect.execution.checking.proving.paths import current_path
from vecdialect.execution.checking.proving.terms import CannotProve
from vecdialect.execution.interpreter.control.cf import FailedAssertion
from vecdialect.execution.interpreter.printing import Console, format_value
from vecdialect.ir.structure import name_of
from vecdialect.ir.types import is_memref
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.symbolic import symbolic_run
from vecdialect.semantics.core.values import Lanes, scalar_of


class Event(NamedTuple):
    """Output, or a call to a function without a body."""

    what: object
    values: Sequence[Any] = ()


@dataclass
class Run:
    inputs: Unknowns
    events: list[Event] = field(default_factory=list[Event])
    results: Sequence[Any] | None = None
    """None if it stopped at a failed assertion, or was undefined."""


class _Console(Console):
    def __init__(self, events: list[Event]) -> None:
        super().__init__(self.text)
        self._events = events

    def text(self, text: str) -> None:
        current_path.get().require_unguarded()
        self._events.extend(map(Event, text))

    def value(
        self, lanes: Lanes, type: Attribute, show: Callable[[Lanes, Attribute], str] = format_value
    ) -> None:
        current_path.get().require_unguarded()
        self._events.append(Event((type, show), [lanes]))


class Runner:
    """Runs either of two functions, on the same unknown inputs."""

    def __init__(
        self,
        program: Program,
        before: FuncOp,
        after: FuncOp,
        drawn: Inputs,
        assumed: Assumption,
        allowed: Collection[str],
    ) -> None:
        self._program, self._allowed, self._variables = program, tuple(allowed), drawn.variables
        self._unknowns = partial(Unknowns, before.function_type.inputs.data, drawn, assumed)
        self.unmerged = set[object]()
        definitions = dict[str, object]()
        for op in program.summary(before, after).globals:
            name, definition = global_name(op), program.symbols.lookup(op, op.name_)
            own = definition and definition.properties
            if name in self._variables and definitions.setdefault(name, own) != own:
                raise CannotProve(f"the definition of @{name} has changed")

    def run(self, function: FuncOp, vscale: int) -> Run:
        run = Run(self._unknowns())
        machine = self._program.shared(SymbolicMachine, vscale, self._program.symbols, self._allowed)
        machine.restart()
        machine.console, machine.unmerged = _Console(run.events), self.unmerged
        machine.outside = partial(self._call_outside, run)
        token = symbolic_run.set(machine)
        try:
            self._set_globals(machine, function, run.inputs)
            run.results = machine.call(function, run.inputs.arguments(run.inputs.values))
        except FailedAssertion:
            run.events.append(Event("a failed assertion"))
        except UndefinedBehaviour:
            current_path.get().require(0)
        finally:
            symbolic_run.reset(token)
        return run

    def _set_globals(self, machine: SymbolicMachine, function: FuncOp, inputs: Unknowns) -> None:
        for name in self._variables:
            memref = machine.globals[name] = cast(MemRef, inputs.values[name])
            memref.buffer.can_be_freed = False
        for op in self._program.summary(function).globals:
            if global_name(op) not in machine.globals:  # nothing wrote to it before, so nothing may now
                machine.run([op], {})[op.results[0]].buffer.constant = True

    def _call_outside(self, run: Run, op: Operation, operands: Sequence[Any]) -> Sequence[Any]:
        """It returns anything, and leaves anything in the memrefs that it is given and in public globals."""
        current_path.get().require_unguarded()
        if any(map(is_memref, op.result_types)) or not all(isinstance(x, Lanes | MemRef) for x in operands):
            raise CannotProve("a function without a body gives a memref, or takes a pointer")
        what = name_of(op), op.properties, op.attributes, op.operand_types, op.result_types
        run.events.append(Event(what, [x.read() if isinstance(x, MemRef) else x for x in operands]))
        name = "call", len(run.events)
        public = [run.inputs.values[key] for key, variable in self._variables.items() if variable.is_public]
        for number, value in enumerate([*operands, *public]):
            if isinstance(value, MemRef) and not allocation_of(value).constant:
                contents = run.inputs.tensor(
                    (name, "leaves", number), terms_in(value.shape), scalar_of(value.element)
                )
                value.write((...,), contents)
        return [run.inputs.value((name, number), type) for number, type in enumerate(op.result_types)]
