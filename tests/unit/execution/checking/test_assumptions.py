"""A difference that needs an odd input names the assumption that leaves it out."""

import pytest

from vecdialect import check_equivalent

STORE, LOAD = "memref.store %x, %m[] : memref<i32>", "%r = memref.load %n[] : memref<i32>"
PAIRS = {
    "no-poison": (
        "(%a: i1, %b: i1) -> i1",
        "%no = arith.constant false\n%r = arith.select %a, %b, %no : i1",
        "%r = arith.andi %a, %b : i1",
    ),
    "no-alias": (
        "(%m: memref<i32>, %n: memref<i32>, %x: i32) -> i32",
        f"{STORE}\n{LOAD}",
        f"{LOAD}\n{STORE}",
    ),
    "in-range": (
        "(%i: index) -> i64",
        "%r = arith.index_cast %i : index to i64",
        "%n = arith.index_cast %i : index to i32\n%r = arith.extui %n : i32 to i64",
    ),
}


def finding(signature, *bodies, assume=()):
    result = signature.partition("-> ")[2]
    texts = (f"func.func @f{signature} {{\n{body}\nreturn %r : {result}\n}}" for body in bodies)
    return check_equivalent(*texts, assume=assume).functions["f"]


@pytest.mark.parametrize("name", PAIRS)
def test_only_its_own_assumption_hides_a_difference(name):
    assert f"with --assume={name} the two agree" in str(finding(*PAIRS[name]))
    assert not finding(*PAIRS[name], assume=PAIRS.keys() - {name}).verdict.agrees
    for assume in (name, "ordinary"):
        found = finding(*PAIRS[name], assume=assume)
        assert found.verdict.agrees
        assert f"assuming {assume}" in str(found)


def test_a_difference_on_ordinary_inputs_is_preferred():
    signature, before, after = PAIRS["in-range"]
    found = finding(signature, before, after.replace("i32", "i29"))
    assert found.verdict.value == "differs"
    assert not found.needs


def test_an_unknown_assumption_is_refused(command):
    with pytest.raises(ValueError, match="no-poison, no-alias"):
        finding(*PAIRS["no-alias"], assume=["no-overlap"])
    run = command("vec-check", "a.mlir", "b.mlir", "--assume=no-alias,none")
    assert run.returncode == 2
    assert "but got 'none'" in run.stderr
