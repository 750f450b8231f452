from xdsl.dialects import llvm as stock

from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.backend.checks.ops import PointerCheck
from vecdialect.backend.llvm.frames import is_plain
from vecdialect.dialects import llvm
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import element_of, lane_count


@checks
def plain(site: Site, op: stock.LoadOp | stock.StoreOp) -> None:
    moved = (*op.results, *op.operands)[0].type
    if is_plain(moved):  # nothing else can be compiled
        shape = 1, lane_count(moved), storage_bytes(element_of(moved))
        site.add(PointerCheck.of(op.ptr, shape=shape, writes=[not op.results]))


@checks
def matrix(site: Site, op: llvm.MatrixLoadOp | llvm.MatrixStoreOp) -> None:
    (rows, columns), element = op.shape, element_of((*op.results, *op.operands)[0].type)
    shape = columns, rows, storage_bytes(element)
    site.add(PointerCheck.of(op.data, op.stride, shape=shape, writes=[not op.results]))
