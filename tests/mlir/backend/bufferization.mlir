// RUN: vec-opt %s --emit=llvm | FileCheck %s
// tests/unit/backend/test_programs.py also runs each function.

// CHECK-LABEL: .deallocation(
func.func @deallocation(%t: tensor<2xf32>, %c: i1, %d: i1) -> (i1, tensor<2xf32>) {
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<2xf32>
  %m = bufferization.to_buffer %copy : tensor<2xf32> to memref<2xf32>
  %a = bufferization.clone %m : memref<2xf32> to memref<2xf32>
  %b = bufferization.clone %m : memref<2xf32> to memref<2xf32>
  bufferization.dealloc_tensor %copy : tensor<2xf32>
  %owned = bufferization.dealloc (%a, %a, %b : memref<2xf32>, memref<2xf32>, memref<2xf32>) if (%c, %d, %d)
    retain (%b : memref<2xf32>)
  %r = bufferization.to_tensor %b : memref<2xf32> to tensor<2xf32>
  return %owned, %r : i1, tensor<2xf32>
}
