"""Runs a function and lists all that the world outside can see of the run."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from xdsl.ir import Attribute, Operation

from vecdialect.dialects.func import CallOp, FuncOp
from vecdialect.dialects.memref import GetGlobalOp
from vecdialect.execution.checking.generation import Fill, allocation_of, copied, start_of
from vecdialect.execution.checking.inputs import Inputs, Trial, stand_in
from vecdialect.execution.checking.machines import CheckingMachine
from vecdialect.execution.checking.numbers import is_number
from vecdialect.execution.checking.programs import Program, global_name
from vecdialect.execution.interpreter.control.cf import FailedAssertion
from vecdialect.execution.interpreter.machine import Machine
from vecdialect.execution.interpreter.printing import Recorder
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.structure import name_of
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import Lanes, scalar_of
from vecdialect.text.attribute_printer import printed


class Observation(NamedTuple):
    """Lanes of an element type, or a fact in words."""

    what: str
    value: Lanes | str
    element: Attribute | None = None
    result: int | None = None
    """The result whose lanes these are, unless they are in memory or printed."""


@dataclass
class Outcome:
    results: list[Observation]
    memory: list[Observation]
    globals: dict[str, tuple[Observation, Observation]]
    """The first and last contents of each global that the run touched and could change."""
    calls: list[Observation]
    printed: list[Observation]
    output: Callable[[], str]
    steps: int


class Observer:
    """Runs one function many times.

    A function without a body may do anything. Its nth call in a trial gives the same results, and leaves the
    same contents in the memory that it is passed, whichever function makes it.
    """

    def __init__(
        self,
        program: Program,
        function: FuncOp,
        inputs: Inputs,
        machines: Callable[[int], CheckingMachine],
        deadline: float,
        *,
        is_after: bool = False,
    ) -> None:
        """`machines` gives the one for each vscale, which other observers may use between runs.

        With `is_after`, fresh memory holds arbitrary bits and not poison, and may be as large as it likes.
        """
        self._deadline, self._is_after = deadline, is_after
        self._program, self._function, self._inputs, self._machines = program, function, inputs, machines
        self._calls: list[Observation] = []
        self._lent: list[tuple[str, MemRef, Attribute]] = []
        self._trial: Trial
        self.allocations = 0
        """How many were filled in the last run."""
        self.steps = 0
        """Of all runs together."""

    def run(self, trial: Trial, values: Sequence[RuntimeValue], max_steps: int) -> Outcome:
        machine, signature = self._machines(trial.vscale), self._function.function_type
        machine.outside, machine.deadline = self._outside, self._deadline
        machine.max_dynamic_size = math.inf if self._is_after else self._inputs.max_lanes
        machine.on_allocation = self._fill if self._is_after else None
        self._lent, self.allocations = [], 0
        machine.restart()
        machine.globals.update(self._inputs.globals(trial))
        machine.max_steps, self._trial, self._calls, values = max_steps, trial, [], copied(values)
        try:
            returned = machine.call(self._function, values)
        except FailedAssertion:  # the program ends, so that only what it has done outside still counts
            returned, values, self._lent = (), [], []
            self._calls.append(Observation("a failed assertion", "the program stops"))
        finally:
            self.steps += machine.steps
        results = [
            seen
            for number, (value, type) in enumerate(zip(returned, signature.outputs))
            for seen in _observe_result(number, value, type, values)
        ]
        memory = [
            seen
            for number, (value, type) in enumerate(zip(values, self._inputs.types))
            if isinstance(value, MemRef | Pointer)
            for seen in _observe_memory(f"%arg{number}", value, type)
        ]
        memory += [seen for lent in self._lent for seen in _observe_memory(*lent)]
        printed = [
            Observation(f"printed item {number}", repr(item))
            if isinstance(item, str)
            else Observation(f"printed item {number}", item.lanes, scalar_of(item.type))
            for number, item in enumerate(filter(None, machine.printed))
        ]
        globals = dict(self._observe_globals(machine))
        return Outcome(
            results,
            memory,
            globals,
            self._calls,
            printed,
            cast(Recorder, machine.console).output,
            machine.steps,
        )

    def _fill(self, fresh: MemRef) -> None:
        buffer, element = fresh.buffer, scalar_of(fresh.element)
        if buffer.poison is not None and is_number(element):
            self.allocations += 1
            bits = self._inputs.arbitrary_bits(self._trial, self.allocations, element, buffer.data.size)
            np.copyto(buffer.data, bits, where=buffer.poison)
            buffer.poison.fill(False)

    @cached_property
    def _globals(self) -> dict[str, GetGlobalOp]:
        return {global_name(op): op for op in self._program.summary(self._function).globals}

    def _observe_globals(self, machine: Machine) -> Iterator[tuple[str, tuple[Observation, Observation]]]:
        given = self._inputs.globals(self._trial)
        for name, last in machine.globals.items():
            if not last.buffer.constant:
                variable = self._inputs.variables.get(name)
                if (op := self._globals.get(name, variable and variable.access)) is None:
                    raise Unsupported(f"global @{name} is not a memref, so its contents cannot be compared")
                first = given.get(name) or _global(Machine(machine.vscale, symbols=self._program.symbols), op)
                what, type = f"global @{name}", op.results[0].type
                yield name, (_observed(what, first, type), _observed(what, last, type))

    def _outside(self, op: Operation, operands: Sequence[RuntimeValue]) -> Sequence[RuntimeValue]:
        name = str(op.callee) if isinstance(op, CallOp) else repr(name_of(op))
        self._calls.append(Observation("a call", name if isinstance(op, CallOp) else _identity(op)))
        for number, (ssa, value) in enumerate(zip(op.operands, operands)):
            self._calls.append(_observed(f"argument {number} of {name}", value, ssa.type))
        fill = self._inputs.filler(self._trial, stream=len(self._calls))
        # The results come first, so that they are the same whether a tensor or its buffer is passed.
        results = [self._inputs.generated(result.type, fill) for result in op.results]
        for result, value in zip(op.results, results):
            if isinstance(value, MemRef):
                self._lent.append((f"memref {len(self._lent)} from outside ({name})", value, result.type))
        for ssa, value in zip(op.operands, operands):
            if isinstance(value, MemRef) and not allocation_of(value).constant:
                _overwrite(value, scalar_of(ssa.type), fill)
        for variable in self._inputs.variables.values():
            if variable.is_public:
                machine = self._machines(self._trial.vscale)
                _overwrite(_global(machine, variable.access), scalar_of(variable.type), fill)
        return results


def _identity(op: Operation) -> str:
    """All but the operands that may decide what an unknown op does."""
    held = sorted((op.properties | op.attributes).items())
    attributes = ", ".join(f"{key} = {printed(value)}" for key, value in held if key != "op_name__")
    return f"{name_of(op)!r} {{{attributes}}} -> ({', '.join(map(printed, op.result_types))})"


def _global(machine: Machine, access: Operation) -> MemRef:
    return machine.run([access], {})[access.results[0]]


def _overwrite(memref: MemRef, element: Attribute, fill: Fill) -> None:
    data, _ = fill(element, memref.data.size, 7)
    memref.write((...,), Lanes(data.reshape(memref.data.shape)))


def _observed(what: str, value: RuntimeValue, type: Attribute) -> Observation:
    if isinstance(value, Lanes):
        return Observation(what, value, scalar_of(stand_in(type)))
    if not isinstance(value, MemRef):
        raise Unsupported(f"values of type {printed(type)} cannot be compared")
    try:
        return Observation(what, value.read(), scalar_of(type))
    except UndefinedBehaviour as error:
        return Observation(what, error.message)


def _observe_result(
    number: int, value: RuntimeValue, type: Attribute, arguments: Sequence[RuntimeValue]
) -> Iterator[Observation]:
    seen = _observed(f"result {number}", value, type)
    if not isinstance(value, MemRef):
        yield seen._replace(result=number)
        return
    yield seen
    sharing = (
        n
        for n, other in enumerate(arguments)
        if isinstance(other, MemRef) and allocation_of(other) is allocation_of(value)
    )
    if all(value.sizes) and (position := next(sharing, None)) is not None:
        strides = [stride if size > 1 else "any" for stride, size in zip(value.strides, value.sizes)]
        offset = value.offset + start_of(value)
        yield Observation(
            f"the place of result {number}", f"in %arg{position}, at offset {offset} with strides {strides}"
        )


def _observe_memory(name: str, memory: MemRef | Pointer, type: Attribute) -> Iterator[Observation]:
    buffer = memory.buffer
    if not allocation_of(memory).live:
        yield Observation(f"the memory of {name}", "freed")
        return
    if isinstance(memory, MemRef):
        yield Observation(f"the memory of {name}", Lanes(memory.data, memory.poison), scalar_of(type))
    if isinstance(memory, Pointer) or not has_identity_layout(type):
        yield Observation(f"the allocation of {name}", Lanes(buffer.data, buffer.poison), scalar_of(type))
