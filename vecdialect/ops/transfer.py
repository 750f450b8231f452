"""Reads and writes of vectors that may be permuted, broadcast, masked or partly out of bounds."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Self

from xdsl.dialects import vector as stock
from xdsl.dialects.builtin import AffineMapAttr, IndexType, MemRefType, TensorType, VectorType, i1
from xdsl.ir import Attribute, SSAValue, SSAValues
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineMap
from xdsl.irdl import traits_def

from vecdialect.definition.constraints import AN_INDEX, RANKED_MASK, TENSOR, VECTOR
from vecdialect.definition.fields import (
    operand,
    optional_operand,
    optional_result,
    prop,
    result,
    variadic_operand,
)
from vecdialect.definition.layout import SEGMENTS
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import AFFINE_MAP, BOOL_LIST
from vecdialect.definition.state import State
from vecdialect.definition.traits import moves
from vecdialect.ir.constants import bool_list, i32_array, ints
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import (
    UNIT,
    bit_width,
    dims_of,
    element_of,
    is_float,
    is_index,
    is_integer,
    is_tensor,
    is_vector,
    per_attribute,
    rank_of,
    shape_of,
    vector_of,
)
from vecdialect.ops.contract import picked_dims
from vecdialect.ops.masks import MaskableOp
from vecdialect.ops.memory import BUFFER, ReadsMemref, WritesMemref
from vecdialect.text.attribute_printer import printed
from vecdialect.text.reader import Reader

Axes = Sequence[int | None]
"""For each dimension of the vector, the dimension of the source that it runs along; None to broadcast."""


@cache
def _permutation_map(rank: int, axes: tuple[int | None, ...]) -> AffineMapAttr:
    results = tuple(AffineConstantExpr(0) if axis is None else AffineDimExpr(axis) for axis in axes)
    return AffineMapAttr(AffineMap(rank, 0, results))


def _transfer_rank(source: Attribute, vector: Attribute) -> int:
    """How many dimensions of `vector` index the source, and are not part of its vector elements."""
    return rank_of(vector) - rank_of(element_of(source))


def _minor_identity(source: Attribute, vector: Attribute) -> AffineMapAttr | None:
    """The map that a transfer has unless it says otherwise, if the source has dimensions enough."""
    rank, wanted = rank_of(source), _transfer_rank(source, vector)
    if rank == 0 and shape_of(vector) == (1,) and wanted == 1:
        return _permutation_map(0, (None,))
    return _permutation_map(rank, tuple(range(rank - wanted, rank))) if 0 <= wanted <= rank else None


def transfer_mask_type(vector: Attribute, axes: Axes) -> VectorType:
    """A mask is laid out as the source is: in its order of dimensions, and without broadcast ones."""
    along = sorted((axis, dim) for axis, dim in zip(axes, dims_of(vector)) if axis is not None)
    return vector_of(i1, [dim for _, dim in along] or [UNIT])


def _row_bits(type: Attribute) -> int:
    element = element_of(type)
    width = bit_width(element) if is_integer(element) or is_float(element) or is_index(element) else 64
    return width * (shape_of(type) or (1,))[-1]


@per_attribute
def _flags(listed: Attribute) -> tuple[bool, ...]:
    return tuple(map(bool, ints(listed)))


class TransferOp(MaskableOp):
    source: SSAValue[MemRefType | TensorType]
    indices: SSAValues[SSAValue[IndexType]]
    mask: SSAValue[VectorType] | None
    vector: SSAValue[VectorType]

    permutation_map = prop(AFFINE_MAP)
    in_bounds = prop(BOOL_LIST)

    @property
    def axes(self) -> tuple[int | None, ...]:
        """The permutation map, as `Axes`."""
        return picked_dims(self.permutation_map)

    @property
    def inside(self) -> tuple[bool, ...]:
        """`in_bounds`: for each dimension of the vector, whether it is promised to stay inside the source."""
        return _flags(self.in_bounds)

    @property
    def is_minor_identity(self) -> bool:
        rank, axes = rank_of(self.source.type), self.axes
        return axes == tuple(range(rank - len(axes), rank))

    def expected_mask_type(self) -> Attribute:
        return transfer_mask_type(self.vector.type, self.axes)

    def revised(
        self,
        *,
        source: ValueLike | None = None,
        axes: Axes | None = None,
        inside: Sequence[bool] | None = None,
        unmasked: bool = False,
    ) -> Self:
        """A detached copy that differs as the arguments say."""
        new_source = self.source if source is None else value_of(source)
        operands = [new_source if value is self.source else value for value in operands_of(self)]
        properties = self.properties | self.layout_properties(
            new_source.type, self.vector.type, self.axes if axes is None else axes, inside or self.inside
        )
        if unmasked and self.mask is not None:
            operands.pop()
            properties[SEGMENTS] = i32_array((*ints(properties[SEGMENTS])[:-1], 0))
        types = [new_source.type if is_tensor(type) else type for type in self.result_types]
        return self.from_parts(operands, types, properties, dict(self.attributes))

    @staticmethod
    def layout_properties(
        source: Attribute, vector: Attribute, axes: Axes | None, inside: Sequence[bool] | None
    ) -> dict[str, Attribute]:
        map = (
            _minor_identity(source, vector)
            if axes is None
            else _permutation_map(rank_of(source), tuple(axes))
        )
        assert map is not None, "the vector has more dimensions than the source, so give `axes`"
        flags = [False] * len(map.data.results) if inside is None else inside
        return {"permutation_map": map, "in_bounds": bool_list(flags)}

    @classmethod
    def complete(cls, reader: Reader, state: State, source: Attribute, vector: Attribute) -> None:
        """Supply what the custom form leaves out: the map and the mask's type."""
        if not is_vector(vector):
            reader.error("requires vector type", state.start)
        if not BUFFER.holds(source):
            reader.error("requires memref or ranked tensor type", state.start)
        map = state.attributes.pop("permutation_map", None) or _minor_identity(source, vector)
        if map is None:
            reader.error(
                "expected a custom permutation_map when rank(source) != rank(destination)", state.start
            )
        if not isinstance(map, AffineMapAttr):
            reader.error("expected permutation_map to be an affine map", state.start)
        state.properties["permutation_map"] = map
        if "mask" in state.operands:
            if is_vector(element_of(source)):
                reader.error("does not support masks with vector element type", state.start)
            if rank_of(vector) != len(map.data.results):
                reader.error(
                    "expected the same rank for the vector and the results of the permutation map",
                    state.start,
                )
            state.types["mask"] = [transfer_mask_type(vector, picked_dims(map))]

    def normalize(self) -> None:
        map = self.properties.get("permutation_map")
        if "in_bounds" not in self.properties and isinstance(map, AffineMapAttr):
            self.properties["in_bounds"] = bool_list([False] * len(map.data.results))

    def unshown_attributes(self, shown: Collection[str] = ()) -> dict[str, Attribute]:
        attributes = super().unshown_attributes(shown)
        if self.is_minor_identity:
            del attributes["permutation_map"]
        if not any(ints(self.in_bounds)):
            del attributes["in_bounds"]
        return attributes

    def check(self) -> None:
        source, vector, map = self.source.type, self.vector.type, self.permutation_map.data
        if len(self.indices) != rank_of(source):
            raise self.error(f"requires {rank_of(source)} indices")
        self._check_elements(element_of(source), vector)
        if len(map.results) != _transfer_rank(source, vector):
            raise self.error(
                "requires a permutation_map with result dims of the same rank as the vector type"
            )
        if map.num_symbols:
            raise self.error("requires permutation_map without symbols")
        if map.num_dims != rank_of(source):
            raise self.error("requires a permutation_map with input dims of the same rank as the source type")
        if any(axis is None and expr != AffineConstantExpr(0) for axis, expr in zip(self.axes, map.results)):
            raise self.error(
                "requires a projected permutation_map "
                "(at most one dim or the zero constant can appear in each result)"
            )
        if len(along := [axis for axis in self.axes if axis is not None]) != len(set(along)):
            raise self.error(
                "requires a permutation_map that is a permutation (found one dim used more than once)"
            )
        if self.mask is not None and self.mask.type != (wanted := self.expected_mask_type()):
            given = printed(self.mask.type)
            raise self.error(
                f"inferred mask type ('{printed(wanted)}') and mask operand type ('{given}') don't match"
            )
        if len(self.in_bounds) != len(map.results):
            raise self.error(
                "expects the in_bounds attr of same rank as permutation_map results: "
                f"{printed(self.permutation_map)} vs inBounds of size: {len(self.in_bounds)}"
            )

    def _check_elements(self, stored: Attribute, vector: Attribute) -> None:
        if _row_bits(vector) % _row_bits(stored) if _row_bits(stored) else _row_bits(vector):
            unit = "minor 1-D vector of the source" if is_vector(stored) else "source element type"
            raise self.error(
                "requires the bitwidth of the minor 1-D vector to be an integral multiple "
                f"of the bitwidth of the {unit}"
            )
        if rank_of(stored) > rank_of(vector):
            raise self.error("requires source vector element and vector result ranks to match.")
        if is_vector(stored) and self.mask is not None:
            raise self.error("does not support masks with vector element type")


class TransferReadOp(TransferOp, stock.TransferReadOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Reads a vector from a memref or tensor. Lanes that are masked off or out of bounds get `padding`."""

    name = "vector.transfer_read"
    format = "$source[$indices], $padding(?, $mask?) attr-dict : type($source), type($result)"
    traits = traits_def(ReadsMemref(), moves("source", "padding"))
    supports_passthru = True

    source = operand(BUFFER)
    indices = variadic_operand(AN_INDEX)
    padding = operand()
    mask = optional_operand(RANKED_MASK)
    result = result(VECTOR)
    vector = result

    def __init__(
        self,
        source: ValueLike,
        indices: Sequence[ValueLike],
        padding: ValueLike,
        result_type: Attribute,
        *,
        axes: Axes | None = None,
        inside: Sequence[bool] | None = None,
        mask: ValueLike | None = None,
    ) -> None:
        layout = self.layout_properties(value_of(source).type, result_type, axes, inside)
        super().__init__(
            source=source, indices=indices, padding=padding, mask=mask, result=result_type, **layout
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        (source,), (vector,) = state.types["source"], state.types["result"]
        cls.complete(reader, state, source, vector)
        state.types["padding"] = [element_of(source)]

    def check(self) -> None:
        super().check()
        stored = element_of(self.source.type)
        if self.padding.type != stored:
            raise self.error(
                "requires source element type and padding type to match."
                if is_vector(stored)
                else "requires formal padding and source of the same elemental type"
            )


class TransferWriteOp(TransferOp, stock.TransferWriteOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Writes a vector to a memref or tensor. Lanes that are masked off or out of bounds are dropped."""

    name = "vector.transfer_write"
    format = "$vector, $source[$indices](?, $mask?) attr-dict : type($vector), type($source)"
    traits = traits_def(WritesMemref(), moves("vector", "source"))

    vector = operand(VECTOR)
    source = operand(BUFFER)
    indices = variadic_operand(AN_INDEX)
    mask = optional_operand(RANKED_MASK)
    result = optional_result(TENSOR)

    def __init__(
        self,
        vector: ValueLike,
        source: ValueLike,
        indices: Sequence[ValueLike],
        *,
        axes: Axes | None = None,
        inside: Sequence[bool] | None = None,
        mask: ValueLike | None = None,
    ) -> None:
        type = value_of(source).type
        layout = self.layout_properties(type, value_of(vector).type, axes, inside)
        written = type if is_tensor(type) else None
        super().__init__(vector=vector, source=source, indices=indices, mask=mask, result=written, **layout)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        (source,), (vector,) = state.types["source"], state.types["vector"]
        cls.complete(reader, state, source, vector)
        state.types["result"] = [source] if is_tensor(source) else []

    def check(self) -> None:
        super().check()
        if None in self.axes:
            raise self.error("should not have broadcast dimensions")
        if self.result_types != ((self.source.type,) if is_tensor(self.source.type) else ()):
            raise self.error("expected a result of the tensor's type, and none for a memref")
