# pyright: reportPrivateUsage=false
"""The one module that touches the private fields of xDSL's classes.

xDSL's public constructors and iterators check and wrap at every step, which costs ten times the work
itself. These functions leave the IR in the state that the public ones would, but that an op's
operands are a plain tuple: `SSAValues` is indexed by a Python function.
"""

import sys
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xdsl.context import Context
from xdsl.dialect_interfaces import DialectInterface
from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    Dialect,
    Operation,
    OpOperands,
    OpResult,
    Region,
    SSAValue,
    SSAValues,
    Use,
)
from xdsl.parser import Parser, ParserState
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken

OpT = TypeVar("OpT", bound=Operation)

# These are made without their constructors, so a field that xDSL adds matters as one that it drops.
_ALL_FIELDS = {
    Operation: """name _operands _operand_uses results _successors _successor_uses properties attributes
        location regions parent _next_op _prev_op traits""",
    OpResult: "_name first_use _type op index",
    Use: "_operation _index _prev_use _next_use",
    Block: "_name first_use _args _first_op _last_op _next_block _prev_block parent",
    Region: "_first_block _last_block parent",
}
_USED_MEMBERS = {
    OpOperands: "_op",
    Dialect: "_interfaces",
    Context: "_registered_dialects _loaded_dialects _loaded_ops _loaded_attrs _loaded_types",
    MLIRLexer: "_lex_string_literal",
    Parser: "_parser_state _resume_from _parse_optional_operand_without_type",
    Printer: "_indent",
}


def check_xdsl_layout() -> None:
    """Refuse an xDSL whose classes differ from those that this module was written for."""
    changed: list[str] = []
    for kind, names in (_ALL_FIELDS | _USED_MEMBERS).items():
        wanted, found = set(names.split()), set[str](getattr(kind, "__dataclass_fields__", ()))
        odd = wanted ^ found if kind in _ALL_FIELDS else {n for n in wanted - found if not hasattr(kind, n)}
        changed += [f"{kind.__name__}.{name}" for name in sorted(odd)]
    if changed:
        raise ImportError(
            f"vecdialect cannot use this xDSL, whose private layout has changed: {', '.join(changed)}. "
            "Install the version that vecdialect requires; `pip check` names it."
        )


check_xdsl_layout()

operands_of: Callable[[Operation], tuple[SSAValue, ...]] = attrgetter("_operands")
successors_of: Callable[[Operation], tuple[Block, ...]] = attrgetter("_successors")
previous_op: Callable[[Operation], Operation | None] = attrgetter("_prev_op")
results_of: Callable[[Operation], tuple[OpResult, ...]] = attrgetter("results")
type_of: Callable[[SSAValue], Attribute] = attrgetter("_type")

_allocate = object.__new__
_item = tuple[SSAValue, ...].__getitem__
_UNKNOWN = UnknownLoc()
_NO_VALUES = SSAValues[OpResult]()


def initialize(
    op: OpT,
    operands: Sequence[SSAValue],
    result_types: Sequence[Attribute],
    properties: dict[str, Attribute],
    attributes: dict[str, Attribute],
) -> OpT:
    """Fill in a blank op, which takes over the two dictionaries. Its class must supply `location`."""
    uses: list[Use] = []
    for value in operands:
        use = _allocate(Use)
        use._operation = op
        use._index = len(uses)
        use._prev_use = None
        use._next_use = following = value.first_use
        value.first_use = use
        if following is not None:
            following._prev_use = use
        uses.append(use)
    results: list[OpResult] = []
    for type in result_types:
        result = _allocate(OpResult)
        result.first_use = None
        result._type = type
        result.op = op
        result.index = len(results)
        results.append(result)
    op._operands = tuple(operands)  # pyright: ignore[reportAttributeAccessIssue]
    op._operand_uses = tuple(uses)
    op.results = SSAValues(results) if results else _NO_VALUES
    op.properties = properties
    op.attributes = attributes
    return op


def operand_getter(index: int) -> Callable[[Operation], SSAValue]:
    return lambda op: op._operands[index]


def result_getter(index: int) -> Callable[[Operation], SSAValue]:
    return (lambda op: _item(op.results, index)) if index else first_result


def first_result(op: Operation) -> SSAValue:
    for result in op.results:  # the quickest way into a subclass of tuple
        return result
    raise IndexError(f"'{op.name}' has no result")


def defining_op(value: SSAValue | None) -> Operation | None:
    return value.op if type(value) is OpResult else None


def users_of(value: SSAValue) -> list[Operation]:
    """The op of each use, the latest use first."""
    users: list[Operation] = []
    use = value.first_use
    while use is not None:
        users.append(use._operation)
        use = use._next_use
    return users


def parent_of(op: Operation) -> Operation | None:
    block = op.parent
    region = None if block is None else block.parent
    return None if region is None else region.parent


def is_wide(op: Operation) -> bool:
    return len(op._operand_uses) > MANY_OPERANDS or len(op.results) > MANY_OPERANDS


def is_unused(op: Operation) -> bool:
    for result in op.results:  # noqa: SIM110 (a generator would double the time)
        if result.first_use is not None:
            return False
    return True


def ops_in(block: Block) -> list[Operation]:
    ops: list[Operation] = []
    op = block._first_op
    while op is not None:
        ops.append(op)
        op = op._next_op
    return ops


def blocks_in(region: Region) -> list[Block]:
    blocks: list[Block] = []
    block = region._first_block
    while block is not None:
        blocks.append(block)
        block = block._next_block
    return blocks


def children_of(op: Operation) -> list[Operation]:
    """The ops directly inside `op`'s regions."""
    return [child for region in op.regions for block in blocks_in(region) for child in ops_in(block)]


def children_backwards(op: Operation) -> Iterator[Operation]:
    """Like `children_of`, but each block from its end, and only as far as the caller goes."""
    for region in op.regions:
        for block in blocks_in(region):
            child = block._last_op
            while child is not None:
                yield child
                child = child._prev_op


def walk(root: Operation) -> Iterator[Operation]:
    """`root` and every op inside it, in the order of the text, at the same cost whatever the depth."""
    pending = [root]
    while pending:
        op = pending.pop()
        yield op
        if op.regions:
            pending += reversed(children_of(op))


def add_arguments(block: Block, types: Sequence[Attribute]) -> tuple[BlockArgument, ...]:
    """Give a block that has no arguments these ones, in linear time."""
    block._args = tuple([BlockArgument(type, block, index, _UNKNOWN) for index, type in enumerate(types)])
    return block._args


def new_block() -> Block:
    block = _allocate(Block)
    block._args = ()
    block._first_op = block._last_op = None
    return block


def region_with(blocks: Sequence[Block]) -> Region:
    """A new region that holds `blocks`, which are in none."""
    region, previous = _allocate(Region), None
    for block in blocks:
        block.parent, block._prev_block = region, previous
        if previous is not None:
            previous._next_block = block
        previous = block
    region._first_block, region._last_block = blocks[0] if blocks else None, previous
    return region


def erase_arguments(block: Block, dead: Collection[SSAValue]) -> None:
    """Drop those of the block's arguments that are in `dead`, which nothing uses, in linear time."""
    block._args = tuple(argument for argument in block._args if argument not in dead)
    for index, argument in enumerate(block._args):
        argument.index = index


def link(op: Operation, block: Block, before: Operation | None = None) -> None:
    """Move `op` into `block`, ahead of `before` or else at the end."""
    if op.parent is not None:  # under xDSL's `ImplicitBuilder`, even a new op is in a block
        unlink(op)
    previous = block._last_op if before is None else before._prev_op
    op.parent, op._prev_op, op._next_op = block, previous, before
    if previous is None:
        block._first_op = op
    else:
        previous._next_op = op
    if before is None:
        block._last_op = op
    else:
        before._prev_op = op


def unlink(op: Operation) -> None:
    """Take `op` out of its block, if it is in one. It keeps its operands."""
    block, previous, following = op.parent, op._prev_op, op._next_op
    if block is None:
        return
    if previous is None:
        block._first_op = following
    else:
        previous._next_op = following
    if following is None:
        block._last_op = previous
    else:
        following._prev_op = previous
    op.parent = op._prev_op = op._next_op = None


def discard(op: Operation) -> None:
    """Unlink `op` and drop the uses that it holds. The ops inside it are the caller's to discard."""
    unlink(op)
    for value, use in zip(op._operands, op._operand_uses):
        value.remove_use(use)
    op._operand_uses = ()
    if op._successors:
        op.successors = ()


class _EditedOperands:
    """Makes the tuple of operands anew when it is next read, so that many edits cost one copy."""

    def __get__(self, op: Operation | None, owner: type) -> Any:
        if op is None:
            return self
        _store_operands(op, vars(op).pop("_edited_operands", []))
        return op._operands


def _edited_operands(op: Operation) -> list[SSAValue]:
    fields, kind = vars(op), cast(Any, type(op))
    if "_operands" in fields:
        if type(kind._operands) is not _EditedOperands:
            kind._operands = _EditedOperands()  # in place of xDSL's default, which it gives as well
        fields["_edited_operands"] = list(fields.pop("_operands"))
    return fields["_edited_operands"]


def _store_operands(op: Operation, operands: list[SSAValue]) -> None:
    is_ours = type.__instancecheck__(WithPlainOperands, op)  # `isinstance` would ask `ABCMeta`
    op._operands = cast(Any, tuple(operands)) if is_ours else SSAValues(operands)


class _OperandView(OpOperands):
    def __getitem__(self, idx: int | slice) -> Any:
        """A slice has the class that it has on xDSL's own ops."""
        return SSAValues(self._op._operands[idx]) if isinstance(idx, slice) else self._op._operands[idx]


class WithPlainOperands(Operation):
    """A base for ops whose operands are a plain tuple."""

    if not TYPE_CHECKING:
        operands = property(_OperandView, Operation.operands.fset)
        # CPython does not specialize the reads of a field whose default, like xDSL's, is of a Python class.
        _operands = results = ()


MANY_OPERANDS = 64
"""With more, what costs an op's size is not done for each of its operands or users."""


def replace_uses(old: SSAValue, new: SSAValue) -> None:
    """Make every user of `old` use `new`."""
    if old is new:
        return
    use = old.first_use
    old.first_use = None
    while use is not None:
        following, user, index = use._next_use, use._operation, use._index
        if len(user._operand_uses) > MANY_OPERANDS:
            _edited_operands(user)[index] = new
        else:
            operands = list(user._operands)
            operands[index] = new
            _store_operands(user, operands)
        new.add_use(use)
        use = following


def set_type(value: SSAValue, type: Attribute) -> None:
    value._type = type


def interfaces_of(dialect: Dialect) -> list[DialectInterface]:
    return list(dialect._interfaces)


def override_dialect(context: Context, name: str, load: Callable[[], Dialect]) -> None:
    """Make `load` the source of dialect `name`, whether or not the context has loaded another."""
    context._registered_dialects[name] = load
    if (previous := context._loaded_dialects.pop(name, None)) is not None:
        for op in previous.operations:
            context._loaded_ops.pop(op.name, None)
        for attribute in previous.attributes:
            context._loaded_attrs.pop(attribute.name, None)
            context._loaded_types.pop(attribute.name, None)
        context.load_registered_dialect(name)


LLVM_BACKEND = "xdsl.backend.llvm.convert_op"

_TABLES_BY_CLASS = {
    "xdsl.transforms.varith_transformations": "ARITH_TO_VARITH_TYPE_MAP",
    "xdsl.backend.x86.lowering.convert_arith_to_x86": "X86_OP_BY_ARITH_BINARY_OP",
    LLVM_BACKEND: """_BINARY_OP_MAP _CAST_OP_NAMES _UNARY_INTRINSIC_MAP _BINARY_INTRINSIC_MAP
        _VECTOR_REDUCE_INTRINSIC_MAP""",
}


def tables_by_exact_class() -> list[dict[type[Operation], object]]:
    """Where xDSL's passes and interpreter look up `type(op)`, and so miss a subclass.

    Only those that are already imported count: to import the others would slow every start-up.
    """
    listed = ((module, name) for module, names in _TABLES_BY_CLASS.items() for name in names.split())
    tables = [getattr(sys.modules.get(module), name, {}) for module, name in listed]
    if (interpreter := sys.modules.get("xdsl.interpreter")) is not None:
        for functions in interpreter.InterpreterFunctions.__subclasses__():
            tables += [getattr(functions, name, {}) for name in ("__impl_dict", "__callable_impl_dict")]
    return tables


# The parser and the printer, for the xDSL bridge.


def resume_parser(parser: Parser, position: int) -> None:
    parser._resume_from(position)


def indentation_of(printer: Printer) -> int:
    """In spaces."""
    return printer._indent * printer.indent_num_spaces


class GuardedLexer(MLIRLexer):
    """xDSL's lexer, less the exponential time that it spends on a missing closing quote."""

    @abstractmethod
    def is_whole_string(self, start: int) -> bool: ...

    def _lex_string_literal(self, start_pos: int) -> MLIRToken:
        if not self.is_whole_string(start_pos):
            raise ParseError(Span(start_pos, start_pos + 1, self.input), "expected '\"' in string literal")
        return super()._lex_string_literal(start_pos)


class NestedParser(Parser):
    """A parser that starts in the middle of a text, where another has defined the values."""

    def __init__(self, context: Context, state: ParserState[Any, str]) -> None:
        super().__init__(context, "")
        self._parser_state = state

    @abstractmethod
    def parse_defined_operand(self) -> SSAValue | None:
        """An operand whose type is not given, so that it cannot be a forward reference."""

    def _parse_optional_operand_without_type(self) -> SSAValue | None:
        return self.parse_defined_operand()
