"""Matrices as flat vectors, one column after another."""

from xdsl.dialects.builtin import IntegerAttr, VectorType, i32
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryWriteEffect, Pure

from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import BOOL
from vecdialect.definition.traits import MatrixIntrinsic, UnorderedSum
from vecdialect.dialects.llvm.memory import I32, AccessEffects
from vecdialect.dialects.llvm.types import INTEGER, POINTER
from vecdialect.ir.constants import FALSE, TRUE, int_attr
from vecdialect.ir.types import (
    element_of,
    is_float,
    is_scalable,
    is_signless,
    is_vector,
    lane_count,
    rank_of,
    vector_type,
)
from vecdialect.text.attribute_printer import printed


def _is_flat(type: Attribute) -> bool:
    element = element_of(type)
    is_number = is_float(element) or is_signless(element)
    return is_vector(type) and rank_of(type) == 1 and not is_scalable(type) and is_number


_FLAT = TypeConstraint[VectorType]("fixed-length 1-D vector of signless integer or float values", _is_flat)


def _size(count: int) -> IntegerAttr:
    return int_attr(count, i32)


class MatrixOp(Op):
    def check_holds(self, what: str, matrix: SSAValue, rows: IntegerAttr, columns: IntegerAttr) -> None:
        height, width = rows.value.data, columns.value.data
        if min(height, width) < 1:
            raise self.error(f"{what} must have at least one row and one column, not {height} x {width}")
        if lane_count(matrix.type) != height * width:
            raise self.error(
                f"{what} of type '{printed(matrix.type)}' does not hold a {height} x {width} matrix"
            )

    def check_one_element_type(self) -> None:
        if len({element_of(type) for type in (*self.operand_types, *self.result_types)}) > 1:
            raise self.error("requires the same element type for all operands and results")


class MatrixMultiplyOp(MatrixOp):
    name = "llvm.intr.matrix.multiply"
    format = "$lhs, $rhs attr-dict : (type($lhs), type($rhs)) -> type($res)"
    traits = traits_def(Pure(), UnorderedSum(), MatrixIntrinsic())

    lhs = operand(_FLAT)
    rhs = operand(_FLAT)
    lhs_rows = prop(I32)
    lhs_columns = prop(I32)
    rhs_columns = prop(I32)
    res = result(_FLAT)

    def __init__(
        self, lhs: ValueLike, rhs: ValueLike, lhs_rows: int, lhs_columns: int, rhs_columns: int
    ) -> None:
        super().__init__(
            lhs=lhs,
            rhs=rhs,
            lhs_rows=_size(lhs_rows),
            lhs_columns=_size(lhs_columns),
            rhs_columns=_size(rhs_columns),
            res=vector_type(element_of(value_of(lhs).type), [lhs_rows * rhs_columns]),
        )

    @property
    def sizes(self) -> tuple[int, int, int]:
        """The rows of the result, the length of each sum, and the columns of the result."""
        return self.lhs_rows.value.data, self.lhs_columns.value.data, self.rhs_columns.value.data

    def check(self) -> None:
        self.check_one_element_type()
        self.check_holds("lhs", self.lhs, self.lhs_rows, self.lhs_columns)
        self.check_holds("rhs", self.rhs, self.lhs_columns, self.rhs_columns)
        self.check_holds("result", self.res, self.lhs_rows, self.rhs_columns)


class OnOneMatrix(MatrixOp):
    rows = prop(I32)
    columns = prop(I32)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the matrix that is loaded, stored or transposed."""
        return self.rows.value.data, self.columns.value.data


class MatrixTransposeOp(OnOneMatrix):
    name = "llvm.intr.matrix.transpose"
    format = "$matrix attr-dict : type($matrix) into type($res)"
    traits = traits_def(Pure(), MatrixIntrinsic())

    matrix = operand(_FLAT)
    res = result(_FLAT)

    def __init__(self, matrix: ValueLike, rows: int, columns: int) -> None:
        super().__init__(matrix=matrix, rows=_size(rows), columns=_size(columns), res=value_of(matrix).type)

    def check(self) -> None:
        self.check_one_element_type()
        self.check_holds("operand", self.matrix, self.rows, self.columns)
        self.check_holds("result", self.res, self.columns, self.rows)


class MatrixAccess(OnOneMatrix):
    """Column `j` starts `j * stride` elements after `data`."""

    is_volatile = prop(BOOL, key="isVolatile")

    @property
    def volatile(self) -> bool:
        return bool(self.is_volatile.value.data)

    ordered = volatile


class MatrixLoadOp(MatrixAccess):
    name = "llvm.intr.matrix.column.major.load"
    format = "$data, <stride = $stride> attr-dict : type($res) from type($data) stride type($stride)"
    traits = traits_def(AccessEffects(), MatrixIntrinsic())

    data = operand(POINTER)
    stride = operand(INTEGER)
    res = result(_FLAT)

    def __init__(
        self,
        data: ValueLike,
        stride: ValueLike,
        element: Attribute,
        rows: int,
        columns: int,
        volatile: bool = False,
    ) -> None:
        super().__init__(
            data=data,
            stride=stride,
            rows=_size(rows),
            columns=_size(columns),
            is_volatile=TRUE if volatile else FALSE,
            res=vector_type(element, [rows * columns]),
        )

    def check(self) -> None:
        self.check_holds("result", self.res, self.rows, self.columns)


class MatrixStoreOp(MatrixAccess):
    name = "llvm.intr.matrix.column.major.store"
    format = (
        "$matrix, $data, <stride = $stride> attr-dict : type($matrix) to type($data) stride type($stride)"
    )
    traits = traits_def(MemoryWriteEffect(), MatrixIntrinsic())

    matrix = operand(_FLAT)
    data = operand(POINTER)
    stride = operand(INTEGER)

    def __init__(
        self,
        matrix: ValueLike,
        data: ValueLike,
        stride: ValueLike,
        rows: int,
        columns: int,
        volatile: bool = False,
    ) -> None:
        super().__init__(
            matrix=matrix,
            data=data,
            stride=stride,
            rows=_size(rows),
            columns=_size(columns),
            is_volatile=TRUE if volatile else FALSE,
        )

    def check(self) -> None:
        self.check_holds("operand", self.matrix, self.rows, self.columns)
