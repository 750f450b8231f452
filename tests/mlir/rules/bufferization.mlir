// RUN: vec-opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @sizes(
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: tensor.dim %arg0
// CHECK-NEXT: bufferization.clone
// CHECK-NEXT: memref.dim
// CHECK-NEXT: return
func.func @sizes(%t: tensor<?xf32>, %m: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %folded = memref.dim %buffer, %c0 : memref<?xf32, strided<[?], offset: ?>>
  %clone = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  %kept = memref.dim %clone, %c0 : memref<?xf32>
  return %folded, %kept : index, index
}

// Each may be written to, so they are not merged, and a load is not taken from the tensor.
// CHECK-LABEL: @buffers_stay_apart(
// CHECK-COUNT-2: bufferization.to_buffer
// CHECK-NEXT: memref.store
// CHECK-COUNT-2: memref.load
func.func @buffers_stay_apart(%t: tensor<f32>, %x: f32) -> (f32, f32) {
  %a = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %b = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %a[] : memref<f32>
  %new = memref.load %a[] : memref<f32>
  %old = memref.load %b[] : memref<f32>
  return %new, %old : f32, f32
}
