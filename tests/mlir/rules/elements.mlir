// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @to_elements_of_from_elements(
// CHECK-NEXT: return %arg1, %arg0 :
func.func @to_elements_of_from_elements(%a: f32, %b: f32) -> (f32, f32) {
  %v = vector.from_elements %b, %a : vector<2xf32>
  %x, %y = vector.to_elements %v : vector<2xf32>
  return %x, %y : f32, f32
}

// CHECK-LABEL: @to_elements_of_shape_cast(
// CHECK-NEXT: %0:2 = vector.to_elements %arg0 : vector<2xf32>
// CHECK-NEXT: return %0#0, %0#1 :
func.func @to_elements_of_shape_cast(%v: vector<2xf32>) -> (f32, f32) {
  %c = vector.shape_cast %v : vector<2xf32> to vector<2x1xf32>
  %x, %y = vector.to_elements %c : vector<2x1xf32>
  return %x, %y : f32, f32
}

// CHECK-LABEL: @to_elements_of_transpose_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
// CHECK-NEXT: %1:4 = vector.to_elements %0 : vector<2x2xf32>
// CHECK-NEXT: return %1#0, %1#1, %1#2, %1#3 :
func.func @to_elements_of_transpose_stays(%v: vector<2x2xf32>) -> (f32, f32, f32, f32) {
  %t = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %w, %x, %y, %z = vector.to_elements %t : vector<2x2xf32>
  return %w, %x, %y, %z : f32, f32, f32, f32
}

// CHECK-LABEL: @to_elements_of_broadcast(
// CHECK-NEXT: %0:2 = vector.to_elements %arg0 : vector<2x1xf32>
// CHECK-NEXT: return %0#0, %0#0, %0#1, %0#1, %arg1, %arg1 :
func.func @to_elements_of_broadcast(%v: vector<2x1xf32>, %s: f32) -> (f32, f32, f32, f32, f32, f32) {
  %b = vector.broadcast %v : vector<2x1xf32> to vector<2x2xf32>
  %e, %f, %g, %h = vector.to_elements %b : vector<2x2xf32>
  %c = vector.broadcast %s : f32 to vector<2xf32>
  %i, %j = vector.to_elements %c : vector<2xf32>
  return %e, %f, %g, %h, %i, %j : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @from_elements_of_to_elements(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<4xf32> to vector<2x2xf32>
// CHECK-NEXT: return %arg0, %0 :
func.func @from_elements_of_to_elements(%v: vector<4xf32>) -> (vector<4xf32>, vector<2x2xf32>) {
  %a, %b, %c, %d = vector.to_elements %v : vector<4xf32>
  %x = vector.from_elements %a, %b, %c, %d : vector<4xf32>
  %y = vector.from_elements %a, %b, %c, %d : vector<2x2xf32>
  return %x, %y : vector<4xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @from_elements_in_another_order_stays(
// CHECK-NEXT: %0:2 = vector.to_elements %arg0 : vector<2xf32>
// CHECK-NEXT: %1 = vector.from_elements %0#1, %0#0 : vector<2xf32>
// CHECK-NEXT: return %1 :
func.func @from_elements_in_another_order_stays(%v: vector<2xf32>) -> vector<2xf32> {
  %a, %b = vector.to_elements %v : vector<2xf32>
  %r = vector.from_elements %b, %a : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @from_equal_elements(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<3xf32>
// CHECK-NEXT: return %0 :
func.func @from_equal_elements(%s: f32) -> vector<3xf32> {
  %r = vector.from_elements %s, %s, %s : vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @from_extracts(
// CHECK-NEXT: %0 = vector.extract %arg0[1] : vector<2x2xf32> from vector<2x2x2xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<2x2xf32> to vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @from_extracts(%v: vector<2x2x2xf32>) -> vector<4xf32> {
  %a = vector.extract %v[1, 0, 0] : f32 from vector<2x2x2xf32>
  %b = vector.extract %v[1, 0, 1] : f32 from vector<2x2x2xf32>
  %c = vector.extract %v[1, 1, 0] : f32 from vector<2x2x2xf32>
  %d = vector.extract %v[1, 1, 1] : f32 from vector<2x2x2xf32>
  %r = vector.from_elements %a, %b, %c, %d : vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @from_extracts_across_rows_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[0, 1] : f32 from vector<2x2xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1, 0] : f32 from vector<2x2xf32>
// CHECK-NEXT: %2 = vector.from_elements %0, %1 : vector<2xf32>
// CHECK-NEXT: return %2 :
func.func @from_extracts_across_rows_stays(%v: vector<2x2xf32>) -> vector<2xf32> {
  %a = vector.extract %v[0, 1] : f32 from vector<2x2xf32>
  %b = vector.extract %v[1, 0] : f32 from vector<2x2xf32>
  %r = vector.from_elements %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}

// These are all the lanes only if vscale is 1.
// CHECK-LABEL: @from_extracts_of_scalable_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : f32 from vector<[2]xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1] : f32 from vector<[2]xf32>
// CHECK-NEXT: %2 = vector.from_elements %0, %1 : vector<2xf32>
// CHECK-NEXT: return %2 :
func.func @from_extracts_of_scalable_stays(%v: vector<[2]xf32>) -> vector<2xf32> {
  %a = vector.extract %v[0] : f32 from vector<[2]xf32>
  %b = vector.extract %v[1] : f32 from vector<[2]xf32>
  %r = vector.from_elements %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}
