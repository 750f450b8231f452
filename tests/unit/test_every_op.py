"""Each op that we define can be run and compiled, or is listed here with the reason why not."""

from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from vecdialect.backend.checks import insertion
from vecdialect.backend.llvm.emitter import EMITTERS
from vecdialect.definition.op import Op
from vecdialect.definition.traits import Composite
from vecdialect.dialects.llvm import Derived
from vecdialect.dialects.registry import DIALECTS, load_dialect
from vecdialect.execution.interpreter import machine
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.lowering import lowering_rules
from vecdialect.lowering.vector_to_llvm import TO_LLVM
from vecdialect.semantics.core import table
from vecdialect.text.syntax import OutdatedOp

NEVER_RUN = {
    "builtin.module": "holds symbols",
    "func.func": "a symbol, which its calls run",
    "llvm.func": "a symbol, which its calls run",
    "llvm.mlir.global": "a symbol, which llvm.mlir.addressof reads",
    "memref.global": "a symbol, which memref.get_global reads",
    "affine.dma_start": "only read: no host has such an engine",
    "affine.dma_wait": "only read: no host has such an engine",
    "memref.dma_start": "only read: no host has such an engine",
    "memref.dma_wait": "only read: no host has such an engine",
    "linalg.winograd_filter_transform": "only read",
    "linalg.winograd_input_transform": "only read",
    "linalg.winograd_output_transform": "only read",
    "test.constant": "only read: it stands for a value that nothing may know",
}
NO_LOWERING_OF_ITS_OWN = {
    "linalg.index": "lowered with the op around it",
    "llvm.intr.matrix.column.major.load": "lowered by --lower-matrix-intrinsics",
    "llvm.intr.matrix.column.major.store": "lowered by --lower-matrix-intrinsics",
    "llvm.intr.matrix.multiply": "lowered by --lower-matrix-intrinsics",
    "llvm.intr.matrix.transpose": "lowered by --lower-matrix-intrinsics",
    "llvm.call_intrinsic": "not compiled: the intrinsic may be another target's",
}
NO_CHECK = {
    "affine.prefetch": "a hint, which cannot fault",
    "memref.prefetch": "a hint, which cannot fault",
    "cf.assert": "its effect is to stop",
    "vector.print": "its effect is output",
}


def ops_that_fail(has):
    """The reader replaces an outdated op, and the op around a terminator handles it, unless it branches."""
    return {
        kind.name
        for dialect in DIALECTS
        for kind in load_dialect(dialect).operations
        if issubclass(kind, Op)
        and not issubclass(kind, OutdatedOp)
        and (not structure_of(kind).terminator or kind.layout.runs["successor"].fields)
        and not has(kind)
    }


def test_every_op_has_semantics():
    lacking = ops_that_fail(lambda kind: table._table.find(kind) or machine._controls.find(kind))
    assert lacking == NEVER_RUN.keys()


def test_every_op_has_a_lowering_or_an_emitter():
    roots = tuple(kind for rule in (*lowering_rules(), *TO_LLVM) for kind in rule.roots)
    lacking = ops_that_fail(lambda kind: issubclass(kind, roots) or EMITTERS.find(kind))
    assert lacking == NEVER_RUN.keys() | NO_LOWERING_OF_ITS_OWN.keys()


def test_every_op_that_touches_memory_has_a_check():
    def is_checked(kind):
        touches = any(trait_of(kind, effect) for effect in (MemoryReadEffect, MemoryWriteEffect))
        is_expanded_first = issubclass(kind, Derived) or trait_of(kind, Composite)
        return not touches or is_expanded_first or insertion._CHECKS.find(kind)

    assert ops_that_fail(is_checked) - NEVER_RUN.keys() == NO_CHECK.keys()
