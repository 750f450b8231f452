from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class ConvertVectorToSCFPass(Pass):
    """Lower transfers of several dimensions to loops over transfers of fewer."""

    name = "convert-vector-to-scf"

    full_unroll: bool = False
    target_rank: int = 1
    lower_tensors: bool = False
    lower_scalable: bool = False

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        if self.target_rank < 1:
            raise LocatedError(
                f"convert-vector-to-scf: target-rank must be at least 1, not {self.target_rank}"
            )
        left = steps.transfers_to_loops(
            root,
            environment.listeners,
            rank=self.target_rank,
            unrolled=self.full_unroll,
            tensors=self.lower_tensors,
            scalable=self.lower_scalable,
        )
        environment.warn_of_unlowered(left)
