// RUN: vec-opt %s --canonicalize | FileCheck %s

#column = affine_map<(i, j) -> (i)>
#flip = affine_map<(i, j) -> (j, i)>
!t = tensor<6x4xi32>
!v = vector<3xi32>

// CHECK-LABEL: @in_bounds_by_dimension
// CHECK: vector.transfer_read {{.*}} {in_bounds = [false, true], permutation_map
// CHECK: vector.mask {{.*}} vector.transfer_write {{.*}} {in_bounds = [true, false]}
func.func @in_bounds_by_dimension(%m: memref<6x4xi32>, %pad: i32, %on: vector<4x4xi1>) {
  %two = arith.constant 2 : index
  %v = vector.transfer_read %m[%two, %two], %pad {permutation_map = #flip} : memref<6x4xi32>, vector<4x4xi32>
  vector.mask %on { vector.transfer_write %v, %m[%two, %two] : vector<4x4xi32>, memref<6x4xi32> } : vector<4x4xi1>
  return
}

// In turn: a negative start, a start whose end wraps, a scalable size, and lanes wider than the elements.
// CHECK-LABEL: @not_in_bounds
// CHECK-NOT: in_bounds
// CHECK: return
func.func @not_in_bounds(%m: memref<8xi32>, %pad: i32) -> (!v, !v, vector<[3]xi32>, vector<8xi64>) {
  %before = arith.constant -1 : index
  %last = arith.constant 9223372036854775807 : index
  %zero = arith.constant 0 : index
  %a = vector.transfer_read %m[%before], %pad : memref<8xi32>, !v
  %b = vector.transfer_read %m[%last], %pad : memref<8xi32>, !v
  %c = vector.transfer_read %m[%zero], %pad : memref<8xi32>, vector<[3]xi32>
  %d = vector.transfer_read %m[%zero], %pad : memref<8xi32>, vector<8xi64>
  return %a, %b, %c, %d : !v, !v, vector<[3]xi32>, vector<8xi64>
}

// CHECK-LABEL: @masks
// CHECK: vector.transfer_read %arg0[%arg1], %arg2 :
// CHECK: vector.transfer_write %{{.*}}, %arg0[%arg1] :
// CHECK: vector.transfer_write %{{.*}}, %arg0[%arg1], %{{.*}} :
func.func @masks(%m: memref<8xi32>, %i: index, %pad: i32) {
  %all = vector.constant_mask [3] : vector<3xi1>
  %some = vector.constant_mask [2] : vector<3xi1>
  %v = vector.transfer_read %m[%i], %pad, %all : memref<8xi32>, !v
  vector.transfer_write %v, %m[%i], %all : !v, memref<8xi32>
  vector.transfer_write %v, %m[%i], %some : !v, memref<8xi32>
  return
}

// Without in_bounds the map says which index is checked, and [1] may be several lanes.
// CHECK-LABEL: @one_lane
// CHECK-NEXT: vector.transfer_read {{.*}} {in_bounds = [true]} :
// CHECK-NEXT: vector.transfer_read {{.*}} {permutation_map
// CHECK-NEXT: vector.transfer_read {{.*}} {in_bounds = [true], permutation_map
func.func @one_lane(%t: !t, %i: index, %pad: i32) -> (vector<1xi32>, vector<1xi32>, vector<[1]xi32>) {
  %a = vector.transfer_read %t[%i, %i], %pad {in_bounds = [true], permutation_map = #column} : !t, vector<1xi32>
  %b = vector.transfer_read %t[%i, %i], %pad {permutation_map = #column} : !t, vector<1xi32>
  %c = vector.transfer_read %t[%i, %i], %pad {in_bounds = [true], permutation_map = #column} : !t, vector<[1]xi32>
  return %a, %b, %c : vector<1xi32>, vector<1xi32>, vector<[1]xi32>
}

// CHECK-LABEL: @casts
// CHECK: %[[V:.*]] = vector.transfer_read %arg1{{.*}} {in_bounds = [true]} : tensor<8xi32>
// CHECK-NEXT: vector.transfer_write %[[V]], %arg0{{.*}} {in_bounds = [true]} : vector<3xi32>, memref<8xi32>
// CHECK-NEXT: %[[W:.*]] = vector.transfer_write %[[V]], %arg1
// CHECK-NEXT: tensor.cast %[[W]] : tensor<8xi32> to tensor<?xi32>
func.func @casts(%m: memref<8xi32>, %t: tensor<8xi32>, %pad: i32) -> tensor<?xi32> {
  %i = arith.constant 1 : index
  %j = arith.constant 5 : index
  %any_m = memref.cast %m : memref<8xi32> to memref<?xi32>
  %any_t = tensor.cast %t : tensor<8xi32> to tensor<?xi32>
  %v = vector.transfer_read %any_t[%i], %pad : tensor<?xi32>, !v
  vector.transfer_write %v, %any_m[%i] : !v, memref<?xi32>
  %r = vector.transfer_write %v, %any_t[%j] : !v, tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: @casts_that_tell_more
// CHECK: vector.transfer_read %cast
// CHECK: vector.transfer_write %{{.*}}, %cast
// CHECK: vector.transfer_write %{{.*}}, %cast
func.func @casts_that_tell_more(%m: memref<*xi32>, %t: tensor<?xi32>, %i: index, %j: index, %pad: i32) -> tensor<8xi32> {
  %ranked = memref.cast %m : memref<*xi32> to memref<8xi32>
  %sized = tensor.cast %t : tensor<?xi32> to tensor<8xi32>
  %v = vector.transfer_read %sized[%i], %pad : tensor<8xi32>, !v
  vector.transfer_write %v, %ranked[%i] : !v, memref<8xi32>
  %r = vector.transfer_write %v, %sized[%j] : !v, tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK-LABEL: @size_of_a_written_tensor
// CHECK-NOT: vector.transfer_write
// CHECK: tensor.dim %arg0
func.func @size_of_a_written_tensor(%t: tensor<?xi32>, %v: !v) -> index {
  %zero = arith.constant 0 : index
  %w = vector.transfer_write %v, %t[%zero] : !v, tensor<?xi32>
  %n = tensor.dim %w, %zero : tensor<?xi32>
  return %n : index
}

// CHECK-LABEL: @forwarded_past_other_writes
// CHECK-NEXT: return %arg1
func.func @forwarded_past_other_writes(%t: !t, %a: !v, %b: !v, %pad: i32) -> !v {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %t0 = vector.transfer_write %a, %t[%zero, %zero] {permutation_map = #column} : !v, !t
  %t1 = vector.transfer_write %b, %t0[%three, %zero] {permutation_map = #column} : !v, !t
  %t2 = vector.transfer_write %b, %t1[%one, %one] : !v, !t
  %r = vector.transfer_read %t2[%zero, %zero], %pad {permutation_map = #column} : !t, !v
  return %r : !v
}

// CHECK-LABEL: @forwarded_past_offsets_of_one_index
// CHECK-NEXT: return %arg2
func.func @forwarded_past_offsets_of_one_index(%t: tensor<?xi32>, %i: index, %a: !v, %b: !v, %pad: i32) -> !v {
  %three = arith.constant 3 : index
  %j = arith.addi %i, %three : index
  %k = affine.apply affine_map<(i) -> (i + 6)>(%i)
  %t0 = vector.transfer_write %a, %t[%i] {in_bounds = [true]} : !v, tensor<?xi32>
  %t1 = vector.transfer_write %b, %t0[%j] : !v, tensor<?xi32>
  %t2 = vector.transfer_write %b, %t1[%k] : !v, tensor<?xi32>
  %r = vector.transfer_read %t2[%i], %pad : tensor<?xi32>, !v
  return %r : !v
}

// CHECK-LABEL: @forwarded_in_another_layout
// CHECK-NEXT: %[[B:.*]] = vector.broadcast %arg2 : vector<2x[3]xi32> to vector<5x2x[3]xi32>
// CHECK-NEXT: vector.transpose %[[B]], [2, 0, 1]
func.func @forwarded_in_another_layout(%t: tensor<?x?xi32>, %i: index, %v: vector<2x[3]xi32>, %pad: i32) -> vector<[3]x5x2xi32> {
  %w = vector.transfer_write %v, %t[%i, %i] {in_bounds = [true, true]} : vector<2x[3]xi32>, tensor<?x?xi32>
  %r = vector.transfer_read %w[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : tensor<?x?xi32>, vector<[3]x5x2xi32>
  return %r : vector<[3]x5x2xi32>
}

// CHECK-LABEL: @columns_that_overlap
// CHECK: vector.transfer_read
func.func @columns_that_overlap(%t: !t, %a: !v, %b: !v, %pad: i32) -> !v {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = vector.transfer_write %a, %t[%zero, %zero] {permutation_map = #column} : !v, !t
  %t1 = vector.transfer_write %b, %t0[%one, %zero] {permutation_map = #column} : !v, !t
  %r = vector.transfer_read %t1[%zero, %zero], %pad {permutation_map = #column} : !t, !v
  return %r : !v
}

// The second write ends before 4 only if vscale is 1, and [2] lanes are not [4].
// CHECK-LABEL: @scalable_writes_reach_further
// CHECK-COUNT-2: vector.transfer_read
func.func @scalable_writes_reach_further(%t: tensor<?xi32>, %a: !v, %b: vector<[4]xi32>, %pad: i32) -> (!v, vector<[2]xi32>) {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %t0 = vector.transfer_write %a, %t[%four] {in_bounds = [true]} : !v, tensor<?xi32>
  %t1 = vector.transfer_write %b, %t0[%zero] {in_bounds = [true]} : vector<[4]xi32>, tensor<?xi32>
  %r = vector.transfer_read %t1[%four], %pad : tensor<?xi32>, !v
  %s = vector.transfer_read %t1[%zero], %pad : tensor<?xi32>, vector<[2]xi32>
  return %r, %s : !v, vector<[2]xi32>
}

// In turn: lanes past the end, a masked write, a masked read, and each under a vector.mask.
// CHECK-LABEL: @some_lanes_are_not_the_written_ones
// CHECK-COUNT-5: vector.transfer_read
func.func @some_lanes_are_not_the_written_ones(%t: tensor<4xi32>, %v: !v, %on: vector<3xi1>, %pad: i32) -> (!v, !v, !v, !v, !v) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %past = vector.transfer_write %v, %t[%two] : !v, tensor<4xi32>
  %a = vector.transfer_read %past[%two], %pad : tensor<4xi32>, !v
  %masked = vector.transfer_write %v, %t[%zero], %on : !v, tensor<4xi32>
  %b = vector.transfer_read %masked[%zero], %pad : tensor<4xi32>, !v
  %plain = vector.transfer_write %v, %t[%zero] : !v, tensor<4xi32>
  %c = vector.transfer_read %plain[%zero], %pad, %on : tensor<4xi32>, !v
  %under = vector.mask %on { vector.transfer_write %v, %t[%zero] : !v, tensor<4xi32> } : vector<3xi1> -> tensor<4xi32>
  %d = vector.transfer_read %under[%zero], %pad : tensor<4xi32>, !v
  %e = vector.mask %on, %b { vector.transfer_read %plain[%zero], %pad : tensor<4xi32>, !v } : vector<3xi1> -> !v
  return %a, %b, %c, %d, %e : !v, !v, !v, !v, !v
}

// CHECK-LABEL: @written_back
// CHECK-NEXT: return %arg0, %arg0
func.func @written_back(%t: !t, %other: !t, %pad: i32) -> (!t, !t) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %part = vector.transfer_read %t[%two, %two], %pad : !t, !v
  %a = vector.transfer_write %part, %t[%two, %two] : !v, !t
  %all = vector.transfer_read %t[%zero, %zero], %pad {permutation_map = #flip} : !t, vector<4x6xi32>
  %b = vector.transfer_write %all, %other[%zero, %zero] {permutation_map = #flip} : vector<4x6xi32>, !t
  return %a, %b : !t, !t
}

// In turn: transposed in place, transposed into another tensor, padding written back, and a masked copy.
// CHECK-LABEL: @not_written_back
// CHECK-COUNT-4: vector.transfer_write
func.func @not_written_back(%t: tensor<2x2xi32>, %u: tensor<2x2xi32>, %on: vector<2x2xi1>, %pad: i32)
    -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>) {
  %zero = arith.constant 0 : index
  %v = vector.transfer_read %t[%zero, %zero], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %a = vector.transfer_write %v, %t[%zero, %zero] {permutation_map = #flip} : vector<2x2xi32>, tensor<2x2xi32>
  %b = vector.transfer_write %v, %u[%zero, %zero] {permutation_map = #flip} : vector<2x2xi32>, tensor<2x2xi32>
  %padded = vector.transfer_read %t[%zero, %zero], %pad, %on : tensor<2x2xi32>, vector<2x2xi32>
  %c = vector.transfer_write %padded, %t[%zero, %zero] : vector<2x2xi32>, tensor<2x2xi32>
  %d = vector.mask %on { vector.transfer_write %v, %u[%zero, %zero] : vector<2x2xi32>, tensor<2x2xi32> } : vector<2x2xi1> -> tensor<2x2xi32>
  return %a, %b, %c, %d : tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @overwritten
// CHECK: %[[W:.*]] = vector.transfer_write %arg1, %arg0[%c1, %c0]
// CHECK-NEXT: %[[R:.*]] = vector.transfer_write %arg2, %[[W]][%c0, %c0], %arg3
// CHECK-NEXT: return %[[R]]
func.func @overwritten(%t: !t, %a: !v, %b: !v, %on: vector<3xi1>) -> !t {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = vector.transfer_write %a, %t[%zero, %zero], %on : !v, !t
  %t1 = vector.transfer_write %a, %t0[%one, %zero] : !v, !t
  %t2 = vector.transfer_write %b, %t1[%zero, %zero], %on : !v, !t
  return %t2 : !t
}

// CHECK-LABEL: @overwritten_but_seen
// CHECK: vector.transfer_write %arg1, %arg0
// CHECK-NEXT: vector.transfer_write %arg2, %arg0
func.func @overwritten_but_seen(%t: !t, %a: !v, %b: !v) -> (!t, !t) {
  %zero = arith.constant 0 : index
  %t0 = vector.transfer_write %a, %t[%zero, %zero] : !v, !t
  %t1 = vector.transfer_write %b, %t0[%zero, %zero] : !v, !t
  return %t0, %t1 : !t, !t
}

// A row, then a column from the same corner, the column masked, and the column under a vector.mask.
// CHECK-LABEL: @not_overwritten
// CHECK-COUNT-4: vector.transfer_write
func.func @not_overwritten(%t: !t, %a: !v, %b: !v, %on: vector<3xi1>) -> !t {
  %zero = arith.constant 0 : index
  %t0 = vector.transfer_write %a, %t[%zero, %zero] : !v, !t
  %t1 = vector.transfer_write %b, %t0[%zero, %zero] {permutation_map = #column} : !v, !t
  %t2 = vector.transfer_write %a, %t1[%zero, %zero], %on {permutation_map = #column} : !v, !t
  %t3 = vector.mask %on { vector.transfer_write %b, %t2[%zero, %zero] {permutation_map = #column} : !v, !t } : vector<3xi1> -> !t
  return %t3 : !t
}

// CHECK-LABEL: @written_into_a_slice
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg2[1, 2] [%{{.*}}, 4] [1, 1]
// CHECK-NEXT: %[[W:.*]] = vector.transfer_write %arg0, %[[PART]][%c0, %c0] {in_bounds = [true, false], permutation_map
// CHECK-NEXT: tensor.insert_slice %[[W]] into %arg2[1, 2]
func.func @written_into_a_slice(%v: vector<4x6xi32>, %t: !t, %big: tensor<9x9xi32>, %rows: index) -> tensor<9x9xi32> {
  %zero = arith.constant 0 : index
  %six = arith.constant 6 : index
  %n = arith.remui %rows, %six : index
  %w = vector.transfer_write %v, %t[%zero, %zero] {permutation_map = #flip} : vector<4x6xi32>, !t
  %s = tensor.extract_slice %w[0, 0] [%n, 4] [1, 1] : !t to tensor<?x4xi32>
  %r = tensor.insert_slice %s into %big[1, 2] [%n, 4] [1, 1] : tensor<?x4xi32> into tensor<9x9xi32>
  return %r : tensor<9x9xi32>
}

// The lanes that are off come from %t, not from %big.
// CHECK-LABEL: @masked_write_stays_out_of_a_slice
// CHECK: vector.transfer_write %arg0, %arg1
func.func @masked_write_stays_out_of_a_slice(%v: !v, %t: tensor<3xi32>, %big: tensor<9xi32>, %on: vector<3xi1>) -> tensor<9xi32> {
  %zero = arith.constant 0 : index
  %w = vector.transfer_write %v, %t[%zero], %on : !v, tensor<3xi32>
  %s = tensor.extract_slice %w[0] [2] [1] : tensor<3xi32> to tensor<2xi32>
  %r = tensor.insert_slice %s into %big[1] [2] [1] : tensor<2xi32> into tensor<9xi32>
  return %r : tensor<9xi32>
}
