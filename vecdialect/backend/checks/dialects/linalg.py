from vecdialect.backend.checks.dialects.affine import subscripts
from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.backend.checks.ops import ElementCheck
from vecdialect.dialects import linalg, memref, scf, tensor
from vecdialect.ir.internals import link
from vecdialect.ir.types import is_memref
from vecdialect.lowering.linalg import loops_along


@checks
def structured(site: Site, op: linalg.Structured) -> None:
    """A dimension that simply follows a loop is safe, since the lowering checks that their sizes agree.

    For any other, such as `i + j`, a nest that only checks goes first. Hoisting leaves little of it.
    """
    # A fill is fused only with the op right after it.
    if isinstance(fill := op.prev_op, linalg.Fill) and not fill.results:
        site.anchor = fill
    for place, operand in enumerate(op.operands):
        site.access(operand, writes=place >= len(op.inputs))
    site.anchor = op
    operands = list(zip(op.operands, op.maps))
    at_risk = [(operand, map) for operand, map in operands if len(loops_along(map)) < len(map.results)]
    spans = {loop: (operand, dim) for operand, map in operands for dim, loop in loops_along(map)}
    if not at_risk:
        return
    zero, one = site.index(0), site.index(1)
    ends = [
        site.add((memref.DimOp if is_memref(operand.type) else tensor.DimOp)(operand, site.index(dim)))
        for operand, dim in map(spans.__getitem__, range(len(spans)))
    ]
    nest: list[scf.ForOp] = []
    for end in ends:
        nest.append(site.add(scf.ForOp(zero, end, one)))
        site.anchor = scf.YieldOp()
        link(site.anchor, nest[-1].body.block)
    for operand, indexing in at_risk:
        indices = subscripts(site, indexing, [loop.induction_variable for loop in nest])
        site.add(ElementCheck.of(operand, *indices))
