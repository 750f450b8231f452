// RUN: vec-opt %s --canonicalize=fold-0d=true | FileCheck %s

// CHECK-LABEL: @extract_of_cast(
// CHECK-NEXT: %0 = vector.extract %arg0[] : f32 from vector<f32>
// CHECK-NEXT: return %0 :
func.func @extract_of_cast(%v: vector<f32>) -> f32 {
  %c = vector.shape_cast %v : vector<f32> to vector<1x1xf32>
  %r = vector.extract %c[0, 0] : f32 from vector<1x1xf32>
  return %r : f32
}

// CHECK-LABEL: @extract_of_broadcast(
// CHECK-NEXT: %0 = vector.extract %arg0[] : f32 from vector<f32>
// CHECK-NEXT: return %0, %arg1 :
func.func @extract_of_broadcast(%v: vector<f32>, %s: f32) -> (f32, f32) {
  %a = vector.broadcast %v : vector<f32> to vector<2x3xf32>
  %x = vector.extract %a[1, 2] : f32 from vector<2x3xf32>
  %b = vector.broadcast %s : f32 to vector<f32>
  %y = vector.extract %b[] : f32 from vector<f32>
  return %x, %y : f32, f32
}

// CHECK-LABEL: @insert_of_only_lane(
// CHECK-NEXT: %0 = vector.broadcast %arg1 : f32 to vector<f32>
// CHECK-NEXT: return %0 :
func.func @insert_of_only_lane(%v: vector<f32>, %s: f32) -> vector<f32> {
  %r = vector.insert %s, %v[] : f32 into vector<f32>
  return %r : vector<f32>
}

// CHECK-LABEL: @extract_of_insert(
// CHECK-NEXT: return %arg1 :
func.func @extract_of_insert(%v: vector<f32>, %s: f32) -> f32 {
  %a = vector.insert %s, %v[] : f32 into vector<f32>
  %r = vector.extract %a[] : f32 from vector<f32>
  return %r : f32
}

// CHECK-LABEL: @extract_of_shuffle(
// CHECK-NEXT: %0 = vector.extract %arg1[] : f32 from vector<f32>
// CHECK-NEXT: return %0 :
func.func @extract_of_shuffle(%a: vector<f32>, %b: vector<f32>) -> f32 {
  %s = vector.shuffle %a, %b [1, 1, 0] : vector<f32>, vector<f32>
  %r = vector.extract %s[1] : f32 from vector<3xf32>
  return %r : f32
}

// CHECK-LABEL: @cast_of_cast(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1xf32> to vector<1x1xf32>
// CHECK-NEXT: return %0 :
func.func @cast_of_cast(%v: vector<1xf32>) -> vector<1x1xf32> {
  %c = vector.shape_cast %v : vector<1xf32> to vector<f32>
  %r = vector.shape_cast %c : vector<f32> to vector<1x1xf32>
  return %r : vector<1x1xf32>
}

// CHECK-LABEL: @shuffles(
// CHECK-NEXT: %0 = vector.shape_cast %arg1 : vector<f32> to vector<1xf32>
// CHECK-NEXT: %1 = vector.interleave %arg0, %arg1 : vector<f32> -> vector<2xf32>
// CHECK-NEXT: return %0, %1 :
func.func @shuffles(%a: vector<f32>, %b: vector<f32>) -> (vector<1xf32>, vector<2xf32>) {
  %x = vector.shuffle %a, %b [1] : vector<f32>, vector<f32>
  %y = vector.shuffle %a, %b [0, 1] : vector<f32>, vector<f32>
  return %x, %y : vector<1xf32>, vector<2xf32>
}
