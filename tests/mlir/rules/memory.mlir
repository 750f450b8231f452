// RUN: vec-opt %s --canonicalize | FileCheck %s

!row = memref<8xf32>
!spaced = memref<8xf32, strided<[?]>>
!v = vector<4xf32>
!mask = vector<4xi1>
!offsets = vector<4xi32>

// CHECK-LABEL: @no_lanes
// CHECK-NEXT: return %arg4, %arg4, %arg4, %arg1
func.func @no_lanes(%m: !row, %t: tensor<8xf32>, %i: index, %at: !offsets, %v: !v) -> (!v, !v, !v, tensor<8xf32>) {
  %off = vector.constant_mask [0] : !mask
  %a = vector.maskedload %m[%i], %off, %v : !row, !mask, !v into !v
  %b = vector.expandload %m[%i], %off, %v : !row, !mask, !v into !v
  %c = vector.gather %t[%i] [%at], %off, %v : tensor<8xf32>, !offsets, !mask, !v into !v
  vector.maskedstore %m[%i], %off, %v : !row, !mask, !v
  vector.compressstore %m[%i], %off, %v : !row, !mask, !v
  vector.scatter %m[%i] [%at], %off, %v : !row, !offsets, !mask, !v
  %d = vector.scatter %t[%i] [%at], %off, %v : tensor<8xf32>, !offsets, !mask, !v -> tensor<8xf32>
  return %a, %b, %c, %d : !v, !v, !v, tensor<8xf32>
}

// CHECK-LABEL: @all_lanes
// CHECK: vector.load %arg0[%c0] {alignment = 4 : i64}
// CHECK-NEXT: vector.load %arg0[%c2] :
// CHECK-NEXT: vector.store %{{.*}}, %arg0[%c2] {alignment = 4 : i64}
// CHECK-NEXT: vector.store %{{.*}}, %arg0[%c0] :
func.func @all_lanes(%m: !row, %v: !v) {
  %i = arith.constant 0 : index
  %j = arith.constant 2 : index
  %on = arith.constant dense<true> : !mask
  %a = vector.maskedload %m[%i], %on, %v {alignment = 4} : !row, !mask, !v into !v
  %b = vector.expandload %m[%j], %on, %v : !row, !mask, !v into !v
  vector.maskedstore %m[%j], %on, %a alignment = 4 : !row, !mask, !v
  vector.compressstore %m[%i], %on, %b : !row, !mask, !v
  return
}

// CHECK-LABEL: @some_lanes
// CHECK: vector.maskedload
// CHECK: vector.compressstore
func.func @some_lanes(%m: !row, %i: index, %v: !v) {
  %some = arith.constant dense<[true, true, false, true]> : !mask
  %a = vector.maskedload %m[%i], %some, %v : !row, !mask, !v into !v
  vector.compressstore %m[%i], %some, %a : !row, !mask, !v
  return
}

// vector.load and vector.store need a unit stride.
// CHECK-LABEL: @all_lanes_spaced
// CHECK: vector.maskedload
// CHECK: vector.maskedstore
func.func @all_lanes_spaced(%m: !spaced, %i: index, %v: !v) {
  %on = arith.constant dense<true> : !mask
  %a = vector.maskedload %m[%i], %on, %v : !spaced, !mask, !v into !v
  vector.maskedstore %m[%i], %on, %a : !spaced, !mask, !v
  return
}

// CHECK-LABEL: @all_lanes_under_a_mask
// CHECK: vector.mask %arg2 { vector.gather
func.func @all_lanes_under_a_mask(%m: !row, %i: index, %outer: !mask, %v: !v) -> !v {
  %on = arith.constant dense<true> : !mask
  %at = arith.constant dense<[0, 1, 2, 3]> : !offsets
  %r = vector.mask %outer { vector.gather %m[%i] [%at], %on, %v : !row, !offsets, !mask, !v into !v } : !mask -> !v
  return %r : !v
}

// CHECK-LABEL: @contiguous
// CHECK: vector.maskedload %arg0[%c1], %arg1, %arg2
// CHECK-NEXT: vector.maskedstore %arg0[%c3], %arg1
func.func @contiguous(%m: !row, %on: !mask, %v: !v) {
  %i = arith.constant 1 : index
  %j = arith.constant 3 : index
  %at = arith.constant dense<[0, 1, 2, 3]> : !offsets
  %step = vector.step : vector<4xindex>
  %a = vector.gather %m[%i] [%at], %on, %v : !row, !offsets, !mask, !v into !v
  vector.scatter %m[%j] [%step], %on, %a : !row, vector<4xindex>, !mask, !v
  return
}

// CHECK-LABEL: @contiguous_scalable
// CHECK-NEXT: vector.maskedload
func.func @contiguous_scalable(%m: memref<?xf32>, %i: index, %on: vector<[2]xi1>, %v: vector<[2]xf32>) -> vector<[2]xf32> {
  %step = vector.step : vector<[2]xindex>
  %r = vector.gather %m[%i] [%step], %on, %v : memref<?xf32>, vector<[2]xindex>, vector<[2]xi1>, vector<[2]xf32> into vector<[2]xf32>
  return %r : vector<[2]xf32>
}

// In turn: a tensor, a stride of 2, offsets that wrap to [0, 1, -2, -1], and offsets out of order.
// CHECK-LABEL: @not_contiguous
// CHECK-COUNT-3: vector.gather
// CHECK: vector.scatter
func.func @not_contiguous(%t: tensor<8xf32>, %s: !spaced, %m: !row, %i: index, %on: !mask, %v: !v) {
  %at = arith.constant dense<[0, 1, 2, 3]> : !offsets
  %narrow = arith.constant dense<[0, 1, 2, 3]> : vector<4xi2>
  %mixed = arith.constant dense<[0, 2, 1, 3]> : !offsets
  %a = vector.gather %t[%i] [%at], %on, %v : tensor<8xf32>, !offsets, !mask, !v into !v
  %b = vector.gather %s[%i] [%at], %on, %a : !spaced, !offsets, !mask, !v into !v
  %c = vector.gather %m[%i] [%narrow], %on, %b : !row, vector<4xi2>, !mask, !v into !v
  vector.scatter %m[%i] [%mixed], %on, %c : !row, !offsets, !mask, !v
  return
}

// A memref has a byte for each i1, and a vector a bit.
// CHECK-LABEL: @gather_of_bits
// CHECK: vector.gather
func.func @gather_of_bits(%m: memref<8xi1>, %i: index, %on: !mask) -> !mask {
  %at = arith.constant dense<[0, 1, 2, 3]> : !offsets
  %r = vector.gather %m[%i] [%at], %on, %on : memref<8xi1>, !offsets, !mask, !mask into !mask
  return %r : !mask
}

// With vscale 1 the offsets are [0], but with more they are [0, 0, ...].
// CHECK-LABEL: @scalable_zeros
// CHECK: vector.gather
func.func @scalable_zeros(%m: !row, %i: index, %on: vector<[1]xi1>, %v: vector<[1]xf32>) -> vector<[1]xf32> {
  %at = arith.constant dense<0> : vector<[1]xi32>
  %r = vector.gather %m[%i] [%at], %on, %v : !row, vector<[1]xi32>, vector<[1]xi1>, vector<[1]xf32> into vector<[1]xf32>
  return %r : vector<[1]xf32>
}

// CHECK-LABEL: @casts
// CHECK-NOT: memref.cast
// CHECK: vector.load %arg0
// CHECK-NEXT: vector.maskedload %arg0
// CHECK-NEXT: vector.store %{{.*}}, %arg0
// CHECK-NEXT: vector.maskedstore %arg0
func.func @casts(%m: !row, %on: !mask) {
  %i = arith.constant 1 : index
  %j = arith.constant 3 : index
  %c = memref.cast %m : !row to memref<?xf32>
  %a = vector.load %c[%i] : memref<?xf32>, !v
  %b = vector.maskedload %c[%j], %on, %a : memref<?xf32>, !mask, !v into !v
  vector.store %b, %c[%i] : memref<?xf32>, !v
  vector.maskedstore %c[%j], %on, %a : memref<?xf32>, !mask, !v
  return
}

// CHECK-LABEL: @cast_that_promises_the_stride
// CHECK: memref.cast
func.func @cast_that_promises_the_stride(%m: memref<8xf32, strided<[?]>>, %i: index) -> !v {
  %c = memref.cast %m : memref<8xf32, strided<[?]>> to !row
  %r = vector.load %c[%i] : !row, !v
  return %r : !v
}

// CHECK-LABEL: @select_after_load
// CHECK: %[[R:.*]] = vector.maskedload %arg0[%c1], %arg1, %arg3
// CHECK-NEXT: vector.store
// CHECK-NEXT: return %[[R]]
func.func @select_after_load(%m: !row, %on: !mask, %old: !v, %new: !v) -> !v {
  %i = arith.constant 1 : index
  %a = vector.maskedload %m[%i], %on, %old : !row, !mask, !v into !v
  vector.store %old, %m[%i] : !row, !v
  %r = arith.select %on, %a, %new : !mask, !v
  return %r : !v
}

// In turn: another mask, a value that is computed after the load, and a load with a second user.
// CHECK-LABEL: @selects_that_stay
// CHECK-COUNT-3: arith.select
func.func @selects_that_stay(%m: !row, %i: index, %on: !mask, %other: !mask, %old: !v, %new: !v) -> (!v, !v, !v, !v) {
  %a = vector.maskedload %m[%i], %on, %old : !row, !mask, !v into !v
  %x = arith.select %other, %a, %new : !mask, !v
  %b = vector.maskedload %m[%i], %on, %old : !row, !mask, !v into !v
  %late = arith.negf %new : !v
  %y = arith.select %on, %b, %late : !mask, !v
  %c = vector.maskedload %m[%i], %on, %old : !row, !mask, !v into !v
  %z = arith.select %on, %c, %new : !mask, !v
  return %x, %y, %z, %c : !v, !v, !v, !v
}

// A plain access needs a memref of the vector's rank, whose elements are packed as the vector's are.
// CHECK-LABEL: @all_lanes_but_not_plain(
// CHECK: vector.maskedload
// CHECK: vector.maskedstore
// CHECK: vector.expandload
// CHECK: vector.compressstore
func.func @all_lanes_but_not_plain(%flat: memref<16xf32>, %odd: memref<8xi24>, %i: index,
                                   %old: vector<2x4xf32>, %narrow: vector<4xi24>) {
  %square = arith.constant dense<true> : vector<2x4xi1>
  %row = arith.constant dense<true> : vector<4xi1>
  %c0 = arith.constant 0 : index
  %a = vector.maskedload %flat[%i], %square, %old
    : memref<16xf32>, vector<2x4xi1>, vector<2x4xf32> into vector<2x4xf32>
  vector.maskedstore %flat[%c0], %square, %a : memref<16xf32>, vector<2x4xi1>, vector<2x4xf32>
  %b = vector.expandload %odd[%i], %row, %narrow : memref<8xi24>, vector<4xi1>, vector<4xi24> into vector<4xi24>
  vector.compressstore %odd[%c0], %row, %b : memref<8xi24>, vector<4xi1>, vector<4xi24>
  return
}
