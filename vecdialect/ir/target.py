"""The facts about a processor that decide tile sizes."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from xdsl.ir import Attribute

from vecdialect.ir.types import bit_width

CACHE_LINE = 64

TargetName = Literal["host", "avx512", "avx2", "sse", "neon"]

_KIB = 1024
_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")


@dataclass(frozen=True)
class Target:
    vector_bits: int
    registers: int
    l1_bytes: int
    l2_bytes: int
    has_fma: bool = True
    has_mask_registers: bool = False
    """Whether a masked load or store costs no more than a plain one."""
    has_float_extremes: bool = False
    """Whether `maximumf` and `minimumf` are one instruction."""
    dot_products: tuple[str, ...] = ()
    """Its instructions that add up products of 8-bit or 16-bit integers in 32 bits."""

    def lanes(self, element: Attribute) -> int:
        return max(1, self.vector_bits // bit_width(element))

    @staticmethod
    def named(name: str) -> "Target":
        """One of `TARGETS`, or `host`."""
        return _host() if name == "host" else TARGETS[name]


TARGETS = {
    "avx512": Target(512, 32, 32 * _KIB, 1024 * _KIB, has_mask_registers=True, dot_products=("pmaddwd",)),
    "avx2": Target(256, 16, 32 * _KIB, 512 * _KIB, dot_products=("pmaddwd",)),
    "sse": Target(128, 16, 32 * _KIB, 256 * _KIB, has_fma=False, dot_products=("pmaddwd",)),
    "neon": Target(128, 32, 64 * _KIB, 1024 * _KIB, has_float_extremes=True),
}

# NumPy's names for the instruction sets, best first. It renamed the x86 ones in release 2.4.
_EXTENSIONS = {"avx512": {"X86_V4", "AVX512_SKX"}, "avx2": {"X86_V3", "AVX2"}, "neon": {"ASIMD"}}
_DOT_PRODUCTS = {
    "pmaddwd": {"X86_V2", "SSE2"},
    "vpdpbusd": {"AVX512_ICL", "AVX512_CLX"},
    "sdot": {"ASIMDDP"},
    "udot": {"ASIMDDP"},
}


@cache
def _host() -> Target:
    import numpy as np

    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    present = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    target = TARGETS[next((name for name, marks in _EXTENSIONS.items() if marks & present), "sse")]
    target = replace(
        target, dot_products=tuple(name for name, marks in _DOT_PRODUCTS.items() if marks & present)
    )
    caches = _data_cache_sizes()
    return replace(target, l1_bytes=caches.get(1, target.l1_bytes), l2_bytes=caches.get(2, target.l2_bytes))


def _data_cache_sizes() -> dict[int, int]:
    """Bytes by level, as Linux reports them. Empty on other systems."""
    sizes: dict[int, int] = {}
    for size in _CACHES.glob("index*/size"):
        if size.with_name("type").read_text().strip() != "Instruction":
            level = int(size.with_name("level").read_text())
            sizes[level] = int(size.read_text().strip().removesuffix("K")) * _KIB
    return sizes
