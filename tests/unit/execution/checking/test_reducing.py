"""The reducer, with a search of the text in place of a tool."""

import re

import pytest

from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.execution.checking.reducing.search import reduce


def reduced(text, pattern):
    return reduce(
        text, "f", lambda texts: next((n for n, t in enumerate(texts) if re.search(pattern, t)), None)
    )


def test_an_op_is_lifted_out_of_branches_and_loops():
    text = """func.func private @g(i32)
    func.func @other() { return }
    func.func @f(%c: i1, %n: index, %x: i32 {my.note}) -> i32 {
      cf.cond_br %c, ^loop(%x : i32), ^end(%x : i32)
    ^loop(%y: i32):
      %r = scf.for %i = %n to %n step %n iter_args(%sum = %y) -> i32 {
        func.call @g(%sum) : (i32) -> ()
        %next = arith.muli %sum, %y : i32
        scf.yield %next : i32
      }
      cf.br ^end(%r : i32)
    ^end(%z: i32):
      return %z : i32
    }"""
    assert re.findall(r"\w+\.\w+", reduced(text, "muli")) == ["func.func", "arith.muli"]


def test_shapes_shrink_with_the_constants_and_positions_in_them():
    text = """func.func @f(%v: vector<8x6xi32>) -> vector<6xi32> {
      %c = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
      %row = vector.extract %v[7] : vector<6xi32> from vector<8x6xi32>
      %r = arith.addi %row, %c : vector<6xi32>
      return %r : vector<6xi32>
    }"""
    small = reduced(text, r"(?s)dense<\[1, 2.*extract.*addi")
    assert "dense<[1, 2]>" in small
    assert "from vector<1x2xi32>" in small


@pytest.mark.parametrize("seed", range(25))
def test_a_random_program_comes_down_to_any_one_of_its_ops(seed):
    text = generate(seed).text
    name = re.findall(r"(?m)^%\w+ = (\w+\.[\w.]+) [^{]*$", text)[-1]
    assert len(re.findall(r"(?m)^ *%.* = ", reduced(text, re.escape(name) + " "))) == 1
