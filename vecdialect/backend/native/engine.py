"""The only module that uses llvmlite: it compiles LLVM IR and links it into this process."""

import ctypes
import os
import re
import weakref
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

from vecdialect.backend.native.fences import fence_extremes
from vecdialect.backend.native.stacks import require_stack_for_llvm
from vecdialect.ir.diagnostics import LocatedError

# For each of `target.TARGETS`, LLVM's least processor that has it, and the feature that marks it.
_INSTRUCTION_SETS = {
    "avx512": ("x86-64-v4", "avx512bw"),
    "avx2": ("x86-64-v3", "avx2"),
    "sse": ("x86-64-v2", "sse4.2"),
    "neon": ("generic", "neon"),
}


@cache
def _llvm() -> Any:
    try:
        llvm: Any = import_module("llvmlite.binding")
    except ImportError:
        raise LocatedError("native code needs llvmlite: pip install 'vecdialect[jit]'") from None
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if hasattr(os, "register_at_fork"):  # or a child would wait for ever for a thread that was compiling
        lock = llvm.ffi.lib._lock._lock
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return llvm


@cache
def target_machine(cpu: str, triple: str | None = None) -> Any:
    """For this process, unless a `triple` names another platform."""
    llvm = _llvm()
    if triple is not None:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        return _machine(triple, _INSTRUCTION_SETS[cpu][0], "")
    present = llvm.get_host_cpu_features()
    runnable = {name: model for name, (model, mark) in _INSTRUCTION_SETS.items() if present.get(mark)}
    if cpu != "host" and cpu not in runnable:
        raise ValueError(f"cpu must be one of {', '.join(['host', *runnable])} on this machine, not {cpu!r}")
    name, features = (llvm.get_host_cpu_name(), present.flatten()) if cpu == "host" else (runnable[cpu], "")
    return _machine(llvm.get_process_triple(), name, features)


def _machine(triple: str, model: str, features: str) -> Any:
    target = _llvm().Target.from_triple(triple)
    return target.create_target_machine(model, features, opt=2, reloc="pic", codemodel="small")


@cache
def _load_support_library() -> None:
    """LLVM calls the compiler's support library for 128-bit division and some f16 conversions."""
    with suppress(OSError):
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)


class Linked:
    """The address of each export. The code stays in memory for as long as this object lives."""

    def __init__(self, builder: Any) -> None:
        _load_support_library()
        # A linker never frees the 8 kB that it keeps about a library, so each library has its own.
        linker = _llvm().create_lljit_compiler(use_jit_link=True, suppress_errors=True)
        try:
            self._library = builder.link(linker, "vecdialect")
        except RuntimeError as error:
            raise LocatedError(f"cannot link the native code: {str(error).strip()}") from None
        # At exit, another thread may still be running the code.
        weakref.finalize(self, _unload, self._library, linker).atexit = False

    def __getitem__(self, name: str) -> int:
        return self._library[name]


def _unload(library: Any, linker: Any) -> None:
    """In this order, which the garbage collector would not see to."""
    library.close()
    linker.close()


@contextmanager
def _parsed(text: str) -> Generator[Any]:
    """A module must go before its context, which the garbage collector would not see to."""
    llvm = _llvm()
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.verify()
        yield module


class Code:
    """An LLVM module for one processor."""

    def __init__(
        self, text: str, cpu: str, triple: str | None = None, *, optimize_all_but: Iterable[str] | None = None
    ) -> None:
        require_stack_for_llvm()
        self.cpu, self._machine = cpu, target_machine(cpu, triple)
        triple = str(self._machine.triple)
        if " x86_fp80 " in text and not triple.startswith("x86_64"):
            raise LocatedError(f"cannot compile for {triple}, which has no f80 arithmetic")
        # A large frame touches each of its pages, so as not to leap the guard page. Windows always does that.
        probe = "" if "windows" in triple else '"probe-stack"="inline-asm"'
        self._text = (
            f'target datalayout = "{self._machine.target_data}"\ntarget triple = "{triple}"\n'
            f"{text}\nattributes #0 = {{ nounwind {probe} }}\n"
        )
        if optimize_all_but is not None:
            self._optimize(optimize_all_but)
        if triple.startswith("x86_64"):
            self._text = fence_extremes(self._text)

    def _optimize(self, spared: Iterable[str]) -> None:
        llvm = _llvm()
        with _parsed(self._text) as module:
            for name in spared:
                for attribute in ("noinline", "optnone"):
                    module.get_function(name).add_function_attribute(attribute)
            options = llvm.create_pipeline_tuning_options(speed_level=2)
            with (
                llvm.create_pass_builder(self._machine, options) as builder,
                builder.getModulePassManager() as passes,
            ):
                passes.run(module, builder)
                # llvmlite's `close` misses this method, and would leak the passes' 60 kB.
                llvm.NewPassManager._dispose(passes)
                passes.detach()
            # The mark would also turn off the code generator's optimisations, and llvmlite cannot remove one.
            self._text = re.sub(r"(?m)^(attributes #.*) optnone", r"\1", str(module))

    def mentions(self, name: str) -> bool:
        return f"@{name}(" in self._text

    def llvm(self) -> str:
        with _parsed(self._text) as module:
            return str(module)

    def assembly(self) -> str:
        with _parsed(self._text) as module:
            return self._machine.emit_assembly(module)

    def object_file(self) -> bytes:
        with _parsed(self._text) as module:
            return self._machine.emit_object(module)

    def link(self, exports: Iterable[str], imports: Mapping[str, int]) -> Linked:
        builder = _llvm().JITLibraryBuilder().add_object_img(self.object_file())
        builder.add_current_process()
        for name in exports:
            builder.export_symbol(name)
        for name, address in imports.items():
            builder.import_symbol(name, address)
        return Linked(builder)
