from xdsl.dialects import bufferization as stock

from vecdialect.backend.checks.insertion import Site, checks


@checks
def copy(site: Site, op: stock.ToTensorOp | stock.CloneOp) -> None:
    site.access(op.operands[0])


@checks
def materialize(site: Site, op: stock.MaterializeInDestinationOp) -> None:
    site.access(op.dest, writes=True)
