import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vecdialect
from vecdialect.codegen.multiply_add import Policy, fuse_multiply_adds

STEPS = st.lists(
    st.tuples(st.sampled_from(["mulf", "addf", "subf", "negf", "fma"]), *[st.integers(0, 3)] * 3),
    min_size=2,
    max_size=6,
)


def program(steps):
    """Each op takes its operands from the last four values."""
    values, lines = ["%a", "%b", "%c", "%d"], []
    for number, (name, *picks) in enumerate(steps):
        operands = [values[-1 - pick] for pick in picks[: {"negf": 1, "fma": 3}.get(name, 2)]]
        lines.append(f"%{number} = {'math' if name == 'fma' else 'arith'}.{name} {', '.join(operands)} : f32")
        values.append(f"%{number}")
    body = "\n".join(lines)
    return (
        f"func.func @f(%a: f32, %b: f32, %c: f32, %d: f32) -> f32 {{\n{body}\nreturn {values[-1]} : f32\n}}"
    )


def fused(text, policy):
    module = vecdialect.parse(text)
    fuse_multiply_adds(module, policy)
    return module


@given(STEPS, st.sampled_from(["generic", "tahiti", "verde"]), st.sampled_from(["keep", "flush"]))
def test_signs_are_right(steps, target, denormals):
    text, arguments = program(steps), np.float32([-1.5, 0.5, 1.25, -0.75])
    after = fused(text, Policy("fast", target, denormals, reassociate=True))
    wanted = vecdialect.interpret(vecdialect.parse(text), "f", *arguments)
    assert vecdialect.interpret(after, "f", *arguments) == pytest.approx(wanted, rel=1e-4, abs=1e-5)


@given(STEPS)
def test_nothing_is_fused_without_leave(steps):
    text = program(steps)
    assert vecdialect.to_text(fused(text, Policy())).count("fma") <= text.count("fma")


@pytest.mark.skipif(not all(map(shutil.which, ["mlir-opt-22", "llc-22"])), reason="LLVM 22 is not installed")
@pytest.mark.parametrize("target", ["tahiti", "verde"])
def test_llc_selects_the_unfused_instruction(target):
    text = vecdialect.to_text(
        fused(program([("mulf", 0, 1, 0), ("subf", 0, 3, 0)]), Policy(target=target, denormals="flush"))
    )
    for command in (
        ["mlir-opt-22", "--convert-to-llvm"],
        ["mlir-translate-22", "--mlir-to-llvmir"],
        ["llc-22", "-mtriple=amdgcn", f"-mcpu={target}", "-denormal-fp-math-f32=preserve-sign"],
    ):
        text = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert "v_mad_f32" in text
    assert "v_mul_f32" not in text
