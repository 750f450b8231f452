"""Matrix products as loops of vector code.

`from_linalg` and `from_contract` turn an op into a `Contraction`, `isolation` parts its output from its
operands, and `kernels` hands it to `block_panel`, `narrow`, `stacked`, `matrix_vector` or `loop_nest`.
`dot_products` fits a product of narrow integers to the processor's instructions for those.
"""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.codegen.dot.from_contract import lower_contract
from vecdialect.codegen.dot.from_linalg import lower_product
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.dialects import linalg
from vecdialect.ir.internals import walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.target import Target
from vecdialect.ops import ContractOp
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.canonical import new_rewriter

__all__ = ["Tuning", "lower_dot"]


def lower_dot(root: Operation, tuning: Tuning | None = None, listeners: Iterable[Listener] = ()) -> None:
    """Lower every product inside `root`. Without `tuning`, tiles suit this machine."""
    products = [op for op in walk(root) if isinstance(op, linalg.Product | ContractOp)]
    if not products:
        return
    chosen = tuning or Tuning(Target.named("host"))

    @rule
    def product_to_loops(op: linalg.Product | ContractOp) -> Rewritten:
        """addend + lhs · rhs = loops that add the same products, in any order"""
        return lower_contract(op, chosen) if isinstance(op, ContractOp) else lower_product(op, chosen)

    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    with bulk_work():
        for op in products:
            if (edit := product_to_loops(op)) is not None:
                rewriter.apply(product_to_loops, op, (), edit)
