// RUN: vec-run %s | FileCheck %s --match-full-lines

func.func @movement(%m: vector<2x3xi32>, %v: vector<3xi32>, %one: index) {
  %row = vector.extract %m[1] : vector<3xi32> from vector<2x3xi32>
  %lane = vector.extract %m[0, %one] : i32 from vector<2x3xi32>
  vector.print %lane : i32
  vector.print %row : vector<3xi32>
  %put = vector.insert %v, %m[0] : vector<3xi32> into vector<2x3xi32>
  %turned = vector.transpose %put, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %column = vector.shape_cast %v : vector<3xi32> to vector<3x1xi32>
  %wide = vector.broadcast %column : vector<3x1xi32> to vector<1x3x2xi32>
  vector.print %wide : vector<1x3x2xi32>
  %part = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi32> to vector<2x2xi32>
  %patched = vector.insert_strided_slice %part, %turned {offsets = [1, 0], strides = [1, 1]} : vector<2x2xi32> into vector<3x2xi32>
  vector.print %patched : vector<3x2xi32>
  %mixed = vector.shuffle %row, %v [5, 0, 3, 0] : vector<3xi32>, vector<3xi32>
  vector.print %mixed : vector<4xi32>
  %even, %odd = vector.deinterleave %mixed : vector<4xi32> -> vector<2xi32>
  %swapped = vector.interleave %odd, %even : vector<2xi32> -> vector<4xi32>
  %e:4 = vector.to_elements %swapped : vector<4xi32>
  %square = vector.from_elements %e#3, %e#2, %e#1, %e#0 : vector<2x2xi32>
  vector.print %square : vector<2x2xi32>
  %shorts = vector.bitcast %v : vector<3xi32> to vector<6xi16>
  vector.print %shorts : vector<6xi16>
  %nibbles = arith.trunci %mixed : vector<4xi32> to vector<4xi4>
  %bits = vector.bitcast %nibbles : vector<4xi4> to vector<16xi1>
  vector.print %bits : vector<16xi1>
  return
}

func.func @masks(%v: vector<3xi32>, %one: index) {
  %big = arith.constant 9 : index
  %made = vector.create_mask %one, %big : vector<2x3xi1>
  vector.print %made : vector<2x3xi1>
  %two = vector.constant_mask [2] : vector<3xi1>
  %low = vector.mask %two { vector.reduction <minsi>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %low : i32
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex>
  return
}

func.func @reductions(%m: vector<2x3xi32>, %v: vector<3xi32>, %f: vector<3xf32>) {
  %ten = arith.constant 10 : i32
  %sum = vector.reduction <add>, %v, %ten : vector<3xi32> into i32
  vector.print %sum : i32
  %unsigned = vector.reduction <maxui>, %v : vector<3xi32> into i32
  vector.print %unsigned : i32
  // In this order the 1 is lost.
  %ordered = vector.reduction <add>, %f : vector<3xf32> into f32
  vector.print %ordered : f32
  %columns = vector.multi_reduction <mul>, %m, %v [0] : vector<2x3xi32> to vector<3xi32>
  vector.print %columns : vector<3xi32>
  %start = arith.constant dense<[100, 200]> : vector<2xi32>
  %before:2 = vector.scan <add>, %m, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xi32>, vector<2xi32>
  vector.print %before#0 : vector<2x3xi32>
  vector.print %before#1 : vector<2xi32>
  %through:2 = vector.scan <add>, %m, %start {inclusive = true, reduction_dim = 1 : i64} : vector<2x3xi32>, vector<2xi32>
  vector.print %through#0 : vector<2x3xi32>
  %outer = vector.outerproduct %start, %v, %m {kind = #vector.kind<maxsi>} : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  %product = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } %m, %v, %start : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  vector.print %product : vector<2xi32>
  %fused = vector.fma %f, %f, %f : vector<3xf32>
  vector.print %fused : vector<3xf32>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %v = arith.constant dense<[7, -8, -90]> : vector<3xi32>
  %f = arith.constant dense<[1.0e8, 1.0, -1.0e8]> : vector<3xf32>
  %one = arith.constant 1 : index
  call @movement(%m, %v, %one) : (vector<2x3xi32>, vector<3xi32>, index) -> ()
  call @masks(%v, %one) : (vector<3xi32>, index) -> ()
  call @reductions(%m, %v, %f) : (vector<2x3xi32>, vector<3xi32>, vector<3xf32>) -> ()
  return
}

// What MLIR's runner prints:
// CHECK:      2
// CHECK-NEXT: ( 4, 5, 6 )
// CHECK-NEXT: ( ( 7, 4 ), ( -8, 5 ), ( -90, 6 ) )
// CHECK-NEXT: ( ( ( 7, 7 ), ( -8, -8 ), ( -90, -90 ) ) )
// CHECK-NEXT: ( ( 7, 4 ), ( 2, 3 ), ( 5, 6 ) )
// CHECK-NEXT: ( -90, 4, 7, 4 )
// CHECK-NEXT: ( ( 7, 4 ), ( -90, 4 ) )
// CHECK-NEXT: ( 7, 0, -8, -1, -90, -1 )
// CHECK-NEXT: ( 0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1, 0 )
// CHECK-NEXT: ( ( 1, 1, 1 ), ( 0, 0, 0 ) )
// CHECK-NEXT: -8
// CHECK-NEXT: ( 0, 1, 2 )
// CHECK-NEXT: -81
// CHECK-NEXT: -8
// CHECK-NEXT: 0
// CHECK-NEXT: ( 28, -80, -1620 )
// CHECK-NEXT: ( ( 100, 101, 103 ), ( 200, 204, 209 ) )
// CHECK-NEXT: ( 103, 209 )
// CHECK-NEXT: ( ( 1, 3, 6 ), ( 4, 9, 15 ) )
// CHECK-NEXT: ( ( 700, 2, 3 ), ( 1400, 5, 6 ) )
// CHECK-NEXT: ( -179, -352 )
// CHECK-NEXT: ( 1e+16, 2, 1e+16 )
