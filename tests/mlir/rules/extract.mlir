// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @empty_position(
// CHECK-NEXT: return %arg0 :
func.func @empty_position(%v: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.extract %v[] : vector<2x3xf32> from vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @poison_position(
// CHECK-NEXT: %0 = ub.poison : f32
// CHECK-NEXT: return %0 :
func.func @poison_position(%v: vector<2x3xf32>) -> f32 {
  %r = vector.extract %v[1, -1] : f32 from vector<2x3xf32>
  return %r : f32
}

// CHECK-LABEL: @constant_position(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg1, 2] : f32 from vector<2x3xf32>
// CHECK-NEXT: return %0 :
func.func @constant_position(%v: vector<2x3xf32>, %i: index) -> f32 {
  %c = arith.constant 2 : index
  %r = vector.extract %v[%i, %c] : f32 from vector<2x3xf32>
  return %r : f32
}

// CHECK-LABEL: @position_out_of_bounds_stays(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %0 = vector.extract %arg0[%c2] : vector<3xf32> from vector<2x3xf32>
// CHECK-NEXT: return %0 :
func.func @position_out_of_bounds_stays(%v: vector<2x3xf32>) -> vector<3xf32> {
  %c = arith.constant 2 : index
  %r = vector.extract %v[%c] : vector<3xf32> from vector<2x3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @of_extract(
// CHECK-NEXT: %0 = vector.extract %arg0[1, 2, 3] : f32 from vector<2x3x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_extract(%v: vector<2x3x4xf32>) -> f32 {
  %a = vector.extract %v[1] : vector<3x4xf32> from vector<2x3x4xf32>
  %r = vector.extract %a[2, 3] : f32 from vector<3x4xf32>
  return %r : f32
}

// CHECK-LABEL: @of_dynamic_extract_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg1] : vector<3xf32> from vector<2x3xf32>
// CHECK-NEXT: %1 = vector.extract %0[2] : f32 from vector<3xf32>
// CHECK-NEXT: return %1 :
func.func @of_dynamic_extract_stays(%v: vector<2x3xf32>, %i: index) -> f32 {
  %a = vector.extract %v[%i] : vector<3xf32> from vector<2x3xf32>
  %r = vector.extract %a[2] : f32 from vector<3xf32>
  return %r : f32
}

// CHECK-LABEL: @of_inserts(
// CHECK-NEXT: %0 = vector.extract %arg1[3] : f32 from vector<4xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[0] : vector<4xf32> from vector<3x4xf32>
// CHECK-NEXT: return %0, %arg2, %1 :
func.func @of_inserts(%v: vector<3x4xf32>, %row: vector<4xf32>, %s: f32) -> (f32, f32, vector<4xf32>) {
  %a = vector.insert %row, %v[1] : vector<4xf32> into vector<3x4xf32>
  %b = vector.insert %s, %a[2, 0] : f32 into vector<3x4xf32>
  %x = vector.extract %b[1, 3] : f32 from vector<3x4xf32>
  %y = vector.extract %b[2, 0] : f32 from vector<3x4xf32>
  %z = vector.extract %b[0] : vector<4xf32> from vector<3x4xf32>
  return %x, %y, %z : f32, f32, vector<4xf32>
}

// CHECK-LABEL: @of_mixed_chain(
// CHECK-NEXT: %0 = vector.extract %arg1[0, 1] : f32 from vector<2x2xf32>
// CHECK-NEXT: %1 = vector.extract %arg1[0, 0] : f32 from vector<2x2xf32>
// CHECK-NEXT: %2 = vector.extract %arg0[3, 0] : f32 from vector<4x4xf32>
// CHECK-NEXT: return %0, %1, %2 :
func.func @of_mixed_chain(%v: vector<4x4xf32>, %tile: vector<2x2xf32>, %s: f32) -> (f32, f32, f32) {
  %a = vector.insert_strided_slice %tile, %v {offsets = [1, 1], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  %b = vector.insert %s, %a[0, 0] : f32 into vector<4x4xf32>
  %c = vector.insert_strided_slice %tile, %b {offsets = [2, 2], strides = [1, 1]} : vector<2x2xf32> into vector<4x4xf32>
  %x = vector.extract %c[1, 2] : f32 from vector<4x4xf32>
  %y = vector.extract %c[2, 2] : f32 from vector<4x4xf32>
  %z = vector.extract %c[3, 0] : f32 from vector<4x4xf32>
  return %x, %y, %z : f32, f32, f32
}

// Only half of the row comes from the slice.
// CHECK-LABEL: @of_partly_inserted_row_stays(
// CHECK-NEXT: %0 = vector.insert_strided_slice %arg1, %arg0 {offsets = [1, 1], strides = [1, 1]} : vector<1x2xf32> into vector<2x4xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT: return %1 :
func.func @of_partly_inserted_row_stays(%v: vector<2x4xf32>, %part: vector<1x2xf32>) -> vector<4xf32> {
  %a = vector.insert_strided_slice %part, %v {offsets = [1, 1], strides = [1, 1]} : vector<1x2xf32> into vector<2x4xf32>
  %r = vector.extract %a[1] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @of_insert_into_unit_row(
// CHECK-NEXT: %0 = vector.broadcast %arg1 : f32 to vector<1xf32>
// CHECK-NEXT: return %0 :
func.func @of_insert_into_unit_row(%v: vector<4x1xf32>, %s: f32) -> vector<1xf32> {
  %a = vector.insert %s, %v[2, 0] : f32 into vector<4x1xf32>
  %r = vector.extract %a[2] : vector<1xf32> from vector<4x1xf32>
  return %r : vector<1xf32>
}

// The first insert writes another column, whatever %i is. The second may write the lane.
// CHECK-LABEL: @of_dynamic_inserts(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [%arg2, 0] : f32 into vector<2x3xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1, 2] : f32 from vector<2x3xf32>
// CHECK-NEXT: %2 = vector.extract %0[1, 0] : f32 from vector<2x3xf32>
// CHECK-NEXT: return %1, %2 :
func.func @of_dynamic_inserts(%v: vector<2x3xf32>, %s: f32, %i: index) -> (f32, f32) {
  %a = vector.insert %s, %v[%i, 0] : f32 into vector<2x3xf32>
  %x = vector.extract %a[1, 2] : f32 from vector<2x3xf32>
  %y = vector.extract %a[1, 0] : f32 from vector<2x3xf32>
  return %x, %y : f32, f32
}

// CHECK-LABEL: @at_the_inserted_position(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [%arg2] : f32 into vector<4xf32>
// CHECK-NEXT: %1 = vector.extract %0[%arg3] : f32 from vector<4xf32>
// CHECK-NEXT: return %arg1, %1 :
func.func @at_the_inserted_position(%v: vector<4xf32>, %s: f32, %i: index, %j: index) -> (f32, f32) {
  %a = vector.insert %s, %v[%i] : f32 into vector<4xf32>
  %x = vector.extract %a[%i] : f32 from vector<4xf32>
  %y = vector.extract %a[%j] : f32 from vector<4xf32>
  return %x, %y : f32, f32
}

// [1] has more than one lane when vscale is more than 1.
// CHECK-LABEL: @of_insert_into_scalable_row_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [1, 0] : f32 into vector<2x[1]xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<[1]xf32> from vector<2x[1]xf32>
// CHECK-NEXT: return %1 :
func.func @of_insert_into_scalable_row_stays(%v: vector<2x[1]xf32>, %s: f32) -> vector<[1]xf32> {
  %a = vector.insert %s, %v[1, 0] : f32 into vector<2x[1]xf32>
  %r = vector.extract %a[1] : vector<[1]xf32> from vector<2x[1]xf32>
  return %r : vector<[1]xf32>
}

// CHECK-LABEL: @of_transpose(
// CHECK-NEXT: %0 = vector.extract %arg0[1, 2] : vector<4xf32> from vector<2x3x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_transpose(%v: vector<2x3x4xf32>) -> vector<4xf32> {
  %t = vector.transpose %v, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %r = vector.extract %t[2, 1] : vector<4xf32> from vector<3x2x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @of_transposes_around_an_insert(
// CHECK-NEXT: %0 = vector.extract %arg0[1] : vector<3xf32> from vector<2x3xf32>
// CHECK-NEXT: return %0 :
func.func @of_transposes_around_an_insert(%v: vector<2x3xf32>, %s: f32) -> vector<3xf32> {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %a = vector.insert %s, %t[2, 0] : f32 into vector<3x2xf32>
  %u = vector.transpose %a, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
  %r = vector.extract %u[1] : vector<3xf32> from vector<2x3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @column_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<3x3xf32> to vector<3x3xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<3xf32> from vector<3x3xf32>
// CHECK-NEXT: return %1 :
func.func @column_stays(%v: vector<3x3xf32>) -> vector<3xf32> {
  %t = vector.transpose %v, [1, 0] : vector<3x3xf32> to vector<3x3xf32>
  %r = vector.extract %t[1] : vector<3xf32> from vector<3x3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @of_broadcast(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg2, 0] : f32 from vector<3x1xf32>
// CHECK-NEXT: %1 = vector.broadcast %arg1 : f32 to vector<4xf32>
// CHECK-NEXT: return %0, %1 :
func.func @of_broadcast(%v: vector<3x1xf32>, %s: f32, %i: index) -> (f32, vector<4xf32>) {
  %b = vector.broadcast %v : vector<3x1xf32> to vector<2x3x5xf32>
  %x = vector.extract %b[1, %i, 4] : f32 from vector<2x3x5xf32>
  %c = vector.broadcast %s : f32 to vector<2x4xf32>
  %y = vector.extract %c[%i] : vector<4xf32> from vector<2x4xf32>
  return %x, %y : f32, vector<4xf32>
}

// The row is one lane of %v, five times over.
// CHECK-LABEL: @of_stretched_row_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<3x1xf32> to vector<3x5xf32>
// CHECK-NEXT: %1 = vector.extract %0[2] : vector<5xf32> from vector<3x5xf32>
// CHECK-NEXT: return %1 :
func.func @of_stretched_row_stays(%v: vector<3x1xf32>) -> vector<5xf32> {
  %b = vector.broadcast %v : vector<3x1xf32> to vector<3x5xf32>
  %r = vector.extract %b[2] : vector<5xf32> from vector<3x5xf32>
  return %r : vector<5xf32>
}

// CHECK-LABEL: @of_cast_that_adds_units(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg2] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_cast_that_adds_units(%v: vector<2x4xf32>, %i: index, %j: index) -> vector<4xf32> {
  %c = vector.shape_cast %v : vector<2x4xf32> to vector<1x2x4xf32>
  %r = vector.extract %c[%i, %j] : vector<4xf32> from vector<1x2x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @of_shuffle(
// CHECK-NEXT: %0 = ub.poison : vector<4xf32>
// CHECK-NEXT: %1 = vector.extract %arg1[2, 3] : f32 from vector<3x4xf32>
// CHECK-NEXT: %2 = vector.extract %arg0[1] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT: return %1, %0, %2 :
func.func @of_shuffle(%a: vector<2x4xf32>, %b: vector<3x4xf32>) -> (f32, vector<4xf32>, vector<4xf32>) {
  %s = vector.shuffle %a, %b [4, -1, 1] : vector<2x4xf32>, vector<3x4xf32>
  %x = vector.extract %s[0, 3] : f32 from vector<3x4xf32>
  %y = vector.extract %s[1] : vector<4xf32> from vector<3x4xf32>
  %z = vector.extract %s[2] : vector<4xf32> from vector<3x4xf32>
  return %x, %y, %z : f32, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @of_shuffle_at_dynamic_position_stays(
// CHECK-NEXT: %0 = vector.shuffle %arg0, %arg1 [3, 0] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT: %1 = vector.extract %0[%arg2] : f32 from vector<2xf32>
// CHECK-NEXT: return %1 :
func.func @of_shuffle_at_dynamic_position_stays(%a: vector<2xf32>, %b: vector<2xf32>, %i: index) -> f32 {
  %s = vector.shuffle %a, %b [3, 0] : vector<2xf32>, vector<2xf32>
  %r = vector.extract %s[%i] : f32 from vector<2xf32>
  return %r : f32
}

// CHECK-LABEL: @of_shape_cast(
// CHECK-NEXT: %0 = vector.extract %arg0[4] : vector<2xf32> from vector<6x2xf32>
// CHECK-NEXT: %1 = vector.shape_cast %arg0 : vector<6x2xf32> to vector<12xf32>
// CHECK-NEXT: return %0, %1 :
func.func @of_shape_cast(%v: vector<6x2xf32>) -> (vector<2xf32>, vector<12xf32>) {
  %c = vector.shape_cast %v : vector<6x2xf32> to vector<2x3x2xf32>
  %x = vector.extract %c[1, 1] : vector<2xf32> from vector<2x3x2xf32>
  %d = vector.shape_cast %v : vector<6x2xf32> to vector<1x12xf32>
  %y = vector.extract %d[0] : vector<12xf32> from vector<1x12xf32>
  return %x, %y : vector<2xf32>, vector<12xf32>
}

// CHECK-LABEL: @of_cast_with_other_rows_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<2x6xf32> to vector<3x4xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<4xf32> from vector<3x4xf32>
// CHECK-NEXT: return %1 :
func.func @of_cast_with_other_rows_stays(%v: vector<2x6xf32>) -> vector<4xf32> {
  %c = vector.shape_cast %v : vector<2x6xf32> to vector<3x4xf32>
  %r = vector.extract %c[1] : vector<4xf32> from vector<3x4xf32>
  return %r : vector<4xf32>
}

// Row 1 starts at lane 4 * vscale.
// CHECK-LABEL: @of_cast_with_scalable_stride_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<[8]xf32> to vector<2x[4]xf32>
// CHECK-NEXT: %1 = vector.extract %0[1, 1] : f32 from vector<2x[4]xf32>
// CHECK-NEXT: return %1 :
func.func @of_cast_with_scalable_stride_stays(%v: vector<[8]xf32>) -> f32 {
  %c = vector.shape_cast %v : vector<[8]xf32> to vector<2x[4]xf32>
  %r = vector.extract %c[1, 1] : f32 from vector<2x[4]xf32>
  return %r : f32
}

// CHECK-LABEL: @of_cast_with_scalable_rows(
// CHECK-NEXT: %0 = vector.extract %arg0[4] : vector<[4]xf32> from vector<6x[4]xf32>
// CHECK-NEXT: return %0 :
func.func @of_cast_with_scalable_rows(%v: vector<6x[4]xf32>) -> vector<[4]xf32> {
  %c = vector.shape_cast %v : vector<6x[4]xf32> to vector<2x3x[4]xf32>
  %r = vector.extract %c[1, 1] : vector<[4]xf32> from vector<2x3x[4]xf32>
  return %r : vector<[4]xf32>
}

// The offsets leave out the last dimension.
// CHECK-LABEL: @of_slice(
// CHECK-NEXT: %0 = vector.extract %arg0[3, 2] : vector<4xf32> from vector<8x6x4xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[4, 1, 3] : f32 from vector<8x6x4xf32>
// CHECK-NEXT: return %0, %1 :
func.func @of_slice(%v: vector<8x6x4xf32>) -> (vector<4xf32>, f32) {
  %s = vector.extract_strided_slice %v {offsets = [2, 1], sizes = [3, 2], strides = [1, 1]} : vector<8x6x4xf32> to vector<3x2x4xf32>
  %x = vector.extract %s[1, 1] : vector<4xf32> from vector<3x2x4xf32>
  %y = vector.extract %s[2, 0, 3] : f32 from vector<3x2x4xf32>
  return %x, %y : vector<4xf32>, f32
}

// CHECK-LABEL: @of_narrowed_row_stays(
// CHECK-NEXT: %0 = vector.extract_strided_slice %arg0 {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
// CHECK-NEXT: %1 = vector.extract %0[1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT: return %1 :
func.func @of_narrowed_row_stays(%v: vector<4x4xf32>) -> vector<2xf32> {
  %s = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x4xf32> to vector<2x2xf32>
  %r = vector.extract %s[1] : vector<2xf32> from vector<2x2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @of_from_elements(
// CHECK-NEXT: %0 = vector.from_elements %arg0, %arg1, %arg2, %arg0 : vector<2x2xf32>
// CHECK-NEXT: %1 = vector.from_elements %arg2, %arg0 : vector<2xf32>
// CHECK-NEXT: %2 = vector.extract %0[%arg3] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT: return %arg2, %1, %2 :
func.func @of_from_elements(%a: f32, %b: f32, %c: f32, %i: index) -> (f32, vector<2xf32>, vector<2xf32>) {
  %v = vector.from_elements %a, %b, %c, %a : vector<2x2xf32>
  %x = vector.extract %v[1, 0] : f32 from vector<2x2xf32>
  %y = vector.extract %v[1] : vector<2xf32> from vector<2x2xf32>
  %z = vector.extract %v[%i] : vector<2xf32> from vector<2x2xf32>
  return %x, %y, %z : f32, vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @of_the_only_row(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1x4xf32> to vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @of_the_only_row(%v: vector<1x4xf32>) -> vector<4xf32> {
  %r = vector.extract %v[0] : vector<4xf32> from vector<1x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @of_one_scalable_row_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : vector<4xf32> from vector<[1]x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_one_scalable_row_stays(%v: vector<[1]x4xf32>) -> vector<4xf32> {
  %r = vector.extract %v[0] : vector<4xf32> from vector<[1]x4xf32>
  return %r : vector<4xf32>
}
