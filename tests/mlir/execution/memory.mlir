// RUN: vec-run %s | FileCheck %s --match-full-lines

memref.global "private" @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @show(%m: memref<3x4xi32>) {
  %whole = vector.type_cast %m : memref<3x4xi32> to memref<vector<3x4xi32>>
  %all = memref.load %whole[] : memref<vector<3x4xi32>>
  vector.print %all : vector<3x4xi32>
  return
}

func.func @loads(%m: memref<3x4xi32>, %c0: index, %c1: index, %c2: index, %mask: vector<4xi1>) {
  %else = arith.constant dense<-1> : vector<4xi32>
  %into_next_row = vector.load %m[%c0, %c2] : memref<3x4xi32>, vector<4xi32>
  vector.print %into_next_row : vector<4xi32>
  %off_past_the_end = vector.maskedload %m[%c2, %c1], %mask, %else : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %off_past_the_end : vector<4xi32>
  %expanded = vector.expandload %m[%c2, %c2], %mask, %else : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %expanded : vector<4xi32>
  %offsets = arith.constant dense<[-2, 99, 4, 99]> : vector<4xi8>
  %gathered = vector.gather %m[%c1, %c1][%offsets], %mask, %else : memref<3x4xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  return
}

func.func @reads(%m: memref<3x4xi32>, %c0: index, %c1: index, %c2: index, %mask: vector<4xi1>) {
  %pad = arith.constant -7 : i32
  %corner = vector.transfer_read %m[%c2, %c2], %pad : memref<3x4xi32>, vector<2x3xi32>
  vector.print %corner : vector<2x3xi32>
  %rows = arith.constant dense<[[true, true, false], [false, true, true]]> : vector<2x3xi1>
  %turned = vector.transfer_read %m[%c1, %c2], %pad, %rows {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %spread = vector.transfer_read %m[%c0, %c1], %pad, %mask {permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<4x2xi32>
  vector.print %spread : vector<4x2xi32>
  %masked = vector.mask %mask { vector.transfer_read %m[%c1, %c1], %pad : memref<3x4xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  vector.print %masked : vector<4xi32>
  return
}

func.func @stores(%grid: memref<3x4xi32>, %c0: index, %c1: index, %c2: index, %mask: vector<4xi1>) {
  %m = memref.alloc() {alignment = 64} : memref<3x4xi32>
  memref.copy %grid, %m : memref<3x4xi32> to memref<3x4xi32>
  %v = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  vector.maskedstore %m[%c0, %c0], %mask, %v : memref<3x4xi32>, vector<4xi1>, vector<4xi32>
  vector.compressstore %m[%c1, %c1], %mask, %v : memref<3x4xi32>, vector<4xi1>, vector<4xi32>
  %same = arith.constant dense<3> : vector<4xindex>
  vector.scatter %m[%c2, %c0][%same], %mask, %v : memref<3x4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32>
  call @show(%m) : (memref<3x4xi32>) -> ()
  vector.store %v, %m[%c0, %c0] : memref<3x4xi32>, vector<4xi32>
  %tile = arith.constant dense<[[51, 52, 53], [54, 55, 56]]> : vector<2x3xi32>
  vector.transfer_write %tile, %m[%c1, %c2] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xi32>, memref<3x4xi32>
  call @show(%m) : (memref<3x4xi32>) -> ()
  memref.dealloc %m : memref<3x4xi32>
  return
}

func.func @views(%m: memref<3x4xi32>, %c0: index, %c1: index, %c2: index) {
  %pad = arith.constant -7 : i32
  %column = memref.subview %m[0, %c1] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  %down = vector.transfer_read %column[%c0], %pad : memref<3xi32, strided<[4], offset: ?>>, vector<4xi32>
  vector.print %down : vector<4xi32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %column : memref<3xi32, strided<[4], offset: ?>> -> memref<i32>, index, index, index
  %layout = vector.from_elements %offset, %size, %stride : vector<3xindex>
  vector.print %layout : vector<3xindex>
  %diagonal = memref.reinterpret_cast %base to offset: [%offset], sizes: [3], strides: [5] : memref<i32> to memref<3xi32, strided<[5], offset: ?>>
  %last = memref.load %diagonal[%c2] : memref<3xi32, strided<[5], offset: ?>>
  vector.print %last : i32
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %across = memref.load %turned[%c1, %c2] : memref<4x3xi32, strided<[1, 4]>>
  vector.print %across : i32
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %pairs = memref.expand_shape %flat [[0, 1]] output_shape [6, 2] : memref<12xi32> into memref<6x2xi32>
  %pair = affine.vector_load %pairs[%c1 * 2 + 1, 0] : memref<6x2xi32>, vector<2xi32>
  vector.print %pair : vector<2xi32>
  %bytes = memref.alloca() : memref<8xi8>
  %four = arith.constant 4 : index
  %words = memref.view %bytes[%four][] : memref<8xi8> to memref<1xi32>
  memref.store %pad, %words[%c0] : memref<1xi32>
  %old = memref.atomic_rmw addi %last, %words[%c0] : (i32, memref<1xi32>) -> i32
  vector.print %old : i32
  %spelled = vector.load %bytes[%four] : memref<8xi8>, vector<4xi8>
  vector.print %spelled : vector<4xi8>
  %small = memref.alloc() : memref<2xi32>
  vector.store %pair, %small[%c0] : memref<2xi32>, vector<2xi32>
  %large = memref.realloc %small(%four) : memref<2xi32> to memref<?xi32>
  %kept = memref.load %large[%c1] : memref<?xi32>
  %length = memref.dim %large, %c0 : memref<?xi32>
  vector.print %kept : i32
  vector.print %length : index
  return
}

func.func @main() {
  %m = memref.get_global @grid : memref<3x4xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  call @loads(%m, %c0, %c1, %c2, %mask) : (memref<3x4xi32>, index, index, index, vector<4xi1>) -> ()
  call @reads(%m, %c0, %c1, %c2, %mask) : (memref<3x4xi32>, index, index, index, vector<4xi1>) -> ()
  call @stores(%m, %c0, %c1, %c2, %mask) : (memref<3x4xi32>, index, index, index, vector<4xi1>) -> ()
  call @views(%m, %c0, %c1, %c2) : (memref<3x4xi32>, index, index, index) -> ()
  return
}

// What MLIR's runner prints:
// CHECK:      ( 2, 3, 10, 11 )
// CHECK-NEXT: ( 21, -1, 23, -1 )
// CHECK-NEXT: ( 22, -1, 23, -1 )
// CHECK-NEXT: ( 3, -1, 21, -1 )
// CHECK-NEXT: ( ( 22, 23, -7 ), ( -7, -7, -7 ) )
// CHECK-NEXT: ( ( 12, -7 ), ( 13, 23 ), ( -7, -7 ) )
// CHECK-NEXT: ( ( 1, 1 ), ( -7, -7 ), ( 21, 21 ), ( -7, -7 ) )
// CHECK-NEXT: ( 11, -7, 13, -7 )
// CHECK-NEXT: ( ( -1, 1, -3, 3 ), ( 10, -1, -3, 13 ), ( 20, 21, 22, -3 ) )
// CHECK-NEXT: ( ( -1, -2, -3, -4 ), ( 10, -1, 51, 54 ), ( 20, 21, 52, 55 ) )
// CHECK-NEXT: ( 1, 11, 21, -7 )
// CHECK-NEXT: ( 1, 3, 4 )
// CHECK-NEXT: 23
// CHECK-NEXT: 21
// CHECK-NEXT: ( 12, 13 )
// CHECK-NEXT: -7
// CHECK-NEXT: ( 16, 0, 0, 0 )
// CHECK-NEXT: 13
// CHECK-NEXT: 4
