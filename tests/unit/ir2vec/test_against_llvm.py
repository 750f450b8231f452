"""Programs that map one-to-one to LLVM IR get the embeddings that LLVM gives them."""

import json
import random
import re
import shutil
import subprocess

import pytest

import vecdialect
from vecdialect.ir2vec.keys import ARGUMENTS, TYPES

pytestmark = pytest.mark.skipif(not shutil.which("llvm-ir2vec-22"), reason="llvm-ir2vec-22 is not installed")

OPCODES = {
    "arith.addi": "Add",
    "arith.muli": "Mul",
    "arith.xori": "Xor",
    "arith.addf": "FAdd",
    "arith.mulf": "FMul",
    "arith.sitofp": "SIToFP",
    "arith.cmpi": "ICmp",
    "arith.cmpf": "FCmp",
    "arith.select": "Select",
    "memref.load": "Load",
    "memref.store": "Store",
    "func.call": "Call",
    "func.return": "Ret",
    "cf.br": "Br",
    "cf.cond_br": "Br",
}

# Each step in MLIR and in LLVM IR, and the letter of its result: an integer, a float, a Boolean or none.
STEPS = [
    ("i", "arith.addi {i}, {j} : i32", "add i32 {i}, {j}"),
    ("i", "arith.muli {i}, {j} : i32", "mul i32 {i}, {j}"),
    ("i", "arith.xori {i}, {j} : i32", "xor i32 {i}, {j}"),
    ("i", "arith.select {b}, {i}, {j} : i32", "select i1 {b}, i32 {i}, i32 {j}"),
    ("i", "func.call @g({f}) : (f32) -> i32", "call i32 @g(float {f})"),
    ("f", "arith.addf {f}, {g} : f32", "fadd float {f}, {g}"),
    ("f", "arith.mulf {f}, {g} : f32", "fmul float {f}, {g}"),
    ("f", "arith.sitofp {i} : i32 to f32", "sitofp i32 {i} to float"),
    ("f", "memref.load %p[] : memref<f32>", "load float, ptr %p"),
    ("b", "arith.cmpi slt, {i}, {j} : i32", "icmp slt i32 {i}, {j}"),
    ("b", "arith.cmpi ult, {i}, {j} : i32", "icmp ult i32 {i}, {j}"),
    ("b", "arith.cmpf ult, {f}, {g} : f32", "fcmp ult float {f}, {g}"),
    ("", "memref.store {f}, %p[] : memref<f32>", "store float {f}, ptr %p"),
]


def twins(rng):
    """A function with a diamond, and a block that is never reached, in both languages."""
    mlir = ["func.func private @g(f32) -> i32", "func.func @f(%i: i32, %f: f32, %b: i1, %p: memref<f32>) {"]
    llvm = ["declare i32 @g(float)", "define void @f(i32 %i, float %f, i1 %b, ptr %p) {", "entry:"]

    def steps(known):
        known = {letter: list(names) for letter, names in known.items()}
        for _ in range(5):
            letter, ours, theirs = rng.choice(STEPS)
            picks = {field: rng.choice(known[kind]) for field, kind in zip("ijfgb", "iiffb")}
            name = f"%v{len(mlir)}"
            mlir.append((f"{name} = " if letter else "") + ours.format(**picks))
            llvm.append((f"{name} = " if letter else "") + theirs.format(**picks))
            known.setdefault(letter, []).append(name)
        return known

    shared = steps({letter: [f"%{letter}"] for letter in "ifb"})
    mlir.append(f"cf.cond_br {shared['b'][-1]}, ^left, ^right")
    llvm.append(f"br i1 {shared['b'][-1]}, label %left, label %right")
    for label in ("left", "right", "never", "end"):
        mlir.append(f"^{label}:")
        llvm.append(f"{label}:")
        steps(shared)
        mlir.append("return }" if label == "end" else "cf.br ^end")
        llvm.append("ret void }" if label == "end" else "br label %end")
    return "\n".join(mlir), "\n".join(llvm)


@pytest.mark.parametrize("kind", ["symbolic", "flow-aware"])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("predicates", [(), ("ICMP_slt", "ICMP_eq", "FCMP_ult")], ids=["plain", "predicates"])
def test_equal_to_llvm(tmp_path, kind, seed, predicates):
    rng = random.Random(seed)
    mlir, llvm = twins(rng)

    def section(keys):
        return {key: [rng.uniform(-9, 9) for _ in range(3)] for key in keys}

    arguments = section(ARGUMENTS + predicates)
    theirs = {"Opcodes": section(OPCODES.values()), "Types": section(TYPES), "Arguments": arguments}
    ours = theirs | {"Opcodes": {name: theirs["Opcodes"][key] for name, key in OPCODES.items()}}
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    (tmp_path / "ours.json").write_text(json.dumps(ours))
    found = vecdialect.embed(vecdialect.parse(mlir), tmp_path / "ours.json", kind=kind)

    def from_llvm(level):
        flags = [
            f"--ir2vec-vocab-path={tmp_path / 'theirs.json'}",
            f"--ir2vec-kind={kind}",
            f"--level={level}",
        ]
        words = ["llvm-ir2vec-22", "embeddings", "--function=f", *flags, "-"]
        output = subprocess.run(words, input=llvm, capture_output=True, text=True, check=True).stdout
        return [row.split() for row in re.findall(r"\[ ([-\d. ]+)\]", output)]

    def rounded(vectors):
        return [[f"{number:.2f}" for number in vector] for vector in vectors]

    assert rounded([found["f"]]) == from_llvm("func")
    assert rounded(found.block_vectors) == from_llvm("bb")
    assert rounded(found.op_vectors) == from_llvm("inst")
