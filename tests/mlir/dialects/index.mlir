// RUN: vec-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @forms
// CHECK-NEXT: %idx-3 = index.constant {tag} -3
// CHECK-NEXT: %false = index.bool.constant false
// CHECK-NEXT: %0 = index.sizeof
// CHECK-NEXT: %1 = index.shru %arg0, %0 {tag}
// CHECK-NEXT: %2 = index.cmp uge(%1, %idx-3)
// CHECK-NEXT: %3 = index.castu %2 : i1 to index
func.func @forms(%n: index) {
  %a = index.constant {tag} -3
  %b = index.bool.constant false
  %c = index.sizeof
  %d = index.shru %n, %c {tag}
  %e = "index.cmp"(%d, %a) <{pred = #index<cmp_predicate uge>}> : (index, index) -> i1
  %f = index.castu %e : i1 to index
  return
}

// -----

func.func @no_index(%n: i8) {
  %0 = index.casts %n : i8 to i32 // expected-error {{are cast incompatible}}
  return
}

// -----

func.func @no_such_predicate(%n: index) {
  %0 = index.cmp olt(%n, %n) // expected-error {{expected one of}}
  return
}
