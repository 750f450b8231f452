from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.codegen.matrix import MatrixOptions, lower_matrix_intrinsics
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerMatrixIntrinsicsPass(MatrixOptions, Pass):
    """Turn llvm.intr.matrix ops on flat vectors into vector code."""

    name = "lower-matrix-intrinsics"

    remarks: bool = False

    def run(self, root: Operation, environment: Environment) -> None:
        lower_matrix_intrinsics(
            root, self, environment.listeners, environment.report if self.remarks else None
        )
