"""Reads and writes of a memref's elements."""

from collections.abc import Sequence

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import IsTerminator, MemoryReadEffect, MemoryWriteEffect, Pure

from vecdialect.definition import fields
from vecdialect.definition.bodies import Body, checked_terminator, region_of
from vecdialect.definition.constraints import AN_INDEX, MEMREF, TypeConstraint
from vecdialect.definition.fields import Like
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.prefetching import Prefetch, prefetch_hints
from vecdialect.definition.properties import BOOL, keyword_enum
from vecdialect.definition.shaped import quoted, shapes_may_be_equal
from vecdialect.definition.traits import Arithmetic, Copy, ElementAccess, moves
from vecdialect.dialects.memref.hints import Aligned, alignment_attr
from vecdialect.dialects.memref.types import ANY_MEMREF
from vecdialect.ir.constants import int_attr
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import children_of
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import element_of, is_float, is_memref, is_signless, rank_of

ATOMIC_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)

_NUMBER = TypeConstraint[Attribute](
    "signless integer or floating-point", lambda type: is_signless(type) or is_float(type)
)
_NUMBERS = TypeConstraint[MemRefType](
    "memref of signless integer or floating-point values",
    lambda type: is_memref(type) and _NUMBER.holds(element_of(type)),
)


def _element(complaint: str) -> Like:
    return Like("memref", element_of, f"failed to verify that {complaint}")


class LoadOp(Aligned, stock.LoadOp):
    name = "memref.load"
    format = "$memref[$indices]custom<hints> attr-dict : type($memref)"
    traits = traits_def(MemoryReadEffect(), moves("memref"), ElementAccess())

    memref = fields.operand(MEMREF)
    indices = fields.variadic_operand(AN_INDEX)
    nontemporal = fields.optional_prop(BOOL)
    res = fields.result(like=_element("result type matches element type of 'memref'"))

    def __init__(
        self, memref: ValueLike, indices: Sequence[ValueLike] = (), alignment: int | None = None
    ) -> None:
        super().__init__(memref=memref, indices=indices, alignment=alignment_attr(alignment))

    def check(self) -> None:
        if len(self.indices) != (rank := rank_of(self.memref.type)):
            raise self.error(
                f"incorrect number of indices for load, expected {rank} but got {len(self.indices)}"
            )


class StoreOp(Aligned, stock.StoreOp):
    name = "memref.store"
    format = "$value, $memref[$indices]custom<hints> attr-dict : type($memref)"
    traits = traits_def(MemoryWriteEffect(), moves("value", "memref"), ElementAccess())

    value = fields.operand(like=_element("type of 'value' matches element type of 'memref'"))
    memref = fields.operand(MEMREF)
    indices = fields.variadic_operand(AN_INDEX)
    nontemporal = fields.optional_prop(BOOL)

    def __init__(
        self,
        value: ValueLike,
        memref: ValueLike,
        indices: Sequence[ValueLike] = (),
        alignment: int | None = None,
    ) -> None:
        super().__init__(value=value, memref=memref, indices=indices, alignment=alignment_attr(alignment))

    def check(self) -> None:
        if len(self.indices) != rank_of(self.memref.type):
            raise self.error("store index operand count not equal to memref rank")


class CopyOp(Op, stock.CopyOp):
    name = "memref.copy"
    format = "$source, $destination attr-dict : type($source) to type($destination)"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect(), moves("source", "destination"), Copy())

    source = fields.operand(ANY_MEMREF)
    destination = fields.operand(ANY_MEMREF)

    def __init__(self, source: ValueLike, destination: ValueLike) -> None:
        super().__init__(source=source, destination=destination)

    def check(self) -> None:
        if element_of(self.source.type) != element_of(self.destination.type):
            raise self.error("requires the same element type for all operands")
        if not shapes_may_be_equal(self.source.type, self.destination.type):
            raise self.error("requires the same shape for all operands")


class PrefetchOp(Prefetch):
    name = "memref.prefetch"
    format = "$memref[$indices], $is_write, locality<$locality>, $is_data attr-dict : type($memref)"

    memref = fields.operand(MEMREF)
    indices = fields.variadic_operand(AN_INDEX)

    def __init__(
        self,
        memref: ValueLike,
        indices: Sequence[ValueLike],
        locality: int = 3,
        *,
        is_write: bool = False,
        is_data: bool = True,
    ) -> None:
        super().__init__(memref=memref, indices=indices, **prefetch_hints(locality, is_write, is_data))

    def check(self) -> None:
        if len(self.indices) != rank_of(self.memref.type):
            raise self.error("too few indices")


class AtomicRMWOp(Op, stock.AtomicRMWOp):
    name = "memref.atomic_rmw"
    format = "$kind $value, $memref[$indices] attr-dict : (type($value), type($memref)) -> type($result)"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect(), Arithmetic())

    kind = fields.prop(keyword_enum("allowed 64-bit signless integer cases", ATOMIC_KINDS))
    value = fields.operand(_NUMBER, like=_element("value type matches element type of memref"))
    memref = fields.operand(_NUMBERS)
    indices = fields.variadic_operand(AN_INDEX)
    result = fields.result(_NUMBER, like="value")

    def __init__(
        self, kind: str, value: ValueLike, memref: ValueLike, indices: Sequence[ValueLike] = ()
    ) -> None:
        number = int_attr(ATOMIC_KINDS.index(kind), i64)
        super().__init__(kind=number, value=value, memref=memref, indices=indices)

    @property
    def kind_name(self) -> str:
        return ATOMIC_KINDS[self.kind.value.data]

    def check(self) -> None:
        if len(self.indices) != rank_of(self.memref.type):
            raise self.error("expects the number of subscripts to be equal to memref rank")
        kind = self.kind_name
        if kind != "assign" and kind.endswith("f") != is_float(self.value.type):
            wanted = "a floating-point" if kind.endswith("f") else "an integer"
            raise self.error(f"with kind '{kind}' expects {wanted} type")


class GenericAtomicRMWOp(Op):
    name = "memref.generic_atomic_rmw"
    format = "$memref[$indices] : type($memref) $body attr-dict"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    memref = fields.operand(_NUMBERS)
    indices = fields.variadic_operand(AN_INDEX)
    result = fields.result(_NUMBER, like=_element("result type matches element type of memref"))
    body = fields.region(single_block=True)

    def __init__(self, memref: ValueLike, indices: Sequence[ValueLike], body: Body | None = None) -> None:
        region = region_of(body, [element_of(value_of(memref).type)])
        super().__init__(memref=memref, indices=indices, body=region)

    def check(self) -> None:
        checked_terminator(self, self.body, AtomicYieldOp.name)
        if len(self.body.block.args) != 1:
            raise self.error("expected single number of entry block arguments")
        if self.body.block.args[0].type != self.result.type:
            raise self.error("expected block argument of the same type result type")
        for op in children_of(self):
            if effects_of(op) is not Effect.NONE:
                wanted = "only operations with no side effects"
                raise LocatedError(f"body of '{self.name}' should contain {wanted}", op)


class AtomicYieldOp(Op):
    name = "memref.atomic_yield"
    format = "$value attr-dict : type($value)"
    parents = ("memref.generic_atomic_rmw",)
    traits = traits_def(Pure(), IsTerminator())

    value = fields.operand()

    def __init__(self, value: ValueLike) -> None:
        super().__init__(value=value)

    def check_in_context(self, symbols: Symbols) -> None:
        parent = self.parent_op()
        if isinstance(parent, GenericAtomicRMWOp) and parent.result.type != self.value.type:
            raise self.error(
                f"types mismatch between yield op: {quoted(self.value.type)} "
                f"and its parent: {quoted(parent.result.type)}"
            )
