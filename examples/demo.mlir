// Row 2 of a broadcast, reshaped, overwritten elsewhere, and read again: it is just %row.
func.func @pick(%row: vector<4xf32>, %other: vector<4xf32>) -> vector<4xf32> {
  %rows = vector.broadcast %row : vector<4xf32> to vector<3x4xf32>
  %put = vector.insert %other, %rows[0] : vector<4xf32> into vector<3x4xf32>
  %tall = vector.shape_cast %put : vector<3x4xf32> to vector<1x3x4xf32>
  %got = vector.extract %tall[0, 2] : vector<4xf32> from vector<1x3x4xf32>
  return %got : vector<4xf32>
}
