// RUN: vec-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt --mlir-print-local-scope | FileCheck %s
//
// Each op prints as in MLIR 22, and survives the generic form.

// CHECK: memref.global "private" constant @table : memref<2xi8> = dense<[1, 2]> {alignment = 64 : i64}
// CHECK: memref.global @scratch : memref<2xvector<4xf32>> = uninitialized
memref.global "private" constant @table : memref<2xi8> = dense<"0x0102"> {alignment = 64}
memref.global @scratch : memref<2xvector<4xf32>> = uninitialized

// CHECK-LABEL: @every_op(
// CHECK-NEXT: %subview = memref.subview %arg0[%arg1, 0, 0] [1, %arg1, 4] [1, 1, 1] : memref<8x16x4xf32, strided<[64, 4, 1]>> to memref<?x4xf32, strided<[4, 1], offset: ?>>
// CHECK-NEXT: %view = memref.view %arg2[%arg1][%arg1] : memref<2048xi8> to memref<?x4xvector<4xf32>>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg4 to offset: [0], sizes: [%arg1, 10], strides: [10, 1] : memref<*xf32> to memref<?x10xf32>
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %subview [[0, 1]] : memref<?x4xf32, strided<[4, 1], offset: ?>> into memref<?xf32, strided<[1], offset: ?>>
// CHECK-NEXT{LITERAL}: %expand_shape = memref.expand_shape %reinterpret_cast [[0, 1], [2]] output_shape [%arg1, 2, 10] : memref<?x10xf32> into memref<?x2x10xf32>
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %reinterpret_cast : memref<?x10xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: %assume_align = memref.assume_alignment %reinterpret_cast, 64 : memref<?x10xf32>
// CHECK-NEXT: %transpose = memref.transpose %reinterpret_cast (d0, d1) -> (d1, d0) : memref<?x10xf32> to memref<10x?xf32, strided<[1, 10]>>
// CHECK-NEXT: %reshape = memref.reshape %arg4(%arg5) : (memref<*xf32>, memref<2xindex>) -> memref<?x?xf32>
// CHECK-NEXT: %0 = memref.atomic_rmw addf %arg3, %reinterpret_cast[%arg1, %arg1] : (f32, memref<?x10xf32>) -> f32
// CHECK-NEXT: %1 = memref.generic_atomic_rmw %reinterpret_cast[%arg1, %arg1] : memref<?x10xf32> {
// CHECK-NEXT: ^bb0(%arg6: f32):
// CHECK-NEXT:   memref.atomic_yield %arg6 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %reinterpret_cast : memref<?x10xf32> -> index
// CHECK-NEXT: memref.alloca_scope  {
// CHECK-NEXT:   %alloca = memref.alloca(%arg1) : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: memref.prefetch %reinterpret_cast[%arg1, %arg1], read, locality<3>, data : memref<?x10xf32>
// CHECK-NEXT: memref.copy %reinterpret_cast, %reshape : memref<?x10xf32> to memref<?x?xf32>
// CHECK-NEXT: %alloc = memref.alloc(%arg1)[%arg1] : memref<?xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
// CHECK-NEXT: %subview_0 = memref.subview %base_buffer[] [] [] : memref<f32> to memref<f32, strided<[]>>
// CHECK-NEXT: %expand_shape_1 = memref.expand_shape %base_buffer [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %reinterpret_cast : memref<?x10xf32> to memref<?x10xf32, 1>
// CHECK-NEXT: %alloc_2 = memref.alloc() : memref<4x4xf32>
// CHECK-NEXT{LITERAL}: %collapse_shape_3 = memref.collapse_shape %arg0 [[0], [1, 2]] : memref<8x16x4xf32, strided<[64, 4, 1]>> into memref<8x64xf32, strided<[64, 1]>>
// CHECK-NEXT: %2 = memref.load %reinterpret_cast[%arg1, %arg1] {alignment = 4 : i64, nontemporal = true} : memref<?x10xf32>
// CHECK-NEXT: memref.store %2, %reinterpret_cast[%arg1, %arg1] : memref<?x10xf32>
// CHECK-NEXT: %cast = memref.cast %reinterpret_cast : memref<?x10xf32> to memref<*xf32>
// CHECK-NEXT: %3 = memref.rank %cast : memref<*xf32>
// CHECK-NEXT: %dim = memref.dim %cast, %arg1 : memref<*xf32>
// CHECK-NEXT: %4 = memref.realloc %arg2(%arg1) : memref<2048xi8> to memref<?xi8>
// CHECK-NEXT: %5:2 = memref.distinct_objects %arg2, %arg5 : memref<2048xi8>, memref<2xindex>
// CHECK-NEXT: %6 = memref.get_global @table : memref<2xi8>
// CHECK-NEXT: memref.dma_start %arg2[%arg1], %4[%arg1], %arg1, %arg5[%arg1], %arg1, %arg1 : memref<2048xi8>, memref<?xi8>, memref<2xindex>
// CHECK-NEXT: memref.dma_wait %arg5[%arg1], %arg1 : memref<2xindex>
// CHECK-NEXT: memref.dealloc %4 : memref<?xi8>
// CHECK-NEXT: return
func.func @every_op(%m: memref<8x16x4xf32, strided<[64, 4, 1]>>, %i: index, %b: memref<2048xi8>, %f: f32, %u: memref<*xf32>, %sh: memref<2xindex>) {
  %0 = memref.subview %m[%i, 0, 0][1, %i, 4][1, 1, 1] : memref<8x16x4xf32, strided<[64, 4, 1]>> to memref<?x4xf32, strided<[4, 1], offset: ?>>
  %1 = memref.view %b[%i][%i] : memref<2048xi8> to memref<?x4xvector<4xf32>>
  %2 = memref.reinterpret_cast %u to offset: [0], sizes: [%i, 10], strides: [10, 1] : memref<*xf32> to memref<?x10xf32>
  %3 = memref.collapse_shape %0 [[0, 1]] : memref<?x4xf32, strided<[4, 1], offset: ?>> into memref<?xf32, strided<[1], offset: ?>>
  %4 = memref.expand_shape %2 [[0, 1], [2]] output_shape [%i, 2, 10] : memref<?x10xf32> into memref<?x2x10xf32>
  %5:6 = memref.extract_strided_metadata %2 : memref<?x10xf32> -> memref<f32>, index, index, index, index, index
  %6 = memref.assume_alignment %2, 64 : memref<?x10xf32>
  %7 = memref.transpose %2 (i, j) -> (j, i) : memref<?x10xf32> to memref<10x?xf32, strided<[1, 10]>>
  %8 = memref.reshape %u(%sh) : (memref<*xf32>, memref<2xindex>) -> memref<?x?xf32>
  %9 = memref.atomic_rmw addf %f, %2[%i, %i] : (f32, memref<?x10xf32>) -> f32
  %10 = memref.generic_atomic_rmw %2[%i, %i] : memref<?x10xf32> { ^bb0(%x: f32): memref.atomic_yield %x : f32 }
  %11 = memref.extract_aligned_pointer_as_index %2 : memref<?x10xf32> -> index
  memref.alloca_scope { %a = memref.alloca(%i) : memref<?xf32> }
  memref.prefetch %2[%i, %i], read, locality<3>, data : memref<?x10xf32>
  memref.copy %2, %8 : memref<?x10xf32> to memref<?x?xf32>
  %12 = memref.alloc(%i)[%i] : memref<?xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %13 = memref.subview %5#0[] [] [] : memref<f32> to memref<f32, strided<[]>>
  %14 = memref.expand_shape %5#0 [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
  %15 = memref.memory_space_cast %2 : memref<?x10xf32> to memref<?x10xf32, 1>
  %16 = memref.alloc() : memref<4x4xf32, affine_map<(d0, d1) -> (d0, d1)>, 0>
  %17 = memref.collapse_shape %m [[0], [1, 2]] : memref<8x16x4xf32, strided<[64, 4, 1]>> into memref<8x64xf32, strided<[64, 1]>>
  %18 = memref.load %2[%i, %i] {alignment = 4, nontemporal = true} : memref<?x10xf32>
  memref.store %18, %2[%i, %i] : memref<?x10xf32>
  %19 = memref.cast %2 : memref<?x10xf32> to memref<*xf32>
  %20 = memref.rank %19 : memref<*xf32>
  %21 = memref.dim %19, %i : memref<*xf32>
  %22 = memref.realloc %b(%i) : memref<2048xi8> to memref<?xi8>
  %23:2 = memref.distinct_objects %b, %sh : memref<2048xi8>, memref<2xindex>
  %24 = memref.get_global @table : memref<2xi8>
  memref.dma_start %b[%i], %22[%i], %i, %sh[%i], %i, %i : memref<2048xi8>, memref<?xi8>, memref<2xindex>
  memref.dma_wait %sh[%i], %i : memref<2xindex>
  memref.dealloc %22 : memref<?xi8>
  return
}

// Either dimension has the stride of the result, but only the second has its size.
// CHECK-LABEL: @rank_reduction(
// CHECK-NEXT: %subview = memref.subview %arg0[0, 0] [1, 4] [1, 1] : memref<?x?xf32, strided<[?, ?]>> to memref<4xf32, strided<[?]>>
// CHECK-NEXT: return
func.func @rank_reduction(%m: memref<?x?xf32, strided<[?, ?]>>) {
  %0 = memref.subview %m[0, 0] [1, 4] [1, 1] : memref<?x?xf32, strided<[?, ?]>> to memref<4xf32, strided<[?]>>
  return
}

// CHECK-LABEL: @hints_as_llvm_24_writes_them(
// CHECK-NEXT: %alloc = memref.alloc() {alignment = 64 : i64} : memref<f32>
// CHECK-NEXT: %0 = memref.load %alloc[] {alignment = 16 : i64, nontemporal = true} : memref<f32>
// CHECK-NEXT: memref.store %0, %alloc[] {alignment = 4 : i64} : memref<f32>
func.func @hints_as_llvm_24_writes_them() {
  %m = memref.alloc() alignment = 64 : memref<f32>
  %x = memref.load %m[] alignment(16) nontemporal(true) : memref<f32>
  memref.store %x, %m[] alignment(4) : memref<f32>
  return
}
