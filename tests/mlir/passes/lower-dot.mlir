// RUN: vec-opt %s --lower-dot=target=avx512 | FileCheck %s
// RUN: vec-opt %s --lower-dot=target=avx2 | FileCheck %s --check-prefix=AVX2
// RUN: vec-opt %s --lower-dot=target=sse | FileCheck %s --check-prefix=SSE
// RUN: vec-opt %s --lower-dot="target=avx2 tile-rows=2 tile-vectors=3 lanes=4" | FileCheck %s --check-prefix=OPTIONS

// The tile is as large as the registers allow, and the fill becomes the start of its sums.
// CHECK-LABEL: func @tile
// CHECK-NOT: linalg
// CHECK: %{{.*}}:24 = scf.for
// CHECK: vector.fma {{.*}} : vector<16xf32>
// CHECK-NOT: linalg
// AVX2-LABEL: func @tile
// AVX2: %{{.*}}:12 = scf.for
// AVX2: vector.fma {{.*}} : vector<8xf32>
// SSE-LABEL: func @tile
// SSE: %{{.*}}:12 = scf.for
// SSE: arith.mulf {{.*}} : vector<4xf32>
// SSE-NOT: vector.fma
// OPTIONS-LABEL: func @tile
// OPTIONS: %{{.*}}:6 = scf.for
// OPTIONS: vector.fma {{.*}} : vector<4xf32>
func.func @tile(%a: memref<6x12xf32>, %b: memref<12x64xf32>) -> memref<6x64xf32> {
  %c = memref.alloc() : memref<6x64xf32>
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<6x64xf32>)
  linalg.matmul ins(%a, %b : memref<6x12xf32>, memref<12x64xf32>) outs(%c : memref<6x64xf32>)
  return %c : memref<6x64xf32>
}

// CHECK-LABEL: func @fill_that_is_read
// CHECK: linalg.fill
// CHECK-NEXT: memref.load
// CHECK-NOT: linalg.matmul
func.func @fill_that_is_read(%a: memref<4x4xf32>, %c: memref<4x4xf32>, %x: f32, %i: index) -> f32 {
  linalg.fill ins(%x : f32) outs(%c : memref<4x4xf32>)
  %seen = memref.load %a[%i, %i] : memref<4x4xf32>
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return %seen : f32
}

// CHECK-LABEL: func @arguments_may_overlap
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: %[[A:.*]] = scf.if %[[OVERLAP:.*]] -> (memref<4x4xf32>)
// CHECK: memref.copy
// CHECK: vector.fma
// CHECK: scf.if %[[OVERLAP]]
// CHECK-NEXT: memref.dealloc %[[A]]
func.func @arguments_may_overlap(%a: memref<4x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

// CHECK-LABEL: func @row_major_matrix_vector
// CHECK-NOT: scf.if
// CHECK: vector.fma
// CHECK: vector.shuffle
// CHECK: vector.store
func.func @row_major_matrix_vector(%a: memref<8x32xf32>, %x: memref<32xf32>, %bias: memref<8xf32>) -> memref<8xf32> {
  %y = memref.alloc() : memref<8xf32>
  linalg.copy ins(%bias : memref<8xf32>) outs(%y : memref<8xf32>)
  linalg.matvec ins(%a, %x : memref<8x32xf32>, memref<32xf32>) outs(%y : memref<8xf32>)
  return %y : memref<8xf32>
}

// CHECK-LABEL: func @column_major_matrix_vector
// CHECK: memref.transpose
// CHECK: vector.broadcast
// CHECK-NEXT: vector.fma
// CHECK-NOT: vector.shuffle
// CHECK: return
func.func @column_major_matrix_vector(
    %a: memref<32x8xf32, strided<[1, 32]>>, %x: memref<8xf32>, %y: memref<32xf32>) {
  linalg.matvec ins(%a, %x : memref<32x8xf32, strided<[1, 32]>>, memref<8xf32>) outs(%y : memref<32xf32>)
  return
}

// CHECK-LABEL: func @odd_strides
// CHECK-NOT: vector.
// CHECK: arith.muli {{.*}} : i32
// CHECK-NEXT: arith.addi {{.*}} : i32
// CHECK-NOT: vector.
// CHECK: return
func.func @odd_strides(%x: memref<9xi32, strided<[3]>>, %sum: memref<i32>) {
  linalg.dot ins(%x, %x : memref<9xi32, strided<[3]>>, memref<9xi32, strided<[3]>>) outs(%sum : memref<i32>)
  return
}

// CHECK-LABEL: func @booleans
// CHECK: arith.andi %{{.*}} : i1
// CHECK-NEXT: arith.ori %{{.*}} : i1
func.func @booleans(%a: memref<3x3xi1>) {
  linalg.matmul ins(%a, %a : memref<3x3xi1>, memref<3x3xi1>) outs(%a : memref<3x3xi1>)
  return
}

// CHECK-LABEL: func @tensors_stay
// CHECK-NEXT: linalg.matmul
func.func @tensors_stay(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %c = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %c : tensor<4x4xf32>
}

#sum = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"]
}
#largest = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"],
  kind = #vector.kind<maxsi>
}

// CHECK-LABEL: func @large_contract
// CHECK-NOT: vector.transfer
// CHECK-NOT: vector.contract
// CHECK: return
func.func @large_contract(%a: memref<64x64xi32>, %x: memref<64xi32>, %y: memref<64xi32>, %pad: i32) {
  %i = arith.constant 0 : index
  %0 = vector.transfer_read %a[%i, %i], %pad : memref<64x64xi32>, vector<64x64xi32>
  %1 = vector.transfer_read %x[%i], %pad : memref<64xi32>, vector<64xi32>
  %2 = vector.transfer_read %y[%i], %pad : memref<64xi32>, vector<64xi32>
  %3 = vector.contract #sum %0, %1, %2 : vector<64x64xi32>, vector<64xi32> into vector<64xi32>
  vector.transfer_write %3, %y[%i] : vector<64xi32>, memref<64xi32>
  return
}

// CHECK-LABEL: func @contracts_that_stay
// CHECK: vector.contract {{.*}} into vector<4xi32>
// CHECK: vector.contract {{.*}}maxsi
func.func @contracts_that_stay(%a: memref<64x64xi32>, %x: memref<64xi32>, %y: memref<64xi32>, %pad: i32) {
  %i = arith.constant 0 : index
  %0 = vector.transfer_read %a[%i, %i], %pad : memref<64x64xi32>, vector<4x4xi32>
  %1 = vector.transfer_read %x[%i], %pad : memref<64xi32>, vector<4xi32>
  %small = vector.contract #sum %0, %1, %1 : vector<4x4xi32>, vector<4xi32> into vector<4xi32>
  vector.transfer_write %small, %y[%i] : vector<4xi32>, memref<64xi32>
  %2 = vector.transfer_read %a[%i, %i], %pad : memref<64x64xi32>, vector<64x64xi32>
  %3 = vector.transfer_read %x[%i], %pad : memref<64xi32>, vector<64xi32>
  %no_sum = vector.contract #largest %2, %3, %3 : vector<64x64xi32>, vector<64xi32> into vector<64xi32>
  vector.transfer_write %no_sum, %y[%i] : vector<64xi32>, memref<64xi32>
  return
}
