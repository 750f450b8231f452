import pytest

from vecdialect import LocatedError, check_equivalent, ops, parse, rule, to_text
from vecdialect.definition.verifier import verify
from vecdialect.dialects import arith, scf
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.internals import walk
from vecdialect.lowering import lower
from vecdialect.rewriting import shape_of
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.numbers import combined
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rewriting.vectors import part_at
from vecdialect.rules.canonical import new_rewriter

REDUCTION = """func.func @f(%v: vector<{}i32>, %a: i32) -> i32 {{
  %r = vector.reduction <add>, %v, %a : vector<{}i32> into i32
  return %r : i32
}}"""


def reduction(shape):
    return parse(REDUCTION.format(shape, shape))


def lowered(module, *rules):
    checker = RewriteChecker()
    rewrite(module, RuleSet(rules), new_rewriter(listeners=[checker]))
    verify(module)
    assert checker.verdicts and not checker.unchecked
    return module


def summing(first=0, in_memory=False):
    @rule
    def reduction_to_loop(op: ops.ReductionOp):
        """reduce(x, acc) = acc ∘ x[0] ∘ x[1] ∘ …"""
        b, shape = Builder(op), shape_of(op.vector.type)
        if in_memory:
            buffer = b.scratch(op.result.type, shape)
            b.store(op.vector, buffer, [0] * len(shape))

        def add(at, sums):
            lane = b.load_scalar(buffer, at) if in_memory else part_at(op.vector, at)
            return [combined(op.kind.data, sums[0], lane)]

        return b.replacement(*b.fold_nest([(first, size, 1) for size in shape], [op.acc], add))

    return reduction_to_loop


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(("shape", "loops"), [("4x", 1), ("1x", 0)])
def test_a_rule_returns_a_loop_and_is_checked(shape, loops, in_memory):
    text = to_text(lowered(reduction(shape), summing(in_memory=in_memory)))
    assert (text.count("scf.for"), "vector.reduction" in text) == (loops, False)
    assert ("memref.alloca" in text) == in_memory


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_wrong_loop_is_caught(in_memory):
    with pytest.raises(LocatedError, match="reduction_to_loop"):
        lowered(reduction("4x"), summing(first=1, in_memory=in_memory))


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_refused_rewrite_changes_nothing(in_memory):
    module = reduction("")
    before = to_text(module)
    rewrite(module, RuleSet([summing(in_memory=in_memory)]), new_rewriter())
    (op,) = [op for op in walk(module) if isinstance(op, ops.ReductionOp)]
    assert to_text(module) == before
    assert all(operand.has_one_use() for operand in op.operands)


def test_pure_ops_are_shared_hoisted_and_dropped_if_unused():
    module = parse("""func.func @f(%m: memref<?xindex>, %i: index) {
      memref.store %i, %m[%i] : memref<?xindex>
      return
    }""")
    (store,) = [op for op in walk(module) if op.name == "memref.store"]
    b, (i, m, _) = Builder(store), store.operands
    b.mul(i, 7)
    for j in b.range(0, b.size(m, 0)):
        b.store_scalar(arith.XOrIOp(b.mul(i, 3), b.mul(i, 3)).result, m, [j])
    b.finish(new_rewriter())
    verify(module)
    (product,) = [op for op in walk(module) if isinstance(op, arith.MuliOp)]
    (xor,) = [op for op in walk(module) if isinstance(op, arith.XOrIOp)]
    assert product.parent is store.parent and isinstance(xor.parent_op(), scf.ForOp)


def test_an_inlined_body_may_yield_its_own_argument():
    source = """func.func @f(%a: index, %b: index) -> (index, index) {
      %r:2 = affine.for %i = 0 to 3 iter_args(%x = %a, %y = %b) -> (index, index) {
        affine.yield %i, %x : index, index
      }
      return %r#0, %r#1 : index, index
    }"""
    lower(module := parse(source), "host")
    verify(module)
    assert "affine" not in to_text(module) and check_equivalent(parse(source), module)


def test_an_index_asks_about_the_innermost_structured_op():
    generic = 'linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
    module = parse(f"""func.func @f(%m: memref<2xindex>, %n: memref<3xindex>) {{
      {generic} outs(%m : memref<2xindex>) {{
      ^bb0(%x: index):
        {generic} outs(%n : memref<3xindex>) {{
        ^bb0(%y: index):
          %j = linalg.index 0 : index
          linalg.yield %j : index
        }}
        linalg.yield %x : index
      }}
      return
    }}""")
    lower(module, "host")
    _, inner = [op for op in walk(module) if isinstance(op, scf.ForOp)]
    (store,) = [op for op in walk(inner) if op.name == "memref.store"]
    assert store.operands[0] is inner.induction_variable
