"""The platforms that linkable code can be made for."""

import re
from typing import NamedTuple

from vecdialect.backend.native.engine import target_machine
from vecdialect.ir.diagnostics import LocatedError

_X86, _ARM = ("sse", "avx2", "avx512"), ("neon",)
_CPUS = {"x86_64": _X86, "aarch64": _ARM, "arm64": _ARM}
"""For each architecture, first the instruction set that any of its processors is taken to have."""

# LLVM takes any words for a triple, and aborts on some. Pointers must have 64 bits.
_TRIPLE = re.compile(
    rf"({'|'.join(_CPUS)})(?:-([a-z0-9]+))??"
    r"-((?:linux|darwin|macosx?|ios|windows|freebsd|netbsd|openbsd|none)[0-9.]*(?:-(?:gnu|musl|msvc|android[0-9]*))?)"
)


class Platform(NamedTuple):
    cpu: str
    triple: str | None
    """None for this process's."""


HOST = Platform("host", None)


def platform_named(triple: str | None, cpu: str | None) -> Platform:
    """From the values of `--target` and `--cpu`."""
    if triple is None and cpu in (None, "host"):
        return HOST
    if triple is None:
        architecture, *_ = (triple := str(target_machine("host").triple)).split("-")
    elif found := _TRIPLE.fullmatch(triple):
        architecture, triple = found[1], f"{found[1]}-{found[2] or 'unknown'}-{found[3]}"
    else:
        examples = "x86_64-linux-gnu, aarch64-linux-gnu, arm64-apple-macosx or x86_64-pc-windows-msvc"
        raise LocatedError(
            f"--target takes a triple for x86-64 or AArch64, such as {examples}, not {triple!r}"
        )
    cpus = _CPUS.get(architecture, ("host",))
    if cpu is not None and cpu not in cpus:
        raise LocatedError(f"--cpu must be one of {', '.join(cpus)} for {triple}, not {cpu!r}")
    return Platform(cpu or cpus[0], triple)
