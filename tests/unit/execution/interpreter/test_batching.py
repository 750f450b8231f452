"""A loop whose iterations run at once leaves what it leaves when they run one by one."""

import contextlib
import itertools
import random
from functools import partial

import numpy as np
import pytest
from xdsl.dialects.builtin import f32, i1, i8
from xdsl.ir import Block
from xdsl.utils.exceptions import VerifyException

from vecdialect import interpret, parse
from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects import arith, math
from vecdialect.dialects.arith.comparison import FLOAT_PREDICATES, INTEGER_PREDICATES
from vecdialect.dialects.registry import load_dialect
from vecdialect.execution.interpreter.batching import loops
from vecdialect.execution.interpreter.batching.grids import batches
from vecdialect.execution.interpreter.interpret import Machine, argument_values
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes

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
        (
            f"""%row = vector.load %b[%j, %i] : {MATRIX}, vector<2x3xi32>
            %turned = vector.transpose %row, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
            %x = vector.extract %turned[2, 1] : i32 from vector<3x2xi32>
            memref.store %x, %a[%i, %j] : {MATRIX}""",
            True,
        ),
        *(
            (
                f"""%k = affine.apply affine_map<(j) -> ({column})>(%j)
                %row = vector.transfer_read %a[%i, %k], %seven : {MATRIX}, vector<4xi32>
                %x = vector.reduction <add>, %row : vector<4xi32> into i32
                memref.store %x, %b[%i, %j] : {MATRIX}""",
                column == "j ceildiv 2",
            )
            for column in ("j ceildiv 2", "j + 6", "j mod 2 + 9", "10", "j mod 2 - 2", "j * 8589934592")
        ),
        (
            f"""%wide = arith.constant dense<[3, 5]> : vector<2xi128>
            %x = vector.extract %wide[1] : i128 from vector<2xi128>
            %y = arith.trunci %x : i128 to i32
            memref.store %y, %a[%i, %j] : {MATRIX}""",
            True,
        ),
        (  # a load that runs on into the next row
            f"""%row = vector.load %a[%zero, %six] : {MATRIX}, vector<8xi32>
            %x = vector.reduction <add>, %row : vector<8xi32> into i32
            memref.store %x, %a[%i, %j] : {MATRIX}""",
            False,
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


@pytest.mark.parametrize("at_once", [1, 2, 5, 7, 1000])
@pytest.mark.parametrize("together", [(), (1,), (0, 2), (0, 1, 2)])
def test_batches_hold_each_point_once(together, at_once):
    visits = np.zeros((3, 4, 5), int)
    for indices in batches(visits.shape, together, at_once):
        assert np.broadcast(*indices).size <= at_once
        visits[indices] += 1
    assert (visits == 1).all()


def test_a_last_batch_of_one_iteration(monkeypatch):
    monkeypatch.setattr(loops, "LANES_AT_ONCE", 5)
    assert is_batched(f"""affine.for %i = 0 to 6 {{ affine.for %j = 0 to 6 {{
      %x = affine.load %b[%j, %i] : {MATRIX}
      affine.store %x, %a[%i, %j] : {MATRIX}
    }} }}""")


def elementwise_ops():
    """Each elementwise op of several operands, on `i8` and `f32` wherever it takes them."""
    for kind in (*load_dialect("arith").operations, *load_dialect("math").operations):
        if issubclass(kind, Elementwise) and (count := len(kind.layout.operands.fields)) > 1:
            for type, results in itertools.product((i8, f32), (1, 2)):
                op = kind.from_parts(Block(arg_types=[type] * count).args, [type] * results, {}, {})
                with contextlib.suppress(VerifyException):
                    op.verify_()
                    yield op
    condition, x, y, m, n = Block(arg_types=[i1, f32, f32, i8, i8]).args
    yield from (arith.SelectOp(condition, x, y), math.FPowIOp(x, n))
    yield from (arith.CmpfOp(x, y, relation) for relation in FLOAT_PREDICATES)
    yield from (arith.CmpiOp(m, n, relation) for relation in INTEGER_PREDICATES)


def lanes_along(shape, type, poison):
    numbers = {i1: [1, 0, 1, 0, 0], i8: [1, -1, 3, 127, -128], f32: [0, -0.0, 2.5, np.nan, -np.inf]}[type]
    lanes = Lanes(np.array(numbers, dtype_of(type)), np.arange(5) == 1 if poison else None)
    return lanes.moved(lambda array: array.reshape(shape) if shape else array[2])


@pytest.mark.parametrize("op", list(elementwise_ops()), ids=lambda op: op.name)
def test_elementwise_semantics_broadcast(op):
    orders = itertools.permutations([(5, 1), (1, 5), ()], len(op.operands))
    for shapes, poison in itertools.product(orders, (False, True)):
        sparse = [lanes_along(shape, type, poison) for shape, type in zip(shapes, op.operand_types)]
        spread = partial(np.broadcast_to, shape=np.broadcast_shapes(*shapes))
        dense = [lanes.moved(spread) for lanes in sparse]
        results = []
        for operands in (sparse, dense):
            try:
                result = evaluate(op, operands)[-1].moved(spread)
                results.append((result.poisoned().tolist(), result.data[~result.poisoned()].tobytes()))
            except UndefinedBehaviour as error:
                results.append(error.message)
        assert results[0] == results[1]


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
