"""Combining the lanes of one vector."""

import math
from collections.abc import Sequence

from xdsl.dialects import vector as stock
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import BoolAttr, i64
from xdsl.dialects.vector import CombiningKindAttr
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.constraints import RANKED_VECTOR, VECTOR
from vecdialect.definition.elementwise import FASTMATH_SYNTAX
from vecdialect.definition.fields import Like, operand, optional_operand, optional_prop, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import BOOL, FASTMATH, I64, I64_ARRAY, I64_LIST, NO_FASTMATH
from vecdialect.definition.traits import Sum, UnorderedSum
from vecdialect.ir.constants import Scalar, float_attr, i64_array, int_attr, ints
from vecdialect.ir.floats import FloatFormat, Specials, format_of
from vecdialect.ir.types import bit_width, dims_of, element_of, is_float, mask_of, rank_of, vector_or_scalar
from vecdialect.ops.attributes import KIND, Kind, kind_applies
from vecdialect.ops.common import require_same_element
from vecdialect.ops.masks import MaskableOp
from vecdialect.text.attribute_printer import printed


def _require_kind(op: Op, kind: CombiningKindAttr, element: Attribute, quote: str = "'") -> None:
    if not kind_applies(kind.data, element):
        raise op.error(f"unsupported reduction type {quote}{printed(element)}{quote} for kind '{kind.data}'")


def drop_empty_fastmath(op: Op) -> None:
    """MLIR 22 knows no `fastmath` on the op, so it is kept only if it says something."""
    if op.properties.get("fastmath") == NO_FASTMATH:
        del op.properties["fastmath"]


def _float_identity(kind: Kind, format: FloatFormat) -> float:
    if kind in (Kind.ADD, Kind.MUL):
        return 1.0 if kind is Kind.MUL else -0.0
    if kind in (Kind.MINNUMF, Kind.MAXNUMF) and format.specials is not Specials.NONE:
        return math.nan
    least, greatest = format.bounds
    return greatest if kind in (Kind.MINIMUMF, Kind.MINNUMF) else least


def lacks_neutral_element(kind: Kind, element: Attribute) -> bool:
    """f8E8M0FNU has no zero."""
    return kind is Kind.ADD and is_float(element) and not format_of(element).signed


def neutral_element(kind: Kind, element: Attribute) -> Scalar:
    """The `e` for which `x ∘ e` is `x`. For a float sum that is -0, since -0 + 0 is 0."""
    if is_float(element):
        return float_attr(_float_identity(kind, format_of(element)), element)
    sign = 1 << bit_width(element) >> 1
    identities = {Kind.MUL: 1, Kind.AND: -1, Kind.MINUI: -1, Kind.MINSI: sign - 1, Kind.MAXSI: sign}
    return int_attr(identities.get(kind, 0), element)


def empty_reduction(kind: Kind, element: Attribute) -> Scalar:
    """What a reduction gives when it has no accumulator and its mask turns every lane off."""
    is_sum = kind is Kind.ADD and is_float(element)
    return float_attr(0.0, element) if is_sum else neutral_element(kind, element)


class ReductionOp(MaskableOp, stock.ReductionOp):
    """Combines all lanes of a 0-D or 1-D vector, and `acc` if given, into a scalar."""

    name = "vector.reduction"
    format = "$kind, $vector(?, $acc?)(? fastmath$fastmath?) attr-dict : type($vector) into type($result)"
    traits = traits_def(Pure(), Sum())

    kind = prop(KIND)
    vector = operand(VECTOR)
    acc = optional_operand(like=Like("result", None, "failed to verify that dest and acc have the same type"))
    fastmath = prop(FASTMATH, default=NO_FASTMATH)
    result = result()
    dest = result

    def __init__(
        self,
        kind: Kind,
        vector: ValueLike,
        acc: ValueLike | None = None,
        fastmath: FastMathFlagsAttr | None = None,
    ) -> None:
        element = element_of(value_of(vector).type)
        super().__init__(
            kind=CombiningKindAttr(kind), vector=vector, acc=acc, fastmath=fastmath, result=element
        )

    def expected_mask_type(self) -> Attribute:
        return mask_of(self.vector.type)

    def check(self) -> None:
        require_same_element(self, self.vector, self.result, "source operand and result")
        if rank_of(self.vector.type) > 1:
            raise self.error(f"unsupported reduction rank: {rank_of(self.vector.type)}")
        _require_kind(self, self.kind, self.result.type, quote="''")  # as MLIR words it


class MultiReductionOp(MaskableOp):
    """Combines `acc` with the lanes along each of `reduction_dims`, which the result lacks.

    With no dimension to reduce, the result is `source`, whatever `acc` and any mask hold.
    """

    name = "vector.multi_reduction"
    later_properties = ("fastmath",)
    format = (
        f"$kind, $source, $acc{FASTMATH_SYNTAX} attr-dict $reduction_dims : type($source) to type($result)"
    )
    traits = traits_def(Pure(), UnorderedSum())

    kind = prop(KIND)
    source = operand(RANKED_VECTOR)
    acc = operand(like=Like("result", None, "failed to verify that all of {dest, acc} have same type"))
    reduction_dims = prop(I64_ARRAY)
    fastmath = optional_prop(FASTMATH)
    result = result()

    def __init__(self, kind: Kind, source: ValueLike, acc: ValueLike, axes: Sequence[int]) -> None:
        super().__init__(
            kind=CombiningKindAttr(kind),
            source=source,
            acc=acc,
            reduction_dims=i64_array(axes),
            result=value_of(acc).type,
        )

    @property
    def axes(self) -> tuple[int, ...]:
        """The reduced dimensions, in ascending order and each once."""
        return tuple(sorted(set(ints(self.reduction_dims))))

    def expected_mask_type(self) -> Attribute:
        return mask_of(self.source.type)

    def normalize(self) -> None:
        drop_empty_fastmath(self)
        axes = self.properties.get("reduction_dims")
        if axes is not None and I64_LIST.holds(axes):  # until 2024
            self.properties["reduction_dims"] = i64_array(ints(axes))

    def check(self) -> None:
        require_same_element(self, self.source, self.result, "source operand and result")
        dims, element, axes = dims_of(self.source.type), element_of(self.source.type), self.axes
        if len(axes) != len(ints(self.reduction_dims)):
            raise self.error("duplicate reduction dimension")
        for axis in axes:
            if not 0 <= axis < len(dims):
                raise self.error(f"reduction dimension out of range: {axis}")
        if self.result.type != vector_or_scalar(element, [d for i, d in enumerate(dims) if i not in axes]):
            target, source = printed(self.result.type), printed(self.source.type)
            raise self.error(f"destination type '{target}' is incompatible with source type '{source}'")
        _require_kind(self, self.kind, element)


class ScanOp(Op):
    """Running combinations along `reduction_dim`, and the last of them."""

    name = "vector.scan"
    format = "$kind, $source, $initial_value attr-dict : type($source), type($initial_value)"
    traits = traits_def(Pure(), Sum())

    kind = prop(KIND)
    source = operand(RANKED_VECTOR)
    initial_value = operand(VECTOR)
    reduction_dim = prop(I64)
    inclusive = prop(BOOL)
    dest = result(RANKED_VECTOR, like="source")
    accumulated_value = result(VECTOR, like="initial_value")

    def __init__(
        self, kind: Kind, source: ValueLike, initial_value: ValueLike, axis: int, *, inclusive: bool
    ) -> None:
        super().__init__(
            kind=CombiningKindAttr(kind),
            source=source,
            initial_value=initial_value,
            reduction_dim=int_attr(axis, i64),
            inclusive=BoolAttr.from_bool(inclusive),
        )

    @property
    def axis(self) -> int:
        return self.reduction_dim.value.data

    def result_names(self) -> dict[int, str]:
        return {0: "dest", 1: "accumulated_value"}

    def check(self) -> None:
        dims, initial, axis = dims_of(self.source.type), dims_of(self.initial_value.type), self.axis
        if not 0 <= axis < len(dims):
            raise self.error(f"reduction dimension {axis} has to be less than {len(dims)}")
        if len(initial) != len(dims) - 1:
            raise self.error(f"initial value rank {len(initial)} has to be equal to {len(dims) - 1}")
        if initial != dims[:axis] + dims[axis + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        require_same_element(self, self.source, self.initial_value, "source and initial value")
        _require_kind(self, self.kind, element_of(self.source.type))
