// RUN: vec-opt %s --lower-vector-multi-reduction > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// RUN: vec-opt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | FileCheck %s --check-prefix=ROWS
// GONE-NOT: multi_reduction

// CHECK-LABEL: @sum_of_rows(
// CHECK: vector.transpose
// CHECK-COUNT-3: arith.addf {{.*}} : vector<2xf32>
// ROWS-LABEL: @sum_of_rows(
// ROWS-NOT: vector.transpose
// ROWS-COUNT-2: vector.reduction <add>, %{{[0-9]+}}, %{{[0-9]+}} : vector<3xf32> into f32
func.func @sum_of_rows(%x: vector<2x3xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <add>, %x, %acc [1] : vector<2x3xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: @masked_maximum(
// CHECK: arith.constant dense<-128>
// CHECK: arith.select
// CHECK-COUNT-2: vector.reduction <maxsi>
func.func @masked_maximum(%x: vector<2x3xi8>, %acc: i8, %m: vector<2x3xi1>) -> i8 {
  %0 = vector.mask %m { vector.multi_reduction <maxsi>, %x, %acc [0, 1] : vector<2x3xi8> to i8 } : vector<2x3xi1> -> i8
  return %0 : i8
}
