"""Copies of a module with fewer ops, the boldest first. They need not be valid."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias, cast

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from vecdialect.dialects.func import FuncOp, ReturnOp
from vecdialect.execution.checking.context import copy_of
from vecdialect.execution.checking.equivalence import functions_of
from vecdialect.ir.effects import is_removable
from vecdialect.ir.internals import (
    blocks_in,
    children_of,
    discard,
    is_unused,
    link,
    ops_in,
    replace_uses,
    unlink,
    walk,
)
from vecdialect.ir.structure import is_masked, structure_of

_Edit: TypeAlias = Callable[[FuncOp, list[Operation]], None]
"""Changes a function, given the ops inside it in the order of the text."""


def _runs(count: int) -> Iterator[slice]:
    """As in delta debugging: long runs of items, then ones of half the length, down to single items."""
    for power in reversed(range(count.bit_length())):
        length = 1 << power
        yield from (slice(start, start + length) for start in reversed(range(0, count, length)))


def _erase(ops: Sequence[Operation]) -> None:
    for op in [inner for root in ops for inner in walk(root)]:
        discard(op)


def _top_level(module: Operation) -> list[Operation]:
    return [
        x for op in children_of(module) for x in (op, *(_top_level(op) if isinstance(op, ModuleOp) else ()))
    ]


def with_fewer_symbols(module: Operation) -> Iterator[Operation]:
    for run in _runs(len(_top_level(module))):
        copy = copy_of(module, {})
        for op in _top_level(copy)[run]:
            unlink(op)
        yield copy


def with_fewer_ops(module: Operation, name: str) -> Iterator[Operation]:
    for edit in _edits(_inside(dict(functions_of(module))[name])):
        copy = copy_of(module, {})
        function = dict(functions_of(copy))[name]
        edit(function, _inside(function))
        update_signature(function)
        yield copy


def _inside(function: FuncOp) -> list[Operation]:
    return list(walk(function))[1:]


def _stands_alone(op: Operation) -> bool:
    return not (structure_of(type(op)).terminator or is_masked(op))


def _edits(ops: Sequence[Operation]) -> Iterator[_Edit]:
    plain = [n for n, op in enumerate(ops) if _stands_alone(op)]
    yield _remove_dead
    for number, op in enumerate(ops):
        if isinstance(op, ReturnOp) and op.operands:
            yield from (partial(_return_fewer, number, run) for run in _runs(len(op.operands)))
    yield from (partial(_cut, plain[run]) for run in _runs(len(plain)))
    yield from (partial(_end_at, number) for number in plain)
    for number in plain:
        for position, operand in enumerate(ops[number].operands):
            if operand.type in ops[number].result_types:
                yield partial(_bypass, number, position)
    # A fault may need an op that nothing uses.
    yield from (partial(_cut, [number], keeps_dead=True) for number in plain)


def _remove_dead(_function: FuncOp, ops: list[Operation]) -> None:
    for op in reversed(ops):
        if op.parent and _stands_alone(op) and is_unused(op) and is_removable(op):
            _erase([op])


def _return_fewer(number: int, run: slice, function: FuncOp, ops: list[Operation]) -> None:
    kept = list(ops[number].operands)
    del kept[run]
    ops[number].operands = kept
    _remove_dead(function, ops)


def _cut(numbers: Sequence[int], function: FuncOp, ops: list[Operation], keeps_dead: bool = False) -> None:
    """Arguments take the place of these ops."""
    for op in (ops[number] for number in reversed(numbers)):
        for result in op.results:
            make_argument(function, result)
        _erase([op])
    if not keeps_dead:
        _remove_dead(function, ops)


def _bypass(number: int, position: int, function: FuncOp, ops: list[Operation]) -> None:
    """An operand takes the place of each result of its type."""
    operand = ops[number].operands[position]
    for result in ops[number].results:
        if result.type == operand.type:
            replace_uses(result, operand)
    _remove_dead(function, ops)


def _end_at(number: int, function: FuncOp, ops: list[Operation]) -> None:
    """Keep only the straight path to an op, out of any loop or branch around it, and return its results."""
    last, entry = ops[number], _entry(function)
    kept, op = [last], last
    while op is not function:
        block = cast(Block, op.parent)
        siblings = ops_in(block)
        kept[:0] = siblings[: siblings.index(op)]
        op = cast(Operation, op.parent_op())
    for op in kept:
        unlink(op)
    _erase(children_of(function))
    for op in [*kept, ReturnOp(*last.results)]:
        link(op, entry)
    for block in blocks_in(function.body)[1:]:
        function.body.detach_block(block)
    for value in [value for op in _inside(function) for value in op.operands]:
        if not function.is_ancestor(value.owner):
            make_argument(function, value)
    _remove_dead(function, _inside(function))


def _entry(function: FuncOp) -> Block:
    return cast(Block, function.body.first_block)


def make_argument(function: FuncOp, value: SSAValue) -> None:
    entry = _entry(function)
    replace_uses(value, entry.insert_arg(value.type, len(entry.args)))


def update_signature(function: FuncOp) -> None:
    """Drop unused arguments, and make the type of the function that of its body."""
    entry, old = _entry(function), function.function_type
    for argument in reversed(entry.args):
        if argument.first_use is None:
            entry.erase_arg(argument)
    returns = (op.operand_types for op in children_of(function) if isinstance(op, ReturnOp))
    new = FunctionType.from_lists(entry.arg_types, next(returns, old.outputs.data))
    function.function_type = new
    if new != old:
        function.properties.pop("arg_attrs", None)
        function.properties.pop("res_attrs", None)
