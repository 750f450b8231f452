"""What is proved, what is refuted with an input that the interpreter confirms, and what is given up."""

import subprocess
import sys

import numpy as np
import pytest

from vecdialect import check_equivalent, parse
from vecdialect.execution.checking.assumptions import assumption_of
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proving import solver
from vecdialect.execution.checking.proving.arrays import as_index
from vecdialect.execution.checking.proving.prover import Budget, GaveUp, Proof, prove
from vecdialect.execution.checking.proving.terms import CannotProve, fresh_terms, variable
from vecdialect.execution.checking.testing import Effort
from vecdialect.execution.checking.testing import Tester as _Tester

pytest.importorskip("bitwuzla")

BUDGET = Budget(work=200_000, seconds=30, float_ops=32, paths=8, lanes=1 << 16)
V, M = "vector<4xf16>", "memref<?xi32>"
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 4, 100))


def function(signature, body):
    result = signature.partition(") -> ")[2]
    lines = [CONSTANTS, *body.split(";"), f"return %r : {result}" if result else "return"]
    return "\n".join(["func.func private @g(i32) -> index", f"func.func @f{signature} {{", *lines, "}"])


def answer(signature, before, after, assume=""):
    """The word "proved", the finding for a counterexample, or why there is neither."""
    old, new = (list(parse(function(signature, body)).ops)[-1] for body in (before, after))
    tester = _Tester(program := Program(), old, new, Effort(1, 10_000, 1 << 20), ())
    found = prove(program, old, new, tester.inputs, BUDGET, assumption_of(assume))
    if isinstance(found, Proof | GaveUp):
        return "proved" if isinstance(found, Proof) else found.reason
    return tester.replay(found.arguments, found.vscale, found.globals) or "not confirmed"


def total(start, flags="none"):
    return f"%r = vector.reduction <add>, %a, {start} fastmath<{flags}> : {V} into f16"


def summed(bound):
    load = f"%v = memref.load %m[%j] : {M}; %t = arith.addi %s, %v : i32; scf.yield %t : i32"
    return f"%r = scf.for %j = %c0 to {bound} step %c1 iter_args(%s = %x) -> i32 {{ {load} }}"


def transfer(source, in_bounds):
    return f"%r = vector.transfer_read %m[%i], %x {{in_bounds = [{in_bounds}]}} : {source}, vector<4xi32>"


LANES = ";".join(f"%a{n} = vector.extract %a[{n}] : f16 from {V}" for n in range(4))
HALVES = (
    f"{LANES}; %p = arith.addf %a0, %a1 : f16; %q = arith.addf %a2, %a3 : f16; %t = arith.addf %p, %q : f16"
)
OPEN = f"%r = vector.multi_reduction <add>, %a, {{}} [0] : {V} to f16"
SUM, NESTED = f"(%a: {V}, %x: f16, %y: f16) -> f16", "%s = arith.addf %x, %y : f16"
STORE, LOAD = f"memref.store %x, %n[%c0] : {M}", f"%r = memref.load %m[%c100] : {M}"
COPY = f"memref.copy %m, %n : {M} to {M}"
MEMORY = f"(%m: {M}, %n: {M}, %x: i32, %i: index) -> i32"
DIVIDE = "%q = arith.divui %x, %y : i8"
GUARD = "%z = arith.constant 0 : i8; %k = arith.cmpi ne, %y, %z : i8"
GUARDED = f"{GUARD}; %r = scf.if %k -> i8 {{ {DIVIDE}; scf.yield %q : i8 }} else {{ scf.yield %x : i8 }}"
STEP = (
    "%s = vector.step : vector<[16]xindex>; %t = arith.index_cast %s : vector<[16]xindex> to vector<[16]xi8>"
)
BITS = "%{0} = arith.addf {1} : f16; %{0}b = arith.bitcast %{0} : f16 to i16"

RIGHT = {
    "an open sum in another order": (SUM, OPEN.format("%x"), f"{HALVES}; %r = arith.addf %x, %t : f16"),
    "a sum under reassoc": (SUM, total("%x", "reassoc"), f"{HALVES}; %r = arith.addf %x, %t : f16"),
    "a masked sum": (
        f"(%a: {V}, %x: f16, %k: vector<4xi1>) -> f16",
        f"%r = vector.mask %k {{ {OPEN.format('%x')[5:]} }} : vector<4xi1> -> f16",
        f"%z = arith.constant dense<0.0> : {V}; %b = arith.select %k, %a, %z : vector<4xi1>, {V};"
        + total("%x").replace("%a", "%b"),
    ),
    "a masked sum of products, with both factors zeroed": (
        f"(%c: {V}, %b: {V}, %x: f16, %k: vector<4xi1>) -> f16",
        f"%a = arith.mulf %c, %b : {V};"
        f"%r = vector.mask %k {{ {OPEN.format('%x')[5:]} }} : vector<4xi1> -> f16",
        f"%z = arith.constant dense<0.0> : {V}; %p = arith.select %k, %c, %z : vector<4xi1>, {V};"
        f"%q = arith.select %k, %b, %z : vector<4xi1>, {V}; %a = arith.mulf %p, %q : {V};" + total("%x"),
    ),
    "a promise to stay in bounds is dropped": (
        f"(%m: {M}, %i: index, %x: i32) -> vector<4xi32>",
        transfer(M, "true"),
        transfer(M, "false"),
    ),
    "a load passes a store, without aliasing": (MEMORY, f"{STORE}; {LOAD}", f"{LOAD}; {STORE}", "no-alias"),
    "a load of what was copied": (MEMORY, f"{COPY}; {LOAD.replace('%m', '%n')}", f"{LOAD}; {COPY}"),
    "a loop with a constant bound": (
        MEMORY,
        summed("%c4"),
        f"%v = vector.load %m[%c0] : {M}, vector<4xi32>;"
        "%r = vector.reduction <add>, %v, %x : vector<4xi32> into i32",
    ),
    "a loop with a small bound": (
        MEMORY,
        "%b = arith.minsi %i, %c4 : index;" + summed("%b"),
        "%b = arith.minsi %c4, %i : index;" + summed("%b"),
    ),
    "a division stays behind its guard": (
        "(%x: i8, %y: i8) -> i8",
        GUARDED,
        GUARDED.replace("%y, %z", "%z, %y"),
    ),
    "what was just put into a dynamic tensor": (
        "(%t: tensor<?xi32>, %i: index, %x: i32) -> i32",
        "%u = tensor.insert %x into %t[%i] : tensor<?xi32>; %r = tensor.extract %u[%i] : tensor<?xi32>",
        "%r = arith.ori %x, %x : i32",
    ),
    "what was just put at a dynamic position": (
        f"(%a: {V}, %i: index, %x: f16) -> f16",
        f"%u = vector.insert %x, %a[%i] : f16 into {V}; %r = vector.extract %u[%i] : f16 from {V}",
        "%n = arith.negf %x : f16; %r = arith.negf %n : f16",
    ),
}

WRONG = {
    "an ordered sum in another order": (
        SUM,
        f"{LANES}; {NESTED}; %r = arith.addf %s, %a0 : f16",
        f"{LANES}; %s = arith.addf %y, %a0 : f16; %r = arith.addf %s, %x : f16",
    ),
    "a load passes a store": (MEMORY, f"{STORE}; {LOAD}", f"{LOAD}; {STORE}"),
    "a load passes a copy": (MEMORY, f"{COPY}; {LOAD}", f"{LOAD}; {COPY}"),
    "a store is lost": (MEMORY, f"{LOAD}; {STORE}", LOAD),
    "a promise to stay in bounds is made up": (
        "(%m: tensor<?xi32>, %i: index, %x: i32) -> vector<4xi32>",
        transfer("tensor<?xi32>", "false"),
        transfer("tensor<?xi32>", "true"),
    ),
    "a division leaves its guard": (
        "(%x: i8, %y: i8) -> i8",
        GUARDED,
        f"{GUARD}; {DIVIDE}; %r = arith.select %k, %q, %x : i8",
    ),
    "a flag adds poison": (
        "(%x: i8) -> i8",
        "%r = arith.addi %x, %x : i8",
        "%r = arith.addi %x, %x overflow<nsw> : i8",
    ),
    "lane numbers that wrap at vscale 9": (
        "() -> vector<[16]xindex>",
        "%r = vector.step : vector<[16]xindex>",
        f"{STEP}; %r = arith.index_cast %t : vector<[16]xi8> to vector<[16]xindex>",
    ),
    "rows that are taken to be contiguous": (
        "(%m: memref<2x2xi32, strided<[?, 1]>>) -> i32",
        "%r = memref.load %m[%c1, %c0] : memref<2x2xi32, strided<[?, 1]>>",
        "%v = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] :"
        " memref<2x2xi32, strided<[?, 1]>> to memref<4xi32>;"
        "%c2 = arith.constant 2 : index; %r = memref.load %v[%c2] : memref<4xi32>",
    ),
}

NEITHER = {
    "a loop that is cut short": (MEMORY, summed("%i"), "%b = arith.minsi %i, %c100 : index;" + summed("%b")),
    "an ordered sum is taken into an open one": (
        SUM,
        f"{NESTED}; {LANES}; %r = arith.addf %s, %a0 fastmath<reassoc> : f16",
        f"{LANES}; %s = arith.addf %y, %a0 : f16; %r = arith.addf %s, %x : f16",
    ),
    "two NaNs are taken to have the same bits": (
        "(%x: f16, %y: f16) -> i16",
        "%r = arith.constant 0 : i16",
        f"{BITS.format('p', '%x, %y')}; {BITS.format('q', '%y, %x')}; %r = arith.xori %pb, %qb : i16",
        "no-poison",
    ),
    "the result of a call is taken to be in range": (
        "(%x: i32) -> index",
        "%r = func.call @g(%x) : (i32) -> index",
        "%i = func.call @g(%x) : (i32) -> index; %r = arith.maxsi %i, %c0 : index",
        "ordinary",
    ),
    "it is never defined": ("() -> index", *["%r = arith.divui %c1, %c0 : index"] * 2),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_pair_is_proved(name):
    assert answer(*RIGHT[name]) == "proved"


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_pair_is_refuted(name):
    found = answer(*WRONG[name])
    assert not isinstance(found, str), found
    assert found.verdict.value == "differs"


@pytest.mark.parametrize("name", NEITHER)
def test_what_may_be_wrong_is_not_proved(name):
    assert answer(*NEITHER[name]) != "proved"


@pytest.mark.parametrize(
    "loop",
    [
        "%on = arith.constant true; scf.while : () -> () { scf.condition(%on) } do { scf.yield }",
        "%n = arith.constant 0x7FFFFFFFFFFFFFFF : index; scf.for %i = %c0 to %n step %c1 {}",
        "cf.br ^again; ^again: cf.br ^again; ^never:",
    ],
)
def test_it_gives_up_on_an_empty_loop_that_does_not_end(loop):
    assert answer("()", loop, "") == "its terms are too large"


NEEDLE = (
    "(%x: i32, %y: i32) -> i32",
    "%r = arith.addi %x, %y : i32",
    "%k = arith.constant 1234567 : i32; %p = arith.muli %x, %k : i32; %e = arith.cmpi eq, %p, %y : i32;"
    "%o = arith.cmpi eq, %x, %k : i32; %b = arith.andi %e, %o : i1; %s = arith.addi %x, %y : i32;"
    "%r = arith.select %b, %x, %s : i32",
)


def report(signature, before, after):
    return check_equivalent(function(signature, before), function(signature, after), trials=20).functions["f"]


def test_the_solver_finds_what_testing_misses():
    assert [int(x) for x in report(*NEEDLE).counterexample.inputs] == [
        1234567,
        np.int64(1234567**2).astype("i4"),
    ]


def test_a_counterexample_is_plain():
    found = answer(*WRONG["a store is lost"])
    assert not found.needs
    assert all(np.size(x) <= 256 and np.all((x >= 0) & (x <= 9)) for x in found.counterexample.inputs)


def test_without_the_solver_the_report_says_so(monkeypatch):
    monkeypatch.setattr(solver, "find_spec", lambda _: None)
    assert "no proof, as the solver Bitwuzla is not installed" in str(report(*NEEDLE))


def test_the_solver_is_loaded_only_when_a_query_is_left():
    texts = [function(SUM, body) for body in RIGHT["an open sum in another order"][1:]]
    check = f"print(vecdialect.check_equivalent(*{texts!r}), 'bitwuzla' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", f"import sys, vecdialect; {check}"], capture_output=True, text=True
    )
    assert done.stdout == "@f: agrees, proved for all inputs False\n"


@pytest.mark.parametrize(
    "concretise", [int, float, hash, range, np.asarray, np.sort, np.zeros(3).__getitem__]
)
def test_a_symbol_never_becomes_a_number(concretise):
    with fresh_terms(100), pytest.raises((CannotProve, IndexError)):
        concretise(as_index(variable(("x",), 0, 2)))
