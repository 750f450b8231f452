"""Products of vectors."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import cast

from xdsl.dialects import vector as stock
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, DictionaryAttr, Signedness, StringAttr, i1
from xdsl.dialects.vector import CombiningKindAttr
from xdsl.ir import Attribute
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.constraints import FLOAT_VECTOR, RANKED_VECTOR, VECTOR_OR_SCALAR
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.fields import Like, operand, optional_operand, optional_prop, prop, result
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import AFFINE_MAP, FASTMATH, array_of, instance_of, is_array_of
from vecdialect.definition.state import State
from vecdialect.definition.traits import Sum, UnorderedSum
from vecdialect.ir.storage import signedness_of
from vecdialect.ir.types import (
    Dim,
    dims_of,
    element_of,
    is_float,
    is_integer,
    is_signless,
    is_vector,
    mask_of,
    per_attribute,
    rank_of,
    scalable_of,
    vector_of,
)
from vecdialect.ops.attributes import ADD, KIND, IteratorType, IteratorTypeAttr, Kind, kind_applies
from vecdialect.ops.common import require_same_element
from vecdialect.ops.masks import MaskableOp
from vecdialect.ops.reduction import drop_empty_fastmath
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_SAME = Like("lhs", None, "failed to verify that all of {lhs, rhs, acc, result} have same type")
_ITERATORS = array_of(instance_of(IteratorTypeAttr, "Iterator type"), "Iterator type should be an enum.")


class FMAOp(Elementwise, stock.FMAOp):
    """`lhs * rhs + acc` in each lane, rounded once."""

    name = "vector.fma"
    format = "$lhs, $rhs, $acc attr-dict : type($lhs)"
    traits = traits_def(Pure(), Sum())

    lhs = operand(FLOAT_VECTOR)
    rhs = operand(FLOAT_VECTOR, like=_SAME)
    acc = operand(FLOAT_VECTOR, like=_SAME)
    result = result(FLOAT_VECTOR, like=_SAME)
    res = result

    def __init__(self, lhs: ValueLike, rhs: ValueLike, acc: ValueLike) -> None:
        super().__init__(lhs=lhs, rhs=rhs, acc=acc)


def _outer_type(lhs: Attribute, rhs: Attribute) -> Attribute:
    return vector_of(element_of(lhs), dims_of(lhs)[:1] + dims_of(rhs)[:1])


class OuterProductOp(MaskableOp):
    """`lhs[i] * rhs[j]`, or `lhs[i] * rhs` for a scalar `rhs`, combined with `acc` by `kind`."""

    name = "vector.outerproduct"
    format = "$lhs, $rhs(?, $acc?) attr-dict : type($lhs), type($rhs)"
    traits = traits_def(Pure(), UnorderedSum())

    lhs = operand(RANKED_VECTOR)
    rhs = operand(VECTOR_OR_SCALAR)
    acc = optional_operand(
        RANKED_VECTOR, like=Like("result", None, "expected operand #3 of same type as result type")
    )
    kind = prop(KIND, default=ADD)
    result = result(RANKED_VECTOR)

    def __init__(
        self, lhs: ValueLike, rhs: ValueLike, acc: ValueLike | None = None, kind: Kind = Kind.ADD
    ) -> None:
        type = _outer_type(value_of(lhs).type, value_of(rhs).type)
        super().__init__(lhs=lhs, rhs=rhs, acc=acc, kind=CombiningKindAttr(kind), result=type)

    def expected_mask_type(self) -> Attribute:
        return mask_of(self.result.type)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        (lhs,), (rhs,) = state.types["lhs"], state.types["rhs"]
        if not is_vector(lhs):
            reader.error("expected vector type for operand #1", state.start)
        state.types["result"] = [_outer_type(lhs, rhs)]

    def unshown_attributes(self, shown: object = ()) -> dict[str, Attribute]:
        """MLIR shows the kind, even the default one, whenever there is an accumulator."""
        return self.attributes | ({"kind": self.kind} if self.acc is not None or self.kind != ADD else {})

    def check(self) -> None:
        require_same_element(self, self.lhs, self.result, "lhs operand and result")
        require_same_element(self, self.rhs, self.result, "rhs operand and result")
        lhs, rhs, target = (dims_of(value.type) for value in (self.lhs, self.rhs, self.result))
        if len(lhs) != 1:
            raise self.error("expected 1-d vector for operand #1")
        if is_vector(self.rhs.type) and len(rhs) != 1:
            raise self.error("expected 1-d vector for operand #2")
        if len(target) != 1 + len(rhs):
            raise self.error(f"expected {1 + len(rhs)}-d vector result")
        for number, (given, wanted) in enumerate(zip(lhs + rhs, target), 1):
            if given != wanted:
                raise self.error(f"expected #{number} operand dim to match result dim #{number}")
        if scalable_of(self.result.type) == (True, False):
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if not kind_applies(self.kind.data, element_of(self.result.type)):
            raise self.error("unsupported outerproduct type")


@per_attribute
def picked_dims(map: AffineMapAttr) -> tuple[int | None, ...]:
    """For each result of `map`, the dimension that it is, or None if it is another expression."""
    return tuple(expr.position if isinstance(expr, AffineDimExpr) else None for expr in map.data.results)


class Promotion(Enum):
    """How a contraction reads its factors, which it converts to the element type of `acc` before all else."""

    FLOAT = auto()
    SIGNED = auto()
    UNSIGNED = auto()

    @staticmethod
    def between(factor: Attribute, total: Attribute) -> "Promotion | None":
        """None if there is no conversion between these element types. Signless integers count as signed."""
        if is_float(factor):
            return Promotion.FLOAT if is_float(total) else None
        return Promotion.UNSIGNED if signedness_of(factor) is Signedness.UNSIGNED else Promotion.SIGNED


class ContractOp(MaskableOp):
    """Combines `acc` with the products of `lhs` and `rhs` over the reduction iterators."""

    name = "vector.contract"
    format = (
        "custom<traits> $lhs, $rhs, $acc attr-dict : type($lhs), type($rhs)custom<more> into type($result)"
    )
    shown_by_hand = ("indexing_maps", "iterator_types", "kind", "fastmath")
    later_properties = ("fastmath",)
    traits = traits_def(Pure(), UnorderedSum())

    lhs = operand(RANKED_VECTOR)
    rhs = operand(RANKED_VECTOR)
    acc = operand(like=Like("result", None, "invalid accumulator/result vector shape"))
    indexing_maps = prop(array_of(AFFINE_MAP, "AffineMap array attribute"))
    iterator_types = prop(_ITERATORS)
    kind = prop(KIND, default=ADD)
    fastmath = optional_prop(FASTMATH)
    result = result(VECTOR_OR_SCALAR)

    def __init__(
        self,
        lhs: ValueLike,
        rhs: ValueLike,
        acc: ValueLike,
        axes: Sequence[Sequence[int]],
        kind: Kind = Kind.ADD,
        fastmath: FastMathFlagsAttr | None = None,
    ) -> None:
        """`axes` is as the property has it: `[(0, 2), (2, 1), (0, 1)]` multiplies matrices."""
        count = len({axis for listed in axes for axis in listed})
        maps = [AffineMapAttr(AffineMap(count, 0, tuple(map(AffineDimExpr, listed)))) for listed in axes]
        roles = [
            IteratorType.PARALLEL if axis in axes[2] else IteratorType.REDUCTION for axis in range(count)
        ]
        super().__init__(
            lhs=lhs,
            rhs=rhs,
            acc=acc,
            indexing_maps=ArrayAttr(maps),
            iterator_types=ArrayAttr(map(IteratorTypeAttr, roles)),
            kind=CombiningKindAttr(kind),
            fastmath=fastmath,
            result=value_of(acc).type,
        )
        drop_empty_fastmath(self)

    @property
    def axes(self) -> list[tuple[int, ...]]:
        """The iterator of each dimension of `lhs`, `rhs` and `acc`."""
        return [cast(tuple[int, ...], picked_dims(map)) for map in self.indexing_maps.data]

    @property
    def iteration_dims(self) -> list[Dim]:
        """The extent of each iterator."""
        lhs, rhs, _ = self.axes
        extents = dict(zip(rhs + lhs, dims_of(self.rhs.type) + dims_of(self.lhs.type)))
        return [extents[axis] for axis in range(len(self.iterator_types))]

    def expected_mask_type(self) -> Attribute:
        return vector_of(i1, self.iteration_dims)

    @staticmethod
    def read_traits(reader: Reader, state: State) -> None:
        traits = reader.attribute()
        if not isinstance(traits, DictionaryAttr):
            reader.error("expected a dictionary of indexing_maps and iterator_types", state.start)
        state.attributes |= traits.data

    def write_traits(self, printer: Printer) -> str:
        iterators = ArrayAttr([StringAttr(iterator.data) for iterator in self.iterator_types.data])
        return printer.dictionary(self.properties | {"iterator_types": iterators})

    @staticmethod
    def read_more(reader: Reader, state: State) -> None:
        """MLIR reads a list of types here and ignores all past the second."""
        while reader.accept(","):
            reader.type()

    def write_more(self, printer: Printer) -> str:
        return ""

    def normalize(self) -> None:
        drop_empty_fastmath(self)
        names = self.properties.get("iterator_types")
        known = {StringAttr(role): IteratorTypeAttr(role) for role in IteratorType}
        if names is not None and is_array_of(names, known.__contains__):
            self.properties["iterator_types"] = ArrayAttr(
                map(known.__getitem__, cast(ArrayAttr[StringAttr], names))
            )

    def check(self) -> None:
        require_same_element(self, self.lhs, self.rhs, "lhs and rhs")
        element = element_of(self.lhs.type)
        if is_integer(element) and not is_signless(element):
            raise self.error("only supports signless integer types")
        self._check_maps()
        self._check_iterators()
        if not kind_applies(self.kind.data, element_of(self.result.type)):
            raise self.error("unsupported contraction type")

    def _check_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        count = len(self.iterator_types)
        for index, (map, value) in enumerate(zip(self.indexing_maps.data, self.operands)):
            picked, rank = picked_dims(map), rank_of(value.type)
            for holds, wanted in (
                (map.data.num_symbols == 0, "have no symbols"),
                (map.data.num_dims == count, f"have {count} number of inputs"),
                (len(picked) == rank, f"have {rank} number of outputs"),
                (None not in picked and len(set(picked)) == rank, "be a projected permutation of its inputs"),
            ):
                if not holds:
                    raise self.error(f"expected indexing map {index} to {wanted}")

    def _check_iterators(self) -> None:
        lhs, rhs, acc = (dict(zip(axes, dims_of(v.type))) for axes, v in zip(self.axes, self.operands))
        roles = [iterator.data for iterator in self.iterator_types.data]
        if lhs.keys() | rhs.keys() != set(range(len(roles))):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        shared = sorted(lhs.keys() & rhs.keys())
        contracting = [axis for axis in shared if roles[axis] is IteratorType.REDUCTION]
        if not contracting:
            raise self.error("expected at least one contracting dimension pair")
        for axis in shared:
            if lhs[axis] != rhs[axis]:
                raise self.error(f"invalid {'contracting' if axis in contracting else 'batch'} dimension map")
        extents = rhs | lhs
        if len(extents) == len(contracting) and is_vector(self.result.type):
            raise self.error("invalid accumulator/result vector shape")
        if any(extents[axis] != dim or axis in contracting for axis, dim in acc.items()) or (
            not acc and len(extents) > len(contracting)
        ):
            raise self.error("invalid accumulator/result vector shape")
