import pytest

import vecdialect
from vecdialect.ir.internals import walk
from vecdialect.ir2vec.keys import keys_of

ARGUMENTS = "%x: f32, %i: i8, %n: index, %v: vector<5xf16>, %w: vector<3x4096xi8>, %m: memref<9xf16>"
HALVES = "f16 Lanes_8 Lanes_8_f16"


@pytest.mark.parametrize(
    ("op", "sizes", "attributes"),
    [
        ("arith.addf %x, %x : f32", "f32", ""),
        ("memref.load %m[%n] : memref<9xf16>", "f16", ""),
        ("vector.store %v, %m[%n] : memref<9xf16>, vector<5xf16>", HALVES, ""),
        ("vector.broadcast %x : f32 to vector<f32>", "f32 Lanes_1 Lanes_1_f32", ""),
        ("vector.broadcast %n : index to vector<[4]xindex>", "index Lanes_4 Lanes_4_index", ""),
        ("arith.addi %w, %w : vector<3x4096xi8>", "i8 Lanes_4096 Lanes_4096_i8", ""),
        ("vector.reduction <mul>, %v : vector<5xf16> into f16", HALVES, "KIND_mul"),
        (
            "vector.outerproduct %v, %v : vector<5xf16>, vector<5xf16>",
            "f16 Lanes_32 Lanes_32_f16",
            "KIND_add",
        ),
        ("arith.cmpf ult, %v, %v : vector<5xf16>", HALVES, "FCMP_ult"),
        ('llvm.fcmp "_true" %v, %v : vector<5xf16>', HALVES, "FCMP_true"),
        ('llvm.icmp "ult" %i, %i : i8', "i1", "ICMP_ult"),
        ("ub.poison : complex<f32>", "", ""),
    ],
)
def test_the_optional_keys_of_an_op(op, sizes, attributes):
    _, _, found, _ = walk(vecdialect.parse(f"func.func @f({ARGUMENTS}) {{ {op}\n return }}"))
    assert keys_of(found).sizes == tuple(sizes.split())
    assert keys_of(found).attributes == tuple(attributes.split())
