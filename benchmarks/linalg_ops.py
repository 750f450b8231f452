"""Each linalg op, and arithmetic on tensors, through the JIT.

A small op works on about 1,000 elements, and a large one on 30,000 to 250,000.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peers import DTYPES, FLOATS, INTEGERS, Case, function_named, numbers, print_speedups, shaped
from vecdialect.dialects.linalg.table import NAMED_OPS


class Row(NamedTuple):
    shapes: str
    """Of the inputs %a, %b and the output %r, by their letters in `_shapes`."""
    body: str
    """`{operands}` is the lists of `ins` and `outs`, and `{E}` the element type."""
    formula: Callable[..., Any]
    elements: tuple[str, ...] = tuple(DTYPES)


def _shapes(n: int) -> dict[str, tuple[int, ...]]:
    return {
        "S": (),
        "R": (n,),
        "M": (n, n),
        "P": (n // 8, n // 8, 8, 8),
        "C": (n // 8, 8, n),
        "D": (n, n // 8, 8),
    }


def _softmax(xp: Any, a: Any) -> Any:
    e = xp.exp(a - a.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def _generic(maps: str, iterators: str, body: str) -> str:
    listed = ", ".join(f"affine_map<(i, j) -> ({', '.join(dims)})>" for dims in maps.split(","))
    kinds = ", ".join({"p": '"parallel"', "r": '"reduction"'}[kind] for kind in iterators)
    arguments = ", ".join(f"%{name}: {{E}}" for name in "xyz"[: maps.count(",") + 1])
    return (
        f"linalg.generic {{{{indexing_maps = [{listed}], iterator_types = [{kinds}]}}}} {{operands}} "
        f"{{{{ ^bb0({arguments}): {body} linalg.yield %e : {{E}} }}}}"
    )


def _reduce(op: str, dimensions: list[int]) -> str:
    return f"linalg.reduce {{{{ arith.{{{op}}} }}}} {{operands}} dimensions = {dimensions}"


_UNARY = ["exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "tanh", "erf"]
_BINARY = {"add": "add", "sub": "subtract", "mul": "multiply", "max": "maximum", "min": "minimum"}

ROWS = {
    **{name: Row("M M", f"linalg.{name} {{operands}}", function_named(name), FLOATS) for name in _UNARY},
    **{
        name: Row("MM M", f"linalg.{name} {{operands}}", function_named(in_numpy))
        for name, in_numpy in _BINARY.items()
    },
    "square": Row("M M", "linalg.square {operands}", lambda xp, a: a * a, FLOATS),
    "div": Row("MM M", "linalg.div {operands}", lambda xp, a, b: a / b, FLOATS),
    "div_unsigned": Row("MM M", "linalg.div_unsigned {operands}", lambda xp, a, b: a // b, INTEGERS),
    "powf": Row("MM M", "linalg.powf {operands}", lambda xp, a, b: a**b, FLOATS),
    "elementwise": Row(
        "M M",
        "linalg.elementwise kind=#linalg.elementwise_kind<exp> {operands}",
        function_named("exp"),
        FLOATS,
    ),
    "map, sin": Row("M M", "linalg.map {{ math.sin }} {operands}", function_named("sin"), FLOATS),
    "fill": Row(
        "R M",
        "%c0 = index.constant 0\n%x = memref.load %a[%c0] : {R}\nlinalg.fill ins(%x : {E}) outs(%r : {M})",
        lambda xp, a: xp.full(2 * a.shape, a[0]),
    ),
    "copy": Row("M M", "linalg.copy {operands}", lambda xp, a: a.copy()),
    "map": Row("MM M", "linalg.map {{ arith.{add} }} {operands}", lambda xp, a, b: a + b),
    "transpose": Row("M M", "linalg.transpose {operands} permutation = [1, 0]", lambda xp, a: a.T),
    "transpose, 3-D": Row(
        "C D", "linalg.transpose {operands} permutation = [2, 0, 1]", lambda xp, a: a.transpose(2, 0, 1)
    ),
    "broadcast, rows": Row(
        "R M", "linalg.broadcast {operands} dimensions = [0]", lambda xp, a: xp.broadcast_to(a, 2 * a.shape)
    ),
    "broadcast, columns": Row(
        "R M",
        "linalg.broadcast {operands} dimensions = [1]",
        lambda xp, a: xp.broadcast_to(a[:, None], 2 * a.shape),
    ),
    "reduce, sum of all": Row("M S", _reduce("add", [0, 1]), lambda xp, a: a.sum(None, a.dtype)),
    "reduce, sum of rows": Row("M R", _reduce("add", [1]), lambda xp, a: a.sum(1, a.dtype)),
    "reduce, sum of columns": Row("M R", _reduce("add", [0]), lambda xp, a: a.sum(0, a.dtype)),
    "reduce, max of rows": Row("M R", _reduce("max", [1]), lambda xp, a: a.max(1)),
    "reduce, max of columns": Row("M R", _reduce("max", [0]), lambda xp, a: a.max(0)),
    "generic, bias": Row(
        "MR M", _generic("ij,j,ij", "pp", "%e = arith.{add} %x, %y : {E}"), lambda xp, a, b: a + b
    ),
    "generic, transposed sum": Row(
        "MM M", _generic("ij,ji,ij", "pp", "%e = arith.{add} %x, %y : {E}"), lambda xp, a, b: a + b.T
    ),
    "generic, sum of squares": Row(
        "M R",
        _generic("ij,i", "pr", "%s = arith.{mul} %x, %x : {E} %e = arith.{add} %y, %s : {E}"),
        lambda xp, a: (a * a).sum(1, a.dtype),
    ),
    "softmax": Row("M M", "linalg.softmax dimension(1) {operands}", _softmax, FLOATS),
    "pack": Row(
        "M P",
        "%t = tensor.empty() : {P}\n"
        "%r = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %t : {M} -> {P}",
        lambda xp, a: a.reshape(len(a) // 8, 8, -1, 8).swapaxes(1, 2),
    ),
    "unpack": Row(
        "P M",
        "%t = tensor.empty() : {M}\n"
        "%r = linalg.unpack %a inner_dims_pos = [0, 1] inner_tiles = [8, 8] into %t : {P} -> {M}",
        lambda xp, a: a.swapaxes(1, 2).reshape(8 * len(a), -1),
    ),
    "add, on tensors": Row(
        "MM M",
        "%t = tensor.empty() : {M}\n%r = linalg.add ins(%a, %b : {M}, {M}) outs(%t : {M}) -> {M}",
        lambda xp, a, b: a + b,
    ),
    "arith.add, on tensors": Row("MM M", "%r = arith.{add} %a, %b : {M}", lambda xp, a, b: a + b),
    "a chain, on tensors": Row(
        "MM M",
        "%x = arith.mulf %a, %b : {M}\n%y = math.tanh %x : {M}\n"
        "%z = arith.addf %y, %a : {M}\n%r = arith.mulf %z, %x : {M}",
        lambda xp, a, b: (xp.tanh(a * b) + a) * (a * b),
        FLOATS,
    ),
    "math.exp, on tensors": Row("M M", "%r = math.exp %a : {M}", function_named("exp"), FLOATS),
}


def _function(body: str, inputs: list[str], output: str, *, returns: bool) -> str:
    parameters = [f"%{name}: {type}" for name, type in zip("abcd", inputs)]
    if returns:
        return f"func.func @f({', '.join(parameters)}) -> {output} {{ {body}\nreturn %r : {output} }}"
    return f"func.func @f({', '.join(parameters)}, %r: {output}) {{ {body}\nreturn }}"


def _operands(inputs: list[str], output: str) -> str:
    names = ", ".join(f"%{name}" for name in "abcd"[: len(inputs)])
    return f"ins({names} : {', '.join(inputs)}) outs(%r : {output})"


def _case(row: Row, element: str, large: bool) -> Case | None:
    if element not in row.elements:
        return None
    shapes, (keys, result), returns = _shapes(512 if large else 32), row.shapes.split(), "%r =" in row.body
    types = {key: shaped("tensor" if returns else "memref", shape, element) for key, shape in shapes.items()}
    inputs, ops = (
        [types[key] for key in keys],
        ("addf", "mulf", "maximumf") if element in FLOATS else ("addi", "muli", "maxsi"),
    )
    body = row.body.format(
        **types, **dict(zip(("add", "mul", "max"), ops)), E=element, operands=_operands(inputs, types[result])
    )
    arrays = [numbers(shapes[key], element, seed) for seed, key in enumerate(keys)]
    return Case(_function(body, inputs, types[result], returns=returns), arrays, row.formula, returns)


# Products, convolutions and pooling follow from their rows in the dialect's table.


def _sizes(einsum: str, large: bool) -> dict[str, int]:
    """Of each loop."""
    spatial = [letter for letter in "dhw" if letter.upper() in einsum]
    if not spatial:
        side = {1: 1 << 18, 2: 512}.get(len(set(einsum) & set("mnk")), 128) if large else 16
        tiled = {"M": side // 8, "N": side // 8, "K": side // 8, "m": 8, "n": 8, "k": 8}
        return {"b": 4, "m": side, "n": side, "k": side} | (tiled if "M" in einsum else {})
    channels = 32 if large else 8
    points = 64 if not large else 1024 if "c" in einsum else 1024 * channels
    side = round(points ** (1 / len(spatial)))
    windows = {letter: size for each in spatial for letter, size in ((each, side), (each.upper(), 3))}
    return {"n": 1, "g": 2, "m": 2, "c": channels, "f": channels} | windows


def _einsum_formula(name: str, einsum: str, sizes: dict[str, int]) -> Callable[..., Any]:
    (image, kernel, *zeros), output = einsum.split("->")[0].split(","), einsum.split("->")[1]
    window = [letter for letter in "DHW" if letter in kernel]

    def at(array: Any, letters: str, picks: dict[str, Any]) -> Any:
        return array[tuple(picks.get(letter, slice(None)) for letter in letters)]

    def formula(xp: Any, a: Any, b: Any, *zero_points: Any) -> Any:
        if a.dtype == np.int8 and not name.startswith("pooling"):
            a, b = a.astype(np.int32), b.astype(np.int32)
        if zeros:
            a, b = a - zero_points[0], b - zero_points[1]
        if xp is not np and "f" in kernel and "g" not in kernel and a.dtype.kind == "f":
            from jax import lax

            layouts = (
                image.upper(),
                kernel.upper().replace("F", "O").replace("C", "I"),
                output.upper().replace("F", "C"),
            )
            return lax.conv_general_dilated(a, b, [1] * len(window), "VALID", dimension_numbers=layouts)
        terms = []
        for offsets in itertools.product(range(3), repeat=len(window)):
            shifted = at(
                a, image, {k.lower(): slice(i, i + sizes[k.lower()]) for k, i in zip(window, offsets)}
            )
            if name.startswith("pooling"):
                terms.append(shifted)
            else:
                rest = "".join(letter for letter in kernel if letter not in window)
                weights = at(b, kernel, dict(zip(window, offsets)))
                terms.append(xp.einsum(f"{image},{rest}->{output}", shifted, weights, optimize=a.size > 4096))
        return reduce(xp.maximum if "_max" in name else xp.minimum if "_min" in name else xp.add, terms)

    return formula


def _einsum_case(name: str, einsum: str, element: str, large: bool) -> Case | None:
    (image, kernel, *zeros), output = einsum.split("->")[0].split(","), einsum.split("->")[1]
    if (zeros and element != "i8") or (name.endswith("unsigned") and element in FLOATS):
        return None
    sizes = _sizes(einsum, large)
    total = "i32" if element == "i8" and not name.startswith("pooling") else element
    padded = [sizes[letter] + 2 * (letter in "dhw") for letter in image]
    arrays = [numbers(padded, element), numbers([sizes[letter] for letter in kernel], element, 1)]
    inputs = [shaped("memref", array.shape, element) for array in arrays] + ["i32"] * len(zeros)
    result = shaped("memref", [sizes[letter] for letter in output], total)
    start = (100 if "_min" in name else 0) * (1.0 if element in FLOATS else 1)
    body = f"""%start = arith.constant {start} : {total}
      linalg.fill ins(%start : {total}) outs(%r : {result})
      linalg.{name} {_operands(inputs, result)}"""
    text = _function(body, inputs, result, returns=False)
    return Case(text, arrays + [np.int32(3)] * len(zeros), _einsum_formula(name, einsum, sizes))


def main() -> None:
    named = NAMED_OPS.values()
    sums = {kind.name.removeprefix("linalg."): kind.einsum for kind in named if kind.einsum[0].isalpha()}
    print_speedups(
        {name: partial(_case, row) for name, row in ROWS.items()}
        | {name: partial(_einsum_case, name, einsum) for name, einsum in sums.items()}
    )
