import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import mlir_opt, needs_mlir

from vecdialect import LocatedError, parse, to_text
from vecdialect.definition.op import Op
from vecdialect.text import module_reader, parse_cache

SYNTAX = re.sub(r"(?m)^//.*\n", "", (Path(__file__).parents[2] / "mlir/ops/syntax.mlir").read_text())
TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[%#^@!]?[\w.]+|->|\s+|.')
LOOPS = """
!w = vector<8xi32>
!n = vector<2xi32>
func.func @f(%a: i32, %b: i32, %c: i1, %n: index, %m: memref<?xi32>) -> i32 {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %0, %a : i32
  %2 = arith.addi %1, %1 : i32
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %0, %y = %1) -> (i32, i32) {
    %3 = arith.addi %x, %y : i32
    %4 = memref.load %m[%i] : memref<?xi32>
    %5 = memref.load %m[%n] : memref<?xi32>
    memref.store %4, %m[%i] : memref<?xi32>
    memref.store %5, %m[%n] : memref<?xi32>
    scf.yield %3, %4 : i32, i32
  }
  %v = vector.broadcast %a : i32 to vector<8xi32>
  %s0 = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : !w to !n
  %s1 = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : !w to !n
  %s2 = vector.extract_strided_slice %v {offsets = [5], sizes = [2], strides = [1]} : !w to !n
  %e0 = vector.extract %v[0] : i32 from !w
  %e1 = vector.extract %v[7] : i32 from !w
  %e2 = vector.extract %v[%n] : i32 from !w
  %p0 = vector.insert %e0, %v [1] : i32 into !w
  %p1 = vector.insert %e1, %p0 [-1] : i32 into !w
  %h0 = vector.shuffle %s0, %s1 [0, 3] : !n, !n
  %h1 = vector.shuffle %s1, %s2 [2, 1] : !n, !n
  %h2 = vector.shuffle %s1, %s2 [2, 1, 0] : !n, !n
  %k0 = arith.constant 0 : i8
  %k1 = arith.constant 255 : i8
  %k2 = arith.constant -128 : i8
  %l0 = arith.muli %a, %b : i32 loc("a.py":1:2)
  %l1 = arith.muli %b, %a : i32 loc(#late)
  %l2 = arith.muli %a, %a : i32 loc(unknown)
  %l3 = arith.muli %b, %b : i32
  %t0 = arith.addi %s0, %s1 {note = [1]} : vector<2xi32>
  %t1 = arith.addi %s1, %s2 {note = [2]} : vector<2xi32>
  cf.cond_br %c, ^later, ^earlier
^later:
  %6 = arith.addi %r#1, %2 : i32
  return %6 : i32
^earlier:
  %7 = arith.addi %r#0, %r#1 : i32
  cf.br ^later
}
#late = loc("b.py":3:4)
"""
NESTS = """
func.func @f(%a: i32, %n: index, %m: memref<?xi32>) -> i32 {
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %a) -> (i32) {
    %1 = scf.for %j = %i to %n step %n iter_args(%y = %x) -> (i32) {
      scf.yield %y : i32
    }
    scf.yield %1 : i32
  }
  %1 = scf.for %i = %n to %n step %n iter_args(%x = %0) -> (i32) {
    %2 = scf.for %j = %i to %n step %i iter_args(%y = %x) -> (i32) {
      scf.yield %x : i32
    } {note}
    scf.yield %2 : i32
  } loc(#late)
  affine.for %i = 0 to %n {
  }
  affine.for %j = 0 to %n {
    memref.store %1, %m[%j] : memref<?xi32>
  }
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  scf.parallel (%j, %i) = (%n, %n) to (%n, %n) step (%n, %n) {
    memref.store %a, %m[%i] : memref<?xi32>
    scf.reduce
  }
  return %1 : i32
}
#late = loc("b.py":3:4)
"""


def outcome(text):
    try:
        return to_text(parse(text), debuginfo=True, local_scope=True)
    except LocatedError as error:
        assert error.diagnostics[0].origin is not None
        return str(error)


@st.composite
def edited(draw, text):
    """`text`, with a few tokens dropped, repeated, replaced or spaced differently."""
    tokens = TOKEN.findall(text)
    others = st.sampled_from(["", " ", "\n", " // note\n", "\t", "-1", "0", "?", *sorted(set(tokens))])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(tokens) - 1))
        tokens[at : at + draw(st.integers(0, 1))] = [draw(others)]
    return "".join(tokens)


@settings(max_examples=700)
@given(edited(LOOPS) | edited(NESTS))
def test_remembered_lines_read_as_fresh_ones_do(text):
    quick = outcome(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module_reader, "template_of", lambda *_: None)
        assert outcome(text) == quick


@pytest.fixture
def parsed(monkeypatch):
    """The name of each op that misses the parse cache."""
    read, names = Op.read.__func__, []
    monkeypatch.setattr(
        Op, "read", classmethod(lambda cls, reader: names.append(cls.name) or read(cls, reader))
    )
    return names


def test_lines_with_ever_new_numbers_do_not_push_others_out_of_the_cache(parsed, monkeypatch):
    monkeypatch.setattr(parse_cache, "_MAX_TEMPLATES", 4)
    lines = [
        f"%a{i} = vector.extract %v[{i}] : i8 from vector<40xi8>\n%b{i} = arith.addi %a{i}, %a{i} : i8\n"
        for i in range(40)
    ]
    printed = outcome(f"func.func @f(%v: vector<40xi8>) {{\n{''.join(lines)}%z = ub.poison : i8\nreturn\n}}")
    assert re.findall(r"\[(\d+)\]", printed) == list(map(str, range(40)))
    assert [parsed.count(name) for name in ("vector.extract", "arith.addi")] == [1, 1]


def test_the_first_line_of_a_loop_is_parsed_again_only_if_attributes_follow_the_body(parsed):
    assert "{note}" in outcome(NESTS)
    assert [parsed.count(name) for name in ("scf.for", "affine.for", "scf.parallel")] == [3, 1, 1]


SLICE = "vector.extract_strided_slice %v {{offsets = [{}], sizes = [1], strides = [1]}} : !t to !row"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("arith.constant 1 : i8", "arith.constant 256 : i8"),
        ("arith.constant 1 : i8", "arith.constant -129 : i8"),
        ("arith.constant 0 : i1", "arith.constant 1 : i1"),
        ("arith.constant - 0 : i8", "arith.constant - 5 : i8"),
        ("arith.constant {a = [1]} 1 : i8", "arith.constant {a = [2]} 3 : i8"),
        ("vector.extract %v[0] : vector<2x2xi8>", "vector.extract %v[0, 1] : vector<2x2xi8>"),
        ("vector.extract %v[0] : vector<2x2xi8>", "vector.extract %v[2] : vector<2x2xi8>"),
        ("vector.transpose %v, [0, 1] : !t to !t", "vector.transpose %v, [1, 0] : !t to !t"),
        ("vector.transpose %v, [0, 1] : !t to !t", "vector.transpose %v, [01, -0] : !t to !t"),
        (SLICE.format("0"), SLICE.format("1")),
        (SLICE.format("0"), SLICE.format("01")),
        (SLICE.format("1"), SLICE.format("-0")),
        ("arith.addi %v, %v {a = [1]} : !t", "arith.addi %v, %v {a = [2]} : !t"),
    ],
)
def test_a_line_with_other_numbers_reads_as_a_fresh_one_does(first, second, monkeypatch):
    text = "!t = vector<2x2xi8>\n!row = vector<1x2xi8>\n"
    text += f"func.func @f(%v: !t) {{\n%0 = {first}\n%1 = {second}\nreturn\n}}"
    quick = outcome(text)
    monkeypatch.setattr(module_reader, "template_of", lambda *_: None)
    assert outcome(text) == quick


@settings(max_examples=300)
@given(edited(SYNTAX))
def test_an_edited_file_gives_ir_that_reads_back_or_a_located_error(text):
    result = outcome(text)
    assert result.startswith("<string>:") or outcome(result) == result


@needs_mlir
@pytest.mark.parametrize("text", [SYNTAX, LOOPS])
@pytest.mark.parametrize("generic", [False, True])
def test_we_print_what_mlir_prints(text, generic):
    flags = ["--mlir-print-op-generic"] if generic else []
    assert to_text(parse(text), generic=generic) + "\n" == mlir_opt(text, *flags).stdout


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%0 = arith.addi %a, %b : i32", "use of undeclared SSA value name"),
        ("%0 = arith.addi %a, %a : i64", "expects different type than prior uses"),
        ("%a = arith.addi %a, %a : i32", "redefinition of SSA value '%a'"),
        (
            "%0 = arith.addi %1, %a : i32\n%1 = arith.addi %a, %a : i32",
            "operand #0 does not dominate this use",
        ),
        ("%0 = arith.addi %0, %a : i32", "operand #0 does not dominate this use"),
        ("%0, %1 = arith.addi %a, %a : i32", "defines 1 results but was provided 2 to bind"),
        ("%0 = vector.broadcats %a : i32 to vector<2xi32>", "did you mean 'vector.broadcast'?"),
        ('"foo.bar"() : () -> ()', "use --allow-unregistered-dialect"),
        ('"foo.bar() : () -> ()', "expected '\"' in string literal"),
        ("func.call @absent() : () -> ()", "does not reference a valid function"),
        ("cf.br ^absent\n^next:", "reference to an undefined block"),
    ],
)
def test_a_fault_is_located(body, message):
    result = outcome(f"func.func @f(%a: i32) {{\n{body}\nreturn\n}}")
    assert result.startswith("<string>:2:")
    assert message in result


def test_names_that_xdsl_confuses_stay_apart():
    text = """func.func @f(%a_1_1: i32, %a_2: i32) -> i32 {
      cf.br ^1
    ^1:
      %r = arith.subi %a_2, %a_1_1 : i32
      return %r : i32
    }"""
    assert "arith.subi %arg1, %arg0" in to_text(parse(text))


def test_an_unknown_attribute_keeps_the_aliases_that_it_names():
    text = """#inner = #foo.a<1>
    #map = affine_map<(d) -> (d + 1)>
    func.func private @f() attributes {a = affine_map<(d) -> (d)>, b = #foo.b<#inner>, c = #foo.c<#map>}"""
    printed = to_text(parse(text, allow_unregistered=True))
    assert "#inner = #foo.a<1>\n" in printed
    assert "#map = affine_map<(d0) -> (d0 + 1)>\n" in printed
    assert "{a = #map1, b = #foo.b<#inner>, c = #foo.c<#map>}" in printed


def test_a_type_that_only_xdsl_knows_keeps_its_spelling():
    type = "!polynomial.polynomial<ring=#ring>"
    text = f"#ring = #polynomial.ring<coefficientType=f32>\nfunc.func private @f({type})"
    printed = to_text(parse(text, allow_unregistered=True))
    assert "#ring = #polynomial.ring<coefficientType=f32>\n" in printed
    assert type in printed


@pytest.mark.parametrize("local_scope", [False, True])
def test_locations_are_read_back(local_scope):
    text = 'func.func @f(%a: i8, %b: i8 loc(unknown)) {\n  return loc("r"("a.py":3:4))\n}'
    printed = to_text(parse(text), debuginfo=True, local_scope=local_scope)
    again = to_text(parse(printed), debuginfo=True, local_scope=True)
    assert '(%arg0: i8 loc("<string>":1:14), %arg1: i8 loc(unknown))' in again
    assert 'return loc("r"("a.py":3:4))' in again
    assert again.endswith('} loc("<string>":0:0)\n')


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("module {}\n\x1a", "2:1: error: unexpected character U+001A\n"),
        ("module {}\n\ufeff// next file", "2:1: error: unexpected character U+FEFF (byte order mark)"),
        ("func.func private @f(i8,\n\xa0i8)", "2:1: error: unexpected character U+00A0 (no-break space)"),
        ("%0 = arith.constant \u22121", "1:21: error: unexpected character U+2212 (minus sign)"),
        ("module {\udce9}", "1:9: error: unexpected byte 0xe9"),
    ],
)
def test_a_stray_character_is_named(text, error):
    with pytest.raises(LocatedError) as raised:
        parse(text)
    assert error in str(raised.value)
