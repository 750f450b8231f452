"""`pack`, `unpack` and `softmax` in both engines, held against NumPy."""

import numpy as np
import pytest

import vecdialect

engines = pytest.mark.parametrize(
    "run", [vecdialect.interpret, lambda text, name, *arguments: vecdialect.jit(text)[name](*arguments)]
)

MATRIX = np.arange(35, dtype=np.int32).reshape(5, 7)
PACKED = np.pad(MATRIX, [(0, 1), (0, 2)], constant_values=-1).reshape(3, 2, 3, 3).transpose(2, 0, 3, 1)
TYPES = pytest.mark.parametrize(
    ("plain", "packed", "tile"),
    [("5x7", "3x3x3x2", "3"), ("?x?", "?x?x?x2", "%n"), ("5x7", "?x?x3x2", "3"), ("?x?", "3x3x3x2", "3")],
)


def relayout(head, source, dest, tile):
    source, dest = f"tensor<{source}xi32>", f"tensor<{dest}xi32>"
    return f"""func.func @f(%s: {source}, %d: {dest}, %n: index) -> {dest} {{
      %pad = arith.constant -1 : i32
      %r = linalg.{head} outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [{tile}, 2]
        into %d : {source} -> {dest}
      return %r : {dest}
    }}"""


@engines
@TYPES
def test_pack(run, plain, packed, tile):
    text = relayout("pack %s padding_value(%pad : i32)", plain, packed, tile)
    assert run(text, "f", MATRIX, np.zeros_like(PACKED), 3).tolist() == PACKED.tolist()


@engines
@TYPES
def test_unpack(run, plain, packed, tile):
    text = relayout("unpack %s", packed, plain, tile)
    assert run(text, "f", PACKED, np.zeros_like(MATRIX), 3).tolist() == MATRIX.tolist()


@engines
@pytest.mark.parametrize(
    ("head", "source", "dest", "tile"),
    [
        ("pack %s", MATRIX, PACKED, 3),
        ("pack %s padding_value(%pad : i32)", MATRIX, PACKED[:2], 3),
        ("pack %s padding_value(%pad : i32)", MATRIX, PACKED, 4),
        ("unpack %s", PACKED[:2], MATRIX, 3),
        ("unpack %s", PACKED, MATRIX, 4),
    ],
)
def test_sizes_that_do_not_fit_stop_the_run(run, head, source, dest, tile):
    types = ("?x?" if array.ndim == 2 else "?x?x?x2" for array in (source, dest))
    with pytest.raises(vecdialect.LocatedError, match=":3:12: error"):
        run(relayout(head, *types, "%n"), "f", source.copy(), dest.copy(), tile)


@engines
@pytest.mark.parametrize("type", ["tensor<3x4xf32>", "tensor<?x?xf32>", "memref<3x4xf32>", "memref<?x?xf32>"])
@pytest.mark.parametrize("dim", [0, 1])
def test_softmax(run, type, dim):
    op = f"linalg.softmax dimension({dim}) ins(%x : {type}) outs(%x : {type})"
    body = f"%r = {op} -> {type} return %r" if "tensor" in type else f"{op} return %x"
    x = np.random.default_rng(0).normal(200, 2, (3, 4)).astype(np.float32)
    powers = np.exp(x.astype(np.float64))
    found = run(f"func.func @f(%x: {type}) -> {type} {{ {body} : {type} }}", "f", x)
    np.testing.assert_allclose(found, powers / powers.sum(dim, keepdims=True), rtol=1e-5)
