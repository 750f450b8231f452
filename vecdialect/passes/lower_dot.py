from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.target import Target
from vecdialect.passes.base import Environment, Pass

# The code of a tile grows with its rows times its vectors.
_LIMITS = {"tile_rows": 32, "tile_vectors": 16, "lanes": 64, "block_depth": 1 << 20}


@dataclass(frozen=True)
class LowerDotPass(Pass):
    """Turn matrix products on memrefs into tiled loops of vector ops."""

    name = "lower-dot"

    target: Literal["host", "avx512", "avx2", "sse", "neon"] = "host"
    tile_rows: int | None = None
    tile_vectors: int | None = None
    lanes: int | None = None
    block_depth: int | None = None
    pack: bool | None = None
    dot_products: bool = False
    min_contract: int = Tuning.min_contract

    def run(self, root: Operation, environment: Environment) -> None:
        for option, limit in _LIMITS.items():
            if (value := getattr(self, option)) is not None and not 1 <= value <= limit:
                raise LocatedError(
                    f"lower-dot: {option.replace('_', '-')} must be from 1 to {limit}, not {value}"
                )
        if self.lanes is not None and self.lanes.bit_count() != 1:
            raise LocatedError(f"lower-dot: lanes must be a power of two, not {self.lanes}")
        tuning = Tuning(
            Target.named(self.target),
            tile_rows=self.tile_rows,
            tile_vectors=self.tile_vectors,
            lanes=self.lanes,
            block_depth=self.block_depth,
            pack=self.pack,
            dot_products=self.dot_products,
            min_contract=self.min_contract,
        )
        lower_dot(root, tuning, environment.listeners)
