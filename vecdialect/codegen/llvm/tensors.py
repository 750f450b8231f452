"""A tensor is a dense buffer that nobody changes, unless nobody else can see it."""

from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.llvm.buffers import View, copy, view_of
from vecdialect.codegen.llvm.emitter import Emitter
from vecdialect.codegen.llvm.heap import allocate
from vecdialect.ir.types import is_tensor


def duplicate(e: Emitter, source: View) -> View:
    target = allocate(e, source.element, source.sizes)
    copy(e, source, target)
    return target


def writable(e: Emitter, user: Operation, value: SSAValue) -> View:
    """A memref itself, or a buffer with the contents of a tensor that `user` may change."""
    view = view_of(e, value)
    return duplicate(e, view) if is_tensor(value.type) else view
