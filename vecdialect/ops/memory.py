"""Loads and stores of vectors at plain, masked and computed addresses."""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet

from xdsl.dialects import vector as stock
from xdsl.dialects.builtin import MemRefType, TensorType, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind, MemoryReadEffect, MemoryWriteEffect

from vecdialect.definition.constraints import (
    AN_INDEX,
    MEMREF,
    RANKED_MASK,
    RANKED_VECTOR,
    TENSOR,
    VECTOR,
    TypeConstraint,
    vectors_of,
)
from vecdialect.definition.fields import operand, optional_prop, optional_result, result, variadic_operand
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import ALIGNMENT, BOOL
from vecdialect.definition.traits import moves
from vecdialect.ir.constants import int_attr
from vecdialect.ir.internals import operands_of
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.types import (
    DYNAMIC,
    dims_of,
    element_of,
    is_index,
    is_integer,
    is_memref,
    is_scalable,
    is_tensor,
    is_vector,
    lane_count,
    mask_of,
    per_attribute,
    rank_of,
)
from vecdialect.ops.masks import MaskableOp

BUFFER = TypeConstraint[MemRefType | TensorType](
    "Tensor or MemRef of any type values", lambda type: is_memref(type) or is_tensor(type)
)
_OFFSETS = vectors_of("integer or index", lambda type: is_integer(type) or is_index(type), min_rank=1)


class _OnMemrefsOnly(MemoryEffect):
    """Tensors are values, so an op that reads or writes one has no effect."""

    @staticmethod
    def on_memrefs(op: Operation, kind: MemoryEffectKind) -> AbstractSet[EffectInstance]:
        return {EffectInstance(kind, value) for value in operands_of(op) if is_memref(value.type)}


class ReadsMemref(_OnMemrefsOnly):
    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        return cls.on_memrefs(op, MemoryEffectKind.READ)


class WritesMemref(_OnMemrefsOnly):
    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        return cls.on_memrefs(op, MemoryEffectKind.WRITE)


def _aligned(alignment: int | None) -> Attribute | None:
    return None if alignment is None else int_attr(alignment, i64)


@per_attribute
def has_adjacent_elements(memref: Attribute) -> bool:
    """Whether the last dimension is known to have stride 1."""
    layout = strides_and_offset(memref)
    return layout is not None and layout[0][-1:] in ((), (1,))


@per_attribute
def runs_backwards(base: Attribute) -> bool:
    """Whether `base` is a memref with a stride that is known to be negative."""
    layout = strides_and_offset(base) if is_memref(base) else None
    return layout is not None and any(DYNAMIC < stride < 0 for stride in layout[0])


class _Access(Op):
    alignment = optional_prop(ALIGNMENT)

    @property
    def aligned_to(self) -> int | None:
        return None if self.alignment is None else self.alignment.value.data

    def check_address(
        self, base: Attribute, indices: Sequence[SSAValue], lanes: Attribute, role: str
    ) -> None:
        if element_of(lanes) != element_of(base):
            raise self.error(f"base and {role} element type should match")
        if len(indices) != rank_of(base):
            raise self.error(f"requires {rank_of(base)} indices")

    def check_forward_strides(self, base: Attribute) -> None:
        if runs_backwards(base):
            raise self.error("memref strides must be non-negative")

    def check_masked_strides(self, base: Attribute) -> None:
        """MLIR 22 takes any last stride and then ignores it. Only one that may turn out to be 1 is valid."""
        self.check_forward_strides(base)
        layout = strides_and_offset(base)
        if layout is not None and layout[0][-1:] not in ((), (1,), (DYNAMIC,)):
            raise self.error("most minor memref dim must have unit stride")

    def check_mask(self, lanes: SSAValue, mask: SSAValue, role: str) -> None:
        if dims_of(lanes.type) != dims_of(mask.type):
            raise self.error(f"expected {role} shape to match mask shape")

    def check_pass_thru(self, pass_thru: SSAValue) -> None:
        if (pass_thru.type,) != self.result_types:
            raise self.error("expected pass_thru of same type as result type")


class _PlainAccess(_Access):
    nontemporal = optional_prop(BOOL)

    def check_plain(self, base: MemRefType, indices: Sequence[SSAValue], lanes: Attribute, role: str) -> None:
        stored = base.element_type
        several = is_scalable(lanes) or lane_count(lanes) > 1
        if several and not has_adjacent_elements(base):
            raise self.error("most minor memref dim must have unit stride")
        self.check_forward_strides(base)
        if not is_vector(stored) and rank_of(base) < rank_of(lanes):
            side, what = ("destination", "result vector") if self.results else ("source", "vector to store")
            raise self.error(f"{side} memref has lower rank than the {what}")
        if is_vector(stored) and stored != lanes:
            raise self.error(f"base memref and {role} vector types should match")
        self.check_address(base, indices, base if is_vector(stored) else lanes, role)


class LoadOp(_PlainAccess, stock.LoadOp):
    """The box of the result's shape that starts at `indices`, in the memref's trailing dimensions."""

    name = "vector.load"
    format = "$base[$indices] attr-dict : type($base), type($result)"
    traits = traits_def(MemoryReadEffect(), moves("base"))

    base = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)
    result = result(VECTOR)

    def __init__(
        self,
        base: ValueLike,
        indices: Sequence[ValueLike],
        result_type: Attribute,
        alignment: int | None = None,
    ) -> None:
        super().__init__(base=base, indices=indices, result=result_type, alignment=_aligned(alignment))

    def check(self) -> None:
        self.check_plain(self.base.type, self.indices, self.result.type, "result")


class StoreOp(_PlainAccess, stock.StoreOp):
    """Writes the box that `vector.load` would read."""

    name = "vector.store"
    format = "$vector, $base[$indices] attr-dict : type($base), type($vector)"
    traits = traits_def(MemoryWriteEffect(), moves("vector", "base"))

    vector = operand(VECTOR)
    value_to_store = vector
    base = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)

    def __init__(
        self, vector: ValueLike, base: ValueLike, indices: Sequence[ValueLike], alignment: int | None = None
    ) -> None:
        super().__init__(vector=vector, base=base, indices=indices, alignment=_aligned(alignment))

    def check(self) -> None:
        self.check_plain(self.base.type, self.indices, self.vector.type, "valueToStore")


class _MaskedRead(_Access):
    format = (
        "$base[$indices], $mask, $pass_thru attr-dict : "
        "type($base), type($mask), type($pass_thru) into type($result)"
    )
    traits = traits_def(MemoryReadEffect(), moves("base", "pass_thru"))

    base = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)
    mask = operand(RANKED_MASK)
    pass_thru = operand(RANKED_VECTOR)
    result = result(RANKED_VECTOR)

    def __init__(
        self,
        base: ValueLike,
        indices: Sequence[ValueLike],
        mask: ValueLike,
        pass_thru: ValueLike,
        alignment: int | None = None,
    ) -> None:
        super().__init__(
            base=base,
            indices=indices,
            mask=mask,
            pass_thru=pass_thru,
            result=value_of(pass_thru).type,
            alignment=_aligned(alignment),
        )

    def check(self) -> None:
        self.check_masked_strides(self.base.type)
        self.check_address(self.base.type, self.indices, self.result.type, "result")
        self.check_mask(self.result, self.mask, "result")
        self.check_pass_thru(self.pass_thru)


class _MaskedWrite(_Access):
    format = (
        "$base[$indices], $mask, $value_to_store attr-dict : type($base), type($mask), type($value_to_store)"
    )
    traits = traits_def(MemoryWriteEffect(), moves("base", "value_to_store"))

    base = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)
    mask = operand(RANKED_MASK)
    value_to_store = operand(RANKED_VECTOR)

    def __init__(
        self,
        base: ValueLike,
        indices: Sequence[ValueLike],
        mask: ValueLike,
        value: ValueLike,
        alignment: int | None = None,
    ) -> None:
        super().__init__(
            base=base, indices=indices, mask=mask, value_to_store=value, alignment=_aligned(alignment)
        )

    def check(self) -> None:
        self.check_masked_strides(self.base.type)
        self.check_address(self.base.type, self.indices, self.value_to_store.type, "valueToStore")
        self.check_mask(self.value_to_store, self.mask, "valueToStore")


class MaskedLoadOp(_MaskedRead, stock.MaskedLoadOp):
    """Loads the lanes where `mask` is true; the others come from `pass_thru`."""

    name = "vector.maskedload"


class MaskedStoreOp(_MaskedWrite, stock.MaskedStoreOp):
    """Stores the lanes where `mask` is true."""

    name = "vector.maskedstore"


class ExpandLoadOp(_MaskedRead):
    """Fills the lanes where `mask` is true from consecutive addresses; the others come from `pass_thru`."""

    name = "vector.expandload"


class CompressStoreOp(_MaskedWrite):
    """Stores the lanes where `mask` is true at consecutive addresses."""

    name = "vector.compressstore"


class _Indexed(_Access):
    base = operand(BUFFER)
    indices = variadic_operand(AN_INDEX)
    index_vec = operand(_OFFSETS)
    mask = operand(RANKED_MASK)

    def check_indexed(self, lanes: SSAValue, role: str) -> None:
        self.check_forward_strides(self.base.type)
        self.check_address(self.base.type, self.indices, lanes.type, role)
        for name, value in (("indices", self.index_vec), ("mask", self.mask)):
            if dims_of(value.type) != dims_of(lanes.type):
                raise self.error(f"expected {role} dim to match {name} dim")


class GatherOp(_Indexed, MaskableOp):
    """Each lane where `mask` is true is loaded from its own offset past `indices`."""

    name = "vector.gather"
    format = (
        "$base[$indices] [$index_vec], $mask, $pass_thru attr-dict : "
        "type($base), type($index_vec), type($mask), type($pass_thru) into type($result)"
    )
    traits = traits_def(ReadsMemref(), moves("base", "pass_thru"))

    pass_thru = operand(RANKED_VECTOR)
    result = result(RANKED_VECTOR)

    def __init__(
        self,
        base: ValueLike,
        indices: Sequence[ValueLike],
        index_vec: ValueLike,
        mask: ValueLike,
        pass_thru: ValueLike,
        alignment: int | None = None,
    ) -> None:
        super().__init__(
            base=base,
            indices=indices,
            index_vec=index_vec,
            mask=mask,
            pass_thru=pass_thru,
            result=value_of(pass_thru).type,
            alignment=_aligned(alignment),
        )

    def expected_mask_type(self) -> Attribute:
        return mask_of(self.index_vec.type)

    def check(self) -> None:
        self.check_indexed(self.result, "result")
        self.check_pass_thru(self.pass_thru)


class ScatterOp(_Indexed):
    """Each lane where `mask` is true is stored at its own offset past `indices`."""

    name = "vector.scatter"
    format = (
        "$base[$indices] [$index_vec], $mask, $value_to_store attr-dict : "
        "type($base), type($index_vec), type($mask), type($value_to_store)(? -> type($result)?)"
    )
    traits = traits_def(WritesMemref(), moves("base", "value_to_store"))

    value_to_store = operand(RANKED_VECTOR)
    result = optional_result(TENSOR)

    def __init__(
        self,
        base: ValueLike,
        indices: Sequence[ValueLike],
        index_vec: ValueLike,
        mask: ValueLike,
        value: ValueLike,
        alignment: int | None = None,
    ) -> None:
        type = value_of(base).type
        super().__init__(
            base=base,
            indices=indices,
            index_vec=index_vec,
            mask=mask,
            value_to_store=value,
            result=type if is_tensor(type) else None,
            alignment=_aligned(alignment),
        )

    def check(self) -> None:
        self.check_indexed(self.value_to_store, "valueToStore")
        if self.result is not None and self.result.type != self.base.type:
            raise self.error("expected the result to have the type of the base")
