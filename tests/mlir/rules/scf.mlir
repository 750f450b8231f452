// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Conditionals and loops.

// CHECK-LABEL: @constant_conditions(
// CHECK-NEXT: %0 = arith.negf %arg0 : vector<4xf32>
// CHECK-NEXT: return %0 : vector<4xf32>
func.func @constant_conditions(%v: vector<4xf32>, %i: i32) -> vector<4xf32> {
  %true = arith.constant true
  %false = arith.constant false
  scf.if %false {
    vector.print %i : i32
  }
  %r = scf.if %true -> vector<4xf32> {
    %a = arith.negf %v : vector<4xf32>
    scf.yield %a : vector<4xf32>
  } else {
    scf.yield %v : vector<4xf32>
  }
  return %r : vector<4xf32>
}

// CHECK-LABEL: @switches(
// CHECK-NEXT: %0 = scf.index_switch %arg2 -> i32
// CHECK-NEXT: case 2 {
// CHECK-NEXT:   scf.yield %arg1 : i32
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT:   scf.yield %arg0 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %arg0, %0 :
func.func @switches(%x: i32, %y: i32, %n: index) -> (i32, i32) {
  %c2 = arith.constant 2 : index
  %a = scf.index_switch %c2 -> i32
  case 2 { scf.yield %x : i32 }
  default { scf.yield %y : i32 }
  %b:2 = scf.index_switch %n -> i32, i32
  case 2 { scf.yield %x, %y : i32, i32 }
  default { scf.yield %y, %x : i32, i32 }
  return %a, %b#1 : i32, i32
}

// CHECK-LABEL: @regions(
// CHECK-NEXT: %0 = scf.execute_region -> f32 no_inline {
// CHECK-NEXT:   %1 = arith.mulf %arg0, %arg0 : f32
// CHECK-NEXT:   scf.yield %1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : f32
func.func @regions(%x: f32) -> f32 {
  %a = scf.execute_region -> f32 {
    %n = arith.negf %x : f32
    scf.yield %n : f32
  }
  %b = scf.execute_region -> f32 no_inline {
    %n = arith.mulf %a, %a : f32
    scf.yield %n : f32
  }
  return %b : f32
}

// CHECK-LABEL: @results_of_if(
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2 : vector<4xf32>
// CHECK-NEXT: %1 = scf.if %arg0 -> (vector<4xf32>) {
// CHECK-NEXT:   %2 = arith.negf %arg1 : vector<4xf32>
// CHECK-NEXT:   scf.yield %2 : vector<4xf32>
// CHECK-NEXT: } else {
// CHECK-NEXT:   scf.yield %arg2 : vector<4xf32>
// CHECK-NEXT: } {tag}
// CHECK-NEXT: return %arg1, %0, %1 :
func.func @results_of_if(%c: i1, %v: vector<4xf32>, %w: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %r:4 = scf.if %c -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
    %n = arith.negf %v : vector<4xf32>
    scf.yield %v, %v, %n, %n : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
  } else {
    scf.yield %v, %w, %v, %w : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
  } {tag}
  return %r#0, %r#1, %r#3 : vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @condition_inside(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   vector.print %true : i1
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @condition_inside(%c: i1) {
  scf.if %c {
    scf.if %c {
      vector.print %c : i1
    }
  } else {
  }
  return
}

// CHECK-LABEL: @negated_conditions(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %0 = arith.xori %arg0, %true : i1
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   vector.print %arg2 : i32
// CHECK-NEXT: } else {
// CHECK-NEXT:   vector.print %arg1 : i32
// CHECK-NEXT: }
// CHECK-NEXT: vector.print %arg1 : i32
// CHECK-NEXT: scf.if %0 {
// CHECK-NEXT:   vector.print %arg2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @negated_conditions(%c: i1, %x: i32, %y: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    vector.print %x : i32
  } else {
    vector.print %y : i32
  }
  vector.print %x : i32
  scf.if %not {
    vector.print %y : i32
  }
  return
}

// CHECK-LABEL: @adjacent(
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   vector.print %arg2 : i32
// CHECK-NEXT:   vector.print %arg3 : i32
// CHECK-NEXT:   vector.print %arg2 : i32
// CHECK-NEXT: } else {
// CHECK-NEXT:   vector.print %arg2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT:   vector.print %arg3 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @adjacent(%c: i1, %d: i1, %x: i32, %y: i32) {
  scf.if %c {
    vector.print %x : i32
  }
  scf.if %c {
    vector.print %y : i32
  } else {
    vector.print %x : i32
  }
  scf.if %c {
    vector.print %x : i32
  }
  scf.if %d {
    vector.print %y : i32
  }
  return
}

// CHECK-LABEL: @short_loops(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %0 = vector.insert %c2, %arg0 [0] : index into vector<4xindex>
// CHECK-NEXT: return %arg0, %0 :
func.func @short_loops(%v: vector<4xindex>, %n: index) -> (vector<4xindex>, vector<4xindex>) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %never = scf.for %i = %n to %n step %c2 iter_args(%a = %v) -> vector<4xindex> {
    %b = vector.insert %i, %a[0] : index into vector<4xindex>
    scf.yield %b : vector<4xindex>
  }
  %once = scf.for %i = %c2 to %c5 step %c5 iter_args(%a = %v) -> vector<4xindex> {
    %b = vector.insert %i, %a[0] : index into vector<4xindex>
    scf.yield %b : vector<4xindex>
  }
  scf.parallel (%i, %j) = (%c2, %c5) to (%n, %c2) step (%c2, %c2) {
    vector.print %i : index
  }
  return %never, %once : vector<4xindex>, vector<4xindex>
}

// As unsigned numbers, 1 is less than -1; the second loop runs twice.
// CHECK-LABEL: @longer_loops(
// CHECK-NEXT: %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c5 = arith.constant 5 : index
// CHECK-NEXT: scf.for unsigned %arg1 = %c1_i8 to %c-1_i8 step %c1_i8  : i8 {
// CHECK-NEXT:   vector.print %arg1 : i8
// CHECK-NEXT: }
// CHECK-NEXT: scf.for %arg1 = %c2 to %c5 step %c2 {
// CHECK-NEXT:   vector.print %arg1 : index
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%arg1) = (%c2) to (%arg0) step (%c2) {
// CHECK-NEXT:   vector.print %arg1 : index
// CHECK-NEXT:   scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @longer_loops(%n: index) {
  %one = arith.constant 1 : i8
  %last = arith.constant -1 : i8
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  scf.for unsigned %i = %one to %last step %one : i8 {
    vector.print %i : i8
  }
  scf.for %i = %c2 to %c5 step %c2 {
    vector.print %i : index
  }
  scf.parallel (%i) = (%c2) to (%n) step (%c2) {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: @empty_loops(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = scf.for %arg3 = %c1 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (f32) {
// CHECK-NEXT:   scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %arg1, %0 :
func.func @empty_loops(%x: f32, %y: f32, %n: index) -> (f32, f32) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %runs = scf.for %i = %c1 to %c5 step %c1 iter_args(%a = %x) -> f32 {
    scf.yield %y : f32
  }
  %may_run = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> f32 {
    scf.yield %y : f32
  }
  return %runs, %may_run : f32, f32
}

// CHECK-LABEL: @carried_values(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = scf.for %arg3 = %c1 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (vector<4xf32>) {
// CHECK-NEXT:   %1 = arith.addf %arg4, %arg4 : vector<4xf32>
// CHECK-NEXT:   scf.yield %1 : vector<4xf32>
// CHECK-NEXT: } {tag}
// CHECK-NEXT: return %arg1, %0, %0 :
func.func @carried_values(%v: vector<4xf32>, %x: f32, %n: index) -> (f32, vector<4xf32>, vector<4xf32>) {
  %c1 = arith.constant 1 : index
  %r:4 = scf.for %i = %c1 to %n step %c1 iter_args(%same = %x, %a = %v, %unused = %x, %twin = %v) -> (f32, vector<4xf32>, f32, vector<4xf32>) {
    %sum = arith.addf %a, %twin : vector<4xf32>
    %minus = arith.negf %same : f32
    scf.yield %same, %sum, %minus, %sum : f32, vector<4xf32>, f32, vector<4xf32>
  } {tag}
  return %r#0, %r#1, %r#3 : f32, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @swapped_values(
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0:2 = scf.for %arg3 = %c1 to %arg2 step %c1 iter_args(%arg4 = %arg0, %arg5 = %arg1) -> (f32, f32) {
// CHECK-NEXT:   scf.yield %arg5, %arg4 : f32, f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0#0 : f32
func.func @swapped_values(%x: f32, %y: f32, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x, %b = %y) -> (f32, f32) {
    scf.yield %b, %a : f32, f32
  }
  return %r#0 : f32
}

// CHECK-LABEL: @whiles(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg0 : i32
// CHECK-NEXT: %1 = scf.while (%arg2 = %0) : (i32) -> i32 {
// CHECK-NEXT:   %2 = arith.cmpi eq, %arg2, %arg1 : i32
// CHECK-NEXT:   scf.condition(%2) %arg2 : i32
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg2: i32):
// CHECK-NEXT:   %2 = arith.addi %arg2, %arg0 : i32
// CHECK-NEXT:   scf.yield %2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : i32
func.func @whiles(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %once = scf.while (%a = %x) : (i32) -> i32 {
    %b = arith.muli %a, %a : i32
    scf.condition(%false) %b : i32
  } do {
  ^bb0(%a: i32):
    vector.print %a : i32
    scf.yield %a : i32
  }
  %r = scf.while (%a = %once) : (i32) -> i32 {
    %more = arith.cmpi eq, %a, %y : i32
    scf.condition(%more) %a : i32
  } do {
  ^bb0(%a: i32):
    %b = arith.addi %a, %x : i32
    scf.yield %b : i32
  }
  return %r : i32
}

// CHECK-LABEL: @adjacent_with_results(
// CHECK-NEXT: %0:2 = scf.if %arg0 -> (vector<4xf32>, vector<4xf32>) {
// CHECK-NEXT:   %1 = arith.negf %arg1 : vector<4xf32>
// CHECK-NEXT:   scf.yield %1, %1 : vector<4xf32>, vector<4xf32>
// CHECK-NEXT: } else {
// CHECK-NEXT:   %1 = arith.mulf %arg1, %arg1 : vector<4xf32>
// CHECK-NEXT:   scf.yield %arg1, %1 : vector<4xf32>, vector<4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return %0#0, %0#1 :
func.func @adjacent_with_results(%c: i1, %v: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %a = scf.if %c -> vector<4xf32> {
    %n = arith.negf %v : vector<4xf32>
    scf.yield %n : vector<4xf32>
  } else {
    scf.yield %v : vector<4xf32>
  }
  %b = scf.if %c -> vector<4xf32> {
    scf.yield %a : vector<4xf32>
  } else {
    %square = arith.mulf %a, %a : vector<4xf32>
    scf.yield %square : vector<4xf32>
  }
  return %a, %b : vector<4xf32>, vector<4xf32>
}
