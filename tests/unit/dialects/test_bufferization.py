"""What MLIR's bufferization and deallocation write is read, printed, run and compiled."""

import numpy as np
import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect

ENGINES = [vecdialect.interpret, lambda text, name, *arguments: vecdialect.jit(text)[name](*arguments)]
T = "tensor<?xf32>"
KERNEL = f"""
func.func private @doubled(%t: {T}) -> {T} {{
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%c0], %pad : {T}, vector<4xf32>
  %w = arith.addf %v, %v : vector<4xf32>
  %r = vector.transfer_write %w, %t[%c0] : vector<4xf32>, {T}
  return %r : {T}
}}
func.func @k(%t: {T}, %c: i1) -> ({T}, f32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %table = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : {T}
  %looped = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %copy) -> {T} {{
    %x = tensor.extract %table[%i] : tensor<3xf32>
    %new = bufferization.alloc_tensor() copy(%a) : {T}
    %b = tensor.insert %x into %new[%i] : {T}
    scf.yield %b : {T}
  }}
  %r = scf.if %c -> {T} {{
    %d = func.call @doubled(%looped) : ({T}) -> {T}
    scf.yield %d : {T}
  }} else {{
    scf.yield %t : {T}
  }}
  %old = tensor.extract %looped[%c1] : {T}
  return %r, %old : {T}, f32
}}"""
BUFFERIZE = "--one-shot-bufferize=allow-return-allocs-from-loops "
IDENTITY = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
OPTIONS = ["", "copy-before-write", "unknown-type-conversion=identity-layout-map"]
OPTIONS += ["bufferize-function-boundaries", IDENTITY]
FREEING = ["--cse", "--ownership-based-buffer-deallocation", "--buffer-deallocation-pipeline"]


def assert_printed_as_by_mlir(text):
    module = vecdialect.parse(text)
    assert vecdialect.to_text(module).strip() == mlir_opt(text).stdout.strip()
    generic = mlir_opt(text, "--mlir-print-op-generic").stdout
    assert vecdialect.to_text(vecdialect.parse(generic), generic=True).strip() == generic.strip()


@needs_mlir
@pytest.mark.parametrize(("options", "freeing"), [*zip(OPTIONS + OPTIONS[:2], FREEING * 3)])
def test_a_bufferized_kernel_gives_the_same_values(options, freeing):
    text = mlir_opt(KERNEL, BUFFERIZE + options, freeing).stdout
    assert_printed_as_by_mlir(text)
    compiled = vecdialect.jit(text)
    for run in (compiled.k, lambda *arguments: vecdialect.interpret(text, "k", *arguments)):
        for condition, wanted in ((True, [2, 4, 6, 16, 9]), (False, [5, 6, 7, 8, 9])):
            result, old = run(np.arange(5, 10, dtype="f4"), condition)
            assert (result.tolist(), old) == (wanted, 2)


@needs_mlir
def test_every_form_is_printed_as_mlir_prints_it():
    assert_printed_as_by_mlir(f"""
    func.func @f(%t: {T}, %m: memref<?xf32>, %u: tensor<*xf32>, %n: index, %c: i1) {{
      %0 = bufferization.alloc_tensor(%n) size_hint=%n {{memory_space = 1 : i64}} : {T}
      %1 = bufferization.to_tensor %m restrict writable {{a}} : memref<?xf32> to {T}
      %2 = bufferization.to_buffer %t read_only : {T} to memref<?xf32, strided<[?], offset: ?>, 1>
      %3 = bufferization.to_buffer %u : tensor<*xf32> to memref<*xf32>
      %4 = bufferization.clone %m : memref<?xf32> to memref<4xf32>
      %5 = bufferization.materialize_in_destination %t in %0 : ({T}, {T}) -> {T}
      bufferization.materialize_in_destination %t in restrict writable %m : ({T}, memref<?xf32>) -> ()
      bufferization.dealloc_tensor %0 : {T}
      bufferization.dealloc
      bufferization.dealloc (%m : memref<?xf32>) if (%c)
      %6:2 = bufferization.dealloc retain (%m, %3 : memref<?xf32>, memref<*xf32>) {{a}}
      return
    }}""")


DEALLOC = """func.func @f(%c: i1, %d: i1, %e: i1) -> (i1, i1, f32) {
  %x = arith.constant 1.0 : f32
  %t = bufferization.alloc_tensor() : tensor<f32>
  bufferization.dealloc_tensor %t : tensor<f32>
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %other = memref.alloc() : memref<f32>
  memref.store %x, %a[] : memref<f32>
  %r:2 = bufferization.dealloc (%a, %a, %b : memref<f32>, memref<f32>, memref<f32>) if (%c, %d, %e)
    retain (%b, %other : memref<f32>, memref<f32>)
  memref.store %x, %b[] : memref<f32>
  %y = memref.load %a[] : memref<f32>
  return %r#0, %r#1, %y : i1, i1, f32
}"""


@pytest.mark.parametrize("engine", ENGINES)
def test_dealloc_frees_once_what_is_owned_and_not_retained(engine):
    assert engine(DEALLOC, "f", False, False, True) == (True, False, 1)
    assert engine(DEALLOC, "f", False, False, False) == (False, False, 1)
    for conditions in ((True, False), (False, True), (True, True)):
        with pytest.raises(vecdialect.LocatedError, match=r":12:8: .*freed"):
            engine(DEALLOC, "f", *conditions, True)


@pytest.mark.parametrize(
    ("op", "error"),
    [
        (f"%r = bufferization.to_buffer %t : {T} to memref<4xf32>", "requires the same shape"),
        ("%r = bufferization.to_tensor %m : memref<?xf32> to tensor<?xi32>", "requires the same element"),
        (f"%r = bufferization.alloc_tensor() : {T}", "incorrect number of dynamic sizes"),
        (f"bufferization.materialize_in_destination %t in %m : ({T}, memref<?xf32>) -> ()", "'writable'"),
        ("bufferization.dealloc (%m : memref<?xf32>) if ()", "must have the same number of conditions"),
    ],
)
def test_invalid_ops_are_refused(op, error):
    with pytest.raises(vecdialect.LocatedError, match=f"op {error}"):
        vecdialect.parse(f"func.func @f(%t: {T}, %m: memref<?xf32>) {{ {op}\n return }}")
