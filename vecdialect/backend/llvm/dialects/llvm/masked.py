"""Accesses to the lanes that a mask leaves on."""

from xdsl.ir import Attribute, SSAValue

from vecdialect.backend.llvm.buffers import alignment_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import part_types
from vecdialect.backend.llvm.values import (
    Parts,
    Value,
    constant,
    constant_vector,
    element_in,
    poison,
    size_of,
)
from vecdialect.dialects import arith
from vecdialect.dialects.llvm.masked import (
    AlignedRead,
    AlignedWrite,
    CompressStoreOp,
    MaskedRead,
    MaskedWrite,
)
from vecdialect.ir.types import is_vector
from vecdialect.rewriting.guard import constant_of, producer
from vecdialect.rewriting.vectors import splat_of

_BARRIER = 'fence syncscope("singlethread") seq_cst'  # which takes no instruction


def _callee(op: MaskedRead | MaskedWrite) -> str:
    return op.name.replace("llvm.intr.", "@llvm.")


def _address(e: Emitter, op: MaskedRead | MaskedWrite, moved: Attribute) -> str:
    address = e.parts(op.data)[0]
    return f"{address.type} align {alignment_of(moved)} {address.text}"


def _compares_data(mask: SSAValue) -> bool:
    """The mask of a loop's tail compares constant lane numbers instead."""
    comparison = producer(mask, (arith.CmpiOp, arith.CmpfOp))
    return comparison is not None and all(
        constant_of(x) is None or splat_of(x) is not None for x in comparison.operands
    )


def _would_mispredict(e: Emitter, op: MaskedRead | MaskedWrite, row: str) -> bool:
    """LLVM branches on each bit of the mask if no instruction moves such narrow lanes."""
    if not isinstance(op, AlignedRead | AlignedWrite) or size_of(element_in(row)) >= 4:
        return False
    if is_vector(op.data.type):
        return constant_of(op.mask) is None
    return not e.unit.has_mask_registers and _compares_data(op.mask)


def _unmasked(e: Emitter, op: MaskedRead | MaskedWrite, row: str) -> tuple[Value, Value]:
    """The addresses and the full mask of a gather or scatter. Lanes that were off go to a spare slot."""
    places, mask = e.parts(op.data)[0], e.frozen(e[op.mask])
    if not places.lanes:
        places = e.advance(places, constant_vector("i64", range(mask.lanes)), element_in(row))
    return e.select(mask, places, e.splat(e.slot(8), mask.lanes)), constant(mask.type, 1)


@emits
def read(e: Emitter, op: MaskedRead) -> Parts:
    (type,) = part_types(op.res.type)
    otherwise = poison(type) if op.pass_thru is None else e[op.pass_thru]
    if _would_mispredict(e, op, type):
        lanes = e.call(type, "@llvm.masked.gather", *_unmasked(e, op, type), poison(type))
        return [e.select(e[op.mask], lanes, otherwise)]
    return [e.call(type, _callee(op), _address(e, op, op.res.type), e[op.mask], otherwise)]


@emits
def write(e: Emitter, op: MaskedWrite) -> None:
    row = e[op.value]
    if _would_mispredict(e, op, row.type):
        e.call("void", "@llvm.masked.scatter", row, *_unmasked(e, op, row.type))
        return
    # LLVM drops the first of two stores with one address and mask, even if just one of them compresses.
    if is_packed := isinstance(op, CompressStoreOp):
        e.do(_BARRIER)
    e.call("void", _callee(op), row, _address(e, op, op.value.type), e[op.mask])
    if is_packed:
        e.do(_BARRIER)
