"""The first and the last step on the way to LLVM IR. Their imports take a while, and are often not needed."""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.ir.internals import walk
from vecdialect.rewriting.driver import try_rules
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter


def _uses(module: Operation, dialect: str) -> bool:
    return any(op.name.startswith(dialect) for op in walk(module))


def expand_llvm_ops(module: Operation, listeners: Iterable[Listener]) -> None:
    """As the ops that define them, they get the same checks and the same care with odd types."""
    if _uses(module, "llvm."):
        from vecdialect.lowering.llvm import llvm_to_definition

        rules, rewriter = RuleSet([llvm_to_definition]), new_rewriter(fold_0d=True, listeners=listeners)
        with rewriter.active():  # a driver would erase an unused load, which has yet to get its check
            for op in list(walk(module)):
                try_rules(op, rules, rewriter)


def convert_vector_ops(module: Operation, listeners: Iterable[Listener]) -> None:
    """`--convert-vector-to-llvm`. The bounds checks are ops of their own by now, and stay as they are."""
    if _uses(module, "vector."):
        from vecdialect.backend.llvm.tensor_accesses import access_buffers
        from vecdialect.lowering.vector.stages import NATIVE
        from vecdialect.lowering.vector_to_llvm import convert_vector_to_llvm

        access_buffers(module)
        convert_vector_to_llvm(module, NATIVE, listeners, prints=False)
