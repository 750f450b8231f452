// RUN: vec-opt %s --vector-simplify | FileCheck %s

// CHECK-LABEL: @unrolled_transpose(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
// CHECK-NEXT: return %0 :
func.func @unrolled_transpose(%v: vector<2x2xf32>) -> vector<2x2xf32> {
  %z = arith.constant dense<0.0> : vector<2x2xf32>
  %a = vector.extract %v[0, 0] : f32 from vector<2x2xf32>
  %b = vector.extract %v[1, 0] : f32 from vector<2x2xf32>
  %c = vector.extract %v[0, 1] : f32 from vector<2x2xf32>
  %d = vector.extract %v[1, 1] : f32 from vector<2x2xf32>
  %p = vector.insert %a, %z[0, 0] : f32 into vector<2x2xf32>
  %q = vector.insert %b, %p[0, 1] : f32 into vector<2x2xf32>
  %t = vector.insert %c, %q[1, 0] : f32 into vector<2x2xf32>
  %r = vector.insert %d, %t[1, 1] : f32 into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// CHECK-LABEL: @linearized_transpose(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
// CHECK-NEXT: return %0 :
func.func @linearized_transpose(%v: vector<2x3xf32>) -> vector<3x2xf32> {
  %f = vector.shape_cast %v : vector<2x3xf32> to vector<6xf32>
  %s = vector.shuffle %f, %f [0, 3, 1, 4, 2, 5] : vector<6xf32>, vector<6xf32>
  %r = vector.shape_cast %s : vector<6xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// CHECK-LABEL: @sliced_and_reinserted(
// CHECK-NEXT: return %arg0 :
func.func @sliced_and_reinserted(%v: vector<4x4xf32>) -> vector<4x4xf32> {
  %z = ub.poison : vector<4x4xf32>
  %a = vector.extract_strided_slice %v {offsets = [0, 0], sizes = [4, 2], strides = [1, 1]} : vector<4x4xf32> to vector<4x2xf32>
  %b = vector.extract_strided_slice %v {offsets = [0, 2], sizes = [4, 2], strides = [1, 1]} : vector<4x4xf32> to vector<4x2xf32>
  %p = vector.insert_strided_slice %a, %z {offsets = [0, 0], strides = [1, 1]} : vector<4x2xf32> into vector<4x4xf32>
  %r = vector.insert_strided_slice %b, %p {offsets = [0, 2], strides = [1, 1]} : vector<4x2xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// CHECK-LABEL: @shuffle_that_is_a_slice(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [2], sizes = [3], strides = [1]} : vector<8xf32> to vector<3xf32>
// CHECK-NEXT: return %0 :
func.func @shuffle_that_is_a_slice(%v: vector<8xf32>) -> vector<3xf32> {
  %r = vector.shuffle %v, %v [2, 3, 4] : vector<8xf32>, vector<8xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @shuffle_that_is_an_insert(
// CHECK-NEXT: %0 = vector.insert_strided_slice %arg1, %arg0 {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @shuffle_that_is_an_insert(%v: vector<4xf32>, %w: vector<2xf32>) -> vector<4xf32> {
  %r = vector.shuffle %v, %w [0, 4, 5, 3] : vector<4xf32>, vector<2xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @even_lanes(
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg0 : vector<8xf32> -> vector<4xf32>
// CHECK-NEXT: return %res1 :
func.func @even_lanes(%v: vector<8xf32>) -> vector<4xf32> {
  %r = vector.shuffle %v, %v [0, 2, 4, 6] : vector<8xf32>, vector<8xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @poison_lanes_are_free(
// CHECK-NEXT: %0 = vector.interleave %arg0, %arg1 : vector<4xf32> -> vector<8xf32>
// CHECK-NEXT: return %arg0, %0 :
func.func @poison_lanes_are_free(%v: vector<4xf32>, %w: vector<4xf32>) -> (vector<4xf32>, vector<8xf32>) {
  %a = vector.shuffle %v, %v [0, -1, 2, -1] : vector<4xf32>, vector<4xf32>
  %b = vector.shuffle %v, %w [0, 4, -1, 5, 2, -1, 3, 7] : vector<4xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<8xf32>
}

// CHECK-LABEL: @row_of_a_stretched_column(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<3x1xf32> to vector<1x3xf32>
// CHECK-NEXT: %1 = vector.broadcast %0 : vector<1x3xf32> to vector<2x3xf32>
// CHECK-NEXT: return %1 :
func.func @row_of_a_stretched_column(%v: vector<3x1xf32>) -> vector<2x3xf32> {
  %b = vector.broadcast %v : vector<3x1xf32> to vector<3x4xf32>
  %t = vector.transpose %b, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %c = vector.shape_cast %t : vector<4x3xf32> to vector<12xf32>
  %s = vector.extract_strided_slice %c {offsets = [3], sizes = [3], strides = [1]} : vector<12xf32> to vector<3xf32>
  %r = vector.broadcast %s : vector<3xf32> to vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @two_shuffles(
// CHECK-NEXT: %0 = vector.shuffle %arg0, %arg1 [7, 5, 1] : vector<4xf32>, vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @two_shuffles(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<3xf32> {
  %s = vector.shuffle %a, %b [7, 0, 5, 2] : vector<4xf32>, vector<4xf32>
  %r = vector.shuffle %s, %a [0, 2, 5] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @three_sources(
// CHECK-NEXT: %0 = vector.insert_strided_slice %arg0, %arg2 {offsets = [0, 0], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
// CHECK-NEXT: %1 = vector.insert_strided_slice %arg1, %0 {offsets = [2, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
// CHECK-NEXT: return %1 :
func.func @three_sources(%a: vector<2x2xf32>, %b: vector<2x2xf32>, %c: vector<4x4xf32>) -> vector<4x4xf32> {
  %p = vector.extract %a[0] : vector<2xf32> from vector<2x2xf32>
  %q = vector.extract %a[1] : vector<2xf32> from vector<2x2xf32>
  %t = vector.insert_strided_slice %p, %c {offsets = [0, 0], strides = [1]} : vector<2xf32> into vector<4x4xf32>
  %u = vector.insert_strided_slice %q, %t {offsets = [1, 0], strides = [1]} : vector<2xf32> into vector<4x4xf32>
  %r = vector.insert_strided_slice %b, %u {offsets = [2, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// The transpose goes only if both of its users do.
// CHECK-LABEL: @shared_by_two(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : vector<3xf32> from vector<2x3xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1] : vector<3xf32> from vector<2x3xf32>
// CHECK-NEXT: return %0, %1 :
func.func @shared_by_two(%v: vector<2x3xf32>) -> (vector<3xf32>, vector<3xf32>) {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %f = vector.shape_cast %t : vector<3x2xf32> to vector<6xf32>
  %x = vector.shuffle %f, %f [0, 2, 4] : vector<6xf32>, vector<6xf32>
  %y = vector.shuffle %f, %f [1, 3, 5] : vector<6xf32>, vector<6xf32>
  return %x, %y : vector<3xf32>, vector<3xf32>
}

// The transpose is returned, so reading %v instead would take one op more.
// CHECK-LABEL: @kept_alive(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<4xf32> from vector<4x4xf32>
// CHECK-NEXT: return %0, %1 :
func.func @kept_alive(%v: vector<4x4xf32>) -> (vector<4x4xf32>, vector<4xf32>) {
  %t = vector.transpose %v, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  %r = vector.extract %t[1] : vector<4xf32> from vector<4x4xf32>
  return %t, %r : vector<4x4xf32>, vector<4xf32>
}

// CHECK-LABEL: @unread_insert(
// CHECK-NEXT: %0 = vector.insert %arg2, %arg0 [5] : f32 into vector<8xf32>
// CHECK-NEXT: %1 = vector.insert_strided_slice %arg3, %0 {offsets = [0], strides = [1]} : vector<2xf32> into vector<8xf32>
// CHECK-NEXT: %2 = vector.insert_strided_slice %arg4, %1 {offsets = [2], strides = [1]} : vector<2xf32> into vector<8xf32>
// CHECK-NEXT: %3 = vector.insert %arg5, %2 [7] : f32 into vector<8xf32>
// CHECK-NEXT: return %3 :
func.func @unread_insert(%v: vector<8xf32>, %a: f32, %b: f32, %c: vector<2xf32>, %d: vector<2xf32>, %e: f32) -> vector<8xf32> {
  %p = vector.insert %a, %v[1] : f32 into vector<8xf32>
  %q = vector.insert %b, %p[5] : f32 into vector<8xf32>
  %t = vector.insert_strided_slice %c, %q {offsets = [0], strides = [1]} : vector<2xf32> into vector<8xf32>
  %u = vector.insert_strided_slice %d, %t {offsets = [2], strides = [1]} : vector<2xf32> into vector<8xf32>
  %r = vector.insert %e, %u[7] : f32 into vector<8xf32>
  return %r : vector<8xf32>
}

// There are too many sources to plan the result as a whole, but the slice hides the first insert.
// CHECK-LABEL: @unread_among_many(
// CHECK-NEXT: %0 = vector.insert %arg3, %arg0 [2] : f32 into vector<16xf32>
// CHECK-NEXT: %1 = vector.insert %arg4, %0 [3] : f32 into vector<16xf32>
// CHECK-NEXT: %2 = vector.insert %arg5, %1 [4] : f32 into vector<16xf32>
// CHECK-NEXT: %3 = vector.insert %arg6, %2 [5] : f32 into vector<16xf32>
// CHECK-NEXT: %4 = vector.insert %arg7, %3 [6] : f32 into vector<16xf32>
// CHECK-NEXT: %5 = vector.insert %arg8, %4 [7] : f32 into vector<16xf32>
// CHECK-NEXT: %6 = vector.insert %arg9, %5 [8] : f32 into vector<16xf32>
// CHECK-NEXT: %7 = vector.insert %arg10, %6 [9] : f32 into vector<16xf32>
// CHECK-NEXT: %8 = vector.insert_strided_slice %arg1, %7 {offsets = [0], strides = [1]} : vector<2xf32> into vector<16xf32>
// CHECK-NEXT: return %8 :
func.func @unread_among_many(%v: vector<16xf32>, %w: vector<2xf32>, %s0: f32, %s1: f32, %s2: f32, %s3: f32, %s4: f32, %s5: f32, %s6: f32, %s7: f32, %s8: f32) -> vector<16xf32> {
  %v1 = vector.insert %s0, %v[1] : f32 into vector<16xf32>
  %v2 = vector.insert %s1, %v1[2] : f32 into vector<16xf32>
  %v3 = vector.insert %s2, %v2[3] : f32 into vector<16xf32>
  %v4 = vector.insert %s3, %v3[4] : f32 into vector<16xf32>
  %v5 = vector.insert %s4, %v4[5] : f32 into vector<16xf32>
  %v6 = vector.insert %s5, %v5[6] : f32 into vector<16xf32>
  %v7 = vector.insert %s6, %v6[7] : f32 into vector<16xf32>
  %v8 = vector.insert %s7, %v7[8] : f32 into vector<16xf32>
  %v9 = vector.insert %s8, %v8[9] : f32 into vector<16xf32>
  %r = vector.insert_strided_slice %w, %v9 {offsets = [0], strides = [1]} : vector<2xf32> into vector<16xf32>
  return %r : vector<16xf32>
}

// CHECK-LABEL: @casts_across_elementwise(
// CHECK-NEXT: %cst = arith.constant dense<2.000000e+00> : vector<2x4xf32>
// CHECK-NEXT: %0 = arith.addf %arg0, %arg1 : vector<2x4xf32>
// CHECK-NEXT: %1 = arith.mulf %0, %cst : vector<2x4xf32>
// CHECK-NEXT: return %1 :
func.func @casts_across_elementwise(%a: vector<2x4xf32>, %b: vector<2x4xf32>) -> vector<2x4xf32> {
  %x = vector.shape_cast %a : vector<2x4xf32> to vector<8xf32>
  %y = vector.shape_cast %b : vector<2x4xf32> to vector<8xf32>
  %s = arith.addf %x, %y : vector<8xf32>
  %k = arith.constant dense<2.0> : vector<8xf32>
  %m = arith.mulf %s, %k : vector<8xf32>
  %r = vector.shape_cast %m : vector<8xf32> to vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: @transposes_across_elementwise(
// CHECK-NEXT: %0 = vector.broadcast %arg2 : f32 to vector<2x[4]xf32>
// CHECK-NEXT: %1 = vector.fma %arg0, %arg1, %0 : vector<2x[4]xf32>
// CHECK-NEXT: %2 = arith.cmpf olt, %1, %arg0 : vector<2x[4]xf32>
// CHECK-NEXT: %3 = arith.select %2, %1, %arg1 : vector<2x[4]xi1>, vector<2x[4]xf32>
// CHECK-NEXT: return %3 :
func.func @transposes_across_elementwise(%a: vector<2x[4]xf32>, %b: vector<2x[4]xf32>, %s: f32) -> vector<2x[4]xf32> {
  %x = vector.transpose %a, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %y = vector.transpose %b, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %w = vector.broadcast %s : f32 to vector<[4]x2xf32>
  %f = vector.fma %x, %y, %w : vector<[4]x2xf32>
  %c = arith.cmpf olt, %f, %x : vector<[4]x2xf32>
  %m = arith.select %c, %f, %y : vector<[4]x2xi1>, vector<[4]x2xf32>
  %r = vector.transpose %m, [1, 0] : vector<[4]x2xf32> to vector<2x[4]xf32>
  return %r : vector<2x[4]xf32>
}

// CHECK-LABEL: @broadcasts_across_elementwise(
// CHECK-NEXT: %0 = arith.divf %arg0, %arg1 : f32
// CHECK-NEXT: %1 = vector.broadcast %0 : f32 to vector<8xf32>
// CHECK-NEXT: return %1 :
func.func @broadcasts_across_elementwise(%s: f32, %t: f32) -> vector<8xf32> {
  %x = vector.broadcast %s : f32 to vector<8xf32>
  %y = vector.broadcast %t : f32 to vector<8xf32>
  %r = arith.divf %x, %y : vector<8xf32>
  return %r : vector<8xf32>
}

// Moving the transpose to the other operand would gain nothing.
// CHECK-LABEL: @one_transpose_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
// CHECK-NEXT: %1 = arith.addf %0, %arg1 : vector<3x2xf32>
// CHECK-NEXT: return %1 :
func.func @one_transpose_stays(%a: vector<2x3xf32>, %b: vector<3x2xf32>) -> vector<3x2xf32> {
  %x = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %r = arith.addf %x, %b : vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// CHECK-LABEL: @different_transposes_stay(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0, 2] : vector<2x2x2xf32> to vector<2x2x2xf32>
// CHECK-NEXT: %1 = vector.transpose %arg1, [0, 2, 1] : vector<2x2x2xf32> to vector<2x2x2xf32>
// CHECK-NEXT: %2 = arith.addf %0, %1 : vector<2x2x2xf32>
// CHECK-NEXT: return %2 :
func.func @different_transposes_stay(%a: vector<2x2x2xf32>, %b: vector<2x2x2xf32>) -> vector<2x2x2xf32> {
  %x = vector.transpose %a, [1, 0, 2] : vector<2x2x2xf32> to vector<2x2x2xf32>
  %y = vector.transpose %b, [0, 2, 1] : vector<2x2x2xf32> to vector<2x2x2xf32>
  %r = arith.addf %x, %y : vector<2x2x2xf32>
  return %r : vector<2x2x2xf32>
}

// CHECK-LABEL: @scalable_rows(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0, 2] : vector<2x2x[4]xf32> to vector<2x2x[4]xf32>
// CHECK-NEXT: return %0 :
func.func @scalable_rows(%v: vector<2x2x[4]xf32>) -> vector<2x2x[4]xf32> {
  %z = ub.poison : vector<2x2x[4]xf32>
  %a = vector.extract %v[0, 0] : vector<[4]xf32> from vector<2x2x[4]xf32>
  %b = vector.extract %v[1, 0] : vector<[4]xf32> from vector<2x2x[4]xf32>
  %c = vector.extract %v[0, 1] : vector<[4]xf32> from vector<2x2x[4]xf32>
  %d = vector.extract %v[1, 1] : vector<[4]xf32> from vector<2x2x[4]xf32>
  %p = vector.insert %a, %z[0, 0] : vector<[4]xf32> into vector<2x2x[4]xf32>
  %q = vector.insert %b, %p[0, 1] : vector<[4]xf32> into vector<2x2x[4]xf32>
  %t = vector.insert %c, %q[1, 0] : vector<[4]xf32> into vector<2x2x[4]xf32>
  %r = vector.insert %d, %t[1, 1] : vector<[4]xf32> into vector<2x2x[4]xf32>
  return %r : vector<2x2x[4]xf32>
}

// These are all the rows only if vscale is 1.
// CHECK-LABEL: @scalable_leading_dimension_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : vector<4xf32> from vector<[2]x4xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1] : vector<4xf32> from vector<[2]x4xf32>
// CHECK-NEXT: %2 = vector.insert %0, %arg1 [0] : vector<4xf32> into vector<[2]x4xf32>
// CHECK-NEXT: %3 = vector.insert %1, %2 [1] : vector<4xf32> into vector<[2]x4xf32>
// CHECK-NEXT: return %3 :
func.func @scalable_leading_dimension_stays(%v: vector<[2]x4xf32>, %z: vector<[2]x4xf32>) -> vector<[2]x4xf32> {
  %a = vector.extract %v[0] : vector<4xf32> from vector<[2]x4xf32>
  %b = vector.extract %v[1] : vector<4xf32> from vector<[2]x4xf32>
  %p = vector.insert %a, %z[0] : vector<4xf32> into vector<[2]x4xf32>
  %r = vector.insert %b, %p[1] : vector<4xf32> into vector<[2]x4xf32>
  return %r : vector<[2]x4xf32>
}

// No shuffle takes scalable vectors.
// CHECK-LABEL: @swapped_scalable_rows_stay(
// CHECK-NEXT: %0 = ub.poison : vector<2x[4]xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[0] : vector<[4]xf32> from vector<2x[4]xf32>
// CHECK-NEXT: %2 = vector.extract %arg0[1] : vector<[4]xf32> from vector<2x[4]xf32>
// CHECK-NEXT: %3 = vector.insert %1, %0 [1] : vector<[4]xf32> into vector<2x[4]xf32>
// CHECK-NEXT: %4 = vector.insert %2, %3 [0] : vector<[4]xf32> into vector<2x[4]xf32>
// CHECK-NEXT: return %4 :
func.func @swapped_scalable_rows_stay(%v: vector<2x[4]xf32>) -> vector<2x[4]xf32> {
  %z = ub.poison : vector<2x[4]xf32>
  %a = vector.extract %v[0] : vector<[4]xf32> from vector<2x[4]xf32>
  %b = vector.extract %v[1] : vector<[4]xf32> from vector<2x[4]xf32>
  %p = vector.insert %a, %z[1] : vector<[4]xf32> into vector<2x[4]xf32>
  %r = vector.insert %b, %p[0] : vector<[4]xf32> into vector<2x[4]xf32>
  return %r : vector<2x[4]xf32>
}

// CHECK-LABEL: @equal_slices(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
// CHECK-NEXT: %1 = vector.extract_strided_slice %arg0 {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
// CHECK-NEXT: return %0, %0, %1 :
func.func @equal_slices(%v: vector<4x4xf32>) -> (vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>) {
  %a = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
  %b = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
  %c = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
  return %a, %b, %c : vector<2x2xf32>, vector<2x2xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @constant_source(
// CHECK-NEXT: %cst = arith.constant dense<[4.000000e+00, 3.000000e+00]> : vector<2xf32>
// CHECK-NEXT: return %cst :
func.func @constant_source(%v: vector<2xf32>) -> vector<2xf32> {
  %k = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %a = vector.insert_strided_slice %v, %k {offsets = [0], strides = [1]} : vector<2xf32> into vector<4xf32>
  %t = vector.shuffle %a, %a [3, 2, 0, 1] : vector<4xf32>, vector<4xf32>
  %r = vector.extract_strided_slice %t {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @dynamic_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg1] : f32 from vector<4xf32>
// CHECK-NEXT: %1 = vector.broadcast %0 : f32 to vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @dynamic_stays(%v: vector<4xf32>, %i: index) -> vector<4xf32> {
  %s = vector.extract %v[%i] : f32 from vector<4xf32>
  %r = vector.broadcast %s : f32 to vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @too_wide_stays(
// CHECK-NEXT: %0 = ub.poison : vector<2x16384xf32>
// CHECK-NEXT: %1 = vector.extract_strided_slice %arg0 {offsets = [0, 0], sizes = [2, 8192], strides = [1, 1]} : vector<2x16384xf32> to vector<2x8192xf32>
// CHECK-NEXT: %2 = vector.extract_strided_slice %arg0 {offsets = [0, 8192], sizes = [2, 8192], strides = [1, 1]} : vector<2x16384xf32> to vector<2x8192xf32>
// CHECK-NEXT: %3 = vector.insert_strided_slice %1, %0 {offsets = [0, 0], strides = [1, 1]} : vector<2x8192xf32> into vector<2x16384xf32>
// CHECK-NEXT: %4 = vector.insert_strided_slice %2, %3 {offsets = [0, 8192], strides = [1, 1]} : vector<2x8192xf32> into vector<2x16384xf32>
// CHECK-NEXT: return %4 :
func.func @too_wide_stays(%v: vector<2x16384xf32>) -> vector<2x16384xf32> {
  %z = ub.poison : vector<2x16384xf32>
  %a = vector.extract_strided_slice %v {offsets = [0, 0], sizes = [2, 8192], strides = [1, 1]} : vector<2x16384xf32> to vector<2x8192xf32>
  %b = vector.extract_strided_slice %v {offsets = [0, 8192], sizes = [2, 8192], strides = [1, 1]} : vector<2x16384xf32> to vector<2x8192xf32>
  %p = vector.insert_strided_slice %a, %z {offsets = [0, 0], strides = [1, 1]} : vector<2x8192xf32> into vector<2x16384xf32>
  %r = vector.insert_strided_slice %b, %p {offsets = [0, 8192], strides = [1, 1]} : vector<2x8192xf32> into vector<2x16384xf32>
  return %r : vector<2x16384xf32>
}

// CHECK-LABEL: @zero_d_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1xf32> to vector<f32>
// CHECK-NEXT: %1 = vector.broadcast %0 : vector<f32> to vector<4xf32>
// CHECK-NEXT: %2 = vector.extract_strided_slice %1 {offsets = [0], sizes = [1], strides = [1]} : vector<4xf32> to vector<1xf32>
// CHECK-NEXT: return %2 :
func.func @zero_d_stays(%v: vector<1xf32>) -> vector<1xf32> {
  %p = vector.shape_cast %v : vector<1xf32> to vector<f32>
  %b = vector.broadcast %p : vector<f32> to vector<4xf32>
  %r = vector.extract_strided_slice %b {offsets = [0], sizes = [1], strides = [1]} : vector<4xf32> to vector<1xf32>
  return %r : vector<1xf32>
}
