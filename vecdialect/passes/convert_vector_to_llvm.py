from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class ConvertVectorToLLVMPass(Pass):
    """Lower vector ops to the llvm dialect."""

    name = "convert-vector-to-llvm"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering import vector_to_llvm  # `--help` loads each pass

        vector_to_llvm.convert_vector_to_llvm(root, listeners=environment.listeners)
        environment.warn_of_unlowered(vector_to_llvm.ops_left(root))
