"""Wrong rules of several kinds are planted, and the rewrite checker names each. Right ones pass."""

import pytest

from vecdialect import LocatedError, parse, rule
from vecdialect.dialects import arith, cf, math, memref, scf
from vecdialect.execution.checking.rewrites import MAX_CONTEXT_OPS, RewriteChecker
from vecdialect.execution.checking.verdicts import Verdict
from vecdialect.ir.constants import TRUE
from vecdialect.ir.internals import walk
from vecdialect.ops import CreateMaskOp, ExtractOp, InsertOp, MaskOp, ReductionOp, StoreOp, TransposeOp
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.rule import ERASE
from vecdialect.rules.bodies import keep_results
from vecdialect.rules.canonical import new_rewriter


def apply(planted, text):
    """Apply the rule to the first op that it fires on, and return the checker."""
    checker = RewriteChecker()
    rewriter = new_rewriter(listeners=[checker])
    with rewriter.active():
        for op in walk(parse(text, "test.mlir", allow_unregistered=True)):
            if isinstance(op, planted.roots) and (result := planted(op)) is not None:
                assert rewriter.apply(planted, op, [], result)
                return checker
    raise AssertionError("the rule did not fire")


@rule
def square_transpose(op: TransposeOp):
    """transpose(x) = x, if the types are equal"""
    return op.vector


@rule
def invalid_transpose(op: TransposeOp):
    return TransposeOp.from_parts([op.vector], op.result_types, TransposeOp(op.vector, [0, 0]).properties, {})


@rule
def plus_anything(op: arith.AddfOp):
    return op.lhs


@rule
def deepest_insert(op: ExtractOp):
    insert = producer(op.vector, InsertOp)
    while (deeper := producer(insert.dest, InsertOp)) is not None:
        insert = deeper
    return insert.source


@rule
def full_mask(op: CreateMaskOp):
    return parse(f"%c = arith.constant dense<true> : {op.result.type}").body.block.first_op.properties[
        "value"
    ]


@rule
def dead_store(op: StoreOp):
    return ERASE


@rule
def forward_store(op: memref.LoadOp):
    store = next(other for other in op.parent.ops if isinstance(other, memref.StoreOp))
    return store.value


@rule
def unmask(op: MaskOp):
    return lambda rewriter: rewriter.replace(op, rewriter.inline(op.body.block, op))


@rule(under_mask=True)
def drop_accumulator(op: ReductionOp):
    return ReductionOp.from_parts([op.vector], op.result_types, dict(op.properties), {})


@rule
def one_trip(op: scf.ForOp):
    return lambda rewriter: rewriter.replace(op, rewriter.inline(op.body.block, op, [op.lb, *op.iter_args]))


@rule
def erase_earlier_store(op: memref.LoadOp):
    store = next(other for other in op.parent.ops if isinstance(other, memref.StoreOp))
    return lambda rewriter: rewriter.erase(store)


@rule
def always_taken(op: cf.ConditionalBranchOp):
    def edit(rewriter):
        rewriter.set_operands(op, [rewriter.insert(arith.ConstantOp(TRUE), op).result, *op.operands[1:]])

    return edit


@rule
def condition_holds(op: arith.SelectOp):
    return op.lhs


def function(signature, *lines):
    result = signature.partition(") -> ")[2]
    return "\n".join(
        [f"func.func @f{signature} {{", *lines, f"return %r : {result}" if result else "return", "}"]
    )


def chain(positions):
    """Inserts of %x and then of %y at these positions, and an extract from position 0."""
    inserts = [
        f"%v{n + 1} = vector.insert {'%y' if n else '%x'}, %v{n}[{at}] : i32 into vector<4xi32>"
        for n, at in enumerate(positions)
    ]
    extract = f"%r = vector.extract %v{len(positions)}[0] : i32 from vector<4xi32>"
    return function("(%v0: vector<4xi32>, %x: i32, %y: i32) -> i32", *inserts, extract)


def stores(*targets):
    lines = [
        f"memref.store {value}, {target}[] : memref<i32>" for value, target in zip(("%x", "%y"), targets)
    ]
    signature = "(%m: memref<i32>, %n: memref<i32>, %x: i32, %y: i32) -> i32"
    return function(signature, *lines, "%r = memref.load %m[] : memref<i32>")


def loop(end):
    return function(
        "(%x: i32) -> i32",
        *(f"%c{n} = arith.constant {n} : index" for n in range(3)),
        f"%r = scf.for %i = %c0 to %c{end} step %c1 iter_args(%a = %x) -> i32 {{",
        "%b = arith.addi %a, %x : i32 scf.yield %b : i32 }",
    )


def select_in(arm):
    arms = ["scf.yield %x : i32"]
    arms.insert(arm, "%s = arith.select %c, %x, %y : i32 scf.yield %s : i32")
    return function(
        "(%c: i1, %x: i32, %y: i32) -> i32", "%r = scf.if %c -> i32 {{ {} }} else {{ {} }}".format(*arms)
    )


def plus(zero):
    return function("(%x: f32) -> f32", f"%z = arith.constant {zero} : f32", "%r = arith.addf %x, %z : f32")


def mask(type):
    return function(f"() -> {type}", "%n = arith.constant 4 : index", f"%r = vector.create_mask %n : {type}")


TRANSPOSE = function(
    "(%v: vector<2x2xf32>) -> vector<2x2xf32>",
    "%r = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>",
)
MASKED = function(
    "(%v: vector<4xi32>, %a: i32, %m: vector<4xi1>) -> i32",
    "%r = vector.mask %m { vector.reduction <add>, %v, %a : vector<4xi32> into i32 } : vector<4xi1> -> i32",
)
STORE = function(
    "(%v: vector<2xi8>, %m: memref<?xi8>, %i: index)", "vector.store %v, %m[%i] : memref<?xi8>, vector<2xi8>"
)
BRANCH = function(
    "(%c: i1, %x: i32, %y: i32) -> i32", "cf.cond_br %c, ^a(%x : i32), ^a(%y : i32)", "^a(%r: i32):"
)
AMONG_UNKNOWN_OPS = """
%v = "my.source"() : () -> vector<2x2xf32>
%t = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
"my.sink"(%t) : (vector<2x2xf32>) -> ()
"""

WRONG = [
    (square_transpose, TRANSPOSE),
    (square_transpose, AMONG_UNKNOWN_OPS),
    (invalid_transpose, TRANSPOSE),
    (plus_anything, plus("0.0")),
    (deepest_insert, chain([0, 1, 0, *[2] * 20])),
    (full_mask, mask("vector<[4]xi1>")),
    (dead_store, STORE),
    (forward_store, stores("%m", "%m")),
    (forward_store, stores("%m", "%n")),
    (unmask, MASKED),
    (drop_accumulator, MASKED),
    (one_trip, loop(2)),
    (erase_earlier_store, stores("%m")),
    (always_taken, BRANCH),
    (condition_holds, select_in(1)),
]
RIGHT = [
    (plus_anything, plus("-0.0")),
    (deepest_insert, chain([0, *[2] * 20])),
    (full_mask, mask("vector<4xi1>")),
    (forward_store, stores("%m")),
    (one_trip, loop(1)),
    (erase_earlier_store, stores("%m", "%m")),
    (condition_holds, select_in(0)),
]


@pytest.mark.parametrize(("planted", "text"), WRONG, ids=[planted.name for planted, _ in WRONG])
def test_a_wrong_rule_is_named(planted, text):
    with pytest.raises(LocatedError, match=rf"^test.mlir:\d+:\d+: error: rule '{planted.name}' "):
        apply(planted, text)


@pytest.mark.parametrize(("planted", "text"), RIGHT, ids=[planted.name for planted, _ in RIGHT])
def test_a_right_rewrite_is_checked_and_passes(planted, text):
    (verdict,) = apply(planted, text).verdicts
    assert verdict.agrees


def test_a_rewrite_that_needs_too_much_context_is_counted_as_unchecked():
    checker = apply(deepest_insert, chain([0, *[2] * (MAX_CONTEXT_OPS + 10)]))
    assert (checker.verdicts, checker.unchecked) == ({Verdict.UNKNOWN: 1}, {"deepest_insert": 1})


def test_a_root_that_holds_too_many_ops_is_counted_as_unchecked():
    padding = "".join(f"%p{n} = arith.constant 0 : i8 " for n in range(MAX_CONTEXT_OPS))
    assert apply(one_trip, loop(1).replace("%b = ", f"{padding} %b = ")).unchecked == {"one_trip": 1}


def test_an_op_that_feeds_itself_is_left_unchecked():
    text = "func.func @f(%x: f32) { return\n^never: %r = arith.addf %x, %r : f32\nreturn }"
    assert apply(plus_anything, text).unchecked


def test_the_flag_shows_the_ir_before_and_after(command, tmp_path):
    (tmp_path / "wrong.py").write_text(
        "from vecdialect import rule\n"
        "from vecdialect.ops import TransposeOp\n"
        "@rule\n"
        "def square_transpose(op: TransposeOp):\n"
        "    return op.vector\n"
    )
    run = command("vec-opt", "--load-rules=wrong.py", "--canonicalize", "--verify-rewrites", stdin=TRANSPOSE)
    assert (run.returncode, run.stdout) == (1, "")
    heading, before, after, counterexample = run.stderr.split("note: ")
    assert heading.startswith("<stdin>:2:6: error: rule 'square_transpose' changes the meaning of the IR")
    assert "vector.transpose %arg0, [1, 0]" in before
    assert "return %arg0" in after
    assert counterexample.startswith("result 0 differs in lane [0, 1]: 3.0 before, 2.0 after")


@rule
def fused(op: arith.AddfOp):
    return math.FmaOp(*producer(op.lhs, arith.MulfOp).operands, op.rhs)


def test_a_rule_declares_its_fastmath_flags():
    text = """func.func @f(%a: f32, %b: f32, %c: f32) -> f32 {
      %p = arith.mulf %a, %b : f32
      %r = arith.addf %p, %c : f32
      return %r : f32
    }"""
    assert apply(fused.with_fastmath("contract"), text).verdicts == {Verdict.PROVED: 1}
    with pytest.raises(LocatedError, match="rule 'fused' changes"):
        apply(fused, text)


def carrying(yields):
    return f"""func.func @f(%a: i32, %b: i32, %c0: index, %n: index, %m: memref<i32>) -> (i32, i32) {{
      %c1 = arith.constant 1 : index
      %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (i32, i32) {{
        %sum = arith.addi %x, %y : i32
        memref.store %sum, %m[] : memref<i32>
        scf.yield {yields} : i32, i32
      }}
      return %0#0, %0#1 : i32, i32
    }}"""


def without_first_iter_arg(*, inside, outside):
    @rule
    def first_is_constant(op: scf.ForOp):
        def edit(rewriter):
            rewriter.replace_uses(op.carried[0], op.iter_args[inside])
            rewriter.replace_uses(op.results[0], op.iter_args[outside])
            op.body.block.erase_arg(op.carried[0])
            keep_results(op, [1], [op.lb, op.ub, op.step, op.iter_args[1]], rewriter)

        return edit

    return first_is_constant


def test_dropping_a_value_that_a_loop_hands_on_is_proved_for_any_number_of_trips():
    checker = apply(without_first_iter_arg(inside=0, outside=0), carrying("%x, %sum"))
    assert checker.verdicts == {Verdict.PROVED: 1}


@pytest.mark.parametrize(
    ("yields", "inside", "outside"),
    [("%y, %x", 0, 0), ("%sum, %y", 0, 0), ("%x, %sum", 1, 0), ("%x, %sum", 0, 1)],
)
def test_dropping_any_other_or_with_another_in_its_place_is_caught(yields, inside, outside):
    with pytest.raises(LocatedError, match="rule 'first_is_constant' changes"):
        apply(without_first_iter_arg(inside=inside, outside=outside), carrying(yields))
