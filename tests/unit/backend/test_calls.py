"""Calling compiled functions: arguments, results, faults, lifetime and threads."""

import gc
import pickle
import subprocess
import sys
import threading
import weakref

import ml_dtypes
import numpy as np
import pytest

from vecdialect import LocatedError, jit, parse, to_text
from vecdialect.backend.jit import emit


def copier(source, target=None):
    target = target or source
    return jit(f"""func.func @copy(%a: {source}, %b: {target}) {{
      memref.copy %a, %b : {source} to {target}
      return
    }}""").copy


def identity(*types):
    names = [f"%{i}" for i in range(len(types))]
    parameters, listed = ", ".join(map("{}: {}".format, names, types)), ", ".join(types)
    return jit(f"func.func @f({parameters}) -> ({listed}) {{ return {', '.join(names)} : {listed} }}").f


def matrix(rows=2, columns=3, dtype=np.float32):
    return np.arange(rows * columns).astype(dtype).reshape(rows, columns)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.fixture(scope="module")
def copy():
    return copier("memref<2x3xf32>")


def test_a_function_of_arrays_is_a_built_in(copy):
    assert type(copy) is type(len)
    assert copy.__name__ == "copy"


@pytest.mark.parametrize(
    "source",
    [
        matrix(),
        read_only(matrix()),
        pickle.loads(pickle.dumps(matrix())),
        matrix().view(np.recarray),
        matrix(4)[:2],
    ],
)
def test_arrays_are_used_in_place(copy, source):
    target = np.zeros((2, 3), np.float32)
    assert copy(source, target) is None
    assert target.tolist() == matrix().tolist()


@pytest.mark.parametrize(
    ("target", "error", "message"),
    [
        (matrix(dtype=np.float64), TypeError, "expected dtype float32, got float64"),
        (matrix(dtype=np.int32), TypeError, "expected dtype float32, got int32"),
        (matrix(dtype=">f4"), TypeError, "expected dtype float32, got >f4"),
        (matrix().tolist(), TypeError, "expected a NumPy array, got list"),
        (None, TypeError, "expected a NumPy array, got NoneType"),
        (matrix(3, 2), ValueError, r"expected shape \(2, 3\), got \(3, 2\)"),
        (matrix().ravel(), ValueError, r"expected shape \(2, 3\), got \(6\)"),
        (matrix(3, 2).T, ValueError, r"expected strides \(12, 4\) in bytes, got \(4, 8\)"),
        (matrix()[::-1], ValueError, "expected strides"),
        (read_only(matrix()), ValueError, "the array is read-only"),
        (
            np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3),
            ValueError,
            "the array's elements are not aligned",
        ),
    ],
)
def test_a_wrong_array_is_an_exception(copy, target, error, message):
    with pytest.raises(error, match=rf"copy\(\) argument 2: {message}"):
        copy(matrix(), target)


def test_a_wrong_count_is_an_exception(copy):
    for arguments in ([], [matrix()], [matrix()] * 3):
        with pytest.raises(TypeError, match=f"takes 2 arguments, got {len(arguments)}"):
            copy(*arguments)
    with pytest.raises(TypeError, match="keyword"):
        copy(a=matrix(), b=matrix())


def test_strided_types_take_views():
    copy = copier(
        "memref<?x?xf32, strided<[?, ?], offset: ?>>", "memref<?x?xf32, strided<[?, 1], offset: 5>>"
    )
    whole = matrix(6, 8)
    for source in (
        whole[::2, 1::3],
        whole[::-2, ::-3],
        whole[:3, :3].T,
        np.broadcast_to(whole[0, :3], (3, 3)),
    ):
        target = np.zeros((3, 5), np.float32)
        copy(source, target[:, 1:4])
        assert np.array_equal(target, np.pad(source, [(0, 0), (1, 1)]))
    column = np.zeros((3, 4), np.float32)[:, ::4]  # a stride that is never used may be anything
    copy(whole[:3, 2:3], column)
    assert column.ravel().tolist() == [2, 10, 18]
    with pytest.raises(ValueError, match="the operands differ in shape"):
        copy(whole, column)


def test_a_write_through_views_branches_and_calls_needs_a_writable_array():
    module = jit("""
    func.func @clear(%m: memref<?xi32>) {
      %i = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      memref.store %zero, %m[%i] : memref<?xi32>
      return
    }
    func.func @f(%flag: i1, %a: memref<2xi32>, %b: memref<2xi32>) {
      %picked = scf.if %flag -> memref<2xi32> { scf.yield %a : memref<2xi32> }
                else { scf.yield %b : memref<2xi32> }
      %any = memref.cast %picked : memref<2xi32> to memref<?xi32>
      call @clear(%any) : (memref<?xi32>) -> ()
      return
    }""")
    a, b = np.ones(2, np.int32), np.ones(2, np.int32)
    module.f(False, a, b)
    assert (a.tolist(), b.tolist()) == ([1, 1], [0, 1])
    with pytest.raises(ValueError, match="argument 3: the array is read-only"):
        module.f(True, a, read_only(b))


def test_scalars_come_back_as_numpy_scalars():
    f = identity("i1", "i8", "index", "f16", "f64")
    for given in [(True, 255, -(2**63), 0.1, 0.1), (1, np.int8(-1), 2**63, np.float16(0.1), np.array(0.1))]:
        results = f(*given)
        assert results == (True, -1, -(2**63), np.float16(0.1), 0.1)
        assert list(map(type, results)) == [np.bool_, np.int8, np.int64, np.float16, np.float64]
    for given in [
        (2, 0, 0, 0.0, 0.0),
        (True, 256, 0, 0.0, 0.0),
        (True, 0, 2**64, 0.0, 0.0),
    ]:
        with pytest.raises(ValueError, match="argument"):
            f(*given)


@pytest.mark.parametrize(
    ("type", "given"), [("i8", "1"), ("i8", None), ("i8", 0.5), ("f32", 1j), ("vector<2xi8>", [1, "2"])]
)
def test_a_wrong_kind_of_number_is_a_type_error(type, given):
    with pytest.raises(TypeError, match="argument 1: expected"):
        identity(type)(given)


def test_only_text_and_modules_compile():
    with pytest.raises(TypeError, match="bytes"):
        jit(b"")


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("memref.copy %a, %b : T to T", lambda a: a),
        ("%u = memref.cast %a : T to memref<*xf32> memref.copy %u, %b : memref<*xf32> to T", lambda a: a),
        ("linalg.copy ins(%a : T) outs(%b : T)", lambda a: a),
        ("linalg.add ins(%a, %a : T, T) outs(%b : T)", lambda a: a + a),
        ("linalg.transpose ins(%a : T) outs(%b : T) permutation = [1, 0]", lambda a: a.T),
    ],
)
def test_an_op_reads_its_inputs_before_it_writes_over_them(op, expected):
    text = f"func.func @f(%a: T, %b: T) {{ {op} return }}"
    f = jit(text.replace("T", "memref<?x?xf32, strided<[?, ?], offset: ?>>")).f
    for source in (np.s_[:3, :3], np.s_[1:4, 1:4], np.s_[3:0:-1, 1:4], np.s_[5:, 5:]):
        whole = matrix(8, 8)
        wanted = expected(whole[source].copy())
        f(whole[source], whole[1:4, 1:4])
        assert np.array_equal(whole[1:4, 1:4], wanted)
    with pytest.raises(ValueError, match=r"differ|disagree"):
        f(matrix(2, 2), matrix(3, 3))


def test_vectors_tensors_and_odd_types_pass_too():
    f = identity("vector<2x2xi4>", "tensor<?x3xf32>", "i128", "bf16", "memref<*xf32>", "complex<f32>")
    vector, tensor, wide, short, unranked, number = f(
        [[1, -8], [7, 15]], matrix(3, 2).T, -(2**100), 1.5, matrix()[::-1], 1j
    )
    assert vector.tolist() == [[1, -8], [7, -1]]
    assert np.array_equal(tensor, matrix(3, 2).T)
    assert np.array_equal(unranked, matrix()[::-1])
    assert (wide, short, type(short), number) == (-(2**100), 1.5, ml_dtypes.bfloat16, 1j)
    with pytest.raises(ValueError, match="shape"):
        identity("vector<4xf32>")(np.zeros(3, np.float32))


def test_a_pointer_takes_a_contiguous_array_that_is_large_enough():
    f = jit("""func.func @f(%from: !llvm.ptr, %to: !llvm.ptr) {
      %two = arith.constant 2 : i64
      %0 = llvm.intr.matrix.column.major.load %from, <stride = %two> {isVolatile = false, rows = 2 : i32, columns = 3 : i32} : vector<6xf32> from !llvm.ptr stride i64
      llvm.intr.matrix.column.major.store %0, %to, <stride = %two> {isVolatile = false, rows = 2 : i32, columns = 3 : i32} : vector<6xf32> to !llvm.ptr stride i64
      return
    }""").f  # noqa: E501
    target = np.zeros(6, np.float32)
    f(read_only(matrix().T), target)
    assert target.tolist() == list(range(6))
    for wrong, message in [
        (target[:5], "at least 6 elements"),
        (matrix(6, 2)[:, 0], "not contiguous"),
        (np.zeros(6), "dtype"),
        (read_only(matrix()), "read-only"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            f(matrix(), wrong)


def test_a_pointer_is_checked_against_a_plain_store():
    f = jit("""func.func @f(%to: !llvm.ptr, %x: vector<4xf32>) {
      llvm.store %x, %to {alignment = 4} : vector<4xf32>, !llvm.ptr
      return
    }""").f
    target = np.zeros(4, np.float32)
    f(target, [1, 2, 3, 4])
    assert target.tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="at least 4 elements"):
        f(target[:3], [1, 2, 3, 4])


def test_products_check_dynamic_sizes_and_allow_overlap():
    product = jit("""func.func @f(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
      linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
      return
    }""").f
    with pytest.raises(ValueError, match=r"2:7: error: .* disagree"):
        product(matrix(2, 3), matrix(2, 3), matrix(2, 3))
    a = matrix(5, 5)
    product(a, a, a)
    assert np.array_equal(a, matrix(5, 5) + matrix(5, 5) @ matrix(5, 5))


@pytest.mark.parametrize(
    ("body", "argument", "message"),
    [
        ("%r = arith.remui %one, %n : index", 0, "division by zero"),
        ("%r = arith.divsi %low, %n : index", -1, "signed division overflows"),
        ("%r = func.call @f(%n) : (index) -> index", 0, "calls nest too deeply"),
        ("%m = memref.alloc(%n) : memref<?xi8> %r = memref.extract_aligned_pointer_as_index %m : memref<?xi8> -> index", -1, "cannot allocate"),  # noqa: E501
        ("%m = memref.alloca() : memref<i8> memref.dealloc %m : memref<i8> %r = arith.addi %n, %n : index", 0, "frees a buffer"),  # noqa: E501
        ('%ok = arith.cmpi eq, %n, %one : index cf.assert %ok, "not one" %r = arith.addi %n, %n : index', 0, "not one"),  # noqa: E501
    ],
)  # fmt: skip
def test_a_fault_is_a_located_exception(body, argument, message):
    f = jit(f"""func.func @f(%n: index) -> index {{
      %one = arith.constant 1 : index %low = arith.constant {-(2**63)} : index
      {body}
      return %r : index
    }}""").f
    for given in (argument, np.array(argument)):  # both entries
        with pytest.raises(LocatedError, match=f"<string>:3:.*{message}"):
            f(given)


@pytest.mark.parametrize(
    ("type", "body", "message"),
    [
        ("vector<[4]xf32>", "", "is scalable"),
        ("vector<100000x100000xf32>", "", "has more than"),
        ("i100000", "", "has no native form"),
        ("f128", "%0 = math.sqrt %x : f128", "has no native arithmetic"),
        ("memref<4xf32, affine_map<(i) -> (i mod 2)>>", "", "has no strided layout"),
        ("i32", "%0 = func.call @malloc(%x) : (i32) -> i32", "nor in the runtime"),
        ("i32", '%0 = "other.op"(%x) : (i32) -> i32', "'other.op': it has no native form"),
    ],
)
def test_what_cannot_be_compiled_is_a_located_error(type, body, message):
    text = f"""func.func private @malloc(i32) -> i32
    func.func @f(%x: {type}) -> {type} {{ {body} return {"%0" if body else "%x"} : {type} }}"""
    with pytest.raises(LocatedError, match=f"in.mlir:2:.*cannot compile .*{message}"):
        jit(parse(text, "in.mlir", allow_unregistered=True))


def test_any_name_can_be_called():
    names = ["malloc", "llvm.trap", 'a "b" \\ é', "__class__", "entry"]
    spelled = ['"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"' for name in names]
    module = jit("".join(f"func.func @{s}() -> i8 {{ %0 = arith.constant {i} : i8 return %0 : i8 }}" for i, s in enumerate(spelled)))  # noqa: E501  # fmt: skip
    assert [module[name]() for name in names] == list(range(len(names)))
    with pytest.raises(AttributeError, match="did you mean 'entry'"):
        module.entri()


def test_the_module_is_left_as_it_is():
    module = parse("""func.func @f(%x: vector<2x2xf32>) -> vector<2x2xf32> {
      %0 = vector.transpose %x, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
      return %0 : vector<2x2xf32>
    }""")
    before = to_text(module)
    assert jit(module).f([[1, 2], [3, 4]]).tolist() == [[1, 3], [2, 4]]
    assert "shufflevector" in emit(module, "llvm")
    assert "ret" in emit(module, "asm")
    assert to_text(module) == before


def test_code_lives_as_long_as_its_function():
    f = identity("i32")
    owner = weakref.ref(f.__self__)
    gc.collect()
    assert [identity("i8")(1), f(7)] == [1, 7]
    del f
    gc.collect()
    assert owner() is None


def test_a_long_call_lets_other_threads_run():
    # It waits for a flag that only another thread can set, and gives up after some seconds.
    wait = jit("""func.func @wait(%flags: memref<2xi32>) -> i32 {
      %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
      %limit = arith.constant 1000000000 : index
      %zero = arith.constant 0 : i32 %one = arith.constant 1 : i32
      %last:2 = scf.while (%i = %c0) : (index) -> (index, i32) {
        %started = memref.atomic_rmw assign %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
        %seen = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
        %unset = arith.cmpi eq, %seen, %zero : i32
        %patient = arith.cmpi ult, %i, %limit : index
        %again = arith.andi %unset, %patient : i1
        scf.condition(%again) %i, %seen : index, i32
      } do {
      ^bb0(%i: index, %seen: i32):
        %next = arith.addi %i, %c1 : index
        scf.yield %next : index
      }
      return %last#1 : i32
    }""").wait
    flags = np.zeros(2, np.int32)

    def answer():
        while not flags[0]:
            pass
        flags[1] = 42

    thread = threading.Thread(target=answer)
    thread.start()
    assert wait(flags) == 42
    thread.join()


def test_an_exception_while_printing_stops_the_call(monkeypatch):
    f = jit("""func.func @f(%m: memref<i32>, %x: i32) {
      vector.print %x : i32
      memref.store %x, %m[] : memref<i32>
      return
    }""").f
    cell = np.zeros((), np.int32)
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(AttributeError):
        f(cell, 1)
    assert cell == 0


def test_without_llvmlite_the_error_says_what_to_install():
    script = "import sys; sys.modules['llvmlite'] = None; import vecdialect; vecdialect.jit('')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stderr.splitlines()[-1].endswith("pip install 'vecdialect[jit]'")
