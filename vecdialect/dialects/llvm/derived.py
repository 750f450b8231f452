"""Most llvm ops compute what ops of arith, math or vector do, and many differ from each other in no more."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeVar, cast

from xdsl.dialects import llvm as stock
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import DictionaryAttr
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import prop
from vecdialect.definition.op import Op
from vecdialect.definition.properties import array_of, instance_of

OpT = TypeVar("OpT", bound=Op)

FASTMATH = instance_of(stock.FastMathAttr, "LLVM fastmath flags")
NO_FASTMATH = stock.FastMathAttr(None)
DICTIONARIES = array_of(instance_of(DictionaryAttr, "dictionary"), "Array of dictionary attributes")

_STOCK = {op.name: op for op in stock.LLVM.operations}


class Derived(Op):
    traits = traits_def(Pure())

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        """New ops on `operands` that do the same, or None if other dialects cannot say it."""
        raise NotImplementedError


class Twinned(Derived):
    """One op of another dialect does the same on the same operands, and has the same traits."""

    twin: ClassVar[type[Op]]

    def equivalent(self, operands: Sequence[SSAValue]) -> Op | None:
        twin = self.twin.from_parts(operands, self.result_types, {}, {})
        twin.properties |= {k: v for k, v in self.twin_properties().items() if k in twin.layout.keys}
        return twin

    def twin_properties(self) -> dict[str, Any]:
        return self.properties


class WithFastMath(Op):
    fastmathFlags = prop(FASTMATH, default=NO_FASTMATH)

    @property
    def fastmath(self) -> FastMathFlagsAttr:
        return FastMathFlagsAttr(self.fastmathFlags.data)


def row(name: str, base: type[OpT], **members: object) -> type[OpT]:
    """The class of the op `llvm.NAME`. It derives from xDSL's, if there is one."""
    name = f"llvm.{name}"
    title = "".join(word.title() for word in name.split(".")[1:] if word != "intr")
    bases = (base, _STOCK[name]) if name in _STOCK else (base,)
    metaclass = cast(Any, type(base))
    return metaclass(f"{title}Op", bases, {"name": name, "__module__": base.__module__, **members})


def twins(base: type[Twinned], table: Mapping[str, type[Op]]) -> dict[str, type[Op]]:
    """A class for each row of `table`, by its name. A module adds them to its globals."""
    rows = (row(name, base, twin=twin, traits=twin.traits) for name, twin in table.items())
    return {kind.__name__: kind for kind in rows}
