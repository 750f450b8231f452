// RUN: vec-opt %s --verify-diagnostics

func.func @two_ops(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects only one operation to mask}}
  %0 = vector.mask %k {
    %1 = vector.reduction <add>, %v : vector<4xf32> into f32
    %2 = vector.reduction <mul>, %v : vector<4xf32> into f32
  } : vector<4xi1> -> f32
  return
}

func.func @not_maskable(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects a MaskableOpInterface within the mask region}}
  %0 = vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

func.func @mask_shape(%k: vector<8xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects a 'vector<4xi1>' mask for the maskable operation}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<8xi1> -> f32
  return
}

func.func @result_count(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects number of results to match mask region yielded values}}
  vector.mask %k { vector.yield %v : vector<4xf32> } : vector<4xi1>
  return
}

func.func @result_type(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects result type to match}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f16
  return
}

func.func @result_dropped(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects number of results to match maskable operation number of results}}
  vector.mask %k {
    %0 = vector.reduction <add>, %v : vector<4xf32> into f32
    vector.yield
  } : vector<4xi1>
  return
}

func.func @yields_another_value(%k: vector<4xi1>, %v: vector<4xf32>, %s: f32) {
  // expected-error@+1 {{to match all the values returned by the terminator}}
  %0 = vector.mask %k {
    %1 = vector.reduction <add>, %v : vector<4xf32> into f32
    vector.yield %s : f32
  } : vector<4xi1> -> f32
  return
}

func.func @passthru_of_a_reduction(%k: vector<4xi1>, %v: vector<4xf32>, %s: f32) {
  // expected-error@+1 {{doesn't expect a passthru argument for this maskable operation}}
  %0 = vector.mask %k, %s { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

func.func @passthru_without_result(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects result when passthru argument is provided}}
  "vector.mask"(%k, %v) ({ vector.yield }) : (vector<4xi1>, vector<4xf32>) -> ()
  return
}

func.func @passthru_type(%k: vector<4xi1>, %v: vector<4xf32>, %s: f32) {
  // expected-error@+1 {{expects passthru type to match result type}}
  %0 = "vector.mask"(%k, %s) ({ vector.yield %v : vector<4xf32> }) : (vector<4xi1>, f32) -> vector<4xf32>
  return
}

func.func @region_argument(%k: vector<4xi1>) {
  // expected-error@+1 {{region should have no arguments}}
  "vector.mask"(%k) ({ ^bb0(%a: f32): vector.yield }) : (vector<4xi1>) -> ()
  return
}

func.func @other_terminator(%k: vector<4xi1>) {
  // expected-error@+1 {{expects a terminator within the mask region}}
  "vector.mask"(%k) ({ ub.unreachable }) : (vector<4xi1>) -> ()
  return
}
