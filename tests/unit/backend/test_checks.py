"""Native code stops where the interpreter does, and nowhere else."""

# ruff: noqa: E501

import re
from collections import Counter

import numpy as np
import pytest
from random_programs.accesses import compare_engines

from vecdialect import LocatedError, interpret, jit, parse
from vecdialect.backend.jit import emit

M = "memref<4xi32>"
PRELUDE = f"""memref.global "private" constant @table : {M} = dense<1>
func.func private @printMemrefI32(memref<*xi32>)
func.func @set(%m: {M}) {{ %c0 = arith.constant 0 : index %x = arith.constant 7 : i32
  memref.store %x, %m[%c0] : {M} return }}
func.func @free(%m: {M}) {{ memref.dealloc %m : {M} return }}
func.func @same(%m: {M}) -> {M} {{ return %m : {M} }}
func.func @local() -> {M} {{ %m = memref.alloca() : {M} return %m : {M} }}
func.func @cell(%n: i64) -> !llvm.ptr {{ %p = llvm.alloca %n x i32 : (i64) -> !llvm.ptr return %p : !llvm.ptr }}
"""
NEW, FREE = f"%m = memref.alloc() : {M}", f"memref.dealloc %m : {M}"
STORE = f"memref.store %x, %m[%c0] : {M}"
POINTER = f"""%base = memref.extract_aligned_pointer_as_index %m : {M} -> index
  %word = arith.index_cast %base : index to i64 %p = llvm.inttoptr %word : i64 to !llvm.ptr"""
SAME = f"%m = func.call @same(%a) : ({M}) -> {M}"
STEPPED = "%q = llvm.getelementptr %p[%w] : (!llvm.ptr, i64) -> !llvm.ptr, i32"
THROUGH = "llvm.store %x, %q : i32, !llvm.ptr"
LARGE = "%k = vector.create_mask %n : vector<2048xi1> %v = vector.broadcast %x : i32 to vector<2048xi32>"
ANY_STRIDE = "memref<4xi32, strided<[?], offset: ?>>"


def program(body, result=None):
    return f"""{PRELUDE}func.func @f(%a: {M}, %n: index){f" -> {result}" if result else ""} {{
  %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %x = arith.constant 7 : i32
  %w = arith.index_cast %n : index to i64 %yes = arith.cmpi ne, %n, %c0 : index
  {body}
  return {f"%m : {result}" if result else ""}
}}"""


def engines(text):
    module = parse(text)
    return jit(module).f, lambda *arguments: interpret(module, "f", *arguments)


def line_of(error):
    return error.value.diagnostics[0].origin.line_and_column()[0]


# A body, a value of %n on which it runs, one on which it stops, and part of the message.
CASES = {
    "use after free": (f"{NEW} scf.if %yes {{ {FREE} }} {STORE}", 0, 1, "freed"),
    "use after the memory is reused": (
        f"{NEW} scf.if %yes {{ {FREE} }} %other = memref.alloc() : {M} func.call @set(%other) : ({M}) -> () {STORE}",
        *(0, 1, "freed"),
    ),
    "freed by a callee": (f"{NEW} scf.if %yes {{ func.call @free(%m) : ({M}) -> () }} {STORE}", 0, 1, "freed"),
    "freed on an earlier trip": (f"{NEW} scf.for %i = %c0 to %n step %c1 {{ {STORE}\n{FREE} }}", 1, 2, "freed"),
    "double free": (f"{NEW} {FREE} %other = memref.alloc() : {M} scf.if %yes {{ {FREE} }}", 0, 1, "freed"),
    "use after realloc": (
        f"{NEW} scf.if %yes {{ %r = memref.realloc %m : {M} to memref<8xi32> }} {STORE}",
        *(0, 1, "freed"),
    ),
    "copy into freed memory": (f"{NEW} scf.if %yes {{ {FREE} }} memref.copy %a, %m : {M} to {M}", 0, 1, "freed"),
    "printing freed memory": (
        f"""{NEW} memref.copy %a, %m : {M} to {M} %u = memref.cast %m : {M} to memref<*xi32>
        scf.if %yes {{ {FREE} }} func.call @printMemrefI32(%u) : (memref<*xi32>) -> ()""",
        *(0, 1, "freed"),
    ),
    "alloca of a callee": (f"%m = func.call @local() : () -> {M} scf.if %yes {{ {STORE} }}", 0, 1, "scope"),
    "llvm.alloca of a callee": (
        f"%q = func.call @cell(%w) : (i64) -> !llvm.ptr scf.if %yes {{ {THROUGH} }}",
        *(0, 1, "scope"),
    ),
    "alloca of a scope": (
        f"""%m = memref.alloca_scope -> {M} {{ %s = memref.alloca() : {M} memref.alloca_scope.return %s : {M} }}
        scf.if %yes {{ {STORE} }}""",
        *(0, 1, "scope"),
    ),
    "alloca of an earlier trip": (
        f"""%first = memref.alloca() : {M}
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%m = %first) -> {M} {{
          {STORE} %s = memref.alloca() : {M} scf.yield %s : {M} }}""",
        *(1, 2, "scope"),
    ),
    "constant global": (
        f"""%g = memref.get_global @table : {M} %m = arith.select %yes, %g, %a : {M}
        linalg.fill ins(%x : i32) outs(%m : {M})""",
        *(0, 1, "constant"),
    ),
    "pointer": (f"{SAME} {POINTER} {STEPPED} {THROUGH}", 3, 4, "outside"),
    "pointer before its buffer": (f"%m = memref.alloca() : {M} {POINTER} {STEPPED} {THROUGH}", 0, -1, "outside"),
    "pointer to freed memory": (f"{NEW} {POINTER} {STEPPED} scf.if %yes {{ {FREE} }} {THROUGH}", 0, 1, "freed"),
    "pointer from nowhere": (f"%q = llvm.inttoptr %w : i64 to !llvm.ptr scf.if %yes {{ {THROUGH} }}", 0, 8, "outside"),
    "matrix": (
        f"""{SAME} {POINTER} %v = llvm.intr.matrix.column.major.load %p, <stride = %w>
        {{isVolatile = false, rows = 2 : i32, columns = 2 : i32}} : vector<4xi32> from !llvm.ptr stride i64""",
        *(2, 3, "outside"),
    ),
    "view": (
        f"""%raw = memref.alloc() : memref<20xi8> %m = memref.view %raw[%n][] : memref<20xi8> to {M} {STORE}""",
        *(4, 8, "outside"),
    ),
    "stride that wraps": (
        f"""%m = memref.reinterpret_cast %a to offset: [%c0], sizes: [4], strides: [%n] : {M} to {ANY_STRIDE}
        memref.store %x, %m[%c1] : {ANY_STRIDE}""",
        *(1, 1 << 62, "outside"),
    ),
    "cast to another layout": (
        f"""%v = memref.reinterpret_cast %a to offset: [%c0], sizes: [4], strides: [%n] : {M} to {ANY_STRIDE}
        %m = memref.cast %v : {ANY_STRIDE} to {M} {STORE}""",
        *(1, 0, "layout"),
    ),
    "negative sizes with the right product": (
        f"""%d = memref.cast %a : {M} to memref<?xi32>
        %e = memref.expand_shape %d [[0, 1]] output_shape [%n, %n] : memref<?xi32> into memref<?x?xi32>
        memref.store %x, %e[%c1, %c1] : memref<?x?xi32>""",
        *(2, -2, "negative"),
    ),
    "atomic": (f"%old = memref.atomic_rmw addi %x, %a[%n] : (i32, {M}) -> i32", 3, 4, "bounds"),
    "unused load": (f"%y = memref.load %a[%n] : {M}", 3, 4, "bounds"),
    "under vector.mask": (
        f"""%k = vector.create_mask %n : vector<8xi1> %v = vector.mask %k {{
          vector.transfer_read %a[%c0], %x {{in_bounds = [true]}} : {M}, vector<8xi32> }} : vector<8xi1> -> vector<8xi32>""",
        *(4, 5, "bounds"),
    ),
    "large masked transfer": (
        f"""%m = memref.reinterpret_cast %a to offset: [0], sizes: [2, 2], strides: [2, 1] : {M} to memref<2x2xi32>
        %c2 = arith.constant 2 : index %k = vector.create_mask %n, %c2 : vector<64x64xi1> %v = vector.broadcast %x : i32 to vector<64x64xi32>
        vector.transfer_write %v, %m[%c0, %c0], %k {{in_bounds = [true, true]}} : vector<64x64xi32>, memref<2x2xi32>""",
        *(2, 3, "bounds"),
    ),
    "large masked store": (
        f"{LARGE} vector.maskedstore %a[%c1], %k, %v : {M}, vector<2048xi1>, vector<2048xi32>",
        *(3, 4, "bounds"),
    ),
    "large compressing store": (
        f"""{LARGE} %all = arith.constant dense<true> : vector<2048xi1> %back = arith.xori %k, %all : vector<2048xi1>
        vector.compressstore %a[%c0], %back, %v : {M}, vector<2048xi1>, vector<2048xi32>""",
        *(2044, 2043, "bounds"),
    ),
    "large scatter": (
        f"""{LARGE} %at = vector.step : vector<2048xindex>
        vector.scatter %a[%c1] [%at], %k, %v : {M}, vector<2048xindex>, vector<2048xi1>, vector<2048xi32>""",
        *(3, 4, "bounds"),
    ),
    "tensor carried by a loop": (
        """%t = tensor.splat %x[%c1] : tensor<?xi32>
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %t) -> tensor<?xi32> {
          %u = tensor.insert %x into %s[%i] : tensor<?xi32> scf.yield %u : tensor<?xi32> }""",
        *(1, 2, "bounds"),
    ),
    "tensor.gather": (
        """%t = tensor.splat %x : tensor<4xi32> %at = tensor.splat %n : tensor<1x1xindex>
        %g = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xi32>, tensor<1x1xindex>) -> tensor<1xi32>
        %y = tensor.extract %g[%c0] : tensor<1xi32> vector.print %y : i32""",
        *(3, 4, "bounds"),
    ),
    "parallel insertion": (
        """%t = tensor.splat %x : tensor<4xi32> %part = tensor.splat %x : tensor<1xi32>
        %r = scf.forall (%i) in (%n) shared_outs(%s = %t) -> tensor<4xi32> { scf.forall.in_parallel {
          tensor.parallel_insert_slice %part into %s[%i] [1] [1] : tensor<1xi32> into tensor<4xi32> } }""",
        *(4, 5, "bounds"),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_both_engines_stop_at_the_same_line(name):
    body, good, bad, message = CASES[name]
    stops, arrays = [], []
    for engine in engines(program(body)):
        engine(array := np.zeros(4, np.int32), good)
        with pytest.raises(LocatedError) as error:
            engine(np.zeros(4, np.int32), bad)
        stops.append(error)
        arrays.append(array.tolist())
    assert message in stops[0].value.message and isinstance(stops[0].value, ValueError)
    assert arrays[0] == arrays[1]
    # The interpreter reports a fault inside `vector.mask` at the mask.
    assert line_of(stops[0]) - line_of(stops[1]) in (0, int("vector.mask" in body))


@pytest.mark.parametrize("body", [f"%m = memref.alloca() : {M}", f"{NEW} {FREE}"])
def test_dead_memory_is_not_returned(body):
    for engine in engines(program(body, M)):
        with pytest.raises(LocatedError, match="freed, or its scope has ended"):
            engine(np.zeros(4, np.int32), 0)


@pytest.mark.parametrize(
    "body",
    [
        f"{SAME} {POINTER} {STEPPED} {THROUGH}",
        f"%g = func.constant @set : ({M}) -> () func.call_indirect %g(%a) : ({M}) -> ()",
        f"%t = arith.constant dense<7> : tensor<4xi32> bufferization.materialize_in_destination %t in writable %a : (tensor<4xi32>, {M}) -> ()",
    ],
)
@pytest.mark.parametrize("number", [0, np.uint8(0)], ids=["quick entry", "general entry"])
def test_a_read_only_array_is_never_written(body, number):
    data = bytes(16)
    with pytest.raises(ValueError, match="read-only"):
        jit(program(body)).f(np.frombuffer(data, np.int32), number)
    assert not any(data)


def test_a_pointer_argument_ends_with_its_array():
    store = jit(f"func.func @f(%p: !llvm.ptr, %w: i64, %x: i32) {{ {STEPPED} {THROUGH} return }}").f
    for array in (np.zeros(4, np.int32), np.zeros(16, np.uint8), np.zeros(2, np.complex64)):
        store(array, 3, 7)
        assert array.view(np.int32).tolist() == [0, 0, 0, 7]
        with pytest.raises(ValueError, match="outside"):
            store(array, 4, 7)


def test_the_checks_can_be_left_out():
    text = "func.func @f(%m: memref<?xi32>, %i: index) -> i32 { %x = memref.load %m[%i] : memref<?xi32> return %x : i32 }"
    assert jit(text, bounds_checks=False).f(np.arange(4, dtype=np.int32)[:2], 3) == 3


def test_a_loop_whose_checks_are_hoisted_is_vectorized():
    text = """func.func @f(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
      affine.for %i = 0 to %n {
        %x = affine.load %a[%i + 1] : memref<?xf32>
        %y = arith.mulf %x, %x : f32
        affine.store %y, %b[%i] : memref<?xf32>
      }
      return
    }"""
    assert re.search(r"fmul <\d+ x float>", emit(parse(text), "llvm"))


def test_a_loop_may_start_at_what_a_versioned_loop_gives():
    f = jit("""func.func @f(%counts: memref<?xindex>, %out: memref<?xindex>, %n: index) {
      %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
      %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
        %count = memref.load %counts[%i] : memref<?xindex>
        %next = arith.addi %sum, %count : index
        scf.yield %next : index
      }
      scf.for %i = %c0 to %n step %c1 {
        %at = arith.addi %total, %i : index
        memref.store %n, %out[%at] : memref<?xindex>
      }
      return
    }""").f
    f(np.array([1, 2]), out := np.zeros(5, np.int64), 2)
    assert out.tolist() == [0, 0, 0, 2, 2]
    with pytest.raises(ValueError, match="out of bounds"):
        f(np.array([2, 2]), out, 2)


def test_random_programs_stop_where_the_interpreter_does():
    counts = sum(map(compare_engines, range(50)), Counter())
    assert min(counts["stopped"], counts["finished"]) > 200
