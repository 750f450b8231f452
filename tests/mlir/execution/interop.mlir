// RUN: vec-run %s | FileCheck %s --match-full-lines
// RUN: vec-run %s --engine=jit | FileCheck %s --match-full-lines
// RUN: vec-opt %s --canonicalize | vec-run | FileCheck %s --match-full-lines
// RUN: vec-opt %s --mlir-print-op-generic | vec-run | FileCheck %s --match-full-lines

// What front ends put around vector code: the index dialect, C's printing, and data in resources.

llvm.func @printf(!llvm.ptr, ...) -> i32
func.func private @putchar(i32) -> i32
llvm.mlir.global internal constant @template("%+d and %6.2f\0A\00")
memref.global "private" constant @weights : memref<2xf32> = dense_resource<weights>

func.func @indices(%a: index, %b: index) {
  %add = index.add %a, %b
  vector.print %add : index
  %sub = index.sub %a, %b
  vector.print %sub : index
  %mul = index.mul %a, %b
  vector.print %mul : index
  %divs = index.divs %a, %b
  vector.print %divs : index
  %divu = index.divu %a, %b
  vector.print %divu : index
  %ceildivs = index.ceildivs %a, %b
  vector.print %ceildivs : index
  %ceildivu = index.ceildivu %a, %b
  vector.print %ceildivu : index
  %floordivs = index.floordivs %a, %b
  vector.print %floordivs : index
  %rems = index.rems %a, %b
  vector.print %rems : index
  %remu = index.remu %a, %b
  vector.print %remu : index
  %maxs = index.maxs %a, %b
  vector.print %maxs : index
  %maxu = index.maxu %a, %b
  vector.print %maxu : index
  %mins = index.mins %a, %b
  vector.print %mins : index
  %minu = index.minu %a, %b
  vector.print %minu : index
  %shl = index.shl %a, %b
  vector.print %shl : index
  %shrs = index.shrs %a, %b
  vector.print %shrs : index
  %shru = index.shru %a, %b
  vector.print %shru : index
  %and = index.and %a, %b
  vector.print %and : index
  %or = index.or %a, %b
  vector.print %or : index
  %xor = index.xor %a, %b
  vector.print %xor : index
  %signed = index.cmp slt(%a, %b)
  vector.print %signed : i1
  %unsigned = index.cmp ult(%a, %b)
  vector.print %unsigned : i1
  %byte = index.casts %a : index to i8
  %wide = index.castu %byte : i8 to index
  vector.print %wide : index
  %bits = index.sizeof
  vector.print %bits : index
  %yes = index.bool.constant true
  vector.print %yes : i1
  return
}

func.func @main() {
  %a = index.constant -7
  %b = index.constant 2
  call @indices(%a, %b) : (index, index) -> ()

  %template = llvm.mlir.addressof @template : !llvm.ptr
  %letter = arith.constant 86 : i32
  %third = arith.constant 0.333 : f64
  %same = call @putchar(%letter) : (i32) -> i32
  %length = llvm.call @printf(%template, %same, %third) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  vector.print %length : i32

  %zero = index.constant 0
  %weights = memref.get_global @weights : memref<2xf32>
  %loaded = vector.load %weights[%zero] : memref<2xf32>, vector<2xf32>
  vector.print %loaded : vector<2xf32>
  return
}

{-# dialect_resources: {builtin: {weights: "0x040000000000803F000020C0"}} #-}

// What MLIR's runner prints:
// CHECK: 18446744073709551611
// CHECK-NEXT: 18446744073709551607
// CHECK-NEXT: 18446744073709551602
// CHECK-NEXT: 18446744073709551613
// CHECK-NEXT: 9223372036854775804
// CHECK-NEXT: 18446744073709551613
// CHECK-NEXT: 9223372036854775805
// CHECK-NEXT: 18446744073709551612
// CHECK-NEXT: 18446744073709551615
// CHECK-NEXT: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 18446744073709551609
// CHECK-NEXT: 18446744073709551609
// CHECK-NEXT: 2
// CHECK-NEXT: 18446744073709551588
// CHECK-NEXT: 18446744073709551614
// CHECK-NEXT: 4611686018427387902
// CHECK-NEXT: 0
// CHECK-NEXT: 18446744073709551611
// CHECK-NEXT: 18446744073709551611
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: 249
// CHECK-NEXT: 64
// CHECK-NEXT: 1
// CHECK-NEXT: V+86 and   0.33
// CHECK-NEXT: 15
// CHECK-NEXT: ( 1, -2.5 )
