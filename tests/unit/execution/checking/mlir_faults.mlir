// Inputs that a pass of MLIR 22 gets wrong. Each piece names the pass, and has a row in docs/differences.md.

// pass: --canonicalize
func.func @masked_copy(%from: tensor<2xi8>, %to: tensor<2xi8>, %on: vector<2xi1>) -> tensor<2xi8> {
  %zero = arith.constant 0 : index
  %pad = arith.constant 0 : i8
  %v = vector.transfer_read %from[%zero], %pad {in_bounds = [true]} : tensor<2xi8>, vector<2xi8>
  %r = vector.transfer_write %v, %to[%zero], %on {in_bounds = [true]} : vector<2xi8>, tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// pass: --canonicalize
func.func @masked_unit_dimension(%v: vector<2x1xi8>, %acc: vector<2xi8>, %on: vector<2x1xi1>) -> vector<2xi8> {
  %r = vector.mask %on {
    vector.multi_reduction <xor>, %v, %acc [1] : vector<2x1xi8> to vector<2xi8>
  } : vector<2x1xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}

// -----
// pass: --canonicalize
func.func @masked_single_lane(%v: vector<1xi8>, %on: vector<1xi1>) -> i8 {
  %r = vector.mask %on { vector.reduction <or>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %r : i8
}

// -----
// pass: --canonicalize
func.func @no_dimension(%v: vector<2x2xi8>, %acc: vector<2x2xi8>) -> vector<2x2xi8> {
  %r = vector.multi_reduction <xor>, %v, %acc [] : vector<2x2xi8> to vector<2x2xi8>
  return %r : vector<2x2xi8>
}

// -----
// pass: --canonicalize
func.func @scalable_in_bounds(%m: memref<4xi8>, %pad: i8) -> vector<[4]xi8> {
  %zero = arith.constant 0 : index
  %r = vector.transfer_read %m[%zero], %pad : memref<4xi8>, vector<[4]xi8>
  return %r : vector<[4]xi8>
}

// -----
// pass: --convert-vector-to-llvm
func.func @masked_maximum(%v: vector<2xf32>, %on: vector<2xi1>) -> f32 {
  %r = vector.mask %on { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}

// -----
// patterns: rewrite_narrow_types
func.func @shift_past_the_width(%v: vector<8xi8>) -> vector<2xi16> {
  %nibbles = arith.trunci %v : vector<8xi8> to vector<8xi4>
  %r = vector.bitcast %nibbles : vector<8xi4> to vector<2xi16>
  return %r : vector<2xi16>
}

// -----
// patterns: rewrite_narrow_types
func.func @lost_sign(%bytes: vector<3xi8>) -> vector<4xi32> {
  %fields = vector.bitcast %bytes : vector<3xi8> to vector<4xi6>
  %r = arith.extsi %fields : vector<4xi6> to vector<4xi32>
  return %r : vector<4xi32>
}

// -----
// patterns: sink_mem_ops
func.func @lane_past_the_vector(%m: memref<2xi8>, %lane: index) -> i8 {
  %zero = arith.constant 0 : index
  %v = vector.load %m[%zero] : memref<2xi8>, vector<2xi8>
  %r = vector.extract %v[%lane] : i8 from vector<2xi8>
  return %r : i8
}

// -----
// patterns: sink_mem_ops
func.func @lane_past_the_row(%m: memref<2x2xi8>, %column: index) -> i8 {
  %zero = arith.constant 0 : index
  %v = vector.load %m[%zero, %column] : memref<2x2xi8>, vector<2xi8>
  %r = vector.extract %v[1] : i8 from vector<2xi8>
  return %r : i8
}

// -----
// pass: --test-vector-unrolling-patterns
func.func @reassociated_sum(%v: vector<4xf64>) -> f64 {
  %r = vector.reduction <add>, %v : vector<4xf64> into f64
  return %r : f64
}
