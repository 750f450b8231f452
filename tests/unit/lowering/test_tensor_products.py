"""Products on tensors get the kernels, copy only what they must, and change no tensor still in use."""

import numpy as np
import pytest

from vecdialect import interpret, jit, parse
from vecdialect.backend.jit import emit
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.internals import walk
from vecdialect.ir.target import TARGETS
from vecdialect.ir.types import is_tensor
from vecdialect.lowering.products import generic_to_contract, lower_products

pytest.importorskip("llvmlite")

MAPS = """indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]"""


def function(body, size=32):
    return f"""
    !t = tensor<{size}x{size}xf32>
    !tile = tensor<16x16xf32>
    !v = vector<16x16xf32>
    func.func @f(%a: !t, %b: !t, %c: !t) -> !t {{
      %0 = arith.constant 0 : index
      %16 = arith.constant 16 : index
      %32 = arith.constant 32 : index
      %two = arith.constant 2.0 : f32
      {body}
      return %r : !t
    }}"""


def matmul(result, lhs, rhs, output, type="!t"):
    return (
        f"%{result} = linalg.matmul ins(%{lhs}, %{rhs} : {type}, {type}) outs(%{output} : {type}) -> {type}\n"
    )


def tiled(step):
    """`step` makes %new of %t, for the rows at %i."""
    return f"""%r = scf.for %i = %0 to %32 step %16 iter_args(%t = %c) -> !t {{
      {step}
      scf.yield %new : !t
    }}"""


def sliced(lhs="a", start="z", row="%i"):
    return tiled(f"""
      %x = tensor.extract_slice %{lhs}[%i, 16] [16, 16] [1, 1] : !t to !tile
      %y = tensor.extract_slice %b[3, %i] [16, 16] [1, 1] : !t to !tile
      %z = tensor.extract_slice %t[%i, 5] [16, 16] [1, 1] : !t to !tile
      %filled = linalg.fill ins(%two : f32) outs(%z : !tile) -> !tile
      {matmul("p", "x", "y", start, "!tile")}
      %new = tensor.insert_slice %p into %t[{row}, 5] [16, 16] [1, 1] : !tile into !t""")


def contracted(lhs="a", between="", dest="t"):
    return tiled(f"""
      %x = vector.transfer_read %{lhs}[%i, %16], %two {{in_bounds = [true, true]}} : !t, !v
      %y = vector.transfer_read %b[%0, %i], %two {{in_bounds = [true, true]}} : !t, !v
      %z = vector.transfer_read %t[%i, %16], %two {{in_bounds = [true, true]}} : !t, !v
      {between}
      %p = vector.contract {{{MAPS}}} %x, %y, %z : !v, !v into !v
      %new = vector.transfer_write %p, %{dest}[%i, %16] {{in_bounds = [true, true]}} : !v, !t""")


def generic(body, maps=MAPS):
    return f"""%r = linalg.generic {{{maps}}} ins(%a, %b : !t, !t) outs(%c : !t) {{
      ^bb0(%x: f32, %y: f32, %z: f32):
        {body}
        linalg.yield %sum : f32
    }} -> !t"""


MULTIPLY_ADD = "%p = arith.mulf %y, %x : f32 %sum = arith.addf %p, %z : f32"
FILL = "%z = linalg.fill ins(%two : f32) outs(%c : !t) -> !t\n"
PROGRAMS = {
    "argument": matmul("r", "a", "b", "c"),
    "constant": "%z = arith.constant dense<3.0> : !t\n" + matmul("r", "a", "b", "z"),
    "splat": "%z = tensor.splat %two : !t\n" + matmul("r", "a", "a", "z"),
    "one fill for two": FILL + matmul("p", "a", "b", "z") + matmul("r", "p", "b", "z"),
    "output is a factor": matmul("p", "a", "b", "c") + matmul("r", "p", "b", "p"),
    "output is used later": "".join(matmul(*names) for names in ("pabc", "qabp", "rpbq")),
    "generic": generic(MULTIPLY_ADD),
    "slices": sliced(),
    "filled slice": sliced(start="filled"),
    "slice of the output as a factor": sliced(lhs="t"),
    "slice that is put elsewhere": sliced(row="1"),
    "contract": contracted(),
    "contract of its output": contracted(lhs="t"),
    "contract after an update": contracted("t", "%u = tensor.insert %two into %t[%i, %16] : !t", "u"),
}


def check(text, size=32):
    given = np.random.default_rng(0).integers(-2, 3, (3, size, size)).astype("f4")
    before = given.copy()
    np.testing.assert_array_equal(jit(text).f(*given), interpret(text, "f", *before))
    np.testing.assert_array_equal(given, before)


@pytest.mark.parametrize("name", PROGRAMS)
def test_values_are_those_of_the_interpreter(name):
    check(function(PROGRAMS[name]))


def test_loops_beside_a_product_are_vectorized():
    text = function(matmul("p", "a", "b", "c") + "%r = linalg.sub ins(%p, %a : !t, !t) outs(%p : !t) -> !t")
    check(text)
    assert "fsub <" in emit(text, "llvm")


def test_dynamic_sizes():
    text = function(FILL + matmul("r", "a", "b", "z"), "?")
    check(text, 7)
    with pytest.raises(ValueError, match="disagree on the length of loop 1"):
        jit(text).f(np.ones((3, 3), "f4"), np.ones((3, 3), "f4"), np.ones((3, 4), "f4"))


@pytest.mark.parametrize(
    ("name", "maker"),
    [
        ("argument", "buffer.writable"),
        ("constant", "tensor.empty"),
        ("splat", "tensor.empty"),
        ("generic", "buffer.writable"),
        ("slices", "buffer.writable"),
        ("contract", "buffer.writable"),
    ],
)
def test_only_the_result_is_a_new_tensor(name, maker):
    module = parse(function(PROGRAMS[name].replace("%filled =", "//")))
    lower_products(module, TARGETS["avx2"], (), threads=1)
    makers = [op.name for op in walk(module) if any(map(is_tensor, op.result_types)) and op.name != "scf.for"]
    assert makers == [maker]
    assert "vector.fma" in {op.name for op in walk(module)}


@pytest.mark.parametrize(
    "body",
    [
        generic(MULTIPLY_ADD.replace("addf", "subf")),
        generic(MULTIPLY_ADD.replace("%y, %x", "%x, %x")),
        generic(MULTIPLY_ADD, MAPS.replace("(m, k)", "(k, k)")),
        generic(MULTIPLY_ADD, MAPS.replace("(k, n)", "(m, n)")),
    ],
    ids=["difference", "square", "diagonal", "sum along one factor"],
)
def test_other_generic_ops_are_no_products(body):
    (op,) = (op for op in walk(parse(function(body))) if op.name == "linalg.generic")
    assert generic_to_contract(op) is None


def test_the_rewrites_are_checked():
    checker = RewriteChecker()
    emit(function(generic(MULTIPLY_ADD), 2), "llvm", [checker])
    assert checker.verdicts and not checker.unchecked
