"""Boxes of a tensor, taken out or put in."""

from collections.abc import Sequence

from xdsl.dialects import tensor as stock
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, TENSOR
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.shaped import plain_error, quoted
from vecdialect.definition.slicing import Box, Index, Slicing, kept_dims
from vecdialect.definition.traits import moves
from vecdialect.dialects.tensor.types import tensor_like
from vecdialect.ir.constants import ints
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import element_of, rank_of, shape_of


class TensorSlicing(Slicing):
    def part_and_whole(self) -> tuple[Attribute, Attribute]:
        """The type of the box, and of the tensor that it lies in."""
        raise NotImplementedError

    @property
    def kept(self) -> list[int]:
        """The dimensions of the whole that the part has."""
        sizes = ints(self.static_sizes)
        return kept_dims(sizes, sizes, shape_of(self.part_and_whole()[0])) or []

    def check(self) -> None:
        (part, whole), sizes = self.part_and_whole(), ints(self.static_sizes)
        self.check_inside(whole)
        if rank_of(part) > len(sizes):
            raise plain_error(self, "expected rank to be smaller or equal to the other rank.")
        if kept_dims(sizes, sizes, shape_of(part)) is None:
            wanted = quoted(tensor_like(whole, sizes))
            raise plain_error(
                self, f"expected type to be {wanted} or a rank-reduced version. (size mismatch)"
            )
        if element_of(part) != element_of(whole):
            raise plain_error(self, f"expected element type to be {quoted(element_of(whole))}")


class ExtractSliceOp(TensorSlicing, stock.ExtractSliceOp):
    name = "tensor.extract_slice"
    format = "$sourcecustom<box> attr-dict : type($source) to type($result)"
    result_name = "extracted_slice"
    traits = traits_def(Pure(), moves("source"))

    source = fields.operand(TENSOR)
    offsets = fields.variadic_operand(AN_INDEX)
    sizes = fields.variadic_operand(AN_INDEX)
    strides = fields.variadic_operand(AN_INDEX)
    result = fields.result(TENSOR)

    def __init__(
        self,
        source: ValueLike,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index],
        type: TensorType | None = None,
    ) -> None:
        box = Box(offsets, sizes, strides)
        result = tensor_like(value_of(source).type, box.static()[1]) if type is None else type
        super().__init__(source=source, result=result, **box.fields())

    def part_and_whole(self) -> tuple[Attribute, Attribute]:
        return self.result.type, self.source.type


class Insertion(TensorSlicing):
    format = "$source into $destcustom<box> attr-dict : type($source) into type($dest)"

    source = fields.operand(TENSOR)
    dest = fields.operand(TENSOR)
    offsets = fields.variadic_operand(AN_INDEX)
    sizes = fields.variadic_operand(AN_INDEX)
    strides = fields.variadic_operand(AN_INDEX)

    def __init__(
        self,
        source: ValueLike,
        dest: ValueLike,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index],
    ) -> None:
        super().__init__(source=source, dest=dest, **Box(offsets, sizes, strides).fields())

    def part_and_whole(self) -> tuple[Attribute, Attribute]:
        return self.source.type, self.dest.type


class InsertSliceOp(Insertion, stock.InsertSliceOp):
    name = "tensor.insert_slice"
    result_name = "inserted_slice"
    traits = traits_def(Pure(), moves("source", "dest"))

    result = fields.result(TENSOR, like="dest")


class ParallelInsertSliceOp(Insertion):
    name = "tensor.parallel_insert_slice"

    def check_in_context(self, symbols: Symbols) -> None:
        # Any dialect may define such a parent, so only those that are known not to be one are refused.
        parent = self.parent_op()
        if isinstance(parent, Op) and not parent.name.endswith("in_parallel"):
            raise plain_error(self, f"expected InParallelOpInterface parent, got: '{parent.name}'")
