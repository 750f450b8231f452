"""Each vector op that computes or moves something, in a loop over 65,536 elements, through the JIT.

A small op has 16 lanes or 4 x 4, and a large one 256 or 16 x 16.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peers import DTYPES, FLOATS, Case, function_named, numbers, print_speedups, shaped
from vecdialect.lowering.elementary import FORMULAS

ELEMENTS = 1 << 16


class Row(NamedTuple):
    shapes: str
    """Of the operands %a, %b, %c, then of %r unless the body writes %R itself. See `_shapes`."""
    body: str
    """A letter stands for its type. %a was read from row %i of the memref %A, and %r is written to %R."""
    formula: Callable[..., Any]
    """The arrays have one more dimension in front."""
    elements: tuple[str, ...] = tuple(DTYPES)


def _shapes(side: int) -> dict[str, tuple[int, ...]]:
    lanes = side * side
    return {"S": (), "R": (side,), "M": (side, side), "V": (lanes,), "H": (lanes // 2,), "W": (2 * lanes,)}


def _scattered(lanes: int) -> np.ndarray:
    """A permutation, as `_INDICES` computes it."""
    return np.arange(lanes) * 7 % lanes


def _function(name: str) -> Row:
    if name in ("atan2", "powf"):
        return Row("VV V", f"%r = math.{name} %a, %b : {{V}}", function_named(name), FLOATS)
    if name == "acosh":
        body = "%one = arith.constant dense<1.0> : {V}\n%x = arith.addf %a, %one : {V}\n"
        return Row("V V", body + "%r = math.acosh %x : {V}", lambda xp, a: xp.acosh(a + 1), FLOATS)
    return Row("V V", f"%r = math.{name} %a : {{V}}", function_named(name), FLOATS)


_INDICES = "%at = arith.constant dense<{scattered}> : vector<{lanes}xi32>\n"
_ALL = "%all = vector.constant_mask [{lanes}] : {mask}\n"
_GREATER = "%on = arith.{greater}, %a, %b : {V}\n"


def _packed(xp: Any, a: Any, b: Any) -> Any:
    order = xp.argsort(a <= b, axis=1, stable=True)
    return xp.take_along_axis(xp.where(a > b, a, 0), order, 1)


def _unpacked(xp: Any, a: Any, b: Any) -> Any:
    return xp.where(a > b, xp.take_along_axis(b, xp.maximum(xp.cumsum(a > b, 1) - 1, 0), 1), a)


_SWAPPED = "{{permutation_map = affine_map<(i, j, k) -> (k, j)>}}"
_LANE = "%k = arith.remui %i, %lanes : index\n"
_INDEXED = "[%i, %c0][%at], %all, %a : {A}, vector<{lanes}xi32>, {mask}, {V}"
_MATMUL = """{{iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}}"""

ROWS = {
    "load, store": Row(
        "V ",
        "%v = vector.load %A[%i, %c0] : {A}, {V}\nvector.store %v, %R[%i, %c0] : {A}, {V}",
        lambda xp, a: a.copy(),
    ),
    "transfer_read, transposing": Row(
        "M M",
        "%r = vector.transfer_read %A[%i, %c0, %c0], %zero " + _SWAPPED + " : {A}, {M}",
        lambda xp, a: a.swapaxes(1, 2),
    ),
    "transfer_read, padding": Row(
        "H V",
        "%r = vector.transfer_read %A[%i, %c0], %zero : {A}, {V}",
        lambda xp, a: xp.concatenate([a, xp.zeros_like(a)], 1),
    ),
    "transfer_write, transposing": Row(
        "M ",
        "vector.transfer_write %a, %R[%i, %c0, %c0] " + _SWAPPED + " : {M}, {A}",
        lambda xp, a: a.swapaxes(1, 2),
    ),
    "maskedload": Row(
        "VV V",
        _GREATER + "%r = vector.maskedload %B[%i, %c0], %on, %a : {A}, {mask}, {V} into {V}",
        lambda xp, a, b: xp.where(a > b, b, a),
    ),
    "maskedstore": Row(
        "VV ",
        _GREATER + "vector.maskedstore %R[%i, %c0], %on, %a : {A}, {mask}, {V}",
        lambda xp, a, b: xp.where(a > b, a, 0),
    ),
    "expandload": Row(
        "VV V",
        _GREATER + "%r = vector.expandload %B[%i, %c0], %on, %a : {A}, {mask}, {V} into {V}",
        _unpacked,
    ),
    "compressstore": Row(
        "VV ", _GREATER + "vector.compressstore %R[%i, %c0], %on, %a : {A}, {mask}, {V}", _packed
    ),
    "gather": Row(
        "V V",
        _INDICES + _ALL + "%r = vector.gather %A" + _INDEXED + " into {V}",
        lambda xp, a: a.take(_scattered(a.shape[1]), 1),
    ),
    "scatter": Row(
        "V ",
        _INDICES + _ALL + "vector.scatter %R" + _INDEXED,
        lambda xp, a: a.take(_scattered(a.shape[1]).argsort(), 1),
    ),
    "create_mask": Row(
        "VV V",
        "%on = vector.create_mask %i : {mask}\n%r = arith.select %on, %a, %b : {mask}, {V}",
        lambda xp, a, b: xp.where(xp.arange(a.shape[1]) < xp.arange(len(a))[:, None], a, b),
    ),
    "mask": Row(
        "VV S",
        _GREATER + "%r = vector.mask %on {{ vector.reduction <add>, %a : {V} into {S} }} : {mask} -> {S}",
        lambda xp, a, b: xp.where(a > b, a, 0).sum(1, a.dtype),
    ),
    "step": Row(
        "V V",
        "%s = vector.step : vector<{lanes}xindex>\n"
        "%t = arith.index_cast %s : vector<{lanes}xindex> to {V}\n%r = arith.addi %a, %t : {V}",
        lambda xp, a: a + np.arange(a.shape[1]).astype(a.dtype),
        ("i32", "i8"),
    ),
    "broadcast, scalar": Row(
        "S V",
        "%r = vector.broadcast %a : {S} to {V}",
        lambda xp, a: xp.broadcast_to(a[:, None], (len(a), ELEMENTS // len(a))),
    ),
    "broadcast, row": Row(
        "R M", "%r = vector.broadcast %a : {R} to {M}", lambda xp, a: xp.repeat(a[:, None], a.shape[1], 1)
    ),
    "extract": Row("M R", "%r = vector.extract %a[1] : {R} from {M}", lambda xp, a: a[:, 1]),
    "extract, dynamic": Row(
        "V S",
        _LANE + "%r = vector.extract %a[%k] : {S} from {V}",
        lambda xp, a: a[xp.arange(len(a)), xp.arange(len(a)) % a.shape[1]],
    ),
    "insert": Row(
        "MR M",
        "%r = vector.insert %b, %a[0] : {R} into {M}",
        lambda xp, a, b: xp.concatenate([b[:, None], a[:, 1:]], 1),
    ),
    "insert, dynamic": Row(
        "VS V",
        _LANE + "%r = vector.insert %b, %a[%k] : {S} into {V}",
        lambda xp, a, b: xp.where(
            xp.arange(a.shape[1]) == xp.arange(len(a))[:, None] % a.shape[1], b[:, None], a
        ),
    ),
    "extract_strided_slice": Row(
        "V H",
        "%r = vector.extract_strided_slice %a {{offsets = [1], sizes = [{half}], strides = [1]}}"
        " : {V} to {H}",
        lambda xp, a: a[:, 1 : 1 + a.shape[1] // 2],
    ),
    "insert_strided_slice": Row(
        "VH V",
        "%r = vector.insert_strided_slice %b, %a {{offsets = [1], strides = [1]}} : {H} into {V}",
        lambda xp, a, b: xp.concatenate([a[:, :1], b, a[:, 1 + b.shape[1] :]], 1),
    ),
    "to_elements, from_elements": Row(
        "R R",
        "%e:{side} = vector.to_elements %a : {R}\n%r = vector.from_elements {backwards} : {R}",
        lambda xp, a: a[:, ::-1],
    ),
    "shuffle": Row(
        "V V",
        "%r = vector.shuffle %a, %a {scattered} : {V}, {V}",
        lambda xp, a: a.take(_scattered(a.shape[1]), 1),
    ),
    "interleave": Row(
        "VV W",
        "%r = vector.interleave %a, %b : {V} -> {W}",
        lambda xp, a, b: xp.stack([a, b], 2).reshape(len(a), -1),
    ),
    "deinterleave": Row(
        "V H",
        "%e, %o = vector.deinterleave %a : {V} -> {H}\n%r = arith.{add} %e, %o : {H}",
        lambda xp, a: a[:, ::2] + a[:, 1::2],
    ),
    "transpose": Row("M M", "%r = vector.transpose %a, [1, 0] : {M} to {M}", lambda xp, a: a.swapaxes(1, 2)),
    "shape_cast": Row(
        "M V", "%r = vector.shape_cast %a : {M} to {V}", lambda xp, a: a.reshape(len(a), -1).copy()
    ),
    "bitcast": Row(
        "V V",
        "%t = vector.bitcast %a : {V} to {bytes}\n%r = vector.bitcast %t : {bytes} to {V}",
        lambda xp, a: a.copy(),
    ),
    "fma": Row("VVV V", "%r = vector.fma %a, %b, %c : {V}", lambda xp, a, b, c: a * b + c, FLOATS),
    "outerproduct": Row(
        "RR M", "%r = vector.outerproduct %a, %b : {R}, {R}", lambda xp, a, b: a[:, :, None] * b[:, None]
    ),
    "contract": Row(
        "MMM M",
        "%r = vector.contract " + _MATMUL + " %a, %b, %c : {M}, {M} into {M}",
        lambda xp, a, b, c: a @ b + c,
    ),
    "reduction, add": Row(
        "V S", "%r = vector.reduction <add>, %a : {V} into {S}", lambda xp, a: a.sum(1, a.dtype)
    ),
    "reduction, max": Row("V S", "%r = vector.reduction <{max}>, %a : {V} into {S}", lambda xp, a: a.max(1)),
    "multi_reduction, inner": Row(
        "MR R",
        "%r = vector.multi_reduction <add>, %a, %b [1] : {M} to {R}",
        lambda xp, a, b: a.sum(2, a.dtype) + b,
    ),
    "multi_reduction, outer": Row(
        "MR R",
        "%r = vector.multi_reduction <add>, %a, %b [0] : {M} to {R}",
        lambda xp, a, b: a.sum(1, a.dtype) + b,
    ),
    "scan": Row(
        "MR M",
        "%r, %last = vector.scan <add>, %a, %b {{inclusive = true, reduction_dim = 1}} : {M}, {R}",
        lambda xp, a, b: a.cumsum(2, a.dtype),
    ),
} | {kind.name: _function(kind.name.removeprefix("math.")) for kind in FORMULAS}


def _case(row: Row, element: str, large: bool) -> Case | None:
    if element not in row.elements:
        return None
    side = 16 if large else 4
    lanes, shapes, is_float = side * side, _shapes(side), element in FLOATS
    (inputs, result), count = row.shapes.split(" "), ELEMENTS // lanes
    types = {key: shaped("vector", shape, element) if shape else element for key, shape in shapes.items()}
    memrefs = {key: shaped("memref", (count, *shape), element) for key, shape in shapes.items()}

    def place(name: str, key: str) -> str:
        return f"%{name.upper()}[%i{', %c0' * len(shapes[key])}]"

    lines = [
        f"%{name} = vector.transfer_read {place(name, key)}, %zero : {memrefs[key]}, {types[key]}"
        if shapes[key]
        else f"%{name} = memref.load {place(name, key)} : {memrefs[key]}"
        for name, key in zip("abc", inputs)
    ]
    lines.append(
        row.body.format(
            **types,
            A=memrefs[inputs[0]],
            side=side,
            lanes=lanes,
            half=lanes // 2,
            mask=f"vector<{lanes}xi1>",
            bytes=f"vector<{lanes * np.dtype(DTYPES[element]).itemsize}xi8>",
            scattered=_scattered(lanes).tolist(),
            backwards=", ".join(f"%e#{i}" for i in reversed(range(side))),
            add="addf" if is_float else "addi",
            max="maximumf" if is_float else "maxsi",
            greater="cmpf ogt" if is_float else "cmpi sgt",
        )
    )
    if result == "S":
        lines.append(f"memref.store %r, %R[%i] : {memrefs[result]}")
    elif result:
        lines.append(f"vector.transfer_write %r, {place('r', result)} : {types[result]}, {memrefs[result]}")
    parameters = [
        f"%{name}: {memrefs[key]}" for name, key in (*zip("ABC", inputs), ("R", result or inputs[0]))
    ]
    body = "\n".join(lines)
    text = f"""func.func @f({", ".join(parameters)}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %lanes = arith.constant {lanes} : index
      %count = arith.constant {count} : index
      %zero = arith.constant {"0.0" if is_float else 0} : {element}
      scf.for %i = %c0 to %count step %c1 {{ {body} }}
      return
    }}"""
    arrays = [numbers((count, *shapes[key]), element, seed) for seed, key in enumerate(inputs)]
    return Case(text, arrays, row.formula)


def main() -> None:
    print_speedups({name: partial(_case, row) for name, row in ROWS.items()})
