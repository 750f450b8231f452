// RUN: vec-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt --mlir-print-local-scope | FileCheck %s
//
// Each op prints as in MLIR 22, and survives the generic form.

// CHECK-LABEL: @loops(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %cst = arith.constant -4.200000e+01 : f32
// CHECK-NEXT: affine.parallel (%arg3, %arg4) = (0, 0) to (%arg0, 32) step (1, 8) {
// CHECK-NEXT:   %4 = affine.vector_load %arg1[%arg3 + 3, %arg4 floordiv 2 + symbol(%arg0)] : memref<?x?xf32>, vector<8xf32>
// CHECK-NEXT:   affine.vector_store %4, %arg1[%arg3, %arg4 * 4] : memref<?x?xf32>, vector<8xf32>
// CHECK-NEXT:   affine.prefetch %arg1[%arg3, %arg4 + 5], read, locality<3>, data : memref<?x?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: affine.for %arg3 = affine_map<(d0) -> (d0)>(%c0) to affine_map<(d0) -> (d0 ceildiv 32)>(%arg0) {
// CHECK-NEXT:   affine.for %arg4 = max affine_map<(d0) -> (d0, 0)>(%arg3) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%arg3)[%arg0] step 2 {
// CHECK-NEXT:     %4 = affine.load %arg1[%arg3, %arg3] : memref<?x?xf32>
// CHECK-NEXT:   } {tag}
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.forall (%arg3, %arg4) in (%arg0, 2) shared_outs(%arg5 = %arg2) -> (tensor<?x8xf32>) {
// CHECK-NEXT:   %extracted_slice = tensor.extract_slice %arg5[%arg3, 0] [1, 8] [1, 1] : tensor<?x8xf32> to tensor<8xf32>
// CHECK-NEXT:   %4 = vector.transfer_read %extracted_slice[%c0], %cst {in_bounds = [true]} : tensor<8xf32>, vector<8xf32>
// CHECK-NEXT:   scf.forall.in_parallel {
// CHECK-NEXT:     tensor.parallel_insert_slice %extracted_slice into %arg5[%arg3, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<?x8xf32>
// CHECK-NEXT:   }
// CHECK-NEXT: } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
// CHECK-NEXT: scf.forall (%arg3) = (0) to (%arg0) step (4) {
// CHECK-NEXT: } {mapping = [#gpu.block<x>]}
// CHECK-NEXT: scf.parallel (%arg3) = (%c0) to (%arg0) step (%c1) {
// CHECK-NEXT:   scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.parallel (%arg3) = (%c0) to (%arg0) step (%c1) init (%cst) -> f32 {
// CHECK-NEXT:   scf.reduce(%cst : f32) {
// CHECK-NEXT:   ^bb0(%arg4: f32, %arg5: f32):
// CHECK-NEXT:     scf.reduce.return %arg4 : f32
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: %2:3 = affine.delinearize_index %arg0 into (4, %arg0) : index, index, index
// CHECK-NEXT: %3 = affine.linearize_index disjoint [%2#0, %2#1] by (2, 4) : index
// CHECK-NEXT: return
func.func @loops(%n: index, %A: memref<?x?xf32>, %t: tensor<?x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = arith.constant -42.0: f32
  affine.parallel (%i, %j) = (0, 0) to (%n, 32) step (1, 8) {
    %v = affine.vector_load %A[%i + 3, %j floordiv 2 + symbol(%n)] : memref<?x?xf32>, vector<8xf32>
    affine.vector_store %v, %A[%i, %j * 4] : memref<?x?xf32>, vector<8xf32>
    affine.prefetch %A[%i, %j + 5], read, locality<3>, data : memref<?x?xf32>
  }
  affine.for %i = affine_map<(d0) -> (d0)>(%c0) to affine_map<(d0) -> (d0 ceildiv 32)>(%n) {
   affine.for %j = max affine_map<(d0) -> (d0, 0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%i)[%n] step 2 {
    %x = affine.load %A[%i, %i] : memref<?x?xf32>
   } {tag}
  }
  %r = scf.forall (%i, %j) in (%n, 2) shared_outs(%o = %t) -> (tensor<?x8xf32>) {
    %s = tensor.extract_slice %o[%i, 0] [1, 8] [1, 1] : tensor<?x8xf32> to tensor<8xf32>
    %v = vector.transfer_read %s[%c0], %p {in_bounds = [true]} : tensor<8xf32>, vector<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<?x8xf32>
    }
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%i) = (0) to (%n) step (4) { } {mapping = [#gpu.block<x>]}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) { scf.reduce }
  %q = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%p) -> f32 { scf.reduce(%p : f32) { ^bb0(%x: f32, %y: f32): scf.reduce.return %x : f32 } }
  %d:3 = affine.delinearize_index %n into (4, %n) : index, index, index
  %l = affine.linearize_index disjoint [%d#0, %d#1] by (2, 4) : index
  return
}

// CHECK-LABEL: @branches(
// CHECK-NEXT: %0 = scf.while (%arg3 = %arg0) : (index) -> index {
// CHECK-NEXT:   scf.condition(%arg2) %arg3 : index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT:   scf.yield %arg3 : index
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.execute_region -> f32 {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %2 = scf.index_switch %arg0 -> f32
// CHECK-NEXT: case 1 {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: scf.if %arg2 {
// CHECK-NEXT: } else {
// CHECK-NEXT: }
// CHECK-NEXT: affine.if affine_set<(d0)[s0] : (d0 * -32 + s0 >= 0, d0 == 0)>(%arg0)[%arg0] {
// CHECK-NEXT:   vector.print %arg1 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @branches(%i: index, %f: f32, %c: i1) {
  %30 = scf.while (%x = %i) : (index) -> index { scf.condition(%c) %x : index } do { ^bb0(%y: index): scf.yield %y : index }
  %31 = scf.execute_region -> f32 { scf.yield %f : f32 }
  %32 = scf.index_switch %i -> f32 case 1 { scf.yield %f : f32 } default { scf.yield %f : f32 }
  scf.if %c { scf.yield } else { }
  affine.if affine_set<(d0)[s0] : (s0 - d0 * 32 >= 0, d0 == 0)>(%i)[%i] { vector.print %f : f32 } else { }
  return
}

// CHECK-LABEL: @blocks(
// CHECK-NEXT: cf.assert %arg0, "two\0Alines"
// CHECK-NEXT: cf.cond_br %arg0 weights([1, 9]), ^bb1(%arg2 : vector<4xi4>), ^bb2
// CHECK-NEXT: ^bb1(%0: vector<4xi4>):
// CHECK-NEXT: cf.switch %arg1 : i32, [
// CHECK-NEXT:   default: ^bb2,
// CHECK-NEXT:   4294967295: ^bb1(%0 : vector<4xi4>)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %f = constant @blocks : (i1, i32, vector<4xi4>) -> vector<4xi4>
// CHECK-NEXT: %1 = call_indirect %f(%arg0, %arg1, %arg2) : (i1, i32, vector<4xi4>) -> vector<4xi4>
// CHECK-NEXT: return %1 : vector<4xi4>
func.func @blocks(%c: i1, %flag: i32, %v: vector<4xi4>) -> (vector<4xi4> {my.result}) {
  cf.assert %c, "two\nlines"
  cf.cond_br %c weights([1, 9]), ^loop(%v : vector<4xi4>), ^exit
^loop(%x: vector<4xi4>):
  cf.switch %flag : i32, [default: ^exit, -1: ^loop(%x : vector<4xi4>)]
^exit:
  %self = constant @blocks : (i1, i32, vector<4xi4>) -> vector<4xi4>
  %r = call_indirect %self(%c, %flag, %v) : (i1, i32, vector<4xi4>) -> vector<4xi4>
  return %r : vector<4xi4>
}
