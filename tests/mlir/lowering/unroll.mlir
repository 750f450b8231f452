// RUN: vec-opt %s --vector-unroll=shape=2,2 2>&1 | FileCheck %s
// RUN: vec-opt %s --vector-unroll=target=sse | FileCheck %s --check-prefix=SSE
// RUN: not vec-opt %s --vector-unroll=shape=2,0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: each size of the shape must be at least 1, not 0

// CHECK: unroll.mlir:{{[0-9]+}}:8: warning: 'arith.addi' is not unrolled: it would become 4100 ops

// The tiles go straight from op to op. What is left over makes a smaller tile.
// CHECK-LABEL: @read_add_write(
// CHECK-NOT: strided_slice
// CHECK-COUNT-2: arith.addi {{.*}} : vector<2x2xi32>
// CHECK-NEXT: arith.addi {{.*}} : vector<2x1xi32>
// CHECK-NOT: strided_slice
// CHECK: return
// SSE-LABEL: @read_add_write(
// SSE: arith.addi {{.*}} : vector<1x4xi32>
func.func @read_add_write(%m: memref<4x6xi32>, %i: index, %pad: i32) {
  %on = vector.constant_mask [1, 3] : vector<2x5xi1>
  %0 = vector.transfer_read %m[%i, %i], %pad, %on : memref<4x6xi32>, vector<2x5xi32>
  %1 = arith.addi %0, %0 : vector<2x5xi32>
  vector.transfer_write %1, %m[%i, %i] : vector<2x5xi32>, memref<4x6xi32>
  return
}

// CHECK-LABEL: @masked_contract(
// CHECK: %[[FIRST:.*]] = vector.mask {{.*}} vector<2x2xi32>, vector<2xi32> into vector<2xi32>
// CHECK: vector.mask {{.*}}, %[[FIRST]] : vector<2x2xi32>, vector<2xi32> into vector<2xi32>
func.func @masked_contract(%a: vector<2x4xi32>, %b: vector<4xi32>, %c: vector<2xi32>, %n: index) -> vector<2xi32> {
  %on = vector.create_mask %n, %n : vector<2x4xi1>
  %0 = vector.mask %on {
    vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x4xi32>, vector<4xi32> into vector<2xi32>
  } : vector<2x4xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}

// CHECK-LABEL: @transpose_and_reductions(
// CHECK-COUNT-2: vector.transpose {{.*}} : vector<2x2xi8> to vector<2x2xi8>
// CHECK-COUNT-2: vector.multi_reduction
// CHECK: %[[FIRST:.*]] = vector.reduction <add>, %{{[0-9]+}} : vector<2xi8>
// CHECK: vector.reduction <add>, %{{.*}}, %[[FIRST]]
func.func @transpose_and_reductions(%x: vector<2x4xi8>, %acc: vector<4xi8>) -> i8 {
  %0 = vector.transpose %x, [1, 0] : vector<2x4xi8> to vector<4x2xi8>
  %1 = vector.multi_reduction <xor>, %0, %acc [1] : vector<4x2xi8> to vector<4xi8>
  %2 = vector.reduction <add>, %1 : vector<4xi8> into i8
  return %2 : i8
}

// Of two lanes with one address the later stays, so lanes keep their order.
// CHECK-LABEL: @scatter(
// CHECK-COUNT-4: vector.scatter {{.*}} vector<1x2xi1>, vector<1x2xi8>
func.func @scatter(%m: memref<4xi8>, %at: vector<2x4xi2>, %on: vector<2x4xi1>, %x: vector<2x4xi8>) {
  %c2 = arith.constant 2 : index
  vector.scatter %m[%c2][%at], %on, %x : memref<4xi8>, vector<2x4xi2>, vector<2x4xi1>, vector<2x4xi8>
  return
}

// CHECK-LABEL: @scalable_rows_stay_whole(
// CHECK-COUNT-2: arith.addi {{.*}} : vector<2x[4]xi8>
func.func @scalable_rows_stay_whole(%x: vector<4x[4]xi8>) -> vector<4x[4]xi8> {
  %0 = arith.addi %x, %x : vector<4x[4]xi8>
  return %0 : vector<4x[4]xi8>
}

func.func @too_many_tiles(%x: vector<8200x2xi8>) -> vector<8200x2xi8> {
  %0 = arith.addi %x, %x : vector<8200x2xi8>
  return %0 : vector<8200x2xi8>
}
