"""Products on tensors through the JIT. Each call returns a new array, and i8 is summed in i32."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from functools import partial
from typing import Any

import numpy as np

from benchmarks.peers import FLOATS, Case, numbers, print_speedups, shaped


def _product(xp: Any, a: Any, b: Any) -> Any:
    total = np.dtype("i4") if a.dtype.kind == "i" else a.dtype
    return np.matmul(a, b, dtype=total) if xp is np else xp.matmul(a, b, preferred_element_type=total)


def _case(op: str, einsum: str, element: str, large: bool, *, unit: str = "") -> Case:
    """With `unit`, the factors' sizes are dynamic, and the one of that letter is 1."""
    sizes = dict.fromkeys("mnk", 256 if large else 16) | {"b": 4, unit: 1}
    shapes = [[sizes[letter] for letter in term] for term in einsum.split()]
    total, zero = (element, "0.0") if element in FLOATS else ("i32", "0")
    a, b = (f"tensor<?x?x{element}>" if unit else shaped("tensor", shape, element) for shape in shapes[:2])
    c = shaped("tensor", shapes[2], total)
    start, output = f"%start = arith.constant dense<{zero}> : {c}", c
    if unit:
        output = f"tensor<?x?x{total}>"
        start = f"""%zero = arith.constant {zero} : {total}
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %m = tensor.dim %a, %c0 : {a}
          %n = tensor.dim %b, %c1 : {b}
          %start = tensor.splat %zero[%m, %n] : {output}"""
    text = f"""func.func @f(%a: {a}, %b: {b}) -> {output} {{
      {start}
      %c = linalg.{op} ins(%a, %b : {a}, {b}) outs(%start : {output}) -> {output}
      return %c : {output}
    }}"""
    inputs = [numbers(shape, element, seed) for seed, shape in enumerate(shapes[:2])]
    return Case(text, inputs, _product, returns=True)


def main() -> None:
    print_speedups(
        {
            "matmul": partial(_case, "matmul", "mk kn mn"),
            "batch_matmul": partial(_case, "batch_matmul", "bmk bkn bmn"),
            "matvec": partial(_case, "matvec", "mk k m"),
            "dynamic matmul, one row": partial(_case, "matmul", "mk kn mn", unit="m"),
            "dynamic matmul, one column": partial(_case, "matmul", "mk kn mn", unit="n"),
        }
    )
