"""What is read, refused and printed, held against MLIR. `ins[A B]` stands for operands of these types."""

import re

import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect


def maps(loops, *results):
    listed = (f"affine_map<({', '.join(loops)}) -> ({each})>" for each in results)
    return f"indexing_maps = [{', '.join(listed)}]"


def function(op):
    """A word that starts with a size is a tensor type."""
    arguments = ["%n: index"]

    def operands(found):
        types = [f"tensor<{word}>" if word[0] in "?0123456789" else word for word in found[2].split()]
        names = [f"%a{len(arguments) + place}" for place in range(len(types))]
        arguments.extend(map("{}: {}".format, names, types))
        if found[1] in ("from", "into"):
            return f"{'into ' * (found[1] == 'into')}{names[0]}"
        return f"{found[1]}({', '.join(names)} : {', '.join(types)})"

    op = re.sub(r"(ins|outs|padding_value|from|into)\[(.*?)\]", operands, op)
    return f"func.func @f({', '.join(arguments)}) {{\n  linalg.{op}\n  return\n}}"


def named(head, inputs, output):
    return f"{head} ins[{inputs}] outs[{output}] -> tensor<{output}>"


def relayout(name, source, middle, dest):
    return f"{name} from[{source}] {middle} into[{dest}] : tensor<{source}> -> tensor<{dest}>"


M, BATCH = "2x2xf32", "2x2x2xf32"
TILES = "inner_dims_pos = [0] inner_tiles = [2]"
SUM = "(%x: f32, %y: f32) { %s = arith.addf %x, %y : f32 linalg.yield %s : f32 }"
ACCEPTED = [
    named("conv_1d_nwc_wcf", "1x3x1xf32 2x1x1xf32", "1x2x1xf32"),
    named("pooling_nwc_max {strides = dense<1> : vector<1xi64>, note}", "1x2x1xf32 1xi1", "1x2x1xf32"),
    named(f"matmul {maps('mnk', 'k', 'n, k', 'n, m')}", f"2xf32 {M}", M),
    named(f"batch_matmul {maps('bmnk', 'm, k', 'b, k', 'b, m, n')}", f"{M} {M}", BATCH),
    named(
        f"elementwise kind=#linalg.elementwise_kind<add> {maps('ij', 'j, i', 'j', 'i, j')}", f"{M} 2xf32", M
    ),
    named("add", "2xf32 f32", "2xf32"),
    named("add", f"?x3xf32 {M}", M),  # sizes are compared only if every trip count is static
    named("copy", "2xcomplex<f32>", "2xcomplex<f64>"),
    named("copy", "2xi8", "2xcomplex<f32>"),
    "map { arith.addf {fastmath = #arith.fastmath<fast>, note} } ins[2xf32 2xf32] outs[2xf32] {other}",
    "map { arith.cmpi {predicate = 1} } ins[2xi8 2xi8] outs[2xi1]",
    "map { complex.add } ins[2xcomplex<f32> 2xcomplex<f32>] outs[2xcomplex<f32>]",
    f"map ins[memref<2xf32>] outs[memref<2xf32>] {SUM}",
    "map outs[2xindex] (%old: index) { %i = linalg.index 0 : index linalg.yield %i : index }",
    f"reduce {{ arith.subf }} ins[{M}] outs[2xf32] dimensions = [1] {{note}}",
    f"reduce ins[{M}] outs[2xf32] dimensions = [0] {SUM}",
    named("softmax {note} dimension(1)", "2x?xf32", M),
    "softmax dimension(0) ins[memref<2xf32>] outs[memref<2xf32>]",
    relayout("pack", "7xf32", "padding_value[f32] inner_dims_pos = [0] inner_tiles = [%n]", "?x?xf32"),
    relayout("unpack", "3x4x2xf32", f"outer_dims_perm = [1, 0] {TILES}", "7x3xf32"),
    named("winograd_filter_transform fmr(F_4_3)", "2x3x1x5xf32", "6x1x5x2xf32"),
    named("winograd_input_transform fmr(F_4_3)", "2x10x?x5xf32", "6x6x2x?x2x5xf32"),
    named("winograd_output_transform fmr(F_2_5)", "6x1x2x3x2x2xf32", "2x4x3x2xf32"),
]
REFUSED = [
    named("pooling_nwc_max {strides = dense<1> : tensor<2xi64>}", "1x2x1xf32 1xf32", "1x2x1xf32"),
    named("pooling_nwc_max {strides = dense<0> : tensor<1xi64>}", "1x2x1xf32 1xf32", "1x2x1xf32"),
    named("pooling_nwc_max {strides = dense<2> : tensor<1xi64>}", "1x2x1xf32 1xf32", "1x2x1xf32"),
    named("pooling_nwc_max {strides = dense<-1> : tensor<1xi64>}", "1x2x1xf32 1xf32", "1x2x1xf32"),
    named(f"matmul {maps('mnk', 'm, k', 'n', 'm, n')}", f"{M} 2xf32", M),
    named(f"batch_matmul {maps('bmnk', 'm, b, k', 'b, k, n', 'b, m, n')}", f"{BATCH} {BATCH}", BATCH),
    named(f"batch_matmul {maps('bmnk', 'b, m, k', 'b, k, n', 'b, n, m')}", f"{BATCH} {BATCH}", BATCH),
    named(f"contract {maps('mn', 'm', 'n', 'm, n')}", "2xf32 2xf32", M),
    named(f"contract {maps('mnk', 'm, k', 'k, n', 'm')}", f"{M} {M}", "2xf32"),
    named("elementwise kind=#linalg.elementwise_kind<add>", "2xf32", "2xf32"),
    named("add", "2xindex 2xindex", "2xindex"),
    named("fill", "f64", "2xf32"),
    "map { arith.negf } ins[?xf32] outs[2xf32]",
    "map { arith.addi } ins[2xf32 2xf32] outs[2xf32]",
    f"reduce {{ arith.addf }} ins[{BATCH}] outs[2xf32] dimensions = [1, 0]",
    f"reduce {{ arith.addf }} ins[{M}] outs[2xf32] dimensions = [2]",
    f"transpose ins[2x?xf32] outs[{M}] permutation = [1, 0]",
    f"broadcast ins[2xf32] outs[{M}] dimensions = [2]",
    named("softmax dimension(2)", M, M),
    named("softmax dimension(1)", "2x3xf32", M),
    relayout("pack", "7xf32", TILES, "4x2xf32"),
    relayout("pack", "7xf32", f"padding_value[f16] {TILES}", "4x2xf32"),
    relayout("pack", "8xf32", TILES, "4x?xf32"),
    relayout("pack", "8x2xf32", f"outer_dims_perm = [0, 0] {TILES}", "4x2x2xf32"),
    relayout("unpack", "4x2xf32", TILES, "6xf32"),
    named("winograd_filter_transform fmr(F_4_3)", "2x3x2x5xf32", "6x6x5x2xf32"),
    named("winograd_input_transform fmr(F_4_3)", "2x10x10x5xf32", "6x6x3x2x2x5xf32"),
    named("winograd_output_transform fmr(F_4_3)", "5x6x2x2x2x2xf32", "2x8x8x2xf32"),
]


@needs_mlir
@pytest.mark.parametrize("op", ACCEPTED)
def test_both_forms_are_printed_as_mlir_prints_them(op):
    text = function(op)
    custom, generic = mlir_opt(text).stdout, mlir_opt(text, "--mlir-print-op-generic").stdout
    for form in (text, generic):
        assert vecdialect.to_text(vecdialect.parse(form)).strip() == custom.strip()
    ours = vecdialect.to_text(vecdialect.parse(text), generic=True)
    assert mlir_opt(ours, "--mlir-print-op-generic").stdout == generic


@needs_mlir
@pytest.mark.parametrize("op", REFUSED)
def test_what_mlir_refuses_is_refused(op):
    assert mlir_opt(function(op)).returncode == 1
    with pytest.raises(vecdialect.LocatedError, match=r":2:\d+: error"):
        vecdialect.parse(function(op))
