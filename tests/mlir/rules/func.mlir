// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Indirect calls and conversion casts.

func.func private @callee(i32) -> i32

// CHECK-LABEL: @indirect_calls(
// CHECK-NEXT: %0 = call @callee(%arg1) : (i32) -> i32
// CHECK-NEXT: %1 = call_indirect %arg0(%0) : (i32) -> i32
// CHECK-NEXT: return %1 : i32
func.func @indirect_calls(%unknown: (i32) -> i32, %x: i32) -> i32 {
  %known = func.constant @callee : (i32) -> i32
  %a = func.call_indirect %known(%x) : (i32) -> i32
  %b = func.call_indirect %unknown(%a) : (i32) -> i32
  return %b : i32
}

// CHECK-LABEL: @conversion_casts(
// CHECK-NEXT: %0:2 = builtin.unrealized_conversion_cast %arg0 : vector<2xi32> to i32, i32
// CHECK-NEXT: %1 = builtin.unrealized_conversion_cast %0#1, %0#0 : i32, i32 to vector<2xi32>
// CHECK-NEXT: return %arg0, %1 :
func.func @conversion_casts(%v: vector<2xi32>) -> (vector<2xi32>, vector<2xi32>) {
  %a:2 = builtin.unrealized_conversion_cast %v : vector<2xi32> to i32, i32
  %back = builtin.unrealized_conversion_cast %a#0, %a#1 : i32, i32 to vector<2xi32>
  %swapped = builtin.unrealized_conversion_cast %a#1, %a#0 : i32, i32 to vector<2xi32>
  return %back, %swapped : vector<2xi32>, vector<2xi32>
}
