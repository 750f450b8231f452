from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.backend.checks.ops import PointerCheck
from vecdialect.dialects import llvm
from vecdialect.dialects.llvm.memory import leaves
from vecdialect.dialects.llvm.types import has_size, store_size
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import element_of


@checks
def plain(site: Site, op: llvm.LoadOp | llvm.StoreOp) -> None:
    moved = (*op.results, *op.operands)[0].type
    if has_size(moved) and (found := list(leaves(moved))):  # nothing else can be compiled
        _, last, start = found[-1]
        shape = 1, start + store_size(last), 1
        site.add(PointerCheck.of(op.ptr, shape=shape, writes=[not op.results]))


@checks
def matrix(site: Site, op: llvm.MatrixLoadOp | llvm.MatrixStoreOp) -> None:
    (rows, columns), element = op.shape, element_of((*op.results, *op.operands)[0].type)
    shape = columns, rows, storage_bytes(element)
    site.add(PointerCheck.of(op.data, op.stride, shape=shape, writes=[not op.results]))
