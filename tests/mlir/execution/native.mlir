// RUN: vec-run %s --engine=jit | FileCheck %s
// RUN: vec-run %s | FileCheck %s

memref.global "private" constant @weights : memref<2x3xi32> = dense_resource<weights>
memref.global "private" @rows : memref<2xvector<3xi32>>
llvm.mlir.global internal constant @format("%s %d\0A\00")
llvm.mlir.global internal constant @word("answer\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() -> f64 {
  // CHECK: rank = 1 offset = 1 sizes = [2] strides = [3] data =
  // CHECK-NEXT: [2, 5]
  %weights = memref.get_global @weights : memref<2x3xi32>
  %column = memref.subview %weights[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  %any = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()

  // CHECK: [0.5, 0.5]
  %halves = arith.constant dense<0.5> : tensor<2xf32>
  %unranked = tensor.cast %halves : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()

  // CHECK-NEXT: ( 4, 5, 6 )
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = vector.load %weights[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  %rows = memref.get_global @rows : memref<2xvector<3xi32>>
  %whole = vector.type_cast %rows : memref<2xvector<3xi32>> to memref<vector<2x3xi32>>
  memref.store %all, %whole[] : memref<vector<2x3xi32>>
  %row = memref.load %rows[%c1] : memref<2xvector<3xi32>>
  vector.print %row : vector<3xi32>

  // CHECK-NEXT: answer 42
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %number = llvm.mlir.constant(42 : i32) : i32
  %count = llvm.call @printf(%format, %word, %number) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr, i32) -> i32

  // CHECK-NEXT: done
  // CHECK-NEXT: 1.5
  vector.print str "done\n"
  %result = arith.constant 1.5 : f64
  return %result : f64
}

{-# dialect_resources: { builtin: { weights: "0x04000000010000000200000003000000040000000500000006000000" } } #-}
