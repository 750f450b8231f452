"""Allocation, access and views. A view costs only the arithmetic on its offset and strides."""

from collections.abc import Callable
from dataclasses import replace

from xdsl.dialects.builtin import StringAttr, UnitAttr
from xdsl.ir import Attribute

from vecdialect.backend.llvm import addresses, allocations, heap, shapes
from vecdialect.backend.llvm.buffers import (
    View,
    allocation_of,
    check_same_sizes,
    check_sizes,
    copy,
    from_memory,
    padded,
    sizes_of,
    to_memory,
    unpadded,
    view_of,
)
from vecdialect.backend.llvm.constants import define_buffer
from vecdialect.backend.llvm.emitter import HEAP, SCRATCH, Emitter, emits, register
from vecdialect.backend.llvm.lanewise import require_native_floats
from vecdialect.backend.llvm.stack import alignment_asked
from vecdialect.backend.llvm.tensors import duplicate
from vecdialect.backend.llvm.types import (
    MAX_UNRANKED_RANK,
    CannotCompile,
    held_type,
    is_unranked,
    refuse,
    size_in_memory,
    stored_type,
)
from vecdialect.backend.llvm.values import Parts, Value, constant, struct
from vecdialect.dialects import memref
from vecdialect.ir.constants import bits_of
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import element_of, lane_count, rank_of, shape_of

register([memref.CastOp, memref.MemorySpaceCastOp], shapes.cast)
register([memref.DimOp], shapes.dimension)
register([memref.RankOp], shapes.rank)
register([memref.ReshapeOp], shapes.reshape)
register([memref.CollapseShapeOp], shapes.collapse)
register([memref.ExpandShapeOp], shapes.expand)


@emits
def allocate(e: Emitter, op: memref.AllocOp | memref.AllocaOp) -> Parts:
    type, alignment = op.memref.type, alignment_asked(op)
    sizes = sizes_of(e, type, op.dynamic_sizes)
    chain = HEAP if isinstance(op, memref.AllocOp) else SCRATCH
    if op in e.frame:
        base = e.slot(e.frame[op], max(alignment, heap.ALIGNMENT))
        return [base, *allocations.in_frame(e, base, e.frame[op])]
    return heap.allocate_as(e, type, sizes, alignment, chain).parts(e, type)


@emits
def reallocate(e: Emitter, op: memref.ReallocOp) -> Parts:
    old, type = view_of(e, op.source), op.result.type
    new = heap.allocate_as(e, type, sizes_of(e, type, op.operands[1:]), alignment_asked(op))
    copy(e, replace(old, sizes=[e.intrinsic("smin", old.sizes[0], new.sizes[0])]), new)
    heap.free(e, old.allocation)
    return new.parts(e, type)


@emits
def deallocate(e: Emitter, op: memref.DeallocOp) -> None:
    heap.free(e, allocation_of(e, op.memref))


@emits
def alloca_scope(e: Emitter, op: memref.AllocaScopeOp) -> Parts:
    with heap.allocation_scope(e, op):
        return e.block(op.scope.block)


@emits
def get_global(e: Emitter, op: memref.GetGlobalOp) -> Parts:
    found = e.unit.symbols.lookup(op, op.name_)
    assert isinstance(found, memref.GlobalOp)
    type, contents = op.memref.type, found.initial_value
    if not has_identity_layout(type):
        raise refuse(type, "is a global with a layout")
    if contents is None and found.sym_visibility != StringAttr("private"):
        raise CannotCompile("the global is defined in another module")
    contents = None if isinstance(contents, UnitAttr) else contents
    base = define_buffer(e.unit, e.unit.symbol_of(found), type, contents, alignment_asked(found))
    size = size_in_memory(element_of(type)) * lane_count(type)
    allocation = allocations.of_global(e, base, size, writable=found.constant is None)
    return View.dense(e, element_of(type), base, shape_of(type), allocation).parts(e, type)


@emits
def load(e: Emitter, op: memref.LoadOp) -> Parts:
    return view_of(e, op.memref).read(e, e.all(op.indices))


@emits
def store(e: Emitter, op: memref.StoreOp) -> None:
    view_of(e, op.memref).write(e, e.all(op.indices), e.parts(op.value))


@emits
def read_modify_write(e: Emitter, op: memref.GenericAtomicRMWOp) -> Parts:
    """A compare-and-swap loop, since other threads may run the same function on the same array."""
    address = view_of(e, op.memref).address(e, e.all(op.indices))
    return atomically(e, op.result.type, address, lambda old: e.block(op.body.block, [old])[0])


@emits
def atomic_update(e: Emitter, op: memref.AtomicRMWOp) -> Parts:
    address, value = view_of(e, op.memref).address(e, e.all(op.indices)), e[op.value]
    require_native_floats(op)

    def combined(old: Value, value: Value) -> Value:
        kind = op.kind_name
        if kind in _ATOMIC_INTRINSICS:
            return e.intrinsic(_ATOMIC_INTRINSICS[kind], old, value)
        return (
            value if kind == "assign" else e.binary(("f" if kind[-1] == "f" else "") + kind[:-1], old, value)
        )

    def update(old: Value) -> Value:
        return padded(
            e, combined(*(unpadded(e, each, op.result.type) for each in (old, value))), op.result.type
        )

    return atomically(e, op.result.type, address, update)


_ATOMIC_INTRINSICS = {
    "maxs": "smax",
    "maxu": "umax",
    "maximumf": "maximum",
    "maxnumf": "maximumnum",
    "mins": "smin",
    "minu": "umin",
    "minimumf": "minimum",
    "minnumf": "minimumnum",
}


def atomically(e: Emitter, scalar: Attribute, address: Value, update: Callable[[Value], Value]) -> Parts:
    """Gives the value that was there before."""
    size, held = size_in_memory(scalar), held_type(scalar)
    if size > 8:
        raise refuse(scalar, "is too wide for an atomic access")
    bits, retry, done = f"i{8 * size}", e.label(), e.label()
    e.jump(retry)
    e.start(retry)
    seen = e.make(bits, f"load atomic {bits}, {address} monotonic, align {size}")
    old = from_memory(e, e.cast("bitcast", seen, stored_type(held, scalar)), held)
    new = update(old)
    wanted = e.cast("bitcast", to_memory(e, new, scalar), bits)
    outcome = e.make(struct([bits, "i1"]), f"cmpxchg {address}, {seen}, {wanted} acq_rel monotonic")
    e.branch(e.members(outcome, [bits, "i1"])[1], done, retry)
    e.start(done)
    return [old]


@emits
def copy_elements(e: Emitter, op: memref.CopyOp) -> None:
    ranks = [rank_of(type) for type in op.operand_types if not is_unranked(type)]
    rank = ranks[0] if ranks else MAX_UNRANKED_RANK
    source, target = (shapes.ranked(e, value, rank, exactly=bool(ranks)) for value in op.operands)
    check_same_sizes(e, source.sizes, target.sizes)
    if len(ranks) == 2:
        copy(e, source, target)
    else:  # `lowering.overlaps` cannot tell whether an unranked memref overlaps the other
        between = duplicate(e, source)
        copy(e, between, target)
        heap.release(e, between.base)


@emits
def prefetch(e: Emitter, op: memref.PrefetchOp) -> None:
    if bits_of(op.is_data):
        hints = (constant("i32", hint) for hint in (bits_of(op.is_write), bits_of(op.locality), 1))
        e.call("void", "@llvm.prefetch", view_of(e, op.memref).address(e, e.all(op.indices)), *hints)


@emits
def subview(e: Emitter, op: memref.SubviewOp) -> Parts:
    return view_of(e, op.source).box(e, *map(e.all, op.box)).dims(op.kept).parts(e, op.result.type)


@emits
def reinterpret(e: Emitter, op: memref.ReinterpretCastOp) -> Parts:
    (offset,), sizes, strides = map(e.all, op.box)
    type = op.result.type
    check_sizes(e, sizes)
    base, allocation = e.parts(op.source)[0], allocation_of(e, op.source)
    return View(element_of(type), base, offset, sizes, strides, allocation).parts(e, type)


@emits
def transpose(e: Emitter, op: memref.TransposeOp) -> Parts:
    return view_of(e, op.source).dims(op.order).parts(e, op.result.type)


@emits
def view_bytes(e: Emitter, op: memref.ViewOp) -> Parts:
    type, source = op.result.type, view_of(e, op.source)
    start, sizes = source.address(e, [e[op.byte_shift]]), sizes_of(e, type, op.sizes)
    check_sizes(e, sizes)
    return View.dense(e, element_of(type), start, sizes, source.allocation).parts(e, type)


@emits
def metadata(e: Emitter, op: memref.ExtractStridedMetaDataOp) -> Parts:
    view = view_of(e, op.source)
    return [view.base, *view.allocation, view.offset, *view.sizes, *view.strides]


@emits
def address(e: Emitter, op: memref.ExtractAlignedPointerAsIndexOp) -> Parts:
    addresses.expose(e, allocation_of(e, op.source))
    return [e.cast("ptrtoint", e.parts(op.source)[0], "i64")]


@emits
def promise(e: Emitter, op: memref.AssumeAlignmentOp | memref.DistinctObjectsOp) -> Parts:
    """LLVM is not told: NumPy makes no such promises."""
    return e.parts(*op.operands)
