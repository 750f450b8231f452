"""A product has the same bits on any number of threads."""

import numpy as np
import pytest

from vecdialect import jit, parse
from vecdialect.dialects.scf import TasksOp
from vecdialect.lowering import lower

DTYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i8": np.int8, "i32": np.int32}
SUBSCRIPTS = {
    "matmul": "mk,kn->mn",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmk,bkn->mn",
}


def product(op, sizes, dynamic="", elements=("f32",) * 3, *, flipped="", fills=False):
    """The text and the arrays. `dynamic` names loops, and `flipped` the operands that are column-major."""
    rng, types, arrays = np.random.default_rng(0), [], []
    for name, loops, element in zip("abc", SUBSCRIPTS[op].replace("->", ",").split(","), elements):
        shape = ["?" if loop in dynamic else str(sizes[loop]) for loop in loops]
        layout = f", strided<[1, {shape[0]}]>" if name in flipped else ""
        types.append(f"memref<{'x'.join(shape)}x{element}{layout}>")
        numbers = rng.normal(0, 30 if element[0] == "i" else 1, [sizes[loop] for loop in loops])
        arrays.append(numbers.astype(DTYPES[element], "F" if name in flipped else "C"))
    a, b, c = types
    fill = f"%zero = arith.constant 0.0 : f32\n linalg.fill ins(%zero : f32) outs(%c : {c})"
    text = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
      {fill * fills}
      linalg.{op} ins(%a, %b : {a}, {b}) outs(%c : {c})
      return
    }}"""
    return text, arrays


def task_loops(text, threads):
    lower(module := parse(text), "avx2", threads=threads)
    return sum(isinstance(op, TasksOp) for op in module.walk())


def case(op, *options, **keywords):
    sizes = {loop: keywords.pop(loop) for loop in "bmnk" if loop in keywords}
    name = "-".join(map(str, [op, *sizes.values(), *options[:1]]))
    return pytest.param(op, lambda: product(op, sizes, *options, **keywords), id=name)


@pytest.mark.parametrize(
    ("op", "make"),
    [
        case("matmul", m=101, n=99, k=130),
        case("matmul", m=2, n=1000, k=700, fills=True),
        case("matmul", m=3000, n=3, k=200),
        case("matmul", m=64, n=64, k=300, flipped="ac", elements=("f16", "f16", "f32")),
        case("matmul", m=96, n=64, k=301, elements=("i8", "i8", "i32")),
        case("matmul", "mnk", m=7, n=700, k=300),
        case("matmul", "m", m=97, n=64, k=200),
        case("matvec", m=1001, k=333),
        case("vecmat", "nk", n=1001, k=333),
        case("batch_matmul", "b", b=4001, m=4, n=4, k=4),
        case("batch_reduce_matmul", b=2, m=96, n=64, k=128),
    ],
)
def test_each_element_is_summed_alike(op, make):
    text, (a, b, start) = make()
    alone, shared = start.copy("K"), start.copy("K")
    jit(text, threads=1).f(a, b, alone)
    jit(text, threads=3).f(a, b, shared)
    assert alone.tobytes() == shared.tobytes()
    wanted = np.einsum(SUBSCRIPTS[op], a.astype(float), b.astype(float)) + start * ("fill" not in text)
    np.testing.assert_allclose(shared, wanted, atol=1e-3)


def test_a_product_reads_the_old_values_of_an_operand_that_it_overwrites():
    text, (a, _, _) = product("matmul", dict.fromkeys("mnk", 128))
    wanted = a + a.astype(float) @ a
    jit(text, threads=3).f(a, a, a)
    np.testing.assert_allclose(a, wanted, atol=1e-3)


@pytest.mark.parametrize(
    ("op", "sizes", "threads", "count"),
    [
        ("matmul", (1, 256, 256, 256), 2, 1),
        ("matmul", (1, 256, 256, 256), 1, 0),
        ("matmul", (1, 48, 48, 48), 2, 0),
        ("matvec", (1, 1024, 1, 1024), 2, 1),
        ("matvec", (1, 256, 1, 256), 2, 0),
        ("batch_matmul", (64, 128, 128, 128), 2, 1),
        ("batch_matmul", (3, 128, 128, 128), 2, 1),
        ("batch_matmul", (64, 4, 4, 4), 2, 0),
    ],
)
def test_only_large_products_are_shared(op, sizes, threads, count):
    assert task_loops(product(op, dict(zip("bmnk", sizes)))[0], threads) == count
