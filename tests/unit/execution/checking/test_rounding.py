"""Where rounding may differ, testing raises no false alarm and still sees overflow and underflow."""

import pytest

from vecdialect import parse
from vecdialect.execution.checking import testing
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.programs import Program

V = "vector<8xf32>"
ZERO = "%z = arith.constant 0.0 : f32"


def verdict(before, after, result=V, type=V):
    header = f"func.func @f(%a: {type}, %b: {type}, %c: {type}) -> {result} {{"
    texts = ("\n".join([header, *body.split(";"), f"return %r : {result} }}"]) for body in (before, after))
    old, new = (parse(text).body.block.first_op for text in texts)
    tester = testing.Tester(Program(), old, new, testing.Effort(200, 100_000, 1 << 20), ())
    return tester.test(Assumption.NONE).verdict.value


def total(of, name="%r"):
    return f"{ZERO}; {name} = vector.multi_reduction <add>, {of}, %z [0] : {V} to f32"


def reversed_total(of, name="%r"):
    shuffled = f"%v = vector.shuffle {of}, {of} [7, 6, 5, 4, 3, 2, 1, 0] : {V}, {V}"
    return f"{shuffled}; {name} = vector.reduction <add>, %v : {V} into f32"


def softmax(exponent, summed=total):
    return (
        f"%m = vector.reduction <maximumf>, %a : {V} into f32; %ms = vector.broadcast %m : f32 to {V};"
        f"%d = arith.subf %a, %ms : {V}; %e = math.exp {exponent} : {V}; {summed('%e', '%s')};"
        f"%ss = vector.broadcast %s : f32 to {V}; %r = arith.divf %e, %ss : {V}"
    )


@pytest.mark.parametrize(("operands", "negated"), [("%c, %p", "%n, %b, %c"), ("%p, %c", "%a, %b, %m")])
def test_a_difference_may_be_fused_with_its_product(operands, negated):
    flag = f"fastmath<contract> : {V}"
    before = f"%p = arith.mulf %a, %b {flag}; %r = arith.subf {operands} {flag}"
    after = f"%n = arith.negf %a : {V}; %m = arith.negf %c : {V}; %r = vector.fma {negated} : {V}"
    assert verdict(before, after) == "tested"


def test_a_fused_divisor_may_come_much_nearer_to_zero():
    half = "vector<512xf16>"
    flag, quotient = f"fastmath<contract> : {half}", f"%r = arith.divf %a, %s : {half}"
    before = f"%p = arith.mulf %a, %b {flag}; %s = arith.addf %p, %c {flag}; {quotient}"
    assert verdict(before, f"%s = vector.fma %a, %b, %c : {half}; {quotient}", half, half) == "tested"


def test_a_sum_may_overflow_in_one_order_only():
    assert verdict(total("%a"), reversed_total("%a"), "f32") == "tested"


def test_a_product_may_overflow_in_one_order_only():
    before, after = (
        body("%a").replace("add", "mul").replace("0.0", "1.0") for body in (total, reversed_total)
    )
    assert verdict(before, after, "f32") == "tested"


def test_the_sign_of_a_zero_sum_is_open_even_as_a_divisor():
    inverse = "%one = arith.constant 1.0 : f32; %r = arith.divf %one, %s : f32"
    assert (
        verdict(f"{total('%a', '%s')}; {inverse}", f"{reversed_total('%a', '%s')}; {inverse}", "f32")
        == "tested"
    )


def test_a_softmax_needs_its_shift():
    assert verdict(softmax("%d"), softmax("%d", reversed_total)) == "tested"
    assert verdict(softmax("%d"), softmax("%a")) == "differs"


@pytest.mark.parametrize("factor", ["0x1p+80", "0x1p-80"])
def test_a_scaling_that_leaves_the_range_is_seen(factor):
    scaled = (
        f"{total('%a', '%s')}; %k = arith.constant {float.fromhex(factor):.17e} : f32;"
        "%t = arith.mulf %s, %k : f32; %r = arith.divf %t, %k : f32"
    )
    assert verdict(total("%a"), scaled, "f32") == "differs"


def test_an_fma_by_way_of_a_wider_type_rounds_twice():
    wide = "vector<8xf64>"
    widened = ";".join(f"%{name}w = arith.extf %{name} : {V} to {wide}" for name in "abc")
    after = f"{widened}; %w = vector.fma %aw, %bw, %cw : {wide}; %r = arith.truncf %w : {wide} to {V}"
    assert verdict(f"%r = vector.fma %a, %b, %c : {V}", after) == "differs"
