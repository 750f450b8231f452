"""Contractions of narrow integers are exact with each set of dot-product instructions."""

from dataclasses import replace

import numpy as np
import pytest

from vecdialect import jit, parse
from vecdialect.backend.jit import emit
from vecdialect.backend.native import engine
from vecdialect.backend.platforms import Platform
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.internals import walk
from vecdialect.ir.target import TARGETS
from vecdialect.lowering.vector.dot_instructions import DotOp
from vecdialect.lowering.vector.dot_products import use_dot_products

VNNI = replace(TARGETS["avx512"], dot_products=("pmaddwd", "vpdpbusd"))
SDOT = replace(TARGETS["neon"], dot_products=("sdot", "udot"))


def contraction(subscripts, sizes, lhs, rhs):
    """As `einsum` has it, on factors of two NumPy types, which are extended first."""
    operands, loops = subscripts.replace("->", ",").split(","), ", ".join(sizes)
    shapes = ["".join(f"{sizes[loop]}x" for loop in operand) for operand in operands]
    maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(operand)})>" for operand in operands)
    roles = ", ".join('"parallel"' if loop in operands[2] else '"reduction"' for loop in sizes)
    x, y = (f"vector<{shape}i{8 * np.dtype(type).itemsize}>" for shape, type in zip(shapes, (lhs, rhs)))
    a, b, c = (f"vector<{shape}i32>" if shape else "i32" for shape in shapes)
    return f"""func.func @f(%x: {x}, %y: {y}, %c: {c}) -> {c} {{
      %a = arith.ext{lhs[0].replace("i", "s")}i %x : {x} to {a}
      %b = arith.ext{rhs[0].replace("i", "s")}i %y : {y} to {b}
      %0 = vector.contract {{indexing_maps = [{maps}], iterator_types = [{roles}]}}
        %a, %b, %c : {a}, {b} into {c}
      return %0 : {c}
    }}"""


@pytest.mark.parametrize(
    ("subscripts", "sizes", "lhs", "rhs"),
    [
        ("ik,ik->i", {"i": 16, "k": 4}, "i1", "i1"),
        ("ik,ik->i", {"i": 11, "k": 4}, "u1", "i1"),
        ("ik,ik->i", {"i": 3, "k": 2}, "i2", "i2"),
        ("ik,ik->i", {"i": 8, "k": 2}, "u2", "i2"),
        ("k,k->", {"k": 72}, "u1", "u1"),
        ("ik,k->i", {"i": 3, "k": 32}, "i1", "i2"),
        ("ik,kj->ij", {"i": 2, "j": 9, "k": 8}, "i1", "u1"),
        ("ki,jk->ij", {"i": 2, "j": 8, "k": 6}, "i1", "i1"),
        ("ik,kj->ij", {"i": 16, "j": 16, "k": 64}, "i1", "i1"),
    ],
)
def test_compiled_contractions_are_exact(subscripts, sizes, lhs, rhs):
    compiled, rng = jit(contraction(subscripts, sizes, lhs, rhs)).f, np.random.default_rng(0)
    shapes = [[sizes[loop] for loop in operand] for operand in subscripts.replace("->", ",").split(",")]

    def factor(type, shape):
        least, most = np.iinfo(type).min, np.iinfo(type).max
        return rng.choice([least, least, most, rng.integers(least, most)], shape).astype(type)

    for _ in range(20):
        x, y, acc = map(factor, (lhs, rhs, "i4"), shapes)
        expected = (np.einsum(subscripts, x.astype("i8"), y.astype("i8")) + acc).astype("i4")
        np.testing.assert_array_equal(compiled(x.view(f"i{lhs[1]}"), y.view(f"i{rhs[1]}"), acc[()]), expected)


@pytest.mark.parametrize(
    ("target", "lhs", "rhs", "used"),
    [
        (VNNI, "u1", "i1", ["vpdpbusd"]),
        (VNNI, "i1", "u1", ["vpdpbusd"]),
        (VNNI, "i1", "i1", ["vpdpbusd"] * 2),
        (VNNI, "u1", "u1", ["pmaddwd"] * 2),
        (SDOT, "i1", "i1", ["sdot"]),
        (SDOT, "u1", "u1", ["udot"]),
        (SDOT, "u1", "i1", []),
    ],
)
def test_instructions_of_other_processors_give_the_same_sums(target, lhs, rhs, used):
    module, checker = parse(contraction("ik,ik->i", {"i": 2, "k": 4}, lhs, rhs)), RewriteChecker()
    use_dot_products(module, target, [checker])
    assert [op.mnemonic.data for op in walk(module) if isinstance(op, DotOp)] == used
    assert checker.verdicts and not checker.unchecked


@pytest.mark.parametrize(
    ("target", "triple", "model", "type", "group", "instruction"),
    [
        (VNNI, "x86_64-unknown-linux-gnu", "znver4", "i1", 4, "vpdpbusd"),
        (VNNI, "x86_64-unknown-linux-gnu", "znver4", "i2", 2, "vpdpwssd"),
        (SDOT, "aarch64-unknown-linux-gnu", "neoverse-n1", "i1", 4, "sdot"),
        (SDOT, "aarch64-unknown-linux-gnu", "neoverse-n1", "u1", 4, "udot"),
    ],
)
@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_llvm_has_the_instructions(monkeypatch, target, triple, model, type, group, instruction, lanes):
    monkeypatch.setitem(TARGETS, model, target)
    monkeypatch.setitem(engine._INSTRUCTION_SETS, model, (model, ""))
    text = contraction("ik,ik->i", {"i": lanes, "k": group}, type, type)
    assert instruction in emit(text, "asm", platform=Platform(model, triple))


def test_a_reduction_of_extended_products_is_a_contraction():
    text = """func.func @f(%x: vector<8x4xi8>, %y: vector<4xi8>, %c: vector<8xi32>) -> vector<8xi32> {
      %a = arith.extui %x : vector<8x4xi8> to vector<8x4xi32>
      %rows = vector.broadcast %y : vector<4xi8> to vector<8x4xi8>
      %b = arith.extsi %rows : vector<8x4xi8> to vector<8x4xi32>
      %products = arith.muli %a, %b : vector<8x4xi32>
      %0 = vector.multi_reduction <add>, %products, %c [1] : vector<8x4xi32> to vector<8xi32>
      return %0 : vector<8xi32>
    }"""
    assert emit(text, "asm", platform=Platform("avx2", "x86_64-unknown-linux-gnu")).count("vpmaddwd") == 2
    x, y = np.arange(224, 256, dtype="u1").reshape(8, 4), np.array([-128, 127, -1, 5], "i1")
    np.testing.assert_array_equal(jit(text).f(x.view("i1"), y, np.ones(8, "i4")), x.astype("i4") @ y + 1)
