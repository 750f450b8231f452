// Scales each column of a tile, adds a bias, and clamps at zero.
func.func @scale(%tile: vector<4x4xi32>, %factors: vector<4x1xi32>, %bias: i32) -> vector<4x4xi32> {
  %copies = vector.broadcast %factors : vector<4x1xi32> to vector<4x4x1xi32>
  %rows = vector.shape_cast %copies : vector<4x4x1xi32> to vector<4x4xi32>
  %scaled = arith.muli %tile, %rows : vector<4x4xi32>
  %biases = vector.broadcast %bias : i32 to vector<4x4xi32>
  %sum = arith.addi %scaled, %biases : vector<4x4xi32>
  %zero = arith.constant dense<0> : vector<4x4xi32>
  %clamped = arith.maxsi %sum, %zero : vector<4x4xi32>
  return %clamped : vector<4x4xi32>
}
