from collections import Counter

import pytest

from vecdialect import LocatedError, canonicalize, parse, rule, to_text
from vecdialect.dialects.arith import AddiOp, MuliOp, SubiOp
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir.internals import operands_of, replace_uses
from vecdialect.passes.base import Environment
from vecdialect.passes.canonicalize import CanonicalizePass
from vecdialect.rewriting import producer
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import all_rules


@rule
def drop_product(op: AddiOp, lhs: MuliOp):
    """Not a law: it is here to be seen."""
    return SubiOp(lhs.lhs, op.rhs)


@rule
def drop_product_found_by_hand(op: AddiOp):
    """Not a law either."""
    lhs = producer(op.lhs, MuliOp)
    return lhs and SubiOp(lhs.lhs, op.rhs)


def program(type, first="arith.muli"):
    return parse(f"""func.func @f(%a: {type}, %b: {type}, %c: {type}) -> {type} {{
      %0 = {first} %a, %b : {type}
      %1 = arith.addi %0, %c : {type}
      return %1 : {type}
    }}""")


@pytest.mark.parametrize("mine", [drop_product, drop_product_found_by_hand])
@pytest.mark.parametrize(
    ("type", "first", "fold_0d", "fires"),
    [
        ("vector<4xi32>", "arith.muli", False, True),
        ("vector<4xi32>", "arith.andi", False, False),
        ("vector<i32>", "arith.muli", False, False),
        ("vector<i32>", "arith.muli", True, True),
    ],
)
def test_a_rule_fires_on_its_signature_unless_the_guard_says_no(mine, type, first, fold_0d, fires):
    text = to_text(canonicalize(program(type, first), rules=[mine], fold_0d=fold_0d))
    assert ("arith.subi %arg0, %arg2" in text) == fires
    assert (first in text) != fires


@pytest.mark.parametrize(
    ("first", "needs_producer", "tried"),
    [("arith.muli", True, True), ("arith.andi", True, False), ("arith.andi", False, True)],
)
def test_a_rule_may_ask_for_one_of_its_optional_producers(first, needs_producer, tried):
    roots = []

    @rule(needs_producer=needs_producer)
    def look(op: AddiOp, lhs: MuliOp | None, rhs: SubiOp | None):
        roots.append(op)

    canonicalize(program("i32", first), rules=[look])
    assert bool(roots) == tried


def test_a_refused_rewrite_leaves_no_use_behind():
    module = canonicalize(program("vector<i32>"), rules=[drop_product])
    assert [len(list(argument.uses)) for argument in module.body.block.first_op.args] == [1, 1, 1]


def test_a_loop_is_an_error_that_names_its_rules():
    @rule
    def there(op: AddiOp):
        return SubiOp(op.lhs, op.rhs)

    @rule
    def back(op: SubiOp):
        return AddiOp(op.lhs, op.rhs)

    with pytest.raises(LocatedError, match=r":3:12: error: .* keep firing: back, there"):
        canonicalize(program("i32"), rules=[there, back])


def test_convergence_is_tested_on_request():
    CanonicalizePass(max_iterations=1).run(program("i32"), Environment(rules=[drop_product]))
    strict = CanonicalizePass(max_iterations=1, test_convergence=True)
    with pytest.raises(LocatedError, match="did not converge within 1 iterations"):
        strict.run(program("i32"), Environment(rules=[drop_product]))


def test_a_signature_must_name_operands():
    with pytest.raises(TypeError, match="has no operand 'left'"):

        @rule
        def misspelt(op: AddiOp, left: MuliOp):
            return None


def test_constants_are_uniqued_by_their_bits_and_hoisted():
    text = to_text(
        canonicalize(
            parse("""func.func @f(%c: i1) {
      %a = arith.constant 0.0 : f32
      vector.print %a : f32
      scf.if %c {
        %b = arith.constant 0.0 : f32
        %n = arith.constant -0.0 : f32
        %dead = arith.constant 1.0 : f32
        vector.print %b : f32
        vector.print %n : f32
      }
      return
    }""")
        )
    )
    assert text.count("arith.constant") == text.partition("vector.print")[0].count("arith.constant") == 2


def test_each_built_in_rule_has_a_law_and_a_name_of_its_own():
    assert [each.name for each in all_rules() if not each.law] == []
    assert [name for name, count in Counter(each.name for each in all_rules()).items() if count > 1] == []


def test_a_fold_to_a_scalar_that_no_constant_can_hold_is_declined():
    module = canonicalize("""func.func @f() -> (ui8, vector<2xui8>) {
      %c = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xui8>
      %lane = vector.extract %c[0, 1] : ui8 from vector<2x2xui8>
      %row = vector.extract %c[1] : vector<2xui8> from vector<2x2xui8>
      return %lane, %row : ui8, vector<2xui8>
    }""")
    text = to_text(parse(to_text(module)))
    assert text.count("vector.extract") == 1
    assert "dense<[3, 4]>" in text


def test_an_op_that_feeds_itself_in_a_graph_region_is_left_alone():
    text = """%0 = vector.transpose %0, [0] : vector<2xi32> to vector<2xi32>
    vector.print %0 : vector<2xi32>"""
    assert to_text(canonicalize(text)) == to_text(parse(text))


# The loop gives %a, which shows only once its body has been rewritten: after all its users had their visit.
LATE = """func.func @f(%a: i32, %b: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %first = arith.muli %a, %b : i32
  %x = scf.for %i = %c0 to %n step %n iter_args(%carried = %a) -> i32 {
    %unused = arith.muli %first, %carried : i32
    %same = arith.addi %carried, %zero : i32
    scf.yield %same : i32
  }
  %sum = arith.addi %x, %first : i32
  %back = arith.subi %sum, %a : i32
  return %back : i32
}"""


def ops_of(module):
    return [op.name for op in module.body.block.first_op.body.ops]


def test_a_late_change_is_seen_further_down():
    assert ops_of(canonicalize(LATE)) == ["arith.muli", "func.return"]


def test_a_users_rule_may_read_anything():
    @rule
    def last_product(op: MuliOp):
        return SubiOp(op.rhs, op.lhs) if op.next_op.name == "func.return" else None

    assert ops_of(canonicalize(LATE, rules=[last_product])) == ["arith.subi", "func.return"]


def test_an_op_that_no_change_can_affect_is_visited_once(monkeypatch):
    visits, candidates = Counter(), RuleSet.candidates
    monkeypatch.setattr(
        RuleSet, "candidates", lambda self, op: visits.update([op.name]) or candidates(self, op)
    )
    canonicalize("""func.func @f(%a: i32, %b: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %before = arith.muli %a, %b : i32
      %same = arith.addi %before, %zero : i32
      %after = arith.andi %same, %b : i32
      return %after : i32
    }""")
    assert [visits[name] for name in ("arith.muli", "arith.addi", "arith.andi", "func.return")] == [1] * 4


@pytest.mark.parametrize("name", ["vector.from_elements", "test.op", "other.op"])
def test_many_operands_of_one_op_are_replaced_with_one_copy(name):
    count = 200
    values = [f"%a{i}" for i in range(count)]
    text = f"""func.func @f({", ".join(f"{value}: i32" for value in values)}) {{
      %0 = "{name}"({", ".join(values)}) : ({", ".join(["i32"] * count)}) -> vector<{count}xi32>
      return
    }}"""
    module = parse(text, allow_unregistered=True)
    block = module.body.block.first_op.body.block
    op, (first, second, *others) = block.first_op, block.args
    held = operands_of(op)
    for other in others[:-1]:
        replace_uses(other, first)
        assert "_operands" not in vars(op)
    assert held == block.args
    assert list(op.operands) == [first, second, *[first] * (count - 3), others[-1]]
    replace_uses(first, second)
    op.operands[0] = first
    assert list(op.operands) == [first, *[second] * (count - 2), others[-1]]
    assert all(op.operands[use.index] is value for value in block.args for use in value.uses)
    assert op.clone().operands[:2].types == (first.type, second.type)


def test_what_an_edit_leaves_dead_is_erased():
    module = canonicalize("""func.func @f(%a: i32, %c: i1, %m: memref<i32>) {
      %square = arith.muli %a, %a : i32
      %cube = arith.muli %square, %a : i32
      %0 = scf.if %c -> i32 {
        memref.store %a, %m[] : memref<i32>
        %sum = arith.addi %cube, %a : i32
        scf.yield %sum : i32
      } else {
        scf.yield %a : i32
      }
      %unused = arith.muli %0, %0 : i32
      return
    }""")
    assert "arith" not in to_text(module)


def test_a_users_edit_need_not_report_what_it_changes():
    @rule
    def meddle(op: SubiOp):
        def edit(rewriter):
            op.parent.first_op.operands[1] = op.rhs  # which makes it `a & a`

        return (
            edit if op.parent.first_op.name == "arith.andi" and op.parent.first_op.rhs is not op.rhs else None
        )

    text = """func.func @f(%a: i32, %b: i32) -> (i32, i32) {
      %0 = arith.andi %a, %b : i32
      %1 = arith.muli %b, %b : i32
      %2 = arith.subi %1, %a : i32
      return %0, %2 : i32, i32
    }"""
    assert ops_of(canonicalize(text, rules=[meddle])) == ["arith.muli", "arith.subi", "func.return"]


def test_functions_come_out_the_same_one_at_a_time_as_together():
    @rule
    def never(op: SubiOp):
        """A rule of the user's may cross between functions, so all are rewritten together."""

    texts = [generate(seed).text for seed in range(30)]
    text = "".join(f"module {{\n{each}\n}}\n" for each in texts)
    together = canonicalize(text, rules=[never])
    assert [to_text(canonicalize(each), local_scope=True) for each in texts] == [
        to_text(module, local_scope=True) for module in together.ops
    ]
