"""The flags of LLVM's intrinsics that make one operand poison."""

import pytest

from vecdialect import check_equivalent, interpret


def function(op):
    return f"func.func @f(%a: vector<3xi8>) -> vector<3xi8> {{\n%r = {op}\nreturn %r : vector<3xi8>\n}}"


@pytest.mark.parametrize(
    ("name", "flag", "twin", "lanes"),
    [
        ("ctlz", "is_zero_poison", "ctlz", [None, 0, 5]),
        ("cttz", "is_zero_poison", "cttz", [None, 7, 1]),
        ("abs", "is_int_min_poison", "absi", [0, None, 6]),
    ],
)
def test_a_flag_adds_poison(name, flag, twin, lanes):
    plain = function(f"math.{twin} %a : vector<3xi8>")
    off, on = (
        function(f'"llvm.intr.{name}"(%a) <{{{flag} = {value}}}> : (vector<3xi8>) -> vector<3xi8>')
        for value in ("false", "true")
    )
    assert interpret(on, "f", [0, -128, 6]).tolist() == lanes
    assert [check_equivalent(*pair).status for pair in ((plain, off), (on, plain), (plain, on))] == [0, 0, 1]
