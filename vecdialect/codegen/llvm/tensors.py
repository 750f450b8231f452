"""A tensor is a dense buffer. An op changes it in place if nothing can see the old contents any more."""

from collections.abc import Iterable

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.codegen.llvm.buffers import View, copy, view_of
from vecdialect.codegen.llvm.emitter import Emitter
from vecdialect.codegen.llvm.heap import allocate
from vecdialect.codegen.llvm.values import Parts
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import users_of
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
    return duplicate(e, view) if is_tensor(value.type) and not _is_last_use(e, user, value) else view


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
    owner = value.owner
    block, maker = (owner, owner.parent_op()) if isinstance(owner, Block) else (owner.parent, owner)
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
    holder = other.parent_op() if other.name == "scf.yield" else other
    other_path = _path_to(other, path[0].parent)
    if other_path is None or not (other.name in _READING or _owns(holder)):
        return False
    for mine, theirs in zip(path, other_path):
        if mine is not theirs:
            return mine.parent is not theirs.parent or theirs in e.emitted
    return False
