// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Buffers, casts and views.

func.func private @use(memref<?xf32>)

// CHECK-LABEL: @known_dims(
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: return %c4, %arg2, %arg2, %arg2, %c4, %c2 :
func.func @known_dims(%m: memref<4x?xf32>, %bytes: memref<?xi8>, %n: index) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %static = memref.dim %m, %c0 : memref<4x?xf32>
  %a = memref.alloc(%n) : memref<2x?xf32>
  %allocated = memref.dim %a, %c1 : memref<2x?xf32>
  %v = memref.view %bytes[%c0][%n] : memref<?xi8> to memref<?xf32>
  %viewed = memref.dim %v, %c0 : memref<?xf32>
  %s = memref.subview %m[1, 0] [1, %n] [1, 1] : memref<4x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %sliced = memref.dim %s, %c0 : memref<?xf32, strided<[1], offset: ?>>
  %c = memref.cast %m : memref<4x?xf32> to memref<?x?xf32>
  %cast = memref.dim %c, %c0 : memref<?x?xf32>
  %rank = memref.rank %m : memref<4x?xf32>
  return %static, %allocated, %viewed, %sliced, %cast, %rank : index, index, index, index, index, index
}

// CHECK-LABEL: @unknown_dims(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %dim = memref.dim %arg0, %c1 : memref<4x?xf32>
// CHECK-NEXT: %alloc = memref.alloc(%arg2) : memref<2x?xf32>
// CHECK-NEXT: %dim_0 = memref.dim %alloc, %arg2 : memref<2x?xf32>
// CHECK-NEXT: %subview = memref.subview %arg0[0, 0] [2, %arg2] [1, 1] : memref<4x?xf32> to memref<2x?xf32, strided<[?, 1]>>
// CHECK-NEXT: %dim_1 = memref.dim %subview, %arg2 : memref<2x?xf32, strided<[?, 1]>>
// CHECK-NEXT: %0 = memref.rank %arg1 : memref<*xf32>
// CHECK-NEXT: return %dim, %dim_0, %dim_1, %0 :
func.func @unknown_dims(%m: memref<4x?xf32>, %u: memref<*xf32>, %i: index) -> (index, index, index, index) {
  %c1 = arith.constant 1 : index
  %dynamic = memref.dim %m, %c1 : memref<4x?xf32>
  %a = memref.alloc(%i) : memref<2x?xf32>
  %any = memref.dim %a, %i : memref<2x?xf32>
  %s = memref.subview %m[0, 0] [2, %i] [1, 1] : memref<4x?xf32> to memref<2x?xf32, strided<[?, 1]>>
  %sliced = memref.dim %s, %i : memref<2x?xf32, strided<[?, 1]>>
  %rank = memref.rank %u : memref<*xf32>
  return %dynamic, %any, %sliced, %rank : index, index, index, index
}

// CHECK-LABEL: @metadata(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x?xf32, strided<[8, 1], offset: 2>> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: return %c2, %c4, %sizes#1, %c1 :
func.func @metadata(%m: memref<4x?xf32, strided<[8, 1], offset: 2>>) -> (index, index, index, index) {
  %c = memref.cast %m : memref<4x?xf32, strided<[8, 1], offset: 2>> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %c : memref<?x?xf32, strided<[?, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  return %offset, %sizes#0, %sizes#1, %strides#1 : index, index, index, index
}

// CHECK-LABEL: @alignment(
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 16 : memref<?xf32>
// CHECK-NEXT: %assume_align_0 = memref.assume_alignment %assume_align, 64 : memref<?xf32>
// CHECK-NEXT: return %assume_align, %assume_align_0 :
func.func @alignment(%m: memref<?xf32>) -> (memref<?xf32>, memref<?xf32>) {
  %a = memref.assume_alignment %m, 16 : memref<?xf32>
  %same = memref.assume_alignment %a, 16 : memref<?xf32>
  %more = memref.assume_alignment %a, 64 : memref<?xf32>
  return %same, %more : memref<?xf32>, memref<?xf32>
}

// CHECK-LABEL: @casts(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4xf32> to memref<*xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %arg0 : memref<4xf32> to memref<4xf32, 2>
// CHECK-NEXT: return %arg0, %arg0, %cast, %memspacecast :
func.func @casts(%m: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>, memref<*xf32>, memref<4xf32, 2>) {
  %same = memref.cast %m : memref<4xf32> to memref<4xf32>
  %a = memref.cast %m : memref<4xf32> to memref<?xf32>
  %back = memref.cast %a : memref<?xf32> to memref<4xf32>
  %on = memref.cast %a : memref<?xf32> to memref<*xf32>
  %b = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %space = memref.memory_space_cast %b : memref<4xf32, 1> to memref<4xf32, 2>
  return %same, %back, %on, %space : memref<4xf32>, memref<4xf32>, memref<*xf32>, memref<4xf32, 2>
}

// One cast from 4 to 8 would not verify.
// CHECK-LABEL: @casts_that_disagree(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
// CHECK-NEXT: %cast_0 = memref.cast %cast : memref<?xf32> to memref<8xf32>
// CHECK-NEXT: return %cast_0 : memref<8xf32>
func.func @casts_that_disagree(%m: memref<4xf32>) -> memref<8xf32> {
  %a = memref.cast %m : memref<4xf32> to memref<?xf32>
  %b = memref.cast %a : memref<?xf32> to memref<8xf32>
  return %b : memref<8xf32>
}

// CHECK-LABEL: @accesses_of_casts(
// CHECK-NEXT: %0 = memref.load %arg0[%arg2] {nontemporal = true, tag} : memref<4xvector<2xf32>>
// CHECK-NEXT: memref.store %0, %arg0[%arg2] : memref<4xvector<2xf32>>
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<4xvector<2xf32>> to memref<?xvector<2xf32>>
// CHECK-NEXT: memref.dealloc %arg0 : memref<4xvector<2xf32>>
// CHECK-NEXT: return
func.func @accesses_of_casts(%m: memref<4xvector<2xf32>>, %to: memref<?xvector<2xf32>>, %i: index) {
  %c = memref.cast %m : memref<4xvector<2xf32>> to memref<?xvector<2xf32>>
  %v = memref.load %c[%i] {nontemporal = true, tag} : memref<?xvector<2xf32>>
  memref.store %v, %c[%i] : memref<?xvector<2xf32>>
  memref.copy %c, %to : memref<?xvector<2xf32>> to memref<?xvector<2xf32>>
  memref.dealloc %c : memref<?xvector<2xf32>>
  return
}

// CHECK-LABEL: @accesses_of_unranked(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<*xf32> to memref<4xf32>
// CHECK-NEXT: %0 = memref.load %cast[%arg2] : memref<4xf32>
// CHECK-NEXT: memref.copy %cast, %arg1 : memref<4xf32> to memref<4xf32>
// CHECK-NEXT: return %0 : f32
func.func @accesses_of_unranked(%u: memref<*xf32>, %to: memref<4xf32>, %i: index) -> f32 {
  %c = memref.cast %u : memref<*xf32> to memref<4xf32>
  %v = memref.load %c[%i] : memref<4xf32>
  memref.copy %c, %to : memref<4xf32> to memref<4xf32>
  return %v : f32
}

// CHECK-LABEL: @unread_buffer(
// CHECK-NEXT: return
func.func @unread_buffer(%x: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  memref.store %x, %a[%i] : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}

// CHECK-LABEL: @buffer_that_escapes(
// CHECK-NEXT: %alloc = memref.alloc() : memref<4xf32>
// CHECK-NEXT: memref.store %alloc, %arg0[] : memref<memref<4xf32>>
// CHECK-NEXT: return
func.func @buffer_that_escapes(%holder: memref<memref<4xf32>>) {
  %a = memref.alloc() : memref<4xf32>
  memref.store %a, %holder[] : memref<memref<4xf32>>
  return
}

// CHECK-LABEL: @constant_sizes(
// CHECK-NEXT: %alloca = memref.alloca() {alignment = 16 : i64} : memref<4xf32>
// CHECK-NEXT: %cast = memref.cast %alloca : memref<4xf32> to memref<?xf32>
// CHECK-NEXT: call @use(%cast) : (memref<?xf32>) -> ()
// CHECK-NEXT: %view = memref.view %arg0[%arg1][] : memref<64xi8> to memref<4xf32>
// CHECK-NEXT: %cast_0 = memref.cast %view : memref<4xf32> to memref<?xf32>
// CHECK-NEXT: call @use(%cast_0) : (memref<?xf32>) -> ()
// CHECK-NEXT: return
func.func @constant_sizes(%bytes: memref<64xi8>, %i: index) {
  %c4 = arith.constant 4 : index
  %a = memref.alloca(%c4) {alignment = 16} : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  %v = memref.view %bytes[%i][%c4] : memref<64xi8> to memref<?xf32>
  call @use(%v) : (memref<?xf32>) -> ()
  return
}

// CHECK-LABEL: @negative_sizes(
// CHECK-NEXT: %c-4 = arith.constant -4 : index
// CHECK-NEXT: %alloc = memref.alloc(%c-4) : memref<?xf32>
// CHECK-NEXT: call @use(%alloc) : (memref<?xf32>) -> ()
// CHECK-NEXT: %view = memref.view %arg0[%arg1][%c-4] : memref<64xi8> to memref<?xf32>
// CHECK-NEXT: call @use(%view) : (memref<?xf32>) -> ()
// CHECK-NEXT: return
func.func @negative_sizes(%bytes: memref<64xi8>, %i: index) {
  %n = arith.constant -4 : index
  %a = memref.alloc(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  %v = memref.view %bytes[%i][%n] : memref<64xi8> to memref<?xf32>
  call @use(%v) : (memref<?xf32>) -> ()
  return
}

// CHECK-LABEL: @needless_copies(
// CHECK-NEXT: return
func.func @needless_copies(%m: memref<4xf32>, %none: memref<0xf32>, %other: memref<?xf32>) {
  memref.copy %m, %m : memref<4xf32> to memref<4xf32>
  memref.copy %none, %other : memref<0xf32> to memref<?xf32>
  return
}

// CHECK-LABEL: @whole_subviews(
// CHECK-NEXT: %subview = memref.subview %arg0[0, 0] [%arg1, 8] [1, 1] : memref<4x8xf32> to memref<?x8xf32, strided<[8, 1]>>
// CHECK-NEXT: return %arg0, %subview :
func.func @whole_subviews(%m: memref<4x8xf32>, %n: index) -> (memref<4x8xf32>, memref<?x8xf32, strided<[8, 1]>>) {
  %all = memref.subview %m[0, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32>
  %part = memref.subview %m[0, 0] [%n, 8] [1, 1] : memref<4x8xf32> to memref<?x8xf32, strided<[8, 1]>>
  %again = memref.subview %part[0, 0] [%n, 8] [1, 1] : memref<?x8xf32, strided<[8, 1]>> to memref<?x8xf32, strided<[8, 1]>>
  return %all, %again : memref<4x8xf32>, memref<?x8xf32, strided<[8, 1]>>
}

// CHECK-LABEL: @partial_subviews(
// CHECK-NEXT: %subview = memref.subview %arg0[0] [%arg1] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
// CHECK-NEXT: %subview_0 = memref.subview %subview[0] [%arg2] [1] : memref<?xf32, strided<[1]>> to memref<?xf32, strided<[1]>>
// CHECK-NEXT: return %subview_0 :
func.func @partial_subviews(%m: memref<?xf32>, %n: index, %k: index) -> memref<?xf32, strided<[1]>> {
  %part = memref.subview %m[0] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  %less = memref.subview %part[0] [%k] [1] : memref<?xf32, strided<[1]>> to memref<?xf32, strided<[1]>>
  return %less : memref<?xf32, strided<[1]>>
}

// CHECK-LABEL: @subview_of_constants_and_cast(
// CHECK-NEXT: %subview = memref.subview %arg0[2, 1] [1, 2] [1, 1] : memref<4x8xf32> to memref<2xf32, strided<[1], offset: 17>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<2xf32, strided<[1], offset: 17>> to memref<?xf32, strided<[1], offset: ?>>
// CHECK-NEXT: return %cast :
func.func @subview_of_constants_and_cast(%m: memref<4x8xf32>) -> memref<?xf32, strided<[1], offset: ?>> {
  %c2 = arith.constant 2 : index
  %c = memref.cast %m : memref<4x8xf32> to memref<?x?xf32>
  %s = memref.subview %c[%c2, 1] [1, %c2] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %s : memref<?xf32, strided<[1], offset: ?>>
}

// With the numbers in its type, the op would not verify.
// CHECK-LABEL: @subview_out_of_bounds(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %subview = memref.subview %arg0[%c3] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
// CHECK-NEXT: %subview_0 = memref.subview %cast[0] [8] [1] : memref<?xf32> to memref<8xf32, strided<[1]>>
// CHECK-NEXT: return %subview, %subview_0 :
func.func @subview_out_of_bounds(%m: memref<4xf32>) -> (memref<2xf32, strided<[1], offset: ?>>, memref<8xf32, strided<[1]>>) {
  %c3 = arith.constant 3 : index
  %s = memref.subview %m[%c3] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
  %c = memref.cast %m : memref<4xf32> to memref<?xf32>
  %t = memref.subview %c[0] [8] [1] : memref<?xf32> to memref<8xf32, strided<[1]>>
  return %s, %t : memref<2xf32, strided<[1], offset: ?>>, memref<8xf32, strided<[1]>>
}

// CHECK-LABEL: @reinterpret(
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [1], sizes: [4], strides: [2] : memref<16xf32> to memref<4xf32, strided<[2], offset: 1>>
// CHECK-NEXT: %cast = memref.cast %reinterpret_cast : memref<4xf32, strided<[2], offset: 1>> to memref<?xf32, strided<[2], offset: 1>>
// CHECK-NEXT: return %cast :
func.func @reinterpret(%m: memref<16xf32>) -> memref<?xf32, strided<[2], offset: 1>> {
  %c4 = arith.constant 4 : index
  %c = memref.cast %m : memref<16xf32> to memref<?xf32>
  %r = memref.reinterpret_cast %c to offset: [1], sizes: [%c4], strides: [2] : memref<?xf32> to memref<?xf32, strided<[2], offset: 1>>
  return %r : memref<?xf32, strided<[2], offset: 1>>
}

// CHECK-LABEL: @transposes(
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<2x3xf32, strided<[3, 1]>> to memref<3x2xf32, strided<[1, 3]>>
// CHECK-NEXT: return %arg0, %transpose :
func.func @transposes(%m: memref<2x3xf32, strided<[3, 1]>>) -> (memref<2x3xf32, strided<[3, 1]>>, memref<3x2xf32, strided<[1, 3]>>) {
  %t = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32, strided<[3, 1]>> to memref<3x2xf32, strided<[1, 3]>>
  %back = memref.transpose %t (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32, strided<[3, 1]>>
  return %back, %t : memref<2x3xf32, strided<[3, 1]>>, memref<3x2xf32, strided<[1, 3]>>
}

// CHECK-LABEL: @regroupings(
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
// CHECK-NEXT{LITERAL}: %expand_shape = memref.expand_shape %arg1 [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xf32> into memref<2x3x4xf32>
// CHECK-NEXT: return %arg1, %arg0, %collapse_shape, %expand_shape :
func.func @regroupings(%m: memref<2x3x4xf32>, %row: memref<24xf32>) -> (memref<24xf32>, memref<2x3x4xf32>, memref<24xf32>, memref<2x3x4xf32>) {
  %same = memref.collapse_shape %row [[0]] : memref<24xf32> into memref<24xf32>
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %back = memref.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32> into memref<2x3x4xf32>
  %flat = memref.collapse_shape %a [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %b = memref.expand_shape %row [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  %deep = memref.expand_shape %b [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32> into memref<2x3x4xf32>
  return %same, %back, %flat, %deep : memref<24xf32>, memref<2x3x4xf32>, memref<24xf32>, memref<2x3x4xf32>
}

// The types are equal, but the sizes need not be.
// CHECK-LABEL: @expand_to_other_sizes(
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<?x?xf32> into memref<?xf32>
// CHECK-NEXT{LITERAL}: %expand_shape = memref.expand_shape %collapse_shape [[0, 1]] output_shape [%arg1, %arg2] : memref<?xf32> into memref<?x?xf32>
// CHECK-NEXT: return %expand_shape : memref<?x?xf32>
func.func @expand_to_other_sizes(%m: memref<?x?xf32>, %a: index, %b: index) -> memref<?x?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %r = memref.expand_shape %flat [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
  return %r : memref<?x?xf32>
}

// CHECK-LABEL: @collapse_of_cast(
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<2x4xf32> into memref<8xf32>
// CHECK-NEXT: %cast = memref.cast %collapse_shape : memref<8xf32> to memref<?xf32>
// CHECK-NEXT: return %cast : memref<?xf32>
func.func @collapse_of_cast(%m: memref<2x4xf32>) -> memref<?xf32> {
  %c = memref.cast %m : memref<2x4xf32> to memref<?x4xf32>
  %r = memref.collapse_shape %c [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  return %r : memref<?xf32>
}

// CHECK-LABEL: @reinterpret_by_metadata(
// CHECK-NEXT: %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%sizes], sizes: [%offset], strides: [2] : memref<?xf32, strided<[2], offset: ?>> to memref<?xf32, strided<[2], offset: ?>>
// CHECK-NEXT: return %arg0, %reinterpret_cast :
func.func @reinterpret_by_metadata(%m: memref<?xf32, strided<[2], offset: ?>>) -> (memref<?xf32, strided<[2], offset: ?>>, memref<?xf32, strided<[2], offset: ?>>) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [2] : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
  %swapped = memref.reinterpret_cast %base to offset: [%size], sizes: [%offset], strides: [2] : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
  return %same, %swapped : memref<?xf32, strided<[2], offset: ?>>, memref<?xf32, strided<[2], offset: ?>>
}
