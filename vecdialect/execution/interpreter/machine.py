"""Runs blocks of ops. Each op is bound to its semantics once, however often it runs."""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.definition.op_table import OpTable
from vecdialect.execution.interpreter.liveness import LastUses, last_uses
from vecdialect.execution.interpreter.printing import Console, Printed, Recorder
from vecdialect.ir.internals import defining_op, operands_of, ops_in, walk
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.semantics.core.buffers import MemRef, RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError, TooLarge, Unsupported
from vecdialect.semantics.core.scopes import end_allocas, may_leak_allocas, next_moment
from vecdialect.semantics.core.table import Bound, as_tuple, bind, evaluate, has_semantics
from vecdialect.semantics.core.values import using_vscale

F = TypeVar("F", bound=Callable[..., Any])

Frame: TypeAlias = dict[int, Any]
"""The values of one call, by the `id` of the SSA value that each belongs to."""

Step: TypeAlias = Callable[[Frame], object]

Body: TypeAlias = Callable[[Frame, Sequence[Any]], Sequence[Any]]
"""Runs a block or region on its arguments, and gives what its terminator passes on."""

Control: TypeAlias = Callable[..., Any]
"""Like bound semantics, with the frame ahead of the operands. A branch gives a block and its arguments."""

Outside: TypeAlias = Callable[[Operation, Sequence[RuntimeValue]], Sequence[RuntimeValue]]

_controls = OpTable[Callable[[Any, "Machine"], Control]](
    f"{__package__}.control", families=f"{__package__}.control.vector"
)


def control(prepare: F) -> F:
    """Register a function from an op and the machine to the op's `Control`."""
    _controls.add_for(prepare, prepare)
    return prepare


class OutOfSteps(TooLarge):
    """The run has used up its budget of ops."""


class Machine:
    """One run of a program: its global memory, what it has printed, and the ops that it has spent.

    Args:
        write: Takes the output as it comes. Without it, the output is kept in `printed`.
        outside: Stands in for unregistered ops, and for functions that neither module nor runtime defines.
        as_compiled: Whether a transfer that breaks `in_bounds` may run on into the next row of its memref.
        batching: Whether a loop may run all its iterations at once. Those do not count as steps.
        symbols: An index of the module's symbols, if there is one already.
    """

    def __init__(
        self,
        vscale: int = 1,
        max_steps: int | None = None,
        write: Callable[[str], object] | None = None,
        outside: Outside | None = None,
        *,
        as_compiled: bool = False,
        batching: bool = False,
        symbols: Symbols | None = None,
    ) -> None:
        self.vscale, self.outside, self._as_compiled = vscale, outside, as_compiled
        self.max_steps = math.inf if max_steps is None else max_steps
        self.batching = batching and max_steps is None
        self._write = write
        self._symbols = symbols or Symbols()
        self._last_uses = cache(last_uses)
        self._bodies: dict[Block, Body] = {}
        self.restart()

    def restart(self) -> None:
        """Forget the last run, but not the work of binding its ops."""
        self.steps = 0
        self.globals: dict[str, MemRef] = {}
        self._recorder = Recorder()
        self.console = self._recorder if self._write is None else Console(self._write)
        self.printed: list[str | Printed] = self._recorder.printed
        self.poison_printed: list[Operation] = []

    def output(self) -> str:
        return self._recorder.output()

    def call(self, function: Operation, arguments: Sequence[RuntimeValue]) -> tuple[Any, ...]:
        with self._running(function):
            return tuple(self.region(function.regions[0])({}, arguments))

    def run(self, ops: Sequence[Operation], inputs: Mapping[SSAValue, RuntimeValue]) -> dict[SSAValue, Any]:
        """Run `ops` in order. A value from elsewhere must be among `inputs`, or a constant."""
        frame = {id(ssa): value for ssa, value in inputs.items()}
        inner = {op for root in ops for op in walk(root)}
        results = [result for op in ops for result in op.results]
        with self._running(ops[0] if ops else None):
            for ssa in [ssa for op in inner for ssa in operands_of(op) if id(ssa) not in frame]:
                source = defining_op(ssa)
                if source is not None and source not in inner and structure_of(type(source)).constant:
                    (frame[id(ssa)],) = evaluate(source, ())
                elif (source or ssa.owner.parent_op()) not in inner:
                    raise Unsupported("it uses a value that was not given")
            self.sequence(ops, len(ops), {})(frame)
        return {**inputs, **{result: frame[id(result)] for result in results}}

    @contextmanager
    def _running(self, op: Operation | None) -> Generator[None]:
        try:
            with using_vscale(self.vscale, as_compiled=self._as_compiled):
                yield
        except EvaluationError as error:
            raise (error if op is None else error.at(op)) from None

    def call_outside(self, op: Operation, operands: Sequence[RuntimeValue]) -> Sequence[RuntimeValue]:
        """`outside` may be replaced between runs, so bound ops do not hold on to it."""
        assert self.outside is not None
        return self.outside(op, operands)

    def branch(
        self, op: Operation, condition: Any, then: Body, otherwise: Body, frame: Frame
    ) -> Sequence[Any]:
        """Run one of two regions of `op`. The prover's machine runs both."""
        return (then if condition else otherwise)(frame, ())

    def symbol(self, user: Operation, name: SymbolRefAttr) -> Operation:
        found = self._symbols.lookup(user, name)
        if found is None:
            raise Unsupported(f"{name} is not defined")
        return found

    def region(self, region: Region) -> Body:
        body = self._blocks_of(region)

        def scope(frame: Frame, arguments: Sequence[Any]) -> Sequence[Any]:
            start = next_moment()
            end_allocas(results := body(frame, arguments), start)
            return results

        return scope if may_leak_allocas(region.parent) else body

    def _blocks_of(self, region: Region) -> Body:
        entry = region.first_block
        if entry is None:
            return lambda _frame, _arguments: ()
        if entry is region.last_block:
            return self.block(entry)

        def follow_branches(frame: Frame, arguments: Sequence[Any]) -> Sequence[Any]:
            block: Any = entry
            while block.last_op.successors:
                block, arguments = self.block(block)(frame, arguments)
            return self.block(block)(frame, arguments)

        return follow_branches

    def block(self, block: Block) -> Body:
        if block not in self._bodies:
            self._bodies[block] = self._prepare_block(block)
        return self._bodies[block]

    def _prepare_block(self, block: Block) -> Body:
        ops, parameters = ops_in(block), [id(argument) for argument in block.args]
        last = ops[-1] if ops and structure_of(type(ops[-1])).terminator else None
        passed = [id(value) for value in operands_of(last)] if last else []
        # A terminator with nothing to do but pass on its operands needs no step.
        plain = (
            last is not None
            and not last.successors
            and not has_semantics(last)
            and not _controls.find(type(last))
        )
        dead = self._last_uses(block.parent)
        run_ops = self.sequence(ops[:-1] if plain else ops, len(ops), dead)
        dead_at_end = dead.get(last, ()) if last else ()

        def run(frame: Frame, arguments: Sequence[Any]) -> Sequence[Any]:
            frame.update(zip(parameters, arguments))
            outcome = run_ops(frame)
            if not plain:
                return outcome
            results = [frame[key] for key in passed] if passed else ()
            for key in dead_at_end:
                del frame[key]
            return results

        return run

    def sequence(self, ops: Sequence[Operation], cost: int, dead: LastUses) -> Callable[[Frame], Any]:
        """Runs `ops` in order, and gives what the last gave if it has no results."""
        steps: list[Step] = []

        def run(frame: Frame) -> Any:
            self.steps += cost
            if self.steps > self.max_steps:
                raise OutOfSteps(f"the run takes more than {self.max_steps} ops")
            if not steps:  # most blocks of a large module never run
                steps[:] = [_dropping(self.step(op), dead.get(op, ())) for op in ops]
            outcome = step = None
            try:
                for step in steps:
                    outcome = step(frame)
            except (EvaluationError, MemoryError, RecursionError) as error:
                raise _explained(error).at(ops[steps.index(step)] if step else ops[0]) from None
            return outcome

        return run

    def step(self, op: Operation) -> Step:
        """An op that cannot be bound is an error only once it is reached."""
        try:
            if (prepare := _controls.find(type(op))) is not None:
                return _control_step(op, prepare(op, self))
            if self.outside and structure_of(type(op)).unregistered and not op.regions and not op.successors:
                return _control_step(op, partial(self._run_unregistered, op))
            if structure_of(type(op)).constant:
                key, value = id(op.results[0]), bind(op)()
                return lambda frame: frame.__setitem__(key, value)
            return _semantics_step(op, bind(op))
        except EvaluationError as error:
            failure = error

            def fail(_: Frame) -> None:
                raise failure

            return fail

    def _run_unregistered(self, op: Operation, _: Frame, *operands: RuntimeValue) -> Sequence[RuntimeValue]:
        return self.call_outside(op, operands)


def _dropping(step: Step, keys: Sequence[int]) -> Step:
    def run(frame: Frame) -> object:
        outcome = step(frame)
        for key in keys:
            del frame[key]
        return outcome

    return run if keys else step


def _explained(error: Exception) -> EvaluationError:
    if isinstance(error, EvaluationError):
        return error
    return TooLarge(
        "there is not enough memory" if isinstance(error, MemoryError) else "calls nest too deeply"
    )


def _control_step(op: Operation, run: Control) -> Step:
    inputs, outputs = [id(value) for value in operands_of(op)], [id(result) for result in op.results]
    if not outputs:
        return lambda frame: run(frame, *[frame[key] for key in inputs])
    return lambda frame: frame.update(zip(outputs, as_tuple(run(frame, *[frame[key] for key in inputs]))))


def _semantics_step(op: Operation, run: Bound) -> Step:
    inputs, outputs = [id(value) for value in operands_of(op)], [id(result) for result in op.results]
    if not outputs:
        return lambda frame: run(*map(frame.__getitem__, inputs))
    if outputs[1:]:
        return lambda frame: frame.update(zip(outputs, run(*map(frame.__getitem__, inputs))))
    (result,) = outputs
    if len(inputs) == 2:
        first, second = inputs

        def binary(frame: Frame) -> None:
            frame[result] = run(frame[first], frame[second])

        return binary

    def general(frame: Frame) -> None:
        value = run(*map(frame.__getitem__, inputs))
        frame[result] = as_tuple(value)[0] if type(value) in (tuple, list) else value

    return general
