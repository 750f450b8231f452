"""`vec-check --save-inputs`."""

import json
import os
import shlex
from pathlib import Path

import pytest

from vecdialect.cli import run


def saved(check, text, edit):
    done = check("a.mlir", "--tool", f"sed '{edit}'", "--save-inputs=out", "--json", files={"a.mlir": text})
    return json.loads(done.out)["saved"]


def binary(type, op, name="f"):
    return f"""func.func @{name}(%a: {type}, %b: {type}) -> {type} {{
      %r = arith.{op} %a, %b : {type}
      return %r : {type}
    }}"""


STORE = """func.func @f(%m: memref<2xi8{0}>, %x: i8) {{
  %i = arith.constant 1 : index
  memref.store %x, %m[%i] : memref<2xi8{0}>
  return
}}"""
HIGH_BITS = """func.func @f(%a: i128) -> i128 {
  %n = arith.constant 100 : i128
  %r = arith.shrui %a, %n : i128
  return %r : i128
}"""
VSCALE = "func.func @f() -> index { %n = vector.vscale return %n : index }"


@pytest.mark.parametrize(
    "text, edit",
    [
        *(
            (binary(t, "subf"), "s/subf/addf/")
            for t in ("f16", "vector<2xbf16>", "f8E5M2", "tensor<?xf4E2M1FN>")
        ),
        *((binary(t, "ori"), "s/ori/andi/") for t in ("vector<i1>", "vector<[2]xi4>", "i128", "index")),
        (HIGH_BITS, "s/100/101/"),
        (VSCALE, "s/vector.vscale/arith.constant 1 : index/"),
        (STORE.format(""), "s/constant 1/constant 0/"),
    ],
)
def test_the_commands_show_the_difference(check, capfd, text, edit):
    found, outputs = saved(check, text, edit), set()
    for command in found["commands"]:
        run.run(shlex.split(command)[1:])
        outputs.add(capfd.readouterr().out)
    assert (len(outputs), found["caveats"]) == (2, [])


ALIASING = """func.func @f(%m: memref<i8>, %n: memref<i8>, %x: i8, %y: i8) -> i8 {
  memref.store %x, %m[] : memref<i8>
  memref.store %y, %n[] : memref<i8>
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}"""
SELECT = """func.func @f(%c: i1, %d: i1) -> i1 {
  %no = arith.constant false
  %r = arith.select %c, %d, %no : i1
  return %r : i1
}"""
CALL = "func.func private @g(i8) func.func @f(%a: i8, %b: i8) { call @g(%a) : (i8) -> () return }"


@pytest.mark.parametrize(
    "text, edit, caveats",
    [
        (ALIASING, "s/return %r/return %x/", ["overlap", "does not show"]),
        (SELECT, "s/select %c, %d, %no/andi %c, %d/", ["poison", "does not show"]),
        (STORE.format(", strided<[?]>"), "s/constant 1/constant 0/", ["strides"]),
        (CALL, "s/@g(%a)/@g(%b)/", ["cannot replay"]),
    ],
)
def test_what_files_cannot_hold_is_said(check, text, edit, caveats):
    said = saved(check, text, edit)["caveats"]
    assert len(said) == len(caveats)
    assert all(word in caveat for word, caveat in zip(caveats, said))


def test_names_are_escaped_and_nothing_is_overwritten(check):
    def folder():
        found = saved(check, binary("i8", "subi", '"../../x y"'), "s/subi/addi/")
        assert found["caveats"] == []
        return found["folder"]

    assert folder() == folder() == "out/a-1-x_y"
    Path("out/a-1-x_y/before.mlir").write_text("mine")
    assert folder() == "out/a-1-x_y.2"
    assert Path("out/a-1-x_y/before.mlir").read_text() == "mine"
    assert sorted(os.listdir()) == ["a.mlir", "out"]
