from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.dialects import bufferization as ops


@checks
def copy(site: Site, op: ops.ToTensorOp | ops.CloneOp) -> None:
    site.access(op.operands[0])


@checks
def materialize(site: Site, op: ops.MaterializeInDestinationOp) -> None:
    site.access(op.dest, writes=True)
