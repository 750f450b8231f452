"""The lowering passes on random programs, and on vectors too large to unroll."""

import pytest
from hypothesis import given, settings, strategies
from random_programs import campaign

from vecdialect import parse, to_text
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.lowering.vector import options
from vecdialect.passes import LowerVectorPass
from vecdialect.passes.base import Environment

PROGRAMS = strategies.integers(0, 1 << 32).map(generate)


@pytest.mark.parametrize("name", campaign.lowerings())
@settings(max_examples=10)
@given(program=PROGRAMS)
def test_a_pass_keeps_the_result(name, program):
    assert campaign.lowering_fault(program.text, campaign.lowerings()[name]) is None


@pytest.mark.parametrize("seed", range(20))
def test_loops_keep_the_result(seed, monkeypatch):
    monkeypatch.setattr(options, "_MAX_PIECES", 32)  # a tile of a loop has no more
    assert campaign.lowering_fault(generate(seed).text, LowerVectorPass("sse")) is None


def kernel(rows, columns):
    wide, tall, row = (f"vector<{shape}xi64>" for shape in (f"{rows}x{columns}", f"{columns}x{rows}", rows))
    return f"""
    func.func @f(%m: memref<{rows}x{columns}xi64>, %n: index, %s: i64) -> {row} {{
      %c0 = arith.constant 0 : index
      %0 = vector.transfer_read %m[%c0, %n], %s : memref<{rows}x{columns}xi64>, {wide}
      %1 = vector.insert %s, %0[1, 2] : i64 into {wide}
      %2 = arith.subi %1, %0 : {wide}
      %3 = vector.transpose %2, [1, 0] : {wide} to {tall}
      %4 = vector.shape_cast %1 : {wide} to {tall}
      %5 = arith.xori %3, %4 : {tall}
      %on = vector.create_mask %n, %n : vector<{columns}x{rows}xi1>
      %acc = vector.broadcast %s : i64 to {row}
      %6 = vector.mask %on {{ vector.multi_reduction <add>, %5, %acc [0] : {tall} to {row} }}
        : vector<{columns}x{rows}xi1> -> {row}
      return %6 : {row}
    }}"""


def lowered(text):
    module, warnings = parse(text), []
    LowerVectorPass("sse").run(module, Environment(report=warnings.append))
    assert warnings == []
    return to_text(module)


def test_large_vectors_keep_their_lanes():
    assert campaign.lowering_fault(kernel(18, 31), LowerVectorPass("sse")) is None


def test_a_large_dot_product_becomes_loops():
    maps = ", ".join(f"affine_map<(i, j) -> ({loops})>" for loops in ("i, j", "j, i", ""))
    text = f"""
    func.func @f(%x: vector<8300x2xi8>, %y: vector<2x8300xi8>, %acc: i32) -> i32 {{
      %0 = vector.contract {{indexing_maps = [{maps}], iterator_types = ["reduction", "reduction"]}}
        %x, %y, %acc : vector<8300x2xi8>, vector<2x8300xi8> into i32
      return %0 : i32
    }}"""
    assert lowered(text).count("vector.reduction") < 10


def test_a_transpose_may_be_large_on_one_side_only():
    text = """
    func.func @f(%x: vector<130x2x1xi8>) -> vector<1x2x130xi8> {
      %0 = arith.muli %x, %x : vector<130x2x1xi8>
      %1 = vector.transpose %0, [2, 1, 0] : vector<130x2x1xi8> to vector<1x2x130xi8>
      return %1 : vector<1x2x130xi8>
    }"""
    assert "vector.transpose" not in lowered(text)
    assert campaign.lowering_fault(text, LowerVectorPass("sse")) is None


def interleaving(lanes):
    half, whole = f"vector<{lanes}xindex>", f"vector<{2 * lanes}xindex>"
    return f"""
    func.func @f(%x: {half}) -> ({whole}, {half}) {{
      %step = vector.step : {half}
      %0 = vector.interleave %x, %step : {half} -> {whole}
      %1 = arith.muli %0, %0 : {whole}
      %even, %odd = vector.deinterleave %1 : {whole} -> {half}
      %2 = arith.subi %even, %odd : {half}
      return %0, %2 : {whole}, {half}
    }}"""


def test_long_rows_are_numbered_and_interleaved_in_loops():
    assert campaign.lowering_fault(interleaving(531), LowerVectorPass("sse")) is None
    assert len(lowered(interleaving(1 << 30))) < 50_000


def test_the_output_does_not_grow_with_large_vectors():
    small, huge = (lowered(kernel(size, size)).count("\n") for size in (1024, 16384))
    assert small == huge
