"""Compiles a module: to call from Python, as `jit(text).name(*arguments)`, or to link."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Literal

from xdsl.ir import Operation

from vecdialect.backend.checks.hoisting import hoist_checks
from vecdialect.backend.checks.insertion import insert_checks
from vecdialect.backend.checks.ops import Check
from vecdialect.backend.conversion import convert_vector_ops
from vecdialect.backend.header import header
from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.exports import Exports
from vecdialect.backend.llvm.functions import emit_module, functions_in
from vecdialect.backend.native.cores import thread_count
from vecdialect.backend.native.effort import has_products, has_scalar_loops
from vecdialect.backend.native.engine import Code, target_machine
from vecdialect.backend.native.library import Function, Library
from vecdialect.backend.native.signature import Draft, Signature, written_values
from vecdialect.backend.platforms import HOST, Platform
from vecdialect.definition.verifier import verify
from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.registry import as_ir
from vecdialect.dialects.scf import ForallOp, ParallelOp, TasksOp
from vecdialect.ir.diagnostics import Diagnostic, located_copy
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.internals import walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import Symbols
from vecdialect.ir.target import Target
from vecdialect.lowering import expand_definitions, lower
from vecdialect.lowering.legality import has_large_vector
from vecdialect.rewriting.rewriter import Listener


class CompiledModule:
    """Has an attribute, and an item, for each function."""

    _names: Sequence[str] = ()

    def __init__(self, library: Library, exports: dict[str, tuple[str, Signature]]) -> None:
        @cache
        def function(name: str) -> Callable[..., Any]:
            return Function(library, *exports[name]).fastest()

        self._function, self._names = function, list(exports)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self._names:
            raise KeyError(f"the module has no function {name!r}{did_you_mean(name, self._names)}")
        return self._function(name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        try:
            return vars(self).setdefault(name, self[name])
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return list(self._names)


def jit(
    source: str | Operation, *, cpu: str = "host", bounds_checks: bool = True, threads: int | None = None
) -> CompiledModule:
    """Compile MLIR text, or a module, which is left as it is.

    Args:
        cpu: `host`, or the name of a narrower instruction set that this machine also runs, such as `avx2`.
        bounds_checks: Whether an access outside its buffer, or to freed or read-only memory, stops the call.
        threads: The most that a parallel loop or a product runs on. By default, one for each core that this
            process may use. Results do not depend on it.
    """
    target_machine(cpu)
    threads = thread_count(threads)
    with bulk_work():
        module = _own_copy(source)
        # Where modules nest, the outermost function of a name wins.
        functions = sorted(functions_in(module), key=lambda function: function.parent_op() is module)
        drafts = {function.sym_name.data: Draft(function) for function in functions}
        tuned = _lower(module, cpu, (), bounds_checks=bounds_checks, threads=threads)
        written = written_values(module, Symbols())
        signatures = {name: draft.completed(written) for name, draft in drafts.items()}
        unit, code = _generate(module, tuned, cpu, (), bounds_checks=bounds_checks, threads=threads)
        exports = {name: (unit.name_of(draft.function), signatures[name]) for name, draft in drafts.items()}
    return CompiledModule(Library(unit, code, [export for export, _ in exports.values()]), exports)


def emit(
    source: str | Operation,
    form: Literal["llvm", "asm", "header"],
    listeners: Iterable[Listener] = (),
    platform: Platform = HOST,
    report: Callable[[Diagnostic], object] = lambda _: None,
) -> str:
    """Code that can be linked, or its declarations.

    Args:
        listeners: See each rewrite on the way.
        report: Is told of each public function that cannot be exported.
    """
    exports, code = _linkable(source, listeners, platform, report)
    if form == "header":
        return header(exports.symbols, Target.named(platform.cpu).vector_bits // 8)
    return code.llvm() if form == "llvm" else code.assembly()


def object_file(
    source: str | Operation,
    listeners: Iterable[Listener] = (),
    platform: Platform = HOST,
    report: Callable[[Diagnostic], object] = lambda _: None,
) -> bytes:
    """As `emit`."""
    return _linkable(source, listeners, platform, report)[1].object_file()


def _linkable(
    source: str | Operation,
    listeners: Iterable[Listener],
    platform: Platform,
    report: Callable[[Diagnostic], object],
) -> tuple[Exports, Code]:
    triple = str(target_machine(*platform).triple)
    with bulk_work():
        module = _own_copy(source)
        exports, listeners = Exports(module, triple, report), list(listeners)
        tuned = _lower(module, platform.cpu, listeners)
        return exports, _generate(module, tuned, platform.cpu, listeners, platform.triple, exports)[1]


def _own_copy(source: str | Operation) -> Operation:
    if not isinstance(source, Operation):
        return as_ir(source)
    copy = located_copy(source)
    verify(as_ir(copy))
    return copy


def _tile_large_checks(module: Operation) -> None:
    for op in [op for op in walk(module) if isinstance(op, Check) and has_large_vector(op)]:
        from vecdialect.backend.checks.tiling import tile_check  # which takes a while to load

        tile_check(op)


def _lower(
    module: Operation,
    cpu: str,
    listeners: Iterable[Listener],
    *,
    bounds_checks: bool = True,
    threads: int | None = None,
) -> set[FuncOp] | None:
    """Returns the functions that LLVM need not optimise, or None if it need optimise none.

    Code for linking has no `threads`, and its parallel loops stay whole.
    """
    expand_definitions(module, listeners)
    functions = functions_in(module)
    tuned = set(filter(has_products, functions))
    optimize = any(has_scalar_loops(function) for function in functions if function not in tuned)
    if threads and any(isinstance(op, ParallelOp | ForallOp) for op in walk(module)):
        from vecdialect.backend.parallel.tiling import split_parallel_loops  # which takes a while to load

        split_parallel_loops(module, threads)
    if bounds_checks:
        insert_checks(module)
        _tile_large_checks(module)
    lower(module, cpu, listeners, threads or 1)
    tuned |= set(functions_in(module)) - set(functions)  # the kernels that products share
    hoist_checks(module)
    return tuned if optimize else None


def _generate(
    module: Operation,
    tuned: set[FuncOp] | None,
    cpu: str,
    listeners: Iterable[Listener],
    triple: str | None = None,
    exports: Exports | None = None,
    *,
    bounds_checks: bool = True,
    threads: int = 1,
) -> tuple[Unit, Code]:
    convert_vector_ops(module, listeners)
    unit = emit_module(
        module, Target.named(cpu), bounds_checks=bounds_checks, linkable=exports is not None, threads=threads
    )
    holders = (op for function in tuned or () for op in walk(function) if isinstance(op, FuncOp | TasksOp))
    spared = [unit.name_of(op) for op in holders if unit.symbol_of(op) in unit.definitions]
    if exports is not None:
        exports.emit(unit)
        spared += [export.symbol for export in exports.symbols]  # or each would get a copy of its function
    return unit, Code(unit.text(), cpu, triple, optimize_all_but=None if tuned is None else spared)
