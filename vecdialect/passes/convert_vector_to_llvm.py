from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import Diagnostic, origin_of
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class ConvertVectorToLLVMPass(Pass):
    """Lower vector ops to the llvm dialect."""

    name = "convert-vector-to-llvm"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering import vector_to_llvm  # `--help` loads each pass

        vector_to_llvm.convert_vector_to_llvm(root, listeners=environment.listeners)
        for op, reason in vector_to_llvm.ops_left(root):
            environment.report(Diagnostic("warning", f"'{op.name}' is not lowered: {reason}", origin_of(op)))
