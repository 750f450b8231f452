from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.dialects import scf, tensor


@checks
def element(site: Site, op: tensor.ExtractOp | tensor.InsertOp) -> None:
    site.element(op.tensor if isinstance(op, tensor.ExtractOp) else op.dest, op.indices)


@checks
def extract_slice(site: Site, op: tensor.ExtractSliceOp) -> None:
    site.slice(op.source, op)


@checks
def insert_slice(site: Site, op: tensor.InsertSliceOp | tensor.ParallelInsertSliceOp) -> None:
    if isinstance(parent := op.parent_op(), scf.InParallelOp):  # it holds nothing but insertions
        site.anchor = parent
    site.slice(op.dest, op)
