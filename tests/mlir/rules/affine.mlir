// RUN: vec-opt %s --canonicalize --mlir-print-local-scope | FileCheck %s
//
// Affine maps, and the ops that apply them.

// CHECK-LABEL: @constants(
// CHECK-NEXT: %c-4 = arith.constant -4 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c-3 = arith.constant -3 : index
// CHECK-NEXT: %c5 = arith.constant 5 : index
// CHECK-NEXT: return %c-4, %c1, %c-3, %c5, %arg0 :
func.func @constants(%n: index) -> (index, index, index, index, index) {
  %c = arith.constant -7 : index
  %floor = affine.apply affine_map<(i) -> (i floordiv 2)>(%c)
  %mod = affine.apply affine_map<(i) -> (i mod 4)>(%c)
  %min = affine.min affine_map<(i) -> (i ceildiv 2, 5)>(%c)
  %max = affine.max affine_map<(i) -> (i, 5)>(%c)
  %same = affine.apply affine_map<(i, j) -> (j + i - i)>(%c, %n)
  return %floor, %mod, %min, %max, %same : index, index, index, index, index
}

// CHECK-LABEL: @division_by_zero(
// CHECK-NEXT: %0 = affine.apply affine_map<() -> (4 floordiv 0)>()
// CHECK-NEXT: return %0 : index
func.func @division_by_zero() -> index {
  %zero = arith.constant 0 : index
  %r = affine.apply affine_map<()[s] -> (4 floordiv s)>()[%zero]
  return %r : index
}

// CHECK-LABEL: @composition(
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0, s1] -> (s0 * 11 + s1 + 6)>()[%arg0, %arg1]
// CHECK-NEXT: %1 = affine.apply affine_map<()[s0] -> (s0 floordiv 2)>()[%arg0]
// CHECK-NEXT: %2 = affine.apply affine_map<()[s0, s1] -> (s0 * 4 + s1 * 2 - ((s0 * 2 + s1 + 1) floordiv 4) * 8 + 2)>()[%arg0, %arg1]
// CHECK-NEXT: %3 = affine.apply affine_map<()[s0, s1] -> ((s1 * 4 + 2) * s0)>()[%arg1, %arg0]
// CHECK-NEXT: return %0, %1, %2, %3 :
func.func @composition(%n: index, %k: index) -> (index, index, index, index) {
  %a = affine.apply affine_map<(i) -> (i * 4 + 2)>(%n)
  %sum = affine.apply affine_map<(i, j, k) -> (j + i * 3 - k)>(%a, %k, %n)
  %quotient = affine.apply affine_map<(i) -> (i floordiv 8)>(%a)
  %remainder = affine.apply affine_map<(i, j) -> ((i + j * 2) mod 8)>(%a, %k)
  %product = affine.apply affine_map<(i)[s] -> (i * s)>(%a)[%k]
  return %sum, %quotient, %remainder, %product : index, index, index, index
}

// CHECK-LABEL: @loop_counters_stay_dimensions(
// CHECK-NEXT: scf.for %arg2 = %arg1 to %arg0 step %arg1 {
// CHECK-NEXT:   %0 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 8)>(%arg2)[%arg0]
// CHECK-NEXT:   vector.print %0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @loop_counters_stay_dimensions(%n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    %left = affine.apply affine_map<(i, n) -> (n - i)>(%i, %n)
    %size = affine.min affine_map<(left) -> (8, left)>(%left)
    vector.print %size : index
  }
  return
}

// CHECK-LABEL: @extrema(
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%arg0]
// CHECK-NEXT: %1 = affine.min affine_map<()[s0] -> (16, s0)>()[%arg0]
// CHECK-NEXT: %2 = affine.min affine_map<()[s0, s1] -> (16, s1, s0 + 2)>()[%arg1, %arg0]
// CHECK-NEXT: %3 = affine.max affine_map<()[s0] -> (0, s0)>()[%1]
// CHECK-NEXT: return %0, %2, %3 :
func.func @extrema(%a: index, %b: index) -> (index, index, index) {
  %one = affine.max affine_map<()[s] -> (s + 1, s + 1)>()[%a]
  %inner = affine.min affine_map<()[s] -> (s, 16)>()[%a]
  %merged = affine.min affine_map<()[s, t] -> (s, t + 2)>()[%inner, %b]
  %mixed = affine.max affine_map<()[s] -> (0, s)>()[%inner]
  return %one, %merged, %mixed : index, index, index
}

// CHECK-LABEL: @constant_digits(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %c12 = arith.constant 12 : index
// CHECK-NEXT: %0 = affine.linearize_index [%c2, %arg0] by (3, 5) : index
// CHECK-NEXT: return %c-2, %c3, %c12, %arg0, %0 :
func.func @constant_digits(%n: index) -> (index, index, index, index, index) {
  %c = arith.constant -5 : index
  %c2 = arith.constant 2 : index
  %d:2 = affine.delinearize_index %c into (4) : index, index
  %l = affine.linearize_index [%c2, %c2] by (3, 5) : index
  %only = affine.delinearize_index %n into (4) : index
  %unknown = affine.linearize_index [%c2, %n] by (3, 5) : index
  return %d#0, %d#1, %l, %only, %unknown : index, index, index, index, index
}

// CHECK-LABEL: @digits_and_back(
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg0 into (8, 4) : index, index
// CHECK-NEXT: %1 = affine.linearize_index [%0#1, %0#0] by (8, 4) : index
// CHECK-NEXT: %2 = affine.linearize_index [%arg1, %arg2] by (8, 4) : index
// CHECK-NEXT: %3:2 = affine.delinearize_index %2 into (8, 4) : index, index
// CHECK-NEXT: return %arg0, %1, %arg2, %3#1 :
func.func @digits_and_back(%n: index, %i: index, %j: index) -> (index, index, index, index) {
  %d:2 = affine.delinearize_index %n into (8, 4) : index, index
  %same = affine.linearize_index [%d#0, %d#1] by (8, 4) : index
  %swapped = affine.linearize_index [%d#1, %d#0] by (8, 4) : index
  %disjoint = affine.linearize_index disjoint [%i, %j] by (8, 4) : index
  %e:2 = affine.delinearize_index %disjoint into (8, 4) : index, index
  %may_carry = affine.linearize_index [%i, %j] by (8, 4) : index
  %f:2 = affine.delinearize_index %may_carry into (8, 4) : index, index
  return %same, %swapped, %e#1, %f#1 : index, index, index, index
}

// CHECK-LABEL: @accesses_and_bounds(
// CHECK-NEXT: affine.for %arg2 = 2 to affine_map<()[s0] -> (s0 floordiv 4)>()[%arg1] {
// CHECK-NEXT:   %0 = affine.vector_load %arg0[%arg2 * 4 + 2] : memref<64xf32>, vector<2xf32>
// CHECK-NEXT:   %1 = vector.reduction <add>, %0 : vector<2xf32> into f32
// CHECK-NEXT:   affine.store %1, %arg0[%arg2] {tag} : memref<64xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @accesses_and_bounds(%m: memref<64xf32>, %n: index) {
  %c = memref.cast %m : memref<64xf32> to memref<?xf32>
  %c2 = arith.constant 2 : index
  %end = affine.apply affine_map<()[s] -> (s floordiv 4)>()[%n]
  affine.for %i = max affine_map<()[s] -> (s, 1)>()[%c2] to %end {
    %at = affine.apply affine_map<(i) -> (i * 4)>(%i)
    %v = affine.vector_load %m[%at + symbol(%c2)] : memref<64xf32>, vector<2xf32>
    %x = vector.reduction <add>, %v : vector<2xf32> into f32
    affine.store %x, %c[%i] {tag} : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @idle_loops(
// CHECK-NEXT: %0 = affine.for %arg3 = 0 to %arg2 iter_args(%arg4 = %arg0) -> (f32) {
// CHECK-NEXT:   affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %arg1, %0 :
func.func @idle_loops(%x: f32, %y: f32, %n: index) -> (f32, f32) {
  affine.for %i = 4 to 4 {
    vector.print %i : index
  }
  %runs = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  %may_run = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  return %runs, %may_run : f32, f32
}

// CHECK-LABEL: @conditions(
// CHECK-NEXT: vector.print %arg0 : index
// CHECK-NEXT: affine.if affine_set<()[s0] : (s0 * 2 - 3 >= 0)>()[%arg0] {
// CHECK-NEXT:   vector.print %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @conditions(%n: index) {
  %c2 = arith.constant 2 : index
  affine.if affine_set<(i) : (i - 2 == 0, i >= 0)>(%c2) {
    vector.print %n : index
  }
  affine.if affine_set<(i, j) : (j >= 0, i - 3 >= 0)>(%c2, %n) {
    vector.print %c2 : index
  }
  %twice = affine.apply affine_map<(i) -> (i * 2)>(%n)
  affine.if affine_set<(i) : (i - 3 >= 0)>(%twice) {
    vector.print %n : index
  }
  return
}
