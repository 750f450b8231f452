"""Puts checks ahead of accesses, but for those that are known to pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import MemoryFreeEffect

from vecdialect.analysis.ranges import Ranges
from vecdialect.backend.checks.ops import AllocationCheck, ElementCheck, IndexCheck, SliceCheck
from vecdialect.definition.op_table import OpTable, op_classes
from vecdialect.definition.shaped import is_any_memref
from vecdialect.definition.slicing import Slicing
from vecdialect.dialects import arith, func, memref
from vecdialect.ir.constants import int_attr
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import defining_op, discard, link, ops_in, walk
from vecdialect.ir.structure import Symbols, is_masked, structure_of, trait_of
from vecdialect.ir.types import INDEX

F = TypeVar("F", bound=Callable[..., None])
OpT = TypeVar("OpT", bound=Operation)

_CHECKS = OpTable[Callable[["Site", Any], None]](f"{__package__}.dialects")

# Once its own operands are checked, such a view has no element that its source lacks.
_NARROWING = (
    memref.AssumeAlignmentOp,
    memref.CastOp,
    memref.CollapseShapeOp,
    memref.ExpandShapeOp,
    memref.MemorySpaceCastOp,
    memref.SubviewOp,
    memref.TransposeOp,
)


def checks(function: F) -> F:
    """Register `function(site, op)` for the classes that `op` is annotated with."""
    _CHECKS.add(op_classes(function, "op"), function)
    return function


def wider_views(view: SSAValue) -> Iterator[SSAValue]:
    """`view`, and then each memref that it is a part of."""
    yield view
    while isinstance(op := defining_op(view), _NARROWING):
        yield (view := op.operands[0])


def _frees(op: Operation) -> bool:
    return bool(trait_of(type(op), MemoryFreeEffect)) or isinstance(op, func.CallOp | func.CallIndirectOp)


def may_free(op: Operation) -> bool:
    return any(map(_frees, walk(op)))


def index_constant(number: int) -> Operation:
    return arith.ConstantOp(int_attr(number, INDEX))


class Site:
    """The place ahead of one op."""

    def __init__(self, inserter: "_Inserter", op: Operation, accessible: dict[SSAValue, bool]) -> None:
        self._inserter, self._op, self._accessible = inserter, op, accessible
        self.anchor = (op.parent_op() or op) if is_masked(op) else op

    def add(self, new: OpT) -> OpT:
        assert self.anchor.parent is not None
        link(new, self.anchor.parent, self.anchor)
        inherit_location(new, self._op)
        return new

    def index(self, entry: int | SSAValue) -> SSAValue:
        return self.add(index_constant(entry)).results[0] if isinstance(entry, int) else entry

    def require(self, check: IndexCheck) -> None:
        if check.is_decided(self._inserter.ranges):
            discard(check)
        else:
            self.add(check)

    def access(self, source: SSAValue, *, writes: bool = False, mask: SSAValue | None = None) -> None:
        """The op reads or writes `source`, unless `mask` is all off. A tensor is always there."""
        if is_any_memref(source.type) and not any(self._is_known(x, writes) for x in wider_views(source)):
            self.add(AllocationCheck.of(source, mask, writes=[writes]))
            if mask is None:
                self._accessible[source] = writes

    def element(self, source: SSAValue, indices: Sequence[SSAValue], *, writes: bool = False) -> None:
        self.access(source, writes=writes)
        self.require(ElementCheck.of(source, *indices))

    def slice(self, source: SSAValue, op: Slicing) -> None:
        self.require(SliceCheck.of(source, *(self.index(entry) for entries in op.box for entry in entries)))

    def _is_known(self, view: SSAValue, writes: bool) -> bool:
        is_checked = view in self._accessible and self._accessible[view] >= writes
        return is_checked or self._inserter.is_always_accessible(view, writes)


class _Inserter:
    def __init__(self, module: Operation) -> None:
        self.ranges, self._symbols, self._may_free = Ranges(), Symbols(), cache(may_free)
        references = (x for op in walk(module) for x in op.properties.values() if type(x) is SymbolRefAttr)
        self._called = {name.data for x in references for name in (x.root_reference, *x.nested_references)}

    def is_always_accessible(self, view: SSAValue, writes: bool) -> bool:
        owner = view.owner
        if isinstance(owner, memref.GetGlobalOp):
            found = self._symbols.lookup(owner, owner.name_)
            return not writes or (isinstance(found, memref.GlobalOp) and found.constant is None)
        if isinstance(owner, Block) and isinstance(function := owner.parent_op(), func.FuncOp):
            # The entry from Python refuses a read-only array that the function itself writes to.
            return owner.prev_block is None and function.sym_name.data not in self._called
        return isinstance(owner, memref.AllocaOp)

    def visit(self, holder: Operation, around: dict[SSAValue, bool]) -> None:
        """`around` has the memrefs that can be read while `holder` runs, and whether they can be written."""
        for block in (
            block for region in holder.regions if region.first_block for block in reachable_blocks(region)
        ):
            accessible = dict(around)
            for op in ops_in(block):
                if (add_checks := _CHECKS.find(type(op))) is not None:
                    add_checks(Site(self, op, accessible), op)
                if accessible and (self._may_free(op) if op.regions else _frees(op)):
                    accessible.clear()
                if isinstance(op, memref.AllocOp | memref.ReallocOp):
                    accessible[op.results[0]] = True
                elif op.regions and not structure_of(type(op)).isolated:
                    self.visit(op, accessible)


def insert_checks(module: Operation) -> None:
    inserter = _Inserter(module)
    for function in [op for op in walk(module) if isinstance(op, func.FuncOp)]:
        inserter.visit(function, {})
