"""The three transforms of Winograd's convolution F(m, r), which are read and verified but do not run."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.irdl import traits_def

from vecdialect.definition import fields
from vecdialect.definition.constraints import TENSOR
from vecdialect.definition.properties import keyword_enum
from vecdialect.definition.shaped import may_be_equal
from vecdialect.dialects.linalg.structured import DestinationStyle
from vecdialect.ir.types import DYNAMIC, Shape, element_of, shape_of

_SIZES = ((2, 3), (4, 3), (2, 5))
"""Each `m`, the size of a tile of the output, with its `r`, the size of the filter."""


class _Transform(DestinationStyle):
    format = "attr-dict fmr($fmr) ins($input : type($input)) outs($output : type($output)) -> type($result)"
    traits = traits_def()
    input_rank = 4

    input = fields.operand(TENSOR)
    output = fields.operand(TENSOR)
    fmr = fields.prop(keyword_enum("Winograd F(m, r)", [f"F_{m}_{r}" for m, r in _SIZES], i32))
    result = fields.result(TENSOR)

    outputs = property(lambda self: (self.output,))  # pyright: ignore

    def output_shape(self, shape: Shape, m: int, r: int) -> Sequence[int]:
        """Raises if the input cannot have this `shape`."""
        raise NotImplementedError

    def check(self) -> None:
        if len(shape := shape_of(self.input.type)) != self.input_rank:
            raise self.error(f"operand #0 must be {self.input_rank}D tensor of any type values")
        if element_of(self.input.type) != element_of(self.output.type):
            raise self.error("failed to verify that the input and the output have same element type")
        if not may_be_equal(
            self.output_shape(shape, *_SIZES[self.fmr.value.data]), shape_of(self.output.type)
        ):
            raise self.error("the output shape is not expected")
        super().check()


class WinogradFilterTransformOp(_Transform):
    name = "linalg.winograd_filter_transform"

    def output_shape(self, shape: Shape, m: int, r: int) -> Sequence[int]:
        filters, height, width, channels = shape
        for side, size in (("height", height), ("width", width)):
            if size not in (1, r):
                raise self.error(f"expect filter {side} either equals to r or 1")
        if height == width == 1:
            raise self.error("expect either filter height or width equals to r")
        return [*(1 if size == 1 else m + r - 1 for size in (height, width)), channels, filters]


class WinogradInputTransformOp(_Transform):
    name = "linalg.winograd_input_transform"

    def output_shape(self, shape: Shape, m: int, r: int) -> Sequence[int]:
        batch, *image, channels = shape
        tiles, counts = list[int](), list[int]()
        for size, given in zip(image, (*shape_of(self.output.type), 1, 1)):
            is_transformed = size == DYNAMIC or given != 1
            tiles.append(m + r - 1 if is_transformed else 1)
            counts.append((size - r + 1) // m if is_transformed and size != DYNAMIC else size)
        return [*tiles, *counts, batch, channels]


class WinogradOutputTransformOp(_Transform):
    name = "linalg.winograd_output_transform"
    input_rank = 6

    def output_shape(self, shape: Shape, m: int, r: int) -> Sequence[int]:
        image: list[int] = []
        for side, tile, count in zip(("height", "width"), shape[:2], shape[2:4]):
            if DYNAMIC not in (tile, count) and tile not in (1, m + r - 1):
                raise self.error(f"expect input {side} equals to input tile size")
            image.append(DYNAMIC if DYNAMIC in (tile, count) else count * (1 if tile == 1 else m))
        return [shape[4], *image, shape[5]]
