"""What bypasses xDSL's public API must leave the IR as that API would."""

import pytest
from xdsl.dialects import test
from xdsl.dialects.builtin import MemRefType, TensorType, VectorType, i32
from xdsl.ir import Block, Use
from xdsl.utils.mlir_lexer import MLIRLexer

from vecdialect import parse, to_text
from vecdialect.ir import internals

TEXT = """func.func @f(%a: i32, %b: i32, %c: i1) -> i32 {
  %0 = arith.addi %a, %a : i32
  scf.if %c { %1 = arith.muli %0, %b : i32 }
  return %0 : i32
}"""


def uses(value):
    return sorted((use.operation.name, use.index) for use in value.uses)


def test_what_we_build_passes_xdsls_own_checks():
    module = parse(TEXT)
    module.verify()
    assert list(internals.walk(module)) == list(module.walk())
    assert module.clone().is_structurally_equivalent(module)


def test_operands_are_viewed_as_those_of_xdsls_ops_are():
    block = parse(TEXT).body.block.first_op.body.block
    (a, b, _), add = block.args, block.first_op
    add.operands[1] = b
    assert (add.operands[-1], add.rhs, add.operands[:1].types) == (b, b, (i32,))
    add.operands = [b, a]
    assert (add.lhs, list(add.operands), uses(b)) == (b, [b, a], [("arith.addi", 0), ("arith.muli", 1)])


@pytest.mark.parametrize("kind", [VectorType, MemRefType, TensorType])
def test_a_shaped_type_has_no_subclass(kind):
    """`is_vector` and its like compare classes."""
    with pytest.raises(TypeError, match="final"):
        type("Derived", (kind,), {})


def test_a_region_links_its_blocks_both_ways():
    blocks = [internals.new_block() for _ in range(3)]
    region = internals.region_with(blocks)
    assert list(region.blocks) == blocks == list(reversed(region.blocks))[::-1]
    assert [block.parent for block in blocks] == [region] * 3
    assert not internals.region_with([]).blocks


def test_replacing_and_discarding_keep_the_use_lists_right():
    block = parse(TEXT).body.block.first_op.body.block
    (a, b, _), add = block.args, block.first_op
    internals.replace_uses(a, b)
    assert tuple(add.operands) == (b, b)
    assert (uses(a), uses(b)) == ([], [("arith.addi", 0), ("arith.addi", 1), ("arith.muli", 1)])
    internals.replace_uses(add.results[0], a)
    assert internals.is_unused(add)
    internals.discard(add)
    assert (uses(a), uses(b)) == ([("arith.muli", 0), ("func.return", 0)], [("arith.muli", 1)])
    assert [op.name for op in block.ops] == ["scf.if", "func.return"]


def test_linking_keeps_both_directions():
    block = Block()
    first, second, third = (test.TestOp(result_types=[i32]) for _ in range(3))
    internals.link(third, block)
    internals.link(first, block, third)
    internals.link(second, block, third)
    assert list(block.ops) == [first, second, third] == list(reversed(block.ops))[::-1]
    for op, left in ((second, [first, third]), (third, [first]), (first, [])):
        internals.unlink(op)
        assert list(block.ops) == left == list(reversed(block.ops))[::-1]


def test_an_op_that_derives_from_one_of_xdsls_can_be_cloned():
    module = parse("""func.func @f(%m: memref<2x2xf32>, %v: memref<2xf32>, %s: memref<f32>, %x: f32) {
      linalg.fill ins(%x : f32) outs(%m : memref<2x2xf32>)
      linalg.matmul ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
      linalg.matvec ins(%m, %v : memref<2x2xf32>, memref<2xf32>) outs(%v : memref<2xf32>)
      linalg.dot ins(%v, %v : memref<2xf32>, memref<2xf32>) outs(%s : memref<f32>)
      return
    }""")
    assert to_text(module.clone()) == to_text(module)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda patch: patch.setitem(Use.__dataclass_fields__, "_weight", None), "Use._weight"),
        (lambda patch: patch.delitem(Use.__dataclass_fields__, "_index"), "Use._index"),
        (lambda patch: patch.delattr(MLIRLexer, "_lex_string_literal"), "MLIRLexer._lex_string_literal"),
    ],
)
def test_a_change_in_xdsls_layout_is_named(monkeypatch, change, named):
    change(monkeypatch)
    with pytest.raises(ImportError, match=f"private layout has changed: {named}\\. "):
        internals.check_xdsl_layout()
