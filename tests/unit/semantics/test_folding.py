import subprocess
import sys

import numpy as np

import vecdialect
from vecdialect.semantics.core.table import POISON_LANE, moves_lanes, trace_lanes
from vecdialect.semantics.core.values import using_vscale


def ops_of(arguments, lines):
    module = vecdialect.parse(f"func.func @f({arguments}) {{\n" + "\n".join(lines) + "\nreturn }")
    return list(module.body.block.first_op.body.block.ops)[:-1]


def test_splats_move_without_numpy():
    program = """
import sys, vecdialect
module = vecdialect.canonicalize(vecdialect.parse('''func.func @f() -> vector<2x3xindex> {
  %b = arith.constant 36 : index
  %v = vector.broadcast %b : index to vector<3x2xindex>
  %t = vector.transpose %v, [1, 0] : vector<3x2xindex> to vector<2x3xindex>
  return %t : vector<2x3xindex> }'''))
print("dense<36>" in vecdialect.to_text(module), "numpy" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout == "True False\n"


def test_lane_numbers_move_like_lanes():
    shuffle, extract, scalable, add = ops_of(
        "%v: vector<2xf32>, %i: index, %s: vector<[2]xf32>",
        [
            "vector.shuffle %v, %v [3, -1, 0] : vector<2xf32>, vector<2xf32>",
            "vector.extract %v[%i] : f32 from vector<2xf32>",
            "vector.scalable.extract %s[1] : vector<[1]xf32> from vector<[2]xf32>",
            "arith.addf %v, %v : vector<2xf32>",
        ],
    )
    assert [moves_lanes(op) for op in (shuffle, extract, scalable, add)] == [True, True, True, False]
    assert trace_lanes(shuffle, [np.array([0, 1]), np.array([2, 3])])[0].tolist() == [3, POISON_LANE, 0]
    assert [trace_lanes(extract, [np.array([5, 6]), at])[0] for at in (1, 2, -1)] == [
        6,
        POISON_LANE,
        POISON_LANE,
    ]
    with using_vscale(3):
        assert trace_lanes(scalable, [np.arange(6)])[0].tolist() == [3, 4, 5]
