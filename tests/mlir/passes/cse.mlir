// RUN: vec-opt %s --cse --mlir-print-local-scope | FileCheck %s
//
// Equal ops are merged, unless memory, a mask or a region sets them apart.

func.func private @opaque()

// CHECK-LABEL: @equal_ops(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : vector<4xi32>
// CHECK-NEXT: %1 = vector.extract %arg2[] : f32 from vector<f32>
// CHECK-NEXT: return %0, %0, %1, %1 :
func.func @equal_ops(%a: vector<4xi32>, %b: vector<4xi32>, %z: vector<f32>) -> (vector<4xi32>, vector<4xi32>, f32, f32) {
  %0 = arith.addi %a, %b : vector<4xi32>
  %1 = arith.addi %b, %a : vector<4xi32>
  %2 = vector.extract %z[] : f32 from vector<f32>
  %3 = vector.extract %z[] : f32 from vector<f32>
  %unused = arith.muli %a, %b : vector<4xi32>
  return %0, %1, %2, %3 : vector<4xi32>, vector<4xi32>, f32, f32
}

// CHECK-LABEL: @ops_that_differ(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %1 = arith.subi %arg1, %arg0 : i32
// CHECK-NEXT: %2 = arith.subi %arg0, %arg1 overflow<nsw> : i32
// CHECK-NEXT: %3 = arith.subi %arg0, %arg1 {tag} : i32
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant -0.000000e+00 : f32
// CHECK-NEXT: return %0, %1, %2, %3, %cst, %cst_0 :
func.func @ops_that_differ(%a: i32, %b: i32) -> (i32, i32, i32, i32, f32, f32) {
  %0 = arith.subi %a, %b : i32
  %1 = arith.subi %b, %a : i32
  %2 = arith.subi %a, %b overflow<nsw> : i32
  %3 = arith.subi %a, %b {tag} : i32
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  return %0, %1, %2, %3, %zero, %minus : i32, i32, i32, i32, f32, f32
}

// CHECK-LABEL: @reads(
// CHECK-NEXT: %0 = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: scf.if %arg2 {
// CHECK-NEXT:   %3 = arith.negf %0 : f32
// CHECK-NEXT:   memref.store %3, %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: %1 = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: call @opaque() : () -> ()
// CHECK-NEXT: %2 = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: return %0, %0, %1, %2 :
func.func @reads(%m: memref<4xf32>, %i: index, %c: i1) -> (f32, f32, f32, f32) {
  %0 = memref.load %m[%i] : memref<4xf32>
  %again = memref.load %m[%i] : memref<4xf32>
  scf.if %c {
    %minus = arith.negf %0 : f32
    memref.store %minus, %m[%i] : memref<4xf32>
  }
  %after_store = memref.load %m[%i] : memref<4xf32>
  call @opaque() : () -> ()
  %after_call = memref.load %m[%i] : memref<4xf32>
  return %0, %again, %after_store, %after_call : f32, f32, f32, f32
}

// CHECK-LABEL: @read_in_a_loop(
// CHECK-NEXT: %0 = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: scf.for %arg3 = %arg1 to %arg2 step %arg2 {
// CHECK-NEXT:   %1 = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT:   %2 = arith.addf %1, %0 : f32
// CHECK-NEXT:   memref.store %2, %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @read_in_a_loop(%m: memref<4xf32>, %i: index, %n: index) {
  %before = memref.load %m[%i] : memref<4xf32>
  scf.for %k = %i to %n step %n {
    %x = memref.load %m[%i] : memref<4xf32>
    %sum = arith.addf %x, %before : f32
    memref.store %sum, %m[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @allocations(
// CHECK-NEXT: %alloc = memref.alloc() : memref<4xf32>
// CHECK-NEXT: %alloc_0 = memref.alloc() : memref<4xf32>
// CHECK-NEXT: return %alloc, %alloc_0 :
func.func @allocations() -> (memref<4xf32>, memref<4xf32>) {
  %0 = memref.alloc() : memref<4xf32>
  %1 = memref.alloc() : memref<4xf32>
  return %0, %1 : memref<4xf32>, memref<4xf32>
}

// CHECK-LABEL: @dominance(
// CHECK-NEXT: %0 = arith.negf %arg1 : f32
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %1 = arith.mulf %0, %0 : f32
// CHECK-NEXT: return %1 : f32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %2 = arith.mulf %0, %0 : f32
// CHECK-NEXT: return %2 : f32
func.func @dominance(%c: i1, %x: f32) -> f32 {
  %0 = arith.negf %x : f32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.negf %x : f32
  %2 = arith.mulf %1, %1 : f32
  return %2 : f32
^right:
  %3 = arith.mulf %0, %0 : f32
  return %3 : f32
}

// CHECK-LABEL: @masks(
// CHECK-NEXT: %0 = vector.reduction <add>, %arg0 : vector<4xf32> into f32
// CHECK-NEXT: %1 = vector.mask %arg1 { vector.reduction <add>, %arg0 : vector<4xf32> into f32 } : vector<4xi1> -> f32
// CHECK-NEXT: return %0, %1, %1 :
func.func @masks(%v: vector<4xf32>, %k: vector<4xi1>) -> (f32, f32, f32) {
  %all = vector.reduction <add>, %v : vector<4xf32> into f32
  %some = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %same = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %all, %some, %same : f32, f32, f32
}

// CHECK-LABEL: @regions(
// CHECK-NEXT: %0 = scf.if %arg0 -> (f32) {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT:   scf.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.if %arg0 -> (f32) {
// CHECK-NEXT:   scf.yield %arg2 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %0, %1 :
func.func @regions(%c: i1, %x: f32, %y: f32) -> (f32, f32, f32) {
  %0 = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
  %same = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
  %swapped = scf.if %c -> f32 { scf.yield %y : f32 } else { scf.yield %x : f32 }
  return %0, %same, %swapped : f32, f32, f32
}

#row = affine_map<(i) -> (i)>
#loop = {indexing_maps = [#row], iterator_types = ["parallel"]}
// CHECK-LABEL: @indices_of_nested_loops(
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg0 : memref<4xindex>) {
// CHECK-NEXT: ^bb0(%out: index):
// CHECK-NEXT:   %0 = linalg.index 0 : index
// CHECK-NEXT:   linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg1 : memref<4xindex>) {
// CHECK-NEXT:   ^bb0(%out_0: index):
// CHECK-NEXT:     %1 = linalg.index 0 : index
// CHECK-NEXT:     linalg.yield %1 : index
// CHECK-NEXT:   }
// CHECK-NEXT:   linalg.yield %0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @indices_of_nested_loops(%a: memref<4xindex>, %b: memref<4xindex>) {
  linalg.generic #loop outs(%a : memref<4xindex>) {
  ^bb0(%x: index):
    %i = linalg.index 0 : index
    linalg.generic #loop outs(%b : memref<4xindex>) {
    ^bb0(%y: index):
      %j = linalg.index 0 : index
      linalg.yield %j : index
    }
    linalg.yield %i : index
  }
  return
}
