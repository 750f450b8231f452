"""The last step on the way to LLVM IR. Its imports take a while, and are often not needed."""

from collections.abc import Iterable

from xdsl.ir import Operation

from vecdialect.ir.internals import walk
from vecdialect.rewriting.rewriter import Listener


def convert_vector_ops(module: Operation, listeners: Iterable[Listener]) -> None:
    """`--convert-vector-to-llvm`. The bounds checks are ops of their own by now, and stay as they are."""
    if any(op.name.startswith("vector.") for op in walk(module)):
        from vecdialect.backend.slices import view_slices
        from vecdialect.lowering.tensor_buffers import access_buffers
        from vecdialect.lowering.vector.stages import NATIVE
        from vecdialect.lowering.vector_to_llvm import convert_vector_to_llvm

        view_slices(module)
        access_buffers(module)
        convert_vector_to_llvm(module, NATIVE, listeners, native=True)
