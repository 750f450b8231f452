// x × y = x.yzx * y.zxy - x.zxy * y.yzx
func.func @cross_product(%x: vector<3xf32>, %y: vector<3xf32>) -> vector<3xf32> {
  %x_yzx = vector.shuffle %x, %x [1, 2, 0] : vector<3xf32>, vector<3xf32>
  %x_zxy = vector.shuffle %x, %x [2, 0, 1] : vector<3xf32>, vector<3xf32>
  %y_yzx = vector.shuffle %y, %y [1, 2, 0] : vector<3xf32>, vector<3xf32>
  %y_zxy = vector.shuffle %y, %y [2, 0, 1] : vector<3xf32>, vector<3xf32>
  %forward = arith.mulf %x_yzx, %y_zxy : vector<3xf32>
  %backward = arith.mulf %x_zxy, %y_yzx : vector<3xf32>
  %product = arith.subf %forward, %backward : vector<3xf32>
  return %product : vector<3xf32>
}
