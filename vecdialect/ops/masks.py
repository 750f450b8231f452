"""Making masks, and running an op under one."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects import vector as stock
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect, ReturnLike

from vecdialect.definition.bodies import region_of
from vecdialect.definition.constraints import AN_INDEX, MASK, RANKED_MASK
from vecdialect.definition.fields import (
    operand,
    optional_operand,
    prop,
    region,
    result,
    variadic_operand,
    variadic_result,
)
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import I64_ARRAY, I64_LIST
from vecdialect.definition.state import State
from vecdialect.definition.traits import RunsOnce, moves
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.internals import link, ops_in
from vecdialect.ir.structure import Masking
from vecdialect.ir.types import dims_of, rank_of
from vecdialect.ops.common import PURE
from vecdialect.text.attribute_printer import printed, printed_results
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


class ConstantMaskOp(Op):
    """True in the box of the given sizes at the origin. A scalable dimension is all or nothing."""

    name = "vector.constant_mask"
    format = "$mask_dim_sizes attr-dict : type($result)"
    traits = PURE

    mask_dim_sizes = prop(I64_ARRAY)
    result = result(MASK)

    def __init__(self, sizes: Sequence[int], result_type: Attribute) -> None:
        super().__init__(mask_dim_sizes=i64_array(sizes), result=result_type)

    @property
    def sizes(self) -> tuple[int, ...]:
        return ints(self.mask_dim_sizes)

    def normalize(self) -> None:
        sizes = self.properties.get("mask_dim_sizes")
        if sizes is not None and I64_LIST.holds(sizes):  # until 2024
            self.properties["mask_dim_sizes"] = i64_array(ints(sizes))

    def check(self) -> None:
        sizes, dims = self.sizes, dims_of(self.result.type)
        if not dims:
            if len(sizes) != 1:
                raise self.error("array attr must have length 1 for 0-D vectors")
            if sizes[0] not in (0, 1):
                raise self.error("mask dim size must be either 0 or 1 for 0-D vectors")
            return
        if len(sizes) != len(dims):
            raise self.error("must specify array attr of size equal vector result rank")
        for size, (whole, scalable) in zip(sizes, dims):
            if not 0 <= size <= whole:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if scalable and size not in (0, whole):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(sizes) and not all(sizes):
            raise self.error(
                "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
            )


class CreateMaskOp(Op, stock.CreateMaskOp):
    """True where every index is below its operand. Operands are clamped to their dimension."""

    name = "vector.create_mask"
    format = "$mask_dim_sizes attr-dict : type($result)"
    traits = PURE

    mask_dim_sizes = variadic_operand(AN_INDEX)
    result = result(MASK)
    mask_vector = result

    def __init__(self, sizes: Sequence[ValueLike], result_type: Attribute) -> None:
        super().__init__(mask_dim_sizes=sizes, result=result_type)

    def check(self) -> None:
        rank, count = rank_of(self.result.type), len(self.mask_dim_sizes)
        if rank == 0 and count != 1:
            raise self.error("must specify exactly one operand for 0-D create_mask")
        if rank > 0 and count != rank:
            raise self.error("must specify an operand for each result vector dimension")


class MaskableOp(Op):
    """An op that `vector.mask` may hold."""

    supports_passthru: ClassVar[bool] = False

    def expected_mask_type(self) -> Attribute:
        raise NotImplementedError

    @property
    def masking_op(self) -> "MaskOp | None":
        """The `vector.mask` around this op. A rule that ignores it turns off lanes back on."""
        parent = self.parent_op()
        return parent if isinstance(parent, MaskOp) else None


class YieldOp(Op):
    """Ends the region of a `vector.mask`, and gives its results."""

    name = "vector.yield"
    format = "attr-dict(? $arguments : type($arguments)?)"
    traits = traits_def(Pure(), IsTerminator(), ReturnLike())

    arguments = variadic_operand()

    def __init__(self, *arguments: ValueLike) -> None:
        super().__init__(arguments=arguments)


class MaskOp(Op):
    """Runs one op on the lanes where `mask` is true. The other result lanes come from `passthru`."""

    name = "vector.mask"
    traits = traits_def(RecursiveMemoryEffect(), Masking(), moves("passthru"), RunsOnce())

    mask = operand(RANKED_MASK)
    passthru = optional_operand()
    res = variadic_result()
    body = region(single_block=True)

    def __init__(self, mask: ValueLike, masked: Operation, passthru: ValueLike | None = None) -> None:
        """`masked` moves into the region. For an empty one, give its `YieldOp`."""
        ops = [masked] if isinstance(masked, YieldOp) else [masked, YieldOp(*masked.results)]
        super().__init__(mask=mask, passthru=passthru, res=ops[-1].operand_types, body=region_of(ops))

    @property
    def masked(self) -> MaskableOp | None:
        first = self.body.block.first_op
        return first if isinstance(first, MaskableOp) else None

    @property
    def yielded(self) -> Sequence[SSAValue]:
        last = self.body.block.last_op
        return last.arguments if isinstance(last, YieldOp) else ()

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        state.operands["mask"] = [reader.operand()]
        if reader.accept(","):
            state.operands["passthru"] = [reader.operand()]
        body = reader.region()
        if (block := body.first_block) is None:
            body.add_block(block := Block())
        state.regions.append(body)
        if not isinstance(last := block.last_op, YieldOp):
            link(YieldOp(*(() if last is None else last.results)), block)
        state.attributes = reader.optional_dictionary()
        reader.expect(":")
        state.types["mask"] = [reader.type()]
        state.types["res"] = reader.result_types() if reader.accept("->") else []
        if "passthru" in state.operands and not state.types["res"]:
            reader.error("expects a result if passthru operand is provided", state.start)
        state.types["passthru"] = state.types["res"][: len(state.operands.get("passthru", ()))]

    def write(self, printer: Printer) -> str:
        inner = printer.bare_op(ops_in(self.body.block)[0])
        arrow = f" -> {printed_results(self.res.types, printer.aliases)}" if self.res else ""
        attributes = printer.dictionary(self.attributes)
        types = printer.type_of(self.mask) + arrow
        return f" {printer.values(self.operands)} {{ {inner} }}{attributes} : {types}"

    def check(self) -> None:
        *inner, last = ops_in(self.body.block)
        if self.body.block.args:
            raise self.error("region should have no arguments")
        if len(inner) > 1:
            raise self.error("expects only one operation to mask")
        if not isinstance(last, YieldOp):
            raise self.error("expects a terminator within the mask region")
        if len(last.arguments) != len(self.res):
            raise self.error("expects number of results to match mask region yielded values")
        if last.arguments.types != self.res.types:
            raise self.error("expects result type to match mask region yielded values")
        if inner:
            self._check_masked(inner[0], last)
        if self.passthru is not None:
            if len(self.res) != 1:
                raise self.error("expects result when passthru argument is provided")
            if self.passthru.type != self.res[0].type:
                raise self.error("expects passthru type to match result type")

    def _check_masked(self, masked: Operation, last: YieldOp) -> None:
        if not isinstance(masked, MaskableOp):
            raise self.error("expects a MaskableOpInterface within the mask region")
        if len(masked.results) != len(self.res):
            raise self.error("expects number of results to match maskable operation number of results")
        if tuple(masked.results) != tuple(last.arguments):
            raise self.error(
                "expects all the results from the MaskableOpInterface "
                "to match all the values returned by the terminator"
            )
        if self.mask.type != (wanted := masked.expected_mask_type()):
            raise self.error(f"expects a '{printed(wanted)}' mask for the maskable operation")
        if self.passthru is not None and not masked.supports_passthru:
            raise self.error("doesn't expect a passthru argument for this maskable operation")
