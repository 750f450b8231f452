"""The only module that uses llvmlite: it compiles LLVM IR and links it into this process."""

import ctypes
import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import count
from typing import Any

from vecdialect.ir.diagnostics import LocatedError

# For each of `target.TARGETS`, LLVM's least processor that has it, and the feature that marks it.
_INSTRUCTION_SETS = {
    "avx512": ("x86-64-v4", "avx512bw"),
    "avx2": ("x86-64-v3", "avx2"),
    "sse": ("x86-64-v2", "sse4.2"),
    "neon": ("generic", "neon"),
}

_library_numbers = count()


@cache
def _llvm() -> Any:
    try:
        llvm: Any = import_module("llvmlite.binding")
    except ImportError:
        raise LocatedError("native code needs llvmlite: pip install 'vecdialect[jit]'") from None
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def target_machine(cpu: str) -> Any:
    llvm = _llvm()
    present = llvm.get_host_cpu_features()
    runnable = {name: model for name, (model, mark) in _INSTRUCTION_SETS.items() if present.get(mark)}
    if cpu != "host" and cpu not in runnable:
        raise ValueError(f"cpu must be one of {', '.join(['host', *runnable])} on this machine, not {cpu!r}")
    name, features = (llvm.get_host_cpu_name(), present.flatten()) if cpu == "host" else (runnable[cpu], "")
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(name, features, opt=2, reloc="pic", codemodel="small")


@cache
def _linker() -> Any:
    # LLVM calls the compiler's support library for 128-bit division and some f16 conversions.
    with suppress(OSError):
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
    return _llvm().create_lljit_compiler(use_jit_link=True, suppress_errors=True)


@contextmanager
def _parsed(text: str) -> Generator[Any]:
    """A module must go before its context, which the garbage collector would not see to."""
    llvm = _llvm()
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.verify()
        yield module


class Code:
    """An LLVM module for one processor."""

    def __init__(self, text: str, cpu: str, *, optimize_all_but: Iterable[str] | None = None) -> None:
        self.cpu, self._machine = cpu, target_machine(cpu)
        heading = (
            f'target datalayout = "{self._machine.target_data}"\ntarget triple = "{self._machine.triple}"\n'
        )
        self._text = heading + text
        if optimize_all_but is not None:
            self._optimize(optimize_all_but)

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
            # The mark would also turn off the code generator's optimisations, and llvmlite cannot remove one.
            self._text = re.sub(r"(?m)^(attributes #.*) optnone", r"\1", str(module))

    def llvm(self) -> str:
        with _parsed(self._text) as module:
            return str(module)

    def assembly(self) -> str:
        with _parsed(self._text) as module:
            return self._machine.emit_assembly(module)

    def link(self, exports: Iterable[str], imports: Mapping[str, int]) -> Mapping[str, int]:
        """The address of each export. The code stays in memory for as long as the returned object lives."""
        with _parsed(self._text) as module:
            builder = _llvm().JITLibraryBuilder().add_object_img(self._machine.emit_object(module))
        builder.add_current_process()
        for name in exports:
            builder.export_symbol(name)
        for name, address in imports.items():
            builder.import_symbol(name, address)
        try:
            return builder.link(_linker(), f"vecdialect.{next(_library_numbers)}")
        except RuntimeError as error:
            raise LocatedError(f"cannot link the native code: {str(error).strip()}") from None
