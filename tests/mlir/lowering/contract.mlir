// RUN: vec-opt %s --lower-vector-contract > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// RUN: vec-opt %s --lower-vector-contract=strategy=dot | FileCheck %s --check-prefix=DOT
// RUN: vec-opt %s --lower-vector-contract=strategy=outerproduct | FileCheck %s --check-prefix=OUTER
// GONE-NOT: vector.contract
// GONE-NOT: vector.outerproduct

#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#matvec = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

// CHECK-LABEL: @matmul(
// CHECK-COUNT-6: vector.fma {{.*}} : vector<4xf32>
// CHECK-NOT: vector.fma
// DOT-LABEL: @matmul(
// DOT: vector.transpose
// DOT-COUNT-8: vector.reduction <add>
func.func @matmul(%a: vector<2x3xf32>, %b: vector<3x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %0 = vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  return %0 : vector<2x4xf32>
}

// Outer products would need a transpose here.
// CHECK-LABEL: @long_rows_times_vector(
// CHECK-NOT: vector.transpose
// CHECK-COUNT-2: vector.reduction <add>, {{.*}} : vector<16xi32> into i32
// OUTER-LABEL: @long_rows_times_vector(
// OUTER: vector.transpose
// OUTER-COUNT-16: arith.muli {{.*}} : vector<2xi32>
func.func @long_rows_times_vector(%a: vector<2x16xi8>, %b: vector<16xi8>, %c: vector<2xi32>) -> vector<2xi32> {
  %0 = vector.contract #matvec %a, %b, %c : vector<2x16xi8>, vector<16xi8> into vector<2xi32>
  return %0 : vector<2xi32>
}

// A lane that is off keeps its sum, whatever its factors are.
// CHECK-LABEL: @masked(
// CHECK: %[[SUM:.*]] = vector.fma %{{.*}}, %{{.*}}, %[[OLD:.*]] : vector<4xf32>
// CHECK-NEXT: arith.select %{{.*}}, %[[SUM]], %[[OLD]]
func.func @masked(%a: vector<1x2xf32>, %b: vector<2x4xf32>, %c: vector<1x4xf32>, %m: vector<1x4x2xi1>) -> vector<1x4xf32> {
  %0 = vector.mask %m { vector.contract #matmul %a, %b, %c : vector<1x2xf32>, vector<2x4xf32> into vector<1x4xf32> } : vector<1x4x2xi1> -> vector<1x4xf32>
  return %0 : vector<1x4xf32>
}

// CHECK-LABEL: @masked_outer_product(
// CHECK-COUNT-2: arith.maxsi
// CHECK: arith.select
func.func @masked_outer_product(%a: vector<2xi16>, %b: vector<3xi16>, %c: vector<2x3xi16>, %m: vector<2x3xi1>) -> vector<2x3xi16> {
  %0 = vector.mask %m { vector.outerproduct %a, %b, %c {kind = #vector.kind<maxsi>} : vector<2xi16>, vector<3xi16> } : vector<2x3xi1> -> vector<2x3xi16>
  return %0 : vector<2x3xi16>
}

// CHECK-LABEL: @unsigned(
// CHECK: arith.muli {{.*}} : vector<3xi8>
func.func @unsigned(%a: vector<3xui8>, %b: ui8) -> vector<3xui8> {
  %0 = vector.outerproduct %a, %b : vector<3xui8>, ui8
  return %0 : vector<3xui8>
}
