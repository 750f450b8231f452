"""A loop whose iterations run at once leaves what it leaves when they run one by one."""

import random

import numpy as np
import pytest

from vecdialect import interpret, parse
from vecdialect.execution.interpreter.interpret import Machine, argument_values
from vecdialect.ir.diagnostics import LocatedError

MATRIX = "memref<12x12xi32>"
ROW = "vector<2xi32>"


def function(body):
    text = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %six = arith.constant 6 : index
      %seven = arith.constant 7 : i32
      {body}
      return
    }}"""
    return parse(text)


def outcome(module, *, batching):
    """The error, the memory with its poison as -99, and the steps taken."""
    numbers = np.arange(144, dtype=np.int32).reshape(12, 12)
    arguments = argument_values(
        module.ops.first, [numbers - 70, np.ma.masked_equal(numbers * 3, 39)], shared=False
    )
    machine, error = Machine(batching=batching), None
    try:
        machine.call(module.ops.first, arguments)
    except LocatedError as raised:
        error = raised.message
    contents = [memref.read() for memref in arguments]
    return error, [np.where(lanes.poisoned(), -99, lanes.data).tolist() for lanes in contents], machine.steps


def is_batched(body):
    module = function(body)
    *together, few = outcome(module, batching=True)
    *alone, many = outcome(module, batching=False)
    assert together == alone, body
    return few < many


def random_body(rng):
    def place():
        rows = ["%i", "%i", "%i", "%i + 1", "5 - %i", "%j", "%i floordiv 2", "%i * 2"]
        columns = ["%j * 2", "%j * 2", "%j * 2", "%j", "%i", "0", "(%j + %i) mod 6", "%j * 3"]
        return f"%{rng.choice('ab')}[{rng.choice(rows)}, {rng.choice(columns)}]"

    op = rng.choice(["addi", "muli", "divsi", "shli", "maxui", "floordivsi"])
    return f"""affine.for %i = 0 to 6 {{ affine.for %j = 0 to 6 {{
      %x = affine.load {place()} : {MATRIX}
      %y = affine.vector_load {place()} : {MATRIX}, {ROW}
      %wide = vector.broadcast %{rng.choice(["x", "seven"])} : i32 to {ROW}
      %z = arith.{op} %y, %wide : {ROW}
      affine.vector_store %z, {place()} : {MATRIX}, {ROW}
      {rng.choice(["", "", f"affine.store %x, {place()} : {MATRIX}"])}
    }} }}"""


def test_random_nests():
    batched = [is_batched(random_body(random.Random(seed))) for seed in range(150)]
    assert 5 < sum(batched) < 145


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (
            f"""%sum = scf.for %k = %zero to %six step %one iter_args(%s = %seven) -> i32 {{
              %x = memref.load %a[%i, %k] : {MATRIX}
              %y = memref.load %a[%k, %j] : {MATRIX}
              %less = arith.cmpi slt, %x, %y : i32
              %z = arith.select %less, %x, %seven : i32
              %next = arith.addi %s, %z : i32
              scf.yield %next : i32
            }}
            memref.store %sum, %b[%i, %j] : {MATRIX}""",
            True,
        ),
        (
            f"""%k = affine.apply affine_map<(j) -> (j * 2)>(%j)
            %x = vector.transfer_read %b[%i, %k], %seven : {MATRIX}, {ROW}
            vector.store %x, %a[%i, %k] : {MATRIX}, {ROW}""",
            True,
        ),
        (
            f"""%size = memref.dim %a, %one : {MATRIX}
            %k = arith.subi %size, %six : index
            %row = vector.load %b[%j, %one] : {MATRIX}, vector<5xi32>
            %same = vector.load %b[%zero, %k] : {MATRIX}, vector<6xi32>
            %x = vector.reduction <mul>, %row : vector<5xi32> into i32
            %y = vector.reduction <add>, %same, %x : vector<6xi32> into i32
            %z = vector.reduction <maxui>, %row, %seven : vector<5xi32> into i32
            %mixed = arith.xori %y, %z : i32
            memref.store %mixed, %a[%i, %j] : {MATRIX}""",
            True,
        ),
        (f"scf.for %k = %zero to %j step %one {{ memref.store %seven, %b[%i, %k] : {MATRIX} }}", False),
        (f"memref.store %seven, %b[%i, %j] : {MATRIX}\n vector.print %i : index", False),
    ],
)
def test_scf_nests(inner, expected):
    nest = f"scf.for %i = %zero to %six step %one {{ scf.for %j = %zero to %six step %one {{ {inner} }} }}"
    assert is_batched(nest) == expected


@pytest.mark.parametrize(
    "loop",
    [
        "scf.parallel (%i, %j) = (%one, %zero) to (%six, %six) step (%one, %one)",
        "affine.parallel (%i, %j) = (max(1, %zero), 0) to (min(%six + 5, 12), 9) step (2, 1)",
    ],
)
def test_parallel_loops(loop):
    assert is_batched(
        f"{loop} {{ %x = memref.load %a[%j, %i] : {MATRIX}\n memref.store %x, %b[%i, %j] : {MATRIX} }}"
    )


def test_an_error_leaves_the_iterations_before_it_done():
    assert not is_batched(f"""affine.for %i = 0 to 30 {{
      affine.store %seven, %a[%i floordiv 12, %i mod 12] : {MATRIX}
      %x = affine.load %b[%i, 0] : {MATRIX}
    }}""")


def test_arguments_that_overlap_run_in_order():
    text = """func.func @f(%from: memref<32xi32>, %to: memref<32xi32>) {
      affine.for %i = 0 to 32 {
        %x = affine.load %from[%i] : memref<32xi32>
        affine.store %x, %to[%i] : memref<32xi32>
      }
      return
    }"""
    numbers = np.arange(5, 38, dtype=np.int32)
    interpret(text, "f", numbers[:-1], numbers[1:])
    assert numbers.tolist() == [5] * 33
