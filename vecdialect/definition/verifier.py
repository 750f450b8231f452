"""Verifies a whole module in one linear walk: each op, each block's shape, symbols and dominance."""

from functools import cache
from typing import cast

from xdsl.ir import Attribute, Block, ErasedSSAValue, Operation, OpResult, Region, SSAValue
from xdsl.utils.exceptions import DiagnosticException

from vecdialect.definition.conformance import check_fields
from vecdialect.definition.op import Op
from vecdialect.ir.diagnostics import LocatedError, op_error
from vecdialect.ir.dominance import dominator_tree
from vecdialect.ir.internals import blocks_in, children_of, operands_of, ops_in, successors_of, type_of
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import Symbols, is_graph, structure_of, symbol_name
from vecdialect.text.parse_cache import Repeats

_MAX_FAULTS = 20


def verify(root: Operation) -> None:
    """Raise a `LocatedError` for the first fault in each function of `root`."""
    Verifier().verify(root)


class Verifier:
    """Most ops are plain: whether one is valid follows from its class, types and properties."""

    def __init__(self) -> None:
        self.repeats: dict[Operation, Repeats] = {}
        """The reader's, for the next verification. One verdict serves for each list."""
        self.known: set[Operation] = set()
        """Ops that are valid, with all inside them. Before verifying again, take out any that may not be."""
        self._valid: dict[tuple[object, ...], list[Attribute]] = {}
        """The types and properties of valid ops, by their ids, which must stay theirs."""
        self._visible: dict[Operation | int, None] = {}
        """The ops whose results may be used here, and the ids of such block arguments, in order."""
        self._in_text_order = True
        """Whether all values above are visible, as the reader takes them to be. Else `known` is not used."""
        self._context_checks = 0
        """An op that may look at others is never known, and so nor is one around it."""
        self._symbols = Symbols()
        self._faults: list[LocatedError] = []

    def verify(self, root: Operation) -> None:
        self._visible, self._in_text_order, self._symbols, self._faults = {}, True, Symbols(), []
        with bulk_work():
            self._isolated_op(root)
        self.repeats = {}
        if self._faults:
            first, *others = self._faults
            first.diagnostics += [diagnostic for other in others for diagnostic in other.diagnostics]
            raise first

    def _isolated_op(self, op: Operation) -> None:
        """A fault in one function says nothing about the next, so go on, as MLIR does."""
        outer = self._visible, self._in_text_order
        try:
            if len(self._faults) < _MAX_FAULTS:
                self._any_op(op)
        except LocatedError as error:
            self._faults.append(error)
            self._visible, self._in_text_order = outer

    def _any_op(self, op: Operation) -> None:
        if isinstance(op, Op):
            check_fields(op, op.layout)
        faults = len(self._faults)
        if op.regions:
            self._inside(op)
        if len(self._faults) > faults:
            return
        if isinstance(op, Op):
            if op.parents:
                op.check_parent()
            op.check()
            if type(op).check_in_context is not Op.check_in_context:
                self._context_checks += 1
                op.check_in_context(self._symbols)
        elif not structure_of(type(op)).unregistered:
            self._context_checks += 1
            _xdsl_op(op)

    def _inside(self, op: Operation) -> None:
        structure, outer = structure_of(type(op)), (self._visible, self._in_text_order)
        if structure.isolated:
            self._visible, self._in_text_order = {}, self._in_text_order and not self._visible
        for region in op.regions:
            self._region(region, structure.needs_terminators)
        self._visible, self._in_text_order = outer
        if structure.symbol_table:
            _unique_symbols(op)

    def _region(self, region: Region, needs_terminators: bool) -> None:
        blocks = blocks_in(region)
        if not blocks:
            return
        owner = cast(Operation, region.parent)
        if blocks[0].first_use is not None:
            raise LocatedError("entry block of region may not have predecessors", owner)
        if len(blocks) == 1 and not is_graph(region):
            outer = len(self._visible)
            self._block(blocks[0])
            self._hide_after(outer)
        else:
            self._in_text_order &= len(blocks) == 1
            tree = dominator_tree(region) if len(blocks) > 1 else {}
            self._down_the_tree(blocks[0], tree)
            self._in_any_order([block for block in blocks if block not in tree], blocks)
        if needs_terminators or len(blocks) > 1:
            for block in blocks:
                _ends_in_terminator(block, owner)

    def _down_the_tree(self, entry: Block, tree: dict[Block, list[Block]]) -> None:
        pending: list[Block | int] = [entry] if tree else []
        while pending:
            if isinstance(step := pending.pop(), int):
                self._hide_after(step)
            else:
                pending += [len(self._visible), *reversed(tree[step])]
                self._block(step)

    def _in_any_order(self, unordered: list[Block], blocks: list[Block]) -> None:
        """Dominance says nothing in a graph region, or in a block that is never reached."""
        if unordered:
            outer = len(self._visible)
            for block in blocks:
                self._visible |= dict.fromkeys(map(id, block.args))
                self._visible |= dict.fromkeys(op for op in ops_in(block) if op.results)
            for block in unordered:
                self._block(block)
            self._hide_after(outer)

    def _hide_after(self, count: int) -> None:
        if not count:
            self._visible.clear()
        for _ in range(len(self._visible) - count):
            self._visible.popitem()

    def _block(self, block: Block) -> None:
        """Verify the block's ops, and make its values visible."""
        visible = self._visible
        known = self.known if self._in_text_order else ()
        for argument in block.args:
            visible[id(argument)] = None
        for op in ops_in(block):
            if op not in known:
                self._op_in(block, op)
            if op.results:
                visible[op] = None

    def _op_in(self, block: Block, op: Operation) -> None:
        for value in (operands := operands_of(op)):
            if (value.op if type(value) is OpResult else id(value)) not in self._visible:
                raise _invisible_operand(op, value)
        context_checks = self._context_checks
        if op.regions or successors_of(op) or not _is_plain(type(op)):
            _placement(op, block)
            (self._isolated_op if structure_of(type(op)).isolated else self._any_op)(op)
        else:
            self._plain_op(cast(Op, op), operands)
        if self._context_checks == context_checks:
            self.known.add(op)

    def _plain_op(self, op: Op, operands: tuple[SSAValue, ...]) -> None:
        attributes = [*map(type_of, operands + op.results), *op.properties.values()]
        key = (type(op), len(operands), *op.properties, *map(id, attributes))
        if key not in self._valid:
            check_fields(op, op.layout)
            op.check()
            self._valid[key] = attributes
        if op in self.repeats:
            self._repeats_of(op)

    def _repeats_of(self, valid: Op) -> None:
        for ops in self.repeats[valid]:
            try:
                if ops and ops[0] is not valid:
                    cast(Op, ops[0]).check_copied_property()
            except LocatedError:
                continue  # each is reported in its turn
            self.known.update(ops)


@cache
def _is_plain(kind: type[Operation]) -> bool:
    if not issubclass(kind, Op) or structure_of(kind).terminator:
        return False
    return not kind.parents and kind.check_in_context is Op.check_in_context


def _xdsl_op(op: Operation) -> None:
    try:
        op.verify_()
    except (DiagnosticException, ValueError, LookupError, AssertionError, AttributeError, TypeError) as error:
        raise op_error(op, str(error).strip().partition("\n")[0] or "is invalid") from None


def _placement(op: Operation, block: Block) -> None:
    if op is not block.last_op and (successors_of(op) or structure_of(type(op)).terminator):
        raise op_error(op, "must be the last operation in the parent block")
    for target in successors_of(op):
        if target.parent is not block.parent:
            raise op_error(op, "branching to block of a different region")


def _ends_in_terminator(block: Block, owner: Operation) -> None:
    if block.last_op is None:
        raise LocatedError("empty block: expect at least a terminator", owner)
    structure = structure_of(type(block.last_op))
    if not structure.terminator and not structure.unregistered:
        raise LocatedError(f"block with no terminator, has '{block.last_op.name}'", block.last_op)


def _unique_symbols(table: Operation) -> None:
    seen: dict[str, Operation] = {}
    for op in children_of(table):
        if (name := symbol_name(op)) is not None and seen.setdefault(name, op) is not op:
            error = LocatedError(f"redefinition of symbol named {name!r}", op)
            raise error.with_note("see existing symbol definition here", seen[name])


def _invisible_operand(op: Operation, value: SSAValue) -> LocatedError:
    index = operands_of(op).index(value)
    if isinstance(value, ErasedSSAValue):
        return op_error(op, f"operand #{index} was erased")
    if _crosses_isolation(op, value):
        return op_error(op, "using value defined outside the region")
    error = LocatedError(f"operand #{index} does not dominate this use", op)
    owner = value.owner
    return error.with_note("operand defined here", owner) if isinstance(owner, Operation) else error


def _crosses_isolation(user: Operation, value: SSAValue) -> bool:
    around = user.parent_op()
    while around is not None and not structure_of(type(around)).isolated:
        around = around.parent_op()
    return around is not None and not around.is_ancestor(value.owner)
