"""Products of narrow integers are exact, in the form that each target's instructions take."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from products import LAYOUTS, Case

import vecdialect
from vecdialect.backend.jit import emit
from vecdialect.backend.native import engine
from vecdialect.backend.platforms import Platform
from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.definition.verifier import verify
from vecdialect.ir.target import TARGETS

pytest.importorskip("llvmlite")

VNNI = replace(TARGETS["avx512"], dot_products=("pmaddwd", "vpdpbusd"))
SDOT = replace(TARGETS["neon"], dot_products=("sdot", "udot"))
# Narrow registers keep the code short where the host has to emulate masks.
NARROW_VNNI = replace(VNNI, vector_bits=128, registers=16)
CRAMPED = [replace(target, l1_bytes=256, l2_bytes=2048) for target in (TARGETS["avx2"], NARROW_VNNI)]


def lowered(text, target):
    module = vecdialect.parse(text)
    lower_dot(module, Tuning(target, dot_products=True))
    verify(module)
    return module


def extreme(case):
    """The least number is the one whose sums overflow an instruction that saturates."""
    rng = np.random.default_rng(0)
    for array in case.arrays[:2]:
        least, most = np.iinfo(array.dtype).min, np.iinfo(array.dtype).max
        array[...] = np.where(
            rng.random(array.shape) < 0.5, least, rng.integers(least, most + 1, array.shape)
        )
    return case


@st.composite
def cases(draw):
    sizes = {letter: draw(st.integers(1, 70)) for letter in "mnk"} | {"b": 2}
    return Case(
        draw(st.sampled_from(["matmul"] * 3 + ["batch_reduce_matmul", "matvec", "vecmat", "dot"])),
        sizes,
        "i32",
        draw(st.sampled_from(["i8", "i16"])),
        layouts=draw(st.tuples(*[st.sampled_from(["rows", *LAYOUTS[:-1]])] * 3)),
        dynamic=draw(st.sampled_from(["", "", "mnk", "k"])),
        fill=draw(st.sampled_from([None, 2])),
    )


@settings(max_examples=8)
@given(cases(), st.sampled_from([TARGETS["sse"], NARROW_VNNI, SDOT, *CRAMPED]))
def test_products_are_exact(case, target):
    extreme(case).check(vecdialect.jit(lowered(case.text, target), bounds_checks=False).product)


@pytest.mark.parametrize("target", CRAMPED, ids=["pmaddwd", "vpdpbusd"])
def test_an_odd_sum_reads_only_its_operands(target):
    case = extreme(Case("matmul", {"m": 9, "n": 17, "k": 9}, "i32", "i8"))
    module = lowered(case.text, target)
    assert any(op.name == "vector.contract" for op in module.walk())
    case.check(lambda *arrays: vecdialect.interpret(module, "product", *arrays))


@pytest.mark.parametrize(("target", "bits"), [(VNNI, 8), (SDOT, 8), (VNNI, 16)])
def test_unsigned_factors(target, bits):
    text = Case("matmul", {"m": 2, "n": 16, "k": 9}, "i32", f"i{bits}").text
    text = text.replace("linalg.matmul", "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}")
    a, b, c = (
        np.full((2, 9), -1, f"i{bits // 8}"),
        np.full((9, 16), -2, f"i{bits // 8}"),
        np.zeros((2, 16), "i4"),
    )
    vecdialect.jit(lowered(text, target)).product(a, b, c)
    assert (c.view("u4") == 9 * (2**bits - 1) * (2**bits - 2) % 2**32).all()


@pytest.mark.parametrize(
    ("target", "triple", "model", "inputs", "instruction"),
    [
        (TARGETS["avx2"], "x86_64", "haswell", "i8", "vpmaddwd"),
        (VNNI, "x86_64", "znver4", "i8", "vpdpbusd"),
        (VNNI, "x86_64", "znver4", "i16", "vpdpwssd"),
        (SDOT, "aarch64", "neoverse-n1", "i8", "sdot"),
    ],
)
def test_native_code_has_the_instructions(monkeypatch, target, triple, model, inputs, instruction):
    monkeypatch.setitem(TARGETS, model, target)
    monkeypatch.setitem(engine._INSTRUCTION_SETS, model, (model, ""))
    text = Case("matmul", {"m": 4, "n": 16, "k": 64}, "i32", inputs).text
    assembly = emit(text, "asm", platform=Platform(model, f"{triple}-unknown-linux-gnu"))
    assert instruction in assembly
    assert "vpmulld" not in assembly
