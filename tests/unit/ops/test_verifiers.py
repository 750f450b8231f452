import re
from pathlib import Path

import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect
from vecdialect import ops

SHORTHANDS = {
    r"\bDOT\b": "indexing_maps = [MAP(k : k), MAP(k : k), MAP(k : )], iterator_types = [R]",
    r"\bROW\b": "permutation_map = MAP(i : i), in_bounds = [false]",
    r"\bSCAN\b": "kind = #vector.kind<add>, inclusive = true",
    r"\bR\b": "#vector.iterator_type<reduction>",
    r"\bP\b": "#vector.iterator_type<parallel>",
    r"MAP\((.*?) : (.*?)\)": r"affine_map<(\1) -> (\2)>",
    r"SEGMENTS\((.*?)\)": r"operandSegmentSizes = array<i32: \1>",
}
LINES = (Path(__file__).parent / "verifier_cases.txt").read_text().splitlines()
CASES = [re.fullmatch(r"(\S+) \((.*?)\) -> \((.*?)\) (\{.*?\}) ([=~]>) (.*)", line) for line in LINES[2:]]


def types(listed):
    found = re.findall(r"\w+<.*?>+|[^\s,]+", listed)
    return [f"vector<{type}>" if type[0] in "[123456789" else type for type in found]


def program(case):
    name, operands, results, properties = case.groups()[:4]
    for short, long in SHORTHANDS.items():
        properties = re.sub(short, long, properties)
    operands, results = types(operands), types(results)
    names = [f"%a{index}" for index in range(len(operands))]
    return f"""func.func @f({", ".join(map(": ".join, zip(names, operands)))}) {{
      "vector.{name}"({", ".join(names)}) {properties} : ({", ".join(operands)}) -> ({", ".join(results)})
      return
    }}"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[1]}: {case[6][:50]}")
def test_an_invalid_op_is_refused_where_it_stands(case):
    with pytest.raises(vecdialect.LocatedError) as raised:
        vecdialect.parse(program(case))
    assert str(raised.value).startswith(f"<string>:2:7: error: 'vector.{case[1]}' op ")
    assert case[6] in raised.value.message


@needs_mlir
def test_mlir_uses_the_same_words():
    expect = "{{\n// expected-error@+1 {{{{{}}}}}\n".format
    chunks = [program(case).replace("{\n", expect(case[6]), 1) for case in CASES if case[5] == "=>"]
    done = mlir_opt("\n// -----\n".join(chunks), "--split-input-file", "--verify-diagnostics=only-expected")
    assert done.stderr == ""


def test_every_op_has_a_case():
    names = {kind.name for kind in map(vars(ops).get, ops.__all__) if "name" in vars(kind)}
    assert len(names) == 39
    # vector.mask has a region, so its cases are in tests/mlir/ops/mask-invalid.mlir.
    assert names == {f"vector.{case[1]}" for case in CASES} | {"vector.mask"}
