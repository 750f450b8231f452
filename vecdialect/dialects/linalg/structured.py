"""What every structured op shares: a nest of loops over its operands, with a scalar body."""

from collections.abc import Sequence

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorTypeAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.irdl import traits_def
from xdsl.traits import (
    EffectInstance,
    IsTerminator,
    MemoryEffect,
    MemoryEffectKind,
    Pure,
    RecursiveMemoryEffect,
)

from vecdialect.definition import fields
from vecdialect.definition.bodies import checked_terminator
from vecdialect.definition.constraints import TENSOR, TypeConstraint
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.shaped import is_ranked, quoted
from vecdialect.definition.state import State
from vecdialect.definition.traits import UnorderedSum
from vecdialect.ir.constants import array_attr
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, is_tensor, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Axes = Sequence[Sequence[int]]
"""For each operand, the loop that runs along each of its dimensions."""

_SHAPED = TypeConstraint[Attribute]("shaped of any type values", is_ranked)


def maps_of(axes: Axes, loops: int) -> ArrayAttr[AffineMapAttr]:
    return array_attr(AffineMapAttr(AffineMap(loops, 0, tuple(map(AffineDimExpr, dims)))) for dims in axes)


def scalar_of(type: Attribute) -> Attribute:
    """What the body receives for an operand of `type`. A vector is one value, not a shape to loop over."""
    return element_of(type) if is_ranked(type) else type


def loop_shape(type: Attribute) -> Sequence[int]:
    return shape_of(type) if is_ranked(type) else ()


def tensor_types(outputs: Sequence[ValueLike]) -> list[Attribute]:
    return [type for output in outputs if is_tensor(type := value_of(output).type)]


class _OnMemrefs(MemoryEffect):
    """Tensors are values, so only memref operands are read and written."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        assert isinstance(op, Structured)
        accesses = ((MemoryEffectKind.READ, op.operands), (MemoryEffectKind.WRITE, op.outputs))
        return {EffectInstance(kind) for kind, values in accesses for v in values if is_memref(v.type)}


STRUCTURED_TRAITS = (_OnMemrefs(), RecursiveMemoryEffect(), UnorderedSum())


class Structured(Op, LinalgStructuredOperation):
    """At each point of its loops, `body` takes an element of each operand and gives one for each output."""

    traits = traits_def(*STRUCTURED_TRAITS)

    res = fields.variadic_result(TENSOR)
    body = fields.region(single_block=True)

    @property
    def maps(self) -> list[AffineMap]:
        """For each operand, from the loops' indices to the element."""
        return [map.data for map in self.get_indexing_maps()]

    @property
    def axes(self) -> Axes | None:
        """The maps as lists of loops, or None if some index is not simply a loop's."""
        picked = [[e.position for e in map.results if isinstance(e, AffineDimExpr)] for map in self.maps]
        plain = all(len(dims) == len(map.results) for dims, map in zip(picked, self.maps))
        return picked if plain else None

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        """A loop that no dimension of the output follows is a reduction."""
        output = self.maps[-1]
        kinds = IteratorTypeAttr.reduction(), IteratorTypeAttr.parallel()
        return array_attr(kinds[AffineDimExpr(loop) in output.results] for loop in range(output.num_dims))

    @staticmethod
    def read_operands(reader: Reader, state: State) -> None:
        for keyword, name in (("ins", "inputs"), ("outs", "outputs")):
            state.types[name] = ()
            if reader.accept_keyword(keyword):
                reader.expect("(")
                state.operands[name] = reader.operands()
                reader.expect(":")
                state.types[name] = reader.types()
                reader.expect(")")

    def write_operands(self, printer: Printer) -> str:
        def group(keyword: str, values: Sequence[SSAValue]) -> str:
            return f" {keyword}({printer.values(values)} : {printer.types_of(values)})" if values else ""

        return group("ins", self.inputs) + group("outs", self.outputs)

    def check(self) -> None:
        if any(map(is_tensor, self.operand_types)) and any(map(is_memref, self.operand_types)):
            raise self.error("expected to have pure tensor or buffer semantics")
        if list(self.result_types) != (wanted := tensor_types(self.outputs)):
            if len(wanted) == len(self.res):
                raise self.error("expected each result to have the type of its output tensor")
            counts = f"({len(self.res)}) to be equal to the number of output tensors ({len(wanted)})"
            raise self.error(f"expected the number of tensor results {counts}")
        self._check_maps()
        self._check_sizes()
        self._check_body()

    def _check_maps(self) -> None:
        maps, loops = self.maps, len(self.get_iterator_types())
        if len(maps) != len(self.operands):
            raise self.error(
                f"expected the number of indexing_map ({len(maps)}) to be equal to "
                f"the number of input/output operands ({len(self.operands)})"
            )
        for index, (map, type) in enumerate(zip(maps, self.operand_types)):
            if map.num_symbols:
                raise self.error(f"unexpected symbols in indexing_map #{index}")
            if map.num_dims != loops:
                raise self.error(
                    f"expected indexing_map #{index} to have {loops} dim(s) to match the number of loops"
                )
            if len(map.results) != (rank := len(loop_shape(type))):
                raise self.error(
                    f"expected operand #{index} rank ({rank}) to match the result rank of "
                    f"indexing_map ({len(map.results)})"
                )

    def _check_sizes(self) -> None:
        """Each loop takes its trip count from the dimensions that it runs along, and these must agree."""
        trips: dict[int, int] = {}
        for index, (map, type) in enumerate(zip(self.maps, self.operand_types)):
            for dim, (expr, size) in enumerate(zip(map.results, loop_shape(type))):
                if not isinstance(expr, AffineDimExpr):
                    continue
                known = trips.get(expr.position, DYNAMIC)
                if DYNAMIC not in (known, size) and known != size:
                    raise self.error(
                        f"inferred input/output operand #{index} has shape's dimension #{dim} "
                        f"to be {known}, but found {size}"
                    )
                trips[expr.position] = max(known, size)
        if len(trips) != len(self.get_iterator_types()):
            raise self.error("invalid indexing maps are non-invertible")

    def _check_body(self) -> None:
        last, arguments = checked_terminator(self, self.body, YieldOp.name), self.body.block.args
        if len(arguments) != len(self.operands):
            raise self.error(
                "expected as many non-induction variable region arguments "
                "as the number of input/output operands"
            )
        for index, (argument, type) in enumerate(zip(arguments, self.operand_types)):
            if argument.type != scalar_of(type):
                raise self.error(
                    f"expected type of bb argument #{index} ({quoted(argument.type)}) to match element or "
                    f"self type of the corresponding operand ({quoted(scalar_of(type))})"
                )
        if list(last.operand_types) != [element_of(output.type) for output in self.outputs]:
            raise self.error("expected the body to yield one element for each output")


class Variadic(Structured):
    """A structured op whose property says where the inputs end."""

    inputs = fields.variadic_operand()
    outputs = fields.variadic_operand(_SHAPED)


class YieldOp(Op, stock.YieldOp):
    name = "linalg.yield"
    format = "custom<values>"
    traits = traits_def(Pure(), IsTerminator())

    arguments = fields.variadic_operand()

    def __init__(self, *values: ValueLike) -> None:
        super().__init__(arguments=values)

    @staticmethod
    def read_values(reader: Reader, state: State) -> None:
        state.operands["arguments"] = reader.operands()
        state.attributes = reader.optional_dictionary()
        if state.operands["arguments"]:
            reader.expect(":")
            state.types["arguments"] = reader.types()

    def write_values(self, printer: Printer) -> str:
        values, attributes = self.arguments, printer.dictionary(self.attributes)
        return f" {printer.values(values)}{attributes} : {printer.types_of(values)}" if values else attributes
