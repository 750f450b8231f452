// Programs that xDSL reads with and without our front end, for its passes to run on.

func.func @f() -> (i32, f32, i1, index, vector<2xi32>) {
  %a = arith.constant 3 : i32
  %b = arith.addi %a, %a : i32
  %m = arith.muli %b, %a : i32
  %x = arith.constant 2.0 : f32
  %y = arith.mulf %x, %x : f32
  %d = arith.constant dense<[1, 2]> : vector<2xi32>
  %c = arith.cmpi slt, %a, %m : i32
  %i = arith.index_cast %m : i32 to index
  func.return %m, %y, %c, %i, %d : i32, f32, i1, index, vector<2xi32>
}

// -----

func.func @f(%m: memref<8x8xf32>, %s: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      memref.store %s, %m[%c0, %c1] : memref<8x8xf32>
    }
  }
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%acc = %s) -> (f32) {
      %k = arith.addi %i, %c4 : index
      %inv = arith.mulf %s, %s : f32
      %v = memref.load %m[%k, %c1] : memref<8x8xf32>
      %w = arith.addf %v, %inv : f32
      %e = math.exp %w : f32
      %l = math.log %e : f32
      %z = arith.addf %l, %acc : f32
      scf.yield %z : f32
  }
  scf.for %i = %c0 to %n step %c1 {
      %v = memref.load %m[%c0, %c1] : memref<8x8xf32>
      %w = arith.addf %v, %s : f32
      memref.store %w, %m[%c0, %c1] : memref<8x8xf32>
  }
  func.return %r : f32
}

// -----

func.func private @g(memref<8xf32>) -> memref<8xf32>
func.func @f(%m: memref<8xf32>, %i: index, %c: i1) -> f32 {
  %n = func.call @g(%m) : (memref<8xf32>) -> memref<8xf32>
  %v = vector.load %n[%i] : memref<8xf32>, vector<4xf32>
  %e = vector.extract %v[1] : f32 from vector<4xf32>
  %b = vector.broadcast %e : f32 to vector<4xf32>
  %f = vector.fma %b, %b, %b : vector<4xf32>
  vector.store %f, %m[%i] : memref<8xf32>, vector<4xf32>
  %r = scf.if %c -> (f32) {
    %x = arith.addf %e, %e : f32
    scf.yield %x : f32
  } else {
    %y = arith.mulf %e, %e : f32
    scf.yield %y : f32
  }
  func.return %r : f32
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %m = linalg.mul ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %s = linalg.add ins(%m, %b : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %t = arith.addf %s, %a : tensor<4xf32>
  func.return %t : tensor<4xf32>
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<4xf32>, %s: f32, %n: index) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.addf %x, %s : f32
    linalg.yield %z : f32
  }
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  "scf.parallel"(%c0, %n, %c1) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^bb0(%i: index):
    memref.store %s, %a[%i] : memref<4xf32>
    scf.reduce
  }) : (index, index, index) -> ()
  func.return
}
