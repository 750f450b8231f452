// RUN: echo '{"Opcodes": {"vector.broadcast": [1, 0], "vector.print": [0, 1]}, "Types": {"VectorTy": [2, 2]}, "Arguments": {"Variable": [0, 10]}}' > %t.json
// RUN: vec-opt %s --print-ir2vec="vocab=%t.json" 2> %t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING < %t.err
// RUN: vec-opt %s --print-ir2vec="vocab=%t.json kind=flow-aware" | FileCheck %s --check-prefix=FLOW
// RUN: vec-opt %s --print-ir2vec-vocab="vocab=%t.json opc-weight=3" | FileCheck %s --check-prefix=VOCAB
// RUN: vec-opt %s --print-ir2vec-vocab="untrained=true" | FileCheck %s --check-prefix=UNTRAINED
// RUN: vec-opt %s --print-ir2vec-vocab | FileCheck %s --check-prefix=DEFAULT
// RUN: not vec-opt %s --print-ir2vec="vocab=%t.json untrained=true" 2>&1 | FileCheck %s --check-prefix=BOTH

func.func @show(%x: f32) {
  %v = vector.broadcast %x : f32 to vector<4xf32>
  vector.print %v : vector<4xf32>
  return
}

// CHECK:      IR2Vec embeddings for function show:
// CHECK-NEXT: Function vector: [ 2.00 6.00 ]
// CHECK-NEXT: Basic block vectors:
// CHECK-NEXT: Basic block: ^bb0:
// CHECK-NEXT: [ 2.00 6.00 ]
// CHECK-NEXT: Instruction vectors:
// CHECK-NEXT: Instruction: %0 = vector.broadcast %arg0 : f32 to vector<4xf32> [ 2.00 3.00 ]
// CHECK-NEXT: Instruction: vector.print %0 : vector<4xf32> [ 0.00 3.00 ]
// CHECK-NEXT: Instruction: func.return [ 0.00 0.00 ]

// WARNING: warning: these keys are not in the vocabulary and count as zero: 'VoidTy', 'func.return'

// FLOW: Instruction: vector.print %0 : vector<4xf32> [ 2.00 4.00 ]

// VOCAB:      Key: vector.broadcast: [ 3.00 0.00 ]
// VOCAB-NEXT: Key: vector.print: [ 0.00 3.00 ]
// VOCAB-NEXT: Key: VectorTy: [ 1.00 1.00 ]
// VOCAB-NEXT: Key: Variable: [ 0.00 2.00 ]

// UNTRAINED: Key: vector.print: [
// UNTRAINED: Key: VoidTy: [

// DEFAULT: Key: arith.addf: [
// DEFAULT: Key: Lanes_4_f32: [
// DEFAULT: Key: KIND_add: [

// BOTH: error: give only one of the options 'vocab' and 'untrained'
