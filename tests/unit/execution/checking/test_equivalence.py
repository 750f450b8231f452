"""What `check_equivalent` accepts, what it refuses, and when it admits that it cannot tell."""

import pytest

from vecdialect import check_equivalent, parse

V = "vector<4xf32>"
FLOATS = f"(%a: {V}, %b: {V}, %c: {V}) -> {V}"
ZERO = "%z = arith.constant 0 : index"
DOT = (
    "vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>,"
    f' affine_map<(k) -> ()>], iterator_types = ["reduction"]}} %a, %b, %s : {V}, {V} into f32'
)


def function(signature, body, top=""):
    result = signature.partition(") -> ")[2]
    ending = f"return %r : {result}" if result else "return"
    return "\n".join([top, f"func.func @f{signature} {{", *body.split(";"), ending, "}"])


def finding(signature, before, after, top="", allow=()):
    texts = (function(signature, body, top) for body in (before, after))
    return check_equivalent(*texts, allow=allow).functions["f"]


def multiply_add(multiply_flags="none", add_flags="none"):
    product = f"%p = arith.mulf %a, %b fastmath<{multiply_flags}> : {V}"
    return f"{product}; %r = arith.addf %p, %c fastmath<{add_flags}> : {V}"


def sums(flags):
    return [
        f"%p = arith.addf {x}, %b fastmath<{flags}> : {V}; %r = arith.addf %p, {y} fastmath<{flags}> : {V}"
        for x, y in (("%a", "%c"), ("%c", "%a"))
    ]


def plus_zero(flags):
    zero = f"%z = arith.constant dense<0.0> : {V}"
    return f"{zero}; %r = arith.addf %a, %z fastmath<{flags}> : {V}", f"%r = vector.broadcast %a : {V} to {V}"


def dot(*factors):
    product = f"%p = arith.mulf {', '.join(factors)} : {V}"
    return f"{product}; %q = vector.reduction <add>, %p : {V} into f32; %r = arith.addf %q, %s : f32"


FMA = f"%r = vector.fma %a, %b, %c : {V}"
SQUARE = "vector<16x16xi1>"
SWAP = "%r = vector.shuffle %a, %a [{}] : vector<2xi8>, vector<2xi8>"
READ = "%r = vector.transfer_read %m[%i], %p {{in_bounds = [{}]}} : memref<?xi32>, vector<4xi32>"
STRIDED = "memref<2x2xi32, strided<[?, 1], offset: ?>>"

ACCESSES = ("memref.store %x, %n[%z] : memref<?xi32>", "%r = memref.load %m[%one] : memref<4xi32>")

CASES = {
    "a transpose twice": (
        "proved",
        f"(%a: {SQUARE}) -> {SQUARE}",
        f"%t = vector.transpose %a, [1, 0] : {SQUARE} to {SQUARE};"
        f"%r = vector.transpose %t, [1, 0] : {SQUARE} to {SQUARE}",
        f"%r = vector.broadcast %a : {SQUARE} to {SQUARE}",
    ),
    "one wrong bit among 256": (
        "differs",
        f"(%a: {SQUARE}) -> i1",
        f"%r = vector.extract %a[0, 0] : i1 from {SQUARE}",
        f"%r = vector.extract %a[8, 0] : i1 from {SQUARE}",
    ),
    "a lane for the constant that is its number": (
        "differs",
        "(%a: vector<2xi32>) -> i32",
        "%r = vector.extract %a[1] : i32 from vector<2xi32>",
        "%r = arith.constant 1 : i32",
    ),
    "a value for poison": (
        "proved",
        "(%a: vector<2xi8>) -> vector<2xi8>",
        *map(SWAP.format, ("1, -1", "1, 0")),
    ),
    "poison for a value": (
        "differs",
        "(%a: vector<2xi8>) -> vector<2xi8>",
        *map(SWAP.format, ("1, 0", "1, -1")),
    ),
    "a dynamic position": (
        "proved",
        "(%a: vector<2xi32>, %i: index) -> i32",
        *["%r = vector.extract %a[%i] : i32 from vector<2xi32>"] * 2,
    ),
    "an overflow flag is added": (
        "differs",
        "(%a: i32, %b: i32) -> i32",
        "%r = arith.addi %a, %b : i32",
        "%r = arith.addi %a, %b overflow<nsw> : i32",
    ),
    "one value of 2^32 that the program names": (
        "differs",
        "(%a: i32) -> i1",
        "%c = arith.constant 123456 : i32; %r = arith.cmpi slt, %a, %c : i32",
        "%c = arith.constant 123456 : i32; %r = arith.cmpi sle, %a, %c : i32",
    ),
    "poison is let through": (
        "differs",
        "(%a: i1, %b: i1) -> i1",
        "%no = arith.constant false; %r = arith.select %a, %b, %no : i1",
        "%r = arith.andi %a, %b : i1",
    ),
    "fusing without flags": ("differs", FLOATS, multiply_add(), FMA),
    "fusing with one flag": ("differs", FLOATS, multiply_add("contract"), FMA),
    "fusing with both flags": ("proved", FLOATS, multiply_add("contract", "contract"), FMA),
    "fusing the wrong operands": (
        "differs",
        FLOATS,
        multiply_add("fast", "fast"),
        f"%r = vector.fma %a, %c, %b : {V}",
    ),
    "splitting an fma": ("differs", FLOATS, FMA, multiply_add()),
    "regrouping without flags": ("differs", FLOATS, *sums("none")),
    "regrouping with reassoc": ("proved", FLOATS, *sums("reassoc")),
    "adding zero changes -0": ("differs", FLOATS, *plus_zero("none")),
    "adding zero with nsz": ("proved", FLOATS, *plus_zero("nsz")),
    "a contraction in another order": (
        "proved",
        f"(%a: {V}, %b: {V}, %s: f32) -> f32",
        f"%r = {DOT}",
        dot("%a", "%b"),
    ),
    "a contraction of other lanes": (
        "differs",
        f"(%a: {V}, %b: {V}, %s: f32) -> f32",
        f"%r = {DOT}",
        dot("%a", "%a"),
    ),
    "a sine of a rounded argument": (
        "differs",
        "(%a: f32) -> f32",
        "%r = math.sin %a : f32",
        "%t = math.round %a : f32; %r = math.sin %t : f32",
    ),
    "expm1 by a subtraction that cancels": (
        "differs",
        "(%a: f32) -> f32",
        "%r = math.expm1 %a : f32",
        "%e = math.exp %a : f32; %c = arith.constant 1.0 : f32; %r = arith.subf %e, %c : f32",
    ),
    "a contraction of operands cut to f16": (
        "differs",
        f"(%a: {V}, %b: {V}, %s: f32) -> f32",
        f"%r = {DOT}",
        f"%h = arith.truncf %a : {V} to vector<4xf16>; %e = arith.extf %h : vector<4xf16> to {V};"
        f"%r = {DOT.replace('%a', '%e')}",
    ),
    "a small result is not within rounding of every other": (
        "differs",
        "(%a: f32) -> f32",
        *(
            f"%s = math.{name} %a : f32; %c = arith.constant 1.0e-7 : f32; %r = arith.mulf %s, %c : f32"
            for name in ("sin", "cos")
        ),
    ),
    "a coarse type elsewhere gives no leave": (
        "differs",
        "(%a: f32) -> f32",
        "%h = arith.truncf %a : f32 to bf16; %r = math.tanh %a : f32",
        "%t = math.tanh %a : f32; %c = arith.constant 1.001 : f32; %r = arith.mulf %t, %c : f32",
    ),
    "a comparison that rounding may flip": (
        "tested",
        f"(%a: {V}, %b: {V}, %c: {V}) -> vector<4xi1>",
        *(
            f"{body.replace('%r', '%s')}; %t = arith.addf %a, %b : {V}; %u = arith.addf %t, %c : {V};"
            f"%r = arith.cmpf oeq, %s, %u : {V}"
            for body in sums("reassoc")
        ),
    ),
    "a lane far into a large input": (
        "differs",
        "(%a: vector<4100xi32>) -> i32",
        *(
            f"%x = vector.extract %a[{n}] : i32 from vector<4100xi32>; %r = math.ctpop %x : i32"
            for n in (0, 4099)
        ),
    ),
    "a dynamic size past a constant": (
        "differs",
        "(%m: memref<?xf32>) -> index",
        f"{ZERO}; %r = memref.dim %m, %z : memref<?xf32>",
        f"{ZERO}; %d = memref.dim %m, %z : memref<?xf32>; %c = arith.constant 128 : index;"
        "%r = arith.minsi %d, %c : index",
    ),
    "arguments of two types may overlap in part": (
        "differs",
        "(%m: memref<4xi32>, %n: memref<?xi32>, %x: i32) -> i32",
        *(
            f"{ZERO}; %one = arith.constant 1 : index; {';'.join(order)}"
            for order in (ACCESSES, ACCESSES[::-1])
        ),
    ),
    "an assertion is lost": ("differs", "(%a: i1)", 'cf.assert %a, "no"', ""),
    "an assertion is kept": ("proved", "(%a: i1)", *['cf.assert %a, "no"'] * 2),
    "the bits of a computed NaN": (
        "tested",
        "() -> i32",
        "%z = arith.constant 0.0 : f32; %n = arith.divf %z, %z : f32; %r = arith.bitcast %n : f32 to i32",
        "%r = arith.constant 0x7FC00001 : i32",
    ),
    "the bits of a constant NaN": (
        "differs",
        "() -> f32",
        "%r = arith.constant 0x7FC01234 : f32",
        "%r = arith.constant 0x7FC00000 : f32",
    ),
    "true only at vscale 1": (
        "differs",
        "() -> vector<[4]xi1>",
        "%n = arith.constant 4 : index; %r = vector.create_mask %n : vector<[4]xi1>",
        "%r = arith.constant dense<true> : vector<[4]xi1>",
    ),
    "a promise to stay in bounds is added": (
        "differs",
        "(%m: memref<?xi32>, %i: index, %p: i32) -> vector<4xi32>",
        *map(READ.format, ("false", "true")),
    ),
    "a promise to stay in bounds is dropped": (
        "proved",
        "(%m: memref<?xi32>, %i: index, %p: i32) -> vector<4xi32>",
        *map(READ.format, ("true", "false")),
    ),
    "a store is lost": (
        "differs",
        f"(%m: memref<4xf32>, %a: {V})",
        f"{ZERO}; vector.store %a, %m[%z] : memref<4xf32>, {V}",
        "",
    ),
    "arguments may alias": (
        "differs",
        "(%m: memref<i32>, %n: memref<i32>, %x: i32) -> i32",
        "memref.store %x, %m[] : memref<i32>; %r = memref.load %n[] : memref<i32>",
        "%r = memref.load %n[] : memref<i32>; memref.store %x, %m[] : memref<i32>",
    ),
    "a dynamic stride is taken for the row's length": (
        "differs",
        f"(%m: {STRIDED}) -> index",
        f"%b, %o, %s, %t, %r, %u = memref.extract_strided_metadata %m : {STRIDED}"
        " -> memref<i32>, index, index, index, index, index",
        "%r = arith.constant 2 : index",
    ),
    "a copy for the argument itself": (
        "differs",
        "(%m: memref<4xi8>) -> memref<4xi8>",
        "%r = memref.cast %m : memref<4xi8> to memref<4xi8>",
        "%r = memref.alloc() : memref<4xi8>; memref.copy %m, %r : memref<4xi8> to memref<4xi8>",
    ),
    "an unranked argument": (
        "tested",
        "(%m: memref<*xf32>) -> index",
        *["%r = memref.rank %m : memref<*xf32>"] * 2,
    ),
    "printing in another order": (
        "differs",
        "(%a: i32, %b: i32)",
        "vector.print %a : i32; vector.print %b : i32",
        "vector.print %b : i32; vector.print %a : i32",
    ),
    "the same text in other pieces": (
        "proved",
        "(%a: i32)",
        "vector.print %a : i32",
        "vector.print %a : i32 punctuation <no_punctuation>; vector.print",
    ),
    "always undefined": (
        "cannot tell",
        "(%a: i32) -> i32",
        "%z = arith.constant 0 : i32; %r = arith.divui %a, %z : i32",
        "%r = arith.constant 5 : i32",
    ),
    "always out of bounds": (
        "cannot tell",
        f"(%m: memref<2xf32>) -> {V}",
        *[f"{ZERO}; %r = vector.load %m[%z] : memref<2xf32>, {V}"] * 2,
    ),
    "an unknown op": ("proved", "(%a: i32) -> i32", *['%r = "my.op"(%a) : (i32) -> i32'] * 2),
    "too many lanes": ("proved", "(%m: memref<100000x100000xf32>)", "", ""),
}


@pytest.mark.parametrize("name", CASES)
def test_verdict(name):
    verdict, *program = CASES[name]
    found = finding(*program)
    assert found.verdict.value == verdict, found.detail


@pytest.mark.usefixtures("without_proofs")
@pytest.mark.parametrize("name", [name for name in CASES if CASES[name][0] != "cannot tell"])
def test_testing_alone_comes_to_the_same(name):
    verdict, *case = CASES[name]
    untested = "cannot tell" if name == "too many lanes" else "tested"
    assert finding(*case).verdict.value == (verdict if verdict == "differs" else untested)


def test_flags_can_be_allowed():
    assert finding(FLOATS, multiply_add(), FMA, allow=["contract"]).verdict.agrees
    assert not finding(FLOATS, multiply_add(), FMA, allow=["nsz"]).verdict.agrees
    with pytest.raises(ValueError, match="a list of flags"):
        finding(FLOATS, multiply_add(), FMA, allow="contract")


def test_a_write_to_a_global_counts_though_only_one_side_touches_it():
    top = 'memref.global "private" @g : memref<i32> = dense<3>'
    store = "%g = memref.get_global @g : memref<i32>; memref.store %a, %g[] : memref<i32>"
    for pair in ((store, ""), ("", store)):
        assert "global @g is" in finding("(%a: i32)", *pair, top).detail
    assert finding("(%a: i32)", store, store, top).verdict.agrees


@pytest.mark.parametrize(
    ("definition", "agrees"), [("@g", False), ('"private" @g', True), ("constant @g", True)]
)
def test_only_a_global_that_nothing_writes_keeps_its_initial_value(definition, agrees):
    top = f"memref.global {definition} : memref<i32> = dense<3>"
    load = "%g = memref.get_global @g : memref<i32>; %r = memref.load %g[] : memref<i32>"
    assert finding("() -> i32", load, "%r = arith.constant 3 : i32", top).verdict.agrees == agrees


def test_a_function_without_a_body_may_write_to_a_public_global():
    top = "func.func private @e() memref.global @g : memref<i32> = dense<3>"
    get, call = "%g = memref.get_global @g : memref<i32>", "call @e() : () -> ()"
    load = "%r = memref.load %g[] : memref<i32>"
    assert (
        finding("() -> i32", f"{get};{call};{load}", f"{get};{load};{call}", top).verdict.value == "differs"
    )


@pytest.mark.parametrize(
    "top",
    [
        "memref.global constant @x : memref<i32> = dense<1>",
        "%c = arith.constant 1 : i32 vector.print %c : i32",
    ],
)
def test_a_change_outside_the_functions_is_no_agreement(top):
    before, after = (function("()", "", text) for text in (top, top.replace("1", "2")))
    assert (check_equivalent(before, before).status, check_equivalent(before, after).status) == (0, 2)


def test_a_quoted_name_is_not_taken_for_a_nested_one():
    text = function("()", "")
    nested = text.replace("@f", '@"m::@f"') + f" module @m {{ {text} }}"
    assert list(check_equivalent(nested, nested).functions) == ['"m::@f"', "m::@f"]


def test_a_function_without_a_body_may_write_to_its_argument():
    top, signature = "func.func private @g(memref<i32>)", "(%m: memref<i32>) -> i32"
    call, load = "call @g(%m) : (memref<i32>) -> ()", "%r = memref.load %m[] : memref<i32>"
    assert finding(signature, f"{call}; {load}", f"{call}; {load}", top).verdict.agrees
    assert finding(signature, f"{call}; {load}", f"{load}; {call}", top).verdict.value == "differs"


def test_leave_to_round_passes_through_calls():
    caller = function(FLOATS, f"%r = call @g(%a, %b, %c) : ({V}, {V}, {V}) -> {V}")
    before, after = (
        function(FLOATS, body).replace("@f", "@g") for body in (multiply_add("fast", "fast"), FMA)
    )
    assert check_equivalent(caller + before, caller + after)


def test_nothing_to_compare_is_no_agreement():
    text = function("(%a: i32)", "")
    for after in (text.replace("@f", "@g"), text.replace("i32", "i64")):
        assert check_equivalent(parse(text), parse(after)).status == 2
    assert check_equivalent("module {}", "module {}").status == 2


def test_the_command(command, tmp_path):
    signature = "(%a: vector<2xi8>) -> vector<2xi8>"
    (tmp_path / "before.mlir").write_text(function(signature, SWAP.format("1, 0")))

    def check(after):
        run = command("vec-check", "before.mlir", "-", stdin=after)
        return run.returncode, run.stdout + run.stderr

    assert check(function(signature, SWAP.format("3, 2"))) == (
        0,
        "@f: agrees, proved for all inputs\n",
    )
    status, text = check(function(signature, SWAP.format("1, 1")))
    assert status == 1
    assert text.splitlines() == [
        "@f: differs",
        "  result 0 differs in lane [1]: 1 before, 2 after",
        "    before: [2, 1]",
        "    after:  [2, 2]",
        "  given",
        "    %arg0 = [1, 2] : vector<2xi8>",
    ]
    assert check("module {}")[0] == 2
    assert check("") == (2, "<stdin>:1:1: error: the file is empty\n\n^\n")
