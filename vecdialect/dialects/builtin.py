"""The builtin ops."""

from collections.abc import Iterable

from xdsl.dialects import builtin as stock
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import optional_prop, region, variadic_operand, variadic_result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import ATTRIBUTE, STRING, SYMBOL_NAME
from vecdialect.definition.state import State
from vecdialect.text.reader import Reader


class ModuleOp(Op, stock.ModuleOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "builtin.module"
    format = "(? $sym_name?) attr-dict-with-keyword $body"
    default_dialect = "builtin"

    sym_name = optional_prop(SYMBOL_NAME)
    sym_visibility = optional_prop(STRING)
    dlti = optional_prop(ATTRIBUTE)  # since LLVM 24
    body = region(single_block=True)

    def __init__(self, ops: Iterable[Operation] | Region, name: str | None = None) -> None:
        body = ops if isinstance(ops, Region) else Region(Block(ops))
        super().__init__(body=body, sym_name=None if name is None else StringAttr(name))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        if state.regions[0].first_block is None:
            state.regions[0].add_block(Block())

    def check(self) -> None:
        if self.body.block.args:
            raise self.error("region should have no arguments")
        for name in self.attributes:
            if "." not in name:
                raise self.error(f"can only contain attributes with dialect-prefixed names, found: {name!r}")


class UnrealizedConversionCastOp(Op, stock.UnrealizedConversionCastOp):
    name = "builtin.unrealized_conversion_cast"
    format = "(? $inputs : type($inputs)?) to type($outputs) attr-dict"
    traits = traits_def(Pure())

    inputs = variadic_operand()
    outputs = variadic_result()

    def check(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
