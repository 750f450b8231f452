// RUN: vec-run %s | FileCheck %s --match-full-lines

func.func private @printF32(f32)
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
func.func private @printNewline()
func.func private @rtclock() -> f64
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dF64(memref<2xf64>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefVector4x4xf32(memref<1x1xvector<4x4xf32>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
llvm.func @printString(!llvm.ptr)
llvm.mlir.global internal constant @greeting("from a global\0A\00")

memref.global "private" constant @cube : memref<2x2x3xf32> =
  dense<[[[0.5, 1.0, 2.0], [3.0, 4.0, 5.0]], [[6.0, 7.0, 8.0], [9.0, 1.0e10, 1.0e-7]]]>
memref.global "private" @column : memref<3x1xi32> = dense<[[-1], [2], [3]]>
memref.global "private" @single : memref<index> = dense<-1>
memref.global "private" @halves : memref<2xf16> = dense<[0.1, 65504.0]>
memref.global "private" @letters : memref<2xi8> = dense<[104, 105]>
memref.global "private" @doubles : memref<2xf64> = dense<[0.1, 123456789.0]>

func.func @numbers() {
  %floats = arith.constant dense<[0.1, -0.0, 1234567.0, 1.0e-5, 0x7F800000, 0x7FC00000, 0xFFC00000]> : vector<7xf32>
  vector.print %floats : vector<7xf32>
  %halves = arith.constant dense<[0.1, 0xFC00]> : vector<2xf16>
  vector.print %halves : vector<2xf16>
  %brains = arith.constant dense<[0.1, 300.0]> : vector<2xbf16>
  vector.print %brains : vector<2xbf16>
  %flags = arith.constant dense<[[true, false], [false, true]]> : vector<2x2xi1>
  vector.print %flags : vector<2x2xi1>
  %nibbles = arith.constant dense<[7, 8, -1]> : vector<3xi4>
  vector.print %nibbles : vector<3xi4>
  %bytes = arith.constant dense<[127, 128, 255]> : vector<3xui8>
  vector.print %bytes : vector<3xui8>
  %index = arith.constant -1 : index
  vector.print %index : index
  %point = arith.constant dense<3> : vector<i32>
  vector.print %point : vector<i32>
  return
}

func.func @pieces() {
  %x = arith.constant 2.5 : f32
  %y = arith.constant 0.1 : f64
  %n = arith.constant -2 : i64
  vector.print str "text: "
  vector.print punctuation <open>
  vector.print %x : f32 punctuation <comma>
  vector.print %n : i64 punctuation <no_punctuation>
  vector.print punctuation <close>
  vector.print
  call @printOpen() : () -> ()
  call @printF32(%x) : (f32) -> ()
  call @printComma() : () -> ()
  call @printF64(%y) : (f64) -> ()
  call @printComma() : () -> ()
  call @printI64(%n) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%n) : (i64) -> ()
  call @printClose() : () -> ()
  call @printNewline() : () -> ()
  %string = llvm.mlir.addressof @greeting : !llvm.ptr
  llvm.call @printString(%string) : (!llvm.ptr) -> ()
  %start = call @rtclock() : () -> f64
  %end = call @rtclock() : () -> f64
  %forward = arith.cmpf oge, %end, %start : f64
  vector.print %forward : i1
  return
}

func.func @memrefs() {
  %cube = memref.get_global @cube : memref<2x2x3xf32>
  %any_cube = memref.cast %cube : memref<2x2x3xf32> to memref<*xf32>
  call @printMemrefF32(%any_cube) : (memref<*xf32>) -> ()
  %part = memref.subview %cube[1, 0, 0] [1, 2, 2] [1, 1, 2] : memref<2x2x3xf32> to memref<2x2xf32, strided<[3, 2], offset: 6>>
  %any_part = memref.cast %part : memref<2x2xf32, strided<[3, 2], offset: 6>> to memref<*xf32>
  call @printMemrefF32(%any_part) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%any_part) : (memref<*xf32>) -> ()
  %errors = call @verifyMemRefF32(%any_cube, %any_cube) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %errors : i64
  %column = memref.get_global @column : memref<3x1xi32>
  %any_column = memref.cast %column : memref<3x1xi32> to memref<*xi32>
  call @printMemrefI32(%any_column) : (memref<*xi32>) -> ()
  %single = memref.get_global @single : memref<index>
  %any_single = memref.cast %single : memref<index> to memref<*xindex>
  call @printMemrefInd(%any_single) : (memref<*xindex>) -> ()
  %halves = memref.get_global @halves : memref<2xf16>
  %any_halves = memref.cast %halves : memref<2xf16> to memref<*xf16>
  call @printMemrefF16(%any_halves) : (memref<*xf16>) -> ()
  %letters = memref.get_global @letters : memref<2xi8>
  %any_letters = memref.cast %letters : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%any_letters) : (memref<*xi8>) -> ()
  %doubles = memref.get_global @doubles : memref<2xf64>
  call @printMemref1dF64(%doubles) : (memref<2xf64>) -> ()
  %tiles = memref.alloca() : memref<1x1xvector<4x4xf32>>
  %tile = arith.constant dense<1.5> : vector<4x4xf32>
  %c0 = arith.constant 0 : index
  memref.store %tile, %tiles[%c0, %c0] : memref<1x1xvector<4x4xf32>>
  call @printMemrefVector4x4xf32(%tiles) : (memref<1x1xvector<4x4xf32>>) -> ()
  return
}

func.func @main() {
  call @numbers() : () -> ()
  call @pieces() : () -> ()
  call @memrefs() : () -> ()
  return
}

// What MLIR's runner prints:
// CHECK:      ( 0.1, -0, 1.23457e+06, 1e-05, inf, nan, -nan )
// CHECK-NEXT: ( 0.0999756, -inf )
// CHECK-NEXT: ( 0.100098, 300 )
// CHECK-NEXT: ( ( 1, 0 ), ( 0, 1 ) )
// CHECK-NEXT: ( 7, -8, -1 )
// CHECK-NEXT: ( 127, 128, 255 )
// CHECK-NEXT: 18446744073709551615
// CHECK-NEXT: ( 3 )
// CHECK-NEXT: text: ( 2.5, -2 )
// CHECK-NEXT: ( 2.5, 0.1, -2, 18446744073709551614 )
// CHECK-NEXT: from a global
// CHECK-NEXT: 1
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 3 offset = 0 sizes = [2, 2, 3] strides = [6, 3, 1] data =
// CHECK-NEXT{LITERAL}: [[[0.5,    1,    2],
// CHECK-NEXT:   [3,    4,    5]],
// CHECK-NEXT{LITERAL}:  [[6,    7,    8],
// CHECK-NEXT:   [9,    1e+10,    1e-07]]]
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 6 sizes = [2, 2] strides = [3, 2] data =
// CHECK-NEXT{LITERAL}: [[6,   8],
// CHECK-NEXT:  [9,   1e-07]]
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 6 sizes = [2, 2] strides = [3, 2]
// CHECK-NEXT: 0
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [3, 1] strides = [1, 1] data =
// CHECK-NEXT{LITERAL}: [[-1],
// CHECK-NEXT:  [2],
// CHECK-NEXT:  [3]]
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 0 offset = 0 sizes = [] strides = [] data =
// CHECK-NEXT: [18446744073709551615]
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data =
// CHECK-NEXT: [0.0999756,  65504]
// CHECK-NEXT: Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data =
// CHECK-NEXT: [h,  i]
// CHECK-NEXT: Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data =
// CHECK-NEXT: [0.1,  1.23457e+08]
// CHECK-NEXT: Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [1, 1] strides = [1, 1] data =
// CHECK-NEXT{LITERAL}: [[((1.5, 1.5, 1.5, 1.5),   (1.5, 1.5, 1.5, 1.5),   (1.5, 1.5, 1.5, 1.5),  (1.5, 1.5, 1.5, 1.5))]]
