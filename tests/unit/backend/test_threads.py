"""Parallel loops give on any number of threads what they give on one. See also `test_pool.py`."""

import numpy as np
import pytest
from both_engines import assert_agrees

from vecdialect import LocatedError, jit, parse
from vecdialect.backend.jit import emit
from vecdialect.backend.parallel.tiling import split_parallel_loops
from vecdialect.codegen import tasks
from vecdialect.dialects.scf import TasksOp

CONSTANTS = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %many = arith.constant 1000000 : index"""


@pytest.fixture
def tiny_tasks(monkeypatch):
    """Loops that the interpreter can run are then cut up too."""
    monkeypatch.setattr(tasks, "TASK_WORK", 4)


def loop(body, bound="%many", functions=""):
    return f"""{functions}
    func.func @f(%m: memref<?xi64>, %n: index) {{ {CONSTANTS}
      scf.parallel (%i) = (%c0) to ({bound}) step (%c1) {{
        %x = arith.index_cast %i : index to i64
        {body}
      }}
      return
    }}"""


def task_loops(text, threads=2):
    split_parallel_loops(module := parse(text), threads)
    return sum(isinstance(op, TasksOp) for op in module.walk())


STORE = "memref.store %x, %m[%i] : memref<?xi64>"
OWN_BUFFER = "%t = memref.alloc(%n) : memref<?xi64>\n memref.dealloc %t : memref<?xi64>"
CALL = "func.call @g(%m, %x) : (memref<?xi64>, i64) -> ()"


def callee(body):
    return f"func.func @g(%m: memref<?xi64>, %x: i64) {{\n {body}\n return }}"


def inner_loop(bound):
    return f"scf.for %j = %c0 to {bound} step %c1 {{ {STORE} }}"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (loop(STORE), 1),
        (loop(STORE, "%n"), 1),
        (loop(STORE, "%c8"), 0),
        (loop(inner_loop("%many"), "%c8"), 1),
        (loop(inner_loop("%many"), "%c1"), 0),
        (loop(inner_loop("%c8"), "%c8"), 0),
        (loop(inner_loop("%i"), "%c8"), 0),
        (loop("%k = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]\n" + inner_loop("%k"), "%c8"), 0),
        (loop("%k = arith.muli %n, %i : index\n" + inner_loop("%k"), "%c8"), 1),
        (loop(f"scf.parallel (%j) = (%c0) to (%many) step (%c1) {{ {STORE} }}"), 1),
        (loop(f"vector.print %x : i64\n scf.forall (%j) in (%many) {{ {STORE} }}"), 1),
        (loop(OWN_BUFFER), 1),
        (loop(CALL, functions=callee("")), 1),
        (loop(CALL, "%c8", callee("")), 0),
        (loop(CALL, "%c8", callee(CALL)), 1),
        (loop("vector.print %x : i64"), 0),
        (loop(CALL, functions=callee("vector.print %x : i64")), 0),
        (loop(CALL, functions="func.func private @g(memref<?xi64>, i64)"), 0),
        (loop("memref.dealloc %m : memref<?xi64>"), 0),
        (loop(CALL, functions=callee("memref.dealloc %m : memref<?xi64>")), 0),
        (loop("%r = memref.realloc %m(%n) : memref<?xi64> to memref<?xi64>"), 0),
        (loop("%r = memref.atomic_rmw addi %x, %m[%c0] : (i64, memref<?xi64>) -> i64"), 0),
        (loop("%p = llvm.inttoptr %x : i64 to !llvm.ptr"), 0),
    ],
    ids=lambda value: value if isinstance(value, int) else "loop",
)
def test_which_loops_become_tasks(text, count):
    assert task_loops(text) == count


def test_one_thread_and_linked_code_need_no_pool():
    assert task_loops(loop(STORE), threads=1) == 0
    assert "vecdialect.run" not in emit(loop(STORE), "llvm")


@pytest.mark.parametrize(("threads", "error"), [(0, ValueError), (10**6, ValueError), (1.5, TypeError)])
def test_a_bad_number_of_threads_is_refused(threads, error):
    with pytest.raises(error):
        jit("", threads=threads)


# Composing x -> a * x + b is associative, but depends on the order. Each point is also counted in memory.
BOX = """
func.func @f(%seen: memref<64x64xi32>, %a: index, %b: index, %s: index, %c: index, %d: index, %t: index)
    -> (vector<2xi64>, i1) {
  %start = arith.constant dense<[3, 5]> : vector<2xi64>
  %true = arith.constant true
  %one = arith.constant 1 : i32
  %c64 = arith.constant 64 : index
  %r:2 = scf.parallel (%i, %j) = (%a, %c) to (%b, %d) step (%s, %t) init (%start, %true)
      -> (vector<2xi64>, i1) {
    %row = arith.remui %i, %c64 : index
    %old = memref.load %seen[%row, %j] : memref<64x64xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %seen[%row, %j] : memref<64x64xi32>
    %x = arith.index_cast %i : index to i64
    %y = arith.index_cast %j : index to i64
    %three = arith.constant 3 : i64
    %odd = arith.ori %x, %three : i64
    %map = vector.from_elements %odd, %y : vector<2xi64>
    %less = arith.cmpi slt, %i, %j : index
    scf.reduce(%map, %less : vector<2xi64>, i1) {
    ^bb0(%p: vector<2xi64>, %q: vector<2xi64>):
      %zero = arith.constant dense<0> : vector<2xi64>
      %factor = vector.shuffle %q, %q [0, 0] : vector<2xi64>, vector<2xi64>
      %term = vector.shuffle %zero, %q [0, 3] : vector<2xi64>, vector<2xi64>
      %scaled = arith.muli %p, %factor : vector<2xi64>
      %both = arith.addi %scaled, %term : vector<2xi64>
      scf.reduce.return %both : vector<2xi64>
    }, {
    ^bb0(%p: i1, %q: i1):
      %either = arith.xori %p, %q : i1
      scf.reduce.return %either : i1
    }
  }
  return %r#0, %r#1 : vector<2xi64>, i1
}"""
TOP = 2**63 - 1


@pytest.mark.parametrize("threads", [1, 3])
def test_each_point_runs_once_and_is_reduced_in_order(tiny_tasks, threads):
    module = parse(BOX)
    compiled = jit(module, threads=threads)
    rows = [
        (0, 0, 1),
        (5, 2, 1),
        (0, 1, 1),
        (0, 2, 1),
        (-9, 30, 4),
        (TOP - 20, TOP, 7),
        (-TOP, TOP, 2**62 + 1),
    ]
    for row in rows:
        for column in [(0, 0, 1), (3, 4, 9), (1, 40, 3)]:
            assert_agrees(module, compiled, "f", [np.zeros((64, 64), np.int32), *map(np.int64, row + column)])
    for steps in [(0, 1), (1, -1)]:
        with pytest.raises(LocatedError, match="the step is not positive"):
            compiled.f(np.zeros((64, 64), np.int32), 0, 60, steps[0], 0, 60, steps[1])


SUM = f"""
func.func @f(%m: memref<?xf32>, %start: f32) -> f32 {{ {CONSTANTS}
  %n = memref.dim %m, %c0 : memref<?xf32>
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> f32 {{
    %x = memref.load %m[%i] : memref<?xf32>
    scf.reduce(%x : f32) {{
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }}
  }}
  return %sum : f32
}}"""


def test_a_sum_of_floats_does_not_depend_on_the_threads_or_the_checks():
    data = np.random.default_rng(0).standard_normal(1_000_003, np.float32)
    sums = [jit(SUM, threads=n, bounds_checks=n != 5).f for n in (1, 2, 5)]
    (total,) = {f(data, 0.5) for f in sums for _ in range(3)}
    assert total == pytest.approx(data.sum(dtype=float) + 0.5, abs=0.05)
    assert {f(data[:999], 0.0) for f in sums} == {data[:999].cumsum()[-1]}


TILES = """
func.func @f(%in: tensor<?x6xi32>, %out: tensor<?x6xi32>, %sums: tensor<?xi32>, %n: index)
    -> (tensor<?x6xi32>, tensor<?xi32>, tensor<?x6xi32>) {
  %c0 = arith.constant 0 : index
  %own = linalg.add ins(%out, %out : tensor<?x6xi32>, tensor<?x6xi32>)
                    outs(%out : tensor<?x6xi32>) -> tensor<?x6xi32>
  %r:2 = scf.forall (%i) in (%n) shared_outs(%o = %own, %s = %sums) -> (tensor<?x6xi32>, tensor<?xi32>) {
    %a = tensor.extract_slice %in[%i, 0] [1, 6] [1, 1] : tensor<?x6xi32> to tensor<6xi32>
    %b = tensor.extract_slice %o[%i, 0] [1, 6] [1, 1] : tensor<?x6xi32> to tensor<6xi32>
    %c = linalg.mul ins(%a, %b : tensor<6xi32>, tensor<6xi32>) outs(%b : tensor<6xi32>) -> tensor<6xi32>
    %x = tensor.extract %c[%c0] : tensor<6xi32>
    %changed = tensor.insert %x into %own[%c0, %c0] : tensor<?x6xi32>
    %d = tensor.extract_slice %changed[0, 0] [1, 1] [1, 1] : tensor<?x6xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %c into %o[%i, 0] [1, 6] [1, 1] : tensor<6xi32> into tensor<?x6xi32>
      tensor.parallel_insert_slice %d into %s[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  return %r#0, %r#1, %own : tensor<?x6xi32>, tensor<?xi32>, tensor<?x6xi32>
}"""


def test_tasks_fill_shared_tensors_and_leave_the_others_alone(tiny_tasks):
    module, rng = parse(TILES), np.random.default_rng(0)
    compiled = jit(module, threads=3)
    tensors = [rng.integers(-9, 9, shape, np.int32) for shape in ((40, 6), (40, 6), 39)]
    for count in (0, 1, 39):
        assert_agrees(module, compiled, "f", [*tensors, np.int64(count)])
    with pytest.raises(LocatedError, match="the slice is out of bounds") as caught:
        compiled.f(*tensors, 40)
    assert ":16:" in str(caught.value)


def test_an_insertion_does_not_change_the_source_of_the_next(tiny_tasks):
    module = parse("""
    func.func @f(%x: tensor<4xi32>, %y: tensor<4xi32>, %n: index) -> (tensor<4xi32>, tensor<4xi32>) {
      %r:2 = scf.forall (%i) in (%n) shared_outs(%a = %x, %b = %y) -> (tensor<4xi32>, tensor<4xi32>) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %b into %a[0] [4] [1] : tensor<4xi32> into tensor<4xi32>
          tensor.parallel_insert_slice %a into %b[0] [4] [1] : tensor<4xi32> into tensor<4xi32>
        }
      }
      return %r#0, %r#1 : tensor<4xi32>, tensor<4xi32>
    }""")
    assert_agrees(
        module, jit(module, threads=2), "f", [*np.arange(8, dtype=np.int32).reshape(2, 4), np.int64(1)]
    )


def test_each_task_has_its_own_buffers_and_sees_the_values_from_outside():
    text = f"""
    func.func @f(%m: memref<?xi64>, %mask: vector<3xi1>, %n: index) {{ {CONSTANTS}
      %size = memref.dim %m, %c0 : memref<?xi64>
      scf.forall (%i) in (%size) {{
        %x = arith.index_cast %i : index to i64
        %fixed = memref.alloca() : memref<4xi64>
        %sized = memref.alloca(%n) : memref<?xi64>
        %kept = memref.alloc(%n) : memref<?xi64>
        linalg.fill ins(%x : i64) outs(%sized : memref<?xi64>)
        memref.copy %sized, %kept : memref<?xi64> to memref<?xi64>
        %v = vector.load %kept[%c1] : memref<?xi64>, vector<3xi64>
        vector.store %v, %fixed[%c1] : memref<4xi64>, vector<3xi64>
        %w = vector.load %fixed[%c1] : memref<4xi64>, vector<3xi64>
        %sum = vector.mask %mask {{ vector.reduction <add>, %w : vector<3xi64> into i64 }}
          : vector<3xi1> -> i64
        memref.store %sum, %m[%i] : memref<?xi64>
      }}
      return
    }}"""
    jit(text, threads=4).f(sums := np.zeros(20_000, np.int64), [True, False, True], 50)
    assert (sums == 2 * np.arange(20_000)).all()


# Element i chooses how iteration i fails.
FAULTS = loop(
    """%kind = memref.load %m[%i] : memref<?xi64>
    %case = arith.index_cast %kind : i64 to index
    scf.index_switch %case
    case 1 { %no = arith.constant false
             cf.assert %no, "told to"
             scf.yield }
    case 2 { memref.store %x, %m[%n] : memref<?xi64>
             scf.yield }
    case 3 { %t = memref.alloc(%n) : memref<?xi64>
             memref.store %x, %t[%i] : memref<?xi64>
             scf.yield }
    case 4 { func.call @g(%m, %x) : (memref<?xi64>, i64) -> ()
             scf.yield }
    default { scf.yield }""",
    functions=callee(f"{CALL}\n {CALL}"),
)


def test_the_fault_is_the_first_that_one_thread_would_meet():
    alone, shared = (jit(FAULTS, threads=n).f for n in (1, 4))

    def error(f, kinds):
        with pytest.raises(LocatedError) as caught:
            f(kinds, 2**59)
        return str(caught.value)

    errors = set()
    for first in (1, 2, 3, 4):
        kinds = np.zeros(1_000_000, np.int64)
        kinds[700_000], kinds[700_001:] = first, first % 4 + 1
        errors.add(wanted := error(alone, kinds))
        assert {error(shared, kinds) for _ in range(4)} == {wanted}
    assert len(errors) == 4
    shared(np.zeros(1_000_000, np.int64), 0)


def test_a_loop_that_prints_does_so_in_order(tiny_tasks, capsys):
    jit(loop("vector.print %x : i64", "%n"), threads=4).f(np.zeros(0, np.int64), 300)
    assert capsys.readouterr().out.split() == list(map(str, range(300)))


def test_a_parallel_loop_may_call_another():
    inner = """%n = arith.constant 300000 : index
      scf.forall (%j) in (%n) {
        %row = arith.index_cast %x : i64 to index
        %start = arith.muli %row, %n : index
        %i = arith.addi %start, %j : index
        memref.store %x, %m[%i] : memref<?xi64>
      }"""
    text = loop(CALL, "%n", callee(inner))
    assert task_loops(text) == 2
    f = jit(text, threads=3).f
    for rows in (1, 5):
        f(data := np.full(rows * 300_000, -1), rows)
        assert (np.arange(rows) == data.reshape(rows, -1).T).all()
