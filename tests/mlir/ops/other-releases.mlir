// Spellings from before and after MLIR 22 are read, and printed as MLIR 22's.
// RUN: vec-opt %s | FileCheck %s
// RUN: vec-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: @from_2023
// CHECK-NEXT: vector.extract %arg0[1] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT: vector.broadcast %arg1 : f32 to vector<4xf32>
// CHECK-NEXT: %2 = arith.index_cast %arg2 : i32 to index
// CHECK-NEXT: vector.extract %1[%2] : f32 from vector<4xf32>
// CHECK-NEXT: vector.insert %3, %0 [%arg3] : f32 into vector<4xf32>
// CHECK-NEXT: vector.extract %arg4[] : f32 from vector<f32>
// CHECK-NEXT: vector.transpose %arg0, [1, 0]
// CHECK-NEXT: vector.extract %arg0[0, 3] : f32
// CHECK-NEXT: vector.shuffle %0, %1 [7, 0]
// CHECK-NEXT: vector.constant_mask [2]
func.func @from_2023(%m: vector<2x4xf32>, %s: f32, %i: i32, %j: index, %z: vector<f32>) {
  %row = vector.extract %m[1] : vector<2x4xf32>
  %splat = vector.splat %s : vector<4xf32>
  %lane = vector.extractelement %splat[%i : i32] : vector<4xf32>
  %put = vector.insertelement %lane, %row[%j : index] : vector<4xf32>
  %only = vector.extractelement %z[] : vector<f32>
  %t = "vector.transpose"(%m) {transp = [1, 0]} : (vector<2x4xf32>) -> vector<4x2xf32>
  %e = "vector.extract"(%m) {position = [0, 3]} : (vector<2x4xf32>) -> f32
  %mix = "vector.shuffle"(%row, %splat) {mask = [7, 0]} : (vector<4xf32>, vector<4xf32>) -> vector<2xf32>
  %mask = "vector.constant_mask"() {mask_dim_sizes = [2]} : () -> vector<4xi1>
  return
}

// CHECK-LABEL: @from_llvm_24
// CHECK-NEXT: vector.extract_strided_slice %arg0 {offsets = [1], sizes = [2], strides = [1]} :
// CHECK-NEXT: vector.insert_strided_slice %0, %arg0 {note, offsets = [2], strides = [1]} :
// CHECK-NEXT: vector.load %arg1[%arg2] {alignment = 16 : i64, nontemporal = true} :
// CHECK-NEXT: vector.store %2, %arg1[%arg2] {alignment = 4 : i64} :
// CHECK-NEXT: vector.scan <add>, %arg0, %arg3 {inclusive = true, reduction_dim = 0 : i64} :
func.func @from_llvm_24(%v: vector<4xf32>, %m: memref<?xf32>, %i: index, %z: vector<f32>) {
  %0 = vector.extract_strided_slice %v offsets = [1], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
  %1 = vector.insert_strided_slice %0, %v offsets = [2], strides = [1] {note} : vector<2xf32> into vector<4xf32>
  %2 = vector.load %m[%i] alignment = 16 nontemporal = true : memref<?xf32>, vector<4xf32>
  vector.store %2, %m[%i] alignment = 4 : memref<?xf32>, vector<4xf32>
  %3:2 = vector.scan <add>, %v, %z reduction_dim = 0, inclusive = true : vector<4xf32>, vector<f32>
  return
}

// CHECK-LABEL: @invariant_load
// CHECK-NEXT: memref.load %arg0[]
// CHECK-NOT: invariant
func.func @invariant_load(%m: memref<f32>) -> f32 {
  %r = "memref.load"(%m) <{invariant = false, nontemporal = false}> : (memref<f32>) -> f32
  return %r : f32
}

// CHECK-LABEL: @newer_hints
// CHECK-NEXT: memref.load %arg0[] {invariant = true} :
// CHECK-NEXT: memref.load %arg0[] {invariant = true} :
// CHECK-NEXT: affine.load %arg0[] {alignment = 16 : i64} :
func.func @newer_hints(%m: memref<f32>) {
  %0 = "memref.load"(%m) <{invariant = true}> : (memref<f32>) -> f32
  %1 = memref.load %m[] invariant(true) : memref<f32>
  %2 = "affine.load"(%m) <{alignment = 16 : i64, map = affine_map<() -> ()>}> : (memref<f32>) -> f32
  return
}

// MLIR 22 would drop the flags if they stood among the properties.
// GENERIC: "vector.multi_reduction"{{.*}}> {fastmath = #arith.fastmath<nnan>} :
func.func @newer_flags(%v: vector<4xf32>, %x: f32) {
  %0 = "vector.multi_reduction"(%v, %x)
    <{fastmath = #arith.fastmath<nnan>, kind = #vector.kind<add>, reduction_dims = array<i64: 0>}>
    : (vector<4xf32>, f32) -> f32
  return
}
