"""A tensor is a dense buffer. An op changes it in place if nothing can see the old contents any more."""

from collections.abc import Iterable

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.backend.llvm.buffers import View, copy, view_of
from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.heap import allocate, release
from vecdialect.backend.llvm.values import Parts
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import operands_of, users_of, walk
from vecdialect.ir.types import is_tensor

# The results of these ops have a buffer of their own, even when it was an operand's before.
_OWNING = {
    *(
        "tensor.empty",
        "tensor.splat",
        "tensor.from_elements",
        "tensor.generate",
        "tensor.pad",
        "tensor.concat",
    ),
    *(
        "tensor.insert",
        "tensor.insert_slice",
        "tensor.extract_slice",
        "vector.transfer_write",
        "vector.scatter",
    ),
    *("scf.for", "scf.if"),
}
_READING = {"tensor.extract", "tensor.dim", "vector.transfer_read", "vector.gather"}


def duplicate(e: Emitter, source: View) -> View:
    target = allocate(e, source.element, source.sizes)
    copy(e, source, target)
    return target


def writable(e: Emitter, user: Operation, value: SSAValue) -> View:
    """A memref itself, or a buffer with the contents of a tensor that `user` may change."""
    view = view_of(e, value)
    if is_tensor(value.type) and not _is_last_use(e, user, value):
        return duplicate(e, view)
    e.handed_on.add(value)
    return view


def free_dead_tensors(e: Emitter, op: Operation) -> None:
    """Once `op` is written, free the tensors of its block that it was the last to read."""
    used = (value for inner in walk(op) for value in operands_of(inner) if is_tensor(value.type))
    for value in dict.fromkeys(used):
        block, maker = _home(value)
        is_ours = block is op.parent and _owns(maker) and value not in e.handed_on
        if is_ours and all(user in e.emitted and _leaves_no_view(user) for user in users_of(value)):
            release(e, e.parts(value)[0])


def _home(value: SSAValue) -> tuple[Block | None, Operation | None]:
    """The block that defines a value, and the op that gives it."""
    owner = value.owner
    return (owner, owner.parent_op()) if isinstance(owner, Block) else (owner.parent, owner)


def _leaves_no_view(user: Operation) -> bool:
    return user.name in _READING or _owns(user.parent_op() if user.name == "scf.yield" else user)


def owned_parts(e: Emitter, user: Operation, values: Iterable[SSAValue]) -> Parts:
    """The parts of values that `user` hands on, where each tensor must be in a buffer of its own."""
    parts: Parts = []
    for value in values:
        parts += writable(e, user, value).parts(e, value.type) if is_tensor(value.type) else e.parts(value)
    return parts


def _owns(op: Operation | None) -> bool:
    return op is not None and (
        op.name in _OWNING or (isinstance(op, Elementwise) and op.name != "arith.select")
    )


def _is_last_use(e: Emitter, user: Operation, value: SSAValue) -> bool:
    block, maker = _home(value)
    path, users = _path_to(user, block), users_of(value)
    if (
        not _owns(maker)
        or path is None
        or any(op.name != "scf.if" for op in path[:-1])
        or users.count(user) > 1
    ):
        return False
    return all(other is user or _is_done_with(e, other, path) for other in users if other.parent is not None)


def _path_to(op: Operation, block: Block | None) -> list[Operation] | None:
    """From the op in `block` that holds `op` down to `op`."""
    path = [op]
    while path[-1].parent is not block:
        if (parent := path[-1].parent_op()) is None:
            return None
        path.append(parent)
    return path[::-1]


def _is_done_with(e: Emitter, other: Operation, path: list[Operation]) -> bool:
    """Whether `other` neither runs after the end of `path`, nor has left a view of its operand."""
    other_path = _path_to(other, path[0].parent)
    if other_path is None or not _leaves_no_view(other):
        return False
    for mine, theirs in zip(path, other_path):
        if mine is not theirs:
            return mine.parent is not theirs.parent or theirs in e.emitted
    return False
