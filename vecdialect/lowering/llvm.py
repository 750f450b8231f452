from vecdialect.dialects.llvm import Derived
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def llvm_to_definition(op: Derived) -> Rewritten:
    """llvm.add(x, y) = arith.addi(x, y), and so on: each is the ops that define it"""
    return op.equivalent(op.operands)
