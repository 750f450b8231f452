from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.dialects import memref


@checks
def element(
    site: Site, op: memref.LoadOp | memref.StoreOp | memref.AtomicRMWOp | memref.GenericAtomicRMWOp
) -> None:
    site.element(op.memref, op.indices, writes=not isinstance(op, memref.LoadOp))


@checks
def copy(site: Site, op: memref.CopyOp) -> None:
    site.access(op.source)
    site.access(op.destination, writes=True)


@checks
def reallocate(site: Site, op: memref.ReallocOp) -> None:
    site.access(op.source)


@checks
def reshape(site: Site, op: memref.ReshapeOp) -> None:
    site.access(op.shape)


@checks
def subview(site: Site, op: memref.SubviewOp) -> None:
    site.slice(op.source, op)
