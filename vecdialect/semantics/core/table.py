"""The table of semantics. A decorator enters a function for the op that annotates its first parameter.

| Decorator    | The function takes                       | Poison                              |
|--------------|------------------------------------------|-------------------------------------|
| `@lanewise`  | an array for each operand, in order      | spreads from every operand          |
| `@movement`  | arrays of any dtype, then any positions  | moves as the lanes do               |
| `@semantics` | the operands that its parameters name    | is the function's to handle         |
"""

from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar, get_args

import numpy as np
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect.definition.op_table import OpTable, annotation_of, parameters_of
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import INDEX, element_of, is_float, is_vector, per_attribute
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError, UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Convert, Form, data_of
from vecdialect.semantics.core.rounding import round_to
from vecdialect.semantics.core.scalars import (
    Array,
    dtype_of,
    fills_dtype,
    is_opaque,
    require_arithmetic,
    wrap,
)
from vecdialect.semantics.core.symbolic import symbolic_run
from vecdialect.semantics.core.values import Lanes, all_poison, lane_shape, poison_where
from vecdialect.semantics.core.wide_floats import bind_wide
from vecdialect.text.attribute_printer import printed

F = TypeVar("F", bound=Callable[..., Any])

Bound: TypeAlias = Callable[..., Any]
"""An op's semantics as a function of its operands' values, which gives None, one value, or a sequence."""

POISON_LANE = -1


class _Entry(NamedTuple):
    function: Callable[..., Any]
    bind: Callable[[Callable[..., Any], Any], Bound]


_table = OpTable[_Entry]("vecdialect.semantics", families="vecdialect.semantics.vector")


@cache
def _parameters(function: Callable[..., Any]) -> list[tuple[str, Form | None]]:
    names = parameters_of(function)[1:]
    hints = [annotation_of(function, name) for name in names]
    forms = [[arg for arg in (hint, *get_args(hint)) if hasattr(arg, "__metadata__")] for hint in hints]
    return [(name, found[0].__metadata__[0] if found else None) for name, found in zip(names, forms)]


def _enter(function: F, bind: Callable[[Callable[..., Any], Any], Bound]) -> F:
    _table.add_for(function, _Entry(function, bind))
    return function


def lanewise(function: F) -> F:
    """Each result is wrapped or rounded to its type. To add poison of its own, the function gives `Lanes`."""
    return _enter(function, _bind_lanewise)


def movement(function: F) -> F:
    """To add poison of its own, the function gives `Lanes`."""
    return _enter(function, _bind_movement)


def semantics(function: F) -> F:
    """An operand that is absent is None, and a variadic one a sequence. See `operands` for other forms."""
    return _enter(function, bind_by_name)


def defined_as(function: F) -> F:
    """The function takes the op and stand-ins for its operands, and builds an equivalent op.

    That op may be fed by other new ops.
    """
    return _enter(function, _bind_expression)


# Looking up


def has_semantics(op: Operation) -> bool:
    return _table.find(type(op)) is not None


def moves_lanes(op: Operation) -> bool:
    """Whether each result lane is an operand's lane or poison, whatever the lanes hold."""
    return (entry := _table.find(type(op))) is not None and entry.bind is _bind_movement


def is_lanewise(op: Operation) -> bool:
    return (entry := _table.find(type(op))) is not None and entry.bind is _bind_lanewise


@per_attribute
def _has_pointers_as_lanes(type: Attribute) -> bool:
    return element_of(type).name == "llvm.ptr" and type.name in ("vector", "tensor")


def refuse_pointers_as_lanes(op: Operation) -> None:
    """Only the llvm dialect and its casts know a vector of pointers, which is no array of lanes."""
    for value in (*operands_of(op), *op.results):
        if _has_pointers_as_lanes(value.type) and not op.name.startswith(("llvm.", "builtin.")):
            raise Unsupported(f"values of type '{printed(value.type)}' are not supported")


def bind(op: Operation) -> Bound:
    entry = _table.find(type(op))
    if entry is None:
        raise Unsupported("it has no semantics")
    refuse_pointers_as_lanes(op)
    return entry.bind(entry.function, op)


def as_tuple(results: Any) -> tuple[Any, ...]:
    return () if results is None else tuple(results) if type(results) in (tuple, list) else (results,)


def evaluate(op: Operation, operands: Sequence[RuntimeValue]) -> tuple[Any, ...]:
    """The results of an op without regions, at the current vscale."""
    try:
        with np.errstate(all="ignore"):
            return as_tuple(bind(op)(*operands))
    except EvaluationError as error:
        raise error.at(op) from None


def trace_lanes(op: Operation, operands: Sequence[Array | int]) -> tuple[Array, ...]:
    """Run a data movement op on lane numbers, in which `POISON_LANE` stands for poison."""
    results: tuple[Lanes, ...] = evaluate(op, [Lanes(np.asarray(operand)) for operand in operands])
    return tuple(
        lanes.data if lanes.poison is None else np.where(lanes.poison, POISON_LANE, lanes.data)
        for lanes in results
    )


# Binding: all that depends on the op alone is worked out once, since a loop calls the result many times.


def _bind_expression(build: Callable[..., Operation], op: Operation) -> Bound:
    stand_ins = Block(arg_types=op.operand_types).args
    root, steps = build(op, stand_ins), dict[Operation, Bound]()
    if operands_of(root) == stand_ins:
        return bind(root)

    def schedule(new: Operation | None) -> None:
        if new is not None and new not in steps:
            for value in operands_of(new):
                schedule(defining_op(value))
            steps[new] = bind(new)

    def run(*operands: RuntimeValue) -> Any:
        values, outcome = dict[SSAValue, Any](zip(stand_ins, operands)), None
        for new, step in steps.items():
            outcome = step(*[values[value] for value in operands_of(new)])
            values.update(zip(new.results, as_tuple(outcome)))
        return outcome

    schedule(root)
    return run


def bind_by_name(function: Callable[..., Any], op: Any) -> Bound:
    """Keyword arguments of the result go to the function as they are."""
    position = {id(value): index for index, value in enumerate(operands_of(op))}
    pickers = [_picker(getattr(op, name), form, position) for name, form in _parameters(function)]
    match pickers:  # written out, the commonest calls take half the time
        case [a, b]:
            return lambda *x, **extra: function(op, a(x), b(x), **extra)
        case [a, b, c]:
            return lambda *x, **extra: function(op, a(x), b(x), c(x), **extra)
        case _:
            return lambda *x, **extra: function(op, *[pick(x) for pick in pickers], **extra)


def _picker(field: Any, form: Form | None, position: dict[int, int]) -> Convert:
    """From the values of all operands to the argument for one field."""
    if field is None:
        return lambda _: None
    if hasattr(field, "type"):
        pick, element = itemgetter(position[id(field)]), element_of(field.type)
    else:
        indices, element = [position[id(value)] for value in field], INDEX
        first = indices[0] if indices else 0
        pick = itemgetter(*indices) if indices[1:] else itemgetter(slice(first, first + len(indices)))
    if form is None:
        return pick
    convert = form(element)
    return lambda operands: convert(pick(operands))


def _finisher(element: Attribute) -> Callable[[Any], Lanes]:
    dtype, full = dtype_of(element), fills_dtype(element)
    fit = round_to if is_float(element) else wrap

    def finish(result: Any) -> Lanes:
        if type(result) is Lanes:
            return poison_where(fit(result.data, element), result.poison)
        return Lanes(result if full and getattr(result, "dtype", None) is dtype else fit(result, element))

    return finish


def excluded_by_flags(op: Operation) -> list[np.ufunc]:
    """Tests for the floats that fast-math flags promise not to meet. Meeting one gives poison."""
    flags: Any = getattr(op.properties.get("fastmath"), "data", ())
    return (
        []
        if not flags
        else [test for flag, test in (("nnan", np.isnan), ("ninf", np.isinf)) if flag in flags]
    )


def _bind_lanewise(function: Callable[..., Any], op: Operation) -> Bound:
    elements = [element_of(value.type) for value in (*operands_of(op), *op.results)]
    if is_float(elements[0]) and any(map(is_opaque, elements)):
        return bind_wide(function, op)
    for element in elements:
        require_arithmetic(element)
    converts = [
        form(element) if form else data_of for (_, form), element in zip(_parameters(function), elements)
    ]
    finishers = [_finisher(element) for element in elements[len(converts) :]]

    excluded, in_registers = excluded_by_flags(op), _is_in_registers(op.results[0].type)

    def general(*operands: Any) -> list[Lanes] | Lanes:
        if not isinstance(operands[0], Lanes):
            raise Unsupported("it has no semantics on memrefs")
        if not in_registers and len({operand.data.shape for operand in operands}) > 1:
            raise UndefinedBehaviour("the operands differ in shape")
        results = as_tuple(function(op, *[convert(x) for convert, x in zip(converts, operands)]))
        poisons = [operand.poison for operand in operands]
        finished = [finish(result) for finish, result in zip(finishers, results)]
        if excluded:
            floats = [lanes.data for lanes, of in zip((*operands, *finished), elements) if is_float(of)]
            poisons += [test(data) for test in excluded for data in floats]
        finished = [poison_where(lanes.data, lanes.poison, *poisons) for lanes in finished]
        return finished if finished[1:] else finished[0]

    if excluded or finishers[1:] or not in_registers:
        return general
    (first, second, third), finish = (converts * 3)[:3], finishers[0]

    def unary(a: Lanes) -> Any:
        return finish(function(op, first(a))) if a.poison is None else general(a)

    def binary(a: Lanes, b: Lanes) -> Any:
        if a.poison is None and b.poison is None:
            return finish(function(op, first(a), second(b)))
        return general(a, b)

    def ternary(a: Lanes, b: Lanes, c: Lanes) -> Any:
        if a.poison is None and b.poison is None and c.poison is None:
            return finish(function(op, first(a), second(b), third(c)))
        return general(a, b, c)

    return (unary, binary, ternary)[len(converts) - 1]


def _is_in_registers(type: Attribute) -> bool:
    return element_of(type) is type or is_vector(type)


def _bind_movement(function: Callable[..., Any], op: Operation) -> Bound:
    count = len(operands_of(op)) - len(getattr(op, "dynamic_position", ()))
    one_result = len(op.results) == 1

    def move(*operands: Lanes) -> list[Lanes] | Lanes:
        sources, positions = operands[:count], operands[count:]
        if not positions and one_result:
            arrays = [source.data for source in sources if source.poison is None]
            if len(arrays) == count:
                result = function(op, *arrays)
                return result if type(result) is Lanes else Lanes(result)
        if positions and any(position.has_poison() for position in positions):
            return all_poison(lane_shape(op.results[0].type), sources[0].data)
        numbers = [int(position.data) for position in positions]
        results = as_tuple(function(op, *[source.data for source in sources], *numbers))
        moved = [result if type(result) is Lanes else Lanes(result) for result in results]
        for source in sources:
            if source.poison is not None:
                planes = as_tuple(function(op, *[source.poisoned() for source in sources], *numbers))
                moved = [
                    poison_where(lanes.data, lanes.poison, plane.data if type(plane) is Lanes else plane)
                    for lanes, plane in zip(moved, planes)
                ]
                break
        return moved if len(moved) > 1 else moved[0]

    return move if (run := symbolic_run.get()) is None else run.movement(move, count)
