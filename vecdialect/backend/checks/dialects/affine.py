from collections.abc import Sequence

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap

from vecdialect.backend.checks.dialects.vector import check_vector
from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.dialects import affine
from vecdialect.ir.types import INDEX


def subscripts(site: Site, map: AffineMap, inputs: Sequence[SSAValue]) -> list[SSAValue]:
    maps = (AffineMapAttr(AffineMap(map.num_dims, map.num_symbols, (expr,))) for expr in map.results)
    return [site.add(affine.ApplyOp.from_parts(inputs, [INDEX], {"map": x}, {})).results[0] for x in maps]


@checks
def element(site: Site, op: affine.LoadOp | affine.StoreOp) -> None:
    site.element(op.memref, subscripts(site, op.map.data, op.indices), writes=not op.results)


@checks
def vector(site: Site, op: affine.VectorLoadOp | affine.VectorStoreOp) -> None:
    check_vector(site, op, op.memref, subscripts(site, op.map.data, op.indices))
