// RUN: vec-opt %s --convert-vector-to-llvm 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=WARNING < %t

// A lane of a row is reached through the array that holds the rows. Casts stand only at the ends.
// CHECK-LABEL: func.func @lanes
// CHECK: builtin.unrealized_conversion_cast %arg0 : vector<2x4xf32> to !llvm.array<2 x vector<4xf32>>
// CHECK-NEXT: llvm.extractvalue %{{.*}}[1]
// CHECK: llvm.extractelement
// CHECK: llvm.insertelement
// CHECK-NEXT: llvm.insertvalue %{{.*}}[0]
// CHECK-NEXT: to vector<2x4xf32>
func.func @lanes(%v: vector<2x4xf32>, %i: index) -> vector<2x4xf32> {
  %x = vector.extract %v[1, %i] : f32 from vector<2x4xf32>
  %r = vector.insert %x, %v[0, 3] : f32 into vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: func.func @movement
// CHECK: llvm.shufflevector %{{.*}} [0, 0] : vector<2xi32>
// CHECK: llvm.shufflevector %{{.*}} [0, 1, -1] : vector<2xi32>
// CHECK: llvm.shufflevector %{{.*}} [4, 0, 2, -1] : vector<3xi32>
// CHECK-NEXT: llvm.bitcast %{{.*}} : vector<4xi32> to vector<8xi16>
func.func @movement(%v: vector<3xi32>) -> (vector<8xi16>, vector<2xi32>) {
  %e:3 = vector.to_elements %v : vector<3xi32>
  %f = vector.from_elements %e#2, %e#0 : vector<2xi32>
  %b = vector.broadcast %e#1 : i32 to vector<2xi32>
  %s = vector.shuffle %v, %b [4, 0, 2, -1] : vector<3xi32>, vector<2xi32>
  %c = vector.bitcast %s : vector<4xi32> to vector<8xi16>
  return %c, %f : vector<8xi16>, vector<2xi32>
}

// The sum starts at -0, and a lane that is off counts as -inf in the maximum.
// CHECK-LABEL: func.func @arithmetic
// CHECK: llvm.intr.fma(
// CHECK: arith.constant -0.000000e+00 : f32
// CHECK-NEXT: llvm.intr.vector.reduce.fadd
// CHECK: dense<0xFF800000>
// CHECK: llvm.intr.vector.reduce.fmaximum
// CHECK: "llvm.intr.vector.reduce.umax"(%{{.*}}) : (vector<4xi64>) -> i64
func.func @arithmetic(%v: vector<4xf32>, %n: index) -> (f32, f32, index) {
  %f = vector.fma %v, %v, %v : vector<4xf32>
  %sum = vector.reduction <add>, %f : vector<4xf32> into f32
  %m = vector.create_mask %n : vector<4xi1>
  %max = vector.mask %m { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %step = vector.step : vector<4xindex>
  %last = vector.reduction <maxui>, %step, %n : vector<4xindex> into index
  return %sum, %max, %last : f32, f32, index
}

// CHECK-LABEL: func.func @zero_d
// CHECK: llvm.load %{{.*}} : !llvm.ptr -> vector<1xf32>
// CHECK: llvm.store
func.func @zero_d(%m: memref<f32>) {
  %v = vector.load %m[] : memref<f32>, vector<f32>
  %w = vector.fma %v, %v, %v : vector<f32>
  vector.transfer_write %w, %m[] : vector<f32>, memref<f32>
  return
}

// CHECK-LABEL: func.func @scalable
// CHECK: llvm.intr.stepvector : vector<[4]xi64>
// CHECK: llvm.intr.masked.load
// CHECK: llvm.intr.vector.interleave2
// CHECK: llvm.intr.vector.deinterleave2
// CHECK: llvm.intr.vector.extract %{{.*}}[0] : vector<2xf32> from vector<[4]xf32>
// CHECK: llvm.intr.vector.insert %{{.*}}[2] : vector<2xf32> into vector<[4]xf32>
// CHECK: llvm.intr.vscale
func.func @scalable(%m: memref<?xf32>, %i: index, %p: f32) -> (vector<[4]xf32>, index) {
  %v = vector.transfer_read %m[%i], %p : memref<?xf32>, vector<[4]xf32>
  %z = vector.interleave %v, %v : vector<[4]xf32> -> vector<[8]xf32>
  %even, %odd = vector.deinterleave %z : vector<[8]xf32> -> vector<[4]xf32>
  %part = vector.scalable.extract %even[0] : vector<2xf32> from vector<[4]xf32>
  %r = vector.scalable.insert %part, %odd[2] : vector<2xf32> into vector<[4]xf32>
  %n = vector.vscale
  return %r, %n : vector<[4]xf32>, index
}

// CHECK-LABEL: func.func @masked
// CHECK: llvm.intr.masked.load
// CHECK: llvm.intr.masked.expandload
// CHECK: llvm.getelementptr %{{.*}} : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, f32
// CHECK-NEXT: llvm.intr.masked.gather
// CHECK: llvm.intr.masked.store
// CHECK: llvm.intr.masked.compressstore
// CHECK: llvm.intr.masked.scatter
func.func @masked(%m: memref<16xf32>, %x: vector<4xf32>) {
  %c2 = arith.constant 2 : index
  %at = arith.constant dense<[3, 0, -1, 99]> : vector<4xi32>
  %on = vector.constant_mask [3] : vector<4xi1>
  %a = vector.maskedload %m[%c2], %on, %x : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %b = vector.expandload %m[%c2], %on, %a : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %c = vector.gather %m[%c2][%at], %on, %b
    : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%c2], %on, %c : memref<16xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%c2], %on, %x : memref<16xf32>, vector<4xi1>, vector<4xf32>
  vector.scatter %m[%c2][%at], %on, %b : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// CHECK-LABEL: func.func @column
// CHECK: llvm.intr.masked.gather
func.func @column(%m: memref<?x?xf32>, %i: index, %p: f32) -> vector<4xf32> {
  %v = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i)>}
    : memref<?x?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// Each element of the memref is a byte, whereas LLVM packs a vector<8xi1> into one.
// CHECK-LABEL: func.func @bits
// CHECK: arith.extui %arg1 : vector<8xi1> to vector<8xi8>
// CHECK: llvm.store %{{.*}} : vector<8xi8>, !llvm.ptr<1>
func.func @bits(%m: memref<8xi1, 1>, %v: vector<8xi1>) {
  %c0 = arith.constant 0 : index
  vector.store %v, %m[%c0] : memref<8xi1, 1>, vector<8xi1>
  return
}

// CHECK-LABEL: func.func @vectors_in_memory
// CHECK: !llvm.struct<(ptr, ptr, i64)> to memref<vector<2x4xf32>>
// CHECK-NEXT: memref.load
func.func @vectors_in_memory(%m: memref<2x4xf32>) -> vector<2x4xf32> {
  %c = vector.type_cast %m : memref<2x4xf32> to memref<vector<2x4xf32>>
  %v = vector.load %c[] : memref<vector<2x4xf32>>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// CHECK-LABEL: func.func @print
// CHECK: scf.for
// CHECK: vector.print %{{.*}} : i32 punctuation <no_punctuation>
// CHECK: vector.print punctuation <newline>
// CHECK-NEXT: arith.addi
func.func @print(%v: vector<2x3xi32>, %x: i32) -> i32 {
  vector.print %v : vector<2x3xi32>
  %y = arith.addi %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: func.func @left
func.func @left(%t: tensor<4xf32>, %i: index, %p: f32, %e: vector<4xf8E5M2>)
    -> (vector<4xf32>, vector<[2]x2xf32>, f8E5M2) {
  // WARNING: mlir:{{[0-9]+}}:8: warning: 'vector.transfer_read' is not lowered: LLVM has no tensors
  %v = vector.transfer_read %t[%i], %p : tensor<4xf32>, vector<4xf32>
  // WARNING: mlir:{{[0-9]+}}:8: warning: 'vector.broadcast' is not lowered: a dimension other than the last
  %b = vector.broadcast %p : f32 to vector<[2]x2xf32>
  // WARNING: mlir:{{[0-9]+}}:8: warning: 'vector.reduction' is not lowered: no conversion applies to its types
  %r = vector.reduction <add>, %e : vector<4xf8E5M2> into f8E5M2
  return %v, %b, %r : vector<4xf32>, vector<[2]x2xf32>, f8E5M2
}
