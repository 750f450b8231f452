"""`pack` cuts a tensor into tiles, which become its innermost dimensions. `unpack` undoes that."""

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import NoMemoryEffect

from vecdialect.definition import fields
from vecdialect.definition.constant import Constant
from vecdialect.definition.constraints import AN_INDEX, TENSOR
from vecdialect.definition.mixed import Mixed, join_mixed, read_mixed, write_mixed
from vecdialect.definition.properties import I64_ARRAY
from vecdialect.definition.shaped import may_be_equal, plain_error, quoted
from vecdialect.definition.state import State
from vecdialect.definition.traits import Composite
from vecdialect.dialects.linalg.structured import DestinationStyle
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import DYNAMIC, element_of, rank_of, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_TILING = "custom<tiling> into $dest attr-dict : type($source) -> type($dest)"


class Relayout(DestinationStyle):
    traits = traits_def(NoMemoryEffect(), Composite())
    shown_by_hand = ("outer_dims_perm", "inner_dims_pos", "static_inner_tiles")
    inner_tiles: Sequence[SSAValue]

    source = fields.operand(TENSOR)
    dest = fields.operand(TENSOR)
    outer_dims_perm = fields.optional_prop(I64_ARRAY)
    inner_dims_pos = fields.prop(I64_ARRAY)
    static_inner_tiles = fields.prop(I64_ARRAY)
    result = fields.result(TENSOR, like="dest")

    outputs = property(lambda self: (self.dest,))  # pyright: ignore

    @property
    def sides(self) -> tuple[SSAValue, SSAValue]:
        """The operand that is not packed, and the one that is."""
        raise NotImplementedError

    @property
    def tiles(self) -> dict[int, Mixed]:
        """The size of a tile along each dimension that is cut, in the order of the inner dimensions."""
        return dict(
            zip(ints(self.inner_dims_pos), join_mixed(ints(self.static_inner_tiles), self.inner_tiles))
        )

    @property
    def outer_order(self) -> Sequence[int]:
        """The unpacked dimension that each outer dimension runs along."""
        return self._permutation or range(rank_of(self.sides[0].type))

    @property
    def _permutation(self) -> Sequence[int]:
        return () if self.outer_dims_perm is None else ints(self.outer_dims_perm)

    def result_names(self) -> dict[int, str]:
        return {0: self.name.removeprefix("linalg.")}

    @staticmethod
    def read_tiling(reader: Reader, state: State) -> None:
        for key in ("outer_dims_perm", "inner_dims_pos"):
            if reader.accept_keyword(key):
                reader.expect("=")
                state.properties[key] = I64_ARRAY.read(reader)
        reader.expect_keyword("inner_tiles")
        reader.expect("=")
        state.operands["inner_tiles"], static = read_mixed(reader)
        state.properties["static_inner_tiles"] = i64_array(static)

    def write_tiling(self, printer: Printer) -> str:
        # MLIR leaves out an empty permutation, and then reads another op back.
        outer = "" if self.outer_dims_perm is None else f" outer_dims_perm = {list(self._permutation)}"
        tiles = write_mixed(printer, ints(self.static_inner_tiles), self.inner_tiles)
        return f"{outer} inner_dims_pos = {list(ints(self.inner_dims_pos))} inner_tiles = {tiles}"

    def check(self) -> None:
        plain, packed = (shape_of(side.type) for side in self.sides)
        dims, tiles, rank = ints(self.inner_dims_pos), ints(self.static_inner_tiles), len(plain)
        if tiles.count(DYNAMIC) != len(self.inner_tiles):
            raise self.error(f"expected {tiles.count(DYNAMIC)} dynamic tile sizes")
        if 0 in tiles:
            raise plain_error(self, "invalid zero tile factor")
        for key, listed in (("inner_dims_pos", dims), ("outer_dims_perm", self._permutation)):
            if len(set(listed)) != len(listed) or not all(0 <= dim < rank for dim in listed):
                raise plain_error(self, f"invalid {key} vector")
        if len(self.outer_order) != rank:
            raise plain_error(self, "outer_dims_perm must be a permutation or empty")
        if len(tiles) != len(dims):
            raise plain_error(self, "tiling factors must equal the number of dimensions to tile")
        if len(packed) != (wanted := rank + len(tiles)):
            counts = f"got {len(packed)} != {wanted}"
            raise plain_error(self, f"packed rank != (unpacked rank + num tiling factors), {counts}")
        if packed[rank:] != tiles:
            raise plain_error(
                self,
                "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type",
            )
        cut = dict(zip(dims, tiles))
        outer = [_tile_count(plain[dim], cut.get(dim, 1)) for dim in self.outer_order]
        if not may_be_equal(outer, packed[:rank]):
            sizes = "x".join("?" if size == DYNAMIC else str(size) for size in outer)
            found = quoted(self.sides[1].type)
            raise plain_error(self, f"expected outer sizes {sizes} for the packed domain value, got {found}")


def _tile_count(size: int, tile: int) -> int:
    return DYNAMIC if DYNAMIC in (size, tile) else -(-size // tile)


def _constant(tile: Mixed) -> int | None:
    if isinstance(tile, int):
        return tile
    value = source.properties.get("value") if isinstance(source := tile.owner, Constant) else None
    return value.value.data if isinstance(value, IntegerAttr) else None


class PackOp(Relayout):
    name = "linalg.pack"
    format = "$source(? padding_value($padding_value : type($padding_value))?)" + _TILING

    padding_value = fields.optional_operand()
    inner_tiles = fields.variadic_operand(AN_INDEX)

    @property
    def sides(self) -> tuple[SSAValue, SSAValue]:
        return self.source, self.dest

    def check(self) -> None:
        super().check()
        element = element_of(self.source.type)
        if self.padding_value is not None and (given := self.padding_value.type) != element:
            raise self.error(f"expected padding_value has {quoted(element)} but got: {quoted(given)}")

    def check_in_context(self, symbols: Symbols) -> None:
        """Without padding, a tile's size divides the dimension. If it is unknown, their count must."""
        sizes, counts = shape_of(self.source.type), dict(zip(self.outer_order, shape_of(self.dest.type)))
        for dim, tile in self.tiles.items() if self.padding_value is None else ():
            divisor = _constant(tile) or counts[dim]
            if sizes[dim] != DYNAMIC and divisor > 0 and sizes[dim] % divisor:
                raise self.error(
                    "invalid tile factor or output size provided. "
                    "Only full tiles are supported when padding_value is not set"
                )


class UnPackOp(Relayout):
    name = "linalg.unpack"
    format = "$source" + _TILING

    inner_tiles = fields.variadic_operand(AN_INDEX)

    @property
    def sides(self) -> tuple[SSAValue, SSAValue]:
        return self.dest, self.source
