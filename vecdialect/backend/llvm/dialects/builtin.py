"""MLIR's way from a pointer to a memref: fill in a descriptor, and cast it."""

from vecdialect.backend.llvm.allocations import Allocation
from vecdialect.backend.llvm.buffers import View, check_sizes
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.frames import is_plain
from vecdialect.backend.llvm.shapes import as_type
from vecdialect.backend.llvm.types import CannotCompile, part_types
from vecdialect.backend.llvm.values import Parts
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.ir.types import element_of, is_float, is_memref, rank_of
from vecdialect.lowering.legality import is_padded


def _changes_only_sign(op: UnrealizedConversionCastOp) -> bool:
    """Or goes between `index` and `i64`."""
    types = (*op.operand_types, *op.result_types)
    plain = len(op.inputs) == len(op.outputs) == 1 and all(map(is_plain, types))
    return (
        plain
        and not any(is_float(element_of(type)) or is_padded(element_of(type)) for type in types)
        and part_types(types[0]) == part_types(types[1])
    )


@emits
def conversion_cast(e: Emitter, op: UnrealizedConversionCastOp) -> Parts:
    parts = e.parts(*op.inputs)
    if op.operand_types == op.result_types or _changes_only_sign(op):
        return parts
    type = op.outputs[0].type if len(op.outputs) == 1 else None
    if type is not None and is_memref(type):
        rank = rank_of(type)
        if [part.type for part in parts] == ["ptr", "ptr", "i64"] * 2 + ["i64"] * (1 + 2 * rank):
            base, record, key, offset, *lists = parts[3:]
            view = View(element_of(type), base, offset, lists[:rank], lists[rank:], Allocation(record, key))
            check_sizes(e, view.sizes)
            return as_type(e, view, type)
    raise CannotCompile("only integers of one width, and a memref's descriptor, can be cast")
