"""What every structured op shares: a nest of loops over its operands, with a scalar body."""

from collections.abc import Sequence
from functools import lru_cache

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, i64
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
from vecdialect.definition.constraints import AN_INDEX, TENSOR
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I64
from vecdialect.definition.shaped import is_ranked, quoted
from vecdialect.definition.state import State
from vecdialect.definition.traits import Rational, Sum, UnorderedSum
from vecdialect.dialects.linalg.attributes import RANKED
from vecdialect.ir.affine import evaluate
from vecdialect.ir.constants import array_attr, int_attr
from vecdialect.ir.internals import operands_of, ops_in, walk
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, is_tensor, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Axes = Sequence[Sequence[int]]
"""For each operand, the loop that runs along each of its dimensions."""


def maps_of(axes: Axes, loops: int) -> ArrayAttr[AffineMapAttr]:
    return array_attr(_picking(tuple(dims), loops) for dims in axes)


@lru_cache(maxsize=256)
def _picking(dims: tuple[int, ...], loops: int) -> AffineMapAttr:
    return AffineMapAttr(AffineMap(loops, 0, tuple(map(AffineDimExpr, dims))))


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
        assert isinstance(op, DestinationStyle)
        accesses = ((MemoryEffectKind.READ, op.operands), (MemoryEffectKind.WRITE, op.outputs))
        return {EffectInstance(kind) for kind, values in accesses for v in values if is_memref(v.type)}


EFFECTS = (_OnMemrefs(), RecursiveMemoryEffect())


class SumIfAccumulating(UnorderedSum):
    """It holds where a reduction loop carries a value through an op of the body that rounds."""

    def applies_to(self, op: Operation) -> bool:
        assert isinstance(op, Structured)
        carried = set[SSAValue](op.body.block.args[len(op.inputs) :] if any(op.reduces()) else ())
        for inner in walk(op):
            if not carried.isdisjoint(operands_of(inner)):
                if trait_of(type(inner), Sum) or trait_of(type(inner), Rational):
                    return True
                carried.update(inner.results)
        return False


class DestinationStyle(Op):
    """It writes each output that is a memref, and has a result for each that is a tensor."""

    traits = traits_def(*EFFECTS)
    outputs: Sequence[SSAValue]

    def check(self) -> None:
        if list(self.result_types) != (wanted := tensor_types(self.outputs)):
            if len(wanted) == len(self.results):
                raise self.error("expected each result to have the type of its output tensor")
            counts = f"({len(self.results)}) to be equal to the number of output tensors ({len(wanted)})"
            raise self.error(f"expected the number of tensor results {counts}")


class Structured(DestinationStyle, LinalgStructuredOperation):
    """At each point of its loops, `body` takes an element of each operand and gives one for each output."""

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

    @property
    def only_moves(self) -> bool:
        """Whether the body does nothing but yield the element of the first input."""
        first, *others = ops_in(self.body.block)
        return not others and operands_of(first) == self.body.block.args[:1]

    def reduces(self) -> list[bool]:
        """For each loop, whether it is a reduction: one that no dimension of the output follows."""
        output = self.maps[-1]
        return [AffineDimExpr(loop) not in output.results for loop in range(output.num_dims)]

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        kinds = IteratorTypeAttr.parallel(), IteratorTypeAttr.reduction()
        return array_attr(kinds[reduces] for reduces in self.reduces())

    def trip_counts(self) -> dict[int, int]:
        """For each loop, the size of the first dimension that simply follows it. It may be `DYNAMIC`."""
        counts: dict[int, int] = {}
        for map, type in zip(self.maps, self.operand_types):
            for expr, size in zip(map.results, loop_shape(type)):
                if isinstance(expr, AffineDimExpr):
                    counts.setdefault(expr.position, size)
        return counts

    @staticmethod
    def read_operands(reader: Reader, state: State) -> None:
        """`ins(...) outs(...)`, and any properties and attributes before them."""
        if reader.accept("<"):
            state.attributes |= reader.dictionary()
            reader.expect(">")
        state.attributes |= reader.optional_dictionary()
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
        super().check()
        self._check_maps()
        self._check_sizes()
        self._check_body()

    def _check_maps(self) -> None:
        if len(maps := self.maps) != len(self.operands):
            raise self.error(
                f"expected the number of indexing_map ({len(maps)}) to be equal to "
                f"the number of input/output operands ({len(self.operands)})"
            )
        loops = len(self.reduces())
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
        """As in MLIR, only if all trip counts are static, and only at the loops' first and last points."""
        counts = self.trip_counts()
        if len(counts) != len(self.reduces()):
            raise self.error("invalid indexing maps are non-invertible")
        if DYNAMIC in counts.values():
            return
        ends = [0] * len(counts), [counts[loop] - 1 for loop in sorted(counts)]
        for index, (map, type) in enumerate(zip(self.maps, self.operand_types)):
            for dim, (expr, size) in enumerate(zip(map.results, loop_shape(type))):
                if size in (0, DYNAMIC):
                    continue
                try:
                    low, high = sorted(evaluate(expr, point) for point in ends)
                except ZeroDivisionError:
                    raise self.error(f"indexing_map #{index} divides by zero") from None
                if low < 0:
                    raise self.error(f"unexpected result less than 0 at expression #{dim} in {map}")
                exact = isinstance(expr, AffineDimExpr)
                if high >= size or (exact and high + 1 != size):
                    raise self.error(
                        f"inferred input/output operand #{index} has shape's dimension #{dim} to be "
                        f"{'' if exact else 'greater than or equal to '}{high + 1}, but found {size}"
                    )

    def check_equal_sizes(self) -> None:
        """For ops with plain maps that do not take a dynamic size for a static one."""
        counts = self.trip_counts()
        for index, (loops, type) in enumerate(zip(self.axes or (), self.operand_types)):
            if list(shape_of(type)) != [counts[loop] for loop in loops]:
                raise self.error(f"expected the sizes of operand #{index} to match those of the others")

    def _check_body(self) -> None:
        block = self.body.first_block
        last = None if block is None else block.last_op
        # A pass of xDSL's may leave a terminator of its own dialects in a body that it does not move.
        if last is None or isinstance(last, Op) or structure_of(last.__class__).opaque:
            last = checked_terminator(self, self.body, YieldOp.name)
        arguments = self.body.block.args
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
        loops = len(self.reduces())
        for op in ops_in(self.body.block):
            if isinstance(op, IndexOp) and not 0 <= (dim := op.dim.value.data) < loops:
                raise op.error(
                    f"expected dim ({dim}) to be lower than the number of loops ({loops}) "
                    "of the enclosing LinalgOp"
                )


class Variadic(Structured):
    """A structured op whose property says where the inputs end."""

    inputs = fields.variadic_operand()
    outputs = fields.variadic_operand(RANKED)


class _InBody(Op):
    parents = ("linalg.generic",)  # or any op that stands for one

    def check_parent(self) -> None:
        # xDSL's passes move bodies into ops of their own.
        if isinstance(parent := self.parent_op(), Op) and not isinstance(parent, Structured):
            raise self.error("expected parent op with LinalgOp interface")


class YieldOp(_InBody, stock.YieldOp):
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


class IndexOp(_InBody, stock.IndexOp):
    """The index of loop `dim` of the structured op around this one."""

    name = "linalg.index"
    format = "$dim attr-dict : type($result)"
    traits = traits_def(Pure())

    dim = fields.prop(I64)
    result = fields.result(AN_INDEX)

    def __init__(self, dim: int) -> None:
        super().__init__(dim=int_attr(dim, i64))
