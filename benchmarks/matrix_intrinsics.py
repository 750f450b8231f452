"""Load, multiply, store: `--lower-matrix-intrinsics` beside LLVM's pass of the same name.

Both kernels are called from a native loop, may use FMA, and must allow for an output that overlaps an input.
LLVM is given each of several sets of flags, with 512-bit vectors where the processor has them.
"""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import vecdialect
from benchmarks.measure import best_time, geometric_mean, print_table

SIZES = (4, 8, 16, 32, 64)
FLOPS_PER_RUN = 200_000_000
TOOLS = ("opt-22", "llc-22", "ld")

Matrix = NDArray[np.float32]
Kernel = Callable[[Matrix, Matrix, Matrix, int], object]


def mlir_text(n: int) -> str:
    flat = f"vector<{n * n}xf32>"
    access = f"<stride = %n> {{isVolatile = false, rows = {n} : i32, columns = {n} : i32}} : {flat}"
    sizes = f"lhs_rows = {n} : i32, lhs_columns = {n} : i32, rhs_columns = {n} : i32"
    return f"""
    func.func private @kernel(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {{
      %n = arith.constant {n} : i64
      %x = llvm.intr.matrix.column.major.load %a, {access} from !llvm.ptr stride i64
      %y = llvm.intr.matrix.column.major.load %b, {access} from !llvm.ptr stride i64
      %z = llvm.intr.matrix.multiply %x, %y {{{sizes}}} : ({flat}, {flat}) -> {flat}
      llvm.intr.matrix.column.major.store %z, %c, {access} to !llvm.ptr stride i64
      return
    }}
    func.func @repeat(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr, %count: index) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      scf.for %i = %zero to %count step %one {{
        func.call @kernel(%a, %b, %c) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
      }}
      return
    }}"""


def llvm_text(n: int) -> str:
    """With plain loads and stores, the only ones that LLVM fuses."""
    flat = f"<{n * n} x float>"
    return f"""
    define hidden void @kernel(ptr %a, ptr %b, ptr %c) #0 {{
      %x = load {flat}, ptr %a, align 4
      %y = load {flat}, ptr %b, align 4
      %z = call {flat} @llvm.matrix.multiply({flat} %x, {flat} %y, i32 {n}, i32 {n}, i32 {n})
      store {flat} %z, ptr %c, align 4
      ret void
    }}
    define void @repeat(ptr %a, ptr %b, ptr %c, i64 %count) {{
    entry:
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %loop]
      call void @kernel(ptr %a, ptr %b, ptr %c)
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %count
      br i1 %more, label %loop, label %done
    done:
      ret void
    }}
    attributes #0 = {{ noinline "prefer-vector-width"="512" "min-legal-vector-width"="512" }}"""


def llvm_flags(n: int) -> Iterator[list[str]]:
    """Those that compile within seconds. Unrolled, a 64³ product takes LLVM minutes."""
    if n <= 16:
        yield ["-fuse-matrix=false"]
    for tile in ([], *([f"-fuse-matrix-tile-size={size}"] for size in (8, 16) if size <= n)):
        yield ["-force-fuse-matrix", *tile, "-fuse-matrix-use-loops"]
        if n <= 16:
            yield ["-force-fuse-matrix", *tile]


def llvm_kernel(n: int, flags: list[str], folder: Path) -> Kernel:
    stem = folder / f"kernel{len(list(folder.iterdir()))}"
    triple = (
        subprocess.check_output(["llc-22", "--version"], text=True).split("Default target:")[1].split()[0]
    )
    machine = [f"-mtriple={triple}", "-mcpu=native"]
    passes = "-passes=function(lower-matrix-intrinsics),default<O3>"
    lowered = subprocess.check_output(
        ["opt-22", passes, "-matrix-allow-contract", *machine, *flags], input=llvm_text(n).encode()
    )
    compile = ["llc-22", "-O3", *machine, "-relocation-model=pic", "-filetype=obj", "-o", f"{stem}.o"]
    subprocess.run(compile, input=lowered, check=True)
    subprocess.run(["ld", "-shared", f"{stem}.o", "-o", f"{stem}.so"], check=True)
    repeat = ctypes.CDLL(f"{stem}.so").repeat
    repeat.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_int64]
    return lambda a, b, c, count: repeat(a.ctypes.data, b.ctypes.data, c.ctypes.data, count)


def aligned_matrices(n: int) -> list[Matrix]:
    size = 3 * n * n
    memory = np.random.default_rng(n).integers(-3, 4, size + 16).astype(np.float32)
    start = -memory.ctypes.data % 64 // 4
    return np.split(memory[start : start + size], 3)


def gigaflops(kernel: Kernel, n: int) -> float:
    a, b, c = aligned_matrices(n)
    count = FLOPS_PER_RUN // (2 * n**3)
    seconds = best_time(partial(kernel, a, b, c, count), repeats=15)
    # Read row by row, each column-major matrix is its transpose.
    np.testing.assert_array_equal(c.reshape(n, n), b.reshape(n, n) @ a.reshape(n, n))
    return 2 * n**3 * count / seconds / 1e9


def main() -> None:
    ours = {n: vecdialect.jit(mlir_text(n)).repeat for n in SIZES}
    if not all(map(shutil.which, TOOLS)):
        print(f"No comparison with LLVM: it needs {', '.join(TOOLS)}.\n")
        print_table(["f32 product", "GFLOP/s"], ([f"{n}³", gigaflops(ours[n], n)] for n in SIZES))
        return
    rows: list[list[object]] = []
    ratios: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        for n in SIZES:
            kernels = [(llvm_kernel(n, flags, Path(folder)), flags) for flags in llvm_flags(n)]
            speeds = [(gigaflops(kernel, n), " ".join(flags)) for kernel, flags in kernels]
            usual = max(speed for speed, flags in speeds if "tile-size" not in flags)
            (best, flags), speed = max(speeds), gigaflops(ours[n], n)
            rows.append([f"{n}³", speed, usual, speed / usual, best, speed / best, f"`{flags}`"])
            ratios += [(speed / usual, speed / best)] * (n >= 16)
    over_usual, over_best = map(geometric_mean, zip(*ratios))
    rows.append(["16³ to 64³, geometric mean", "", "", over_usual, "", over_best, ""])
    header = [
        "f32 product",
        "GFLOP/s",
        "LLVM 22, its own tile size",
        "Ratio",
        "LLVM 22, best flags",
        "Ratio",
        "Flags",
    ]
    print_table(header, rows)
