import re

from vecdialect import parse
from vecdialect.simplify.explain import explain_lanes

MIXED = """
func.func @mixed(%v: vector<2x2xf32>, %s: f32) -> (vector<2x1x2xf32>, f32) {
  %n = arith.negf %s : f32
  %i = vector.insert %n, %v[0, 1] : f32 into vector<2x2xf32>
  %r = vector.shuffle %i, %i [0, -1] : vector<2x2xf32>, vector<2x2xf32>
  %c = vector.shape_cast %r : vector<2x2xf32> to vector<2x1x2xf32>
  %e = vector.extract %v[1, 0] : f32 from vector<2x2xf32>
  return %c, %e : vector<2x1x2xf32>, f32
}"""


def explained(text, colour=False):
    return explain_lanes(parse(text), colour=colour)


def test_grid():
    assert explained(MIXED).splitlines() == [
        "@mixed result 0: vector<2x1x2xf32>",
        "  [0]",
        "    %arg0[0,0]  %0",
        "  [1]",
        "    poison      poison",
        '  %0 is given by "arith.negf", of type f32',
        "  %arg0 is an argument, of type vector<2x2xf32>",
        "",
        "@mixed result 1: f32",
        "  %arg0[1,0]",
        "  %arg0 is an argument, of type vector<2x2xf32>",
    ]


def test_each_source_has_its_colour():
    coloured = explained(MIXED, colour=True)
    assert re.sub(r"\033\[\d+m", "", coloured) == explained(MIXED)
    assert len(set(re.findall(r"\033\[(\d+)m", coloured.splitlines()[2])) - {"0"}) == 2


def test_says_what_it_cannot_follow():
    types = "vector<[4]xf32>, vector<100000000xi8>, tensor<?xf32>"
    arguments = ", ".join(f"%a{n}: {type}" for n, type in enumerate(types.split(", ")))
    text = explained(f"func.func @f({arguments}) -> ({types}) {{ return %a0, %a1, %a2 : {types} }}")
    assert text.count("only the lanes of fixed-size vectors") == 2
    assert "more than 16384 lanes" in text


def test_looks_through_zero_d_vectors_and_at_each_return():
    text = explained("""
    func.func @f(%c: i1, %v: vector<i8>) -> vector<2xi8> {
      %b = vector.broadcast %v : vector<i8> to vector<2xi8>
      cf.cond_br %c, ^one, ^other
    ^one:
      return %b : vector<2xi8>
    ^other:
      return %b : vector<2xi8>
    }""")
    assert text.count("%arg1[]  %arg1[]") == 2
    assert "from ^bb1" in text
