from vecdialect.dialects.index import IndexOp
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def index_to_arith(op: IndexOp) -> Rewritten:
    """index.add(x, y) = arith.addi(x, y), and so on"""
    return op.as_arith(op.operands)
