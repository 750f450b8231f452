"""MLIR's way from a pointer to a memref: fill in a descriptor, and cast it."""

from vecdialect.codegen.llvm.buffers import View
from vecdialect.codegen.llvm.emitter import Emitter, emits
from vecdialect.codegen.llvm.types import CannotCompile
from vecdialect.codegen.llvm.values import Parts
from vecdialect.companions.builtin import UnrealizedConversionCastOp
from vecdialect.ir.types import element_of, is_memref, rank_of


@emits
def conversion_cast(e: Emitter, op: UnrealizedConversionCastOp) -> Parts:
    parts = e.parts(*op.inputs)
    if op.operand_types == op.result_types:
        return parts
    type = op.outputs[0].type if len(op.outputs) == 1 else None
    if type is not None and is_memref(type):
        rank = rank_of(type)
        if [part.type for part in parts] == ["ptr", "ptr"] + ["i64"] * (1 + 2 * rank):
            _, base, offset, *lists = parts
            return View(element_of(type), base, offset, lists[:rank], lists[rank:]).parts(e, type)
    raise CannotCompile("only a memref's descriptor can be cast")
