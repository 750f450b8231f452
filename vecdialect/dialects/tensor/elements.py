"""Ops on single elements of a tensor, or on those at listed positions."""

from collections.abc import Sequence

from xdsl.dialects import tensor as stock
from xdsl.dialects.builtin import TensorType, UnitAttr
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, TENSOR, TypeConstraint
from vecdialect.definition.fields import Like
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import I64_ARRAY, UNIT, PropertyKind
from vecdialect.definition.shaped import Named, holds_integers, quoted
from vecdialect.definition.traits import ElementAccess, moves
from vecdialect.dialects.tensor.types import tensor_like
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import element_of, is_tensor, rank_of, shape_of

_POSITIONS = TypeConstraint[TensorType](
    "ranked tensor of signless integer or index values", lambda type: is_tensor(type) and holds_integers(type)
)
_KEYWORD = PropertyKind[UnitAttr](UNIT.summary, UNIT.holds, lambda _: UnitAttr(), lambda _, __: "")


class ExtractOp(Named, stock.ExtractOp):
    name = "tensor.extract"
    format = "$tensor[$indices] attr-dict : type($tensor)"
    result_name = "extracted"
    traits = traits_def(Pure(), moves("tensor"))

    tensor = fields.operand(TENSOR)
    indices = fields.variadic_operand(AN_INDEX)
    result = fields.result(
        like=Like("tensor", element_of, "failed to verify that result type matches element type of tensor")
    )

    def __init__(self, tensor: ValueLike, indices: Sequence[ValueLike] = ()) -> None:
        super().__init__(tensor=tensor, indices=indices)

    def check(self) -> None:
        if len(self.indices) != rank_of(self.tensor.type):
            raise self.error("incorrect number of indices for extract_element")


class InsertOp(Named, stock.InsertOp):
    name = "tensor.insert"
    format = "$scalar into $dest[$indices] attr-dict : type($dest)"
    result_name = "inserted"
    traits = traits_def(Pure(), moves("scalar", "dest"), ElementAccess())

    scalar = fields.operand(
        like=Like("dest", element_of, "failed to verify that scalar type matches element type of dest")
    )
    dest = fields.operand(TENSOR)
    indices = fields.variadic_operand(AN_INDEX)
    result = fields.result(TENSOR, like="dest")

    def __init__(self, scalar: ValueLike, dest: ValueLike, indices: Sequence[ValueLike] = ()) -> None:
        super().__init__(scalar=scalar, dest=dest, indices=indices)

    def check(self) -> None:
        if len(self.indices) != rank_of(self.dest.type):
            raise self.error("incorrect number of indices")


def _gathered_types(whole: Attribute, positions: Attribute, dims: Sequence[int]) -> list[TensorType]:
    """One slice of `whole` for each position, with `dims` at size 1, and then without them."""
    outer, sizes = shape_of(positions)[:-1], list(enumerate(shape_of(whole)))
    return [
        tensor_like(whole, [*outer, *(1 if dim in dims else size for dim, size in sizes)]),
        tensor_like(whole, [*outer, *(size for dim, size in sizes if dim not in dims)]),
    ]


class _AtPositions(Named):
    traits = traits_def(Pure())

    unique = fields.optional_prop(_KEYWORD)

    def check_dims(self, key: str, role: str, whole: Attribute, positions: Attribute) -> None:
        dims = ints(self.properties[key])
        if not dims:
            raise self.error(f"{key} must be non-empty")
        if len(dims) > rank_of(whole):
            raise self.error(f"{key} overflow {role} rank")
        if shape_of(positions)[-1:] != (len(dims),):
            raise self.error(f"{key} length must match the size of last dimension of indices")
        if min(dims) < 0:
            raise self.error(f"{key} value must be non-negative")
        if max(dims) >= rank_of(whole):
            raise self.error(f"{key} value must be smaller than {role} rank")
        if list(dims) != sorted(set(dims)):
            raise self.error(f"{key} values must be strictly increasing")

    def check_slices(self, role: str, given: Attribute, wanted: Sequence[Attribute]) -> None:
        if given not in wanted:
            raise self.error(
                f"{role} type mismatch: expected {quoted(wanted[0])} or its rank-reduced variant "
                f"{quoted(wanted[1])} (got: {quoted(given)})"
            )


class GatherOp(_AtPositions):
    name = "tensor.gather"
    format = (
        "$source[$indices] gather_dims($gather_dims)(? unique$unique?) attr-dict"
        " : (type($source), type($indices)) -> type($result)"
    )
    result_name = "gather"

    source = fields.operand(TENSOR)
    indices = fields.operand(_POSITIONS)
    gather_dims = fields.prop(I64_ARRAY)
    result = fields.result(TENSOR)

    def __init__(
        self, source: ValueLike, indices: ValueLike, dims: Sequence[int], *, unique: bool = False
    ) -> None:
        super().__init__(
            source=source,
            indices=indices,
            gather_dims=i64_array(dims),
            unique=UnitAttr() if unique else None,
            result=_gathered_types(value_of(source).type, value_of(indices).type, dims)[0],
        )

    def check(self) -> None:
        whole, positions = self.source.type, self.indices.type
        self.check_dims("gather_dims", "source", whole, positions)
        self.check_slices(
            "result", self.result.type, _gathered_types(whole, positions, ints(self.gather_dims))
        )


class ScatterOp(_AtPositions):
    name = "tensor.scatter"
    format = (
        "$source into $dest[$indices] scatter_dims($scatter_dims)(? unique$unique?) attr-dict"
        " : (type($source), type($dest), type($indices)) -> type($result)"
    )
    result_name = "scatter"

    source = fields.operand(TENSOR)
    dest = fields.operand(TENSOR)
    indices = fields.operand(_POSITIONS)
    scatter_dims = fields.prop(I64_ARRAY)
    result = fields.result(TENSOR)

    def __init__(self, source: ValueLike, dest: ValueLike, indices: ValueLike, dims: Sequence[int]) -> None:
        super().__init__(
            source=source,
            dest=dest,
            indices=indices,
            scatter_dims=i64_array(dims),
            unique=UnitAttr(),
            result=value_of(dest).type,
        )

    def check(self) -> None:
        whole, positions = self.dest.type, self.indices.type
        self.check_dims("scatter_dims", "dest", whole, positions)
        if self.unique is None:
            raise self.error("requires 'unique' attribute to be set")
        self.check_slices(
            "source", self.source.type, _gathered_types(whole, positions, ints(self.scatter_dims))
        )
