from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from vecdialect.codegen.multiply_add import Policy, fuse_multiply_adds
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class FuseMultiplyAddPass(Pass):
    """Turn a product and the sum that it feeds into one multiply-add."""

    name = "fuse-multiply-add"

    fp_contract: Literal["on", "fast", "off"] = "on"
    target: Literal["generic", "tahiti", "verde"] = "generic"
    denormals: Literal["keep", "flush"] = "keep"
    reassociate: bool = False
    fold_0d: bool = False

    def run(self, root: Operation, environment: Environment) -> None:
        policy = Policy(self.fp_contract, self.target, self.denormals, self.reassociate)
        fuse_multiply_adds(root, policy, fold_0d=self.fold_0d, listeners=environment.listeners)
