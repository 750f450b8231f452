"""Walks a module and calls the function that is registered for each op."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeVar

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.backend.llvm.types import CannotCompile, part_types
from vecdialect.backend.llvm.values import IntOrValue, Parts, Value, index, poison, struct, symbol, zero
from vecdialect.backend.llvm.writer import Label, Writer
from vecdialect.definition.op_table import OpTable, op_classes
from vecdialect.ir.diagnostics import LocatedError, Origin, origin_of
from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import operands_of, ops_in, successors_of
from vecdialect.ir.structure import Symbols, name_of, symbol_name

if TYPE_CHECKING:
    from vecdialect.backend.llvm.services import Service

Emit = Callable[["Emitter", Any], Sequence[Value] | None]
"""Writes the code of an op, and returns the parts of all its results."""

EmitT = TypeVar("EmitT", bound=Emit)

EMITTERS = OpTable[Emit](f"{__package__}.dialects")

# Each call from outside has a context of a few words, which every function takes as its first argument.
FAULT, HEAP, SCRATCH, STACK_LIMIT, RECORDS, SPARE_RECORDS, EXPOSED, CONTEXT_BYTES = range(0, 64, 8)


def new_context(w: Writer) -> Value:
    context = w.slot(CONTEXT_BYTES)
    w.store(zero(f"[{CONTEXT_BYTES // 8} x i64]"), context)
    return context


def register(kinds: Iterable[type[Operation]], emit: Emit) -> None:
    EMITTERS.add(kinds, emit)


def emits(function: EmitT) -> EmitT:
    """Register `function(e, op)` for the classes that `op` is annotated with."""
    register(op_classes(function, "op"), function)
    return function


def types_of_parts(types: Iterable[Attribute]) -> list[str]:
    return [part for type in types for part in part_types(type)]


@dataclass
class Unit:
    """An LLVM module, and what its code needs from Python at run time."""

    definitions: dict[str, str] = field(default_factory=dict[str, str])
    """The text of each function, global and declaration, by its symbol."""
    faults: list[tuple[str, Origin | None]] = field(default_factory=list[tuple[str, Origin | None]])
    """A call that fails leaves one more than an index into this list in its context."""
    services: list["Service"] = field(default_factory=list["Service"])
    frame_bytes: dict[str, int] = field(default_factory=dict[str, int])
    """The most stack that each function takes, by its symbol."""
    has_calls: bool = False
    has_mask_registers: bool = False
    is_linkable: bool = False
    """Whether the code is to run without Python."""
    threads: int = 1
    """The most that one parallel loop runs on."""
    traces_addresses: bool = False
    """Whether a pointer that is made from an integer must find its allocation."""
    symbols: Symbols = field(default_factory=Symbols)
    _names: dict[Operation, str] = field(default_factory=dict[Operation, str])

    def name_of(self, op: Operation) -> str:
        """The number keeps the user's names apart from each other's, from LLVM's and from the C library's."""
        if op not in self._names:
            self._names[op] = (
                f"f{len(self._names)}.{(symbol_name(op) or '').encode('unicode_escape').decode()}"
            )
        return self._names[op]

    def symbol_of(self, op: Operation) -> str:
        return symbol(self.name_of(op))

    def declare(self, type: str, name: str, *inputs: str) -> str:
        self.definitions.setdefault(name, f"declare {type} {name}({', '.join(inputs)}) nounwind")
        return name

    def call(self, w: Writer, type: str, name: str, *arguments: Value) -> Value:
        """Declare a function that is defined outside the module, and call it from `w`."""
        return w.call(type, self.declare(type, f"@{name}", *(each.type for each in arguments)), *arguments)

    def text(self) -> str:
        """The attributes `#0` of its functions depend on the platform, and are left undefined."""
        return "\n\n".join(self.definitions.values()) + "\n"


class Emitter(Writer):
    """Writes one function, and knows the parts of each MLIR value in it."""

    def __init__(self, unit: Unit, name: str, inputs: Iterable[str], outputs: Sequence[str]) -> None:
        super().__init__(name, ["ptr", *inputs], struct(outputs))
        self.unit, self.context = unit, self.arguments[0]
        self.op: Operation | None = None
        self.labels: dict[Block, Label] = {}
        self.frame: dict[Operation, int] = {}
        self.scratch_scopes: set[Operation] = set()
        self._parts: dict[SSAValue, Parts] = {}
        self._failure = self.label(["i64"])

    def finish(self, linkage: str = "") -> None:
        if self._failure.incoming:
            self.fail(*self.start(self._failure))
        self.unit.definitions[self.name] = self.render(linkage)
        self.unit.frame_bytes[self.name] = self.frame_bytes

    def outlined(self, name: str, inputs: Iterable[str]) -> Self:
        """For a function without results that runs a region of this one."""
        inner = type(self)(self.unit, name, inputs, [])
        inner.op, inner.frame, inner.scratch_scopes = self.op, self.frame, self.scratch_scopes
        return inner

    # Values.

    def parts(self, *values: SSAValue) -> Parts:
        return [part for value in values for part in self._parts[value]]

    def take(self, value: SSAValue) -> Parts:
        """Like `parts`, but forgets a value that has one use: a chain of inserts then holds one list."""
        return self._parts.pop(value) if value.has_one_use() else self.parts(value)

    def __getitem__(self, value: int | SSAValue) -> Value:
        """A value that has one part, or a static entry of a list of indices."""
        if isinstance(value, int):
            return index(value)
        parts = self._parts[value]
        if len(parts) != 1:
            raise CannotCompile("it takes scalars and vectors of one row only")
        return parts[0]

    def all(self, values: Iterable[int | SSAValue]) -> Parts:
        return [self[value] for value in values]

    def bind(self, values: Iterable[SSAValue], parts: Sequence[Value]) -> None:
        start = 0
        for value in values:
            end = start + len(part_types(value.type))
            self._parts[value], start = list(parts[start:end]), end
        assert start == len(parts)

    def borrow(self, value: SSAValue, parts: Parts) -> None:
        """Like `bind`, for a value that another function owns."""
        self._parts[value] = parts

    # Ops.

    def emit(self, op: Operation) -> None:
        outer, self.op = self.op, op
        try:
            types_of_parts(op.result_types)
            emit = EMITTERS.find(type(op))
            if emit is None:
                raise CannotCompile("it has no native form")
            self.bind(op.results, emit(self, op) or ())
        except CannotCompile as reason:
            raise cannot_compile(op, reason) from None
        self.op = outer

    def block(self, block: Block, arguments: Sequence[Value] = ()) -> Parts:
        """Write all but the block's terminator, and return the parts of its operands."""
        self.bind(block.args, arguments)
        *body, terminator = ops_in(block)
        for op in body:
            self.emit(op)
        return self.parts(*operands_of(terminator))

    def region(self, region: Region, arguments: Sequence[Value], leave: Callable[[Parts], None]) -> None:
        """Write blocks that may branch to each other. `leave` ends those that return or yield."""
        blocks = reachable_blocks(region)
        self.labels |= {block: self.label(types_of_parts(block.arg_types)) for block in blocks[1:]}
        for block in blocks:
            yielded = self.block(
                block, self.start(self.labels[block]) if block is not blocks[0] else arguments
            )
            terminator = block.last_op
            assert terminator is not None
            if successors_of(terminator) or EMITTERS.find(type(terminator)):
                self.emit(terminator)
            else:
                leave(yielded)

    # Faults.

    def fail(self, fault: Value) -> None:
        """The end of the function after a fault."""
        self.store(fault, self.advance(self.context, FAULT))
        self.do(f"ret {poison(self.output)}")

    def check(self, condition: Value, message: str) -> None:
        """Unless `condition` holds, end the outermost call with an error at the current op."""
        self.unit.faults.append((message, origin_of(self.op) if self.op else None))
        self.require(self.frozen(condition), self._failure, [index(len(self.unit.faults))])

    def check_equal(self, lhs: Value, rhs: IntOrValue, message: str) -> None:
        if lhs != index(rhs):
            self.check(self.compare("eq", lhs, rhs), message)

    def pass_on_fault(self, fault: Value) -> None:
        self.require(self.compare("eq", fault, 0), self._failure, [fault])

    def call_c(self, type: str, name: str, *arguments: Value) -> Value:
        """Call a function that is defined outside the module."""
        return self.unit.call(self, type, name, *arguments)


def cannot_compile(op: Operation, reason: object) -> LocatedError:
    return LocatedError(f"cannot compile '{name_of(op)}': {reason}", op)
