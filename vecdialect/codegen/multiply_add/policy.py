"""Which multiply-add a target wants, and whether the flags allow it."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from xdsl.dialects.builtin import f32
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Operation

from vecdialect.dialects.arith.flags import fastmath_of


class Form(Enum):
    FUSED = "rounds once"
    UNFUSED = "rounds the product and then the sum, and flushes denormals"


@dataclass(frozen=True)
class Policy:
    fp_contract: Literal["on", "fast", "off"] = "on"
    target: Literal["generic", "tahiti", "verde"] = "generic"
    denormals: Literal["keep", "flush"] = "keep"
    reassociate: bool = False

    @property
    def has_unfused(self) -> bool:
        return self.denormals == "flush" and self.target != "generic"

    @property
    def fastmath(self) -> list[str]:
        """The flags that the options add to those in the IR."""
        given = {
            "contract": self.fp_contract == "fast",
            "reassoc": self.reassociate,
            "flush": self.has_unfused,
        }
        return [name for name, holds in given.items() if holds]

    def form(self, product: Operation, sum: Operation) -> Form | None:
        """The op that may take the place of these two."""
        if self.has_unfused and sum.results[0].type == f32:
            return Form.UNFUSED
        if self.target == "verde" or self.fp_contract == "off":
            return None
        allowed = self.fp_contract == "fast" or FastMathFlag.ALLOW_CONTRACT in fastmath_of(product, sum)
        return Form.FUSED if allowed else None

    def may_reassociate(self, sum: Operation, multiply_add: Operation, product: Operation) -> bool:
        """The product may speak for the multiply-add that it feeds, since `vector.fma` carries no flags."""
        flagged = [FastMathFlag.REASSOC in fastmath_of(sum, inner) for inner in (multiply_add, product)]
        return self.reassociate or any(flagged)
