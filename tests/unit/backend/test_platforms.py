"""LLVM takes our code for each platform. It aborts on what it cannot take, so these run in a subprocess."""

import subprocess
import sys

import numpy as np
import pytest
from both_engines import assert_agrees, held
from odd_vectors import call, functions

from vecdialect import LocatedError, jit, parse
from vecdialect.backend.jit import object_file
from vecdialect.backend.platforms import Platform
from vecdialect.ir.types import lane_count

ELF, MACH_O, COFF_X86, COFF_ARM = b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\x64\x86", b"\x64\xaa"
PLATFORMS = [
    ("x86_64-unknown-linux-gnu", "sse", ELF),
    ("x86_64-unknown-linux-gnu", "avx512", ELF),
    ("aarch64-unknown-linux-gnu", "neon", ELF),
    ("arm64-apple-macosx", "neon", MACH_O),
    ("x86_64-pc-windows-msvc", "avx2", COFF_X86),
    ("aarch64-pc-windows-msvc", "neon", COFF_ARM),
]
LARGE_FRAME = """func.func @large_frame(%i: index, %j: index, %x: f32) -> f32 {
  %m = memref.alloca() : memref<2048xf32>
  memref.store %x, %m[%i] : memref<2048xf32>
  %r = memref.load %m[%j] : memref<2048xf32>
  return %r : f32
}"""


def test_odd_vectors_and_large_frames_compile_for_each_platform():
    script = f"""
import sys
from vecdialect.backend.jit import object_file
from vecdialect.backend.platforms import Platform
text = sys.stdin.read()
for triple, cpu, magic in {PLATFORMS}:
    made = object_file(text, platform=Platform(cpu, triple))
    assert made.startswith(magic) and b"inline-asm" not in made, triple
"""
    text = "".join([*functions("i1", 1).values(), *functions("f32", 3).values(), call("f16", 5), LARGE_FRAME])
    done = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_f80_is_refused_where_the_processor_lacks_it():
    text = "func.func @f(%x: f80) -> f80 { %y = arith.addf %x, %x : f80 return %y : f80 }"
    with pytest.raises(LocatedError, match="f80"):
        object_file(text, platform=Platform("neon", "aarch64-unknown-linux-gnu"))


@pytest.mark.parametrize(
    ("element", "lanes"), [("i1", 1), ("i1", 9), ("i4", 3), ("i128", 2), ("f16", 5), ("f32", 3), ("f32", 4)]
)
def test_a_call_keeps_each_lane(element, lanes):
    module, rng = parse(call(element, lanes)), np.random.default_rng(0)
    types = module.ops.last.function_type.inputs
    arguments = [held(rng.integers(-99, 99, lane_count(type)).tolist(), type) for type in types]
    assert_agrees(module, jit(module), f"call_{element}_{lanes}", arguments)


def test_a_call_takes_more_values_than_go_in_registers():
    names, types = [f"%{i}" for i in range(40)], ", ".join(["i32"] * 40)
    parameters = ", ".join(f"{name}: i32" for name in names)
    f = jit(f"func.func @f({parameters}) -> ({types}) {{ return {', '.join(names[::-1])} : {types} }}").f
    assert f(*range(40)) == tuple(range(40))[::-1]


def test_the_longest_mask_can_be_counted():
    script = """
from vecdialect.backend.llvm.writer import Writer
from vecdialect.backend.native.engine import Code
w = Writer("@count", ["ptr"], "i16")
mask = w.compare("eq", w.load("<16384 x i8>", w.arguments[0]), 0)
w.do(f"ret {w.reduce('add', w.resize(mask, 'i16'))}")
Code(w.render(), "avx2", "x86_64-unknown-linux-gnu").object_file()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
