"""Ops that make a new tensor."""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects import tensor as stock
from xdsl.dialects.builtin import TensorType, UnitAttr, i64
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure, RecursiveMemoryEffect

from vecdialect.definition import fields
from vecdialect.definition.bodies import Body, checked_terminator, region_of, yielded
from vecdialect.definition.constraints import AN_INDEX, TENSOR, TypeConstraint
from vecdialect.definition.fields import Like
from vecdialect.definition.mixed import join_mixed, split_mixed, write_mixed
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I64, I64_ARRAY, UNIT
from vecdialect.definition.shaped import (
    Named,
    check_dynamic_sizes,
    is_static,
    may_be_equal,
    plain_error,
    quoted,
)
from vecdialect.definition.slicing import Index, read_list
from vecdialect.definition.state import State
from vecdialect.definition.traits import moves
from vecdialect.dialects.tensor.types import tensor_like
from vecdialect.ir.constants import i64_array, int_attr, ints
from vecdialect.ir.layouts import plus
from vecdialect.ir.types import DYNAMIC, INDEX, element_of, is_index, is_tensor, lane_count, rank_of, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_STATIC = TypeConstraint[TensorType](
    "statically shaped tensor of any type values", lambda type: is_tensor(type) and is_static(type)
)
_ELEMENTS_MATCH = "failed to verify that operand types match result element type"


class EmptyOp(Op, stock.EmptyOp):
    name = "tensor.empty"
    format = "($dynamic_sizes) attr-dict : type($tensor)"
    traits = traits_def(Pure())

    dynamic_sizes = fields.variadic_operand(AN_INDEX)
    tensor = fields.result(TENSOR)

    def __init__(self, type: TensorType, dynamic_sizes: Sequence[ValueLike] = ()) -> None:
        super().__init__(tensor=type, dynamic_sizes=dynamic_sizes)

    def check(self) -> None:
        check_dynamic_sizes(self, self.dynamic_sizes, self.tensor.type)


class SplatOp(Named, stock.SplatOp):
    name = "tensor.splat"
    format = "$input(?[$dynamicSizes]?) attr-dict : type($result)"
    result_name = "splat"
    traits = traits_def(Pure(), moves("input"))

    input = fields.operand(
        like=Like("result", element_of, "failed to verify that operand type matches element type of result")
    )
    dynamicSizes = fields.variadic_operand(AN_INDEX)
    result = fields.result(TENSOR)

    def __init__(self, input: ValueLike, type: TensorType, dynamic_sizes: Sequence[ValueLike] = ()) -> None:
        super().__init__(input=input, result=type, dynamicSizes=dynamic_sizes)

    def check(self) -> None:
        check_dynamic_sizes(self, self.dynamicSizes, self.result.type)


class FromElementsOp(Named, stock.FromElementsOp):
    name = "tensor.from_elements"
    format = "$elements attr-dict : type($result)"
    result_name = "from_elements"
    traits = traits_def(Pure(), moves("elements"))

    elements = fields.variadic_operand(like=Like("result", element_of, _ELEMENTS_MATCH))
    result = fields.result(_STATIC)

    def __init__(self, elements: Sequence[ValueLike], type: TensorType | None = None) -> None:
        result = TensorType(value_of(elements[0]).type, [len(elements)]) if type is None else type
        super().__init__(elements=elements, result=result)

    def check(self) -> None:
        if len(self.elements) != lane_count(self.result.type):
            raise self.error(_ELEMENTS_MATCH)


class YieldOp(Op, stock.YieldOp):
    name = "tensor.yield"
    format = "$value attr-dict : type($value)"
    parents = ("tensor.generate", "tensor.pad")
    traits = traits_def(Pure())

    value = fields.operand()

    def __init__(self, value: ValueLike) -> None:
        super().__init__(value=value)


def _check_element_body(op: Op, body: Region, tensor: Attribute) -> None:
    """`body` takes a position in `tensor` and yields the element there."""
    checked_terminator(op, body, YieldOp.name)
    if len(body.block.args) != rank_of(tensor):
        raise plain_error(op, "must have one body argument per input dimension")
    if not all(is_index(argument.type) for argument in body.block.args):
        raise plain_error(op, "all body arguments must be index")
    if yielded(body)[0].type != element_of(tensor):
        raise op.error("body must be terminated with a `yield` operation of the tensor element type")


class GenerateOp(Named):
    name = "tensor.generate"
    format = "$dynamic_sizes $body attr-dict : type($result)"
    result_name = "generated"
    traits = traits_def(RecursiveMemoryEffect())

    dynamic_sizes = fields.variadic_operand(AN_INDEX)
    result = fields.result(TENSOR)
    body = fields.region(single_block=True)

    def __init__(
        self, type: TensorType, dynamic_sizes: Sequence[ValueLike] = (), body: Body | None = None
    ) -> None:
        region = region_of(body, [INDEX] * rank_of(type))
        super().__init__(result=type, dynamic_sizes=dynamic_sizes, body=region)

    def check(self) -> None:
        check_dynamic_sizes(self, self.dynamic_sizes, self.result.type)
        _check_element_body(self, self.body, self.result.type)


def padded_type(source: Attribute, low: Sequence[int], high: Sequence[int]) -> TensorType:
    return tensor_like(source, [reduce(plus, parts) for parts in zip(low, shape_of(source), high)])


class PadOp(Named, stock.PadOp):
    name = "tensor.pad"
    format = "$source custom<padding> $region attr-dict : type($source) to type($result)"
    shown_by_hand = ("nofold", "static_low", "static_high")
    result_name = "padded"
    traits = traits_def(Pure())

    source = fields.operand(TENSOR)
    low = fields.variadic_operand(AN_INDEX)
    high = fields.variadic_operand(AN_INDEX)
    static_low = fields.prop(I64_ARRAY)
    static_high = fields.prop(I64_ARRAY)
    nofold = fields.optional_prop(UNIT)
    result = fields.result(TENSOR)
    region = fields.region(single_block=True)

    def __init__(
        self,
        source: ValueLike,
        low: Sequence[Index],
        high: Sequence[Index],
        body: Body,
        type: TensorType | None = None,
        *,
        nofold: bool = False,
    ) -> None:
        (static_low, dynamic_low), (static_high, dynamic_high) = split_mixed(low), split_mixed(high)
        super().__init__(
            source=source,
            low=dynamic_low,
            high=dynamic_high,
            static_low=i64_array(static_low),
            static_high=i64_array(static_high),
            nofold=UnitAttr() if nofold else None,
            result=padded_type(value_of(source).type, static_low, static_high) if type is None else type,
            region=region_of(body, [INDEX] * len(low)),
        )

    def _sides(self) -> list[tuple[Sequence[int], Sequence[SSAValue]]]:
        return [(ints(self.static_low), self.low), (ints(self.static_high), self.high)]

    @property
    def padding(self) -> list[list[Index]]:
        """How many elements come before each dimension, and how many after."""
        return [join_mixed(static, values) for static, values in self._sides()]

    @staticmethod
    def read_padding(reader: Reader, state: State) -> None:
        if reader.accept_keyword("nofold"):
            state.properties["nofold"] = UnitAttr()
        for side in ("low", "high"):
            reader.expect_keyword(side)
            read_list(reader, state, side)

    def write_padding(self, printer: Printer) -> str:
        low, high = (write_mixed(printer, static, values) for static, values in self._sides())
        return f"{'' if self.nofold is None else 'nofold '}low{low} high{high}"

    def check(self) -> None:
        source, result = self.source.type, self.result.type
        for static, values in self._sides():
            if len(static) != rank_of(source) or static.count(DYNAMIC) != len(values):
                raise plain_error(self, f"failed to infer expectedType from sourceType {quoted(source)}")
        wanted = padded_type(source, ints(self.static_low), ints(self.static_high))
        sizes = zip(shape_of(wanted), shape_of(result))
        if rank_of(result) != rank_of(source) or any(size not in (given, DYNAMIC) for size, given in sizes):
            message = f"specified type {quoted(result)} does not match the inferred type {quoted(wanted)}"
            raise plain_error(self, message)
        _check_element_body(self, self.region, result)


def concatenated_type(dim: int, inputs: Sequence[Attribute]) -> TensorType:
    columns = list(zip(*map(shape_of, inputs)))
    # `DYNAMIC` is the smallest number, so a known size wins.
    shape = [reduce(plus, sizes) if index == dim else max(sizes) for index, sizes in enumerate(columns)]
    return tensor_like(inputs[0], shape)


class ConcatOp(Named, stock.ConcatOp):
    name = "tensor.concat"
    format = "dim($dim) $inputs attr-dict : functional-type($inputs, $result)"
    result_name = "concat"
    traits = traits_def(Pure(), moves("inputs"))

    dim = fields.prop(I64)
    inputs = fields.variadic_operand(TENSOR)
    result = fields.result(TENSOR)

    def __init__(self, dim: int, inputs: Sequence[ValueLike], type: TensorType | None = None) -> None:
        result = concatenated_type(dim, [value_of(input).type for input in inputs]) if type is None else type
        super().__init__(dim=int_attr(dim, i64), inputs=inputs, result=result)

    def check(self) -> None:
        dim, inputs, result = self.dim.value.data, self.operand_types, self.result.type
        if not inputs:
            raise self.error("requires at least one input")
        if any(rank_of(input) != rank_of(result) for input in inputs):
            raise self.error("rank of concatenated inputs must match result rank")
        if any(element_of(input) != element_of(result) for input in inputs):
            raise self.error("inputs and result element type must match")
        if not 0 <= dim < rank_of(result):
            raise self.error("concatenation dim must be less than the tensor rank")
        for index, sizes in enumerate(zip(*map(shape_of, inputs))):
            if index != dim and len(set(sizes) - {DYNAMIC}) > 1:
                raise self.error(
                    f"static concatenation size mismatch along non-concatenated dimension {index}"
                )
        wanted = concatenated_type(dim, inputs)
        if not may_be_equal(shape_of(wanted), shape_of(result)):
            raise self.error(f"result type {quoted(result)} does not match inferred shape {quoted(wanted)}")
