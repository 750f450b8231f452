"""The choices of the matrix lowering."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from xdsl.ir import Attribute

from vecdialect.codegen.dot.tiling import Tuning, power_of_two_below
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.target import Target, TargetName

_MAX_TILE_SIZE = 32


@dataclass(frozen=True)
class MatrixOptions:
    layout: Literal["column-major", "row-major"] = "column-major"
    """How every flat vector and every matrix in memory is laid out."""
    minimal: bool = False
    fuse: bool = True
    force_fusion: bool = False
    tile_size: int | None = None
    """The side of a tile. By default a tile fills the target's registers."""
    use_loops: bool = True
    allow_contract: bool = False
    target: TargetName = "host"

    def validate(self) -> None:
        if self.tile_size is not None and not 1 <= self.tile_size <= _MAX_TILE_SIZE:
            raise LocatedError(
                f"lower-matrix-intrinsics: tile-size must be from 1 to {_MAX_TILE_SIZE}, not {self.tile_size}"
            )

    @cached_property
    def processor(self) -> Target:
        return Target.named(self.target)

    def tuning(self, element: Attribute) -> Tuning:
        side = self.tile_size
        lanes = side and min(power_of_two_below(side), self.processor.lanes(element))
        return Tuning(
            self.processor,
            tile_rows=side,
            tile_vectors=side and lanes and side // lanes,
            lanes=lanes,
            unrolled=not self.use_loops,
            fused=self.allow_contract,
        )
