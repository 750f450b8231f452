"""A tensor is a dense buffer. An op changes it in place if nothing can see the old contents any more.

A buffer has one owner: a tensor, together with the casts and reshapes of it. A loop, a branch or a return
takes the buffer over if that is its last use, and copies it if not. A callee only borrows its arguments.
Each owner has a cell in the frame, which holds the buffer until that is freed or handed on. It is freed after
its last use, or else when the owner is defined again or the function ends.
"""

from collections.abc import Iterable, Sequence
from typing import Self

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Block, Operation, SSAValue

from vecdialect.backend.llvm.buffers import View, copy, view_of
from vecdialect.backend.llvm.emitter import Emitter, Unit
from vecdialect.backend.llvm.heap import allocate, release
from vecdialect.backend.llvm.types import is_unranked
from vecdialect.backend.llvm.values import NULL, Parts, Value
from vecdialect.definition.reassociation import Collapse, Expand
from vecdialect.definition.shaped import Cast, Reshape, is_any_tensor
from vecdialect.definition.traits import PassesValuesOn
from vecdialect.dialects.arith import SelectOp
from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.scf import IfOp
from vecdialect.ir.internals import operands_of, ops_in, successors_of, users_of, walk
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.ir.types import is_tensor


class TensorEmitter(Emitter):
    def __init__(self, unit: Unit, name: str, inputs: Iterable[str], outputs: Sequence[str]) -> None:
        super().__init__(unit, name, inputs, outputs)
        self._emitted: set[Operation] = set()
        self._cells: dict[SSAValue, Value] = {}
        self._pending: dict[SSAValue, list[Operation]] = {}
        """The users of each owner that has not been freed, but for some that have been written."""

    def outlined(self, name: str, inputs: Iterable[str]) -> Self:
        inner = super().outlined(name, inputs)
        inner._emitted = self._emitted
        return inner

    def bind(self, values: Iterable[SSAValue], parts: Sequence[Value]) -> None:
        values = list(values)
        super().bind(values, parts)
        for value in filter(_is_owner, values):
            self._cells[value] = self._cells.get(value) or self.null_slot()
            self._pending[value] = _users(value)
            if _is_freed_in_its_block(value):
                self.store(self.parts(value)[0], self._cells[value])
            else:
                self._hold(value, self.parts(value)[0])

    def emit(self, op: Operation) -> None:
        super().emit(op)
        if op.next_op is not None:
            self._free_after(op)

    def block(self, block: Block, arguments: Sequence[Value] = ()) -> Parts:
        self._emitted.difference_update(ops_in(block))  # in case the block is written twice
        parts, terminator = super().block(block, arguments), block.last_op
        if terminator is not None and _is_carrier(block.parent_op()) and not successors_of(terminator):
            outer, self.op = self.op, terminator
            parts = owned_parts(self, terminator, operands_of(terminator))
            self._free_after(terminator)
            self.op = outer
        return parts

    def free_all(self) -> None:
        for owner in self._cells:
            self._hold(owner, NULL)

    def hand_over(self, user: Operation, value: SSAValue) -> bool:
        """Let `user` have the buffer of a tensor, if nothing else needs that any more."""
        owner = _source(value)
        path, users = _path_to(user, _home(owner)), self._pending.get(owner, [])
        if path is None or users.count(user) != 1 or not all(isinstance(op, IfOp) for op in path[:-1]):
            return False
        if not all(other is user or self._is_done_with(other, path) for other in users):
            return False
        self.store(NULL, self._cells[owner])
        if path == [user] and not isinstance(user, SelectOp):
            del self._pending[owner]  # it is handed on under no condition, so nothing is left to free
        return True

    def _is_done_with(self, other: Operation, path: list[Operation]) -> bool:
        """Whether `other` cannot run after the end of `path`."""
        for mine, theirs in zip(path, _path_to(other, path[0].parent) or ()):
            if mine is not theirs:
                return mine.parent is not theirs.parent or theirs in self._emitted
        return False

    def _free_after(self, op: Operation) -> None:
        """Once `op` is written, free the tensors of its block that it was the last to need."""
        self._emitted.update(walk(op))
        used = (value for inner in walk(op) for value in (*operands_of(inner), *inner.results))
        for owner in dict.fromkeys(_source(value) for value in used if is_any_tensor(value.type)):
            if owner in self._pending and _home(owner) is op.parent:
                users = self._pending[owner]
                while users and users[-1] in self._emitted:
                    users.pop()
                if not users:
                    del self._pending[owner]
                    self._hold(owner, NULL)

    def _hold(self, owner: SSAValue, buffer: Value) -> None:
        """Free what the owner's cell holds, and put `buffer` there."""
        if "@tensor.hold" not in self.unit.definitions:
            e = Emitter(self.unit, "@tensor.hold", ["ptr", "ptr"], [])
            _, cell, new = e.arguments
            old = e.load("ptr", cell)
            with e.when(e.compare("ne", old, NULL)):
                release(e, old)
            e.store(new, cell)
            e.do("ret {} poison")
            e.finish("internal")
        self.call("{}", "@tensor.hold", self.context, self._cells[owner], buffer)


def duplicate(e: Emitter, source: View) -> View:
    target = allocate(e, source.element, source.sizes)
    copy(e, source, target)
    return target


def writable(e: Emitter, user: Operation, value: SSAValue) -> View:
    """A memref itself, or a buffer with the contents of a tensor that `user` may change."""
    view = view_of(e, value)
    is_shared = is_tensor(value.type) and not (isinstance(e, TensorEmitter) and e.hand_over(user, value))
    return duplicate(e, view) if is_shared else view


def owned_parts(e: Emitter, user: Operation, values: Iterable[SSAValue]) -> Parts:
    """The parts of values that `user` hands on, where each tensor must be in a buffer of its own."""
    parts: Parts = []
    for value in values:
        parts += writable(e, user, value).parts(e, value.type) if is_tensor(value.type) else e.parts(value)
    return parts


def _home(value: SSAValue) -> Block | None:
    return value.owner if isinstance(value.owner, Block) else value.owner.parent


def _is_freed_in_its_block(owner: SSAValue) -> bool:
    """Then its cell is empty whenever it is defined again, and a loop that updates it makes no call."""
    home = _home(owner)
    is_straight = home is not None and home.last_op is not None and not successors_of(home.last_op)
    return is_straight and _is_carrier(home and home.parent_op()) and bool(users_of(owner))


def _viewed_by(op: Operation | Block) -> SSAValue | None:
    """The operand whose buffer the op's result shares."""
    is_view = isinstance(op, Cast | Reshape | Collapse | Expand)
    return operands_of(op)[0] if isinstance(op, Operation) and is_view else None


def _source(value: SSAValue) -> SSAValue:
    while (viewed := _viewed_by(value.owner)) is not None:
        value = viewed
    return value


def _aliases(owner: SSAValue) -> list[SSAValue]:
    aliases = [owner]
    for value in aliases:
        aliases += [op.results[0] for op in dict.fromkeys(users_of(value)) if _viewed_by(op) is value]
    return aliases


def _users(owner: SSAValue) -> list[Operation]:
    """An op is listed once for each use."""
    return [user for value in _aliases(owner) for user in users_of(value) if user.parent is not None]


def _is_carrier(op: Operation | None) -> bool:
    """Whether it, and the terminators inside it, pass tensors on through `owned_parts`."""
    return op is not None and bool(op.regions) and trait_of(type(op), PassesValuesOn) is not None


def _makes_fresh(op: Operation) -> bool:
    """Whether the op's tensors are in no buffer that another value has. All runs share a constant's."""
    is_static = structure_of(type(op)).constant
    return not is_static and not isinstance(op, UnrealizedConversionCastOp) and _viewed_by(op) is None


def _is_owner(value: SSAValue) -> bool:
    """A buffer that may be reached in some way that is not followed here lasts until the call ends."""
    if not is_tensor(value.type):
        return False
    if isinstance(maker := value.owner, Block):
        parent = maker.parent_op()
        has_buffer = maker.prev_block is not None or (_is_carrier(parent) and not isinstance(parent, FuncOp))
    else:
        has_buffer = _makes_fresh(maker)
    return has_buffer and not any(
        _keeps(user, alias) for alias in _aliases(value) for user in users_of(alias)
    )


def _keeps(user: Operation, tensor: SSAValue) -> bool:
    """Whether a value other than a cast or reshape may go on to share the tensor's buffer."""
    if _viewed_by(user) is not None:
        return False
    if user.next_op is None or _is_carrier(user):
        # An unranked tensor cannot be copied, and is passed on as it is.
        return is_unranked(tensor.type) or not (_is_carrier(user) or _is_carrier(user.parent_op()))
    results = user.result_types
    return any(map(is_unranked, results)) or (any(map(is_tensor, results)) and not _makes_fresh(user))


def _path_to(op: Operation, block: Block | None) -> list[Operation] | None:
    """From the op in `block` that holds `op` down to `op`."""
    path = [op]
    while path[-1].parent is not block:
        if (parent := path[-1].parent_op()) is None:
            return None
        path.append(parent)
    return path[::-1]
