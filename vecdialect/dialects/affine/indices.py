"""Arithmetic on indices."""

from collections.abc import Sequence

from xdsl.dialects import affine as stock
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineSymExpr
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.constraints import AN_INDEX
from vecdialect.definition.fields import (
    operand,
    optional_prop,
    prop,
    result,
    variadic_operand,
    variadic_result,
)
from vecdialect.definition.mixed import join_mixed, read_mixed, split_mixed, write_mixed
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import AFFINE_MAP, I64_ARRAY, UNIT
from vecdialect.definition.state import State
from vecdialect.definition.traits import Offset
from vecdialect.dialects.affine.maps import Map, input_count, map_attr, read_inputs, read_map, write_inputs
from vecdialect.dialects.affine.scopes import Role, is_in_known_scope, role_of
from vecdialect.ir.affine import Kind, with_constant
from vecdialect.ir.constants import FALSE, i64_array, ints
from vecdialect.ir.internals import operands_of
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import DYNAMIC, INDEX
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


class MapOp(Op):
    """An op whose operands are the inputs of its map, and whose result is an index."""

    traits = traits_def(Pure())

    map = prop(AFFINE_MAP)
    arguments = variadic_operand(AN_INDEX)
    result = result(AN_INDEX)

    def __init__(self, arguments: Sequence[ValueLike], map: Map) -> None:
        super().__init__(arguments=arguments, map=map_attr(map))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        state.properties["map"] = read_map(reader)
        state.operands["arguments"] = read_inputs(reader)
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        text = printer.attribute(self.map) + write_inputs(printer, self.map.data, operands_of(self))
        return f" {text}{printer.dictionary(self.attributes)}"

    def check(self) -> None:
        if len(self.arguments) != input_count(self.map.data):
            raise self.error("operand count and affine map dimension and symbol count must match")
        if not self.map.data.results:
            raise self.error("affine map expect at least one result")


class _MapOffset(Offset):
    def split(self, op: Operation) -> tuple[SSAValue, int] | None:
        assert isinstance(op, ApplyOp)
        terms = with_constant(op.map.data.results[0], Kind.Add)
        if terms is None or len(op.arguments) != 1 or not isinstance(terms[0], AffineDimExpr | AffineSymExpr):
            return None
        return op.arguments[0], terms[1]


class ApplyOp(MapOp, stock.ApplyOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.apply"
    traits = traits_def(Pure(), _MapOffset())

    @property
    def mapOperands(self) -> Sequence[SSAValue]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.arguments

    def check(self) -> None:
        if len(self.map.data.results) != 1:
            raise self.error("mapping must produce one value")
        super().check()

    def check_in_context(self, symbols: Symbols) -> None:
        for value in self.arguments[self.map.data.num_dims :]:
            if role_of(value) is Role.DIMENSION and is_in_known_scope(self):
                raise self.error("dimensional operand cannot be used as a symbol")


class MinOp(MapOp, stock.MinOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "affine.min"


class MaxOp(MapOp):
    name = "affine.max"


class BasisOp(Op):
    """An op that counts in a mixed radix. The outermost size may be left out of its basis."""

    traits = traits_def(Pure())
    shown_by_hand = ("static_basis", "disjoint")

    static_basis = prop(I64_ARRAY)

    @property
    def basis(self) -> Sequence[int | SSAValue]:
        static = ints(self.static_basis)
        return join_mixed(static, self._dynamic_sizes())

    def _dynamic_sizes(self) -> Sequence[SSAValue]:
        raise NotImplementedError

    @staticmethod
    def read_basis(reader: Reader, state: State) -> None:
        state.operands["dynamic_basis"], static = read_mixed(reader, "()")
        state.properties["static_basis"] = i64_array(static)

    def write_basis(self, printer: Printer) -> str:
        return write_mixed(printer, ints(self.static_basis), self._dynamic_sizes(), "()")

    def check(self) -> None:
        if ints(self.static_basis).count(DYNAMIC) != len(self._dynamic_sizes()):
            raise self.error("mismatch between dynamic and static basis")


class DelinearizeIndexOp(BasisOp):
    name = "affine.delinearize_index"
    format = "$linear_index into custom<basis> attr-dict : type($multi_index)"

    linear_index = operand(AN_INDEX)
    dynamic_basis = variadic_operand(AN_INDEX)
    multi_index = variadic_result(AN_INDEX)

    def __init__(
        self, linear_index: ValueLike, basis: Sequence[int | ValueLike], *, has_outer_bound: bool = True
    ) -> None:
        static, dynamic = split_mixed(basis)
        super().__init__(
            linear_index=linear_index,
            dynamic_basis=dynamic,
            static_basis=i64_array(static),
            multi_index=[INDEX] * (len(basis) + (not has_outer_bound)),
        )

    @property
    def has_outer_bound(self) -> bool:
        return len(self.results) == len(ints(self.static_basis))

    def _dynamic_sizes(self) -> Sequence[SSAValue]:
        return self.dynamic_basis

    def check(self) -> None:
        static = ints(self.static_basis)
        if len(self.results) - len(static) not in (0, 1):
            raise self.error("should return an index for each basis element and up to one extra index")
        super().check()
        if any(size <= 0 and size != DYNAMIC for size in static):
            raise self.error("no basis element may be statically non-positive")


class LinearizeIndexOp(BasisOp):
    name = "affine.linearize_index"
    format = "custom<disjoint> [$multi_index] by custom<basis> attr-dict : type($linear_index)"

    multi_index = variadic_operand(AN_INDEX)
    dynamic_basis = variadic_operand(AN_INDEX)
    disjoint = optional_prop(UNIT)
    linear_index = result(AN_INDEX)

    def __init__(
        self, multi_index: Sequence[ValueLike], basis: Sequence[int | ValueLike], *, disjoint: bool = False
    ) -> None:
        static, dynamic = split_mixed(basis)
        super().__init__(
            multi_index=multi_index,
            dynamic_basis=dynamic,
            static_basis=i64_array(static),
            disjoint=UnitAttr() if disjoint else None,
        )

    @property
    def has_outer_bound(self) -> bool:
        return len(self.multi_index) == len(ints(self.static_basis))

    def _dynamic_sizes(self) -> Sequence[SSAValue]:
        return self.dynamic_basis

    def normalize(self) -> None:
        """MLIR's generic form writes the flag as a boolean when it is not set."""
        if self.properties.get("disjoint") == FALSE:
            del self.properties["disjoint"]

    @staticmethod
    def read_disjoint(reader: Reader, state: State) -> None:
        if reader.accept_keyword("disjoint"):
            state.properties["disjoint"] = UnitAttr()

    def write_disjoint(self, printer: Printer) -> str:
        return "" if self.disjoint is None else " disjoint"

    def check(self) -> None:
        if len(self.multi_index) - len(ints(self.static_basis)) not in (0, 1):
            raise self.error("should be passed a basis element for each index except possibly the first")
        super().check()
