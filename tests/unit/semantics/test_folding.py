import itertools
import subprocess
import sys

import numpy as np
import pytest

import vecdialect
from vecdialect.ir.constants import int_attr
from vecdialect.semantics.folding import fold_computation
from vecdialect.semantics.shortcuts import fold_integers
from vecdialect.semantics.table import POISON_LANE, moves_lanes, trace_lanes
from vecdialect.semantics.values import using_vscale

BINARY = "addi subi muli andi ori xori minsi maxsi divsi divui floordivsi remsi remui ceildivsi ceildivui"


def ops_of(arguments, lines):
    module = vecdialect.parse(f"func.func @f({arguments}) {{\n" + "\n".join(lines) + "\nreturn }")
    return list(module.body.block.first_op.body.block.ops)[:-1]


@pytest.mark.parametrize("width", [1, 3, 64])
def test_shortcuts_agree_with_the_table(width):
    type = f"i{width}"
    lines = [f"arith.{name} %a, %b : {type}" for name in BINARY.split()]
    lines += [
        f"arith.cmpi {relation}, %a, %b : {type}" for relation in ("eq", "ne", "sle", "sgt", "ult", "uge")
    ]
    lines += [f"arith.extsi %a : {type} to i65", f"arith.index_cast %a : {type} to index"]
    lines += [f"arith.trunci %a : {type} to i1"] * (width > 1)
    taken = 0
    for op in ops_of(f"%a: {type}, %b: {type}", lines):
        for numbers in itertools.product([0, 1, 2, 3, -1, 1 << width - 1], repeat=len(op.operands)):
            lanes = [int_attr(number, op.operands[0].type) for number in numbers]
            if (quick := fold_integers(op, lanes)) is not None:
                taken += 1
                assert [quick] == fold_computation(op, lanes, one_lane=True), (op.name, numbers)
    assert taken > 500


def test_index_arithmetic_and_splats_fold_without_numpy():
    program = """
import sys, vecdialect
module = vecdialect.canonicalize(vecdialect.parse('''func.func @f() -> vector<2x3xindex> {
  %a = arith.constant 6 : index
  %b = arith.muli %a, %a : index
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
