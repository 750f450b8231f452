"""The interpreter's machine, run on terms."""

import inspect
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from xdsl.dialects.vector import CombiningKindAttr
from xdsl.dialects.vector import CombiningKindFlag as Kind
from xdsl.ir import Attribute, Operation

from vecdialect.definition.traits import UnorderedSum
from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.execution.checking.proving import memory, primitives, tensors
from vecdialect.execution.checking.proving.arrays import Terms, from_terms, lane_by_lane, term_of, terms_of
from vecdialect.execution.checking.proving.bitwise import bit_field, shift_left
from vecdialect.execution.checking.proving.floats import (
    BOOL,
    Freedom,
    function,
    is_integer,
)
from vecdialect.execution.checking.proving.indexing import Lane, terms_in
from vecdialect.execution.checking.proving.inputs import range_of_lanes
from vecdialect.execution.checking.proving.integers import add, equal, wrap
from vecdialect.execution.checking.proving.memory import Address, Heap, Region
from vecdialect.execution.checking.proving.paths import CannotMerge, current_path
from vecdialect.execution.checking.proving.tensors import Lazy, dtype_in, from_planes, planes_of, source_of
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    and_,
    bounds,
    element,
    not_,
    spend,
)
from vecdialect.execution.interpreter.liveness import LastUses
from vecdialect.execution.interpreter.machine import Body, Frame, Machine, Step
from vecdialect.ir.internals import operands_of, users_of
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import bit_width, is_float
from vecdialect.semantics.core.buffers import MemRef, Pointer
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import Array, dtype_of, is_unsigned
from vecdialect.semantics.core.symbolic import Condition, symbolic_run
from vecdialect.semantics.core.table import Bound, as_tuple
from vecdialect.semantics.core.values import Lanes, choose, poison_where
from vecdialect.semantics.vector.bitcast import recut

_WORK_PER_OP = 4
_FREEDOM_OF_FLAG = {"contract": Freedom.FUSING, "reassoc": Freedom.ORDER | Freedom.FACTORS}


class SymbolicMachine(Machine):
    """It is also the `SymbolicRun` that the semantics turn to.

    Args:
        allowed: Fast-math flags that every op of the first function is taken to have.
    """

    def __init__(self, vscale: int, symbols: Symbols, allowed: Sequence[str]) -> None:
        super().__init__(vscale, symbols=symbols)
        self._allowed = allowed

    def restart(self) -> None:
        super().restart()
        self._allocations = itertools.count()
        self.unmerged = set[object]()
        """The ops whose branches are cases of their own."""

    def sequence(self, ops: Sequence[Operation], cost: int, dead: LastUses) -> Callable[[Frame], Any]:
        """An empty block costs work too, or a loop around one might never end."""
        return super().sequence(ops, cost, dead) if ops else lambda _: spend(_WORK_PER_OP)

    def step(self, op: Operation) -> Step:
        step = super().step(op)
        pointers = [id(result) for result in op.results if result.type.name == "llvm.ptr"]
        freedom = self._freedom_of(op)

        def run(frame: Frame) -> object:
            spend(_WORK_PER_OP)
            path = current_path.get()
            outer, path.freedom = path.freedom, Freedom.NONE if path.is_after else freedom
            try:
                outcome = step(frame)
            finally:
                path.freedom = outer
            if any(_is_concrete(frame[key]) for key in pointers):
                raise CannotProve("it uses memory that is only bytes")
            return outcome

        return run

    def _freedom_of(self, op: Operation) -> Freedom:
        op = getattr(op, "masked", None) or op
        freedom = Freedom.ORDER if op.has_trait(UnorderedSum) else Freedom.NONE
        if (freedom and op.properties.get("kind") == CombiningKindAttr(Kind.MUL)) or _accumulates(op):
            freedom = Freedom.ORDER | Freedom.FACTORS
        for flag in (*self._allowed, *(flag.value for flag in fastmath_of(op))):
            freedom |= _FREEDOM_OF_FLAG.get(flag, Freedom.NONE)
        return freedom

    def branch(
        self, op: Operation, condition: Any, then: Body, otherwise: Body, frame: Frame
    ) -> Sequence[Any]:
        """Each region runs under its condition, and the results are chosen between."""
        if not isinstance(condition, Terms) or op in self.unmerged:
            return super().branch(op, condition, then, otherwise, frame)
        holds = term_of(condition)
        try:
            first, second = _guarded(holds, then, frame), _guarded(not_(holds), otherwise, frame)
            if first is None or second is None:
                if first is second:
                    raise UndefinedBehaviour("both branches are undefined")
                return first or second or ()
            return [_merged(condition, *pair) for pair in zip(first, second)]
        except CannotMerge as error:
            error.op = error.op or op
            raise

    # What the semantics ask for

    def undefined_if(self, condition: Condition) -> None:
        current_path.get().require(and_(*map(not_, terms_of(condition.astype(BOOL)).flat)))

    def primitive(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        return _primitive(function, arguments)

    def movement(self, move: Bound, sources: int) -> Bound:
        def run(*operands: Lanes) -> Any:
            if all(type(x) is Lanes and not _is_symbolic(x.data, x.poison) for x in operands):
                return move(*operands)
            results = _moved(move, operands[:sources], operands[sources:])
            return results if results[1:] else results[0]

        return run

    def allocate(self, element: Attribute, count: int) -> Region:
        name = "fresh", next(self._allocations)
        return Region(Heap(name, _fresh_contents(name, element)), dtype_of(element), 0, term_of(count))

    def splat(self, lanes: Lanes, sizes: Sequence[int]) -> Lanes:
        return Lazy(terms_in((*sizes, *lanes.shape)), dtype_in(lanes), source_of(lanes))

    def read(self, source: Any, where: Any, enabled: Condition = True) -> Lanes:
        return (
            memory.read(source, where, enabled) if isinstance(source, MemRef) else tensors.read(source, where)
        )

    def write(self, dest: Any, where: Any, lanes: Lanes, enabled: Condition = True) -> Lanes | None:
        if isinstance(dest, MemRef):
            return memory.write(dest, where, lanes, enabled)
        return tensors.write(dest, where, lanes, enabled)


def _is_symbolic(*arrays: object) -> bool:
    return Terms in map(type, arrays)


def _is_concrete(pointer: Any) -> bool:
    return isinstance(pointer, Pointer) and not isinstance(pointer.buffer, Region)


def _fresh_contents(name: tuple[object, ...], scalar: Attribute) -> Callable[[Address], Lane]:
    """Poison in the first function, and arbitrary bits in the second."""
    if not current_path.get().is_after:
        return lambda _: (0, 1)
    return lambda address: (element(name, *range_of_lanes(scalar), address.value), 0)


def _accumulates(op: Operation) -> bool:
    """Whether `op` is the last in the body of an unordered sum, and takes the value of its output."""
    parent = op.parent_op()
    if parent is None or not parent.has_trait(UnorderedSum) or len(op.results) != 1 or op.parent is None:
        return False
    is_yielded = all(structure_of(type(user)).terminator for user in users_of(op.results[0]))
    return is_yielded and any(output in operands_of(op) for output in op.parent.args[-1:])


def _guarded(condition: Value, body: Body, frame: Frame) -> Sequence[Any] | None:
    """The results of a branch, or None if it is undefined or is never taken."""
    path = current_path.get()
    outer, path.guard = path.guard, and_(path.guard, condition)
    try:
        return None if path.guard == 0 else body(frame, ())
    except UndefinedBehaviour as error:
        if type(error) is not UndefinedBehaviour:  # a failed assertion can be seen from outside
            raise CannotMerge from None
        path.require(0)
        return None
    finally:
        path.guard = outer


def _merged(condition: Any, first: Any, second: Any) -> Any:
    if first is second:
        return first
    if not isinstance(first, Lanes) or not tensors.is_small(sizes := terms_in(first.shape)):
        raise CannotMerge
    if sizes != terms_in(second.shape):
        raise CannotMerge
    return choose(condition, first, second)


def _moved(move: Bound, sources: Sequence[Lanes], positions: Sequence[Lanes]) -> list[Lanes]:
    """Data movement runs on the numbers of the lanes."""
    planes, dtype = [planes_of(source) for source in sources], dtype_in(sources[0])
    data, poison = (np.concatenate([pair[n].ravel() for pair in planes]) for n in range(2))
    starts = itertools.accumulate([own.size for own, _ in planes], initial=0)
    numbers = [Lanes(np.arange(at, at + own.size).reshape(own.shape)) for at, (own, _) in zip(starts, planes)]
    spend(data.size // 64)

    def picked(traced: Lanes) -> Lanes:
        spend(traced.data.size // 16)
        lanes = from_planes(data[traced.data, ...], poison[traced.data, ...], dtype)
        return lanes if traced.poison is None else poison_where(lanes.data, lanes.poison, traced.poison)

    def at(place: Sequence[int]) -> list[Lanes]:
        return list(map(picked, as_tuple(move(*numbers, *[Lanes(np.array(entry)) for entry in place]))))

    # A position is below the size of some dimension, or else it is out of bounds as -1 is.
    terms, limit = terms_in(position.data for position in positions), max((1, *sources[-1].shape))
    if Term not in map(type, terms):
        results = at(cast(Sequence[int], terms))
    else:
        results = at([-1] * len(terms))
        ranges = [range(max(low, 0), min(high + 1, limit)) for low, high in map(bounds, terms)]
        spend(math.prod(map(len, ranges)))
        for place in itertools.product(*ranges):
            is_here = from_terms(and_(*map(equal, terms, place)), BOOL)
            results = [choose(is_here, new, old) for new, old in zip(at(place), results)]
    unknown = [position.poison for position in positions]
    return [poison_where(lanes.data, lanes.poison, *unknown) for lanes in results] if unknown else results


# The functions that are marked `@primitive`


def _primitive(compute: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    arrays = [x for x in arguments if hasattr(x, "dtype")]
    extra = arguments[len(arrays) :]
    is_symbolic = _is_symbolic(*arrays)
    if is_symbolic and compute is inspect.unwrap(recut):
        return _recut(*arguments)
    token = symbolic_run.set(None)
    try:
        sample = compute(*[np.zeros(1, x.dtype) if is_symbolic else x for x in arrays], *extra)
    finally:
        symbolic_run.reset(token)
    if not is_symbolic:
        return sample
    callee = function(compute, tuple(x.dtype for x in arrays), sample.dtype, *extra)
    return lane_by_lane(primitives.of_function(callee), sample.dtype, *map(terms_of, arrays))


def _recut(data: Terms, source: Attribute, target: Attribute) -> Array:
    old, new, dtype, path = bit_width(source), bit_width(target), dtype_of(target), current_path.get()
    lanes: list[Value] = data.terms.ravel().tolist()
    lanes = lanes if is_integer(data.dtype) else [path.exposed(lane, data.dtype) for lane in lanes]
    unit, signed = math.gcd(old, new), not is_float(target) and not is_unsigned(target) and new > 1
    spend(len(lanes) * old // unit)
    pieces = [bit_field(lane, start, unit) for lane in lanes for start in range(0, old, unit)]
    groups = (pieces[first : first + new // unit] for first in range(0, len(pieces), new // unit))
    numbers = (add(*map(shift_left, group, range(0, new, unit))) for group in groups)
    return from_terms([wrap(number, new, signed) for number in numbers], dtype)
