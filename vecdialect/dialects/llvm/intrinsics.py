"""The multiply-add intrinsics, and calls to any other by name."""

from collections.abc import Mapping, Sequence
from itertools import islice

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, Pure

from vecdialect.definition.elementwise import SAME_TYPE, Elementwise
from vecdialect.definition.fields import (
    Like,
    operand,
    optional_prop,
    optional_result,
    prop,
    result,
    variadic_operand,
)
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I32_ARRAY, STRING, array_of
from vecdialect.definition.state import State
from vecdialect.definition.traits import Arithmetic, Call, Sum, UnorderedSum
from vecdialect.dialects.llvm.derived import DICTIONARIES, FASTMATH, NO_FASTMATH, WithFastMath
from vecdialect.dialects.llvm.types import COMPATIBLE, FLOATS
from vecdialect.ir.constants import i32_array, ints
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference

UNFUSED_MULTIPLY_ADD = "llvm.amdgcn.fmad.ftz"


class MultiplyAdd(Elementwise):
    format = "($a, $b, $c) attr-dict : (type($a), type($b), type($c)) -> type($res)"
    folds = False  # as in MLIR

    _SAME = Like("res", message=SAME_TYPE)
    a = operand(FLOATS, like=_SAME)
    b = operand(FLOATS, like=_SAME)
    c = operand(FLOATS, like=_SAME)
    fastmathFlags = prop(FASTMATH, default=NO_FASTMATH)
    res = result(FLOATS)

    def __init__(
        self, a: ValueLike, b: ValueLike, c: ValueLike, fastmath: stock.FastMathAttr | None = None
    ) -> None:
        super().__init__(a=a, b=b, c=c, fastmathFlags=fastmath, res=value_of(a).type)


class FMAOp(MultiplyAdd, stock.FMAOp):
    """`a * b + c`, rounded once."""

    name = "llvm.intr.fma"
    traits = traits_def(Pure(), Sum())


class FMulAddOp(MultiplyAdd):
    """`a * b + c`, rounded once or twice as the target prefers."""

    name = "llvm.intr.fmuladd"
    traits = traits_def(Pure(), UnorderedSum())


def _read_bundle(reader: Reader) -> tuple[Attribute, list[Reference], list[Attribute]]:
    """`"tag"(%a, %b : f32, i64)`."""
    tag = reader.optional_string()
    if tag is None:
        reader.expected("operand bundle tag")
    reader.expect("(")
    operands = reader.operands()
    types = reader.types() if operands and reader.accept(":") else []
    if len(types) != len(operands):
        reader.expected("one type for each operand of the bundle")
    reader.expect(")")
    return StringAttr(tag), operands, types


def _described(printer: Printer, values: Sequence[SSAValue], listed: ArrayAttr[DictionaryAttr] | None) -> str:
    none: list[Mapping[str, Attribute]] = [{}] * len(values)
    entries = none if listed is None else [each.data for each in listed]
    return ", ".join(printer.type_of(value) + printer.dictionary(own) for value, own in zip(values, entries))


class _CalleeEffects(MemoryEffect):
    """Nothing is known of an intrinsic, except of the one that multiply-add fusion emits."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance] | None:
        return set() if op.properties["intrin"] == StringAttr(UNFUSED_MULTIPLY_ADD) else None


class Calling(Op):
    """What a call of an intrinsic shares with that of a function."""

    shown_by_hand = ("op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs")
    traits = traits_def(Call())

    arguments = variadic_operand(COMPATIBLE)
    args = arguments
    op_bundle_operands = variadic_operand()
    op_bundle_sizes = prop(I32_ARRAY, default=i32_array(()))
    op_bundle_tags = optional_prop(array_of(STRING, "string array attribute"))
    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)
    res = optional_result(COMPATIBLE)
    ress, returned = res, res

    @property
    def passed(self) -> Sequence[SSAValue]:
        """What the callee gets."""
        return self.arguments

    @staticmethod
    def read_bundles(reader: Reader, state: State) -> None:
        if bundles := reader.bracketed("[]", lambda: _read_bundle(reader)) if reader.at("[") else []:
            state.properties["op_bundle_tags"] = ArrayAttr([tag for tag, _, _ in bundles])
            state.properties["op_bundle_sizes"] = i32_array(len(types) for _, _, types in bundles)
            state.operands["op_bundle_operands"] = [one for _, operands, _ in bundles for one in operands]
            state.types["op_bundle_operands"] = [type for _, _, types in bundles for type in types]

    def write_bundles(self, printer: Printer) -> str:
        operands, bundles = iter(self.op_bundle_operands), list[str]()
        for tag, size in zip(self.op_bundle_tags or (), ints(self.op_bundle_sizes)):
            values = list(islice(operands, size))
            listed = f"{printer.values(values)} : {printer.types_of(values)}" if values else ""
            bundles.append(f"{printer.attribute(tag)}({listed})")
        return f" [{', '.join(bundles)}]" if bundles else ""

    @staticmethod
    def read_signature(reader: Reader, state: State) -> None:
        def described() -> list[tuple[Attribute, dict[str, Attribute]]]:
            return reader.bracketed("()", lambda: (reader.type(), reader.optional_dictionary()))

        inputs = described()
        reader.expect("->")
        outputs = described() if reader.at("(") else [(reader.type(), dict[str, Attribute]())]
        for field, key, listed in (("arguments", "arg_attrs", inputs), ("res", "res_attrs", outputs)):
            state.types[field] = [type for type, _ in listed]
            if any(entries for _, entries in listed):
                state.properties[key] = ArrayAttr([DictionaryAttr(entries) for _, entries in listed])

    def write_signature(self, printer: Printer) -> str:
        inputs = _described(printer, self.passed, self.arg_attrs)
        outputs = _described(printer, self.results, self.res_attrs)
        return f"({inputs}) -> " + (outputs if self.results and self.res_attrs is None else f"({outputs})")

    def check(self) -> None:
        sizes, tags = ints(self.op_bundle_sizes), len(self.op_bundle_tags or ())
        if min(sizes, default=0) < 0 or sum(sizes) != len(self.op_bundle_operands):
            raise self.error("'op_bundle_sizes' must add up to the number of bundled operands")
        if tags != len(sizes):
            raise self.error(f"expected {len(sizes)} operand bundle tags, but actually got {tags}")
        for listed, values in ((self.arg_attrs, self.passed), (self.res_attrs, self.results)):
            if listed is not None and len(listed) != len(values):
                raise self.error("expects one dictionary of attributes for each argument or result")


class CallIntrinsicOp(WithFastMath, Calling, stock.CallIntrinsicOp):
    name = "llvm.call_intrinsic"
    format = "$intrin($arguments)custom<bundles> attr-dict : custom<signature>"
    traits = traits_def(_CalleeEffects(), Arithmetic(), Call())

    intrin = prop(STRING)

    def __init__(
        self,
        intrin: str,
        args: Sequence[ValueLike],
        result_type: Attribute | None = None,
        fastmath: stock.FastMathAttr | None = None,
    ) -> None:
        super().__init__(intrin=StringAttr(intrin), arguments=args, fastmathFlags=fastmath, res=result_type)

    def check(self) -> None:
        if not self.intrin.data.startswith("llvm."):
            raise self.error("intrinsic name must start with 'llvm.'")
        super().check()
