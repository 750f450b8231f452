"""Accesses to the lanes that a mask leaves on."""

from xdsl.ir import Attribute

from vecdialect.backend.llvm.buffers import alignment_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import part_types
from vecdialect.backend.llvm.values import Parts, poison
from vecdialect.dialects.llvm.masked import MaskedRead, MaskedWrite


def _callee(op: MaskedRead | MaskedWrite) -> str:
    return op.name.replace("llvm.intr.", "@llvm.")


def _address(e: Emitter, op: MaskedRead | MaskedWrite, moved: Attribute) -> str:
    address = e.parts(op.data)[0]
    return f"{address.type} align {alignment_of(moved)} {address.text}"


@emits
def read(e: Emitter, op: MaskedRead) -> Parts:
    (type,) = part_types(op.res.type)
    otherwise = poison(type) if op.pass_thru is None else e[op.pass_thru]
    return [e.call(type, _callee(op), _address(e, op, op.res.type), e[op.mask], otherwise)]


@emits
def write(e: Emitter, op: MaskedWrite) -> None:
    e.call("void", _callee(op), e[op.value], _address(e, op, op.value.type), e[op.mask])
