"""Only a linalg op that sums may round differently."""

import pytest

import vecdialect

pytestmark = pytest.mark.usefixtures("without_proofs")


def generic(iterator, body):
    """On memrefs: `%out[i]` takes the body's `%r`, of `%x = a[i, j]` and its old value `%y`."""
    return f"""func.func @f(%a: memref<4x8xf32>) -> memref<4xf32> {{
      %next = arith.constant 1.0000001 : f32
      %start = arith.constant 0.5 : f32
      %out = memref.alloc() : memref<4xf32>
      linalg.fill ins(%start : f32) outs(%out : memref<4xf32>)
      linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "{iterator}"]}}
          ins(%a : memref<4x8xf32>) outs(%out : memref<4xf32>) {{
      ^bb0(%x: f32, %y: f32):
        %off = arith.mulf %x, %next : f32
        {body} : f32
        linalg.yield %r : f32
      }}
      return %out : memref<4xf32>
    }}"""


@pytest.mark.parametrize(
    ("iterator", "body", "may_round"),
    [
        ("reduction", "%r = arith.addf %x, %y", True),
        ("reduction", "%r = arith.maximumf %x, %y", False),
        ("reduction", "%twice = arith.addf %x, %x : f32 %r = arith.maximumf %twice, %y", False),
        ("parallel", "%r = arith.addf %x, %start", False),
        ("parallel", "%t = math.tanh %x : f32 %r = arith.addf %t, %start fastmath<reassoc>", True),
    ],
)
def test_an_error_in_the_last_place(iterator, body, may_round):
    before, after = (generic(iterator, text) for text in (body, body.replace("%x", "%off")))
    assert bool(vecdialect.check_equivalent(before, after)) == may_round


@pytest.mark.parametrize(("kind", "may_round"), [("sum", True), ("max", False)])
def test_pooling_with_an_error_in_the_last_place(kind, may_round):
    image, window, out = "tensor<1x4x1xf32>", "tensor<3xf32>", "tensor<1x2x1xf32>"
    text = f"""func.func @f(%x: {image}, %w: {window}, %out: {out}) -> {out} {{
      %next = arith.constant dense<1.0000001> : {image}
      %off = linalg.mul ins(%x, %next : {image}, {image}) outs(%x : {image}) -> {image}
      %r = linalg.pooling_nwc_{kind} ins(INPUT, %w : {image}, {window}) outs(%out : {out}) -> {out}
      return %r : {out}
    }}"""
    before, after = (text.replace("INPUT", name) for name in ("%x", "%off"))
    assert bool(vecdialect.check_equivalent(before, after)) == may_round
