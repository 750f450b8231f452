// Pairs the lanes of two vectors.
func.func @zip(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<3x2xf32> {
  %mixed = vector.interleave %a, %b : vector<3xf32> -> vector<6xf32>
  %pairs = vector.shape_cast %mixed : vector<6xf32> to vector<3x2xf32>
  return %pairs : vector<3x2xf32>
}
