// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_bounds_are_clamped
// CHECK-NEXT: vector.constant_mask [3, 2] : vector<3x5xi1>
func.func @constant_bounds_are_clamped() -> vector<3x5xi1> {
  %huge = arith.constant 4294967297 : index
  %two = arith.constant 2 : index
  %m = vector.create_mask %huge, %two : vector<3x5xi1>
  return %m : vector<3x5xi1>
}

// CHECK-LABEL: @one_empty_dimension
// CHECK-NEXT: dense<false> : vector<3x[2]xi1>
// CHECK-NEXT: return
func.func @one_empty_dimension(%n: index) -> vector<3x[2]xi1> {
  %negative = arith.constant -7 : index
  %m = vector.create_mask %n, %negative : vector<3x[2]xi1>
  return %m : vector<3x[2]xi1>
}

// CHECK-LABEL: @multiple_of_vscale
// CHECK-NEXT: vector.constant_mask [2, 4] : vector<3x[4]xi1>
func.func @multiple_of_vscale() -> vector<3x[4]xi1> {
  %two = arith.constant 2 : index
  %five = arith.constant 5 : index
  %vscale = vector.vscale
  %n = arith.muli %five, %vscale : index
  %m = vector.create_mask %two, %n : vector<3x[4]xi1>
  return %m : vector<3x[4]xi1>
}

// A constant, a small multiple, and a multiple that wraps: none fills a scalable dimension.
// CHECK-LABEL: @scalable_dimension_not_filled
// CHECK-COUNT-3: vector.create_mask
func.func @scalable_dimension_not_filled() -> (vector<[4]xi1>, vector<[4]xi1>, vector<[4]xi1>) {
  %three = arith.constant 3 : index
  %four = arith.constant 4 : index
  %huge = arith.constant 4611686018427387904 : index
  %vscale = vector.vscale
  %few = arith.muli %vscale, %three : index
  %wraps = arith.muli %vscale, %huge : index
  %a = vector.create_mask %four : vector<[4]xi1>
  %b = vector.create_mask %few : vector<[4]xi1>
  %c = vector.create_mask %wraps : vector<[4]xi1>
  return %a, %b, %c : vector<[4]xi1>, vector<[4]xi1>, vector<[4]xi1>
}

// CHECK-LABEL: @splats
// CHECK-DAG: dense<true> : vector<2x[3]xi1>
// CHECK-DAG: dense<false> : vector<2x3xi1>
// CHECK: vector.constant_mask [2, 2]
// CHECK-NOT: vector.constant_mask
func.func @splats() -> (vector<2x[3]xi1>, vector<2x3xi1>, vector<2x3xi1>) {
  %all = vector.constant_mask [2, 3] : vector<2x[3]xi1>
  %none = vector.constant_mask [0, 0] : vector<2x3xi1>
  %some = vector.constant_mask [2, 2] : vector<2x3xi1>
  return %all, %none, %some : vector<2x[3]xi1>, vector<2x3xi1>, vector<2x3xi1>
}

// CHECK-LABEL: @zero_d_is_left_alone
// CHECK: vector.constant_mask [1] : vector<i1>
func.func @zero_d_is_left_alone() -> vector<i1> {
  %m = vector.constant_mask [1] : vector<i1>
  return %m : vector<i1>
}

// CHECK-LABEL: @transposed
// CHECK-NEXT: vector.create_mask %arg1, %arg2, %arg0 : vector<[3]x4x2xi1>
// CHECK-NEXT: vector.constant_mask [4, 1] : vector<5x2xi1>
// CHECK-NEXT: return
func.func @transposed(%i: index, %j: index, %k: index) -> (vector<[3]x4x2xi1>, vector<5x2xi1>) {
  %m = vector.create_mask %i, %j, %k : vector<2x[3]x4xi1>
  %a = vector.transpose %m, [1, 2, 0] : vector<2x[3]x4xi1> to vector<[3]x4x2xi1>
  %c = vector.constant_mask [1, 4] : vector<2x5xi1>
  %b = vector.transpose %c, [1, 0] : vector<2x5xi1> to vector<5x2xi1>
  return %a, %b : vector<[3]x4x2xi1>, vector<5x2xi1>
}

// CHECK-LABEL: @select_of_two_masks_is_no_box
// CHECK: vector.transpose
func.func @select_of_two_masks_is_no_box(%c: i1, %i: index, %other: vector<2x3xi1>) -> vector<3x2xi1> {
  %m = vector.create_mask %i, %i : vector<2x3xi1>
  %s = arith.select %c, %m, %other : vector<2x3xi1>
  %t = vector.transpose %s, [1, 0] : vector<2x3xi1> to vector<3x2xi1>
  return %t : vector<3x2xi1>
}

// CHECK-LABEL: @rows
// CHECK: %[[OFF:.*]] = arith.constant dense<false> : vector<5xi1>
// CHECK: %[[ON:.*]] = vector.create_mask %arg0 : vector<5xi1>
// CHECK: return %[[ON]], %[[OFF]]
func.func @rows(%n: index) -> (vector<5xi1>, vector<5xi1>) {
  %two = arith.constant 2 : index
  %m = vector.create_mask %two, %n : vector<[3]x5xi1>
  %on = vector.extract %m[1] : vector<5xi1> from vector<[3]x5xi1>
  %off = vector.extract %m[2] : vector<5xi1> from vector<[3]x5xi1>
  return %on, %off : vector<5xi1>, vector<5xi1>
}

// CHECK-LABEL: @any_row_of_a_full_dimension
// CHECK-DAG: arith.constant true
// CHECK-DAG: vector.constant_mask [2] : vector<5xi1>
// CHECK-NOT: vector.extract
func.func @any_row_of_a_full_dimension(%i: index) -> (vector<5xi1>, i1) {
  %m = vector.constant_mask [3, 2] : vector<3x5xi1>
  %row = vector.extract %m[%i] : vector<5xi1> from vector<3x5xi1>
  %lane = vector.extract %m[%i, 1] : i1 from vector<3x5xi1>
  return %row, %lane : vector<5xi1>, i1
}

// CHECK-LABEL: @any_row_of_a_scalable_dimension
// CHECK: vector.extract
func.func @any_row_of_a_scalable_dimension(%i: index, %n: index) -> vector<5xi1> {
  %three = arith.constant 3 : index
  %m = vector.create_mask %three, %n : vector<[3]x5xi1>
  %row = vector.extract %m[%i] : vector<5xi1> from vector<[3]x5xi1>
  return %row : vector<5xi1>
}

// CHECK-LABEL: @slice_with_few_offsets
// CHECK-NEXT: vector.constant_mask [1, 3] : vector<2x5xi1>
// CHECK-NEXT: return
func.func @slice_with_few_offsets() -> vector<2x5xi1> {
  %m = vector.constant_mask [4, 3] : vector<6x5xi1>
  %s = vector.extract_strided_slice %m {offsets = [3], sizes = [2], strides = [1]} : vector<6x5xi1> to vector<2x5xi1>
  return %s : vector<2x5xi1>
}

// CHECK-LABEL: @slice_of_a_size
// CHECK: %[[LEFT:.*]] = arith.subi %dim, %c4
// CHECK-NEXT: %[[M:.*]] = vector.create_mask %[[LEFT]] : vector<2xi1>
// CHECK-NEXT: return %[[M]]
func.func @slice_of_a_size(%t: tensor<?xf32>) -> vector<2xi1> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %t, %zero : tensor<?xf32>
  %m = vector.create_mask %n : vector<8xi1>
  %s = vector.extract_strided_slice %m {offsets = [4], sizes = [2], strides = [1]} : vector<8xi1> to vector<2xi1>
  return %s : vector<2xi1>
}

// For the least index, n - 4 is positive. The guard survives the extract.
// CHECK-LABEL: @slice_of_any_bound
// CHECK-DAG: %[[POSITIVE:.*]] = arith.cmpi sgt, %arg0, %c0
// CHECK-DAG: %[[LEFT:.*]] = arith.subi %arg0, %c4
// CHECK: %[[M:.*]] = vector.create_mask %[[LEFT]] : vector<2xi1>
// CHECK-NEXT: %[[R:.*]] = arith.select %[[POSITIVE]], %[[M]], %cst
// CHECK-NEXT: return %[[R]]
func.func @slice_of_any_bound(%n: index) -> vector<2xi1> {
  %three = arith.constant 3 : index
  %m = vector.create_mask %three, %n : vector<4x8xi1>
  %s = vector.extract_strided_slice %m {offsets = [1, 4], sizes = [3, 2], strides = [1, 1]} : vector<4x8xi1> to vector<3x2xi1>
  %r = vector.extract %s[1] : vector<2xi1> from vector<3x2xi1>
  return %r : vector<2xi1>
}

// CHECK-LABEL: @slice_of_the_least_bound
// CHECK-NEXT: dense<false>
// CHECK-NEXT: return
func.func @slice_of_the_least_bound(%n: index) -> vector<2x2xi1> {
  %least = arith.constant -9223372036854775808 : index
  %m = vector.create_mask %n, %least : vector<2x8xi1>
  %s = vector.extract_strided_slice %m {offsets = [0, 4], sizes = [2, 2], strides = [1, 1]} : vector<2x8xi1> to vector<2x2xi1>
  return %s : vector<2x2xi1>
}

// CHECK-LABEL: @unit_dimensions_dropped
// CHECK-NEXT: vector.create_mask %arg1, %arg0 : vector<1x[4]xi1>
// CHECK-NEXT: return
func.func @unit_dimensions_dropped(%n: index, %on: index) -> vector<1x[4]xi1> {
  %one = arith.constant 1 : index
  %m = vector.create_mask %one, %n, %on : vector<1x[4]x1xi1>
  %r = vector.shape_cast %m : vector<1x[4]x1xi1> to vector<1x[4]xi1>
  return %r : vector<1x[4]xi1>
}

// The first cast would lose a bound that may be 0. The second flattens a box to no box.
// CHECK-LABEL: @casts_that_stay
// CHECK-COUNT-2: vector.shape_cast
func.func @casts_that_stay(%n: index, %on: index) -> (vector<4xi1>, vector<6xi1>) {
  %m = vector.create_mask %n, %on : vector<4x1xi1>
  %a = vector.shape_cast %m : vector<4x1xi1> to vector<4xi1>
  %c = vector.constant_mask [2, 2] : vector<2x3xi1>
  %b = vector.shape_cast %c : vector<2x3xi1> to vector<6xi1>
  return %a, %b : vector<4xi1>, vector<6xi1>
}

// CHECK-LABEL: @all_lanes_on
// CHECK-NEXT: vector.reduction <mul>, %arg0
// CHECK-NEXT: vector.mask %arg1 { vector.reduction <mul>
func.func @all_lanes_on(%v: vector<3xi32>, %some: vector<3xi1>) -> (i32, i32) {
  %all = vector.constant_mask [3] : vector<3xi1>
  %a = vector.mask %all { vector.reduction <mul>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  %b = vector.mask %some { vector.reduction <mul>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: @nothing_to_mask
// CHECK-NEXT: %[[MIXED:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %arg1, %[[MIXED]], %arg1
func.func @nothing_to_mask(%m: vector<3xi1>, %v: vector<3xf64>, %else: vector<3xf64>)
    -> (vector<3xf64>, vector<3xf64>, vector<3xf64>) {
  %all = arith.constant dense<true> : vector<3xi1>
  vector.mask %m { } : vector<3xi1>
  %a = vector.mask %m { vector.yield %v : vector<3xf64> } : vector<3xi1> -> vector<3xf64>
  %b = vector.mask %m, %else { vector.yield %v : vector<3xf64> } : vector<3xi1> -> vector<3xf64>
  %c = vector.mask %all, %else { vector.yield %v : vector<3xf64> } : vector<3xi1> -> vector<3xf64>
  return %a, %b, %c : vector<3xf64>, vector<3xf64>, vector<3xf64>
}

// CHECK-LABEL: @passthru_of_another_shape
// CHECK-NEXT: vector.mask
func.func @passthru_of_another_shape(%m: vector<3xi1>, %v: vector<2xf64>, %else: vector<2xf64>) -> vector<2xf64> {
  %r = vector.mask %m, %else { vector.yield %v : vector<2xf64> } : vector<3xi1> -> vector<2xf64>
  return %r : vector<2xf64>
}
