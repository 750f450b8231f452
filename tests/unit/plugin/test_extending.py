"""What someone who knows xDSL tries first."""

import dataclasses

import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import MemRefType, StringAttr, VectorType, f32, i1
from xdsl.ir import Block
from xdsl.passes import PassPipeline, get_pass_option_infos
from xdsl.utils.arg_spec import parse_spec

import vecdialect
from vecdialect import ops, rule
from vecdialect.dialects import func, linalg, scf
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.passes import CanonicalizePass
from vecdialect.rewriting import dims_of

TEXT = """func.func @f(%a: vector<4xi32>, %b: vector<4xi32>) -> i32 {
  %s = arith.addi %a, %b : vector<4xi32>
  %r = vector.reduction <add>, %s : vector<4xi32> into i32
  return %r : i32
}"""


@rule
def sum_of_sum(op: vector.ReductionOp, vector: arith.AddiOp):
    """sum(a + b) = sum(a) + sum(b)"""
    return arith.AddiOp(*(ops.ReductionOp(ops.Kind.ADD, side) for side in (vector.lhs, vector.rhs)))


def names(module):
    return [op.name for op in module.body.block.first_op.body.ops]


def test_a_rule_may_name_and_return_xdsls_classes():
    checker = RewriteChecker()
    module = vecdialect.canonicalize(TEXT, rules=[sum_of_sum], listeners=[checker])
    assert names(module) == ["vector.reduction", "vector.reduction", "arith.addi", "func.return"]
    assert (checker.verdicts.total(), checker.unchecked.total()) == (1, 0)


def test_our_rules_go_on_with_what_a_rule_built_of_xdsls_classes():
    @rule
    def through_a_splat(op: arith.MuliOp):
        splat = vector.BroadcastOp(op.lhs, VectorType(op.result.type, [4]))
        return vector.ExtractOp(splat.vector, [dims_of(splat.vector.type)[0][0] - 1], op.result.type)

    text = "func.func @f(%a: i32) -> i32 { %r = arith.muli %a, %a : i32\n return %r : i32 }"
    assert names(vecdialect.canonicalize(text, rules=[through_a_splat])) == ["func.return"]


def test_an_op_of_xdsls_that_mlir_would_refuse_is_refused_where_a_rule_returns_it():
    @rule
    def beyond_the_end(op: ops.ReductionOp):
        return vector.ExtractOp(op.vector, [9], op.results[0].type)

    with pytest.raises(vecdialect.LocatedError, match=r"^<string>:3:8: error: 'vector\.extract' op expected"):
        vecdialect.canonicalize(TEXT, rules=[beyond_the_end])


def test_an_operand_that_xdsls_class_lacks_is_named():
    with pytest.raises(TypeError, match="AddfOp has no operand 'left'"):

        @rule
        def mistyped(op: arith.AddfOp, left: arith.MulfOp): ...


def test_a_pass_carries_rules_through_a_pipeline():
    pass_ = dataclasses.replace(CanonicalizePass(rules=iter([sum_of_sum])), fold_0d=True)
    PassPipeline((pass_,)).apply(Context(), module := vecdialect.parse(TEXT))
    assert names(module).count("vector.reduction") == 2
    assert str(pass_) == "vector-canonicalize{fold_0d=true}"
    assert CanonicalizePass.from_spec(parse_spec(str(pass_))) == CanonicalizePass(fold_0d=True) != pass_
    assert "rules" not in [option.name for option in get_pass_option_infos(CanonicalizePass)]


def test_a_property_can_be_assigned_and_removed():
    function = func.FuncOp("f", [], [])
    function.sym_name, function.sym_visibility = StringAttr("g"), StringAttr("private")
    assert function.properties["sym_name"].data == "g"
    assert function.properties["sym_visibility"].data == "private"
    function.sym_visibility = None
    assert "sym_visibility" not in function.properties


MATRIX = MemRefType(f32, [2, 2])
WITH_INNER_OPS = {
    "vector.mask": lambda v, m, a, s, c: ops.MaskOp(m, ops.ReductionOp(ops.Kind.ADD, v)),
    "empty vector.mask": lambda v, m, a, s, c: ops.MaskOp(m, ops.YieldOp(v)),
    "linalg.fill": lambda v, m, a, s, c: linalg.FillOp(s, a),
    "linalg.copy": lambda v, m, a, s, c: linalg.CopyOp(a, a),
    "linalg.transpose": lambda v, m, a, s, c: linalg.TransposeOp(a, a, [1, 0]),
    "linalg.matmul": lambda v, m, a, s, c: linalg.MatmulOp(a, a, a),
    "scf.if": lambda v, m, a, s, c: scf.IfOp(c, [f32], [scf.YieldOp(s)], [scf.YieldOp(s)]),
}


@pytest.mark.parametrize("build", WITH_INNER_OPS.values(), ids=WITH_INNER_OPS)
def test_inner_ops_stay_inside_under_an_implicit_builder(build):
    block = Block(arg_types=[VectorType(f32, [8]), VectorType(i1, [8]), MATRIX, f32, i1])
    with ImplicitBuilder(block) as arguments:
        op = build(*arguments)
    assert list(block.ops) == [op] == list(reversed(block.ops))
    assert op.is_structurally_equivalent(build(*block.args), {block: block})
