// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @every_lane(
// CHECK-NEXT: return %arg0 :
func.func @every_lane(%v: vector<4x3xf32>) -> vector<4x3xf32> {
  %r = vector.extract_strided_slice %v {offsets = [0], sizes = [4], strides = [1]} : vector<4x3xf32> to vector<4x3xf32>
  return %r : vector<4x3xf32>
}

// CHECK-LABEL: @of_slice(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [3, 3], sizes = [2, 4], strides = [1, 1]} : vector<8x8x8xf32> to vector<2x4x8xf32>
// CHECK-NEXT: return %0 :
func.func @of_slice(%v: vector<8x8x8xf32>) -> vector<2x4x8xf32> {
  %a = vector.extract_strided_slice %v {offsets = [1], sizes = [6], strides = [1]} : vector<8x8x8xf32> to vector<6x8x8xf32>
  %r = vector.extract_strided_slice %a {offsets = [2, 3], sizes = [2, 4], strides = [1, 1]} : vector<6x8x8xf32> to vector<2x4x8xf32>
  return %r : vector<2x4x8xf32>
}

// CHECK-LABEL: @inside_an_inserted_slice(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg1 {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
// CHECK-NEXT: return %arg1, %0 :
func.func @inside_an_inserted_slice(%v: vector<8x8xf32>, %tile: vector<4x4xf32>) -> (vector<4x4xf32>, vector<2x2xf32>) {
  %a = vector.insert_strided_slice %tile, %v {offsets = [2, 2], strides = [1, 1]} : vector<4x4xf32> into vector<8x8xf32>
  %x = vector.extract_strided_slice %a {offsets = [2, 2], sizes = [4, 4], strides = [1, 1]} : vector<8x8xf32> to vector<4x4xf32>
  %y = vector.extract_strided_slice %a {offsets = [3, 4], sizes = [2, 2], strides = [1, 1]} : vector<8x8xf32> to vector<2x2xf32>
  return %x, %y : vector<4x4xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @past_other_inserts(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [2, 2], sizes = [2, 2], strides = [1, 1]} : vector<8x8xf32> to vector<2x2xf32>
// CHECK-NEXT: return %arg1, %0 :
func.func @past_other_inserts(%v: vector<8x8xf32>, %tile: vector<2x2xf32>, %s: f32) -> (vector<2x2xf32>, vector<2x2xf32>) {
  %a = vector.insert_strided_slice %tile, %v {offsets = [0, 0], strides = [1, 1]} : vector<2x2xf32> into vector<8x8xf32>
  %b = vector.insert %s, %a[7, 7] : f32 into vector<8x8xf32>
  %c = vector.insert_strided_slice %tile, %b {offsets = [4, 4], strides = [1, 1]} : vector<2x2xf32> into vector<8x8xf32>
  %x = vector.extract_strided_slice %c {offsets = [0, 0], sizes = [2, 2], strides = [1, 1]} : vector<8x8xf32> to vector<2x2xf32>
  %y = vector.extract_strided_slice %c {offsets = [2, 2], sizes = [2, 2], strides = [1, 1]} : vector<8x8xf32> to vector<2x2xf32>
  return %x, %y : vector<2x2xf32>, vector<2x2xf32>
}

// It starts inside the inserted slice and ends outside.
// CHECK-LABEL: @overlapping_stays(
// CHECK-NEXT: %0 = vector.insert_strided_slice %arg1, %arg0 {offsets = [2], strides = [1]} : vector<4xf32> into vector<8xf32>
// CHECK-NEXT: %1 = vector.extract_strided_slice %0 {offsets = [4], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @overlapping_stays(%v: vector<8xf32>, %part: vector<4xf32>) -> vector<4xf32> {
  %a = vector.insert_strided_slice %part, %v {offsets = [2], strides = [1]} : vector<4xf32> into vector<8xf32>
  %r = vector.extract_strided_slice %a {offsets = [4], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

// The lists leave out the last dimension, of which the inserted slice has only half.
// CHECK-LABEL: @overlapping_in_a_trailing_dimension_stays(
// CHECK-NEXT: %0 = vector.insert_strided_slice %arg1, %arg0 {offsets = [0, 0], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
// CHECK-NEXT: %1 = vector.extract_strided_slice %0 {offsets = [0], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
// CHECK-NEXT: return %1 :
func.func @overlapping_in_a_trailing_dimension_stays(%v: vector<4x4xf32>, %tile: vector<2x2xf32>) -> vector<2x4xf32> {
  %a = vector.insert_strided_slice %tile, %v {offsets = [0, 0], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  %r = vector.extract_strided_slice %a {offsets = [0], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: @of_an_inserted_row(
// CHECK-NEXT: %0 = vector.shape_cast %arg1 : vector<4xf32> to vector<1x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_an_inserted_row(%v: vector<4x8xf32>, %part: vector<4xf32>) -> vector<1x4xf32> {
  %a = vector.insert_strided_slice %part, %v {offsets = [2, 4], strides = [1]} : vector<4xf32> into vector<4x8xf32>
  %r = vector.extract_strided_slice %a {offsets = [2, 4], sizes = [1, 4], strides = [1, 1]} : vector<4x8xf32> to vector<1x4xf32>
  return %r : vector<1x4xf32>
}

// CHECK-LABEL: @of_broadcast(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [1, 0], sizes = [2, 1], strides = [1, 1]} : vector<4x1x3xf32> to vector<2x1x3xf32>
// CHECK-NEXT: %1 = vector.broadcast %0 : vector<2x1x3xf32> to vector<2x3x3xf32>
// CHECK-NEXT: return %1 :
func.func @of_broadcast(%v: vector<4x1x3xf32>) -> vector<2x3x3xf32> {
  %b = vector.broadcast %v : vector<4x1x3xf32> to vector<4x6x3xf32>
  %r = vector.extract_strided_slice %b {offsets = [1, 2], sizes = [2, 3], strides = [1, 1]} : vector<4x6x3xf32> to vector<2x3x3xf32>
  return %r : vector<2x3x3xf32>
}

// CHECK-LABEL: @of_new_dimensions(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<4xf32> to vector<2x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_new_dimensions(%v: vector<4xf32>) -> vector<2x4xf32> {
  %b = vector.broadcast %v : vector<4xf32> to vector<8x4xf32>
  %r = vector.extract_strided_slice %b {offsets = [3], sizes = [2], strides = [1]} : vector<8x4xf32> to vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: @one_row(
// CHECK-NEXT: %0 = vector.extract %arg0[2, 1] : vector<2xf32> from vector<4x3x2xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<2xf32> to vector<1x1x2xf32>
// CHECK-NEXT: return %1 :
func.func @one_row(%v: vector<4x3x2xf32>) -> vector<1x1x2xf32> {
  %r = vector.extract_strided_slice %v {offsets = [2, 1], sizes = [1, 1], strides = [1, 1]} : vector<4x3x2xf32> to vector<1x1x2xf32>
  return %r : vector<1x1x2xf32>
}

// CHECK-LABEL: @part_of_a_row_stays(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [2, 1], sizes = [1, 2], strides = [1, 1]} : vector<4x3xf32> to vector<1x2xf32>
// CHECK-NEXT: return %0 :
func.func @part_of_a_row_stays(%v: vector<4x3xf32>) -> vector<1x2xf32> {
  %r = vector.extract_strided_slice %v {offsets = [2, 1], sizes = [1, 2], strides = [1, 1]} : vector<4x3xf32> to vector<1x2xf32>
  return %r : vector<1x2xf32>
}

// CHECK-LABEL: @insert_every_lane(
// CHECK-NEXT: %0 = vector.shape_cast %arg1 : vector<2x3xf32> to vector<1x2x3xf32>
// CHECK-NEXT: return %0 :
func.func @insert_every_lane(%v: vector<1x2x3xf32>, %w: vector<2x3xf32>) -> vector<1x2x3xf32> {
  %r = vector.insert_strided_slice %w, %v {offsets = [0, 0, 0], strides = [1, 1]} : vector<2x3xf32> into vector<1x2x3xf32>
  return %r : vector<1x2x3xf32>
}

// CHECK-LABEL: @insert_own_part(
// CHECK-NEXT: return %arg0 :
func.func @insert_own_part(%v: vector<4x4xf32>) -> vector<4x4xf32> {
  %s = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  %r = vector.insert_strided_slice %s, %v {offsets = [1, 0], strides = [1, 1]} : vector<2x4xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// The slice's offsets are a prefix of the insert's, which is not enough.
// CHECK-LABEL: @insert_elsewhere_stays(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [1, 0], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
// CHECK-NEXT: %1 = vector.insert_strided_slice %0, %arg0 {offsets = [1, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
// CHECK-NEXT: return %1 :
func.func @insert_elsewhere_stays(%v: vector<4x4xf32>) -> vector<4x4xf32> {
  %s = vector.extract_strided_slice %v {offsets = [1, 0], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
  %r = vector.insert_strided_slice %s, %v {offsets = [1, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// CHECK-LABEL: @insert_into_splat(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<4x4xf32>
// CHECK-NEXT: return %0 :
func.func @insert_into_splat(%s: f32) -> vector<4x4xf32> {
  %v = vector.broadcast %s : f32 to vector<4x4xf32>
  %part = vector.broadcast %s : f32 to vector<2xf32>
  %r = vector.insert_strided_slice %part, %v {offsets = [1, 1], strides = [1]} : vector<2xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// CHECK-LABEL: @insert_into_repeated_rows_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg1 : vector<4xf32> to vector<4x4xf32>
// CHECK-NEXT: %1 = vector.broadcast %arg0 : vector<1x2xf32> to vector<2x2xf32>
// CHECK-NEXT: %2 = vector.insert_strided_slice %1, %0 {offsets = [1, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
// CHECK-NEXT: return %2 :
func.func @insert_into_repeated_rows_stays(%w: vector<1x2xf32>, %u: vector<4xf32>) -> vector<4x4xf32> {
  %v = vector.broadcast %u : vector<4xf32> to vector<4x4xf32>
  %part = vector.broadcast %w : vector<1x2xf32> to vector<2x2xf32>
  %r = vector.insert_strided_slice %part, %v {offsets = [1, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// CHECK-LABEL: @run_of_constants(
// CHECK-NEXT: %cst = arith.constant dense<{{\[\[}}1.000000e+00, 1.000000e+00, 2.000000e+00, 0.000000e+00]]> : vector<1x4xf32>
// CHECK-NEXT: return %cst :
func.func @run_of_constants() -> vector<1x4xf32> {
  %z = arith.constant dense<0.0> : vector<20x20xf32>
  %part = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %a = vector.insert_strided_slice %part, %z {offsets = [0, 0], strides = [1]} : vector<2xf32> into vector<20x20xf32>
  %b = vector.insert_strided_slice %part, %a {offsets = [0, 1], strides = [1]} : vector<2xf32> into vector<20x20xf32>
  %r = vector.extract_strided_slice %b {offsets = [0, 0], sizes = [1, 4], strides = [1, 1]} : vector<20x20xf32> to vector<1x4xf32>
  return %r : vector<1x4xf32>
}
