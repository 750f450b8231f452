"""Loads, stores and prefetches."""

from collections.abc import Sequence

from xdsl.dialects import affine as stock
from xdsl.dialects.builtin import AffineMapAttr, MemRefType
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from vecdialect.definition.constraints import AN_INDEX, MEMREF, RANKED_VECTOR
from vecdialect.definition.fields import Like, operand, prop, result, variadic_operand
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.prefetching import Prefetch, prefetch_hints
from vecdialect.definition.properties import AFFINE_MAP
from vecdialect.definition.state import State
from vecdialect.definition.traits import ElementAccess
from vecdialect.dialects.affine.maps import Map, input_count, map_attr, read_subscripts, write_subscripts
from vecdialect.dialects.affine.scopes import check_roles
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import element_of, rank_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def check_subscripts(op: Op, memref: SSAValue, map: AffineMap, indices: Sequence[SSAValue]) -> None:
    if len(map.results) != rank_of(memref.type):
        raise op.error("affine map num results must equal memref rank")
    if len(indices) != input_count(map):
        raise op.error("expects as many subscripts as affine map inputs")


class AccessOp(Op):
    """An op on the element of `memref` that `map` gives for `indices`."""

    shown_by_hand = ("map",)

    memref: SSAValue[MemRefType]
    indices: Sequence[SSAValue]
    map: AffineMapAttr = prop(AFFINE_MAP)

    def __init__(
        self, memref: ValueLike, indices: Sequence[ValueLike], map: Map | None, **fields: object
    ) -> None:
        """With no `map`, each index is one subscript."""
        map = AffineMap.identity(len(indices)) if map is None else map
        super().__init__(memref=memref, indices=indices, map=map_attr(map), **fields)

    @staticmethod
    def read_subscripts(reader: Reader, state: State) -> None:
        state.properties["map"], state.operands["indices"] = read_subscripts(reader)

    def write_subscripts(self, printer: Printer) -> str:
        return write_subscripts(printer, self.map.data, self.indices)

    def check(self) -> None:
        check_subscripts(self, self.memref, self.map.data, self.indices)

    def check_in_context(self, symbols: Symbols) -> None:
        check_roles(self, self.map.data, self.indices)

    def _check_element(self, vector: SSAValue) -> None:
        if element_of(vector.type) != element_of(self.memref.type):
            raise self.error("requires memref and vector types of the same elemental type")


class LoadOp(AccessOp, stock.LoadOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.load"
    format = "$memref[custom<subscripts>] attr-dict : type($memref)"
    traits = traits_def(MemoryReadEffect(), ElementAccess())

    memref = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)
    result = result(like=Like("memref", element_of, "result type must match element type of memref"))

    def __init__(self, memref: ValueLike, indices: Sequence[ValueLike], map: Map | None = None) -> None:
        super().__init__(memref, indices, map)


class StoreOp(AccessOp, stock.StoreOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.store"
    format = "$value, $memref[custom<subscripts>] attr-dict : type($memref)"
    traits = traits_def(MemoryWriteEffect(), ElementAccess())

    value = operand(
        like=Like("memref", element_of, "value to store must have the same type as memref element type")
    )
    memref = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)

    def __init__(
        self, value: ValueLike, memref: ValueLike, indices: Sequence[ValueLike], map: Map | None = None
    ) -> None:
        super().__init__(memref, indices, map, value=value)


class VectorLoadOp(AccessOp, stock.VectorLoadOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.vector_load"
    format = "$memref[custom<subscripts>] attr-dict : type($memref), type($result)"
    traits = traits_def(MemoryReadEffect())

    memref = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)
    result = result(RANKED_VECTOR)

    def __init__(
        self,
        memref: ValueLike,
        indices: Sequence[ValueLike],
        map: Map | None = None,
        *,
        result_type: Attribute,
    ) -> None:
        super().__init__(memref, indices, map, result=result_type)

    def check(self) -> None:
        super().check()
        self._check_element(self.result)


class VectorStoreOp(AccessOp, stock.VectorStoreOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.vector_store"
    format = "$value, $memref[custom<subscripts>] attr-dict : type($memref), type($value)"
    traits = traits_def(MemoryWriteEffect())

    value = operand(RANKED_VECTOR)
    memref = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)

    def __init__(
        self, value: ValueLike, memref: ValueLike, indices: Sequence[ValueLike], map: Map | None = None
    ) -> None:
        super().__init__(memref, indices, map, value=value)

    def check(self) -> None:
        super().check()
        self._check_element(self.value)


class PrefetchOp(Prefetch, AccessOp):
    name = "affine.prefetch"
    format = "$memref[custom<subscripts>], $is_write, locality<$locality>, $is_data attr-dict : type($memref)"

    memref = operand(MEMREF)
    indices = variadic_operand(AN_INDEX)

    def __init__(
        self,
        memref: ValueLike,
        indices: Sequence[ValueLike],
        map: Map | None = None,
        locality: int = 3,
        *,
        is_write: bool = False,
        is_data: bool = True,
    ) -> None:
        super().__init__(memref, indices, map, **prefetch_hints(locality, is_write, is_data))
