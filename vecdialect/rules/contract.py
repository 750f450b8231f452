"""Rules for `vector.contract`."""

from xdsl.dialects.arith import FastMathFlagsAttr

from vecdialect.dialects.arith import AddfOp, AddiOp
from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.ops.attributes import Kind
from vecdialect.ops.contract import ContractOp
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rules.arith.splats import splat_float, splat_integer


@rule(needs_producer=True, local=False)
def add_into_accumulator(op: AddiOp | AddfOp, lhs: ContractOp | None, rhs: ContractOp | None) -> Rewritten:
    """contract<add>(a, b, 0) + c = contract<add>(a, b, c)

    A contraction sums in no stated order, so this holds for floats too. It is not computed a second time
    for another user, nor moved into a loop.
    """
    for product, addend in ((lhs, op.rhs), (rhs, op.lhs)):
        if product is None or product.kind.data is not Kind.ADD or product.parent is not op.parent:
            continue
        if product.result.has_one_use() and 0 in (splat_integer(product.acc), splat_float(product.acc)):
            properties = product.properties | {"fastmath": FastMathFlagsAttr(fastmath_of(op, product))}
            operands = [product.lhs, product.rhs, addend]
            return ContractOp.from_parts(operands, [op.result.type], properties, product.attributes.copy())
    return None
