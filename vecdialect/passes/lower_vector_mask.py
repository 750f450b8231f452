from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerVectorMaskPass(Pass):
    """Make the mask of a `vector.mask` an operand of the transfer or gather inside it."""

    name = "lower-vector-mask"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        steps.lower_masks(root, environment.listeners)
