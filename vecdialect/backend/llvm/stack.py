"""Decides which `memref.alloca`s get a fixed place in their function's frame."""

import math

from xdsl.ir import Operation

from vecdialect.backend.llvm.types import CannotCompile, layout_of, size_in_memory
from vecdialect.definition.traits import AllocationScope, RunsOnce
from vecdialect.dialects.memref import AllocaOp
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import trait_of
from vecdialect.ir.types import DYNAMIC, element_of
from vecdialect.semantics.core.scopes import may_leak_allocas

MAX_FRAME_BYTES = 128 << 10
_MAX_ALIGNMENT = 4096


def plan_stack(
    function: Operation, *, escapes_by_address: bool
) -> tuple[dict[Operation, int], set[Operation]]:
    """The bytes of each alloca that has a place, and the scopes that hold one which has none.

    One that may be referred to after its scope has none, since only a record on the heap can tell that.
    """
    placed: dict[Operation, int] = {}
    scopes: set[Operation] = set()
    room = MAX_FRAME_BYTES
    for op in walk(function):
        if op.name == "llvm.alloca":  # its class would load the llvm dialect for every program
            scopes.add(_scope_of(op)[0])
        elif isinstance(op, AllocaOp):
            scope, repeats = _scope_of(op)
            size = None if repeats or escapes_by_address or may_leak_allocas(scope) else _size_of(op)
            if size is not None and size <= room:
                placed[op], room = size, room - size
            else:
                scopes.add(scope)
    return placed, scopes


def _scope_of(op: Operation) -> tuple[Operation, bool]:
    """The op that ends the life of an alloca, and whether it may run more than once before that."""
    repeats = False
    while True:
        region, parent = op.parent_region(), op.parent_op()
        assert region is not None and parent is not None
        repeats |= op.parent is not region.first_block
        if trait_of(type(parent), AllocationScope):
            return parent, repeats
        repeats |= not trait_of(type(parent), RunsOnce)
        op = parent


def _size_of(op: Operation) -> int | None:
    type = op.results[0].type
    try:
        layout, unit = layout_of(type), size_in_memory(element_of(type))
    except CannotCompile:
        return None
    if DYNAMIC in layout or min(layout) < 0 or alignment_asked(op) > _MAX_ALIGNMENT:
        return None
    rank = len(layout) // 2
    sizes, strides = layout[1 : rank + 1], layout[rank + 1 :]
    last = layout[0] + sum((size - 1) * stride for size, stride in zip(sizes, strides))
    return (last + 1) * unit if math.prod(sizes) else 0


def alignment_asked(op: Operation) -> int:
    alignment = getattr(op, "alignment", None)
    return 0 if alignment is None else alignment.value.data
